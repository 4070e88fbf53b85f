"""The requests about games."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.steps import GameRecord
from dosrollos_sim.play import taps, views
from dosrollos_sim.play.shelf import game_id, revision_of
from dosrollos_sim.play.views import View
from dosrollos_sim.play.web import NotReady, body, coach_for, shelf
from dosrollos_sim.reading import values
from dosrollos_sim.reading.game_files import game_text, read_game
from dosrollos_sim.report import text
from dosrollos_sim.studies.positions.coach import QUICK, SHARP, Coach
from dosrollos_sim.studies.positions.table_talk import say_verdict
from dosrollos_sim.studies.replay.recorded import Hindsight
from dosrollos_sim.words import one_game_in

routes = Blueprint("games", __name__)

_LISTED = 20  # games at a time


def _coach(record: GameRecord) -> Coach:
    return coach_for(record.deck, record.rules, len(record.names))


def _followed(game: str) -> Follower:
    saved = shelf().open(game)
    return Follower(saved.record, saved.path.name)


@lru_cache(maxsize=256)
def _entry(path: Path, revision: str) -> View:
    entry = {"id": game_id(path), "names": [path.name], "started": None, "over": False}
    try:
        game = Follower(read_game(path), path.name)
    except InputError as error:
        return entry | {"summary": str(error)}
    started = game.record.started and game.record.started.isoformat()
    return entry | {
        "names": game.record.names,
        "started": started,
        "over": game.due == "over",
        "summary": views.summary(game),
    }


@routes.get("/games")
def listing() -> View:
    first, paths = values.whole_number(request.args.get("from", 0), "from", 0, 10**6), shelf().newest_first()
    games = [_entry(path, str(path.stat().st_mtime_ns)) for path in paths[first : first + _LISTED]]
    return {"games": games, "more": len(paths) > first + _LISTED}


@routes.post("/games")
def start() -> View:
    return {"id": shelf().add(taps.new_game(body(taps.NewGame), shelf().deck, shelf().rules))}


def _view(game: str) -> View:
    record, revision, path = shelf().open(game)
    coach = None
    with suppress(NotReady):
        coach = _coach(record)
    return views.game_view(Follower(record, path.name), coach) | {"revision": revision}


@routes.get("/games/<game>")
def show(game: str) -> View:
    """A page asks every second, with the revision that it has."""
    return {"same": True} if request.args.get("since") == revision_of(shelf().path_of(game)) else _view(game)


@routes.post("/games/<game>")
def tap(game: str) -> View:
    """A tap on a page that is out of date changes nothing, and gets the game as it now stands."""
    tapped = body(taps.Tap)
    with shelf().locked():
        record, revision, path = shelf().open(game)
        if tapped.revision == revision:
            shelf().save(path, taps.after_tap(Follower(record, path.name), tapped))
    return _view(game) | {"stale": tapped.revision != revision}


@routes.get("/games/<game>/hint")
def hint(game: str) -> View:
    return _hint(shelf().open(game).record, SHARP if request.args.get("sharp") else QUICK)


@lru_cache(maxsize=64)
def _hint(record: GameRecord, rollouts: int) -> View:
    game, coach = Follower(record), _coach(record)
    if not game.moves:
        raise InputError("no steal or explosion is due.")
    return views.hint_view(coach, game.game, coach.hint(game.game, rollouts, game.timings), record.names)


@routes.get("/games/<game>/verdict")
def verdict(game: str) -> View:
    followed = _followed(game)
    if not views.chose_last(followed):
        raise InputError("the last step was no person's choice.")
    coach, moment = _coach(followed.record), followed.moments[-1]
    found = coach.verdict(moment.before, moment.option, moment.timings)
    said = say_verdict(coach, moment.before, found, followed.record.names)
    return said._asdict() | {"mistake": found.best != found.picked, "cost": text.percentage_points(found.cost[:3])}


@routes.get("/games/<game>/review")
def review(game: str) -> View:
    record = _followed(game).record
    _coach(record)
    return _review(record)


@lru_cache(maxsize=16)
def _review(record: GameRecord) -> View:
    seen = Hindsight(Follower(record))
    tables: dict[str, Any] = {name: frame.to_dict("records") for name, frame in seen.tables.items()}
    mistakes = [
        row
        | {"words": one_game_in(row["cost"])}
        | {"cost": text.percentage_points((row["cost"], row["cost_low"], row["cost_high"]))}
        for row in tables["choices"]
        if row["mistake"]
    ]
    about = {"finding": seen.finding, "names": record.names, "mistakes": mistakes}
    return views.conditions_view(record.deck, record.rules) | tables | about


@routes.get("/games/<game>/file")
def download(game: str) -> Response:
    attachment = {"Content-Disposition": "attachment; filename=game.txt"}
    return Response(game_text(shelf().open(game).record), mimetype="text/plain", headers=attachment)
