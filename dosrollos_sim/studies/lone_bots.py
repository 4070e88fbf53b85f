"""One bot alone among a field. This is how every study asks how good a bot is."""

from collections.abc import Sequence

from dosrollos_sim.analysis.measures import MEASURES, Context, Reading
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.match import against
from dosrollos_sim.engine.runner import BATCHES, STRIDE, Job, batched
from dosrollos_sim.engine.tally import Tally, pooled
from dosrollos_sim.studies.conditions import Conditions


class LoneBot:
    """Lone bots under the same conditions meet the same deals, so shared luck drops out of the gaps between them."""

    def __init__(
        self, bot: FrozenBot, field: Sequence[FrozenBot], players: object, game: Conditions, take_turns: bool = True
    ) -> None:
        self.label, self.match = bot.label, game.match(against(bot, field, players, take_turns))
        self._laps: list[list[Job]] = []

    def add_games(self, games: int, lap: int = 0) -> list[Job]:
        """Returns the jobs that play them, in batches. Each lap has deals of its own."""
        self._laps.append(batched(self.match, games, lap * BATCHES * STRIDE))
        return self._laps[-1]

    def _batches(self, laps: int | None) -> list[Tally]:
        return [pooled([job.tally for job in batch]) for batch in zip(*self._laps[:laps], strict=True)]

    def _reading(self, measure: str, laps: int | None) -> Reading:
        context = Context(self.match.line_up, self.match.rules.max_rolls)
        return Reading(MEASURES[measure], self._batches(laps), context)

    def edge(self, laps: int | None = None) -> Reading:
        """Reads it from the first so many laps, or from all."""
        return self._reading("edge", laps)

    def win_rate(self, laps: int | None = None) -> Reading:
        return self._reading("win_rate", laps)

    def rates(self, comparisons: int = 1) -> Rates:
        return Rates(pooled(self._batches(None)), self.match.line_up, comparisons)
