"""Ranks many bots, each alone among a field on the same deals, and stops playing those that are clearly behind."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from dosrollos_sim.analysis.intervals import UNKNOWN, Estimate, Resampled
from dosrollos_sim.analysis.rates import Rates, first_bots_rate
from dosrollos_sim.bots.finding import sweep_columns
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import BATCHES, STRIDE, Job, batched
from dosrollos_sim.engine.tally import Tally, pooled
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.words import a_few, plural

_LAPS = (1 / 64, 3 / 64, 12 / 64, 16 / 64, 32 / 64)  # each one's share of the games


class Race:
    """Takes a match for each bot at one table size. Its jobs are declared at once, so that it can be resumed."""

    def __init__(self, matches: Sequence[Match], games: int) -> None:
        self.matches = matches
        self._laps = [
            [batched(match, math.ceil(games * share), lap * BATCHES * STRIDE) for match in matches]
            for lap, share in enumerate(_LAPS)
        ]
        # Any pair may be compared after any lap.
        self._comparisons = len(_LAPS) * math.comb(len(matches), 2)
        self._running = list(range(len(matches)))
        self._behind: dict[int, tuple[int, Estimate]] = {}  # the leader when the bot last played, and by how much

    @property
    def jobs(self) -> list[Job]:
        return [job for lap in self._laps for jobs in lap for job in jobs]

    def rounds(self) -> Iterator[list[Job]]:
        for done, lap in enumerate(self._laps, 1):
            yield [job for bot in self._running for job in lap[bot]]
            rates = {bot: self._win_rate(bot, done) for bot in self._running}
            leader = max(rates, key=lambda bot: rates[bot].value)
            for bot, rate in rates.items():
                self._behind[bot] = leader, rates[leader].change_from(rate, self._comparisons)
            self._running = [bot for bot in self._running if self._behind[bot][1].sign <= 0]
            if len(self._running) == 1:
                return

    def _batches(self, bot: int, laps: int = len(_LAPS)) -> list[Tally]:
        return [pooled([lap[bot][batch].tally for lap in self._laps[:laps]]) for batch in range(BATCHES)]

    def _win_rate(self, bot: int, laps: int) -> Resampled:
        return first_bots_rate(self._batches(bot, laps), self.matches[bot].line_up)

    def rates(self, bot: int) -> Rates:
        return Rates(pooled(self._batches(bot)), self.matches[bot].line_up, len(_LAPS) * len(self.matches))

    def ranking(self) -> pd.DataFrame:
        rows = []
        sweep = sweep_columns([match.bots[0] for match in self.matches])
        for bot, match in enumerate(self.matches):
            rates, (leader, behind) = self.rates(bot), self._behind[bot]
            rows.append(
                {"players": match.players, "bot": match.labels[0], "tied_for_best": bot in self._running}
                | {"games": rates.tally.games, "win_rate": rates.of(0).value}
                | rates.edge(0).columns("edge")
                | {"leader": self.matches[leader].labels[0]}
                | (UNKNOWN if bot == leader else behind).columns("behind")
                | sweep[bot]
            )
        ranking = pd.DataFrame(rows).sort_values(["tied_for_best", "games", "edge"], ascending=False, ignore_index=True)
        ranking.insert(1, "rank", (ranking.index + 1).where(~ranking["tied_for_best"], 1))
        return ranking


def finding(ranking: pd.DataFrame, field: str) -> Iterator[str]:
    for size, rows in ranking.groupby("players"):
        best, rest = list(rows["bot"][rows["tied_for_best"]]), int((~rows["tied_for_best"]).sum())
        top = f"{best[0]} is best" if len(best) == 1 else f"{a_few(best)} are tied for best"
        others = f"; {plural(rest, 'bot')} fell clearly behind" if rest else ""
        wins = f"winning {'about' if len(best) == 1 else 'up to'} {rows['win_rate'].iloc[0]:.0%} of games"
        yield f"Alone among {field} at {size} seats, {top}, {wins}{others}."


SECTION = Section(
    name="ranking",
    title="Each bot alone among the field",
    units={"players": "count", "rank": "count", "bot": "text", "games": "count", "edge": "pp", "behind": "pp"},
    note="A bot stopped once it was clearly behind the leader of the time, on the same deals. Those of rank 1 never "
    "did. The order of the rest is a guide only. Intervals are corrected (Bonferroni) for every bot and every look.",
    chart=Chart(
        kind="intervals",
        x="bot",
        y="edge",
        unit="pp",
        y_label=text.EDGE_AXIS,
        panel="players",
    ),
)
