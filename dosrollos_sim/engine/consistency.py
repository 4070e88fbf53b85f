"""Finds out whether a Python bot's ratings follow from the table alone. If not, its win rate means nothing.

Fresh copies of the bot rate the same choices in two orders and in other processes, and a model rates them in a batch
too. A sound cache or a counter changes no rating, and so passes.
"""

import io
import json
import pickle
import random
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot, Functions
from dosrollos_sim.bots.choosers import UncompiledChooser
from dosrollos_sim.bots.faults import Fault, at_function, reads
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.vetting import real_choices
from dosrollos_sim.errors import BotError
from dosrollos_sim.jit import cache
from dosrollos_sim.jit.fingerprint import Fingerprint
from dosrollos_sim.jit.helper import Helper
from dosrollos_sim.jit.link import Linker, pickled
from dosrollos_sim.kernel.watchers.options_log import rows_of_options
from dosrollos_sim.threads import in_background, result_of

_MOST_CHOICES, _FEWEST_CHOICES, _SECONDS = 300, 30, 0.5
_REPEATS = 100
_PROCESSES_FOR_SETS = 7  # two strings in a set have one order in half of all processes
_lock = threading.Lock()
_found: dict[str, "Habit | None"] = {}

Ratings = dict[int, list[float]]  # by choice; none where the bot failed, which the run itself tells of


class Habit(NamedTuple):
    words: str
    is_harmless: bool = False  # to its win rate


_DRAWS = Habit(
    "draws its own random numbers, so no seed can repeat its games; read table.choice_random or "
    "table.option_random, or seed a generator from them.",
    is_harmless=True,
)
_REMEMBERS = Habit(
    "rates a choice otherwise after other choices, so it keeps state. Games are played many at a time and in no fixed "
    "order: work all out from the table, and key any cache by all that its value depends on."
)
_LOOKS_AROUND = Habit(
    "rates an option otherwise in another batch. A batch holds the choices of many games: fit any scaler beforehand, "
    "or group by game and choice."
)
_VARIES = Habit(
    "rates a choice otherwise in another process. The order of a set of strings does that, and so do hash() and "
    "id(); use sorted() or a list."
)


def habit_of(bot: FrozenBot, match: Match) -> Habit | None:
    """Takes a bot that plays as Python. It is tried in its first match, and the verdict is cached."""
    if bot.version or reads(bot, "input"):
        return None
    key = cache.key_of("habit", bot.code_hash, match.deck.cards, match.rules, match.players)
    with _lock:
        if bot.code_hash not in _found:
            if (stored := cache.fetch(key)) is None:
                cache.store(key, stored := json.dumps(_examine(_Exam(bot.snapshot(), match.snapshot()))).encode())
            _found[bot.code_hash] = (fields := json.loads(stored)) and Habit(*fields)
        return _found[bot.code_hash]


def warnings_about(bots: Iterable[FrozenBot], match: Match) -> list[str]:
    """Returns a sentence about each bot whose games no seed can repeat, and refuses any whose rate would be wrong."""
    habits = {bot: habit for bot in bots if (habit := habit_of(bot, match))}
    for bot, habit in habits.items():
        if not habit.is_harmless:
            where = at_function(bot.functions.steal)
            raise BotError(
                f"bot {bot.label} is refused, as its win rate would mean nothing. It {habit.words}\n  {where}"
            )
    return [f"Bot {bot.label} {habit.words}" for bot, habit in habits.items()]


def _examine(exam: "_Exam") -> Habit | None:
    habit, ratings = _elsewhere(exam._replace(is_alone=True).in_one_process, 1) or exam.in_one_process()
    if habit:
        return habit
    again = partial(exam.ratings, list(ratings))
    uses_sets = reads(exam.bot, "set", "frozenset", "hash", "keys") or _makes_a_set(exam.bot)
    others = (_elsewhere(again, seed) or ratings for seed in range(2, 1 + uses_sets * _PROCESSES_FOR_SETS))
    return _VARIES if _differing(ratings, again()) or any(_differing(ratings, other) for other in others) else None


def _makes_a_set(bot: FrozenBot) -> bool:
    return any(part.startswith(("BUILD_SET", "[\"'")) for part in Fingerprint().parts(bot.functions, []))


def _elsewhere(work: Callable[[], Any], hash_seed: int) -> Any:
    """Returns None if the bot cannot travel to another process."""
    with closing(Helper(quiet=False, environment={"PYTHONHASHSEED": str(hash_seed)})) as helper:
        return result_of(in_background(partial(helper.call, work)))


def _differing(first: Ratings, second: Ratings, rounding: float = 1e-6) -> list[int]:
    """A library may add in another order from one call to the next, so rounding is no difference."""
    both = (n for n in first if first[n] and len(first[n]) == len(second.get(n, ())))
    return [n for n in both if not np.allclose(first[n], second[n], rounding, rounding / 10)]


class _Exam(NamedTuple):
    bot: FrozenBot
    match: Match
    is_alone: bool = False  # in its process, so that nothing but the bot draws from the shared generators

    def _fresh_copy(self) -> UncompiledChooser:
        functions = Functions(*map(Linker(), self.bot.functions))
        with suppress(Exception):  # what cannot be pickled is still copied as far as freezing it goes
            functions = pickle.loads(pickled(functions))
        match = self.match
        return UncompiledChooser(replace(self.bot, functions=functions), match.make_setup(), match.deck, match.rules)

    @property
    def _games(self) -> list[Any]:
        return real_choices(self.match.deck, self.match.rules, self.match.players, _MOST_CHOICES)

    def _each(
        self, chooser: UncompiledChooser, order: Iterable[int], drawn: list[int] | None = None
    ) -> Iterator[tuple[int, list[float]]]:
        """Puts its generators back after each choice, so that chance hides no state. `drawn` gets those choices."""
        setup, games, generators = self.match.make_setup(), self._games, self._generators(chooser.bot)
        states = [one.__getstate__() for one in generators]
        for n in order:
            with _unseen(), suppress(Fault):
                chooser(games[n], setup, 0)
            if drawn is not None and pickle.dumps([one.__getstate__() for one in generators]) != pickle.dumps(states):
                drawn.append(n)
            for one, state in zip(generators, states, strict=True):
                one.__setstate__(state)
            yield n, list(chooser.ratings.values())

    def _generators(self, bot: FrozenBot) -> list[Any]:
        reached = Fingerprint().objects_in(bot.functions) + [random.random, np.random.rand] * self.is_alone
        owners = (getattr(one, "__self__", one) for one in reached)
        kinds = (random.Random, np.random.Generator, np.random.RandomState)
        found = (one for one in owners if isinstance(one, kinds) and not isinstance(one, random.SystemRandom))
        return [getattr(one, "bit_generator", one) for one in found]

    def ratings(self, order: Iterable[int]) -> Ratings:
        return dict(self._each(self._fresh_copy(), order))

    def in_one_process(self) -> tuple[Habit | None, Ratings]:
        chooser, first, drawn = self._fresh_copy(), Ratings(), list[int]()
        deadline = time.monotonic() + _SECONDS
        for n, ratings in self._each(chooser, range(len(self._games)), drawn):
            first[n] = ratings
            if n >= _FEWEST_CHOICES and time.monotonic() > deadline:
                break
        if unrepeatable := _differing(first, self.ratings(first)):  # by chance, or by state that no copy holds
            repeats = {tuple(ratings) for _, ratings in self._each(chooser, unrepeatable[:1] * _REPEATS)}
            return _DRAWS if len(repeats) > 1 else _REMEMBERS, first
        if _differing(first, self.ratings(reversed(first))):
            return _REMEMBERS, first
        if drawn:
            return _DRAWS, first
        if self.bot.is_model and first and _differing(first, self._as_a_batch(len(first)), rounding=1e-4):
            return _LOOKS_AROUND, first
        return None, first

    def _as_a_batch(self, count: int) -> Ratings:
        rows = [rows_of_options(game, self.match.make_setup()) for game in self._games[:count]]
        with _unseen(), suppress(Fault):
            ratings = self._fresh_copy().rate_rows(np.concatenate(rows))
            return dict(enumerate(part.tolist() for part in np.split(ratings, np.cumsum(list(map(len, rows)))[:-1])))
        return {}


@contextmanager
def _unseen() -> Iterator[None]:
    hook, sys.breakpointhook = sys.breakpointhook, type(None)  # which does nothing
    try:
        with redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
            yield
    finally:
        sys.breakpointhook = hook
