"""Does a comparison of two bots survive another deck, or another reading of the rules?"""

import math
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import Estimate, mean_of, regression, z_for
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.finding import BotsLike
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import fill_table
from dosrollos_sim.engine.runner import STRIDE, Job
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.family import SCHEMES, SHARES, plausible_deck
from dosrollos_sim.game.rules import RULINGS, spell_value
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.session import Computing, Session, takes_turns
from dosrollos_sim.runs.study import RowConditions
from dosrollos_sim.studies import stopping
from dosrollos_sim.studies.conditions import Conditions, StudyOfAGame
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.stopping import Question
from dosrollos_sim.words import plural

_AS_GIVEN = "as given"
_SHARES = stopping.shares(growth=1.3, steps=11)
_EARLY_CAUTION = 10  # all the early looks together risk a wrong verdict so many times less often than the last
_GENEROUS = 1.5  # standard errors, by which a gap might still grow
_AMOUNTS = ("size", "mean_points", *(f"{symbol}_share" for symbol in SHARES))


class Robustness(StudyOfAGame, kind="robustness"):
    verdicts: pd.DataFrame
    drivers: pd.DataFrame
    decks: pd.DataFrame

    def _conditions(self, row: dict[str, Any]) -> RowConditions:
        name, _, value = row.get("ruling", "").partition("=")
        deck = f"generated deck {row['deck']}" if "deck" in row else "generated decks"
        return super()._conditions({"deck": deck} | ({name: value} if value else {}))


@public(resumes=Robustness)
def robustness(
    bots: BotsLike = defaults.ROBUSTNESS.bots,
    games: Count | None = None,
    *,
    decks: int = defaults.ROBUSTNESS.decks,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    cancel_luck: bool | None = None,
    **how: Unpack[Computing],
) -> Robustness:
    """Repeats a match of two bots on generated decks, each also with every ruling switched in turn.

    Tables: `verdicts`, `drivers`, `decks`.

    games: for each deck and ruling. By default, until the verdict is settled, and at most as many as match the
        precision of 250,000 with luck left in.
    cancel_luck: whether each game's measured luck is taken off the rates; by default, unless `games` is given.
    decks: how many to generate, 30 or more.
    deck: the one that gives the finding to be tested.

    >>> dr.robustness("greedy,random", games=600, decks=30).verdicts
    """
    named = gather(bots)
    if len(set(named)) != 2:
        raise InputError("name exactly two different bots to compare, such as greedy,leader-hunter.")
    count = values.game_count(defaults.ROBUSTNESS.most if games is None else games)
    given, size = None if games is None else count, values.whole_number(decks, "decks", 30, 2000)
    cancel_luck = games is None if cancel_luck is None else cancel_luck
    seated, game = (
        fill_table(named, players, takes_turns(how)),
        Conditions.read(deck, rules, seed, cancel_luck, takes_a_book=True),
    )
    rulings = {_AS_GIVEN: game.rules}
    for name in RULINGS:
        switched: Any = not getattr(game.rules, name)
        rulings[f"{name}={spell_value(switched)}"] = game.rules._replace(**{name: switched})
    reference = Job.of(game.match(seated), min(values.MAX_GAMES, 8 * count))
    family = [plausible_deck(game.seed, number) for number in range(1, size + 1)]
    jobs = {
        (number, ruling): Job.of(replace(game, deck=member, rules=variant).match(seated), count, number * STRIDE)
        for number, (member, _) in enumerate(family, 1)
        for ruling, variant in rulings.items()
    }
    # The rulings of a deck are compared on the same deals, so they stop together.
    by_deck = [[reference], *([jobs[number, ruling] for ruling in rulings] for number in range(1, size + 1))]
    questions = [
        Question(some, partial(_is_settled, some, some[0].deals, len(jobs), some != [reference])) for some in by_deck
    ]
    settings = game.settings(bots=named, games=given, decks=size, players=len(seated.seats))
    with Session(Robustness, settings, how) as session:
        session.play([reference, *jobs.values()], None if given else stopping.rounds(questions, _SHARES))
        base = Rates(reference.tally, reference.match.line_up).gap(0, 1)
        # Everything is told from the side of whoever is ahead on the given deck.
        ahead, behind = (0, 1) if base.value >= 0 else (1, 0)
        rows = []
        for (number, ruling), job in jobs.items():
            rates = Rates(job.tally, job.match.line_up, len(jobs))
            gap = rates.gap(ahead, behind)
            row = {"deck": number, "ruling": ruling, **family[number - 1][1], "unfinished": rates.unfinished().value}
            verdict = {1: "holds", 0: "too close", -1: "flips"}[gap.sign]
            rows.append(row | gap.columns("gap") | {"verdict": verdict, "games": job.tally.games})
        names = [reference.match.bots[n].label for n in (ahead, behind)]
        about = [
            f"{size} generated decks under {len(rulings)} sets of rulings, "
            f"{'' if given else 'up to '}{plural(count, 'game')} each, at {len(seated.seats)} seats."
        ]
        about.append(f"All generated decks are stand-ins. {game}")
        base = Rates(reference.tally, reference.match.line_up).gap(ahead, behind)
        return session.finish(_report(names, game.deck.name, base, _tables(pd.DataFrame(rows)), about))


def _is_settled(jobs: list[Job], most_deals: int, comparisons: int, needs_a_verdict_only: bool) -> bool:
    """At most, a gap gets as precise as plain counts would make it with all the deals.

    A generated deck stops sooner once more games would not change any verdict. Its gaps go into means over all the
    decks, and decks differ by far more than the noise that is then left.
    """
    for job in jobs:
        gap, plain = (
            Rates(tally, job.match.line_up, comparisons).gap(0, 1)
            for tally in (job.tally, Tally.of(job.tally.without_luck))
        )
        error_at_most = plain.error * math.sqrt(job.done / most_deals)
        is_decided = abs(gap.value) > z_for(_EARLY_CAUTION * comparisons * len(_SHARES)) * gap.error
        stays_close = abs(gap.value) + _GENEROUS * gap.error < z_for(comparisons) * error_at_most
        if gap.error > error_at_most and not (needs_a_verdict_only and (is_decided or stays_close)):
            return False
    return True


def _drivers(cells: pd.DataFrame) -> pd.DataFrame:
    """Features were drawn independently at random, so these are effects and not mere correlations."""
    given = cells[cells["ruling"] == _AS_GIVEN]
    spread = {name: (given[name] - given[name].mean()) / (2 * given[name].std()) for name in _AMOUNTS}
    schemes = {f"points: {scheme}, not {SCHEMES[0]}": given["scheme"] == scheme for scheme in SCHEMES[1:]}
    slopes = regression(np.column_stack([*spread.values(), *schemes.values()]).astype(float), given["gap"].to_numpy())
    effects = dict(zip([*spread, *schemes], slopes, strict=True))
    for ruling, rows in cells[cells["ruling"] != _AS_GIVEN].groupby("ruling", sort=False):
        effects[str(ruling)] = mean_of(rows["gap"].to_numpy() - given["gap"].to_numpy(), len(RULINGS))
    ranked = sorted(effects.items(), key=lambda item: -abs(np.nan_to_num(item[1].value)))
    return pd.DataFrame([{"feature": name, **effect.columns("effect")} for name, effect in ranked])


def _tables(cells: pd.DataFrame) -> dict[str, pd.DataFrame]:
    outcomes = ["holds", "flips", "too close"]
    verdicts = pd.DataFrame(
        {"ruling": ruling, **{word.replace(" ", "_"): int((rows["verdict"] == word).sum()) for word in outcomes}}
        | mean_of(rows["gap"].to_numpy()).columns("mean_gap")
        for ruling, rows in cells.groupby("ruling", sort=False)
    )
    return {"verdicts": verdicts, "drivers": _drivers(cells), "decks": cells}


def _report(names: list[str], deck: str, base: Estimate, tables: dict[str, pd.DataFrame], about: list[str]) -> Report:
    drivers, given = tables["drivers"], tables["verdicts"].iloc[0]
    lead = (
        f"{names[0]} is ahead of {names[1]} by" if base.sign else f"{names[0]} and {names[1]} are too close to call, at"
    )
    finding = [
        f"On {deck}, {lead} {text.percentage_points(base)}.",
        f"On the generated decks, {names[0]} is ahead on {given['holds']}, {names[1]} on {given['flips']}, "
        f"and {given['too_close']} are too close to call.",
    ]
    clear = drivers[(drivers["effect_low"] > 0) | (drivers["effect_high"] < 0)]
    if len(clear):
        effect = text.with_interval(clear.iloc[0, 1:].tolist(), "pp")
        finding.append(
            f"The largest clear driver is '{clear.iloc[0, 0]!s}', "
            f"which moves the lead of {names[0]} by {effect} percentage points."
        )
    else:
        finding.append("No feature of the deck or the rules moves the gap clearly.")
    amount = next(name for name in drivers["feature"] if name in _AMOUNTS)
    sections = [
        Section(
            name="verdicts",
            title="Where it holds and where it flips",
            units={"ruling": "text", "holds": "count", "flips": "count", "too_close": "count", "mean_gap": "pp"},
            note="Counts of decks. The verdicts of all decks and rulings hold together at 95%.",
        ),
        Section(
            name="drivers",
            title=f"What moves the lead of {names[0]} over {names[1]}",
            units={"feature": "text", "effect": "pp"},
            note="For an amount, the effect of going from one standard deviation below the family's mean to one above.",
            chart=Chart(
                kind="intervals",
                x="feature",
                y="effect",
                unit="pp",
                y_label="effect on the lead, in percentage points",
            ),
        ),
        Section(
            name="decks",
            title="Each generated deck",
            units={"deck": "count", "scheme": "text", "size": "count", "mean_points": "number"}
            | dict.fromkeys(_AMOUNTS[2:], "rate")
            | {"gap": "pp", "verdict": "text"},
            where={"ruling": _AS_GIVEN},
            note="The point schemes: rarer totals worth more, "
            "points in proportion to the number, all alike, or scattered.",
            chart=Chart(
                kind="scatter",
                x=amount,
                y="gap",
                unit="pp",
                y_label=f"lead of {names[0]}, pp",
                x_label=amount.replace("_", " "),
                series="scheme",
            ),
            brief=False,
        ),
    ]
    title = f"Does the lead of {names[0]} over {names[1]} survive another deck?"
    return Report(title=title, finding=finding, about=about, tables=tables, sections=sections)
