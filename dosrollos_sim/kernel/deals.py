"""Begins the games of a deal and counts them. The counts do not depend on the order in which games are played."""

from typing import NamedTuple

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import complement, count, either, lowest, only_lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import bot_in
from dosrollos_sim.kernel.counts import SIDE, SIZES, length_bin, offsets
from dosrollos_sim.kernel.hooks import add, pool_luck, restore, tally_luck, tally_watched
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.streams import open_streams

DEALS, SPLIT_DEALS, ROLLS, STEALS, EXPLOSIONS, WINS, SEAT_WINS, WIN_PAIRS, SEAT_PAIRS, LENGTHS = offsets(SIZES, 0)

# A cycle has this many words for each of its deals: the seating of each game, then, for each seat,
# a byte for each bot that holds the set of the games in which that bot sits there.
DEAL_WORDS = 2 * MAX_PLAYERS


class SoFar(NamedTuple):
    """Holds what is known of a deal from those of its games that are over."""

    over: int  # the set of those games
    winners: int  # a byte for each game: the winner's bot in the low half, and its seat in the high
    picks: int  # the checksum of the last one's picks
    split: int  # whether any two differed in a pick


NONE_YET = SoFar(0, 0, 0, 0)

LANES = 64  # the deals that one CPU thread has in play: a bit each in a word


def all_games(setup: Setup) -> int:
    return (1 << wide(setup.games_per_deal)) - 1


def next_game(so_far: SoFar) -> int:
    """Returns the set that holds just the first game of the deal that is still to be played."""
    return only_lowest(complement(so_far.over))


def begin(game: Game, start: Game, setup: Setup, cycle: np.ndarray, deal: int, sharers: int) -> None:
    """Begins one game that stands for this set of the deal's games."""
    restore(game, start)
    open_streams(game, setup, deal)
    game.deal = deal
    game.first_seating = deal % setup.deals_per_cycle * DEAL_WORDS if setup.deals_per_cycle > 1 else 0
    stand_for(game, cycle, sharers)


def stand_for(game: Game, cycle: np.ndarray, sharers: int) -> None:
    game.sharers, game.seating = sharers, cycle[wide(game.first_seating) + lowest(sharers)]


def tally_game(
    game: Game,
    keeper: Game,
    setup: Setup,
    cycle: np.ndarray,
    at: int,
    so_far: SoFar,
    tally: np.ndarray,
    rows: np.ndarray,
) -> SoFar:
    """Counts a game of the chunk's deal `at`. After the deal's last, it counts the deal too and returns NONE_YET.

    `keeper` is one record for all games of the deal: the one that they were all played in, or else the first's.
    """
    (over, winners, picks, split), winner, sharers = so_far, winner_of(game, setup), wide(game.sharers)
    split |= (over != 0) & (game.picks != picks)
    copies = count(sharers)
    add(tally, STEALS, copies * wide(game.steals))
    add(tally, EXPLOSIONS, copies * wide(game.explosions))
    if winner != NOBODY:
        add(tally, ROLLS, copies * game.rolls)
        add(tally, LENGTHS + length_bin(game.rolls), copies)
    while sharers:
        n, sharers = lowest(sharers), without_lowest(sharers)
        seating = cycle[wide(game.first_seating) + n]
        pool_luck(game, keeper, setup, seating, over == 0)
        bot = either(winner == NOBODY, NOBODY, bot_in(seating, winner))
        over, winners = over | 1 << n, winners | (bot | winner << 4) << 8 * n
        tally_watched(game, setup, winner, tally)
        _write_row(game, winner, rows, at * setup.games_per_deal + n)
    if over != all_games(setup):
        return SoFar(over, winners, game.picks, split)
    _tally_deal(setup, winners, split, tally)
    tally_luck(keeper, setup, winners, tally, rows, at)
    return NONE_YET


def winner_in(winners: int, game: int) -> tuple[int, int]:
    """Returns the bot and the seat."""
    return winners >> 8 * game & 15, winners >> (8 * game + 4) & 15


def _tally_deal(setup: Setup, winners: int, split: int, tally: np.ndarray) -> None:
    for n in range(setup.games_per_deal):
        bot, seat = winner_in(winners, n)
        add(tally, WINS + bot, 1)
        add(tally, SEAT_WINS + seat, 1)
        for other in range(n):
            other_bot, other_seat = winner_in(winners, other)
            add(tally, WIN_PAIRS + other_bot * SIDE + bot, 1)
            add(tally, SEAT_PAIRS + other_seat * SIDE + seat, 1)
    add(tally, SPLIT_DEALS, split)
    add(tally, DEALS, 1)


def _write_row(game: Game, winner: int, rows: np.ndarray, at: int) -> None:
    if len(rows):
        rows[at, 0], rows[at, 1], rows[at, 2], rows[at, 3] = winner, game.rolls, game.steals, game.explosions
        for seat in range(MAX_PLAYERS):
            rows[at, 4 + seat] = game.score[seat]
