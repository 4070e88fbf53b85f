"""Gets coaches ready in the background, so that the page never waits for the compiler."""

import threading
from concurrent.futures import Future, wait
from functools import lru_cache

from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.threads import in_background

_PATIENCE = 0.05  # seconds, which is enough for machine code that is loaded already
_lock = threading.Lock()


class NotReady(Exception):
    """The game is still being compiled."""


@lru_cache(maxsize=32)
def _prepared(deck: Deck, rules: Rules, players: int) -> Future[Coach]:
    def prepare() -> Coach:
        coach = Coach(deck, rules, players)
        coach.prepare()
        return coach

    return in_background(prepare)


def coach_for(deck: Deck, rules: Rules, players: int) -> Coach:
    with _lock:
        future = _prepared(deck, rules, players)
    if wait([future], _PATIENCE).not_done:
        raise NotReady
    return future.result()
