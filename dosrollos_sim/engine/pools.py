"""Where chunks run on this machine."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, Protocol

import numpy as np

from dosrollos_sim.bots.turns import end_turns_of
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import NEVER_STOP, Chunk
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.work import Work, timed_play
from dosrollos_sim.threads import fulfil, result_of

Pending = Callable[[], tuple[Chunk, float]]  # waits for a chunk, and gives it with the seconds that it took


class Pool(Protocol):
    chunk_seconds: float  # long enough to hide the overhead of a chunk, short enough to lose to Ctrl-C

    @property
    def workers(self) -> int: ...

    def prepare(self, matches: Sequence[Match]) -> dict[str, str]: ...

    def fewest_deals(self, match: Match) -> int:
        """Returns the size of the smallest chunk that keeps a worker fully busy."""

    def submit(self, work: Work, first: int, count: int) -> Pending: ...

    def abandon(self) -> None:
        """Gives up on all chunks in flight."""

    def close(self) -> None: ...


class Inline:
    """Plays in the caller's own thread, where a debugger works."""

    chunk_seconds, workers = 0.1, 1

    def prepare(self, matches: Sequence[Match]) -> dict[str, str]:
        return {}

    def fewest_deals(self, match: Match) -> int:
        return 1

    def submit(self, work: Work, first: int, count: int) -> Pending:
        return partial(timed_play, work, "python", first, count, NEVER_STOP)

    def abandon(self) -> None:
        pass

    close = abandon


class Threads:
    """Plays on daemon threads, so that a bot that never returns does not keep the process alive."""

    def __init__(self, backend: str, workers: int, chunk_seconds: float) -> None:
        self.backend, self.workers, self.chunk_seconds = backend, workers, chunk_seconds
        self._stop = np.zeros(1, np.int64)
        self._tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(workers)]
        for thread in self._threads:
            thread.start()

    def _serve(self) -> None:
        for future, work, first, count, stop in iter(self._tasks.get, None):
            if not stop[0]:
                fulfil(future, partial(timed_play, work, self.backend, first, count, stop))

    def prepare(self, matches: Sequence[Match]) -> dict[str, str]:
        return backend_named(self.backend).prepare(matches)

    def fewest_deals(self, match: Match) -> int:
        return 1

    def submit(self, work: Work, first: int, count: int) -> Pending:
        future: Future[tuple[Chunk, float]] = Future()
        self._tasks.put((future, work, first, count, self._stop))
        return partial(result_of, future)

    def abandon(self) -> None:
        self._stop[0] = 1
        self._stop = np.zeros(1, np.int64)

    def close(self) -> None:
        for _ in range(self.workers):
            self._tasks.put(None)
        end_turns_of(self._threads)
        backend_named(self.backend).release()


class Gpu(Threads):
    """One thread prepares a chunk while the other's runs. A launch takes the same time until the device is full."""

    def __init__(self) -> None:
        self._device: Any = backend_named("cuda")
        super().__init__("cuda", 2, 0.4)  # about half of a chunk's time is spent waiting for the one before

    def fewest_deals(self, match: Match) -> int:
        return self._device.deals_that_fill(match)
