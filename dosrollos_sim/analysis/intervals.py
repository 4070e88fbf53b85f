"""95% intervals. The unit is always the deal: its games share their luck, and different deals are independent."""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dosrollos_sim.engine.tally import Tally

BATCHES = 16
_T_OF_BATCHES = 2.1314  # Student's t at 97.5%, with BATCHES - 1 degrees of freedom

Measure = Callable[[Tally], float]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    error: float  # the standard error

    @property
    def sign(self) -> int:
        """Of the true value, as far as the interval shows it."""
        return int(self.low > 0) - int(self.high < 0)

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def z_for(comparisons: int = 1) -> float:
    """Bonferroni: this many intervals then all hold together at least 95% of the time."""
    return NormalDist().inv_cdf(1 - 0.025 / max(1, comparisons))


def bounded_mean(total: float, squares: float, n: int, bounds: tuple[float, float], comparisons: int = 1) -> Estimate:
    """The mean of n values between two bounds, from their sum and the sum of their squares.

    Agresti and Coull's interval, carried over from coin tosses: z²/2 imagined values at each bound
    keep it honest when there are few values or they are all alike, and fade as n grows.
    """
    z, (least, most) = z_for(comparisons), bounds
    padded = n + z * z
    centre = (total + z * z / 2 * (least + most)) / padded
    variance = (squares + z * z / 2 * (least**2 + most**2)) / padded - centre**2
    error, value = math.sqrt(max(variance, 0) / padded), total / n
    return Estimate(value, max(least, min(value, centre - z * error)), min(most, max(value, centre + z * error)), error)


def contrast(tally: Tally, wins: str, weights: np.ndarray, comparisons: int = 1) -> Estimate:
    """The mean over games of the winner's weight. `wins` says whether weights go by bot or by seat."""
    per_deal = tally.games // tally.deals
    total, squares = weights @ tally[wins] / per_deal, weights @ tally.products(wins) @ weights / per_deal**2
    return bounded_mean(
        float(total), float(squares), tally.deals, (float(weights.min()), float(weights.max())), comparisons
    )


def around(value: float, error: float, comparisons: int = 1) -> Estimate:
    return Estimate(value, value - z_for(comparisons) * error, value + z_for(comparisons) * error, error)


def independent_sum(parts: Iterable[Estimate], comparisons: int = 1) -> Estimate:
    parts = list(parts)
    # Around the intervals' middles, which few games pull in from the extremes.
    wide = around(
        sum(part.low + part.high for part in parts) / 2, math.hypot(*(part.error for part in parts)), comparisons
    )
    value = sum(part.value for part in parts)
    return Estimate(value, min(value, wide.low), max(value, wide.high), wide.error)


def pooled(batches: Sequence[Tally]) -> Tally:
    return Tally(np.sum([batch.counts for batch in batches], axis=0))


def batch_estimate(measure: Measure, batches: Sequence[Tally], bounds: tuple[float, float] = (0, math.inf)) -> Estimate:
    """Any measure, with an interval from its spread over independent batches."""
    value, low, high, error = _from_spread(measure(pooled(batches)), [measure(batch) for batch in batches], batches)
    return Estimate(value, max(low, bounds[0]), min(high, bounds[1]), error)


def batch_change(before: Measure, old: Sequence[Tally], after: Measure, new: Sequence[Tally]) -> Estimate:
    """The change in a measure between two matches. Their batches share deals pair by pair, so shared luck cancels."""
    changes = [after(second) - before(first) for first, second in zip(old, new, strict=True)]
    return _from_spread(after(pooled(new)) - before(pooled(old)), changes, new)


def _from_spread(value: float, values: list[float], batches: Sequence[Tally]) -> Estimate:
    error = float(np.std(values, ddof=1)) / math.sqrt(BATCHES)
    # The rule of three: what was never seen may still happen in three deals of all.
    margin = max(_T_OF_BATCHES * error, 3 / sum(batch.deals for batch in batches))
    return Estimate(value, value - margin, value + margin, error)


def mean_of(values: np.ndarray, comparisons: int = 1) -> Estimate:
    """For dozens of independent values or more."""
    return around(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values)), comparisons)


def regression(features: np.ndarray, outcome: np.ndarray) -> list[Estimate]:
    """Least-squares slopes, with simultaneous intervals that allow for unequal noise (HC3)."""
    design = np.column_stack([features, np.ones(len(outcome))])
    solver = np.linalg.pinv(design)
    slopes, leverage = solver @ outcome, np.einsum("ij,ji->i", design, solver)
    errors = np.sqrt(solver**2 @ ((outcome - design @ slopes) / np.maximum(1 - leverage, 1e-6)) ** 2)
    return [
        around(float(slope), float(error), features.shape[1]) for slope, error in zip(slopes[:-1], errors, strict=False)
    ]
