"""The table as a Python bot is handed it. Most bots read few of its fields, so each is made when it is first read."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np

from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.table import READERS, Table, table_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.streams import random_for_bot
from dosrollos_sim.reading.position_files import Position


class _Field:
    def __init__(self, name: str) -> None:
        self._name, self._read = name, READERS[name]

    def __get__(self, table: "LazyTable", owner: type) -> object:
        value = table.__dict__[self._name] = self._read(table._game, table._setup)
        return value


class LazyTable:
    """Stands in for a `Table`. `lazy_tables` makes a class for each bot and match, with what never changes there."""

    _game: Game
    _setup: Setup
    _deck: Deck
    _rules: Rules
    score: np.ndarray
    prepared = None

    @property
    def option_random(self) -> float:
        option = self.__dict__.get("option")
        return self.__dict__.get("option_random", 0.0 if option is None else random_for_bot(self._game, option + 1))

    effects = Table.effects

    def position(self) -> Position:
        return position_of(self._game, self._setup, self._deck, self._rules)

    def kernels_records(self) -> tuple[Game, Setup]:
        return self._game, self._setup

    def _replace(self, **fields: object) -> Self:
        twin = type(self)()
        twin.__dict__.update(self.__dict__, **fields)
        return twin

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("can't set attribute")

    # Whatever else a named tuple can do is left to a real one.

    @cached_property
    def _plain(self) -> Table:
        return table_of(self._game, self._setup)

    def _whole(self) -> Table:
        own = ("params", "prepared", "option_random", *self.__dict__.keys() & Table._fields)
        return self._plain._replace(**{name: getattr(self, name) for name in own})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._whole(), name)

    def __getitem__(self, index: Any) -> Any:
        return self._whole()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._whole())

    def __repr__(self) -> str:
        return repr(self._whole())

    def __reduce__(self) -> tuple[object, ...]:
        return Table, tuple(self)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return Table


def lazy_tables(setup: Setup, deck: Deck, rules: Rules, params: object) -> type[LazyTable]:
    constants = {"players": setup.players, "deck": setup.deck_cards, "totals": setup.totals, "rules": setup.rules}
    fields = {name: _Field(name) for name in READERS} | constants
    return type("Table", (LazyTable,), fields | {"params": params, "_setup": setup, "_deck": deck, "_rules": rules})
