"""Who survives in a population, how surely, and where else it could have come to rest."""

import itertools
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dosrollos_sim.analysis.dynamics import Dynamics, horizon
from dosrollos_sim.analysis.intervals import z_for

ALIVE = 0.01  # the least share that counts as surviving
_STARTS, _RESAMPLES = 100, 200
_STILL = 0.05  # a share that moves by less, over the last half of the time, has come to rest
_AT_REST = 8  # and no bot may still be growing by a factor of e to this power in the whole time


class Fate(NamedTuple):
    shares: np.ndarray  # at rest or, if they never come to rest, on average over the last half of the time
    rests: bool


class Equilibrium(NamedTuple):
    fate: Fate
    starts: float  # the share of random starts that lead here
    most_gain: float  # of any bot, over the population's mean payoff


class Survival:
    """`payoffs` is [table, bot], for the tables of `tables_of`, and `covariances` has a matrix for each table."""

    def __init__(self, payoffs: np.ndarray, covariances: np.ndarray, seats: int, seed: int) -> None:
        self._bots, random = payoffs.shape[1], np.random.default_rng(seed)
        self._dynamics = Dynamics(self._bots, seats)
        noise = [
            random.multivariate_normal(np.zeros(self._bots), one, _RESAMPLES, "ignore", method="eigh")
            for one in covariances
        ]
        self._measured = self._dynamics.by_company(payoffs[np.newaxis])
        self._resampled = self._dynamics.by_company(payoffs + np.stack(noise, axis=1))
        self._starts = random.dirichlet(np.ones(self._bots), _STARTS)
        end = horizon(self._measured)
        self._early = np.append(0, np.geomspace(end / 1e4, end / 2, 120)[:-1])
        self.times = np.append(self._early, np.linspace(end / 2, end, 200))
        # From equal shares: with the payoffs as measured, and then with each resample.
        all_payoffs = np.concatenate([self._measured, self._resampled])
        self.paths = self._dynamics.run(
            np.full((len(all_payoffs), self._bots), 1 / self._bots), all_payoffs, self.times
        )
        self.fate, *self._resampled_fates = self._fates(self.paths, all_payoffs)

    def _fates(self, paths: np.ndarray, payoffs: np.ndarray) -> list[Fate]:
        late = paths[len(self._early) :]
        gains = self._dynamics.gains_in(late[-1], payoffs)
        # A cycle that passes ever closer to the corners stands still for ever longer, while a rare bot grows.
        rests = (np.ptp(late, axis=0).max(axis=1) < _STILL) & (gains.max(axis=1) * self.times[-1] < _AT_REST)
        drifts = np.abs(gains * late[-1]).max(axis=1) * self.times[-1] < _AT_REST / 4
        is_steady = np.abs(np.diff(late, axis=0)).sum(axis=0).max(axis=1) < 1.05 * np.abs(late[-1] - late[0]).max(
            axis=1
        )
        rests |= drifts & is_steady  # one bot is slowly replacing another, which is no cycle
        return [Fate(late[-1, n] if rest else late[:, n].mean(axis=0), bool(rest)) for n, rest in enumerate(rests)]

    @cached_property
    def groups(self) -> list[list[int]]:
        """Returns the survivors, each with any bots that the games cannot part from it, largest share first."""
        if not self.fate.rests:
            return []
        alive = [bot for bot in np.argsort(-self.fate.shares).tolist() if self.fate.shares[bot] >= ALIVE]
        groups = [[bot] for bot in alive]
        for survivor, other in itertools.product(alive, range(self._bots)):
            own = next(group for group in groups if survivor in group)
            if other not in own and not self._are_parted(survivor, other):
                joined = next((group for group in groups if other in group), [other])
                groups = [group for group in groups if group is not joined]
                own += joined
        return groups

    def _are_parted(self, survivor: int, other: int) -> bool:
        """Tells whether the games show either of the two to do better, where the other would take its place.

        A bot that died out must be shown to do worse as things end. Two survivors do equally well there, and are
        parted if one does better once it is rare.
        """
        ends = [self.fate.shares]
        if self.fate.shares[other] >= ALIVE:
            ends = [self.fate.shares.copy(), self.fate.shares.copy()]
            for shares, keeps, goes in zip(ends, (survivor, other), (other, survivor), strict=True):
                shares[keeps], shares[goes] = shares[keeps] + shares[goes], 0
        for shares in ends:
            measured, resampled = (
                self._dynamics.payoffs_in(shares, some) for some in (self._measured, self._resampled)
            )
            gap, gaps = (payoffs[:, survivor] - payoffs[:, other] for payoffs in (measured, resampled))
            if abs(gap[0]) > z_for(self._bots) * gaps.std() + 1e-12:
                return True
        return False

    @property
    def holds(self) -> float:
        """Returns the share of resamples in which just the same groups survive, or that never rest either."""

        def is_alike(fate: Fate) -> bool:
            if not (fate.rests and self.fate.rests):
                return fate.rests == self.fate.rests
            shares = [fate.shares[group].sum() for group in self.groups]
            return min(shares) >= ALIVE and sum(shares) > 1 - ALIVE

        return float(np.mean(list(map(is_alike, self._resampled_fates))))

    def group_of(self, bot: int) -> list[int]:
        return next((group for group in self.groups if bot in group), [bot])

    def pooled(self, shares: np.ndarray) -> np.ndarray:
        """Returns each bot's share together with those of the bots that cannot be parted from it."""
        return np.array([shares[self.group_of(bot)].sum() for bot in range(self._bots)])

    def equilibria(self) -> list[Equilibrium]:
        """Starts that end with the same groups alive are taken together, unless they rest at mixtures far apart."""
        paths = self._dynamics.run(self._starts, self._measured, self.times)
        alike = defaultdict[tuple[bool, tuple[bool, ...]], list[list[np.ndarray]]](list)
        for shares, rests in self._fates(paths, self._measured):
            pooled = self.pooled(shares)
            clusters = alike[rests, tuple(pooled >= ALIVE) if rests else ()]
            near = [one for one in clusters if not rests or np.abs(self.pooled(one[0]) - pooled).max() < 0.25]
            if near:
                near[0].append(shares)
            else:
                clusters.append([shares])
        found = []
        for key, clusters in alike.items():
            for cluster in clusters:
                shares = np.mean(cluster, axis=0)
                gain = max(0.0, float(self._dynamics.gains_in(shares, self._measured[0]).max()))
                found.append(Equilibrium(Fate(shares, key[0]), len(cluster) / _STARTS, gain))
        return sorted(found, key=lambda one: -one.starts)
