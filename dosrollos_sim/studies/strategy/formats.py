"""What the formats of a tournament share."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import pandas as pd

from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies.conditions import Conditions


class Format(Protocol):
    @property
    def jobs(self) -> list[Job]:
        """Returns all that it may play, at their full size. A checkpoint knows each by its place here."""

    def rounds(self) -> Iterable[Sequence[Job]] | None:
        """Yields the jobs to play next. None stands for all of them, in full."""

    def report(self) -> Report: ...


def about(bots: int, game: Conditions) -> list[str]:
    return [f"{bots} bots. A bot's edge is its win rate less the fair rate.", str(game)]


def win_rates(played: Iterable[tuple[Match, Rates]]) -> pd.DataFrame:
    """Returns a row for each bot at each table. A win rate is that of one of the bot's seats."""
    return pd.DataFrame(
        {"players": match.players, "table": table, "bot": label, "seats": match.line_up.share(bot)}
        | {"games": rates.tally.games}
        | rates.of(bot).columns("win_rate")
        for table, (match, rates) in enumerate(played, 1)
        for bot, label in enumerate(match.labels)
    )
