"""Checks, as a Python bot plays, that its ratings follow from the table alone. If not, its win rate means nothing.

Whoever asks the bot keeps a sample of its real choices. A second instance, with another past, rates those again here.
A sound cache or a counter changes no rating, and so passes. docs/methods.md says how chance is told from state.
"""

import logging
import pickle
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import closing
from functools import partial

import numpy as np

from dosrollos_sim.bots.choosers import THIS_PROCESS, Sample, UncompiledChooser
from dosrollos_sim.bots.faults import Fault, at_function
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.turns import turn
from dosrollos_sim.engine.match import Match
from dosrollos_sim.errors import BotError
from dosrollos_sim.jit.copies import recent
from dosrollos_sim.jit.helper import Helper
from dosrollos_sim.jit.pickling import shared_generators
from dosrollos_sim.threads import in_background, result_of

log = logging.getLogger("dosrollos_sim")

_RENEWED_AT = (4, 16, 64)  # samples; a value that is kept from the first choice could be the same in both by chance
_EARLY, _LATER_EVERY = 16, 32  # the costlier looks are taken at each of the first samples, and then at one in so many
_TWIN_RATINGS = 2000  # choices that two fresh instances must rate alike, before chance is ruled out
_REPEATS = 19  # of a bot that draws; its real rating is then the highest or the lowest by a chance of 1 in 10
_OUTSIDE = 2 / (_REPEATS + 1)
_ENOUGH_EVIDENCE = 1e10  # which chance gives at most once in so many samples
_OTHER_PROCESSES = 7  # two strings in a set have one order in half of all processes

_DRAWS = (
    "draws its own random numbers, so no seed can repeat its games; read table.choice_random or "
    "table.option_random, or seed a generator from them."
)
_ASKS_A_PERSON = "asks for input, so no seed can repeat its games."
_REMEMBERS = (
    "rates a choice otherwise after other choices, so it keeps state. Games are played many at a time and in no fixed "
    "order: work all out from the table, and key any cache by all that its value depends on."
)
_LOOKS_AROUND = (
    "rates an option otherwise in another batch, or after other batches. A batch holds the choices of many games: "
    "keep no state, fit any scaler beforehand, and group by game and choice."
)
_VARIES = (
    "rates a choice otherwise in another process. The order of a set of strings does that, and so does hash(); "
    "use sorted() or a list."
)

_alike_in_all_processes: set[Hashable] = set()  # builds


class Checks:
    """Checks all the bots of one run. `doubts` are sentences about those whose games no seed can repeat."""

    def __init__(self) -> None:
        self.doubts: list[str] = []
        self._checks: dict[Hashable, _Check] = {}

    def rate_again(self, match: Match, samples: Iterable[tuple[int, Sample]]) -> None:
        """Takes samples with the sides that rated them. Raises a BotError if a bot's rate would be wrong."""
        by_bot: dict[FrozenBot, list[Sample]] = defaultdict(list)
        for side, sample in samples:
            by_bot[match.sides[side]].append(sample)
        for bot, own in by_bot.items():
            with turn():
                check = self._check_of(bot, match)
                check.rate_again(own[::-1])
            if check.doubt and (doubt := f"Bot {bot.label} {check.doubt}") not in self.doubts:
                self.doubts.append(doubt)
                log.warning(doubt)

    def _check_of(self, bot: FrozenBot, match: Match) -> "_Check":
        key = bot.copy, *bot.param_values, match.deck, match.rules, match.players
        check = recent(self._checks, key, partial(_Check, bot, match))
        check.match = match
        return check

    def __reduce__(self) -> tuple[object, ...]:
        return Checks, ()


class _InputWanted(BaseException):
    """A second instance must not ask the person again."""


def _refuse_input(*_: object) -> None:
    raise _InputWanted


def _do_nothing(*_: object, **__: object) -> None:
    pass


class _Second:
    """A fresh instance of a bot, which prints nothing and stops in no debugger."""

    def __init__(self, bot: FrozenBot, match: Match) -> None:
        self._bot, self._instance = bot, bot.copy.new_instance()
        self._match: Match | None = None
        for namespace in self._instance.namespaces:
            for name, silent in (("print", _do_nothing), ("breakpoint", _do_nothing), ("input", _refuse_input)):
                vars(namespace).setdefault(name, silent)
        self.sit_at(match)

    def sit_at(self, match: Match) -> None:
        if match is not self._match:
            self._match = match
            self._chooser = UncompiledChooser(self._bot, match.make_setup(), match.deck, match.rules, self._instance)

    def rate(self, sample: Sample) -> np.ndarray:
        try:
            with np.errstate(all="ignore"):
                return np.array(self._chooser.rate_again(sample), float)
        except Fault:  # the first instance did not fail here, so that is a difference too
            return np.full(len(sample.ratings), np.nan)

    def moves_a_generator(self, sample: Sample) -> bool:
        """One that is seeded from the table ends in the same state each time, and so does not count."""
        states = set()
        for _ in range(3):
            self.rate(sample)
            states.add(pickle.dumps([one.__getstate__() for one in self._generators()]))
        return len(states) == 3

    def _generators(self) -> list[object]:
        python, numpy = shared_generators()
        return [python, numpy, *self._instance.generators]


class _Check:
    """Checks one bot, with one set of parameters, at one kind of table."""

    def __init__(self, bot: FrozenBot, match: Match) -> None:
        self._bot, self.match, self.doubt = bot, match, ""
        self._second, self._count, self._evidence = _Second(bot, match), 0, 1.0
        self._early: list[Sample] = []
        # A library may add in another order from one call to the next, so rounding is no difference.
        self._rounding = 1e-4 if bot.is_model else 1e-6

    def rate_again(self, samples: list[Sample]) -> None:
        if self.doubt == _ASKS_A_PERSON:
            return
        self._second.sit_at(self.match)
        try:
            for sample in samples:
                self._take(sample)
        except _InputWanted:
            self.doubt = _ASKS_A_PERSON

    def _take(self, sample: Sample) -> None:
        self._count += 1
        if self._count in _RENEWED_AT:
            self._second = _Second(self._bot, self.match)
        looks_closely = self._count <= _EARLY or self._count % _LATER_EVERY == 0
        if not self.doubt:
            self._expect_the_same(sample, looks_closely)
        elif looks_closely or self._evidence > 1:
            self._weigh(sample)

    def _expect_the_same(self, sample: Sample, looks_closely: bool) -> None:
        differs = self._differ(sample.ratings, self._second.rate(sample))
        # A model is slow to ask, and if it draws, it draws for every batch.
        looks_closely = self._count == 1 if self._bot.is_model else looks_closely
        if ((differs or looks_closely) and self._second.moves_a_generator(sample)) or (
            differs and self._twins_part(sample)
        ):
            self.doubt = _DRAWS
        elif differs:
            raise self._refusal(sample)
        elif self._bot.copy.may_order_text and self._count <= _EARLY:
            self._early.append(sample)
            if self._count == _EARLY:
                self._try_other_processes()

    def _differ(self, first: object, second: np.ndarray) -> bool:
        ratings = np.asarray(first, float)
        return not (ratings == second).all() and not np.allclose(
            ratings, second, self._rounding, self._rounding / 10, equal_nan=True
        )

    def _twins_part(self, sample: Sample) -> bool:
        """Two fresh instances have the same past, so only chance can part them, whatever its source."""
        if self._bot.copy.shares_data:  # there are no two, and a bot that only counts would part from itself
            return False
        twins = [_Second(self._bot, self.match) for _ in range(2)]
        rounds = _TWIN_RATINGS // (len(sample.ratings) + 10) if self._bot.is_model else _TWIN_RATINGS
        return any(self._differ(*(twin.rate(sample) for twin in twins)) for _ in range(max(1, rounds)))

    def _weigh(self, sample: Sample) -> None:
        """Bets that a real rating lies outside the range of the repeats. Against chance alone, the bet is fair."""
        repeats, real = (
            np.array([self._second.rate(sample) for _ in range(_REPEATS)]),
            np.asarray(sample.ratings, float),
        )
        nearest = real.clip(repeats.min(axis=0), repeats.max(axis=0))
        outside = ~np.isclose(real, nearest, self._rounding, self._rounding / 10) & ~np.isnan(nearest)
        self._evidence = max(1.0, self._evidence * (1 + outside.mean() / _OUTSIDE) / 2)
        if self._evidence > _ENOUGH_EVIDENCE:
            raise self._refusal(sample)

    def _try_other_processes(self) -> None:
        if self._bot.build in _alike_in_all_processes:
            return
        for seed in range(1, 1 + _OTHER_PROCESSES):
            with closing(Helper(environment={"PYTHONHASHSEED": str(seed)})) as helper:
                work = partial(_ratings_of, self._bot, self.match, self._early)
                ratings = result_of(in_background(partial(helper.call, work))) or []
            for sample, there in zip(self._early, ratings, strict=False):
                if self._differ(sample.ratings, there):
                    raise self._refusal(sample, _VARIES)
        _alike_in_all_processes.add(self._bot.build)

    def _refusal(self, sample: Sample, cause: str = "") -> BotError:
        if not cause:
            cause = _LOOKS_AROUND if self._bot.is_model else _REMEMBERS
            if sample.process != THIS_PROCESS:
                cause += f" Or else it {_VARIES}"
        where = at_function(self._bot.functions.steal if sample.is_steal else self._bot.functions.explode)
        return BotError(f"bot {self._bot.label} is refused, as its win rate would mean nothing. It {cause}\n  {where}")


def _ratings_of(bot: FrozenBot, match: Match, samples: list[Sample]) -> list[np.ndarray]:
    return list(map(_Second(bot, match).rate, samples))
