"""Every bot against every other: as a lone invader, and at mixed tables."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.runner import STRIDE, Job
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies import stopping
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.stopping import Question
from dosrollos_sim.studies.strategy import formats, mixed_tables
from dosrollos_sim.words import a_few


class RoundRobin:
    """This is the usual format of a tournament."""

    def __init__(self, bots: list[FrozenBot], sizes: list[int], game: Conditions, games: int | None) -> None:
        self._labels, self._game, self._stops_early = [bot.label for bot in bots], game, games is None
        most, firsts = games or game.plain_worth(defaults.TOURNAMENT.most), itertools.count(0, STRIDE)

        def job(seated: Sequence[FrozenBot], games: int) -> Job:
            return Job.of(game.match(LineUp(tuple(seated))), games, next(firsts))

        self._invasions: list[Job] = []
        self._mixed: list[list[Job]] = []  # by table size
        self.jobs: list[Job] = []
        for size in sizes:
            pairs = itertools.permutations(bots, 2)
            invasions = [job([invader] + [field] * (size - 1), most) for invader, field in pairs]
            tables = mixed_tables.tables_for(len(bots), size, game.seed, game.cancel_luck)
            each = -(-most * len(bots) // len(tables))
            self._mixed.append([job([bots[n] for n in table], each) for table in tables])
            self._invasions += invasions
            self.jobs += invasions + self._mixed[-1]
        if self._stops_early:
            for invasion in self._invasions:  # on the same deals, a field's openings are asked for once
                invasion.first = 0

    def rounds(self) -> Iterator[list[Job]] | None:
        questions = [Question([one], partial(self._is_clear, one)) for one in self._invasions]
        questions += [Question(jobs, partial(mixed_tables.is_settled, self._labels, jobs)) for jobs in self._mixed]
        return stopping.rounds(questions) if self._stops_early else None

    def _is_clear(self, invasion: Job) -> bool:
        return stopping.is_clear(Rates(invasion.tally, invasion.match.line_up, len(self._invasions)).edge(0))

    def report(self) -> Report:
        ranking = pd.concat([mixed_tables.ranking(self._labels, jobs) for jobs in self._mixed], ignore_index=True)
        invasions = _invasions(self._invasions)
        win_rates = formats.win_rates((job.match, Rates(job.tally, job.match.line_up)) for job in self.jobs)
        tables = {"ranking": ranking, "invasions": invasions, "defences": _defences(invasions), "win_rates": win_rates}
        return _report(tables, formats.about(len(self._labels), self._game))


def _invasions(jobs: list[Job]) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for job in jobs:
        rates, (invader, field) = Rates(job.tally, job.match.line_up, len(jobs)), job.match.bots
        row = {"players": job.match.players, "invader": invader.label, "field": field.label, "games": job.tally.games}
        rows.append(row | {"win_rate": rates.of(0).value} | rates.edge(0).columns("edge"))
    return pd.DataFrame(rows)


def _defences(invasions: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (
            size,
            bot,
            ", ".join(cells["invader"][cells["edge_low"] > 0]),
            not (cells["edge_low"] > 0).any(),
            cells["edge_high"].max(),
        )
        for (size, bot), cells in invasions.groupby(["players", "field"], sort=False)
    ]
    frame = pd.DataFrame(rows, columns=["players", "bot", "invaded_by", "holds", "invaders_gain_at_most"])
    return frame.sort_values(["players", "invaders_gain_at_most"], ignore_index=True)


def _report(tables: dict[str, pd.DataFrame], about: list[str]) -> Report:
    ranking, defences, finding = tables["ranking"], tables["defences"], []
    for size, rows in ranking.groupby("players"):
        best = list(rows["bot"][rows["rank"] == 1])
        safe = list(defences["bot"][(defences["players"] == size) & defences["holds"]])
        top = f"{best[0]} is best" if len(best) == 1 else f"{a_few(best)} share first place, too close to call"
        whom = "any of them" if len(safe) > 1 and set(safe) == set(best) else a_few(safe or [""], "or")
        holds = f"no bot was shown to invade {whom}" if safe else "every bot can be invaded"
        finding.append(f"At {size} seats, {top}; {holds}.")
    axis = text.EDGE_AXIS
    sections = [
        Section(
            name="ranking",
            title="Ranking at mixed tables",
            units={"players": "count", "rank": "count", "bot": "text", "edge": "pp"},
            note="A rank is one plus the number of bots that are significantly better. Intervals and ranks are "
            "corrected (Bonferroni) for all the comparisons at one table size.",
            chart=Chart(
                kind="intervals",
                x="bot",
                y="edge",
                unit="pp",
                y_label=axis,
                panel="players",
            ),
        ),
        Section(
            name="invasions",
            title=f"A lone invader's {axis}",
            units={"players": "count", "invader": "text", "field": "text", "win_rate": "rate", "edge": "pp"},
            note="Blue: the invader gains. In brackets: too close to call. The intervals of all cells hold together.",
            chart=Chart(
                kind="heat",
                x="field",
                y="edge",
                unit="pp",
                y_label="the invader",
                x_label="all other seats",
                series="invader",
                panel="players",
            ),
            brief=False,
        ),
        Section(
            name="defences",
            title="Which tables can be invaded",
            units={"players": "count", "bot": "text", "invaders_gain_at_most": "pp", "invaded_by": "text"},
            note="The gain is the highest upper bound of any invader's edge against a table of this bot.",
        ),
    ]
    return Report(title="Tournament", finding=finding, about=about, tables=tables, sections=sections)
