"""Win rates by bot and by seat, and the gaps between them.

Measured luck is a control variate: its mean is 0, so a rate less its luck keeps its mean and loses noise.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import Estimate, Sums, z_at_any_time, z_for
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.counts import SIDE
from dosrollos_sim.kernel.luck.ledger import SHAPE, UNIT
from dosrollos_sim.kernel.state import NOBODY

WORTH = 4  # among sensible bots, a game with its luck cancelled tells at least as much as so many plain ones
_ONLY = np.eye(SIDE)  # row n has the weights that count the wins of bot or seat n alone
_STEEPEST = 1.25
_FEWEST_DEALS = 16  # in a half; fewer say too little of how luck goes with wins


class Luck(NamedTuple):
    """Holds, for the even deals and for the odd, the sums of the products of (1, wins, luck) with (1, luck).

    Each method takes a weight for each party, and speaks of their weighted wins and luck in a deal.
    """

    products: np.ndarray

    @classmethod
    def of(cls, tally: Tally) -> Self:
        return cls(tally["luck"].reshape(SHAPE))

    def totals(self, weights: np.ndarray) -> np.ndarray:
        return self.products[:, 0, 1:] @ weights / UNIT

    def _with_wins_and_itself(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        both = (self.products[:, 1:, 1:] @ weights).reshape(2, 2, -1) @ weights
        return both[:, 0] / UNIT, both[:, 1] / UNIT**2

    def slopes(self, weights: np.ndarray) -> np.ndarray:
        """Returns how much of its luck each half should lose: the slope of the wins on the luck.

        So a poor guess at luck is ignored. Each half learns the slope from the other, which keeps the mean exact.
        """
        deals = self.products[:, 0, 0]
        if deals.min() < _FEWEST_DEALS:
            return np.zeros(2)
        wins, luck = self.products[:, 1 : 1 + len(weights), 0] @ weights, self.totals(weights)
        with_wins, with_itself = self._with_wins_and_itself(weights)
        covariance, variance = with_wins - wins * luck / deals, with_itself - luck * luck / deals
        return np.minimum(np.maximum(covariance, 0) / np.maximum(variance, 1 / UNIT**2), _STEEPEST)[::-1]

    def cancelled(self, plain: Sums, weights: np.ndarray) -> Sums:
        """Takes the sums of the wins, and returns those of the wins less luck."""
        slopes, (with_wins, with_itself) = self.slopes(weights), self._with_wins_and_itself(weights)
        total = plain.total - slopes @ self.totals(weights)
        squares = plain.squares - 2 * slopes @ with_wins + slopes**2 @ with_itself
        possible = min(max(total, plain.least * plain.n), plain.most * plain.n)
        return plain._replace(total=float(possible), squares=float(squares + (possible**2 - total**2) / plain.n))


@dataclass(frozen=True)
class Rates:
    tally: Tally
    line_up: LineUp[int]
    comparisons: int = 1  # how many intervals must hold together
    any_time: bool = False  # whether the run may have stopped because of what they showed

    @property
    def seats(self) -> tuple[int, ...]:
        return self.line_up.seats

    def _mean(self, wins: str, weights: np.ndarray) -> Estimate:
        z = z_at_any_time(self.tally.deals) if self.any_time else z_for(self.comparisons)
        return self._sums(wins, weights).mean(z)

    def _sums(self, wins: str, weights: np.ndarray) -> Sums:
        """Returns the sums of each deal's mean weight of the winner, less its luck if that was measured.

        `wins` says whether the weights go by bot or by seat.
        """
        tally = self.tally
        per_deal = tally.games // tally.deals
        total = (weights * tally[wins]).sum() / per_deal  # a dot product may leave a crumb where equal wins cancel
        squares = weights @ tally.products(wins) @ weights / per_deal**2
        plain = Sums(float(total), float(squares), tally.deals, float(weights.min()), float(weights.max()))
        if not tally.has_luck or (wins == "seat_wins" and per_deal > 1):  # luck is then kept by bot alone
            return plain
        if per_deal > 1:
            by_party = weights[: max(self.seats) + 1]
        else:
            by_party = weights[list(self.seats)] if wins == "wins" else weights[: len(self.seats)]
        if len(set(by_party)) == 1:  # one party's luck is at the cost of the others
            return plain
        return Luck.of(tally).cancelled(plain, by_party @ _ONLY[: len(by_party), :MAX_PLAYERS] / per_deal)

    def edges(self, signs: dict[int, float]) -> Sums:
        """Returns a weighted sum of some bots' edges."""
        return self._sums("wins", np.sum([sign * self.edge_weights(bot) for bot, sign in signs.items()], axis=0))

    def weights(self, bot: int) -> np.ndarray:
        """Returns the weights under which the winner's mean weight is this bot's win rate."""
        return _ONLY[bot] / self.line_up.share(bot)

    def edge_weights(self, bot: int) -> np.ndarray:
        return self.weights(bot) - (np.arange(SIDE) != NOBODY) / len(self.seats)

    @property
    def fair(self) -> float:
        return self.tally.finished / self.tally.games / len(self.seats)

    def of(self, bot: int) -> Estimate:
        return self._mean("wins", self.weights(bot))

    def gap(self, bot: int, other: int) -> Estimate:
        return self._mean("wins", self.weights(bot) - self.weights(other))

    def covariances(self) -> np.ndarray:
        """Returns those of the bots' win rates, from the errors of their sums."""
        weights = [self.weights(bot) for bot in range(max(self.seats) + 1)]
        if len(weights) == 1 and not self.tally.unfinished:  # then the rate is exactly the fair one
            return np.zeros((1, 1))
        of_sums = np.array([[self._mean("wins", a + b).error ** 2 for a in weights] for b in weights])
        own = of_sums.diagonal() / 4
        return (of_sums - own[:, np.newaxis] - own) / 2

    def edge(self, bot: int) -> Estimate:
        """Returns the bot's win rate less the fair rate."""
        return self._mean("wins", self.edge_weights(bot))

    def of_seat(self, seat: int) -> Estimate:
        return self._mean("seat_wins", _ONLY[seat])

    def seat_gap(self, seat: int = 0, other: int = -1) -> Estimate:
        """Returns one seat's win rate less another's: by default, the first's less the last's."""
        return self._mean("seat_wins", _ONLY[seat] - _ONLY[other % len(self.seats)])

    def seat_spread(self) -> Estimate:
        """Returns the best seat's win rate less the worst's. Any two could be those, so the interval covers all."""
        pairs = list(itertools.combinations(range(len(self.seats)), 2))
        together = replace(self, comparisons=self.comparisons * len(pairs))
        gaps = [together.seat_gap(*pair) for pair in pairs]
        widest = max(gaps, key=lambda gap: abs(gap.value))
        low, high = max(max(0, gap.low, -gap.high) for gap in gaps), max(max(gap.high, -gap.low) for gap in gaps)
        return Estimate(abs(widest.value), low, high, widest.error)

    def unfinished(self) -> Estimate:
        return self._mean("wins", _ONLY[NOBODY])

    def within(self, margin: float) -> bool:
        estimates = (self.of(bot) for bot in set(self.seats))
        return all(max(rate.high - rate.value, rate.value - rate.low) <= margin for rate in estimates)

    def decided(self, margin: float) -> bool:
        """Tells whether one of two bots is known to be better, or the two to be within the margin."""
        gap = self.gap(0, 1)
        return bool(gap.sign) or max(gap.high, -gap.low) <= margin

    def by_bot(self, names: Sequence[str]) -> pd.DataFrame:
        rows = [(self.line_up.share(bot), self.tally["wins"][bot], *self.of(bot)[:3]) for bot in range(len(names))]
        return pd.DataFrame(rows, pd.Index(names, name="name"), ["seats", "wins", "win_rate", "ci_low", "ci_high"])

    def by_seat(self) -> pd.DataFrame:
        rows = [(self.tally["seat_wins"][seat], *self.of_seat(seat)[:3]) for seat in range(len(self.seats))]
        return pd.DataFrame(
            rows, pd.RangeIndex(1, len(rows) + 1, name="seat"), ["wins", "win_rate", "ci_low", "ci_high"]
        )

    def gaps(self, names: Sequence[str]) -> pd.DataFrame:
        """Returns the gap between each two bots, the one ahead first. The intervals hold together."""
        pairs = list(itertools.combinations(sorted(range(len(names)), key=lambda bot: -self.of(bot).value), 2))
        together = replace(self, comparisons=len(pairs))
        rows = [(names[bot], names[other], *together.gap(bot, other)[:3]) for bot, other in pairs]
        return pd.DataFrame(rows, columns=["bot", "other", "gap", "gap_low", "gap_high"])


def length_table(tally: Tally) -> pd.DataFrame:
    shortest, longest, games = tally.lengths()
    return pd.DataFrame({"rolls_from": shortest, "rolls_to": longest, "games": games})
