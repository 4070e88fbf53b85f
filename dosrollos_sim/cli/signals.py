"""Ctrl-C, and the signals by which a job scheduler or a closed terminal ends a run. All save what there is."""

import _thread
import os
import signal
import sys
import threading
from contextlib import suppress
from types import FrameType

from dosrollos_sim.files import remove_unfinished

received: int | None = None


def catch() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # as under nohup
            signal.signal(number, _stop)
    sys.unraisablehook = _raise_again


def _stop(number: int, frame: FrameType | None) -> None:
    global received
    if received is None:
        received = number
        raise KeyboardInterrupt
    if number == signal.SIGINT:  # the others often come twice
        _leave(exit_status())


def _raise_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised inside a finalizer or a callback from C."""
    global received
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        number, received = received or signal.SIGINT, None
        threading.Timer(0.02, _thread.interrupt_main, [number]).start()
    else:
        sys.__unraisablehook__(unraisable)


def exit_status() -> int:
    return 128 + (received or signal.SIGINT)


def leave_now_if_stopped(status: int) -> None:
    """Another thread may still be inside the compiler, which a tidy exit would pull apart under it."""
    if received is not None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError, AttributeError):
                stream.flush()
        _leave(status)


def _leave(status: int) -> None:
    remove_unfinished()
    os._exit(status)
