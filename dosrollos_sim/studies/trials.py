"""A match played in batches, with whatever else it takes to read some measures from it."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

from dosrollos_sim.analysis.measures import DEFAULT_PACE, Context, Measure, Needs, Reading
from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.finding import stored_bot
from dosrollos_sim.engine.match import Match, against, make_match
from dosrollos_sim.engine.runner import Job, batched, tallies
from dosrollos_sim.errors import InputError
from dosrollos_sim.kernel.watchers.flow import FLOW
from dosrollos_sim.reading import values


def read_pace(pace: object) -> float:
    seconds = DEFAULT_PACE if pace is None else values.real_number(pace, "pace")
    if not 0 < seconds <= 3600:
        raise InputError(f"pace is the seconds that a roll takes, such as 8, not {seconds:g}.")
    return seconds


_WORTH_AMONG_RANDOM = 3  # less than `luck.WORTH`, as the noise of random picks stays


class Trial:
    def __init__(
        self,
        match: Match,
        measures: Collection[Measure],
        games: int,
        pace: float,
        first: int = 0,
        cancel_luck: bool = False,
    ) -> None:
        needs = {measure.method.needs for measure in measures}
        self.match, self._pace = replace(match, watcher=FLOW) if Needs.FLOW in needs else match, pace
        is_worth_it = cancel_luck and any(measure.of_wins for measure in measures)
        self.own_jobs, self.skill_jobs = batched(self.match.cancelling_luck(is_worth_it), games, first), []
        if Needs.RANDOM_RIVALS in needs:
            seated = against(match.bots[match.seats[0]], [_random_bot()], match.players)
            among_random = make_match(seated, match.deck, match.rules, match.seed).cancelling_luck(cancel_luck)
            self.skill_jobs = batched(among_random, -(-games // _WORTH_AMONG_RANDOM) if cancel_luck else games, first)

    @property
    def jobs(self) -> list[Job]:
        return self.own_jobs + self.skill_jobs

    def reading(self, measure: Measure, bot: int = 0) -> Reading:
        jobs = self.skill_jobs if measure.method.needs is Needs.RANDOM_RIVALS else self.own_jobs
        return Reading(
            measure, tallies(jobs), Context(jobs[0].match.seats, self.match.rules.max_rolls, self._pace, bot)
        )


@cache
def _random_bot() -> FrozenBot:
    return FrozenBot.of(stored_bot("random"))
