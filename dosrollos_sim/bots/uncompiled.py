"""Asks a bot uncompiled."""

import math
import numbers
import sys
import threading
import traceback
from bdb import BdbQuit
from collections.abc import Callable
from typing import Any

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.faults import Fault, at_function, describe_exception
from dosrollos_sim.bots.lists import card_at
from dosrollos_sim.bots.parameters import as_tuple
from dosrollos_sim.bots.table import for_option, table_of, with_params, with_prepared
from dosrollos_sim.bots.watchdog import watching
from dosrollos_sim.errors import shown
from dosrollos_sim.jit.link import Linker, plain_function
from dosrollos_sim.kernel import choices, hooks
from dosrollos_sim.kernel.state import Game, Setup


class _View:
    """Holds one choice: the table, and the ratings given so far."""

    def __init__(self, bot: FrozenBot, game: Game, setup: Setup) -> None:
        self.bot, self.functions, self.game = bot, bot.live or bot.functions, game
        self.ratings: dict[int, float] = {}
        self.table = with_params(table_of(game, setup), as_tuple(bot.params))
        if self.functions.prepare:
            self.table = with_prepared(self.table, self._call(self.functions.prepare, self.table))

    def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return plain_function(function)(*arguments)
        except BdbQuit:
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as error:
            where, what = describe_exception(error)
            raise Fault(self.bot.label, what, where or at_function(function)) from error

    def rate(self, role: str, option: int, *arguments: object) -> float:
        function = getattr(self.functions, role)
        rating = self._call(function, for_option(self.table, self.game, option), *arguments)
        if not isinstance(rating, numbers.Real | np.bool_):
            given = "nothing" if rating is None else shown(rating)
        elif rating != rating:
            given = "NaN"
        else:
            try:
                self.ratings[option] = float(rating)
            except OverflowError:
                self.ratings[option] = -math.inf if rating < 0 else math.inf
            return self.ratings[option]
        raise Fault(self.bot.label, f"{role} returned {given}; it must return a number", at_function(function))


def _rate_steal(game: Game, setup: Setup, view: _View, victim: int, card: int) -> float:
    return view.rate("steal", card, victim, card_at(game, setup, 0, card))


def _rate_explosion(game: Game, setup: Setup, view: _View, victim: int) -> float:
    return view.rate("explode", victim, victim)


_best_option = Linker(swaps={hooks.rate_steal: _rate_steal, hooks.rate_explosion: _rate_explosion})(choices.best_option)


class UncompiledChooser:
    """The kernel calls this as it calls a bot. `ratings` then holds the rating of each option."""

    def __init__(self, bot: FrozenBot) -> None:
        self.bot = bot
        self.ratings: dict[int, float] = {}

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        self.ratings = {}
        if not choices.has_option(game, setup):
            return choices.NO_OPTION
        thread = threading.get_ident()
        with watching(lambda: None if _in_debugger(thread) else (self.bot.label, None)):
            view = _View(self.bot, game, setup)
            self.ratings = view.ratings
            return _best_option(game, setup, view)


def _in_debugger(thread: int) -> bool:
    frames = traceback.walk_stack(sys._current_frames().get(thread))
    return any(frame.f_globals.get("__name__") in ("bdb", "pdb") for frame, _ in frames)
