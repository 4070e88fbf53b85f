"""Plays chunks on an NVIDIA GPU, from the same rules and the same bots. All use of numba-cuda is here."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import numba
import numpy as np
from numba import cuda
from numba.core.errors import NumbaError

from dosrollos_sim.bots.bot import Player
from dosrollos_sim.bots.compiling import compile_fault, link_chooser
from dosrollos_sim.bots.faults import is_users
from dosrollos_sim.bots.native import native_chooser
from dosrollos_sim.engine import seating
from dosrollos_sim.engine.backends import Chunk, DealFailed, empty_chunk
from dosrollos_sim.engine.match import Match, Variant
from dosrollos_sim.errors import InputError
from dosrollos_sim.jit.build import kernel_linker
from dosrollos_sim.kernel import choices, deals, play, tally
from dosrollos_sim.kernel.bits import either
from dosrollos_sim.kernel.play import ACT, OVER, ROLL, THROW, WIN, WIN_ONE
from dosrollos_sim.kernel.state import CAPACITY, Game, Setup, layout, pack

log = logging.getLogger("dosrollos_sim")

SIMULATED = bool(numba.config.ENABLE_CUDASIM)
_BLOCK = 2 if SIMULATED else 64
_BLOCKS_PER_MULTIPROCESSOR = 14  # twice what fits at once, so that no multiprocessor idles at the end
_TALLIES = 2 if SIMULATED else 256  # blocks spread their atomic additions over this many
_SMALL = 64  # decks up to this size get a state small enough for shared memory
_WHOLE_WARP = 0xFFFFFFFF
_IDLE = 2**62

_EXPLODE, _DONE = ACT + 1, ACT + 2  # further stages; here, ACT is a steal
_URGENCY = {ROLL: 10, THROW: 20, WIN: 12, ACT: 8, _EXPLODE: 18, OVER: 22}  # of one waiting lane
_URGENCIES = sum(urgency << 8 * stage for stage, urgency in _URGENCY.items())


def capacity_for(match: Match) -> int:
    return _SMALL if len(match.deck) <= _SMALL else CAPACITY


def _add_atomically(counts: Any, index: int, amount: int) -> None:
    cuda.atomic.add(counts, index, numba.int64(amount))


def _roll_and_win_one(game: Game, setup: Setup) -> int:
    stage = play.roll(game, setup)
    return play.win_one(game, setup) if stage == WIN_ONE else stage


def _by_action(game: Game, stage: int) -> int:
    return either((stage == ACT) & (game.steals_left == 0), _EXPLODE, stage)


def _elect(stage: int) -> int:
    """The stage that the warp takes next: the one that its lanes need most.

    A warp runs one stage at a time, so a steal made by one lane costs as much as one made by all 32.
    Lanes therefore wait for company, and wait less for the rarer stages. Games do not notice the order.
    """
    elected, most = _DONE, 0
    for candidate in range(_DONE):
        urgency = cuda.popc(cuda.ballot_sync(_WHOLE_WARP, stage == candidate)) * (_URGENCIES >> 8 * candidate & 0xFF)
        elected, most = either(urgency > most, candidate, elected), max(most, urgency)
    return elected


def _asker(choosers: Sequence[Any], kind: int = 0) -> Any:
    """A chain of tests for the bot's kind, as a GPU inlines what a CPU calls through a pointer."""
    own = choosers[kind]
    if kind == len(choosers) - 1:
        return lambda game, setup, bot: own(game, setup, bot, 0)
    other = _asker(choosers, kind + 1)
    return lambda game, setup, bot: own(game, setup, bot, 0) if setup.chooser[bot] == kind else other(game, setup, bot)


def _for_simulator(function: Any) -> Callable[..., Any]:
    """The simulator runs a kernel as Python, so the stages that it calls run compiled for the CPU."""
    compiled = numba.njit(lambda *arguments: function(*arguments))
    return lambda *arguments: compiled(*(_real(argument) for argument in arguments))


def _ending_its_thread(kernel: Callable[..., None]) -> Callable[..., None]:
    """On a GPU, a bot's error ends its own thread. In the simulator it would end the launch."""

    def thread(*arguments: Any) -> None:
        try:
            kernel(*arguments)
        except NumbaError:
            raise
        except Exception:
            return

    return thread


def _real(value: Any) -> Any:
    value = getattr(value, "_item", value)
    return getattr(value, "_ary", value)


def make_kernel(bots: Sequence[Player], variant: Variant, capacity: int) -> tuple[Any, tuple[Any, ...]]:
    """The kernel as a plain function, and the types of its arguments."""
    choosers = [link_chooser(bot) for bot in bots]
    swaps = {choices.ask: _asker(choosers), **variant.swaps, **{chooser: chooser for chooser in choosers}}
    link = kernel_linker(swaps if SIMULATED else swaps | {tally.add: _add_atomically})
    ready = (lambda function: _for_simulator(link(function))) if SIMULATED else link
    roll, throw, win, act, settle = map(ready, (_roll_and_win_one, play.throw, play.win, play.act, play.settle))
    by_action, begin_nth, tally_game = map(ready, (_by_action, deals.begin_nth, deals.tally_game))
    elect = (lambda stage: stage) if SIMULATED else link(_elect)  # the simulator has no warps
    record = layout(variant.record, capacity)
    kind = record if SIMULATED else numba.from_dtype(record)
    block, shared = _BLOCK, capacity == _SMALL

    def kernel(
        starts: Any, setups: Any, cycle: Any, first: int, count: int, tallies: Any, rows: Any, working: Any
    ) -> None:
        game = cuda.shared.array(block, kind)[cuda.threadIdx.x] if shared else cuda.local.array(1, kind)[0]
        start, setup, counts = starts[0], setups[0], tallies[cuda.blockIdx.x % len(tallies)]
        thread = at = cuda.grid(1)
        n, earlier, stage, begun = 0, (0, 0, 0), OVER, False
        while True:
            elected = elect(stage)
            if elected == _DONE:
                return
            if stage != elected:
                continue
            if stage == ROLL:
                stage = roll(game, setup)
            elif stage == THROW:
                stage = throw(game, setup)
            elif stage == WIN:
                stage = win(game, setup)
            elif stage != OVER:
                stage = act(game, setup)
            else:
                if begun:
                    n, earlier = tally_game(game, setup, at, n, earlier, counts, rows)
                    at += cuda.gridsize(1) * (n == 0)
                working[thread] = at if at < count else _IDLE  # a bot that raises ends its thread, and this tells where
                stage, begun = _DONE, True
                if at < count:
                    begin_nth(game, start, setup, cycle, first + at, n)
                    stage = settle(game, setup)
            stage = by_action(game, stage)

    words, number = numba.int64[::1], numba.int64
    records = (numba.from_dtype(dtype)[::1] for dtype in (record, layout(Setup, capacity)))
    return _ending_its_thread(kernel) if SIMULATED else kernel, (
        *records,
        words,
        number,
        number,
        numba.int64[:, ::1],
        numba.int32[:, ::1],
        words,
    )


def _reduce(tallies: Any, working: Any, total: Any) -> None:
    """Adds up the blocks' tallies and clears them. The last of `total` gets the first deal left unfinished."""
    index = cuda.grid(1)
    for column in range(index, tallies.shape[1], cuda.gridsize(1)):
        total[column] = 0
        for row in range(tallies.shape[0]):
            total[column] += tallies[row, column]
            tallies[row, column] = 0
    for thread in range(index, len(working), cuda.gridsize(1)):
        if working[thread] != _IDLE:
            cuda.atomic.min(total, len(total) - 1, working[thread])


@contextmanager
def compiling() -> Iterator[None]:
    """Makes a bad index or a division by zero in users' code raise, which numba-cuda has no option for."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        if not SIMULATED:
            from numba.cuda import compiler, target

            plain = compiler.compile_extra

            def checked(**arguments: Any) -> Any:
                if is_users(arguments["func"].__code__.co_filename):
                    arguments["flags"].boundscheck, arguments["flags"].error_model = True, "python"
                return plain(**arguments)

            settable = target.CUDATargetContext.__base__.enable_boundscheck
            stack.enter_context(mock.patch.object(compiler, "compile_extra", checked))
            stack.enter_context(mock.patch.object(target.CUDATargetContext, "enable_boundscheck", settable))
        yield


class Cuda:
    def __init__(self) -> None:
        try:
            found = cuda.is_available()
        except Exception:  # a missing driver shows itself in many ways
            found = False
        if not found:
            raise InputError("the cuda back end found no NVIDIA GPU with a working driver; check nvidia-smi.")
        self._lock = threading.RLock()
        self._kernels: list[tuple[str, int, list[object], Any]] = []
        self._blocks = 2 if SIMULATED else cuda.get_current_device().MULTIPROCESSOR_COUNT * _BLOCKS_PER_MULTIPROCESSOR
        self._tallies = cuda.to_device(np.zeros((_TALLIES, tally.LENGTH), np.int64))
        self._working = cuda.device_array(self._blocks * _BLOCK, np.int64)
        self._reduce = cuda.jit("void(int64[:, ::1], int64[::1], int64[::1])")(_reduce)
        # Chunks are sized by time, and a short one does not fill the GPU. That is no cause for a warning.
        cuda_config = getattr(cuda, "config", numba.config)
        cuda_config.CUDA_LOW_OCCUPANCY_WARNINGS = 0

    def _kernel_for(self, match: Match) -> tuple[list[object], Any] | None:
        for name, capacity, builds, kernel in self._kernels:
            if (name, capacity) == (match.variant.name, capacity_for(match)) and all(
                b.build in builds for b in match.bots
            ):
                return builds, kernel
        return None

    def prepare(self, matches: Sequence[Match]) -> None:
        """One kernel holds all the bots of all the matches, so that no line-up needs another."""
        bots = {bot.build: bot for match in matches for bot in match.bots}
        with self._lock:
            for match in matches:
                if self._kernel_for(match) is None:
                    kernel = self._compile(list(bots.values()), match.variant, capacity_for(match))
                    self._kernels.append((match.variant.name, capacity_for(match), list(bots), kernel))

    def _compile(self, bots: list[Player], variant: Variant, capacity: int) -> Any:
        log.info("Compiling the game and its bots for the GPU.")
        function, arguments = make_kernel(bots, variant, capacity)
        try:
            with compiling():
                return cuda.jit(numba.void(*arguments))(function)
        except Exception as error:
            if len(bots) > 1:
                for bot in bots:  # find which is at fault
                    self._compile([bot], variant, capacity)
                raise
            native_chooser(bots[0])  # raises if the GPU is not to blame
            fault = compile_fault(bots[0], error)
            what = f"{fault.what} (on a GPU, which cannot make arrays or lists; it compiles for --backend cpu)"
            raise type(fault)(fault.bot, what, fault.where) from None

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        found, capacity = self._kernel_for(match), capacity_for(match)
        assert found, "prepare comes first"
        builds, kernel = found
        setup, rows = match.make_setup(), empty_chunk(match, count, want_rows).rows
        setup.chooser[: len(match.bots)] = (builds.index(bot.build) for bot in match.bots)
        inputs = pack(match.make_start(), capacity), pack(setup, capacity), seating.packed(match.schedule)
        blocks = min(self._blocks, -(-count // _BLOCK))
        with self._lock:
            working, total = self._working[: blocks * _BLOCK], cuda.to_device(np.full(tally.LENGTH + 1, _IDLE))
            on_device = cuda.device_array_like(rows)
            kernel[blocks, _BLOCK](*map(cuda.to_device, inputs), first, count, self._tallies, on_device, working)
            self._reduce[1 if SIMULATED else 32, _BLOCK](self._tallies, working, total)
            counts = total.copy_to_host()
            if counts[-1] != _IDLE:
                raise DealFailed(first + int(counts[-1]))
            return Chunk(counts[:-1], on_device.copy_to_host() if want_rows else rows)
