"""Win chances from rollouts, and the differences between them."""

import math

import numpy as np

from dosrollos_sim.analysis.intervals import Estimate, Sums, share, z_for


class Chances:
    """Reads the counts of `engine.work.Rollouts`."""

    def __init__(self, counts: np.ndarray) -> None:
        self.rollouts = int(counts[0])
        self._both = counts[1:].reshape(math.isqrt(len(counts) - 1), -1)

    def best_first(self) -> list[int]:
        return np.argsort(-self._both.diagonal(), kind="stable").tolist()

    def of(self, index: int) -> Estimate:
        wins = int(self._both[index, index])
        return share(wins, self.rollouts)

    def gap(self, index: int, other: int, comparisons: int = 1) -> Estimate:
        a, b, both = (int(self._both[at]) for at in ((index, index), (other, other), (index, other)))
        return Sums(a - b, a + b - 2 * both, self.rollouts, -1, 1).mean(z_for(comparisons))
