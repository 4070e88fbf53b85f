"""The mixed tables of a tournament: who sits at them, and the ranking that follows."""

import itertools
import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import Estimate, Resampled, sum_of_means
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.studies.stopping import is_clear

_MOST_TABLES = 500
_MOST_PLAIN_TABLES = 250  # with luck left in, a seed keeps the tables that its stored runs have


def tables_for(bots: int, size: int, seed: int, cancel_luck: bool) -> list[Sequence[int]]:
    """Returns tables at which every bot sits equally often: all there are or, if those are too many, a sample.

    A sample comes in circles: the bots stand in a random ring, and each row of neighbours is a table.
    """
    most = _MOST_TABLES if cancel_luck else _MOST_PLAIN_TABLES
    if size <= bots and math.comb(bots, size) <= most:
        return list(itertools.combinations(range(bots), size))
    if size % bots == 0:
        return [[seat % bots for seat in range(size)]]
    if size > bots:
        return [
            [*range(bots)] * (size // bots) + [*extra] for extra in itertools.combinations(range(bots), size % bots)
        ]
    random = np.random.default_rng(seed)
    circles = [random.permutation(bots).tolist() for _ in range(max(2, most // bots))]
    return [[circle[(first + n) % bots] for n in range(size)] for circle in circles for first in range(bots)]


class _AllTables:
    """Where every table was played, only the games are left to chance."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._tables = [(Rates(job.tally, job.match.line_up), job.match.labels) for job in jobs]
        self._edges = cache(lambda table, signs: self._tables[table][0].edges(dict(signs)))

    def edge(self, bot: str, comparisons: int) -> Estimate:
        return self._sum_of_edges({bot: 1}, comparisons)

    def lead(self, bot: str, other: str, comparisons: int) -> Estimate:
        return self._sum_of_edges({bot: 1, other: -1}, comparisons)

    def _sum_of_edges(self, signs: dict[str, int], comparisons: int) -> Estimate:
        """Returns a signed sum of bots' mean edges over the tables at which they sit. Tables are independent."""
        tables, parts = sum(next(iter(signs)) in seated for _, seated in self._tables), []
        for table, (_, seated) in enumerate(self._tables):
            if present := tuple((seated.index(bot), sign / tables) for bot, sign in signs.items() if bot in seated):
                parts.append(self._edges(table, present))
        return sum_of_means(parts, comparisons)


class _SampledTables:
    """In a sample, the company that a bot met is left to chance too. The circles are the independent units."""

    def __init__(self, entrants: list[str], jobs: Sequence[Job]) -> None:
        edges = np.full((len(jobs), len(entrants)), np.nan)  # by table and bot
        for table, job in enumerate(jobs):
            rates = Rates(job.tally, job.match.line_up)
            for seat, bot in enumerate(job.match.labels):
                edges[table, entrants.index(bot)] = rates.edge(seat).value
        circle_of = np.arange(len(jobs)) // len(entrants)
        left_out = np.array([_in_average_company(edges[circle_of != circle]) for circle in np.unique(circle_of)])
        games_of_a_bot = sum(job.tally.games for job in jobs) * jobs[0].match.players / len(entrants)
        self._edges = {
            bot: Resampled(float(edge), without, 1 / games_of_a_bot)
            for bot, edge, without in zip(entrants, _in_average_company(edges), left_out.T, strict=True)
        }

    def edge(self, bot: str, comparisons: int) -> Estimate:
        return self._edges[bot].estimate(comparisons)

    def lead(self, bot: str, other: str, comparisons: int) -> Estimate:
        return self._edges[bot].change_from(self._edges[other], comparisons)


def _in_average_company(edges: np.ndarray) -> np.ndarray:
    """Fits a line through each bot's edges against its rivals' strength, and reads it off at average rivals."""
    sits, strengths, found = ~np.isnan(edges), np.nanmean(edges, axis=0), []
    for bot in range(len(strengths)):
        rivals = np.delete(sits[sits[:, bot]], bot, axis=1)
        others = np.delete(strengths, bot)
        line = np.column_stack([np.ones(len(rivals)), rivals @ (others - others.mean())])
        found.append(np.linalg.lstsq(line, edges[sits[:, bot], bot], rcond=1e-9)[0][0])
    return np.array(found)


def _played(entrants: list[str], jobs: Sequence[Job]) -> _AllTables | _SampledTables:
    is_sample = len({frozenset(job.match.labels) for job in jobs}) < math.comb(len(entrants), jobs[0].match.players)
    return _SampledTables(entrants, jobs) if is_sample else _AllTables(jobs)


def is_settled(entrants: list[str], jobs: Sequence[Job]) -> bool:
    """Tells whether the lead between every two bots is clear."""
    played, pairs = _played(entrants, jobs), list(itertools.combinations(entrants, 2))
    return all(is_clear(played.lead(a, b, len(pairs))) for a, b in pairs)


def ranking(entrants: list[str], jobs: list[Job]) -> pd.DataFrame:
    """Takes the jobs that played `tables_for`, in its order."""
    players, pairs = jobs[0].match.players, list(itertools.combinations(entrants, 2))
    played = _played(entrants, jobs)
    beaten_by = dict.fromkeys(entrants, 0)
    for a, b in pairs:
        if sign := played.lead(a, b, len(pairs)).sign:
            beaten_by[b if sign > 0 else a] += 1
    rows = [
        {"players": players, "rank": 1 + beaten_by[bot], "bot": bot} | played.edge(bot, len(entrants)).columns("edge")
        for bot in entrants
    ]
    return pd.DataFrame(rows).sort_values(["rank", "edge"], ascending=[True, False])
