"""Ranks many bots, each alone among a field on the same deals, and stops playing those that are clearly behind."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from dosrollos_sim.analysis.intervals import UNKNOWN, Estimate, Resampled
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import names_of, sweep_columns
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.lone_bots import LoneBot
from dosrollos_sim.studies.strategy import formats
from dosrollos_sim.words import a_few, one_game_in, plural

_LAPS = (1 / 64, 3 / 64, 12 / 64, 16 / 64, 32 / 64)  # each one's share of the games


class Race:
    """This format of a tournament has one race at each table size.

    It does not stop by `stopping.rounds`, which makes the same jobs longer: stored checkpoints hold a job for each lap.
    """

    def __init__(
        self,
        bots: list[FrozenBot],
        field: list[FrozenBot],
        sizes: list[int],
        game: Conditions,
        games: int,
        take_turns: bool,
    ) -> None:
        self._sizes = [
            _AtOneSize([LoneBot(bot, field, size, game, take_turns) for bot in bots], games) for size in sizes
        ]
        self._field, self._about = names_of(field), formats.about(len(bots), game)

    @property
    def jobs(self) -> list[Job]:
        return [job for one in self._sizes for lap in one.laps for jobs in lap for job in jobs]

    def rounds(self) -> Iterator[list[Job]]:
        for one in self._sizes:
            yield from one.rounds()

    def report(self) -> Report:
        ranking = pd.concat([one.ranking() for one in self._sizes], ignore_index=True)
        played = ((bot.match, bot.rates(one.estimates)) for one in self._sizes for bot in one.bots)
        tables = {"ranking": ranking, "win_rates": formats.win_rates(played)}
        said = list(finding(ranking, self._field))
        return Report(title="Tournament", finding=said, about=self._about, tables=tables, sections=[_SECTION])


class _Gap(NamedTuple):
    """Holds how a bot stood after its last lap."""

    leader: int
    laps: int
    behind: Estimate


class _AtOneSize:
    def __init__(self, bots: list[LoneBot], games: int) -> None:
        self.bots = bots
        self.laps = [[bot.add_games(math.ceil(games * share), lap) for bot in bots] for lap, share in enumerate(_LAPS)]
        self.estimates = len(_LAPS) * len(bots)  # that must hold together, as a bot may stop after any lap
        self._comparisons = len(_LAPS) * math.comb(len(bots), 2)
        self._running = list(range(len(bots)))
        self._gaps: dict[int, _Gap] = {}

    def rounds(self) -> Iterator[list[Job]]:
        for done, lap in enumerate(self.laps, 1):
            yield [job for bot in self._running for job in lap[bot]]
            # Allowing for an unseen game, and not a deal, decides where stored checkpoints stopped a bot.
            readings = {bot: self.bots[bot].win_rate(done) for bot in self._running}
            rates = {bot: one.resampled._replace(step=1 / one.whole.games) for bot, one in readings.items()}
            leader = max(rates, key=lambda bot: rates[bot].value)
            for bot, rate in rates.items():
                self._gaps[bot] = _Gap(leader, done, rates[leader].change_from(rate, self._comparisons))
            self._running = [bot for bot in self._running if self._gaps[bot].behind.sign <= 0]
            if len(self._running) == 1:
                return

    def _edge(self, bot: int) -> Resampled:
        """A bot that stopped early met fewer deals, whose luck would swamp its gap to the others.

        So its edge is that of the bot that it fell behind, less the gap between them on the deals that both played.
        """
        if bot in self._running:
            return self.bots[bot].edge().resampled
        leader, laps, _ = self._gaps[bot]
        at_last = self._edge(leader)
        ahead, own = (self.bots[one].edge(laps).resampled for one in (leader, bot))
        value = at_last.value - ahead.value + own.value
        return Resampled(value, at_last.left_out - ahead.left_out + own.left_out, own.step)

    def ranking(self) -> pd.DataFrame:
        rows = []
        sweep = sweep_columns([alone.match.bots[0] for alone in self.bots])
        for bot, alone in enumerate(self.bots):
            rates, (leader, _, behind) = alone.rates(), self._gaps[bot]
            edge = self._edge(bot).estimate(self.estimates)
            rows.append(
                {"players": alone.match.players, "bot": alone.label, "tied_for_best": bot in self._running}
                | {"games": rates.tally.games, "win_rate": rates.fair + edge.value}
                | edge.columns("edge")
                | {"leader": self.bots[leader].label}
                | (UNKNOWN if bot == leader else behind).columns("behind")
                | sweep[bot]
            )
        ranking = pd.DataFrame(rows).sort_values("edge", ascending=False, kind="stable", ignore_index=True)
        shares_first = ranking["tied_for_best"].cummin()
        ranking.insert(1, "rank", ranking["edge"].rank(method="min", ascending=False).astype(int).mask(shares_first, 1))
        return ranking


def finding(ranking: pd.DataFrame, field: str) -> Iterator[str]:
    for size, rows in ranking.groupby("players"):
        best, rest = list(rows["bot"][rows["tied_for_best"]]), int((~rows["tied_for_best"]).sum())
        top = f"{best[0]} is best" if len(best) == 1 else f"{a_few(best)} are tied for best"
        others = f"; {plural(rest, 'bot')} fell clearly behind" if rest else ""
        yield f"Alone among {field} at {size} seats, {top}{others}."
        yield _edge_in_words(rows["bot"].iloc[0], text.estimate_in(rows.iloc[0], "edge"))


def _edge_in_words(bot: str, edge: Sequence[float]) -> str:
    value, low, high = edge[:3]
    size = f"an edge of {text.percentage_points(edge)}"
    if low <= 0 <= high:
        return f"{bot} was not shown to win more or less than its fair share: {size}."
    return f"{bot} wins about {one_game_in(abs(value))} {'more' if value > 0 else 'less'} than its fair share: {size}."


_SECTION = Section(
    name="ranking",
    title="Each bot alone among the field",
    units={"players": "count", "rank": "count", "bot": "text", "games": "count", "edge": "pp", "behind": "pp"},
    note="A bot stopped once it was clearly behind the leader of the time, on the same deals. Its edge is that "
    "leader's, less the gap. The order below the best is a guide only. Intervals are corrected (Bonferroni) for "
    "every bot and every look.",
    chart=Chart(
        kind="intervals",
        x="bot",
        y="edge",
        unit="pp",
        y_label=text.EDGE_AXIS,
        panel="players",
    ),
)
