"""Has threads take turns at users' Python, which may use what a whole process shares, such as `random.seed`."""

import ctypes
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_PATIENCE = 1.0  # seconds that a bot has to answer, once its run has been stopped
_lock = threading.RLock()
_holders: list[int] = []  # the thread whose turn it is, once for each time that it took the lock


class _Abandoned(BaseException):
    """Ends a bot that nobody waits for."""


@contextmanager
def turn() -> Iterator[None]:
    while not _lock.acquire(timeout=0.2):  # on Windows, Ctrl-C cannot break a wait
        pass
    _holders.append(threading.get_ident())
    try:
        yield
    finally:
        _holders.pop()
        _lock.release()


def end_turns_of(threads: Collection[threading.Thread]) -> None:
    """Takes the threads of a run that is over. A bot that loops for ever in one would keep later runs waiting."""

    def stuck() -> list[int | None]:
        return [thread.ident for thread in threads if thread.is_alive() and thread.ident in _holders]

    def end() -> None:
        for thread in stuck():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread or 0), ctypes.py_object(_Abandoned))

    if stuck():
        timer = threading.Timer(_PATIENCE, end)
        timer.daemon = True
        timer.start()
