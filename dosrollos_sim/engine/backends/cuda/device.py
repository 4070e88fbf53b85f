"""Finds a GPU, keeps its kernels, and launches them."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import cuda

from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.watchdog import watching_from_afar
from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.backends.chunks import Build, Chunk, DealFailed, empty_chunk
from dosrollos_sim.engine.backends.cuda import compiler, gpu_kernel
from dosrollos_sim.engine.backends.cuda.gpu_kernel import BANK_BYTES, IDLE
from dosrollos_sim.engine.match import Match
from dosrollos_sim.errors import DosRollosError, InputError, option

log = logging.getLogger("dosrollos_sim")

_OLDEST = (7, 5)  # the compute capability that CUDA 13 needs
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
        cpu = option("backend", "cpu")
        if "LAUNCH_TIMEOUT" in str(error):
            advice = f"the system reset the GPU, whose work kept a display waiting; use a GPU without one, or {cpu}."
        else:
            cause = " ".join(str(error).split())[:160]
            advice = f"the GPU's driver failed ({cause}); check nvidia-smi, or use {cpu}."
        raise DosRollosError(advice) from None


def address_on(device_array: Any) -> int:
    return device_array.__cuda_array_interface__["data"][0]


def blocks_that_fit(kernel: Any) -> int:
    """Asks the driver's occupancy call, which knows the kernel's registers and shared memory."""
    (compiled,) = kernel.overloads.values()
    return compiled.max_cooperative_grid_blocks(gpu_kernel.BLOCK)


def _kind_of(match: Match) -> tuple[str, bool]:
    """A kernel takes the registers of its heaviest bot, so matches with a network have kernels of their own."""
    has_network = any(isinstance(value, np.ndarray) for bot in match.policies for value in bot.params.values())
    return Build.of(match).name, has_network


class _Kernel(NamedTuple):
    kind: tuple[str, bool]
    bots: list[object]  # their builds
    compiled: Any
    blocks: int  # that the device runs at once
    working: Any  # on the device: the deal that each thread is at


class Cuda:
    def __init__(self) -> None:
        try:
            found = cuda.is_available()
        except Exception:  # a missing driver shows itself in many ways
            found = False
        if not found:
            raise InputError("the cuda back end found no NVIDIA GPU with a working driver; check nvidia-smi.")
        self._lock = threading.RLock()
        self._kernels: list[_Kernel] = []
        with _driver_errors():
            device = cuda.get_current_device()
            if tuple(device.compute_capability) < _OLDEST:
                has, needs = (".".join(map(str, version)) for version in (device.compute_capability, _OLDEST))
                cause = f"it has compute capability {has}, and {needs} is needed"
                raise InputError(f"this GPU is too old: {cause}; use {option('backend', 'cpu')}.")
            self._tallies: dict[int, Any] = {}  # by length
            self._add_up = cuda.jit("void(int64[:, ::1], int64[::1], int64[::1])")(gpu_kernel.add_up)
        # A small job does not fill the GPU. That is no cause for a warning.
        getattr(cuda, "config", numba.config).CUDA_LOW_OCCUPANCY_WARNINGS = 0

    def _kernel_for(self, match: Match) -> _Kernel | None:
        kind = _kind_of(match)
        fitting = (one for one in self._kernels if one.kind == kind)
        return next((one for one in fitting if all(bot.build in one.bots for bot in match.policies)), None)

    def deals_that_fill(self, match: Match) -> int:
        kernel = self._kernel_for(match)
        assert kernel, "prepare comes first"
        return kernel.blocks * gpu_kernel.BLOCK

    def prepare(self, matches: Sequence[Match]) -> dict[str, str]:
        """One kernel holds all the bots of all the matches of a kind, so that no line-up needs another."""
        users = [match for match in matches if not all(bot.version for bot in match.policies)]
        vetting.vet(users)
        for bot, match in [(bot, one) for one in users for bot in one.policies]:
            if reason := vetting.reason_for_python(bot, match):
                raise Fault(bot.label, f"it can play only as Python, since {reason}", "")
        with self._lock, _driver_errors():
            for match in matches:
                if self._kernel_for(match) is None:
                    log.info("Compiling the game and its bots for the GPU.")
                    kind = _kind_of(match)
                    bots = {bot.build: bot for one in matches if _kind_of(one) == kind for bot in one.policies}
                    compiled = self._compile(list(bots.values()), Build.of(match))
                    blocks = blocks_that_fit(compiled)
                    working = cuda.device_array(blocks * gpu_kernel.BLOCK, np.int64)
                    self._kernels.append(_Kernel(kind, list(bots), compiled, blocks, working))
        return {}

    def release(self) -> None:
        pass

    def _compile(self, bots: list[FrozenBot], build: Build) -> Any:
        function, arguments = gpu_kernel.make_kernel(bots, build)
        try:
            with compiler.compiling():
                return cuda.jit(numba.void(*arguments), lto=False)(function)  # the linker would fuse arithmetic
        except Exception as error:
            if (is_from_the_driver(error) and not compiler.is_too_much_data(error)) or isinstance(error, Fault):
                raise
            if len(bots) > 1:
                for bot in bots:  # find which is at fault
                    self._compile([bot], build)
                if compiler.is_too_much_data(error):  # only together
                    raise compiler.gpu_fault(bots[0], error) from None
                raise
            raise compiler.gpu_fault(bots[0], error) from None

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        kernel = self._kernel_for(match)
        assert kernel, "prepare comes first"
        setup, chunk = match.make_setup(), empty_chunk(match, count, want_rows)
        setup.chooser[: len(match.sides)] = (kernel.bots.index(side.build) for side in match.sides)
        blocks, length = min(kernel.blocks, -(-count // gpu_kernel.BLOCK)), len(chunk.counts)
        with self._lock, _driver_errors(), watching_from_afar(match.labels):
            if length not in self._tallies:
                self._tallies[length] = cuda.to_device(np.zeros((min(_TALLIES, kernel.blocks), length), np.int64))
            tallies, arrays = self._tallies[length], cuda.to_device(match.arrays)
            setup.arrays = address_on(arrays)
            records = (Build.of(match).pack(record, BANK_BYTES) for record in (match.make_start(), setup))
            inputs = map(cuda.to_device, (*records, match.cycle))
            working, total = kernel.working[: blocks * gpu_kernel.BLOCK], cuda.to_device(np.full(length + 1, IDLE))
            rows = cuda.device_array_like(chunk.rows)
            kernel.compiled[blocks, gpu_kernel.BLOCK](*inputs, first, count, tallies, rows, working)
            self._add_up[min(32, blocks), gpu_kernel.BLOCK](tallies, working, total)
            counts = total.copy_to_host()
            if counts[-1] != IDLE:
                raise DealFailed(first + int(counts[-1]))
            return chunk._replace(counts=counts[:-1], rows=rows.copy_to_host() if want_rows else chunk.rows)
