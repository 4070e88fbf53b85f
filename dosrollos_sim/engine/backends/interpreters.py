"""Gives each thread that plays Python bots an interpreter of its own: this one, or a helper process."""

import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from dosrollos_sim.jit.helper import Helper
from dosrollos_sim.threads import in_background

T = TypeVar("T")

_PATIENCE = 0.3  # seconds that threads wait in all before helpers are worth starting


class Interpreters:
    def __init__(self) -> None:
        self._free: queue.SimpleQueue[Helper | None] = queue.SimpleQueue()  # None stands for this process
        self._free.put(None)
        self._helpers: list[Helper] = []
        self._lock, self._callers, self._waited = threading.Lock(), 0, 0.0

    def call(self, work: Callable[[], T], warm_up: Callable[[], object]) -> T:
        """`warm_up` is short work of the same kind. A new helper takes none other until it has done that."""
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
