"""A match as the CPU's kernels take it, and the orders by which Python and the pausing kernel speak of a table."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from dosrollos_sim.bots.choosers import bot_piece
from dosrollos_sim.bots.watchdog import watching
from dosrollos_sim.engine.backends import answers
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.machine_code import Raised
from dosrollos_sim.kernel.play import WIN
from dosrollos_sim.kernel.state import MAX_SIDES

STAGE, NUMBER, OPTION = range(3)  # the columns: what is to happen or has, the game's number, and the option picked

# The kernel leaves a table at OVER, with the winner in place of an option; at ACT; or at LISTED: that is ACT with its
# options written out, and their count in place of an option. Python then orders one of the others: RATED has the kernel
# pick by the ratings, as for any bot, and COUNT adds a finished game to the tally.
LISTED, BEGIN, PICKED, RATED, COUNT = range(WIN + 1, WIN + 6)


class CompiledBotFailed(Exception):
    def __init__(self, deal: int, side: int, raised: Raised) -> None:
        super().__init__(deal, side, raised)
        self.deal, self.side, self.raised = deal, side, raised


@lru_cache(maxsize=4)
def _packed_setup(build: Build, *game: Any) -> tuple[np.ndarray, np.ndarray]:
    """Matches that differ only in where they start share it. It points into the arrays that come with it."""
    match = Match(*game)
    return build.pack(match.make_setup()), match.arrays


def _copy(record: np.ndarray) -> np.ndarray:
    return record.view(np.uint8).copy().view(record.dtype)  # many times faster than field by field


class Seated:
    """Holds the packed records, with the machine code of each side that does not play `in_python`."""

    def __init__(self, match: Match, build: Build, in_python: Collection[int] = ()) -> None:
        game = match.bots, match.line_up, match.deck, match.rules, match.seating, match.seed
        shared, self._arrays = _packed_setup(build, *game)
        self.start, self.setup = build.pack(match.make_start()), _copy(shared)
        self._labels, setup = [side.label for side in match.sides], self.setup[0]
        compiled = {n: bot_piece(side, match.capacity) for n, side in enumerate(match.sides) if n not in in_python}
        for n, code in zip(compiled, loading.load(list(compiled.values())), strict=True):
            setup["chooser"][n] = code.address
            setup["answer_keys"].view(np.uint64)[n] = answers.key_of(match.sides[n], match)
        setup["logs_misses"] = match.watcher.logs_misses
        setup["answers"] = answers.TABLE.ctypes.data

    @contextmanager
    def own_setup(self, log: np.ndarray, logged: int = 0) -> Iterator[np.ndarray]:
        """Yields a setup for one thread's calls, and names the bot that was being asked if it hangs or fails."""
        own = _copy(self.setup)
        own["log"], own["log_room"], own["logged"] = log.ctypes.data, len(log), logged

        def being_asked() -> tuple[str, int] | None:
            asking = int(own["asking"][0])
            return (self._labels[(asking - 1) % MAX_SIDES], asking) if asking else None

        try:
            with watching(being_asked):
                yield own
        except Raised as raised:
            raise CompiledBotFailed(*divmod(int(own["asking"][0]) - 1, MAX_SIDES), raised) from None
