"""The measures of a match. Balance reports, experiments and the search for a deck all take them from this list."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from typing import NamedTuple

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import (
    Estimate,
    Resampled,
    difference,
    length_quantile_estimate,
    share,
    smooth_length_quantile,
)
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.engine.tally import Tally, pooled
from dosrollos_sim.errors import InputError
from dosrollos_sim.reading import values

DEFAULT_PACE = defaults.SHARED.pace  # seconds for a roll, with taking any card that it wins


class Pace(NamedTuple):
    """Holds the seconds that each part of a game takes at a real table."""

    roll: float
    steal: float
    explosion: float
    clearing: float  # of the row, under clear_row_after

    @classmethod
    def of(cls, roll: float) -> "Pace":
        """Guesses the rest from a roll. A steal needs thought, and an explosion a shuffle too."""
        return cls(roll, 2 * roll, 4 * roll, 1.5 * roll)

    def seconds(self, *counts: float) -> float:
        """Takes the number of rolls, steals, explosions and clearings."""
        return sum(each * count for each, count in zip(self, counts, strict=True))

    def __str__(self) -> str:
        roll, steal, explosion, clearing = (f"{each:.{0 if each >= 10 else 1}f}".removesuffix(".0") for each in self)
        actions = f"{steal} for a steal, {explosion} for an explosion and {clearing} to clear the row"
        return f"{roll} seconds for a roll, {actions}"


def read_pace(pace: object) -> float:
    seconds = DEFAULT_PACE if pace is None else values.real_number(pace, "pace")
    if not 0 < seconds <= 3600:
        raise InputError(f"pace is the seconds that a roll takes, such as 8, not {seconds:g}.")
    return seconds


_TRIFLING_ROLLS = 3


class Needs(Enum):
    ANY_GAMES = 1
    TWO_BOTS = 2  # it is about the bots, so a report on a deck leaves it out
    FLOW = 3  # the counts of kernel/watchers/flow.py
    RANDOM_RIVALS = 4  # games of their own, with the first bot alone among random players
    CAREFUL_RIVALS = 5  # games of their own, with champion alone among greedy players
    OWN_FUNCTIONS = 6  # the same games again, with their events handed to a user's functions


class Context(NamedTuple):
    """Holds what a measure may need to know beside the counts."""

    line_up: LineUp[int]
    max_rolls: int
    pace: Pace = Pace.of(DEFAULT_PACE)
    bot: int = 0


Statistic = Callable[[Tally, Context], float]


Interval = Callable[[Tally, Context, int], Estimate]  # the integer is the number of comparisons


class Method(NamedTuple):
    """Says how a measure is worked out."""

    needs: Needs
    value: Statistic
    step: Statistic  # how far one more observation of a kind not yet seen would move it
    interval: Interval | None = None  # where there is a better one than that from batches
    jumps: bool = False  # whether it has steps or corners, so that batches say little of its changes


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    title: str
    meaning: str
    unit: str  # see report/text.py
    trifle: float  # a difference that nobody at the table would notice
    more: str = ""  # what a verdict says of an edition in which it is higher,
    less: str = ""  # or lower; nothing, if another measure says it already
    method: Method

    @property
    def bounds(self) -> tuple[float, float]:
        if self.method.needs is Needs.OWN_FUNCTIONS:
            return -math.inf, math.inf
        return {"rate": (0, 1), "pp": (0 if self.name == "seat_spread" else -1, 1)}.get(self.unit, (0, math.inf))

    @property
    def of_wins(self) -> bool:
        """Tells whether it is about who wins a match's own games, and so gains from cancelling their luck."""
        return self.name in ("win_rate", "gap", "edge", "seat_gap", "seat_spread")

    @property
    def change_unit(self) -> str:
        return "pp" if self.unit in ("rate", "pp") else "change"


class Reading:
    """Holds a measure of one match that was played in batches."""

    def __init__(self, measure: Measure, batches: Sequence[Tally], context: Context) -> None:
        self.measure, self._batches, self._context = measure, batches, context

    @property
    def whole(self) -> Tally:
        return pooled(self._batches)

    @cached_property
    def resampled(self) -> Resampled:
        value, step, context = self.measure.method.value, self.measure.method.step, self._context
        return Resampled.of(lambda tally: value(tally, context), self._batches, lambda tally: step(tally, context))

    def estimate(self, comparisons: int = 1) -> Estimate:
        if self.measure.method.interval:
            return self.measure.method.interval(self.whole, self._context, comparisons)
        return self.resampled.estimate(comparisons).within(*self.measure.bounds)

    def change_from(self, old: "Reading", comparisons: int = 1) -> Estimate:
        if self.measure.method.jumps:
            return difference(self.estimate(comparisons), old.estimate(comparisons))
        least, most = self.measure.bounds
        return self.resampled.change_from(old.resampled, comparisons).within(least - most, most - least)

    def smooth_change_from(self, old: "Reading") -> tuple[float, float]:
        """Returns the change and its standard error, for a search that must see changes of less than a whole roll."""
        change = self.resampled.change_from(old.resampled)
        return change.value, change.error


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def _per_deal(tally: Tally, context: Context) -> float:
    return 1 / tally.deals


def _per_finished_deal(tally: Tally, context: Context) -> float:
    return ratio(tally.games, tally.deals * tally.finished)


def _per_game(count: str) -> Statistic:
    return lambda tally, context: ratio(tally.total(count), tally.finished)


def _in_any_game(count: str, tally: Tally, context: Context) -> float:
    return ratio(tally.total(count), tally.games)


def _mean_rolls_step(tally: Tally, context: Context) -> float:
    return ratio(tally.total("rolls"), tally.finished) * _per_finished_deal(tally, context) / 4


def _minutes(tally: Tally, context: Context) -> float:
    counts = (tally.total(name) for name in ("rolls", "finished_steals", "finished_explosions", "clearings"))
    return ratio(context.pace.seconds(*counts), tally.finished) / 60


def _minutes_step(tally: Tally, context: Context) -> float:
    return _minutes(tally, context) * _per_finished_deal(tally, context) / 4


def _of_rates(needs: Needs, estimate: Callable[[Rates, int], Estimate]) -> Method:
    def interval(tally: Tally, context: Context, comparisons: int) -> Estimate:
        return estimate(Rates(tally, context.line_up, comparisons), context.bot)

    return Method(needs, lambda tally, context: interval(tally, context, 1).value, _per_deal, interval)


def _of_length(level: float) -> Method:
    def interval(tally: Tally, context: Context, comparisons: int) -> Estimate:
        return length_quantile_estimate(tally, level, context.max_rolls, comparisons)

    return Method(
        Needs.ANY_GAMES, lambda tally, _: smooth_length_quantile(tally, level), _per_deal, interval, jumps=True
    )


def _share_of_finished(count: str) -> Method:
    def interval(tally: Tally, context: Context, comparisons: int) -> Estimate:
        deals = math.ceil(tally.finished * tally.deals / tally.games)  # at worst, the games of a deal all end alike
        return share(ratio(tally.total(count) * deals, tally.finished), deals, comparisons)

    return Method(Needs.FLOW, _per_game(count), _per_finished_deal, interval)


def _real_choices(tally: Tally, context: Context) -> float:
    return ratio(tally.total("real_choices"), tally.finished * len(context.line_up.seats))


def _lapsed(tally: Tally) -> int:
    return tally.total("lapsed_steals") + tally.total("lapsed_explosions")


def _actions(tally: Tally) -> int:
    return _lapsed(tally) + tally.total("steals") + tally.total("explosions")


def _per_action(tally: Tally, context: Context) -> float:
    return tally.games / tally.deals / (_actions(tally) or tally.games)


def _lacking(part: str, whole: str) -> Method:
    """Returns the share of the one count that is not in the other."""
    return Method(
        Needs.FLOW,
        value=lambda tally, _: 1 - ratio(tally.total(part), tally.total(whole)),
        step=lambda tally, _: ratio(tally.games, tally.deals * tally.total(whole)),
    )


_ALL = [
    Measure(
        name="win_rate",
        title="Win rate",
        meaning="Of each bot.",
        unit="rate",
        trifle=0.001,
        method=_of_rates(Needs.TWO_BOTS, Rates.of),
    ),
    Measure(
        name="gap",
        title="The first bot's lead over the second",
        meaning="The first bot's win rate less the second's.",
        unit="pp",
        trifle=0.001,
        method=_of_rates(Needs.TWO_BOTS, lambda rates, _: rates.gap(0, 1)),
    ),
    Measure(
        name="edge",
        title="The first bot's edge",
        meaning="The first bot's win rate less the fair rate.",
        unit="pp",
        trifle=0.001,
        method=_of_rates(Needs.TWO_BOTS, Rates.edge),
    ),
    Measure(
        name="minutes",
        title="Mean length, minutes",
        meaning="The rolls, steals, explosions and clearings of a finished game, at the stated pace.",
        unit="number",
        trifle=_TRIFLING_ROLLS * DEFAULT_PACE / 60,
        more="a game takes more minutes",
        less="a game takes fewer minutes",
        method=Method(Needs.FLOW, _minutes, _minutes_step),
    ),
    Measure(
        name="mean_rolls",
        title="Mean length, rolls",
        meaning="Of a finished game.",
        unit="number",
        trifle=_TRIFLING_ROLLS,
        method=Method(Needs.ANY_GAMES, _per_game("rolls"), _mean_rolls_step),
    ),
    Measure(
        name="median_rolls",
        title="Median length, rolls",
        meaning="Half of all finished games end within this.",
        unit="count",
        trifle=3,
        method=_of_length(0.5),
    ),
    Measure(
        name="p95_rolls",
        title="Long game, rolls",
        meaning="19 in 20 finished games end within this.",
        unit="count",
        trifle=5,
        method=_of_length(0.95),
    ),
    Measure(
        name="seat_gap",
        title="First seat's lead over the last",
        meaning="The first seat's win rate less the last's.",
        unit="pp",
        trifle=0.003,
        method=_of_rates(Needs.ANY_GAMES, lambda rates, _: rates.seat_gap()),
    ),
    Measure(
        name="seat_spread",
        title="Best seat's lead over the worst",
        meaning="The best seat's win rate less the worst's. Its interval allows for any two being those by chance.",
        unit="pp",
        trifle=0.003,
        more="the seats are less fair",
        less="the seats are fairer",
        method=_of_rates(Needs.ANY_GAMES, lambda rates, _: rates.seat_spread())._replace(jumps=True),
    ),
    Measure(
        name="skill",
        title="Skill over random play",
        meaning="The bot's win rate, alone among random players, less the fair rate.",
        unit="pp",
        trifle=0.005,
        more="care counts for more",
        less="care counts for less",
        method=_of_rates(Needs.RANDOM_RIVALS, Rates.edge),
    ),
    Measure(
        name="depth",
        title="Depth",
        meaning=(
            "The win rate of champion, alone among greedy players, less the fair rate. A better bot may exist, "
            "so it is a lower bound."
        ),
        unit="pp",
        trifle=0.002,
        more="the game is deeper",
        less="the game is shallower",
        method=_of_rates(Needs.CAREFUL_RIVALS, Rates.edge),
    ),
    Measure(
        name="real_choices",
        title="Real choices for each player",
        meaning="In a game: steals among cards of different points, and explosions among different scores.",
        unit="number",
        trifle=0.1,
        more="each player has more real choices",
        less="each player has fewer real choices",
        method=Method(Needs.FLOW, _real_choices, _per_finished_deal),
    ),
    *(
        Measure(
            name=name,
            title=f"{name.capitalize()} in a game",
            meaning="Those that find a victim.",
            unit="number",
            trifle=trifle,
            more=f"there are more {name}",
            less=f"there are fewer {name}",
            method=Method(Needs.ANY_GAMES, partial(_in_any_game, name), _per_deal),
        )
        for name, trifle in (("steals", 0.3), ("explosions", 0.15))
    ),
    Measure(
        name="lead_changes",
        title="Lead changes in a game",
        meaning="How often someone passes the leader. A tie changes nothing.",
        unit="number",
        trifle=0.3,
        more="the lead changes more often",
        less="the lead changes less often",
        method=Method(Needs.FLOW, _per_game("lead_changes"), _per_finished_deal),
    ),
    Measure(
        name="comebacks",
        title="Comebacks",
        meaning="The winner was a quarter of the target or more behind the halfway leader.",
        unit="rate",
        trifle=0.02,
        more="comebacks are commoner",
        less="comebacks are rarer",
        method=_share_of_finished("comebacks"),
    ),
    Measure(
        name="halfway_leader_wins",
        title="The halfway leader wins",
        meaning="The halfway leader is the first to reach half the target.",
        unit="rate",
        trifle=0.02,
        more="an early lead is safer",
        less="an early lead is less safe",
        method=_share_of_finished("halfway_wins"),
    ),
    Measure(
        name="missed_rolls",
        title="Rolls that miss",
        meaning="Rolls that win no card.",
        unit="rate",
        trifle=0.01,
        more="more rolls miss",
        less="fewer rolls miss",
        method=_lacking("hits", "rolls"),
    ),
    Measure(
        name="empty_turns",
        title="Turns that win nothing",
        meaning="Turns in which every roll misses.",
        unit="rate",
        trifle=0.02,
        more="more turns win nothing",
        less="fewer turns win nothing",
        method=_lacking("lucky_turns", "turns"),
    ),
    Measure(
        name="dead_actions",
        title="Dead actions",
        meaning="Steals and explosions that find no victim.",
        unit="rate",
        trifle=0.02,
        more="more actions find no victim",
        less="fewer actions find no victim",
        method=Method(Needs.FLOW, lambda tally, _: _lapsed(tally) / max(1, _actions(tally)), _per_action),
    ),
    Measure(
        name="unfinished",
        title="Unfinished games",
        meaning="Games that nobody wins.",
        unit="rate",
        trifle=0.002,
        more="more games cannot finish",
        less="fewer games cannot finish",
        method=_of_rates(Needs.ANY_GAMES, lambda rates, _: rates.unfinished()),
    ),
]
MEASURES = {measure.name: measure for measure in _ALL}
DECK_MEASURES = {name: measure for name, measure in MEASURES.items() if measure.method.needs is not Needs.TWO_BOTS}
