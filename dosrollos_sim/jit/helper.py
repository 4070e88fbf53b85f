"""A process that works beside the main one. numba compiles, and Python runs, only one thing at a time in a process.

Unlike the worker of a library's pool, it ends with the main process however that ends, even in the middle of a bot.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeVar

from dosrollos_sim.jit.pickling import pickled

T = TypeVar("T")


class Helper:
    def __init__(self, quiet: bool = True, environment: Mapping[str, str] | None = None) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        if not sys.executable:  # as where Python is embedded in another program
            return
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if quiet else None,
                # Out of reach of a terminal's Ctrl-C, which is the main process's to handle. Windows has the flag.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                env={
                    **os.environ,
                    "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                    **(environment or {}),
                },
            )

    def call(self, work: Callable[[], T]) -> T | None:
        """Returns None after any trouble."""
        if not (self._process and self._process.stdin and self._process.stdout):
            return None
        try:
            self._process.stdin.write(pickle.dumps(pickled(work)))
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except Exception:
            return None

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(OSError, ValueError):
                self._process.communicate()


@contextmanager
def without_collecting() -> Iterator[None]:
    """Compiling, or a batch of bots' tables, makes a great many objects, and searching them for garbage is slow."""
    was_on = gc.isenabled()
    if was_on:  # else another thread may be about to turn it on again
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _listen(pipe: BinaryIO, orders: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the main process ends, however it does, and this one then ends with it."""
    try:
        while True:
            orders.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _serve() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that nothing that a bot prints is taken for an answer
    # On Windows, a library that is being loaded waits for any read of standard input, so the pipe is moved away.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, orders), daemon=True).start()
    while True:
        try:
            answer = pickle.dumps(pickle.loads(orders.get())())
        except Exception:
            answer = pickle.dumps(None)
        sys.stdout.flush()
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    _serve()
