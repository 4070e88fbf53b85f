"""A match as the CPU's kernels take it, and the orders by which Python and the pausing kernel speak of a table."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from dosrollos_sim.bots.choosers import bot_piece
from dosrollos_sim.bots.watchdog import watching
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.machine_code import Raised
from dosrollos_sim.kernel.play import WIN
from dosrollos_sim.kernel.records import pack

STAGE, NUMBER, OPTION = range(3)  # the columns: what is to happen or has, the game's number, and the option picked

# The kernel leaves a table at OVER, at ACT, or at LISTED: that is ACT with its options written out, and their count
# in place of an option. Python then orders one of the others: RATED has the kernel pick by the ratings, as for any
# bot, and COUNT adds a finished game to the tally.
LISTED, BEGIN, PICKED, RATED, COUNT = range(WIN + 1, WIN + 6)


class CompiledBotFailed(Exception):
    def __init__(self, deal: int, bot: int, raised: Raised) -> None:
        super().__init__(deal, bot, raised)
        self.deal, self.bot, self.raised = deal, bot, raised


class Seated:
    """Holds the packed records, with the machine code of each bot that is not `paused`."""

    def __init__(self, match: Match, paused: frozenset[int]) -> None:
        setup, self._labels, self.paused = match.make_setup(), match.labels, paused
        compiled = {n: bot_piece(bot, match.capacity) for n, bot in enumerate(match.bots) if n not in paused}
        for n, code in zip(compiled, loading.load(list(compiled.values())), strict=True):
            setup.chooser[n] = code.address
        self.start, self.setup = pack(match.make_start(), match.capacity), pack(setup, match.capacity)

    @contextmanager
    def own_setup(self, log: np.ndarray, logged: int = 0) -> Iterator[np.ndarray]:
        """Yields a setup for one thread's calls, and names the bot that was being asked if it hangs or fails."""
        own = self.setup.view(np.uint8).copy().view(self.setup.dtype)
        own["log"], own["log_room"], own["logged"] = log.ctypes.data, len(log), logged

        def being_asked() -> tuple[str, int] | None:
            asking = int(own["asking"][0])
            return (self._labels[asking % 16 - 1], asking) if asking else None

        try:
            with watching(being_asked):
                yield own
        except Raised as raised:
            deal, bot = divmod(int(own["asking"][0]) - 1, 16)
            raise CompiledBotFailed(deal, bot, raised) from None
