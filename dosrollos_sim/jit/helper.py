"""A process that compiles pieces beside the main one, as numba compiles only one thing at a time in a process."""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from dosrollos_sim.jit.machine_code import MachineCode


class Helper:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        if not sys.executable:  # as where Python is embedded in another program
            return
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )

    def build(self, build: Callable[[], MachineCode]) -> MachineCode | None:
        """Returns None after any trouble. The main process then tries, and can say what is wrong."""
        import cloudpickle

        if not (self._process and self._process.stdin and self._process.stdout):
            return None
        try:
            self._process.stdin.write(pickle.dumps(cloudpickle.dumps(build)))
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
    """A compiler makes millions of objects that stay, and searching them for garbage takes a quarter of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _listen(orders: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the main process ends, however it does, and this one then ends with it."""
    try:
        while True:
            orders.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


@without_collecting()
def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()
    while True:
        try:
            code = pickle.loads(orders.get())()
        except Exception:
            code = None
        answers.write(pickle.dumps(code if code and code.keep is None else None))
        answers.flush()


if __name__ == "__main__":
    _serve()
