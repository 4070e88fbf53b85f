"""What the engine can be asked to play. Any range of deals gives counts, the first of which is its size."""

import time
from dataclasses import dataclass

import numpy as np

from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.match import Match

_MAX_ROWS = 50_000  # games in one chunk, to keep memory flat


@dataclass(frozen=True, eq=False)
class Games:
    """Asks for a match's tally and, if wanted, a row for each game."""

    match: Match
    want_rows: bool = False

    @property
    def matches(self) -> tuple[Match, ...]:
        return (self.match,)

    @property
    def max_deals(self) -> int:
        return (_MAX_ROWS if self.want_rows else 2**40) // self.match.games_per_deal

    def play(self, backend: str, first: int, count: int, stop: np.ndarray) -> Chunk:
        return backend_named(backend).play(self.match, first, count, self.want_rows, stop)

    def snapshot(self) -> "Games":
        return Games(self.match.snapshot(), self.want_rows)


@dataclass(frozen=True, eq=False)
class Rollouts:
    """Asks for several positions played on with the same dice and draws.

    The counts are the deals, then a square: for each two positions, the deals that `seat` won from both.
    """

    matches: tuple[Match, ...]
    seat: int

    @property
    def max_deals(self) -> int:
        return min(_MAX_ROWS, 2**22 // len(self.matches))

    def play(self, backend: str, first: int, count: int, stop: np.ndarray) -> Chunk:
        won = np.empty((len(self.matches), count), np.bool_)
        for wins, match in zip(won, self.matches, strict=True):
            chunk = backend_named(backend).play(match, first, count, True, stop)
            np.equal(chunk.rows[:, 0], self.seat, out=wins)
        packed = np.packbits(won, axis=1)
        both = [np.bitwise_count(packed & one).sum(axis=1, dtype=np.int64) for one in packed]
        return Chunk(np.concatenate([[count], *both]), chunk.rows[:0].copy(), chunk.log)

    def snapshot(self) -> "Rollouts":
        return Rollouts(tuple(match.snapshot() for match in self.matches), self.seat)


Work = Games | Rollouts


def games_per_deal(work: Work) -> int:
    return sum(match.games_per_deal for match in work.matches)


def timed_play(work: Work, backend: str, first: int, count: int, stop: np.ndarray) -> tuple[Chunk, float]:
    began = time.perf_counter()
    return work.play(backend, first, count, stop), time.perf_counter() - began
