"""Who sits where in each game of each deal."""

import itertools
from collections import Counter
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.deals import DEAL_WORDS

# Raise this with any change to a schedule: stored results then refuse to replay or resume.
SCHEDULE_VERSION = 1
SeatingName = Literal["balanced", "fixed"]
SEATINGS = get_args(SeatingName)

Seating = tuple[int, ...]


@lru_cache(maxsize=64)
def schedule(seats: Seating, seating: str) -> np.ndarray:
    """Returns one cycle of deals, as [deal, game, seat] -> bot.

    Balanced, every bot has its share of every seat within each deal, and every distinct seating
    comes equally often within the cycle.
    """
    if seating == "fixed":
        return np.array([[seats]])
    shares = Counter(seats)
    if len(set(shares.values())) == 1:
        # Equal shares: bots trade places, which takes fewer games a deal and pairs them more tightly.
        def moved(order: Seating, step: int) -> Seating:
            return tuple((bot + step) % len(shares) for bot in order)

        steps = len(shares)
    else:

        def moved(order: Seating, step: int) -> Seating:
            return order[-step:] + order[:-step]

        steps = len(seats)
    deals = [[moved(order, step) for step in range(steps)] for order in dict.fromkeys(itertools.permutations(seats))]
    # A seating that turns into itself would count double, unless every seating starts a deal of its own.
    if all(len(set(deal)) == steps for deal in deals):
        firsts: dict[Seating, list[Seating]] = {}
        for deal in deals:
            firsts.setdefault(min(deal), deal)
        deals = list(firsts.values())
    return np.array(deals)


@lru_cache(maxsize=64)
def cycle(seats: Seating, seating: str) -> np.ndarray:
    """Returns the schedule as the kernel reads it; see `DEAL_WORDS`."""
    bots = schedule(seats, seating).astype(np.uint64)
    games, players = (np.arange(n, dtype=np.uint64) for n in bots.shape[1:])
    words = np.zeros((len(bots), DEAL_WORDS), np.uint64)
    words[:, : len(games)] = (bots << 4 * players).sum(axis=2)
    words[:, MAX_PLAYERS : MAX_PLAYERS + len(players)] = (np.uint64(1) << 8 * bots + games[:, np.newaxis]).sum(axis=1)
    return words.ravel().view(np.int64)
