"""The requests about puzzles and the crib sheet."""

from functools import lru_cache, partial

from flask import Blueprint, request
from msgspec import Struct, structs

from dosrollos_sim.engine.runner import Compute, Engine
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import check_winnable
from dosrollos_sim.play import views
from dosrollos_sim.play.puzzles import find_puzzle, judge
from dosrollos_sim.play.shelf import Score
from dosrollos_sim.play.views import View
from dosrollos_sim.play.web import body, coach_for, shelf
from dosrollos_sim.reading import values
from dosrollos_sim.report import text
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.studies.strategy import crib
from dosrollos_sim.threads import in_background

routes = Blueprint("practice", __name__)


class Answer(Struct, forbid_unknown_fields=True):
    number: int  # of the puzzle
    seat: int
    card: str


def _coach() -> Coach:
    deck, players = shelf().deck, values.player_count(request.args.get("players", 4))
    check_winnable(deck, shelf().rules, players)
    return coach_for(deck, shelf().rules, players)


@routes.get("/puzzle")
def puzzle() -> View:
    coach, score = _coach(), shelf().score
    found = find_puzzle(coach, score.asked)
    in_background(partial(find_puzzle, coach, score.asked + 1))
    table = views.table_view(found.game, found.names, shelf().deck, shelf().rules, choosing=True)
    order = views.who_rolls_next(found.game, found.names, shelf().deck, shelf().rules)
    return table | {"order": order, "score": structs.asdict(score)}


@routes.post("/puzzle")
def answer() -> View:
    """Only the first answer to a puzzle counts."""
    given, coach = body(Answer), _coach()
    found = find_puzzle(coach, values.whole_number(given.number, "a puzzle", 0, shelf().score.asked))
    picked = {"seat": given.seat, "card": given.card}
    moves = [move for move in coach.moves(found.game) if views.move_view(move) == picked]
    if not moves:
        raise InputError("that move is not open in this puzzle; reload the page.")
    is_right, verdict, said = judge(coach, found, moves[0])
    with shelf().locked():
        if (score := shelf().score).asked == given.number:
            score = Score(score.asked + 1, score.right + is_right, score.streak + 1 if is_right else 0)
            shelf().save_score(score)
    figures = {"cost": text.percentage_points(verdict.cost[:3]), "score": structs.asdict(score)}
    return said._asdict() | figures | {"right": is_right, "best": views.move_view(verdict.best), "picked": picked}


@routes.get("/crib")
def crib_sheet() -> View:
    return views.conditions_view(shelf().deck, shelf().rules) | _crib(_coach())


@lru_cache(maxsize=16)
def _crib(coach: Coach) -> View:
    with Engine(Compute(progress=False)) as engine:
        measured = crib.measure_crib(engine.run, coach.match.deck, coach.match.rules, coach.match.players)
    tips = [
        crib.RULES_OF_THUMB[row["name"]].worded(coach.match.deck, coach.match.rules)._asdict()
        | {"rule": row["rule"], "pays": row["pays"], "gain": text.percentage_points(text.estimate_in(row, "gain"))}
        for _, row in measured.iterrows()
    ]
    return {"tips": tips, "method": crib.METHOD}
