"""Names a bot that does not answer. Compiled code cannot be interrupted, so another thread looks on."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from dosrollos_sim.words import in_words

log = logging.getLogger("dosrollos_sim")

LOOK_SECONDS = 1.0  # waiting is counted in looks, which unlike a clock stand still while the machine sleeps
_ADVICE = "look for a loop that never ends. Ctrl-C stops the run."

# Gives the label of the bot that is being asked, and anything that tells this choice from the next; or None.
Probe = Callable[[], tuple[str, object] | None]


class _Watch(NamedTuple):
    probe: Probe
    looks: int
    message: str


_watches: set[_Watch] = set()
_thread: threading.Thread | None = None
_starting = threading.Lock()  # workers begin together, and a second thread would repeat every warning


def watching(probe: Probe) -> AbstractContextManager[None]:
    return _watching(_Watch(probe, 4, f"Bot %s has spent over %g seconds on one choice; {_ADVICE}"))


def watching_a_rulebook(probe: Probe) -> AbstractContextManager[None]:
    """It waits longer than `watching`, so that a bot which hangs is named first."""
    return _watching(_Watch(probe, 6, f"The rulebook %s has spent over %g seconds on one roll; {_ADVICE}"))


def watching_from_afar(labels: Sequence[str]) -> AbstractContextManager[None]:
    """On a GPU or a cluster, all that shows is that some games do not come back."""
    message = f"Some games of %s have not come back in %g seconds; if the machine is not just busy, {_ADVICE}"
    return _watching(_Watch(lambda: (in_words(labels), None), 10, message))


@contextmanager
def _watching(watch: _Watch) -> Iterator[None]:
    global _thread
    with _starting:
        if _thread is None or not _thread.is_alive():
            _thread = threading.Thread(target=_look, daemon=True)
            _thread.start()
    _watches.add(watch)
    try:
        yield
    finally:
        _watches.discard(watch)


def _look() -> None:
    looks: dict[tuple[_Watch, tuple[str, object]], int] = {}
    named: set[str] = set()
    while True:
        time.sleep(LOOK_SECONDS)
        now = [(watch, asked) for watch in list(_watches) if (asked := watch.probe())]
        looks = {sight: looks.get(sight, 0) + 1 for sight in now}
        stuck = {label: watch for (watch, (label, _)), count in looks.items() if count > watch.looks}
        for label in stuck.keys() - named:
            log.warning(stuck[label].message, label, stuck[label].looks * LOOK_SECONDS)
        named = set(stuck)
