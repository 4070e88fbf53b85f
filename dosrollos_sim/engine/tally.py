"""A tally's counts, by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.tally import LENGTH, OFFSETS, SIDE, SIZES, shortest_in_bin

_BIN_EDGES = np.array([shortest_in_bin(index) for index in range(SIZES["lengths"] + 1)])


def no_counts() -> np.ndarray:
    return np.zeros(LENGTH, np.int64)


@dataclass(frozen=True, eq=False)
class Tally:
    counts: np.ndarray

    def __getitem__(self, name: str) -> np.ndarray:
        return self.counts[OFFSETS[name] : OFFSETS[name] + SIZES[name]]

    def total(self, name: str) -> int:
        return int(self[name].sum())

    @property
    def deals(self) -> int:
        return self.total("deals")

    @property
    def games(self) -> int:
        return self.total("wins")

    @property
    def unfinished(self) -> int:
        return int(self["wins"][NOBODY])

    @property
    def finished(self) -> int:
        return self.games - self.unfinished

    def products(self, wins: str) -> np.ndarray:
        """Summed over deals: the product of each two bots' (or seats') wins in a deal."""
        pairs = self["win_pairs" if wins == "wins" else "seat_pairs"].reshape(SIDE, SIDE)
        return pairs + pairs.T + np.diag(self[wins])

    def lengths(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of finished games: each bin's shortest and longest length in rolls, and its games."""
        used = np.flatnonzero(self["lengths"])
        return _BIN_EDGES[used], _BIN_EDGES[used + 1] - 1, self["lengths"][used]

    def length_quantile(self, share: float) -> int | None:
        shortest, longest, games = self.lengths()
        if not len(games):
            return None
        at = np.searchsorted(games.cumsum(), share * games.sum())
        return int(shortest[at] + longest[at]) // 2

    def to_json(self) -> dict[str, Any]:
        """Each count by name, without the zeros at either end: [first index, counts from there on]."""
        stored = {}
        for name in SIZES:
            if len(used := np.flatnonzero(self[name])):
                stored[name] = [int(used[0]), self[name][used[0] : used[-1] + 1].tolist()]
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Tally":
        tally = cls(no_counts())
        for name, (first, counts) in stored.items():
            tally[name][first : first + len(counts)] = counts
        return tally
