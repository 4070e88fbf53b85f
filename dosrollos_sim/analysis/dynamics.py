"""Replicator dynamics: in a large population whose tables are drawn at random, a bot's share grows with its payoff.

    d log(share) / dt = the bot's payoff - the population's mean payoff

Each function takes several populations at once, as rows of shares.
"""

import itertools
import math
from collections import Counter

import numpy as np

_HORIZON = 3000  # in units of the time that the widest gap in payoffs needs to change a share e-fold
_LEAST_LOG = -700  # of a share, so that none is ever quite 0


def tables_of(bots: int, seats: int) -> list[tuple[int, ...]]:
    """Returns every way to fill the seats, whatever their order."""
    return list(itertools.combinations_with_replacement(range(bots), seats))


class Dynamics:
    def __init__(self, bots: int, seats: int) -> None:
        place = {table: n for n, table in enumerate(tables_of(bots, seats))}
        companies = [Counter(rivals) for rivals in tables_of(bots, seats - 1)]
        self._rivals = np.array([[company[bot] for bot in range(bots)] for company in companies])
        self._orders = np.array(
            [math.factorial(seats - 1) / math.prod(map(math.factorial, c.values())) for c in companies]
        )
        # By company and bot: the table that the bot makes by joining that company.
        self._tables = np.array(
            [[place[tuple(sorted([*company.elements(), bot]))] for bot in range(bots)] for company in companies]
        )

    def by_company(self, payoffs: np.ndarray) -> np.ndarray:
        """Takes payoffs as [population, table, bot], and returns them as [population, company, bot]."""
        return payoffs[:, self._tables, np.arange(self._tables.shape[1])]

    def payoffs_in(self, shares: np.ndarray, by_company: np.ndarray) -> np.ndarray:
        """Returns each bot's mean payoff among rivals who are drawn from the population."""
        logs = np.log(np.maximum(shares, math.exp(_LEAST_LOG)))
        chances = self._orders * np.exp(logs @ self._rivals.T)
        return np.einsum("...c,...cb->...b", chances, by_company)

    def gains_in(self, shares: np.ndarray, by_company: np.ndarray) -> np.ndarray:
        """Returns each bot's payoff less the population's mean."""
        payoffs = self.payoffs_in(shares, by_company)
        return payoffs - (shares * payoffs).sum(axis=-1, keepdims=True)

    def run(self, starts: np.ndarray, by_company: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Returns the shares as [time, population, bot]."""
        from scipy.integrate import solve_ivp
        from scipy.special import softmax

        def growth(time: float, logs: np.ndarray) -> np.ndarray:
            return self.gains_in(softmax(logs.reshape(starts.shape), axis=1), by_company).ravel()

        span = 0, times[-1]
        path = solve_ivp(growth, span, np.log(starts).ravel(), "DOP853", times, rtol=1e-9, atol=1e-5).y
        return softmax(path.T.reshape(len(times), *starts.shape), axis=2)


def horizon(by_company: np.ndarray) -> float:
    """Returns how long to run, so that a gap of a few thousandths of the widest has had its effect."""
    return _HORIZON / max(float(np.ptp(by_company, axis=-1).max()), 1e-9)
