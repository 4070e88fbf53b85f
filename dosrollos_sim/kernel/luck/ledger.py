"""Adds up luck in whole numbers: over a game, then over its deal, and then in the tally.

Luck is counted by *party*: the bots, or the seats where a deal has only one game.
"""

from typing import Annotated

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import either, wide
from dosrollos_sim.kernel.choices import bot_in
from dosrollos_sim.kernel.counts import ROW_WIDTH
from dosrollos_sim.kernel.deals import winner_in
from dosrollos_sim.kernel.hooks import add
from dosrollos_sim.kernel.records import SCRATCH, Int
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.streams import word_at

# A whole win is worth FINE_UNIT within a deal, and UNIT in a tally, which must have room for its square.
_DROPPED_BITS = 16
UNIT = 1 << 10
FINE_UNIT = UNIT << _DROPPED_BITS
_FOR_ROUNDING = 0x1F83D9ABFB41BD6B

# For the even deals and for the odd, the sums of the products of (1, wins, luck) with (1, luck).
SHAPE = (2, 1 + 2 * MAX_PLAYERS, 1 + MAX_PLAYERS)
_HALVES, _ROWS, _COLUMNS = SHAPE
_LENGTH = _HALVES * _ROWS * _COLUMNS
SIZES = {"luck": _LENGTH}  # they end a tally


class LuckyGame(Game):
    weighed_rolls: Int  # those whose luck is known
    luck: Annotated[list[int], "i8", MAX_PLAYERS]  # by seat, in FINE_UNIT / players
    deal_luck: Annotated[list[int], "i8", MAX_PLAYERS, SCRATCH]  # by party


def luck_of(game: LuckyGame, setup: Setup, seat: int) -> int:
    """Fills `hooks.luck_of`, in FINE_UNIT.

    The seats' luck is made to add up to exactly 0, so that it is no matter whether a shared opening was weighed.
    """
    of_all = 0
    for other in range(MAX_PLAYERS):
        of_all += game.luck[other]
    return wide(setup.players) * game.luck[seat] - of_all


def pool_luck(game: LuckyGame, keeper: LuckyGame, setup: Setup, seating: int, is_first: bool) -> None:
    """Fills `hooks.pool_luck`."""
    for seat in range(MAX_PLAYERS):
        keeper.deal_luck[seat] = either(is_first, 0, keeper.deal_luck[seat])
    for seat in range(wide(setup.players)):
        party = either(setup.games_per_deal == 1, seat, bot_in(seating, seat))
        keeper.deal_luck[party] += luck_of(game, setup, seat)


def tally_luck(keeper: LuckyGame, setup: Setup, winners: int, tally: np.ndarray, rows: np.ndarray, at: int) -> None:
    """Fills `hooks.tally_luck`. It rounds up or down at random, which keeps the mean."""
    luck, parties, games = keeper.deal_luck, wide(setup.parties), wide(setup.games_per_deal)
    nudge = word_at(setup.keys[2] ^ _FOR_ROUNDING, keeper.deal) & (1 << _DROPPED_BITS) - 1
    for party in range(MAX_PLAYERS):
        luck[party] = luck[party] + nudge >> _DROPPED_BITS
    first = len(tally) - _LENGTH + (keeper.deal & 1) * _ROWS * _COLUMNS
    _add_row(tally, first, 1, luck, parties)
    for n in range(games):
        bot, seat = winner_in(winners, n)
        if seat != NOBODY:
            _add_row(tally, first + (1 + either(games == 1, seat, bot)) * _COLUMNS, 1, luck, parties)
        for party in range(MAX_PLAYERS if len(rows) else 0):
            rows[at * games + n, ROW_WIDTH + party] = luck[party]
    for party in range(parties):
        _add_row(tally, first + (1 + MAX_PLAYERS + party) * _COLUMNS, luck[party], luck, parties)


def luck_in(rows: np.ndarray) -> np.ndarray:
    """Returns, from games' rows, each party's luck in the game's deal, in wins. Never compiled."""
    return rows[:, ROW_WIDTH:] / UNIT


def _add_row(tally: np.ndarray, first: int, factor: int, luck: list[int], parties: int) -> None:
    add(tally, first, factor)
    for party in range(parties):
        add(tally, first + 1 + party, factor * luck[party])
