"""The games of a deal are one game until two bots first choose differently, so that stretch is played once.

    games 1 to 4 ──────┬── games 1, 2, 4 ──────┬── games 1, 4 ──
                       │                       └── game 2 ──────
                       └── game 3 ──────────────────────────────

A bot that sees only the table gives the same answer in all of them. One that reads its allies does not, and then each
game is played whole.
"""

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import either, lowest, times, wide
from dosrollos_sim.kernel.deals import stand_for
from dosrollos_sim.kernel.hooks import ask, restore
from dosrollos_sim.kernel.state import Game, Setup

_EACH_BYTE = 0x0101010101010101


def shared_choice(game: Game, setup: Setup, cycle: np.ndarray) -> tuple[int, int]:
    """Asks each bot that has the roller's seat in some game that this one stands for.

    Returns the first one's option, and the set of the games whose bots want another.
    """
    # A byte for each bot: the games, of those that this one stands for, in which it has the seat.
    holders = cycle[wide(game.first_seating) + MAX_PLAYERS + wide(game.me)] & times(game.sharers, _EACH_BYTE)
    bot, _, holders = _next_holder(holders)
    option, parting = ask(game, setup, bot), 0
    while holders:
        bot, its_games, holders = _next_holder(holders)
        parting |= either(ask(game, setup, bot) == option, 0, its_games)
    return option, parting


def _next_holder(holders: int) -> tuple[int, int, int]:
    """Returns the first bot that has the seat, the games in which it does, and the holders without it."""
    bot = lowest(holders) >> 3
    return bot, holders >> 8 * bot & 0xFF, holders & ~(0xFF << 8 * bot)


def part(game: Game, fork: Game, cycle: np.ndarray, parting: int) -> None:
    """Leaves these games in `fork`, with the choice still to be made."""
    copy_game(fork, game)
    stand_for(fork, cycle, parting)
    stand_for(game, cycle, game.sharers & ~parting)


def copy_game(game: Game, original: Game) -> None:
    """In the middle of a game, the dice in hand count too."""
    restore(game, original)
    for total in range(len(game.throws_of)):
        game.throws_of[total] = original.throws_of[total]
