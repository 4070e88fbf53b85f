"""Whose roll it is. Extra rolls make a turn longer, so turns go by a clock that stands still during those.

roll     1  2  3  4  5  6       Roll 2 wins two extra rolls. The clock is set back by two,
clock    1  2  1  2  3  4       but never to before the turn's first roll.
"""

from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.dice import seat_of_roll
from dosrollos_sim.kernel.hooks import has_house_rules
from dosrollos_sim.kernel.state import Game, Setup


def clock(game: Game, roll: int) -> int:
    """Takes the latest roll or one to come, counted from 1."""
    return max(roll - wide(game.extra_rolls), wide(game.long_turn)) if has_house_rules() else roll


def seat_at(game: Game, setup: Setup, roll: int) -> int:
    return seat_of_roll(setup, clock(game, roll) - 1)


def rolls_left_in(game: Game, length: int) -> int:
    """Returns the rolls still to come in the turn, or round, of the latest roll. `length` is its usual number."""
    now = clock(game, game.rolls)
    return -now % length + now - (game.rolls - wide(game.extra_rolls))


def lengthen_turn(game: Game, setup: Setup, roll: int, extra_rolls: int) -> None:
    now = clock(game, roll)
    game.long_turn = now - (now - 1) % setup.rules.rolls_per_turn
    game.extra_rolls += extra_rolls
