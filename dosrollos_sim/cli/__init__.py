"""The commands. Each parses, calls the library and prints; heavy imports wait until one runs."""

import gc
import sys
from typing import NoReturn

from dosrollos_sim.cli import signals


def _run(name: str) -> NoReturn:
    try:
        signals.catch()  # before any slow import
        gc.set_threshold(10_000)  # importing makes many objects and little garbage
        from dosrollos_sim.cli import commands, shell

        status = shell.run_command(getattr(commands, name))
    except KeyboardInterrupt:
        status = signals.exit_status()
    signals.leave_now_if_stopped(status)
    gc.freeze()  # spares Python a search of all that was imported as it exits
    sys.exit(status)


def main() -> NoReturn:
    _run("dosrollos")


def simulate_main() -> NoReturn:
    _run("simulate")
