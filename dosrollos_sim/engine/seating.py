"""Who sits where in each game of each deal."""

import itertools
from collections import Counter
from functools import lru_cache

import numpy as np

# Raise this with any change to a schedule: stored results then refuse to replay or resume.
SCHEDULE_VERSION = 1
SEATINGS = ("balanced", "fixed")

Seating = tuple[int, ...]


@lru_cache(maxsize=64)
def schedule(seats: Seating, seating: str) -> np.ndarray:
    """One cycle of deals, as [deal, game, seat] -> bot.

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


def packed(seatings: np.ndarray) -> np.ndarray:
    """As the kernel reads them: one flat list, four bits a seat."""
    return (seatings.astype(np.int64) << 4 * np.arange(seatings.shape[-1])).sum(axis=-1).ravel()
