"""What every back end compiles, does and returns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from dosrollos_sim.bots.choosers import Sample
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.engine.match import Match
from dosrollos_sim.kernel.house import needs_house_build
from dosrollos_sim.kernel.records import CACHE_LINE, Record, capacity_in_words, layout, pack
from dosrollos_sim.kernel.state import Setup
from dosrollos_sim.kernel.watchers.watcher import Watcher
from dosrollos_sim.words import in_words


class Build(NamedTuple):
    """Holds what a kernel is compiled for. Matches that agree in it share one, whatever their decks and seats."""

    watcher: Watcher
    house: bool
    capacity: int
    remembers: bool = False  # who took what from whom

    @classmethod
    def of(cls, match: Match, pauses: bool = False) -> Self:
        """The kernel that `pauses` always remembers, since there is no telling what a Python bot reads."""
        is_needed = pauses or match.watcher.remembers or any(bot.remembers for bot in match.policies)
        return cls(match.watcher, needs_house_build(match.deck, match.rules), match.capacity, is_needed)

    def layouts(self, unit: int = CACHE_LINE) -> list[np.dtype]:
        """Returns those of its game and its setup."""
        return [layout(record, self.capacity, unit, self.remembers) for record in (self.watcher.record, Setup)]

    def pack(self, record: Record, unit: int = CACHE_LINE) -> np.ndarray:
        return pack(record, self.capacity, unit, self.remembers)

    @property
    def name(self) -> str:
        """It tells builds apart, also when a watcher has been sent to another process."""
        extras = [words for words, has in (("house rules", self.house), ("a memory", self.remembers)) if has]
        return (
            f"the {self.watcher.name}{f' with {in_words(extras)}' if extras else ''}{capacity_in_words(self.capacity)}"
        )


LOG_BYTES = 16_000_000  # the room that a chunk's log has at first; what stays unwritten takes no memory


NEVER_STOP = np.zeros(1, np.int64)


class Chunk(NamedTuple):
    counts: np.ndarray  # the first is the number of deals
    rows: np.ndarray  # one for each game, if asked for
    log: np.ndarray  # a watcher's own rows; those of one game are in order
    samples: tuple[tuple[int, Sample], ...] = ()  # of the choices of Python bots, each with its side
    logged_bytes: int = 0  # of a log that was used up where the chunk was played


class DealFailed(Exception):
    """A bot went wrong in this deal. Compiled code knows no more; playing the deal again finds out."""

    def __init__(self, deal: int, fault: Fault | None = None, game_in_deal: int = 0) -> None:
        super().__init__(deal, fault, game_in_deal)
        self.deal, self.fault, self.game_in_deal = deal, fault, game_in_deal


class Backend(Protocol):
    def prepare(self, matches: Sequence[Match]) -> dict[str, str]:
        """Compiles all that these need. Returns a line, by label, about each bot that plays as Python instead."""

    def release(self) -> None:
        """Ends any processes that it started."""

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        """It may return early, with a chunk that is of no use, once `stop[0]` is set."""


def empty_chunk(match: Match, count: int, want_rows: bool, log_rows: int = 0) -> Chunk:
    return Chunk(
        counts=np.zeros(sum(match.watcher.all_sizes.values()), np.int64),
        rows=np.empty((count * match.games_per_deal if want_rows else 0, match.watcher.row_width), np.int32),
        log=np.empty((log_rows, match.watcher.log_width)),
    )


def with_room_to_log(match: Match, count: int, want_rows: bool, play: Callable[[Chunk], int]) -> Chunk:
    """`play` fills a chunk and returns the rows that it had to log. If they did not fit, it gets a larger one."""
    room = LOG_BYTES // (8 * match.watcher.log_width) if match.watcher.log_width else 0
    while (logged := play(chunk := empty_chunk(match, count, want_rows, room))) > room:
        room = logged
    return chunk._replace(log=chunk.log[:logged])
