"""The requests about the box: its cards, its puzzles and its crib sheet."""

from functools import lru_cache, partial

from flask import Blueprint, request
from msgspec import Struct, structs

from dosrollos_sim.engine.runner import Compute, Engine
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import check_winnable
from dosrollos_sim.game.rules import MAX_PLAYERS, MIN_PLAYERS
from dosrollos_sim.play import views
from dosrollos_sim.play.box import Box, box_view, read_upload
from dosrollos_sim.play.coaches import coach_for
from dosrollos_sim.play.dealer import STRENGTHS
from dosrollos_sim.play.puzzles import find_puzzle
from dosrollos_sim.play.shelf import Score
from dosrollos_sim.play.views import View
from dosrollos_sim.play.web import body, shelf
from dosrollos_sim.reading import values
from dosrollos_sim.reading.game_files import MAX_NAME
from dosrollos_sim.report import text
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.studies.positions.table_talk import the_move, why
from dosrollos_sim.studies.strategy import crib
from dosrollos_sim.threads import in_background
from dosrollos_sim.words import capitalised, one_game_in

routes = Blueprint("box", __name__)


class Answer(Struct, forbid_unknown_fields=True):
    number: int  # of the puzzle
    seat: int
    card: str


def _coach() -> Coach:
    deck, players = shelf().deck, values.player_count(request.args.get("players", 4))
    check_winnable(deck, shelf().rules, players)
    return coach_for(deck, shelf().rules, players)


@routes.get("/about")
def about() -> View:
    limits = {"sizes": list(range(MIN_PLAYERS, MAX_PLAYERS + 1)), "maxName": MAX_NAME, "strengths": list(STRENGTHS)}
    try:
        return views.conditions_view(shelf().deck, shelf().rules) | limits
    except InputError as error:  # past games have cards of their own, and need no box
        return views.conditions_view(shelf().readable_deck, shelf().rules) | limits | {"trouble": str(error)}


@routes.get("/box")
def show_box() -> View:
    return box_view(shelf().readable_deck)


@routes.post("/box")
def save_box() -> View:
    shelf().save_box(body(Box).as_deck(shelf().readable_deck))
    return show_box()


@routes.post("/box/upload")
def upload() -> View:
    """Only reads it, so that it can be corrected before it is saved."""
    return box_view(
        read_upload(request.get_data(), request.args.get("ending", "").lower(), shelf().readable_deck.own_symbols)
    )


@routes.get("/puzzle")
def puzzle() -> View:
    coach, score = _coach(), shelf().score
    found = find_puzzle(coach, score.asked)
    in_background(partial(find_puzzle, coach, score.asked + 1))
    table = views.table_view(found.game, found.names, shelf().deck, shelf().rules, choosing=True)
    return table | {"score": structs.asdict(score)}


@routes.post("/puzzle")
def answer() -> View:
    """An answer is right unless fresh rollouts show the best move to be clearly better. Only the first one counts."""
    given, coach = body(Answer), _coach()
    game, names, is_trap, wrong = find_puzzle(
        coach, values.whole_number(given.number, "a puzzle", 0, shelf().score.asked)
    )
    moves = [move for move in coach.moves(game) if views.move_view(move) == {"seat": given.seat, "card": given.card}]
    if not moves:
        raise InputError("that move is not open in this puzzle; reload the page.")
    verdict = coach.compare(game, moves[0], wrong.best)
    is_right = verdict.best == verdict.picked
    with shelf().locked():
        if (score := shelf().score).asked == given.number:
            shelf().save_score(score := Score(score.asked + 1, score.right + is_right, (score.streak + 1) * is_right))
    shown = wrong if is_right else verdict
    obvious = "taking the biggest card" if game.steals_left else "exploding the highest score"
    kind = f"It was a trap: {obvious} is worse." if is_trap else f"It was no trap: {obvious} is best."
    return {
        "right": is_right,
        "headline": f"{'You got it' if is_right else 'You missed it'}. {kind}",
        "margin": f"{capitalised(the_move(shown.best, names))}: that is about {one_game_in(shown.cost.value)} better "
        f"than to {the_move(shown.picked, names)}.",
        "why": why(coach, game, shown.best, shown.picked, names),
        "cost": text.percentage_points(shown.cost[:3]),
        "best": views.move_view(shown.best),
        "score": structs.asdict(score),
    }


@routes.get("/crib")
def crib_sheet() -> View:
    return views.conditions_view(shelf().deck, shelf().rules) | _crib(_coach())


@lru_cache(maxsize=16)
def _crib(coach: Coach) -> View:
    with Engine(Compute(progress=False)) as engine:
        measured = crib.measure_crib(engine.run, coach.match.deck, coach.match.rules, coach.match.players)
    tips = [
        {"rule": row["rule"], "pays": row["pays"], "worth": crib.worth_in_words(row["gain"]) if row["pays"] else ""}
        | {"isFinePoint": row["gain"] < crib.FINE_POINT}
        | {"gain": text.percentage_points(text.estimate_in(row, "gain"))}
        for _, row in measured.iterrows()
    ]
    return {"tips": tips, "method": crib.METHOD, "nonePays": crib.NONE_PAYS}
