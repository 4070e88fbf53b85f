"""Answers a designer's six questions about a game in plain sentences, each with its yardstick."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from dosrollos_sim.analysis.measures import DECK_MEASURES, Measure
from dosrollos_sim.game.cards import SYMBOLS
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.effects import effects_in_words
from dosrollos_sim.game.rules import RULES, Rules, spell_value
from dosrollos_sim.words import in_words

_STANDING_OUT = 3  # cards to name


class Yardstick(NamedTuple):
    marks: tuple[float, ...]  # rising
    words: tuple[str, ...]  # for below the first mark, between each two, and above the last

    def judge(self, row: pd.Series, name: str) -> str:
        """Hedges if the interval reaches past a mark."""
        value, low, high = (sum(row[name + end] >= mark for mark in self.marks) for end in ("", "_low", "_high"))
        return self.words[value] + ("" if low == high else " (a close call)")


_SEATS = Yardstick((-0.02, 0.02), ("The last seat is favoured", "It is fair by seat", "The first seat is favoured"))
_SKILL = Yardstick((0.02, 0.1), ("Skill hardly matters", "Skill matters a little", "Skill matters a lot"))
_WAITING = Yardstick((0.5, 0.75), ("There is little waiting", "There is some waiting", "It is mostly waiting"))
_COMEBACKS = Yardstick((0.1,), ("Comebacks are rare", "A player can come back"))


def _in_100(share: float, marks: tuple[float, ...] = ()) -> str:
    """A share that is rounded up to a yardstick's mark must not seem to have reached it."""
    near = "just under" if any(share < mark == round(share, 2) for mark in marks) else "about"
    return f"{near} {share * 100:.0f} in 100" if abs(share) >= 0.005 else "under 1 in 100"


def roughly(value: float, measure: Measure) -> str:
    if measure.unit in ("rate", "pp"):
        return f"{value * 100:.{0 if measure.trifle >= 0.01 else 1}f}{'%' if measure.unit == 'rate' else ' in 100'}"
    return f"{value:,.{0 if value >= 10 and measure.trifle >= 1 else 1}f}"


def answers(row: pd.Series, cards: pd.DataFrame, numbers: pd.DataFrame, pace: float) -> list[str]:
    """Takes one edition's row of the summary, and its cards and numbers at that table size."""
    players, ahead, behind = row["players"], *(("first", "last") if row["seat_gap"] >= 0 else ("last", "first"))
    minutes, longest = (
        f"{rolls * pace / 60:,.{0 if rolls * pace > 150 else 1}f}" for rolls in row[["mean_rolls", "p95_rolls"]]
    )
    return [
        f"A game of {players} takes about {minutes} minutes, at {pace:.2g} seconds a roll. "
        f"19 in 20 end within {longest}.",
        f"{_SEATS.judge(row, 'seat_gap')}: the {ahead} seat's lead over the {behind} is "
        f"{_in_100(abs(row['seat_gap']), _SEATS.marks)} games. Under 2 counts as fair.",
        f"{_SKILL.judge(row, 'skill')}: among players who choose at random, a careful one wins "
        f"{_in_100(row['skill'] + (1 - row['unfinished']) / players)} games, "
        f"where {100 / players:.0f} is a fair share. A gain of 2 to 10 counts as a little.",
        f"{_WAITING.judge(row, 'missed_rolls')}: {_in_100(row['missed_rolls'], _WAITING.marks)} rolls win nothing. "
        f"From 50 to 75 counts as some waiting.{_clogging(numbers)}",
        f"{_COMEBACKS.judge(row, 'comebacks')}: {_in_100(row['comebacks'], _COMEBACKS.marks)} winners were a quarter "
        "of the target behind at halfway. Under 10 counts as rare.",
        _standing_out(cards),
    ]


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
