"""A tally's counts, by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from dosrollos_sim.kernel.counts import SIDE, SIZES, offsets, shortest_in_bin
from dosrollos_sim.kernel.luck import ledger
from dosrollos_sim.kernel.state import NOBODY

_BIN_EDGES = np.array([shortest_in_bin(index) for index in range(SIZES["lengths"] + 1)])

# Each count by name, without the zeros at either end: its first index, and the counts from there on.
StoredTally = dict[str, tuple[int, list[int]]]


@cache
def _slices(sizes: tuple[tuple[str, int], ...]) -> dict[str, slice]:
    return {name: slice(at, at + size) for (name, size), at in zip(sizes, offsets(dict(sizes), 0), strict=True)}


@dataclass(frozen=True, eq=False)
class Tally:
    counts: np.ndarray
    slices: Mapping[str, slice] = field(repr=False)

    @classmethod
    def of(cls, counts: np.ndarray, sizes: Mapping[str, int] = SIZES) -> "Tally":
        return cls(counts, _slices(tuple(sizes.items())))

    def __getitem__(self, name: str) -> np.ndarray:
        return self.counts[self.slices[name]]

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(self.counts - other.counts, self.slices)

    def total(self, name: str) -> int:
        return int(self[name].sum())

    @property
    def deals(self) -> int:
        return int(self.counts[0])

    @property
    def games(self) -> int:
        return self.total("wins")

    @property
    def unfinished(self) -> int:
        return int(self["wins"][NOBODY])

    @property
    def finished(self) -> int:
        return self.games - self.unfinished

    @property
    def has_luck(self) -> bool:
        return "luck" in self.slices

    @property
    def without_luck(self) -> np.ndarray:
        """Returns the counts that the same games give where luck is not measured."""
        return self.counts[: self.slices["luck"].start] if self.has_luck else self.counts

    def products(self, wins: str) -> np.ndarray:
        """Returns the product of each two bots' (or seats') wins in a deal, summed over the deals."""
        pairs = self["win_pairs" if wins == "wins" else "seat_pairs"].reshape(SIDE, SIDE)
        return pairs + pairs.T + np.diag(self[wins])

    def lengths(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns each bin's shortest and longest length in rolls, and its finished games."""
        used = np.flatnonzero(self["lengths"])
        return _BIN_EDGES[used], _BIN_EDGES[used + 1] - 1, self["lengths"][used]

    def adds_up(self, games_per_deal: int) -> bool:
        """Tells whether games could have given these counts."""
        shortest, longest, games = self.lengths()
        return (
            self.without_luck.min() >= 0
            and (not self.has_luck or self["luck"].reshape(ledger.SHAPE)[:, 0, 0].sum() == self.deals)
            and self.games == self.total("seat_wins") == self.deals * games_per_deal
            and self.unfinished == self["seat_wins"][NOBODY]
            and self.total("split_deals") <= self.deals
            and games.sum() == self.finished
            and shortest @ games <= self.total("rolls") <= longest @ games
            and all(
                np.array_equal(self.products(w).sum(axis=0), games_per_deal * self[w]) for w in ("wins", "seat_wins")
            )
        )

    def to_stored(self) -> StoredTally:
        stored = {}
        for name in self.slices:
            if len(used := self[name].nonzero()[0]):
                stored[name] = int(used[0]), self[name][used[0] : used[-1] + 1].tolist()
        return stored

    @classmethod
    def from_stored(cls, stored: StoredTally, sizes: Mapping[str, int] = SIZES) -> "Tally":
        tally = cls.of(np.zeros(sum(sizes.values()), np.int64), sizes)
        for name, (first, counts) in stored.items():
            tally[name][first : first + len(counts)] = counts
        return tally


def pooled(batches: Sequence[Tally]) -> Tally:
    return Tally(np.sum([batch.counts for batch in batches], axis=0), batches[0].slices)
