"""Begins the games of a deal and counts them. The counts do not depend on the order in which deals are played."""

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import either
from dosrollos_sim.kernel.choices import bot_in
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.streams import open_streams
from dosrollos_sim.kernel.tally import OFFSETS, SIDE, add, length_bin

DEALS, SPLIT_DEALS, ROLLS = OFFSETS["deals"], OFFSETS["split_deals"], OFFSETS["rolls"]
STEALS, EXPLOSIONS, LENGTHS = OFFSETS["steals"], OFFSETS["explosions"], OFFSETS["lengths"]
WINS, SEAT_WINS = OFFSETS["wins"], OFFSETS["seat_wins"]
WIN_PAIRS, SEAT_PAIRS = OFFSETS["win_pairs"], OFFSETS["seat_pairs"]

ROW_WIDTH = 4 + MAX_PLAYERS  # a game's row: winner, rolls, steals, explosions, scores

# Of a deal's games so far: their winners, a byte each; the last one's choices; whether any two differed.
Earlier = tuple[int, int, int]

LANES = 64  # the deals that one CPU thread has in play: a bit each in a word


def restore(game: Game, start: Game) -> None:
    """Compiled, this is one block copy."""
    vars(game).update(vars(start.copy()))


def tally_watched(game: Game, setup: Setup, winner: int, tally: np.ndarray) -> None:
    """Replaced at link time by a watcher that has counts of its own."""


def begin(game: Game, start: Game, setup: Setup, deal: int, seating: int) -> None:
    restore(game, start)
    open_streams(game, setup, deal)
    game.seating = seating


def begin_nth(game: Game, start: Game, setup: Setup, seatings: np.ndarray, deal: int, n: int) -> None:
    in_cycle = deal % setup.deals_per_cycle if setup.deals_per_cycle > 1 else 0
    begin(game, start, setup, deal, seatings[in_cycle * setup.games_per_deal + n])


def tally_game(
    game: Game, setup: Setup, at: int, n: int, earlier: Earlier, tally: np.ndarray, rows: np.ndarray
) -> tuple[int, Earlier]:
    """Counts the nth game of a chunk's deal `at`. Returns the next n, which is 0 once the deal is counted too."""
    winner, (winners, choices, split) = winner_of(game, setup), earlier
    bot = either(winner == NOBODY, NOBODY, bot_in(game.seating, winner))
    add(tally, WINS + bot, 1)
    add(tally, SEAT_WINS + winner, 1)
    add(tally, STEALS, game.steals)
    add(tally, EXPLOSIONS, game.explosions)
    if winner != NOBODY:
        add(tally, ROLLS, game.rolls)
        add(tally, LENGTHS + length_bin(game.rolls), 1)
    for other in range(n):
        add(tally, WIN_PAIRS + (winners >> 8 * other & 15) * SIDE + bot, 1)
        add(tally, SEAT_PAIRS + (winners >> (8 * other + 4) & 15) * SIDE + winner, 1)
    tally_watched(game, setup, winner, tally)
    _write_row(game, winner, rows, at * setup.games_per_deal + n)
    split |= (n > 0) & (game.choices != choices)
    if n + 1 < setup.games_per_deal:
        return n + 1, (winners | (bot | winner << 4) << 8 * n, game.choices, split)
    add(tally, SPLIT_DEALS, split)
    add(tally, DEALS, 1)
    return 0, (0, 0, 0)


def _write_row(game: Game, winner: int, rows: np.ndarray, at: int) -> None:
    if len(rows):
        rows[at, 0], rows[at, 1], rows[at, 2], rows[at, 3] = winner, game.rolls, game.steals, game.explosions
        for seat in range(MAX_PLAYERS):
            rows[at, 4 + seat] = game.score[seat]
