"""Spends a study's games where its answer is in doubt. docs/methods.md says why the intervals stay valid.

A question's jobs are declared at their full size, and played in growing shares of it until the question is settled.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dosrollos_sim.analysis.intervals import Estimate
from dosrollos_sim.engine.runner import Job

CLEAR = 1 / 3  # of its size: an estimate whose interval reaches no further is known well enough
_FEWEST_GAMES = 3000  # of a question, before it is first asked


class Question(NamedTuple):
    jobs: Sequence[Job]
    is_settled: Callable[[], bool]  # by these jobs, and by any that were finished before them


def reach(estimate: Estimate) -> float:
    """Returns how far its interval reaches, on the longer side."""
    return max(estimate.high - estimate.value, estimate.value - estimate.low)


def is_clear(estimate: Estimate) -> bool:
    return reach(estimate) <= CLEAR * abs(estimate.value)


def shares(growth: float, steps: int) -> tuple[float, ...]:
    return tuple(growth**-n for n in reversed(range(steps)))


def rounds(questions: Sequence[Question], steps: Sequence[float] = shares(1.4, 13)) -> Iterator[list[Job]]:
    """Yields the jobs to play next. Their sizes depend on the counts alone, so a seed fixes them, resumed or not."""
    full = {job: job.deals * job.work.games_per_deal for question in questions for job in question.jobs}
    for share in steps:
        due = [one for one in questions if share == 1 or share * sum(map(full.__getitem__, one.jobs)) >= _FEWEST_GAMES]
        for job in (job for question in due for job in question.jobs):
            job.deals = job.match.deals_for(math.ceil(share * full[job]))
        yield [job for question in due for job in question.jobs]
        # A job that a checkpoint holds beyond this share was found unsettled here before.
        settled = [one for one in due if share < 1 and all(j.done == j.deals for j in one.jobs) and one.is_settled()]
        questions = [one for one in questions if not any(one is other for other in settled)]
