"""Plays on this machine's processor: without the GIL or, where a bot plays as Python, in the kernel that pauses."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.backends import books
from dosrollos_sim.engine.backends.chunks import NEVER_STOP, Build, Chunk, DealFailed, with_room_to_log
from dosrollos_sim.engine.backends.python import Python
from dosrollos_sim.engine.backends.referee import book_of
from dosrollos_sim.engine.backends.seated import CompiledBotFailed, Seated
from dosrollos_sim.engine.backends.tables import pausing_piece, play_paused
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.helper import Helper
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel import deals
from dosrollos_sim.kernel.records import CACHE_LINE
from dosrollos_sim.threads import in_background

T = TypeVar("T")

_PATIENCE = 0.3  # seconds that threads wait in all before helpers are worth starting


class Interpreters:
    """Gives each thread that plays Python bots an interpreter of its own: this one, or a helper process."""

    def __init__(self) -> None:
        self._free: queue.SimpleQueue[Helper | None] = queue.SimpleQueue()  # None stands for this process
        self._free.put(None)
        self._helpers: list[Helper] = []
        self._lock, self._callers, self._waited = threading.Lock(), 0, 0.0

    def call(self, work: Callable[[], T], warm_up: Callable[[], object] | None) -> T:
        """`warm_up` is short work of the same kind, which a new helper does first. Without it, the work stays here."""
        if warm_up is None:
            return work()
        with self._lock:
            self._callers += 1
            if self._waited > _PATIENCE and self._callers > 1 + len(self._helpers):
                self._helpers.append(Helper(quiet=False))
                in_background(partial(self._enlist, self._helpers[-1], warm_up))
        try:
            return self._call(work)
        finally:
            with self._lock:
                self._callers -= 1

    def _enlist(self, helper: Helper, warm_up: Callable[[], object]) -> None:
        if helper.call(warm_up) is not None:
            self._free.put(helper)

    def _call(self, work: Callable[[], T]) -> T:
        while True:
            began = time.monotonic()
            helper = self._free.get()
            self._waited += time.monotonic() - began
            if helper is None:
                try:
                    return work()
                finally:
                    self._free.put(None)
            # A helper that fails is not used again, and in the end this process tries, and can say what is wrong.
            if (result := helper.call(work)) is not None:
                self._free.put(helper)
                return result

    def release(self) -> None:
        with self._lock:
            helpers, self._helpers, self._waited = self._helpers, [], 0.0
        for helper in helpers:
            helper.close()


def _compile(build: Build) -> MachineCode:
    from dosrollos_sim.engine.backends.cpu_kernel import compile_kernel

    return compile_kernel(build)


def _kernel_piece(build: Build) -> loading.Piece:
    return loading.Piece(build.name, ("kernel", build.name), partial(_compile, build))


def sides_in_python(match: Match) -> frozenset[int]:
    return frozenset(n for n, side in enumerate(match.sides) if vetting.reason_for_python(side, match))


class Cpu:
    def __init__(self) -> None:
        self._seated: WeakKeyDictionary[Match, Seated] = WeakKeyDictionary()
        self.interpreters = Interpreters()

    def prepare(self, matches: Sequence[Match]) -> dict[str, str]:
        by_the_book = [match for match in matches if match.rules.book]
        matches, about_books = [match for match in matches if not match.rules.book], books.prepare(by_the_book)
        pausing = {match for match in matches if match.watcher.detours or any(bot.is_model for bot in match.policies)}
        builds = {Build.of(match) for match in matches if match not in pausing}
        vetting.vet(matches, [*map(_kernel_piece, builds), *map(pausing_piece, pausing)])
        loading.load([pausing_piece(match) for match in matches if sides_in_python(match)])
        return vetting.notices([*matches, *by_the_book]) | about_books

    def release(self) -> None:
        self.interpreters.release()

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        if match.rules.book:
            return self._play_by_the_book(match, first, count, want_rows, stop)
        while True:
            in_python = sides_in_python(match)
            try:
                work = partial(play_paused, match, in_python, first, count, want_rows, stop)
                if not in_python:
                    return (
                        work() if match.watcher.detours else self._play_compiled(match, first, count, want_rows, stop)
                    )
                can_travel = not any(bot.copy.obstacle for bot in match.policies)
                warm_up = partial(play_paused, match, in_python, first, 1, False, stop) if can_travel else None
                return self.interpreters.call(work, warm_up)
            except CompiledBotFailed as failure:
                check_python_goes_on(match, in_python, failure)

    def _play_by_the_book(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        if chunk := books.play_compiled(match, first, count, want_rows, stop):
            return chunk
        can_travel = not book_of(match).copy.obstacle and not any(bot.copy.obstacle for bot in match.policies)
        warm_up = partial(Python().play, match, first, 1, False, stop) if can_travel else None
        return self.interpreters.call(partial(Python().play, match, first, count, want_rows, stop), warm_up)

    def _play_compiled(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        (kernel,) = loading.load([_kernel_piece(Build.of(match))])
        seated = self._seated.get(match) or self._seated.setdefault(match, Seated(match, Build.of(match)))
        room = np.empty((match.games_per_deal - 1) * deals.LANES * seated.start.itemsize + CACHE_LINE, np.uint8)
        forks = room[-room.ctypes.data % CACHE_LINE :]

        def fill(chunk: Chunk, lanes: int = deals.LANES) -> int:
            with seated.own_setup(chunk.log) as setup:
                outputs = chunk.counts, chunk.rows, len(chunk.rows)
                kernel.call(seated.start, setup, match.cycle, first, count, *outputs, stop, forks, lanes)
                return int(setup["logged"][0])

        try:
            return with_room_to_log(match, count, want_rows, fill)
        except CompiledBotFailed:  # one lane alone finds the first deal in which a bot fails
            return with_room_to_log(match, count, want_rows, partial(fill, lanes=1))


def check_python_goes_on(match: Match, in_python: frozenset[int], failure: CompiledBotFailed) -> None:
    """Plays the deal with the bot as Python. That raises its fault or else is how it plays from now on."""
    bot = match.sides[failure.side]
    try:
        play_paused(match, in_python | {failure.side}, failure.deal, 1, False, NEVER_STOP)
    except CompiledBotFailed as another:
        check_python_goes_on(match, in_python | {failure.side}, another)
    if bot.version:
        raise DealFailed(failure.deal)
    vetting.stop_compiling(bot, failure.raised)
