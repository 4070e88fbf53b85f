"""Where each count sits in a tally: a flat array of integers, so that any two tallies add."""

import itertools

from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROLLS
from dosrollos_sim.kernel.bits import wide

SIDE = MAX_PLAYERS + 1  # the seats or the bots, then NOBODY
ROW_WIDTH = 4 + MAX_PLAYERS  # a game's row: winner, rolls, steals, explosions, scores

_EXACT_LENGTHS = 512


def length_bin(rolls: int) -> int:
    """Returns this length's bin: there is one for each length below 512 rolls, then 64 to each doubling."""
    rolls = wide(rolls)
    if rolls < _EXACT_LENGTHS:
        return rolls
    doublings = 0
    while rolls >= 2 * _EXACT_LENGTHS:
        rolls >>= 1
        doublings += 1
    return _EXACT_LENGTHS + 64 * doublings + ((rolls - _EXACT_LENGTHS) >> 3)


def shortest_in_bin(index: int) -> int:
    doublings, step = divmod(index - _EXACT_LENGTHS, 64)
    return index if index < _EXACT_LENGTHS else (_EXACT_LENGTHS + 8 * step) << doublings


# Stored results use these names, never the offsets. A watcher's own counts follow them.
SIZES = {
    "deals": 1,
    "split_deals": 1,  # deals in which some seating led to another choice
    "rolls": 1,  # in finished games
    "steals": 1,
    "explosions": 1,
    "wins": SIDE,
    "seat_wins": SIDE,
    "win_pairs": SIDE * SIDE,  # the winners of each two games of one deal, which give its covariance
    "seat_pairs": SIDE * SIDE,
    "lengths": length_bin(MAX_ROLLS) + 1,
}


def offsets(sizes: dict[str, int], first: int = sum(SIZES.values())) -> list[int]:
    """Returns where each of these counts begins; by default, as a watcher's."""
    return list(itertools.accumulate(sizes.values(), initial=first))[:-1]
