"""Plays every way to fill a table from some bots, and asks who would survive in a population of them."""

import itertools
import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.dynamics import tables_of
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.analysis.survival import ALIVE, Survival
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.runner import STRIDE, Job
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.errors import InputError, option
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies import stopping
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.stopping import Question
from dosrollos_sim.studies.strategy import formats
from dosrollos_sim.words import in_words

MOST_TABLES = 500


class Population:
    """This format of a tournament plays each table on deals of its own, so that their errors are independent."""

    def __init__(self, bots: list[FrozenBot], sizes: list[int], game: Conditions, games: int | None) -> None:
        if len(sizes) > 1:
            raise InputError("a population plays at tables of one size; give players one number.")
        (self._seats,), self._labels, self._game = sizes, [bot.label for bot in bots], game
        if (count := _tables_for(len(bots), self._seats)) > MOST_TABLES:
            most = max(n for n in range(len(bots)) if _tables_for(n, self._seats) <= MOST_TABLES)
            raise InputError(
                f"{len(bots)} bots can fill {self._seats} seats in {count:,} ways, and the limit is {MOST_TABLES}; "
                f"name {most} bots or fewer, as with {option('bots', 'greedy,expert,revenge')}."
            )
        self._tables, self._stops_early = tables_of(len(bots), self._seats), games is None
        most = games or game.plain_worth(defaults.TOURNAMENT.most)
        self.jobs = [
            Job.of(game.match(LineUp(tuple(bots[bot] for bot in table))), most, n * STRIDE)
            for n, table in enumerate(self._tables)
        ]

    def rounds(self) -> Iterator[list[Job]] | None:
        questions = [Question([job], partial(_is_settled, job)) for job in self.jobs]
        return stopping.rounds(questions) if self._stops_early else None

    def _payoffs(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns each seat's win rate as [table, bot], and each table's covariances."""
        bots = len(self._labels)
        payoffs, covariances = np.zeros((len(self.jobs), bots)), np.zeros((len(self.jobs), bots, bots))
        for n, job in enumerate(self.jobs):
            rates, seated = Rates(job.tally, job.match.line_up), list(map(self._labels.index, job.match.labels))
            payoffs[n, seated] = [rates.of(bot).value for bot in range(len(seated))]
            covariances[n][np.ix_(seated, seated)] = rates.covariances()
        return payoffs, covariances

    def report(self) -> Report:
        payoffs, covariances = self._payoffs()
        # In these units a fair share is 1, so a bot that wins twice as often grows e-fold in a generation.
        survival = Survival(self._seats * payoffs, self._seats**2 * covariances, self._seats, self._game.seed)
        played = formats.win_rates((job.match, Rates(job.tally, job.match.line_up)) for job in self.jobs)
        spelt = [", ".join(self._labels[bot] for bot in table) for table in self._tables]
        tables = {
            "population": self._shares_in_time(survival),
            "equilibria": self._equilibria(survival),
            "payoffs": played.assign(line_up=[spelt[table - 1] for table in played["table"]]),
        }
        about = [f"{len(self._labels)} bots at all {len(self.jobs)} tables of {self._seats} seats.", str(self._game)]
        said = finding(survival, self._labels)
        return Report(title="Who survives", finding=said, about=about, tables=tables, sections=_SECTIONS)

    def _shares_in_time(self, survival: Survival) -> pd.DataFrame:
        low, high = np.quantile(survival.paths[:, 1:], [0.025, 0.975], axis=1)
        shares = survival.paths[:, 0]
        return pd.DataFrame(
            {"generation": float(time), "bot": label, "share": shares[n, bot]}
            | {"share_low": min(low[n, bot], shares[n, bot]), "share_high": max(high[n, bot], shares[n, bot])}
            for n, time in enumerate(survival.times)
            for bot, label in enumerate(self._labels)
        )

    def _equilibria(self, survival: Survival) -> pd.DataFrame:
        return pd.DataFrame(
            {"equilibrium": n, "bot": label, "share": fate.shares[bot], "rests": fate.rests}
            | {
                "starts": starts,
                "most_gain": gain / self._seats,
                "survives": survival.pooled(fate.shares)[bot] >= ALIVE,
            }
            | {"tied_with": ", ".join(self._labels[other] for other in survival.group_of(bot) if other != bot)}
            for n, (fate, starts, gain) in enumerate(survival.equilibria(), 1)
            for bot, label in enumerate(self._labels)
        )


def _tables_for(bots: int, seats: int) -> int:
    return math.comb(bots + seats - 1, seats)


def _is_settled(job: Job) -> bool:
    """At a table of one bot, only the share of games that are won at all is in doubt."""
    rates = Rates(job.tally, job.match.line_up, MAX_PLAYERS)
    pairs = list(itertools.combinations(range(len(job.match.bots)), 2))
    if not pairs:
        return job.tally.unfinished == 0
    return all(stopping.is_clear(rates.gap(*pair)) for pair in pairs) and stopping.reach(rates.of(0)) < 0.003


def finding(survival: Survival, labels: list[str]) -> list[str]:
    holds = f"That outcome holds in {round(100 * survival.holds)} of 100 resamples of the payoffs."
    if not survival.fate.rests:
        return ["From equal shares, the population never comes to rest: the bots keep replacing each other.", holds]
    groups = [[labels[bot] for bot in group] for group in survival.groups]
    names = [group[0] if len(group) == 1 else f"{in_words(group, 'or')}" for group in groups]
    if len(groups) > 1:
        parts = [
            f"{survival.fate.shares[group].sum():.0%} {name}"
            for group, name in zip(survival.groups, names, strict=True)
        ]
        outcome = f"From equal shares, the population settles at a mixture: {in_words(parts)}."
    elif len(groups[0]) == len(labels):
        return [f"These games cannot part {in_words(groups[0])}, so none is shown to drive out another."]
    elif len(groups[0]) > 1:
        outcome = f"From equal shares, all but {in_words(groups[0])} die out."
    else:
        outcome = f"From equal shares, {names[0]} takes over, and the others die out."
    unparted = [f"These games cannot part {in_words(group)}." for group in groups if len(group) > 1]
    return [outcome, *unparted, holds]


_SECTIONS = [
    Section(
        name="population",
        title="Each bot's share of the population",
        note="Tables are drawn at random, and a bot's share grows with its wins. A band holds 95 of 100 resamples.",
        chart=Chart(
            kind="bands",
            x="generation",
            y="share",
            unit="rate",
            x_label="generations, on a logarithmic scale",
            y_label="share of the population, %",
            series="bot",
        ),
    ),
    Section(
        name="equilibria",
        title="Where populations come to rest, from 100 random starts",
        where={"survives": True},
        units={
            "equilibrium": "count",
            "bot": "text",
            "tied_with": "text",
            "share": "rate",
            "starts": "rate",
            "rests": "text",
            "most_gain": "pp",
        },
        note="The most gain is the edge of whichever bot would do best there. Where shares never rest, they are means.",
    ),
]
