"""A user's own measure of one match."""

import itertools
from logging import getLogger

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.measures import Context, Reading
from dosrollos_sim.analysis.own_measures import counted
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import BATCHES, Compute, Engine, Job, tallies
from dosrollos_sim.engine.tally import Tally, pooled
from dosrollos_sim.studies.match.rows import check_same_games
from dosrollos_sim.studies.own_measures import OwnMeasures, doubt_about, read_function

log = getLogger("dosrollos_sim")


def measure_match(
    logging: Match, function: object, tally: Tally, games: int, compute: Compute, played_on: str
) -> pd.DataFrame:
    """Takes a match that logs its events, and the tally of its run. Its first `games` games are played again."""
    deals = min(tally.deals, logging.deals_for(games))
    with Engine(compute) as engine:
        work = OwnMeasures.of(logging, [read_function(function)], engine.local_backend)
        ends = np.linspace(0, deals, min(deals, BATCHES) + 1).astype(int).tolist()
        engine.run(jobs := [Job(work, end - first, first) for first, end in itertools.pairwise(ends)])
    whole, context = pooled(tallies(jobs)), Context(logging.line_up, logging.rules.max_rolls)
    check_same_games(whole.counts, tally, played_on, compute.backend)
    rows = [
        {"measure": measure.name}
        | Reading(measure, tallies(jobs), context).estimate().columns("value")
        | {"counted": counted(whole, count), "games": whole.games}
        for count, measure in work.measures().items()
    ]
    found = pd.DataFrame(rows).set_index("measure")
    if (fewest := found["counted"].min()) < whole.games:
        log.warning(doubt_about(str(found["counted"].idxmin()), fewest, whole.games))
    if not logging.watcher.logs_misses and (found["value"] == 0).all():
        log.warning("The measure is 0 on average. If it counts the event 'miss', pass misses=True.")
    return found
