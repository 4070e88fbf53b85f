"""The requests about games."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request
from msgspec import Struct

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.steps import GameRecord
from dosrollos_sim.play import history, taps, views
from dosrollos_sim.play.corrections import State
from dosrollos_sim.play.shelf import Saved, id_of, read_game_by_name, revision_of
from dosrollos_sim.play.views import View
from dosrollos_sim.play.web import NotReady, body, coach_for, shelf
from dosrollos_sim.reading import values
from dosrollos_sim.reading.game_files import game_text
from dosrollos_sim.report import text
from dosrollos_sim.studies.positions.coach import QUICK, SHARP, Coach
from dosrollos_sim.studies.positions.table_talk import say_verdict
from dosrollos_sim.studies.replay.recorded import Hindsight
from dosrollos_sim.words import one_game_in

routes = Blueprint("games", __name__)

_LISTED = 20  # games at a time


def _coach(record: GameRecord) -> Coach:
    return coach_for(record.deck, record.rules, len(record.names))


def _open(game: str) -> Saved:
    with shelf().locked():  # so that the file and its journal are of one moment
        return shelf().open(game)


def _as_asked(saved: Saved) -> State:
    """A request may ask for the game as it stood before one of its entries."""
    if "at" in request.args:
        return State(taps.before(saved.record, taps.place_of(request.args["at"], saved.record)))
    return history.state_of(saved.record, saved.journal.correction, saved.path)


def _followed(game: str) -> Follower:
    saved = _open(game)
    return Follower(_as_asked(saved).shown, saved.path.name)


@lru_cache(maxsize=256)
def _entry(path: Path, revision: str) -> View:
    entry = {"id": id_of(path), "title": "", "names": [path.name], "started": None, "over": False}
    try:
        game = Follower(read_game_by_name(path), path.name)
    except InputError as error:
        return entry | {"summary": str(error)}
    started = game.record.started and game.record.started.isoformat()
    return entry | {
        "title": game.record.title,
        "names": game.record.names,
        "started": started,
        "over": game.due == "over",
        "summary": views.summary(game),
    }


def _with_any_correction(entry: View, path: Path) -> View:
    with suppress(InputError):
        if shelf().journal(path).correction:
            return entry | {"summary": f"{entry['summary']} A correction is open."}
    return entry


@routes.get("/games")
def listing() -> View:
    first = values.whole_number(request.args.get("from", 0), "from", 0, 10**6)
    paths = shelf().newest_first(shelf().deleted if request.args.get("deleted") else None)
    games = [_entry(path, str(path.stat().st_mtime_ns)) for path in paths[first : first + _LISTED]]
    games = [_with_any_correction(game, path) for game, path in zip(games, paths[first:], strict=False)]
    return {"games": games, "more": len(paths) > first + _LISTED}


@routes.post("/games")
def start() -> View:
    asked = body(taps.NewGame)
    return {"id": shelf().add(taps.new_game(asked, shelf().deck, shelf().rules), asked.id)}


class Branch(Struct, forbid_unknown_fields=True):
    id: taps.Id


@routes.post("/games/<game>/branch")
def branch(game: str) -> View:
    return {"id": shelf().add(taps.against_bots(_followed(game)), body(Branch).id)}


@routes.post("/games/<game>/delete")
def delete(game: str) -> View:
    shelf().move(game, shelf().games, shelf().deleted)
    return {}


@routes.post("/games/<game>/restore")
def restore(game: str) -> View:
    shelf().move(game, shelf().deleted, shelf().games)
    return {}


def _view(game: str) -> View:
    saved = _open(game)
    state, coach = _as_asked(saved), None
    followed = Follower(state.shown, saved.path.name)
    with suppress(NotReady):
        coach = _coach(saved.record)
    if "at" in request.args:
        view = views.past_view(followed, coach, saved.record.steps[len(state.record.steps)])
    else:
        view = views.live_view(followed, coach, state.correction)
        view |= {"undos": history.undos(saved.record, saved.journal), "redos": len(saved.journal.redo)}
    return view | {"revision": saved.revision}


@routes.get("/games/<game>")
def show(game: str) -> View:
    """A page asks every second, with the revision that it has."""
    return {"same": True} if request.args.get("since") == revision_of(shelf().path_of(game)) else _view(game)


@routes.post("/games/<game>")
def tap(game: str) -> View:
    """A tap counts once, however often it comes. One that was made on a page that is out of date changes nothing."""
    tapped = body(taps.Tap)
    with shelf().locked():
        record, revision, path, journal = shelf().open(game)
        if tapped.id not in journal.taps and tapped.revision == revision:
            try:
                shelf().save(path, history.apply(tapped, record, journal, path), journal)
            except history.Unsure as question:
                return {"outcome": "unsure", "said": str(question)}
    outcome = (
        "stale" if tapped.id not in journal.taps else "counted" if [*journal.taps][-1] == tapped.id else "overtaken"
    )
    return {"outcome": outcome, "said": journal.taps.get(tapped.id, ""), "game": _view(game)}


@routes.get("/games/<game>/hint")
def hint(game: str) -> View:
    followed = _followed(game)
    if "at" not in request.args and followed.record.bots[followed.roller]:
        raise InputError("it is a bot's move.")
    return _hint(followed.record, SHARP if request.args.get("sharp") else QUICK)


@lru_cache(maxsize=64)
def _hint(record: GameRecord, rollouts: int) -> View:
    game, coach = Follower(record), _coach(record)
    if not game.moves:
        raise InputError("no steal or explosion is due.")
    found = coach.hint(game.game, rollouts, game.timings)
    asks = rollouts == SHARP and coach.depends_on_the_roll(game.game, found.best, game.timings)
    view = views.hint_view(coach, game.game, found, record.names)
    return view | {"isSharp": rollouts == SHARP, "rolls": views.rolls_view(game) if asks else []}


@routes.get("/games/<game>/verdict")
def verdict(game: str) -> View:
    record = _open(game).record
    followed = Follower(taps.before(record, taps.place_of(request.args.get("entry", ""), record) + 1))
    if not views.chose_last(followed):
        raise InputError("that entry was no person's choice.")
    coach, moment = _coach(followed.record), followed.moments[-1]
    found = coach.verdict(moment.before, moment.option, moment.timings)
    said = say_verdict(coach, moment.before, found, followed.record.names)
    return said._asdict() | {"mistake": found.best != found.picked, "cost": text.percentage_points(found.cost[:3])}


@routes.get("/games/<game>/review")
def review(game: str) -> View:
    saved = _open(game)
    record = Follower(saved.record, saved.path.name).record
    _coach(record)
    return _review(record)


@lru_cache(maxsize=16)
def _review(record: GameRecord) -> View:
    seen = Hindsight(Follower(record))
    tables: dict[str, Any] = {name: frame.to_dict("records") for name, frame in seen.tables.items()}
    choices = [
        row
        | {"entry": seen.moments[row["step"]].step.entry, "words": one_game_in(row["cost"]) if row["mistake"] else ""}
        | {"cost": text.percentage_points((row["cost"], row["cost_low"], row["cost_high"]))}
        for row in tables["choices"]
    ]
    about = {"finding": seen.finding, "names": record.names, "choices": choices}
    return views.conditions_view(record.deck, record.rules) | tables | about


@routes.get("/games/<game>/file")
def download(game: str) -> Response:
    attachment = {"Content-Disposition": "attachment; filename=game.txt"}
    return Response(game_text(_open(game).record), mimetype="text/plain", headers=attachment)
