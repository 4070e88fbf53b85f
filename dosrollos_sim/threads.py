"""Work in other threads, which Ctrl-C need not wait for."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fulfil(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


def in_background(work: Callable[[], T]) -> Future[T]:
    """Works in a daemon thread, since Python waits at exit for those of `concurrent.futures`."""
    future: Future[T] = Future()
    threading.Thread(target=fulfil, args=(future, work), daemon=True).start()
    return future


def result_of(future: Future[T]) -> T:
    while wait([future], timeout=0.2).not_done:  # on Windows, Ctrl-C cannot break a wait
        pass
    return future.result()


_filters = threading.RLock()


@contextmanager
def without_warnings() -> Iterator[None]:
    """Threads take turns here, since two that each put Python's filters back can leave all warnings off."""
    with _filters, warnings.catch_warnings(action="ignore"):
        yield
