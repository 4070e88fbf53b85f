"""Many games at once, in a compiled kernel that hands out their choices in batches.

Bots that play as Python are answered here, and an environment answers for its learner.
"""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any, cast

import numpy as np

from dosrollos_sim.bots.choosers import Batch, Sample, UncompiledChooser
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.backends.chunks import NEVER_STOP, Build, Chunk, DealFailed, empty_chunk, with_room_to_log
from dosrollos_sim.engine.backends.seated import (
    BEGIN,
    COUNT,
    LISTED,
    NUMBER,
    OPTION,
    PICKED,
    RATED,
    STAGE,
    Seated,
)
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.helper import without_collecting
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.jit.pickling import made_again
from dosrollos_sim.kernel.choices import bot_in
from dosrollos_sim.kernel.play import OVER
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.watchers.options_log import CARD, VICTIM, WIDTH

_MOST_OPTIONS = 2**16  # handed out at once
_MOST_BYTES = 2**23  # of the games that a chunk has going at once


def _compile(build: Build) -> MachineCode:
    from dosrollos_sim.engine.backends.pausing_kernel import compile_pausing_kernel

    return compile_pausing_kernel(build)


def pausing_piece(match: Match) -> loading.Piece:
    build = Build.of(match, pauses=True)
    return loading.Piece(f"{build.name}, to pause at choices", ("pausing", build.name), partial(_compile, build))


class _Columns(dict[str, list[Any]]):
    """Holds each field of some packed games as Python's own values, from when it is first asked for."""

    def __init__(self, games: np.ndarray) -> None:
        self.games = games

    def __missing__(self, name: str) -> list[Any]:
        field = self.games[name]
        self[name] = (field.view(np.uint64) if field.dtype == np.int64 else field).tolist()
        return self[name]


class _Field:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, view: "_GameView", owner: type) -> object:
        value = view.__dict__[self._name] = view.columns[self._name][view.index]
        return value


class _GameView:
    """Reads as a `Game`, and unpacks only the fields that are read."""

    def __init__(self, columns: _Columns, index: int) -> None:
        self.columns = columns
        self.index = index

    def copy(self) -> "_GameView":
        """Returns a view that holds on to this game alone."""
        games = self.columns.games[self.index : self.index + 1]
        return _GameView(_Columns(games.view(np.uint8).copy().view(games.dtype)), 0)


for _name in Game.__annotations__:
    setattr(_GameView, _name, _Field(_name))


def _some_of(games: np.ndarray, which: np.ndarray) -> np.ndarray:
    """As plain bytes, they are copied many times faster than field by field."""
    return games.view(np.uint8).reshape(len(games), -1)[which].view(games.dtype)[:, 0]


def views_of(games: np.ndarray) -> Iterator[Game]:
    """Takes packed games that nothing else will write to."""
    return cast(Iterator[Game], map(partial(_GameView, _Columns(games)), range(len(games))))


class Tables:
    """The sides `in_python` are asked here. At a choice of a bot that is `held`, a table waits for `pick`."""

    def __init__(self, match: Match, count: int, in_python: Collection[int], held: Collection[int] = ()) -> None:
        self.match, self._in_python, self._held = match, frozenset(in_python), held
        self.seated = Seated(match, Build.of(match, pauses=True), in_python)
        self.games = np.zeros(2 * count if match.watcher.detours else count, self.seated.start.dtype)  # then any aside
        self.orders = np.full((count, OPTION + 1), OVER)
        self.chunk, self.logged = empty_chunk(match, 0, False), 0
        self._ratings = np.empty((count, match.capacity))
        self._options = np.empty((_MOST_OPTIONS, WIDTH))  # what stays unwritten takes no memory
        (self._kernel,) = loading.load([pausing_piece(match)])
        waiting, answered = sum(3 << 2 * bot for bot in held), sum(1 << side for side in in_python)
        self._paused_and_listed = waiting | answered, answered & ~waiting
        setup, self._sides = match.make_setup(), dict[FrozenBot, list[int]]()
        for side in in_python:
            self._sides.setdefault(match.sides[side], []).append(side)
        self._choosers = [UncompiledChooser(bot, setup, match.deck, match.rules) for bot in self._sides]

    def __reduce__(self) -> tuple[object, ...]:
        state = {"games": self.games, "orders": self.orders}
        return *made_again(Tables, self.match, len(self.orders), self._in_python, self._held), state

    def begin(self, tables: np.ndarray | slice, numbers: np.ndarray) -> None:
        """Orders the match's games of these numbers, from 0."""
        self.orders[tables, STAGE], self.orders[tables, NUMBER] = BEGIN, numbers

    def pick(self, tables: np.ndarray, options: np.ndarray) -> None:
        self.orders[tables, STAGE], self.orders[tables, OPTION] = PICKED, options

    def play_on(self, stop: np.ndarray = NEVER_STOP) -> bool:
        """Plays until each game is over or waits for a pick. Returns whether it got so far before any `stop`."""
        while self.orders[:, STAGE].max() >= BEGIN and not stop[0]:
            if written := self._call(len(self.orders), self.chunk.rows):
                self.orders[self._answer(self._options[:written]), STAGE] = RATED
        return not stop[0]

    def take_samples(self) -> tuple[tuple[int, Sample], ...]:
        return tuple(sample for one in self._choosers for sample in one.take_samples(self._sides[one.bot][0]))

    def count(self, tables: int, rows: np.ndarray) -> None:
        """Adds the first so many games, which make whole deals, to the chunk."""
        self.orders[:tables, STAGE] = COUNT
        self._call(tables, rows)
        self.orders[:tables, STAGE] = OVER

    def _call(self, tables: int, rows: np.ndarray) -> int:
        with self.seated.own_setup(self.chunk.log, self.logged) as setup:
            games = self.seated.start, setup, self.match.cycle, self.games, self.orders, tables
            outputs = self._options, len(self._options), self.chunk.counts, rows, len(rows)
            written = self._kernel.call(*games, *self._paused_and_listed, self._ratings, *outputs)
            self.logged = int(setup["logged"][0])
        return written

    def _answer(self, options: np.ndarray) -> np.ndarray:
        """Has the listed options rated. Returns their tables."""
        waiting = np.flatnonzero(self.orders[:, STAGE] == LISTED)
        sizes, seating, me = self.orders[waiting, OPTION], self.games["seating"][waiting], self.games["me"][waiting]
        explodes = self.games["steals_left"][waiting] == 0
        sides = 2 * bot_in(cast(int, seating), cast(int, me.astype(np.uint32))) + explodes  # for all at once
        for chooser in self._choosers:
            asked = np.isin(sides, self._sides[chooser.bot])
            # A model has one function for both actions.
            for own in [asked] if chooser.bot.is_model else [asked & ~explodes, asked & explodes]:
                if own.any():
                    rows = options if own.all() else options[np.repeat(own, sizes)]
                    self._rate(chooser, waiting[own], rows, sizes[own])
        return waiting

    def _rate(self, chooser: UncompiledChooser, tables: np.ndarray, rows: np.ndarray, sizes: np.ndarray) -> None:
        ask = self._ask_model if chooser.bot.is_model else self._ask_function
        with chooser.watched(), without_collecting():
            ratings = ask(chooser, tables, rows, sizes)
        chosen_among = np.where(rows[:, CARD] < 0, rows[:, VICTIM], rows[:, CARD]).astype(int)
        places = np.repeat(tables, sizes), chosen_among
        self._ratings[places] = ratings
        if self.match.watcher.wants_ratings:
            self.games["ratings"][places] = ratings

    def _ask_model(
        self, chooser: UncompiledChooser, tables: np.ndarray, rows: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        try:
            return chooser.rate_rows(rows)
        except Fault as fault:
            # Halving the batch finds a game in which a replay shows the fault.
            if len(tables) > 1:
                ends = sizes.cumsum()
                for half in np.array_split(np.arange(len(tables)), 2):
                    span = slice(ends[half[0]] - sizes[half[0]], ends[half[-1]])
                    self._ask_model(chooser, tables[half], rows[span], sizes[half])
            raise self._failure(tables[0], fault) from None

    def _ask_function(
        self, chooser: UncompiledChooser, tables: np.ndarray, rows: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        games, victims = _some_of(self.games, tables), rows[:, VICTIM].astype(int).tolist()
        cards = None if rows[0, CARD] < 0 else rows[:, CARD].astype(int).tolist()
        try:
            return chooser.rate(Batch(views_of(games), games["score"], victims, cards, sizes.cumsum().tolist()))
        except Fault as fault:
            raise self._failure(tables[chooser.choice], fault) from None

    def _failure(self, table: int, fault: Fault) -> DealFailed:
        deal, game = divmod(int(self.orders[table, NUMBER]), self.match.games_per_deal)
        return DealFailed(deal, fault, game)


def play_paused(
    match: Match, in_python: Collection[int], first: int, count: int, want_rows: bool, stop: np.ndarray
) -> Chunk:
    """Plays a chunk in which these sides play as Python."""
    per_deal = match.games_per_deal
    at_once = min(count, _MOST_BYTES // Build.of(match, pauses=True).layouts()[0].itemsize // per_deal)
    tables = Tables(match, at_once * per_deal, in_python)

    def fill(chunk: Chunk) -> int:
        tables.chunk, tables.logged = chunk, 0
        for done in range(0, count * per_deal, at_once * per_deal):
            games = min(at_once * per_deal, count * per_deal - done)
            tables.begin(slice(games), first * per_deal + done + np.arange(games))
            tables.play_on(stop)
            if not stop[0]:
                tables.count(games, chunk.rows[done : done + games])
        return tables.logged

    return with_room_to_log(match, count, want_rows, fill)._replace(samples=tables.take_samples())
