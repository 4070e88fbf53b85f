"""Every bot against every other: as a lone invader, and at mixed tables."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.analysis.intervals import Estimate, contrast, independent_sum
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.bot import Player
from dosrollos_sim.bots.finding import BotsLike, available_bots, gather
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck_files import DeckLike, read_deck
from dosrollos_sim.game.rules import RulesLike, make_rules, player_counts
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Chart, Report, Section
from dosrollos_sim.studies.session import STRIDE, Delivery, Session
from dosrollos_sim.studies.study import Study

_MAX_TABLES = 250


def tournament(
    bots: BotsLike | None = None,
    games: float | str = 1_000_000,
    *,
    players: int | Iterable[int] | str = 4,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    **delivery: Unpack[Delivery],
) -> Study:
    """Ranks the bots (by default all) at each table size. Tables: `ranking`, `invasions`, `defences`.

    Each invasion gets `games` games, and the mixed tables of one size share `games` for each bot.
    """
    entrants = list(dict.fromkeys(gather(list(available_bots()) if bots is None else bots)))
    if len(entrants) < 2:
        raise InputError("a tournament needs at least two different bots.")
    count, sizes = options.game_count(games), player_counts(players)
    cards, rules, seed = read_deck(deck), make_rules(rules), options.seed_or_fresh(seed)
    firsts = itertools.count(0, STRIDE)

    def job(seated: Sequence[Player], games: int) -> Job:
        return Job.of(make_match(seated, cards, rules, seed), games, next(firsts))

    invasions, mixed = {}, {}
    for size in sizes:
        invasions[size] = [job([a] + [b] * (size - 1), count) for a, b in itertools.permutations(entrants, 2)]
        tables = _mixed_tables(len(entrants), size, seed)
        mixed[size] = [job([entrants[n] for n in table], -(-count * len(entrants) // len(tables))) for table in tables]
    settings = {"bots": entrants, "games": count, "players": sizes, "deck": cards, "rules": rules, "seed": seed}
    with Session("tournament", settings, **delivery) as session:
        session.play([job for size in sizes for job in invasions[size] + mixed[size]])
        ranking = pd.concat([_ranking(entrants, mixed[size]) for size in sizes], ignore_index=True)
        about = [
            (
                f"{len(entrants)} bots and {session.record()['games']:,} games. "
                "A bot's edge is its win rate less the fair rate."
            ),
            text.conditions([cards], rules, seed),
        ]
        report = _report(ranking, _invasions([job for jobs in invasions.values() for job in jobs]), about)
        return session.finish(Study(report, session.record()))


def _mixed_tables(bots: int, size: int, seed: int) -> list[Sequence[int]]:
    """Tables at which every bot sits equally often: all there are or, if those are too many, a sample."""
    if size <= bots and math.comb(bots, size) <= _MAX_TABLES:
        return list(itertools.combinations(range(bots), size))
    if size % bots == 0:
        return [[seat % bots for seat in range(size)]]
    if size > bots:
        return [
            [*range(bots)] * (size // bots) + [*extra] for extra in itertools.combinations(range(bots), size % bots)
        ]
    random = np.random.default_rng(seed)
    circles = [random.permutation(bots).tolist() for _ in range(max(1, _MAX_TABLES // bots))]
    return [[circle[(first + n) % bots] for n in range(size)] for circle in circles for first in range(bots)]


def _mean_edge(jobs: Sequence[Job], signs: dict[Player, int], comparisons: int) -> Estimate:
    """A signed sum of bots' mean edges over the tables at which they sit. Tables are independent."""
    tables = sum(next(iter(signs)) in job.match.bots for job in jobs)
    parts = []
    for job in jobs:
        rates, seated = Rates(job.tally, job.match.seats), job.match.bots
        if weights := [sign * rates.edge_weights(seated.index(bot)) for bot, sign in signs.items() if bot in seated]:
            parts.append(contrast(job.tally, "wins", np.sum(weights, axis=0) / tables))
    return independent_sum(parts, comparisons)


def _ranking(entrants: list[Player], jobs: list[Job]) -> pd.DataFrame:
    pairs = list(itertools.combinations(entrants, 2))
    beaten_by = dict.fromkeys(entrants, 0)
    for a, b in pairs:
        if sign := _mean_edge(jobs, {a: 1, b: -1}, len(pairs)).sign:
            beaten_by[b if sign > 0 else a] += 1
    rows = [
        {"players": jobs[0].match.players, "rank": 1 + beaten_by[bot], "bot": bot.label}
        | _mean_edge(jobs, {bot: 1}, len(entrants)).columns("edge")
        for bot in entrants
    ]
    return pd.DataFrame(rows).sort_values(["rank", "edge"], ascending=[True, False])


def _invasions(jobs: list[Job]) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for job in jobs:
        rates, (invader, field) = Rates(job.tally, job.match.seats), job.match.bots
        row = {"players": job.match.players, "invader": invader.label, "field": field.label, "games": job.tally.games}
        rows.append(row | {"win_rate": rates.of(0).value} | rates.edge(0, len(jobs)).columns("edge"))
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


def _report(ranking: pd.DataFrame, invasions: pd.DataFrame, about: list[str]) -> Report:
    defences, finding = _defences(invasions), []
    for size, rows in ranking.groupby("players"):
        best = list(rows["bot"][rows["rank"] == 1])
        safe = list(defences["bot"][(defences["players"] == size) & defences["holds"]])
        top = f"{best[0]} is best" if len(best) == 1 else f"{text.in_words(best)} share first place, too close to call"
        holds = f"no bot was shown to invade {text.in_words(safe, 'or')}" if safe else "every bot can be invaded"
        finding.append(f"At {size} seats, {top}; {holds}.")
    sections = [
        Section(
            "ranking",
            "Ranking at mixed tables",
            "ranking",
            {"players": "count", "rank": "count", "bot": "text", "edge": "points"},
            "A rank is one plus the number of bots that are significantly better. Intervals and ranks are "
            "corrected (Bonferroni) for all the comparisons at one table size.",
            Chart(
                "intervals", "bot", "edge", "points", "edge over the fair rate, in points", panel="players", reference=0
            ),
        ),
        Section(
            "invasions",
            "A lone invader's edge over the fair rate, in points",
            "invasions",
            {"players": "count", "invader": "text", "field": "text", "win_rate": "rate", "edge": "points"},
            "Blue: the invader gains. In brackets: too close to call. The intervals of all cells hold together.",
            Chart("heat", "field", "edge", "points", "the invader", "all other seats", "invader", "players"),
            brief=False,
        ),
        Section(
            "defences",
            "Which tables can be invaded",
            "defences",
            {"players": "count", "bot": "text", "invaders_gain_at_most": "points", "invaded_by": "text"},
            "The gain is the highest upper bound of any invader's edge against a table of this bot.",
        ),
    ]
    return Report(
        "Tournament", finding, about, {"ranking": ranking, "invasions": invasions, "defences": defences}, sections
    )
