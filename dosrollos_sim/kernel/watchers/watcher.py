"""What a watcher declares."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dosrollos_sim.kernel import counts, hooks
from dosrollos_sim.kernel.state import Game, Setup


@dataclass(frozen=True, eq=False)
class Watcher:
    """Follows games from inside the kernel, which is built anew for each watcher. flow.py is an example."""

    name: str
    record: type[Game] = Game  # a subclass holds what it remembers during a game
    note: Callable[..., None] = hooks.note
    tally: Callable[..., None] = hooks.tally_watched
    sizes: dict[str, int] = field(default_factory=dict)  # of its own counts
    log_width: int = 0  # of the rows that it writes to `setup.log`, if any
    logs_misses: bool = False  # whether its log of events has those; this needs no build of its own
    wants_ratings: bool = False  # if so, its record has the field `ratings`, and the bots fill it
    shares_openings: bool = True  # false if it logs, or keeps what it needs in scratch fields; see forks.py
    remembers: bool = False  # whether it reads who took what from whom
    checked: bool = False  # whether to check every index, for tests
    row_width: int = counts.ROW_WIDTH
    luck: dict[Any, Any] = field(default_factory=dict)  # the hooks that measure it, if any; see luck/rolls.py
    detours: dict[Any, Any] = field(default_factory=dict)  # hooks that play other picks; only the pausing kernel can

    @property
    def all_sizes(self) -> dict[str, int]:
        return counts.SIZES | self.sizes

    @property
    def swaps(self) -> dict[Any, Any]:
        return {hooks.note: self.note, hooks.tally_watched: self.tally} | self.luck | self.detours


UNWATCHED = Watcher("game")


def floats_at(address: int, length: int) -> np.ndarray:
    return np.ctypeslib.as_array((ctypes.c_double * length).from_address(address))


def words_at(address: int, length: int) -> np.ndarray:
    return floats_at(address, length).view(np.int64)


def half_words_at(address: int, length: int) -> np.ndarray:
    return floats_at(address, length // 2).view(np.int32)


def new_rows(setup: Setup, rows: int, width: int) -> int:
    """Returns the address of room for some more. Once the log is full, they are counted and written over the first."""
    first = setup.logged if setup.logged + rows <= setup.log_room else 0
    setup.logged += rows
    return setup.log + 8 * first * width


def write_at(floats: np.ndarray, first: int, numbers: tuple[float, ...]) -> None:
    floats[first : first + len(numbers)] = numbers
