"""What the engine can be asked to play. Any range of deals gives counts, the first of which is its size."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dosrollos_sim.bots.choosers import Sample
from dosrollos_sim.bots.programs import Program
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.match import Match
from dosrollos_sim.kernel.counts import ROW_WIDTH

_MAX_ROWS = 50_000  # games in one chunk, to keep memory flat
MOST_WITH_LUCK = 200  # positions; the products of their luck grow as the square


class Work:
    """A subclass is a frozen dataclass, so that it can travel to another machine."""

    @property
    def matches(self) -> tuple[Match, ...]:
        raise NotImplementedError

    @property
    def games_per_deal(self) -> int:
        return sum(match.games_per_deal for match in self.matches)

    @property
    def programs(self) -> list[Program]:
        """Returns the users' code that it runs, apart from bots."""
        books: list[object] = [match.rules.book for match in self.matches]
        return [book for book in books if isinstance(book, Program)]

    @property
    def max_deals(self) -> int:
        """Returns the most that one chunk may have."""
        raise NotImplementedError

    def play(self, backend: str, first: int, count: int, stop: np.ndarray) -> Chunk:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Games(Work):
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


@dataclass(frozen=True, eq=False)
class Rollouts(Work):
    """Asks for several positions played on with the same dice and draws.

    The counts are the deals, then a square: for each two positions, the deals that `seat` won from both.
    If luck is measured, its products follow as in a tally, with the positions for parties.
    """

    starts: tuple[Match, ...]
    seat: int

    @property
    def matches(self) -> tuple[Match, ...]:
        return self.starts

    @property
    def cancels_luck(self) -> bool:
        return self.matches[0].cancels_luck and len(self.matches) <= MOST_WITH_LUCK

    @property
    def max_deals(self) -> int:
        return min(_MAX_ROWS, 2 ** (20 if self.cancels_luck else 22) // len(self.matches))

    def play(self, backend: str, first: int, count: int, stop: np.ndarray) -> Chunk:
        played = (backend_named(backend).play(match, first, count, True, stop) for match in self.matches)
        won = np.empty((len(self.matches), count), np.bool_)
        luck = np.empty(won.shape if self.cancels_luck else 0)
        samples: list[tuple[int, Sample]] = []
        for n, chunk in enumerate(played):
            samples += chunk.samples
            np.equal(chunk.rows[:, 0], self.seat, out=won[n])
            if self.cancels_luck:
                luck[n] = chunk.rows[:, ROW_WIDTH + self.seat]
        packed = np.packbits(won, axis=1)
        both = [np.bitwise_count(packed & one).sum(axis=1, dtype=np.int64) for one in packed]
        products = _luck_products(won, luck, first) if self.cancels_luck else ()
        return Chunk(np.concatenate([[count], *both, *products]), chunk.rows[:0].copy(), chunk.log, tuple(samples))


def _luck_products(won: np.ndarray, luck: np.ndarray, first: int) -> Iterator[np.ndarray]:
    """Floats multiply faster than integers, and hold a chunk's sums exactly."""
    for parity in (0, 1):
        half = slice((parity - first) % 2, None, 2)
        ones = np.ones((1, len(won[0, half])))
        rows, columns = np.concatenate([ones, won[:, half], luck[:, half]]), np.concatenate([ones, luck[:, half]])
        yield (rows @ columns.T).astype(np.int64).ravel()


def timed_play(work: Work, backend: str, first: int, count: int, stop: np.ndarray) -> tuple[Chunk, float]:
    began = time.perf_counter()
    return work.play(backend, first, count, stop), time.perf_counter() - began
