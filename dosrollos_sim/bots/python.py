"""Asks a bot uncompiled."""

import math
import numbers
from bdb import BdbQuit
from collections.abc import Callable
from typing import Any

import numpy as np

from dosrollos_sim.bots.bot import Player, params_class
from dosrollos_sim.bots.faults import Fault, at_function, describe_exception
from dosrollos_sim.bots.table import card_at, table_of
from dosrollos_sim.errors import shown
from dosrollos_sim.jit.link import Linker, plain_function
from dosrollos_sim.kernel import choices
from dosrollos_sim.kernel.state import Game, Setup


class _View:
    """One choice: the table, and the ratings given so far."""

    def __init__(self, player: Player, game: Game, setup: Setup) -> None:
        self.player, self.functions = player, player.live or player.frozen
        self.ratings: dict[int, float] = {}
        self.table = table_of(game, setup, params_class(tuple(player.params))(*player.params.values()), None)
        if self.functions.prepare:
            self.table = self.table._replace(prepared=self._call(self.functions.prepare))

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return plain_function(function)(self.table, *arguments)
        except BdbQuit:
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as error:
            where, what = describe_exception(error)
            raise Fault(self.player.label, what, where or at_function(function)) from error

    def rate(self, role: str, option: int, *arguments: Any) -> float:
        function = getattr(self.functions, role)
        rating = self._call(function, *arguments)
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
        raise Fault(self.player.label, f"{role} returned {given}; it must return a number", at_function(function))


def _rate_steal(game: Game, setup: Setup, view: Any, victim: int, card: int) -> float:
    return view.rate("steal", card, victim, card_at(game, setup, 0, card))


def _rate_explosion(game: Game, setup: Setup, view: Any, victim: int) -> float:
    return view.rate("explode", victim, victim)


_best_option = Linker(swaps={choices.rate_steal: _rate_steal, choices.rate_explosion: _rate_explosion})(
    choices.best_option
)


class PythonChooser:
    """Called as the kernel calls a bot. `ratings` then holds the rating of each option."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.ratings: dict[int, float] = {}

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        self.ratings = {}
        if not choices.has_option(game, setup):
            return choices.NO_OPTION
        view = _View(self.player, game, setup)
        self.ratings = view.ratings
        return _best_option(game, setup, view)
