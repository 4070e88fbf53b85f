"""Takes measured luck out of a win rate."""

from typing import NamedTuple

import numpy as np

from dosrollos_sim.kernel.luck.ledger import UNIT

_MOST_TRUST = 1.25


class Luck(NamedTuple):
    """Holds, for the even deals and for the odd, the sums of the products of (1, wins, luck) with (1, luck)."""

    products: np.ndarray

    def cancelled(self, total: float, squares: float, weights: np.ndarray) -> tuple[float, float]:
        """Takes the sum and the sum of squares of the parties' weighted wins by deal, and returns them less luck.

        Luck is trusted as far as it went with the wins, so a poor guess is ignored. Each half of the deals takes
        that from the other, which keeps the mean exact at any size.
        """
        wins, luck = np.split(self.products[:, 1:], 2, axis=1)
        deals, own_wins = self.products[:, 0, 0], wins[:, :, 0] @ weights
        own_luck = self.products[:, 0, 1:] @ weights / UNIT
        both, spread = wins[:, :, 1:] @ weights @ weights / UNIT, luck[:, :, 1:] @ weights @ weights / UNIT**2
        together = both - own_wins * own_luck / np.maximum(deals, 1)
        apart = spread - own_luck * own_luck / np.maximum(deals, 1)
        trust = np.clip(together / np.maximum(apart, 1 / UNIT**2), 0, _MOST_TRUST)[::-1]
        return float(total - trust @ own_luck), float(squares - 2 * trust @ both + trust**2 @ spread)
