"""Win chances from rollouts, and the differences between them."""

import numpy as np

from dosrollos_sim.analysis.intervals import Estimate, Sums, z_for
from dosrollos_sim.analysis.luck import Luck
from dosrollos_sim.engine.runner import Job


class Chances:
    """Reads the counts of a job of `engine.work.Rollouts`."""

    def __init__(self, job: Job) -> None:
        size = len(job.work.matches)
        both, luck = np.split(job.counts[1:], [size * size])
        self.rollouts, self._both = job.done, both.reshape(size, size)
        self._luck = Luck(luck.reshape(2, 1 + 2 * size, 1 + size)) if len(luck) else None

    def _sums(self, index: int, less: int | None = None) -> Sums:
        weights = np.zeros(len(self._both))
        weights[index] = 1
        if less is not None:
            weights[less] -= 1
        total, squares = weights @ self._both.diagonal(), weights @ self._both @ weights
        plain = Sums(float(total), float(squares), self.rollouts, 0 if less is None else -1, 1)
        return self._luck.cancelled(plain, weights) if self._luck else plain

    def best_first(self) -> list[int]:
        """Orders the positions by their gaps to a good one, as a gap is known better than either of its chances."""
        positions = range(len(self._both))
        good = max(positions, key=lambda index: self._sums(index).total)
        return sorted(positions, key=lambda index: -self._sums(index, good).total)

    def of(self, index: int) -> Estimate:
        return self._sums(index).mean()

    def gap(self, index: int, other: int, comparisons: int = 1) -> Estimate:
        return self._sums(index, other).mean(z_for(comparisons))
