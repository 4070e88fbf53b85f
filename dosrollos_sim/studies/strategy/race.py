"""Ranks many bots, each alone among a field on the same deals, and stops playing those that are clearly behind."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from dosrollos_sim.analysis.intervals import UNKNOWN, Estimate, Resampled
from dosrollos_sim.analysis.measures import MEASURES, Context, Reading
from dosrollos_sim.analysis.rates import Rates, first_bots_rate
from dosrollos_sim.bots.roster import sweep_columns
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import BATCHES, STRIDE, Job, batched
from dosrollos_sim.engine.tally import Tally, pooled
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.words import a_few, one_game_in, plural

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
        self._behind: dict[int, tuple[int, int, Estimate]] = {}  # after the bot's last lap: who led, the laps, the gap

    @property
    def jobs(self) -> list[Job]:
        return [job for lap in self._laps for jobs in lap for job in jobs]

    def rounds(self) -> Iterator[list[Job]]:
        for done, lap in enumerate(self._laps, 1):
            yield [job for bot in self._running for job in lap[bot]]
            rates = {bot: self._win_rate(bot, done) for bot in self._running}
            leader = max(rates, key=lambda bot: rates[bot].value)
            for bot, rate in rates.items():
                self._behind[bot] = leader, done, rates[leader].change_from(rate, self._comparisons)
            self._running = [bot for bot in self._running if self._behind[bot][2].sign <= 0]
            if len(self._running) == 1:
                return

    def _batches(self, bot: int, laps: int = len(_LAPS)) -> list[Tally]:
        return [pooled([lap[bot][batch].tally for lap in self._laps[:laps]]) for batch in range(BATCHES)]

    def _win_rate(self, bot: int, laps: int) -> Resampled:
        return first_bots_rate(self._batches(bot, laps), self.matches[bot].line_up)

    def rates(self, bot: int) -> Rates:
        return Rates(pooled(self._batches(bot)), self.matches[bot].line_up, len(_LAPS) * len(self.matches))

    def _edge(self, bot: int) -> Resampled:
        """A bot that stopped early met fewer deals, whose luck would swamp its gap to the others.

        So its edge is that of the bot that it fell behind, less the gap between them on the deals that both played.
        """
        if bot in self._running:
            return self._own_edge(bot, len(_LAPS))
        leader, laps, _ = self._behind[bot]
        parts = self._edge(leader), self._own_edge(leader, laps), self._own_edge(bot, laps)
        value = parts[0].value - parts[1].value + parts[2].value
        return Resampled(value, parts[0].left_out - parts[1].left_out + parts[2].left_out, parts[2].step)

    def _own_edge(self, bot: int, laps: int) -> Resampled:
        match = self.matches[bot]
        context = Context(match.line_up, match.rules.max_rolls)
        return Reading(MEASURES["edge"], self._batches(bot, laps), context).resampled

    def ranking(self) -> pd.DataFrame:
        rows = []
        sweep = sweep_columns([match.bots[0] for match in self.matches])
        for bot, match in enumerate(self.matches):
            rates, (leader, _, behind) = self.rates(bot), self._behind[bot]
            edge = self._edge(bot).estimate(len(_LAPS) * len(self.matches))
            rows.append(
                {"players": match.players, "bot": match.labels[0], "tied_for_best": bot in self._running}
                | {"games": rates.tally.games, "win_rate": rates.fair + edge.value}
                | edge.columns("edge")
                | {"leader": self.matches[leader].labels[0]}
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


SECTION = Section(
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
