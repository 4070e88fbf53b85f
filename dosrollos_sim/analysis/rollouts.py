"""Win chances from rollouts, and the differences between them."""

import math

import numpy as np

from dosrollos_sim.analysis.intervals import Estimate, bounded_mean


class Chances:
    """Reads the counts of `engine.work.Rollouts`."""

    def __init__(self, counts: np.ndarray) -> None:
        self._n = int(counts[0])
        self._both = counts[1:].reshape(math.isqrt(len(counts) - 1), -1)

    def best_first(self) -> list[int]:
        return np.argsort(-self._both.diagonal(), kind="stable").tolist()

    def of(self, index: int) -> Estimate:
        wins = int(self._both[index, index])
        return bounded_mean(wins, wins, self._n, (0, 1))

    def gap(self, index: int, other: int, comparisons: int = 1) -> Estimate:
        a, b, both = (int(self._both[at]) for at in ((index, index), (other, other), (index, other)))
        return bounded_mean(a - b, a + b - 2 * both, self._n, (-1, 1), comparisons)
