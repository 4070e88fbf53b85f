"""95% intervals. The unit is always the deal: its games share their luck, and different deals are independent."""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dosrollos_sim.engine.tally import Tally, pooled

_UNSEEN = 3.7  # what was never seen may still happen this often in as many trials again, at 97.5%
_TIGHTEST_AT = 2000  # deals; a tuning constant of `z_at_any_time`, which is valid for any value


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    error: float  # the standard error

    @property
    def sign(self) -> int:
        """Returns the sign of the true value, as far as the interval shows it."""
        return int(self.low > 0) - int(self.high < 0)

    def within(self, least: float, most: float) -> "Estimate":
        return self._replace(low=max(self.low, least), high=min(self.high, most))

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


UNKNOWN = Estimate(math.nan, math.nan, math.nan, math.nan)


def z_for(comparisons: int = 1) -> float:
    """Applies Bonferroni's correction: this many intervals then all hold together at least 95% of the time."""
    return NormalDist().inv_cdf(1 - 0.025 / max(1, comparisons))


def t_for(degrees: int, comparisons: int = 1) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 1 - 0.025 / max(1, comparisons)))


def z_at_any_time(deals: int) -> float:
    """Robbins's normal mixture: intervals this wide hold at every count of deals at once, 95% of the time."""
    return math.sqrt((1 + _TIGHTEST_AT / deals) * (math.log(1 + deals / _TIGHTEST_AT) - 2 * math.log(0.05)))


class Sums(NamedTuple):
    """Holds the sums of n independent values between two bounds."""

    total: float
    squares: float
    n: int
    least: float = 0.0
    most: float = 1.0

    def mean(self, z: float = z_for()) -> Estimate:
        """Returns Agresti and Coull's interval, carried over from coin tosses: z²/2 imagined values at each bound
        keep it honest when there are few values or they are all alike, and fade as n grows."""
        total, squares, n, least, most = self
        padded = n + z * z
        centre = (total + z * z / 2 * (least + most)) / padded
        variance = (squares + z * z / 2 * (least**2 + most**2)) / padded - centre**2
        error, value = math.sqrt(max(variance, 0) / padded), total / n
        return Estimate(value, min(value, centre - z * error), max(value, centre + z * error), error).within(
            least, most
        )


def share(hits: float, trials: int, comparisons: int = 1) -> Estimate:
    return Sums(hits, hits, trials).mean(z_for(comparisons)) if trials else UNKNOWN


def _around(value: float, error: float, multiple: float) -> Estimate:
    return Estimate(value, value - multiple * error, value + multiple * error, error)


def sum_of_means(parts: Iterable[Sums], comparisons: int = 1) -> Estimate:
    """Adds up the means of independent parts.

    The imagined values are added once, not to each part, and they shift nothing.
    """
    value = variance = widest = 0.0
    for total, squares, n, least, most in parts:
        # One value shows no spread, but its square is on average at least the variance.
        spread = max(0.0, squares - total * total / n) / (n - 1) if n > 1 else squares
        value, variance, widest = value + total / n, variance + spread / n, max(widest, (most - least) / n)
    z = z_for(comparisons)
    return _around(value, math.sqrt(variance + (z * widest / 2) ** 2), z)


def _jackknife(value: float, left_out: np.ndarray, unseen: float, comparisons: int) -> Estimate:
    """Estimates from the value with each batch left out in turn, which is defined even where a batch alone gives
    none.
    """
    if math.isnan(value):
        return UNKNOWN
    if np.isnan(left_out).any() or len(left_out) < 2:
        return Estimate(value, -math.inf, math.inf, math.inf)
    error = math.sqrt((len(left_out) - 1) * float(left_out.var()))
    margin = math.hypot(t_for(len(left_out) - 1, comparisons) * error, (_UNSEEN + math.log(comparisons)) * unseen)
    return Estimate(value, value - margin, value + margin, error)


class Resampled(NamedTuple):
    """Holds a statistic of some batches, ready for its interval."""

    value: float
    left_out: np.ndarray
    step: float  # how far one more observation of a kind not yet seen would move it

    @classmethod
    def of(
        cls, statistic: Callable[[Tally], float], batches: Sequence[Tally], step: Callable[[Tally], float]
    ) -> "Resampled":
        whole = pooled(batches)
        return cls(statistic(whole), np.array([statistic(whole - batch) for batch in batches]), step(whole))

    def estimate(self, comparisons: int = 1) -> Estimate:
        return _jackknife(*self, comparisons)

    def change_from(self, old: "Resampled", comparisons: int = 1) -> Estimate:
        """The batches of the two share their deals pair by pair, so shared luck cancels."""
        return _jackknife(self.value - old.value, self.left_out - old.left_out, max(self.step, old.step), comparisons)


def length_quantile(tally: Tally, level: float) -> float:
    """Returns the quantile in whole rolls, of finished games."""
    return float(np.ceil(smooth_length_quantile(tally, level)))


def smooth_length_quantile(tally: Tally, level: float) -> float:
    """Returns the quantile as if the lengths in each bin were spread evenly over it."""
    shortest, longest, games = tally.lengths()
    if not len(games):
        return math.nan
    so_far = games.cumsum()
    at = np.searchsorted(so_far, level * so_far[-1])
    inside = 1 - (so_far[at] - level * so_far[-1]) / games[at]
    return float(shortest[at] - 1 + inside * (longest[at] - shortest[at] + 1))


def length_quantile_estimate(tally: Tally, level: float, longest_possible: int, comparisons: int = 1) -> Estimate:
    """Puts the quantile between two order statistics, which holds for any distribution, out to the edges of their
    bins.
    """
    from scipy.special import bdtrik

    shortest, longest, games = tally.lengths()
    if not len(games):
        return UNKNOWN
    per_deal, so_far, tail = tally.games // tally.deals, games.cumsum(), 0.025 / comparisons
    deals = max(1, int(so_far[-1]) // per_deal)  # at worst, the games of a deal are all of one length

    def beyond(chance: float) -> int:
        """Returns the rank that the quantile lies beyond, counted from the end that holds this share of games."""
        return 0 if (1 - chance) ** deals > tail else (math.floor(bdtrik(tail, deals, chance)) + 1) * per_deal

    first, last = beyond(level), beyond(1 - level)
    low = shortest[np.searchsorted(so_far, first)] if first else 1
    high = longest[np.searchsorted(so_far, so_far[-1] + 1 - last)] if last else longest_possible
    value = length_quantile(tally, level)
    return Estimate(value, float(min(low, value)), float(max(high, value)), (high - low) / (2 * z_for(comparisons)))


def difference(new: Estimate, old: Estimate) -> Estimate:
    """Subtracts two estimates by their intervals alone, so it errs on the wide side."""
    return Estimate(new.value - old.value, new.low - old.high, new.high - old.low, math.hypot(new.error, old.error))


def mean_of(values: np.ndarray, comparisons: int = 1) -> Estimate:
    """Estimates the mean of dozens of independent values or more."""
    error = float(values.std(ddof=1)) / math.sqrt(len(values))
    return _around(float(values.mean()), error, t_for(len(values) - 1, comparisons))


def mean_of_rare(values: np.ndarray, smallest_reach: float) -> Estimate:
    """Estimates the mean of values that are mostly 0 and seldom large, whose large ones a few dozen may well lack."""
    reach = max(smallest_reach, float(values.max()))
    return Sums(
        float(values.sum()), float(values @ values), len(values), min(-smallest_reach / 10, values.min()), reach
    ).mean()


def share_in_clusters(part: np.ndarray, whole: np.ndarray) -> Estimate:
    """Returns a share of choices, given by game. A game's are alike, so they count as fewer (Kish's effective size)."""
    if not whole.any():
        return UNKNOWN
    n, rate = int(whole.sum()), float(np.clip(part.sum() / whole.sum(), 0, 1))
    # A game with much of the weight pulls the rate towards itself, and a few such games say little of the spread.
    spread = float((((part - rate * whole) / np.maximum(1 - whole / n, 1 / n)) ** 2).sum())
    spread *= (t_for(max(1, round(n * n / float(np.square(whole, dtype=float).sum())) - 1)) / z_for()) ** 2
    size = max(1, min(n, round(rate * (1 - rate) * n * n / spread)) if spread else np.count_nonzero(whole))
    return share(rate * size, int(size))


def regression(features: np.ndarray, outcome: np.ndarray) -> list[Estimate]:
    """Least-squares slopes, with simultaneous intervals that allow for unequal noise (HC3)."""
    design = np.column_stack([features, np.ones(len(outcome))])
    solver = np.linalg.pinv(design)
    slopes, leverage = solver @ outcome, np.einsum("ij,ji->i", design, solver)
    errors = np.sqrt(solver**2 @ ((outcome - design @ slopes) / np.maximum(1 - leverage, 1e-6)) ** 2)
    multiple = t_for(len(outcome) - design.shape[1], features.shape[1])
    return [
        _around(float(slope), float(error), multiple) if np.ptp(feature) else UNKNOWN
        for slope, error, feature in zip(slopes, errors, features.T, strict=False)
    ]
