"""What the routes share: the shelf, reading a request, and coaches that get ready in the background."""

import threading
from concurrent.futures import Future, wait
from functools import lru_cache
from typing import TypeVar

import msgspec
from flask import current_app, request

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.play.shelf import Shelf
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.threads import in_background

T = TypeVar("T")


def shelf() -> Shelf:
    return current_app.config["SHELF"]


def body(kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"the request cannot be read: {error}.") from None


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
