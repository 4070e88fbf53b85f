"""Plays on this machine's processor, without the GIL."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import starmap
from weakref import WeakKeyDictionary

import numpy as np

from dosrollos_sim.bots.compiled import bot_piece
from dosrollos_sim.bots.watchdog import watching
from dosrollos_sim.engine.backends.builds import Build
from dosrollos_sim.engine.backends.chunks import Chunk, DealFailed, with_room_to_log
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.machine_code import MachineCode, Native, Raised
from dosrollos_sim.kernel import deals
from dosrollos_sim.kernel.records import CACHE_LINE, pack


def _compile(build: Build) -> MachineCode:
    from dosrollos_sim.engine.backends.cpu_kernel import compile_kernel

    return compile_kernel(build)


def _kernel_piece(build: Build) -> loading.Piece:
    return loading.Piece(build.name, ("kernel", build.name), partial(_compile, build))


class Cpu:
    def __init__(self) -> None:
        self._ready: WeakKeyDictionary[Match, tuple[Native, np.ndarray, np.ndarray]] = WeakKeyDictionary()

    def prepare(self, matches: Sequence[Match]) -> None:
        bots = {(bot.build, match.capacity): (bot, match.capacity) for match in matches for bot in match.bots}
        kernels = {build.name: build for build in map(Build.of, matches)}
        loading.load([*map(_kernel_piece, kernels.values()), *starmap(bot_piece, bots.values())])

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        if match not in self._ready:
            bots = (bot_piece(bot, match.capacity) for bot in match.bots)
            kernel, *choosers = loading.load([_kernel_piece(Build.of(match)), *bots])
            setup = match.make_setup()
            setup.chooser[: len(choosers)] = (chooser.address for chooser in choosers)
            self._ready[match] = kernel, pack(match.make_start(), match.capacity), pack(setup, match.capacity)
        kernel, start, shared_setup = self._ready[match]
        own = shared_setup.view(np.uint8).copy().view(shared_setup.dtype)
        room = np.empty((match.games_per_deal - 1) * deals.LANES * start.itemsize + CACHE_LINE, np.uint8)
        forks = room[-room.ctypes.data % CACHE_LINE :]

        def fill(chunk: Chunk) -> int:
            for lanes in (deals.LANES, 1):  # if a bot fails, one lane alone finds the first deal in which it does
                own["log"], own["log_room"], own["logged"] = chunk.log.ctypes.data, len(chunk.log), 0
                chunk.counts[:] = 0
                outputs = chunk.counts, chunk.rows, len(chunk.rows)
                with suppress(Raised):
                    kernel.call(start, own, match.cycle, first, count, *outputs, stop, forks, lanes)
                    return int(own["logged"][0])
            raise DealFailed(first + int(chunk.counts[deals.DEALS]))

        def being_asked() -> tuple[str, int] | None:
            asking = int(own["asking"][0])
            return (match.bots[asking % 16 - 1].label, asking) if asking else None

        with watching(being_asked):
            return with_room_to_log(match, count, want_rows, fill)
