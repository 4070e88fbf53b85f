"""Asks a bot from Python: as it is written, or as its machine code."""

import itertools
import math
import numbers
import secrets
import sys
import threading
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dosrollos_sim.bots.faults import Fault, at_function, describe_exception
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.lazy_table import lazy_tables
from dosrollos_sim.bots.lists import read_only_rows
from dosrollos_sim.bots.parameters import as_tuple
from dosrollos_sim.bots.turns import turn
from dosrollos_sim.bots.watchdog import watching
from dosrollos_sim.errors import shown
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.copies import Instance
from dosrollos_sim.jit.link import Linker, plain_function
from dosrollos_sim.jit.machine_code import MachineCode, Raised
from dosrollos_sim.kernel import choices, hooks
from dosrollos_sim.kernel.choices import legal_options
from dosrollos_sim.kernel.records import CAPACITY, capacity_for, capacity_in_words, pack
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers.options_log import FIELDS, rows_of_options
from dosrollos_sim.threads import in_background, result_of

_best_rated = Linker(
    swaps={
        hooks.rate_steal: lambda game, setup, ratings, victim, card: ratings[card],
        hooks.rate_explosion: lambda game, setup, ratings, victim: ratings[victim],
    }
)(choices.best_option)


THIS_PROCESS = secrets.token_hex(4)
_USUAL_TYPES = frozenset((int, float, bool, np.int64, np.float64))
_FIRST_BATCHES = 16  # of a model, which are all sampled, as a short run has no more
_CHOICES_OF_A_BATCH = 32  # at most, in a model's sample
_LONE_CHOICES = 3  # of each of the first batches, which are also rated again alone


class Batch(NamedTuple):
    """Holds some steals, or some explosions: a game for each choice, and all their options in a row."""

    games: Iterable[Game]
    scores: np.ndarray  # a row for each game; nearly every bot reads them, and they are quicker to hand out together
    victims: Sequence[int]
    cards: Sequence[int] | None  # an explosion has none
    ends: Sequence[int]  # of each choice's options

    @classmethod
    def of_one(cls, game: Game, victims: Sequence[int], cards: Sequence[int] | None) -> "Batch":
        game = game.copy()
        return cls([game], np.array([game.score]), victims, cards, [len(victims)])


class Sample(NamedTuple):
    """Holds a real choice with the ratings that it got, for a second instance of the bot to rate again."""

    asked: Any  # the argument of `rate`, or for a model of `rate_rows`
    ratings: Sequence[float]
    is_steal: bool
    process: str


class UncompiledChooser:
    """The kernel calls this as it calls one side of a bot. `ratings` then holds the rating of each option."""

    def __init__(self, bot: FrozenBot, setup: Setup, deck: Deck, rules: Rules, second: Instance | None = None) -> None:
        """With a `second` instance, it asks that in place of the one that plays."""
        self.bot, self._setup, self._deck = bot, setup, deck
        self._instance = second or bot.instance_at(deck, rules, setup.players)
        self._samples: list[Sample] = []
        if second or bot.version:
            self._instance.next_sample = math.inf
        self.ratings: dict[int, float] = {}
        self.choice = 0  # the one of a batch that `rate` has come to, and so the one that any fault is in
        self._steal, self._explode, self._prepare = map(plain_function, self._instance.value)
        self._new_table = lazy_tables(setup, deck, rules, as_tuple(bot.params))

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        options, self.ratings = choices.legal_options(game, setup), {}
        if not options:
            return choices.NO_OPTION
        with self.watched():
            if self.bot.is_model:
                ratings = self.rate_rows(rows_of_options(game, setup))
            elif game.steals_left:
                ratings = self.rate(Batch.of_one(game, [game.owner[card] for card in options], options))
            else:
                ratings = self.rate(Batch.of_one(game, options, None))
        self.ratings = dict(zip(options, ratings.tolist(), strict=True))
        return _best_rated(game, setup, self.ratings)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Surrounds any calls of `rate` and `rate_rows`."""
        thread = threading.get_ident()
        with nullcontext() if self.bot.version else turn():  # noqa: SIM117
            with watching(lambda: None if _in_debugger(thread) else (self.bot.label, self._instance.calls)):
                yield

    def take_samples(self, side: int) -> list[tuple[int, Sample]]:
        samples, self._samples = self._samples, []
        return [(side, sample) for sample in samples]

    def _gap(self) -> int:
        """Returns the calls up to the next sample. Of n calls, that makes 2√n to 4√n samples, or for a model √n."""
        root = math.isqrt(self._instance.calls)
        if self.bot.is_model:
            return 1 if self._instance.calls < _FIRST_BATCHES else 1 + 2 * root
        return max(1 + root // 2, root - 16)  # a short run is sampled more closely

    def _keep(self, asked: Batch | np.ndarray, ratings: Sequence[float], is_steal: bool) -> None:
        self._samples.append(Sample(asked, ratings, is_steal, THIS_PROCESS))
        self._instance.next_sample = self._instance.calls + self._gap()

    def rate_again(self, sample: Sample) -> Any:
        with self.watched():
            return self.rate_rows(sample.asked) if self.bot.is_model else self.rate(sample.asked)

    def rate(self, batch: Batch) -> np.ndarray:
        """Returns a rating for each option. What the bot gives is checked once for the batch, which is much quicker."""
        games, scores, victims, cards, ends = batch
        instance, deck, starts = self._instance, self._setup.deck_cards, [0, *ends[:-1]]
        prepare, rate_option = self._prepare, self._explode if cards is None else self._steal
        given: list[Any] = []
        each_choice = zip(games, read_only_rows(scores[:, : self._setup.players]), starts, ends, strict=True)
        for self.choice, (game, score, first, end) in enumerate(each_choice):
            instance.calls += 1
            table, function = self._new_table(), prepare
            fields = table.__dict__
            fields["_game"], fields["score"] = game, score
            try:
                if prepare:
                    fields["prepared"] = prepare(table)
                function = rate_option
                if cards is None:
                    for victim in victims[first:end]:
                        fields["option"] = victim
                        given.append(rate_option(table, victim))
                else:
                    for n in range(first, end):
                        fields["option"] = card = cards[n]
                        given.append(rate_option(table, victims[n], deck[card]))
            except (Exception, SystemExit) as error:
                raise self._fault(error, function) from error
            if instance.calls >= instance.next_sample:
                choice = Batch.of_one(game, victims[first:end], cards and cards[first:end])
                self._keep(choice, self._as_numbers(given[first:end], rate_option), cards is not None)
        ratings = _quickly_as_numbers(given, np.diff([0, *ends])) if len(ends) > 1 else None
        if ratings is None:
            ratings = np.empty(len(given))
            for self.choice, (first, end) in enumerate(zip(starts, ends, strict=True)):
                ratings[first:end] = self._as_numbers(given[first:end], rate_option)
        return ratings

    def rate_rows(self, log: np.ndarray) -> np.ndarray:
        """Has a model rate the logged options of any number of choices."""
        import pandas as pd

        from dosrollos_sim.bots.options_frame import options_frame

        self._instance.calls += 1
        bots = pd.Categorical.from_codes(np.zeros(len(log), np.int8), pd.Index([self.bot.label]))
        options = options_frame(log, self._setup, self._deck, bots, wide=True)
        try:
            given = self._steal(options)
        except (Exception, SystemExit) as error:
            raise self._fault(error, self._steal) from error
        # A Series that still has the rows' own index may have been sorted or grouped. One from a lookup has another.
        if isinstance(given, pd.Series) and given.index.name is None and given.index.is_unique:
            given = given.sort_index() if given.index.isin(range(len(log))).all() else given
        try:
            if np.iscomplexobj(given):
                raise self._returned("complex numbers", self._steal)
            ratings = np.asarray(given, float)
        except (TypeError, ValueError):
            raise self._returned(shown(given), self._steal) from None
        if given is None or ratings.shape not in ((len(log),), (len(log), 1)):
            raise self._returned(
                "nothing" if given is None else f"the shape {ratings.shape} for {len(log)} rows", self._steal
            )
        if np.isnan(ratings).any():
            raise self._returned("NaN", self._steal)
        if self._instance.calls >= self._instance.next_sample:
            for rows in _sampled_rows(log, self._instance.calls):
                self._keep(log[rows].copy(), ratings.ravel()[rows].tolist(), True)
        return ratings.ravel()

    def _as_numbers(self, given: list[Any], function: Callable[..., Any]) -> list[float]:
        """Takes what the bot gave for one choice.

        Tuples are compared as Python compares them, and each is rated by its place among the choice's, from 0.
        """
        are_tuples = all(isinstance(rating, tuple) for rating in given)
        for part in itertools.chain.from_iterable(given) if are_tuples else given:
            if not isinstance(part, numbers.Real | np.bool_) and not (are_tuples and isinstance(part, tuple | str)):
                raise self._returned("nothing" if part is None else shown(part), function)
            if part != part:
                raise self._returned("NaN", function)
        if not are_tuples:
            return [_as_float(rating) for rating in given]
        try:
            places = {rating: place for place, rating in enumerate(sorted(set(given)))}
        except TypeError:
            raise self._returned("tuples that cannot be compared", function) from None
        return [places[rating] for rating in given]

    def _returned(self, what: str, function: Callable[..., Any]) -> Fault:
        role = "rate" if self.bot.is_model else "steal" if function is self._steal else "explode"
        fix = "a number for each row" if self.bot.is_model else "a number, or a tuple for every option"
        return Fault(self.bot.label, f"{role} returned {what}; it must return {fix}", at_function(function))

    def _fault(self, error: BaseException, function: Callable[..., Any]) -> BaseException:
        if isinstance(error, BdbQuit):
            return KeyboardInterrupt()
        where, what = describe_exception(error)
        return Fault(self.bot.label, what, where or at_function(function))


def _as_float(rating: Any) -> float:
    try:
        return float(rating)
    except OverflowError:
        return math.inf if rating > 0 else -math.inf


def _quickly_as_numbers(given: list[Any], sizes: np.ndarray) -> np.ndarray | None:
    """Does for choices of these sizes what `_as_numbers` does for one. Returns None for anything unusual."""
    are_tuples = type(given[0]) is tuple and set(map(type, given)) == {tuple} and len(set(map(len, given))) == 1
    parts = list(itertools.chain.from_iterable(given)) if are_tuples else given
    if not _USUAL_TYPES.issuperset(map(type, parts)):
        return None
    try:
        values = np.array(parts, float)
    except OverflowError:
        return None
    if not are_tuples:
        return None if np.isnan(values).any() else values
    if not (np.isinf(values) | (abs(values) < 2**53)).all():  # larger whole numbers were rounded
        return None
    return _places_in_choices(values.reshape(len(given), len(given[0])), sizes)


def _places_in_choices(tuples: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Takes a row for each option. Equal rows of a choice get the same place, and the next higher gets one more."""
    keys = np.column_stack([np.arange(len(sizes)).repeat(sizes), tuples])
    order = np.lexsort(keys.T[::-1])
    is_higher = (keys[order[1:]] != keys[order[:-1]]).any(axis=1)
    place_in_batch = np.concatenate([[0], is_higher.cumsum()])
    firsts = sizes.cumsum() - sizes
    places = np.empty(len(tuples))
    places[order] = place_in_batch - place_in_batch[firsts].repeat(sizes)
    return places


def _sampled_rows(log: np.ndarray, batch: int) -> list[slice]:
    """Returns some choices of a model's batch. One choice alone is the least like the batch that it was in."""
    names = log[:, : FIELDS.index("choice") + 1]  # which are alike in all rows of a choice
    bounds = [0, *(np.flatnonzero((names[1:] != names[:-1]).any(axis=1)) + 1).tolist(), len(log)]
    count = len(bounds) - 1
    first = slice(bounds[min(count, 1 if batch % 2 else _CHOICES_OF_A_BATCH)])
    if batch > _FIRST_BATCHES:
        return [first]
    later = {count * n // (_LONE_CHOICES + 1) for n in range(1, _LONE_CHOICES + 1)} - {0}
    return [first, *(slice(bounds[n], bounds[n + 1]) for n in sorted(later))]


def _in_debugger(thread: int) -> bool:
    frames = traceback.walk_stack(sys._current_frames().get(thread))
    return any(frame.f_globals.get("__name__") in ("bdb", "pdb") for frame, _ in frames)


def _compile(bot: FrozenBot, capacity: int) -> MachineCode:
    from dosrollos_sim.bots.compile.chooser import compile_chooser

    try:
        return compile_chooser(bot, capacity)
    except Fault as fault:
        return MachineCode(b"", [], refusal=f"{fault.what}: {fault.where}".removesuffix(": "))


def bot_piece(bot: FrozenBot, capacity: int) -> loading.Piece:
    what = f"the bot {bot.name}{capacity_in_words(capacity)}"
    return loading.Piece(what, ("bot", bot.build, capacity), partial(_compile, bot, capacity))


class CompiledChooser(UncompiledChooser):
    """Lets the uncompiled kernel ask a compiled bot, so that a replay shows the very ratings of the run."""

    def __init__(self, bot: FrozenBot, setup: Setup, deck: Deck, rules: Rules) -> None:
        super().__init__(bot, setup, deck, rules)
        self._capacity = capacity_for(len(deck))
        (self._code,) = loading.load([bot_piece(bot, self._capacity)])
        self._packed = pack(setup, self._capacity)

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        try:
            return self.ask_machine_code(game, bot)
        except Raised:  # as in a run, Python then gives the answer, or the fault with its line
            return super().__call__(game, setup, bot)

    def ask_machine_code(self, game: Game, bot: int) -> int:
        ratings = np.zeros(CAPACITY)
        arguments = pack(game, self._capacity, remembers=True), self._packed, bot, ratings
        with watching(lambda: (self.bot.label, None)):
            picked = result_of(in_background(lambda: self._code.call(*arguments)))  # where Ctrl-C need not wait
        self.ratings = {option: float(ratings[option]) for option in legal_options(game, self._setup)}
        return picked
