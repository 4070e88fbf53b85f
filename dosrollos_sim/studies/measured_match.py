"""A match played in batches, with whatever else it takes to read some measures from it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from dosrollos_sim.analysis.measures import MEASURES, Context, Measure, Needs, Pace, Reading
from dosrollos_sim.bots.programs import Program
from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Job, batched, tallies
from dosrollos_sim.engine.tally import Tally, pooled
from dosrollos_sim.kernel.watchers.flow import FLOW
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.lone_bots import LoneBot
from dosrollos_sim.studies.match.event_rows import logging_events
from dosrollos_sim.studies.own_measures import OwnMeasures

# The match in which one bot sits alone: that bot, or None for the match's own; its rivals; and how many games with
# luck cancelled count as one. That is less among random players, whose own noise stays.
_ALONE = {Needs.RANDOM_RIVALS: (None, "random", 3), Needs.CAREFUL_RIVALS: ("champion", "greedy", 10)}


class MeasuredMatch:
    """`jobs_for` holds the jobs that each kind of measure needs. Most share the match's own."""

    def __init__(
        self,
        match: Match,
        measures: Collection[Measure],
        games: int,
        pace: Pace,
        first: int = 0,
        cancel_luck: bool = False,
    ) -> None:
        self._readings: dict[tuple[str, int, int], Reading] = {}
        needs = {measure.method.needs for measure in measures}
        self.match, self.pace = replace(match, watcher=FLOW) if Needs.FLOW in needs else match, pace
        is_worth_it = cancel_luck and any(measure.of_wins for measure in measures)
        self.jobs_for = {Needs.ANY_GAMES: batched(self.match.cancelling_luck(is_worth_it), games, first)}
        for need, (bot, rivals, worth) in _ALONE.items():
            if need in needs:
                game = Conditions(match.deck, match.rules, match.seed, cancel_luck, {})
                alone = LoneBot(shipped_bot(bot) if bot else match.bots[0], [shipped_bot(rivals)], match.players, game)
                self.jobs_for[need] = batched(
                    alone.match, -(-games // worth) if alone.match.cancels_luck else games, first
                )

    def add_own_measures(self, functions: Sequence[Program], games: int, backend: str) -> dict[str, Measure]:
        """Returns their measures, each by the name of its count."""
        work = OwnMeasures.of(logging_events(self.match), functions, backend)
        self.jobs_for[Needs.OWN_FUNCTIONS] = [replace(job, work=work) for job in batched(work.match, games)]
        return work.measures(taken=MEASURES)

    @property
    def jobs(self) -> list[Job]:
        return [job for jobs in self.jobs_for.values() for job in jobs]

    @property
    def whole(self) -> Tally:
        return pooled(tallies(self.jobs_for[Needs.ANY_GAMES]))

    def jobs_of(self, measure: Measure) -> list[Job]:
        return self.jobs_for.get(measure.method.needs, self.jobs_for[Needs.ANY_GAMES])

    def reading(self, measure: Measure, bot: int = 0) -> Reading:
        """A reading is kept until more games are played, since its interval takes some work."""
        jobs = self.jobs_of(measure)
        key = measure.name, bot, sum(job.done for job in jobs)
        if key not in self._readings:
            context = Context(jobs[0].match.line_up, self.match.rules.max_rolls, self.pace, bot)
            self._readings[key] = Reading(measure, tallies(jobs), context)
        return self._readings[key]
