"""Takes measured luck out of a win rate. The luck has a mean of 0, so the rate keeps its mean and loses noise."""

from typing import NamedTuple, Self

import numpy as np

from dosrollos_sim.analysis.intervals import Sums
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.kernel.luck.ledger import SHAPE, UNIT

WORTH = 4  # one game with its luck cancelled tells as much as so many plain ones, or more, among sensible bots
_MOST_TRUST = 1.25
_FEWEST_DEALS = 16  # in a half; fewer say too little of how far to trust the luck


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
        wins, luck = np.split(self.products[:, 1:, 1:] @ weights, 2, axis=1)
        return wins @ weights / UNIT, luck @ weights / UNIT**2

    def trust(self, weights: np.ndarray) -> np.ndarray:
        """Returns how much of its luck each half should lose.

        Luck is trusted as far as it went with the wins, so a poor guess is ignored. Each half learns that from the
        other, which keeps the mean exact.
        """
        deals = self.products[:, 0, 0]
        if deals.min() < _FEWEST_DEALS:
            return np.zeros(2)
        wins, luck = self.products[:, 1 : 1 + len(weights), 0] @ weights, self.totals(weights)
        with_wins, with_itself = self._with_wins_and_itself(weights)
        covariance, variance = with_wins - wins * luck / deals, with_itself - luck * luck / deals
        return np.clip(covariance / np.maximum(variance, 1 / UNIT**2), 0, _MOST_TRUST)[::-1]

    def cancelled(self, plain: Sums, weights: np.ndarray) -> Sums:
        """Takes the sums of the wins, and returns those of the wins less luck."""
        trust, (with_wins, with_itself) = self.trust(weights), self._with_wins_and_itself(weights)
        total = plain.total - trust @ self.totals(weights)
        squares = plain.squares - 2 * trust @ with_wins + trust**2 @ with_itself
        possible = min(max(total, plain.least * plain.n), plain.most * plain.n)
        return plain._replace(total=float(possible), squares=float(squares + (possible**2 - total**2) / plain.n))
