"""Turns the kernel's `Game` into a `Position`, as people write it."""

from typing import Any

from dosrollos_sim.bots.lists import CARDS_HELD, UNDER
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules
from dosrollos_sim.kernel.choices import is_ally
from dosrollos_sim.kernel.dice import clock
from dosrollos_sim.kernel.row import row_of
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, is_action_due
from dosrollos_sim.reading.position_files import Position


def cards_and_wrongs(game: Game, setup: Setup) -> dict[str, Any]:
    """Returns the fields of a position that say where the cards lie, and who has hurt whom."""

    def seats(by: list[int]) -> tuple[int, ...]:
        return tuple(0 if seat == NOBODY else seat + 1 for seat in by[: setup.players])

    def square(points: list[int]) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(points[MAX_PLAYERS * taker :][: setup.players]) for taker in range(setup.players))

    return {
        "held": tuple(tuple(CARDS_HELD(game, setup, seat)) for seat in range(setup.players)),
        "row": tuple(row_of(game, setup)),
        "under": tuple(UNDER(game, setup, 0)),
        "last_robbed_by": seats(game.last_robbed_by),
        "last_exploded_by": seats(game.last_exploded_by),
        "stolen": square(game.stolen_points),
        "exploded": square(game.exploded_points),
    }


def position_of(game: Game, setup: Setup, deck: Deck, rules: Rules) -> Position:
    latest = game.rolls if is_action_due(game) else game.rolls + 1
    turns, roll = divmod(clock(game, latest) - 1, rules.rolls_per_turn)
    return Position(
        **cards_and_wrongs(game, setup),
        allies=[seat + 1 for seat in range(setup.players) if setup.reads_allies and is_ally(game, seat)],
        roller=turns % setup.players + 1,
        roll=roll + 1,
        round=turns // setup.players + 1,
        steals=game.steals_left,
        explosions=game.explosions_left,
        extra_rolls=clock(game, latest) - (latest - game.extra_rolls),
        misses=rules.clear_row_after and game.rolls - (game.clear_at - setup.patience),
        deck=deck,
        rules=rules,
    )
