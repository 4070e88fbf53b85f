"""The requests about the box: its cards, its puzzles and its crib sheet."""

import tempfile
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated

from flask import Blueprint, request
from msgspec import Meta, Struct, structs

from dosrollos_sim.engine.runner import Compute, Engine
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import MAX_POINTS, NUMBERS, OwnSymbol, make_card
from dosrollos_sim.game.deck import MAX_CARDS, Deck, check_winnable
from dosrollos_sim.game.rules import MAX_PLAYERS, MIN_PLAYERS
from dosrollos_sim.play import views
from dosrollos_sim.play.dealer import STRENGTHS
from dosrollos_sim.play.puzzles import find_puzzle
from dosrollos_sim.play.shelf import Score
from dosrollos_sim.play.views import View, counted, symbols_view
from dosrollos_sim.play.web import body, coach_for, shelf
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import read_card_list
from dosrollos_sim.reading.game_files import MAX_NAME
from dosrollos_sim.report import text
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.studies.positions.table_talk import the_move, why
from dosrollos_sim.studies.strategy import crib
from dosrollos_sim.threads import in_background
from dosrollos_sim.words import capitalised, in_words, one_game_in

ENDINGS = ("csv", "tsv", "txt", "xlsx", "ods")


class Kind(Struct):
    number: int
    points: int
    symbols: list[str]
    count: Annotated[int, Meta(ge=1, le=MAX_CARDS)]
    name: Annotated[str, Meta(max_length=200)] = ""


class Box(Struct, forbid_unknown_fields=True):
    cards: Annotated[list[Kind], Meta(max_length=MAX_CARDS)]

    def as_deck(self, before: Deck) -> Deck:
        """An edition stays one, with its title, symbols and rules."""
        known, own = before.symbol_counts, before.own_symbols
        kinds = [
            (
                make_card(one.number, one.points, [values.one_of(name, "symbol", known) for name in one.symbols], own),
                one,
            )
            for one in self.cards
        ]
        cards = tuple(card for card, kind in kinds for _ in range(kind.count))
        name = "your box" if before.edition_rules is None else before.name
        return replace(
            before, cards=cards, name=name, card_names={card: kind.name for card, kind in kinds if kind.name}
        )


def box_view(deck: Deck) -> View:
    limits = {"numbers": list(NUMBERS), "maxPoints": MAX_POINTS, "endings": ENDINGS}
    return {"cards": counted(deck.cards, deck), "symbols": symbols_view(deck), "ignored": deck.ignored_columns} | limits


def read_upload(data: bytes, ending: str, own: tuple[OwnSymbol, ...]) -> Deck:
    """Of the file's name, the browser tells only its ending."""
    if ending not in ENDINGS:
        raise InputError(f"a box is uploaded as {in_words(ENDINGS, 'or')}; save it as one of those.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"box.{ending}")
        path.write_bytes(data)
        try:
            return replace(read_card_list(path, own), own_symbols=own)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "your file")) from None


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
