"""Finds a GPU, keeps its kernels, and launches them."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np
from numba import cuda

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.watchdog import watching_from_afar
from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.backends.builds import Build
from dosrollos_sim.engine.backends.chunks import Chunk, DealFailed, empty_chunk
from dosrollos_sim.engine.backends.cuda import compiler, gpu_kernel
from dosrollos_sim.engine.backends.cuda.gpu_kernel import BANK_BYTES, IDLE
from dosrollos_sim.engine.match import Match
from dosrollos_sim.errors import DosRollosError, InputError
from dosrollos_sim.kernel.records import pack

log = logging.getLogger("dosrollos_sim")

_OLDEST = (7, 5)  # the compute capability that CUDA 13 needs
_BLOCKS_PER_MULTIPROCESSOR = 14  # twice what fits at once, so that no multiprocessor idles at the end
_TALLIES = 256  # blocks spread their atomic additions over this many


def is_from_the_driver(error: BaseException) -> bool:
    return any(
        "cuda" in kind.__module__ and "Error" in kind.__name__ and "core.errors" not in kind.__module__
        for kind in type(error).__mro__
    )


@contextmanager
def _driver_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_from_the_driver(error):
            raise
        if "LAUNCH_TIMEOUT" in str(error):
            advice = (
                "the system reset the GPU, whose work kept a display waiting; use a GPU without one, or --backend cpu."
            )
        else:
            cause = " ".join(str(error).split())[:160]
            advice = f"the GPU's driver failed ({cause}); check nvidia-smi, or use --backend cpu."
        raise DosRollosError(advice) from None


def address_on(device_array: Any) -> int:
    return device_array.__cuda_array_interface__["data"][0]


class Cuda:
    def __init__(self) -> None:
        try:
            found = cuda.is_available()
        except Exception:  # a missing driver shows itself in many ways
            found = False
        if not found:
            raise InputError("the cuda back end found no NVIDIA GPU with a working driver; check nvidia-smi.")
        self._lock = threading.RLock()
        self._kernels: list[tuple[str, list[object], Any]] = []
        with _driver_errors():
            device = cuda.get_current_device()
            if tuple(device.compute_capability) < _OLDEST:
                has, needs = (".".join(map(str, version)) for version in (device.compute_capability, _OLDEST))
                raise InputError(
                    f"this GPU is too old: it has compute capability {has}, and {needs} is needed; use --backend cpu."
                )
            self._blocks = device.MULTIPROCESSOR_COUNT * _BLOCKS_PER_MULTIPROCESSOR
            self._working = cuda.device_array(self._blocks * gpu_kernel.BLOCK, np.int64)
            self._tallies: dict[int, Any] = {}  # by length
            self._add_up = cuda.jit("void(int64[:, ::1], int64[::1], int64[::1])")(gpu_kernel.add_up)
        # Chunks are sized by time, and a short one does not fill the GPU. That is no cause for a warning.
        getattr(cuda, "config", numba.config).CUDA_LOW_OCCUPANCY_WARNINGS = 0

    def _kernel_for(self, match: Match) -> tuple[list[object], Any] | None:
        wanted = Build.of(match).name
        for name, bots, kernel in self._kernels:
            if name == wanted and all(bot.build in bots for bot in match.bots):
                return bots, kernel
        return None

    def prepare(self, matches: Sequence[Match]) -> dict[str, str]:
        """One kernel holds all the bots of all the matches, so that no line-up needs another."""
        bots = {bot.build: bot for match in matches for bot in match.bots}
        users = [match for match in matches if not all(bot.version for bot in match.bots)]
        vetting.vet(users)
        for bot, match in [(bot, one) for one in users for bot in one.bots]:
            if reason := vetting.reason_for_python(bot, match):
                raise Fault(bot.label, f"it can play only as Python, since {reason}", "")
        with self._lock, _driver_errors():
            for match in matches:
                if self._kernel_for(match) is None:
                    log.info("Compiling the game and its bots for the GPU.")
                    build = Build.of(match)
                    self._kernels.append((build.name, list(bots), self._compile(list(bots.values()), build)))
        return {}

    def release(self) -> None:
        pass

    def _compile(self, bots: list[FrozenBot], build: Build) -> Any:
        function, arguments = gpu_kernel.make_kernel(bots, build)
        try:
            with compiler.compiling():
                return cuda.jit(numba.void(*arguments))(function)
        except Exception as error:
            if is_from_the_driver(error) or isinstance(error, Fault):
                raise
            if len(bots) > 1:
                for bot in bots:  # find which is at fault
                    self._compile([bot], build)
                raise
            raise compiler.gpu_fault(bots[0], error) from None

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        found = self._kernel_for(match)
        assert found, "prepare comes first"
        bots, kernel = found
        setup, chunk = match.make_setup(), empty_chunk(match, count, want_rows)
        setup.chooser[: len(match.bots)] = (bots.index(bot.build) for bot in match.bots)
        blocks, length = min(self._blocks, -(-count // gpu_kernel.BLOCK)), len(chunk.counts)
        with self._lock, _driver_errors(), watching_from_afar(match.labels):
            if length not in self._tallies:
                self._tallies[length] = cuda.to_device(np.zeros((min(_TALLIES, self._blocks), length), np.int64))
            tallies, arrays = self._tallies[length], cuda.to_device(match.arrays)
            setup.arrays = address_on(arrays)
            records = (pack(record, match.capacity, BANK_BYTES) for record in (match.make_start(), setup))
            inputs = map(cuda.to_device, (*records, match.cycle))
            working, total = self._working[: blocks * gpu_kernel.BLOCK], cuda.to_device(np.full(length + 1, IDLE))
            rows = cuda.device_array_like(chunk.rows)
            kernel[blocks, gpu_kernel.BLOCK](*inputs, first, count, tallies, rows, working)
            self._add_up[min(32, self._blocks), gpu_kernel.BLOCK](tallies, working, total)
            counts = total.copy_to_host()
            if counts[-1] != IDLE:
                raise DealFailed(first + int(counts[-1]))
            return chunk._replace(counts=counts[:-1], rows=rows.copy_to_host() if want_rows else chunk.rows)
