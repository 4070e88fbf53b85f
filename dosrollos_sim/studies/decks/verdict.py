"""Answers a designer's questions about a game in plain sentences, each with its yardstick."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from dosrollos_sim.analysis.measures import DECK_MEASURES, Measure, Pace
from dosrollos_sim.game.cards import SYMBOLS, effects_in_words
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import RULES, Rules, spell_value
from dosrollos_sim.words import in_words

_STANDING_OUT = 3  # cards to name


class Yardstick(NamedTuple):
    """Parts a measure into bands: below the first mark, between each two, and from the last on."""

    name: str  # of the measure
    title: str
    marks: tuple[float, ...] = ()  # rising
    bands: tuple[str, ...] = ()
    headlines: tuple[str, ...] = ()  # for each band

    def band_of(self, value: float) -> int:
        return sum(value >= mark for mark in self.marks)

    def judge(self, row: pd.Series, figures: str, headline: str = "") -> str:
        """Returns the band's headline, hedged if the interval reaches into another, the figures, and the band."""
        band, low, high = (self.band_of(row[self.name + end]) for end in ("", "_low", "_high"))
        if high - low > 1:
            return f"Too few games were played to judge {self.title.partition(':')[0].lower()}."
        ends = [f"{100 * mark:g}" for mark in self.marks[max(0, band - 1) : band + 1]]
        if len(ends) == 2:
            span = f"From {ends[0]} to {ends[1]}"
        else:
            span = f"{ends[0]} or more" if band else f"Under {ends[0]}"
        hedge = "" if low == high else " (a close call)"
        return f"{headline or self.headlines[band]}{hedge}: {figures}. {span} counts as {self.bands[band]}."


_LENGTH = Yardstick("minutes", "Minutes a game")
_SEATS = Yardstick(
    "seat_spread", "Best seat's lead over the worst, in 100", (0.02,), ("fair", "unfair"), ("It is fair by seat", "")
)
CARE = Yardstick(
    "skill",
    "Care: gain among random players, in 100",
    (0.02, 0.1),
    ("hardly", "a little", "a lot"),
    ("Care hardly matters", "Care matters a little", "Care matters a lot"),
)
_DEPTH = Yardstick(
    "depth",
    "Depth: gain among careful players, in 100",
    (0.002, 0.02),
    ("none", "a little", "deep"),
    ("There is no depth", "There is a little depth", "It is deep"),
)
_WAITING = Yardstick(
    "missed_rolls",
    "Waiting: rolls that miss, in 100",
    (0.5, 0.75),
    ("little", "some", "mostly waiting"),
    ("There is little waiting", "There is some waiting", "It is mostly waiting"),
)
_COMEBACKS = Yardstick(
    "comebacks", "Comebacks, in 100", (0.1,), ("rare", "common"), ("Comebacks are rare", "A player can come back")
)


def judged(summary: pd.DataFrame) -> pd.DataFrame:
    """Returns each edition's figure for each measure that the verdict judges, with that measure's bands."""
    return pd.DataFrame(
        {"deck": row["deck"], "players": row["players"], "measure": one.name, "title": one.title, "name": one.name}
        | {f"value{end}": row[one.name + end] for end in ("", "_low", "_high")}
        | {"unit": DECK_MEASURES[one.name].unit, "marks": ", ".join(map(str, one.marks)), "bands": ", ".join(one.bands)}
        for one in (_LENGTH, _SEATS, CARE, _DEPTH, _WAITING, _COMEBACKS)
        for _, row in summary.iterrows()
    )


def _in_100(share: float, marks: tuple[float, ...] = ()) -> str:
    """A share that is rounded up to a yardstick's mark must not seem to have reached it."""
    near = "just under" if any(share < mark == round(share, 2) for mark in marks) else "about"
    return f"{near} {share * 100:.0f} in 100" if abs(share) >= 0.005 else "under 1 in 100"


def roughly(value: float, measure: Measure) -> str:
    if measure.unit in ("rate", "pp"):
        return f"{value * 100:.{0 if measure.trifle >= 0.01 else 1}f}{'%' if measure.unit == 'rate' else ' in 100'}"
    return f"{value:,.{0 if value >= 10 and measure.trifle >= 1 else 1}f}"


def answers(row: pd.Series, pace: Pace, cards: pd.DataFrame, numbers: pd.DataFrame, seats: pd.DataFrame) -> list[str]:
    """Takes one edition's row of the summary, and its cards, numbers and seats at that table size."""
    players, long_game = row["players"], row["minutes"] * row["p95_rolls"] / row["mean_rolls"]
    usual, long = (f"{minutes:,.{0 if minutes > 2.5 else 1}f}" for minutes in (row["minutes"], long_game))
    care = (
        f"among players who choose at random, a careful one wins "
        f"{_in_100(row['skill'] + (1 - row['unfinished']) / players)} games, where {100 / players:.0f} is a fair "
        f"share: a gain of {_tenths(row['skill'], CARE.marks)}"
    )
    depth = f"among careful players, champion gains {_tenths(row['depth'], _DEPTH.marks)} in 100 games"
    behind = f"{_in_100(row['comebacks'], _COMEBACKS.marks)} winners were a quarter of the target behind at halfway"
    return [
        f"A game of {players} takes about {usual} minutes, and 19 in 20 end within {long}. That allows {pace}.",
        _by_seat(row, seats),
        CARE.judge(row, care),
        _DEPTH.judge(row, depth),
        _WAITING.judge(row, f"{_in_100(row['missed_rolls'], _WAITING.marks)} rolls win nothing") + _clogging(numbers),
        _COMEBACKS.judge(row, behind),
        _standing_out(cards),
    ]


def _tenths(gain: float, marks: tuple[float, ...]) -> str:
    near = "just under " if any(gain < mark == round(gain, 3) for mark in marks) else ""
    return f"{near}{100 * gain:.1f}" if gain >= 0.0005 else "next to nothing"


def _by_seat(row: pd.Series, seats: pd.DataFrame) -> str:
    """Chance alone makes some seat the best, so none is called favoured unless its lead is surely above 0."""
    spread = row["seat_spread"]
    if row["seat_spread_low"] <= 0 and _SEATS.band_of(max(spread, row["seat_spread_high"] / 2)):
        return "Too few games were played to tell whether it is fair by seat."
    figures = f"the best seat's lead over the worst is {_in_100(spread, _SEATS.marks)} games"
    if not _SEATS.band_of(spread):
        return _SEATS.judge(row, figures)
    best, last = seats["seat"][seats["win_rate"] >= seats["win_rate"].max() - spread / 4].tolist(), len(seats)
    names: dict[tuple[int, ...], str] = {(1,): "The first seat", (last,): "The last seat"}
    if last > 2:
        names[tuple(range(2, last))] = "The middle seat" if last == 3 else "The middle seats"
    noun, verb = ("Seats", "are") if len(best) > 1 else ("Seat", "is")
    who = names.get(tuple(best), f"{noun} {in_words(best)}")
    return _SEATS.judge(row, figures, f"{who} {verb} favoured")


def _clogging(numbers: pd.DataFrame) -> str:
    slowest = numbers["rolls_in_row_low"].max()
    clogging, others = (
        numbers["number"][mask]
        for mask in (numbers["rolls_in_row_high"] >= slowest, numbers["rolls_in_row_high"] < slowest)
    )
    if others.empty or len(clogging) > _STANDING_OUT:
        return ""
    return f" The {in_words([f'{number}s' for number in clogging])} clog the row most."


def _standing_out(cards: pd.DataFrame) -> str:
    known = cards.dropna(subset="effect")
    if known.empty:
        return "Too few cards were won to compare them."
    usual, apart = known["effect"].median(), known[known["outlier"] != ""]
    named = (
        apart.loc[(apart["effect"] - usual).abs().nlargest(_STANDING_OUT).index]
        if len(apart)
        else known.nlargest(2, "effect")
    )
    listed = in_words(
        [f"{words} ({effect * 100:+.0f})" for words, effect in zip(named["words"], named["effect"], strict=True)]
    )
    opening = (
        f"Standing out: {listed}."
        if len(apart)
        else f"No wide gap parts any card from the rest; the strongest are {listed}."
    )
    middling = f"{usual * 100:+.0f} for a middling card"
    return f"{opening} That is what winning one adds to a player's wins in 100 games, against {middling}."


def _spelt(rule: str, value: object) -> str:
    return "never" if (rule, value) == ("clear_row_after", 0) else spell_value(value)


def _book_of(rules: Rules) -> object:
    return rules.book and rules.book.identity


def what_changed(old: Deck, old_rules: Rules, new: Deck, new_rules: Rules) -> list[str]:
    before, after = old.symbol_counts, new.symbol_counts
    effects = {name: one.effect for name, one in SYMBOLS.items()}
    effects |= {name: effects_in_words(one) for name, one in new.own_symbols}
    gone, added = (Counter(a.cards) - Counter(b.cards) for a, b in ((old, new), (new, old)))
    changes = {
        "Changed cards": [f"{gone.total()} out and {added.total()} in, of {len(new)}"] if gone or added else [],
        "Changed rules": [
            f"{name} goes from {_spelt(name, then)} to {_spelt(name, now)} ({RULES[name].meaning})"
            for name, then, now in zip(Rules._fields, old_rules, new_rules, strict=True)
            if then != now
        ],
        "The rulebook": [f"{new_rules.book or 'the sheet'} in place of {old_rules.book or 'the sheet'}"]
        if _book_of(old_rules) != _book_of(new_rules)
        else [],
        "No longer on any card": [name for name, count in before.items() if count and not after.get(name)],
        "New symbols": [f"{name} ({effects[name]})" for name, count in after.items() if count and not before.get(name)],
        "Symbols that now do something else": [
            name for name, now in new.own_symbols if dict(old.own_symbols).get(name, now) != now
        ],
    }
    return [f"{what}: {in_words(names)}." for what, names in changes.items() if names]


def moved(changes: dict[str, tuple[float, float]]) -> str:
    """Takes the old and new value of each measure that clearly moved. Names those that moved most, in trifles."""
    measures = [DECK_MEASURES[name] for name in changes if DECK_MEASURES[name].more]
    measures.sort(key=lambda one: -abs(changes[one.name][1] - changes[one.name][0]) / one.trifle)
    parts = [
        f"{one.more if new > old else one.less} ({roughly(new, one)} against {roughly(old, one)})"
        for one in measures[:4]
        for old, new in [changes[one.name]]
    ]
    return in_words(parts) if parts else ""


def is_noticeable(measure: Measure, low: float, high: float) -> bool:
    """Tells whether a change with this interval is surely real, and not surely a trifle."""
    return (low > 0 or high < 0) and max(-low, high) >= measure.trifle
