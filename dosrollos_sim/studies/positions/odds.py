"""Everyone's chance to win from a position."""

import itertools
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import share_in_clusters
from dosrollos_sim.analysis.rates import WORTH, Luck, Rates
from dosrollos_sim.bots.finding import BotsLike
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.positions import game_of
from dosrollos_sim.engine.runner import STRIDE, Compute, Engine, Job, tallies
from dosrollos_sim.engine.tally import Tally, pooled
from dosrollos_sim.game.position import seat_name
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.reading import values
from dosrollos_sim.reading.position_files import Position, PositionLike, read_position
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.studies.conditions import StudyOfAPosition
from dosrollos_sim.studies.positions.near_scores import NEAR, Visit, moments_near
from dosrollos_sim.studies.positions.ways import affordable, match_at
from dosrollos_sim.studies.public import public
from dosrollos_sim.words import in_words, plural


class Odds(StudyOfAPosition, kind="odds"):
    chances: pd.DataFrame


@public()
def odds(
    position: PositionLike,
    *,
    bots: BotsLike = defaults.ODDS.bots,
    rollouts: Count | None = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Odds:
    """Returns each seat's chance to win, with or without an action due. The table is `chances`.

    position: a `Position` or its file. With only scores, the chances are those in games that reach about those.
    bots: they fill the seats in order, and play each game on.
    rollouts: by default 40,000, or fewer where games are very long.

    >>> dr.odds(dr.Position(scores=[60, 45, 30]), bots="greedy", rollouts=1000).chances
    """
    position, cancel_luck = read_position(position), values.switch(cancel_luck, "cancel_luck")
    match, settings = match_at(position, bots, seed)
    if rollouts is None:
        rollouts = affordable(defaults.ODDS.rollouts, replace(match, start=game_of(position, match.make_setup())))
    count = values.game_count(rollouts, "rollouts")
    with Session(Odds, settings | {"rollouts": count, "cancel_luck": cancel_luck}, how) as session:
        moments, remarks = [Visit(0, 1, position)], []
        if any(position.unlisted):
            with Engine(Compute(session.engine.local_backend, how.get("threads"), None, how.get("progress"))) as local:
                # A rollout is worth a little over WORTH plain games, and the starts must add no more noise than they.
                starts = (WORTH + 1) * count if cancel_luck else count
                moments, session.games = moments_near(position, match, local, starts)
            remarks = [_nearness(position, moments, session.games)]
        match = match.cancelling_luck(cancel_luck)
        setup, each = match.make_setup(), -(-count // sum(moment.visits for moment in moments))
        jobs = [
            Job.of(replace(match, start=game_of(moment.position, setup)), each * moment.visits, first)
            for moment, first in zip(moments, itertools.count(2 * STRIDE if remarks else 0, STRIDE), strict=False)
        ]
        session.run(jobs)
        return session.finish(_report(position, match, _chances(position, match, moments, tallies(jobs)), remarks))


def _nearness(position: Position, moments: list[Visit], searched: int) -> str:
    scores, games = np.array([moment.position.scores for moment in moments]), len({one.deal for one in moments})
    furthest = int(np.abs(scores - position.scores).max())
    if not furthest:
        return f"Only the scores were given, so this is the chance in {games:,} games that reached exactly those."
    typical = np.average(scores, 0, [moment.visits for moment in moments])
    means = ", ".join(f"{mean:.0f}" for mean in typical)
    how_near = f"{games:,} games that came within {plural(furthest, 'point')} of each score ({means} on average)"
    if max(furthest, 3 * np.abs(typical - position.scores).max()) <= NEAR * position.rules.target:
        return f"Only the scores were given, so this is the chance in {how_near}."
    return (
        f"Take this as rough: too few of {searched:,} games came near these scores, so it is the chance in {how_near}. "
        "List the cards in held for the chance in your own game."
    )


def _wins(played: list[Tally], seat: int) -> np.ndarray:
    """Returns the seat's wins from each moment, less their luck. The slopes are learnt from all moments."""
    wins = np.array([tally["seat_wins"][seat] for tally in played], float)
    if not played[0].has_luck or seat == NOBODY:
        return wins
    weights = np.eye(MAX_PLAYERS)[seat]
    slopes = Luck.of(pooled(played)).slopes(weights)
    return wins - [slopes @ Luck.of(tally).totals(weights) for tally in played]


def _chances(position: Position, match: Match, moments: list[Visit], played: list[Tally]) -> pd.DataFrame:
    deals = np.unique([moment.deal for moment in moments], return_inverse=True)[1]
    games, rows = np.bincount(deals, [tally.games for tally in played]), []
    for seat in [*range(position.players), NOBODY]:
        own = np.bincount(deals, _wins(played, seat))
        estimate = (
            share_in_clusters(own, games) if len(games) > 1 else Rates(pooled(played), match.line_up).of_seat(seat)
        )
        chance = estimate.columns("win_chance")
        if seat != NOBODY:
            rows.append(
                {"seat": seat + 1, "player": seat_name(position, seat + 1), "score": position.scores[seat]} | chance
            )
        elif own.any():
            rows.append({"seat": None, "player": "nobody", "score": None} | chance)
    return pd.DataFrame(rows)


def _report(position: Position, match: Match, chances: pd.DataFrame, remarks: list[str]) -> Report:
    ranked = [
        f"{row['player']} {text.with_interval(text.estimate_in(row, 'win_chance'), 'rate')}"
        for _, row in chances.sort_values("win_chance", ascending=False).iterrows()
    ]
    finding = [f"Chances to win: {in_words(ranked)}.", *remarks]
    sections = [
        Section(
            name="chances",
            title="Chance to win",
            units={"player": "text", "score": "count", "win_chance": "rate"},
            chart=Chart(kind="intervals", x="player", y="win_chance", unit="rate", y_label="chance to win, in %"),
        ),
        Section(name="position", title="The position", lines=str(position).splitlines()),
    ]
    about = [
        f"Played on by {in_words(match.labels)}.",
        text.conditions([match.deck], match.rules, match.seed),
    ]
    return Report(
        title="Odds", finding=finding, about=about, tables={"chances": chances}, sections=sections, answer_first=True
    )
