"""The measures of the balance report, from the flow watcher's counts."""

import math
from functools import partial

import numpy as np

from dosrollos_sim.analysis.intervals import Measure
from dosrollos_sim.analysis.rates import per_finished
from dosrollos_sim.engine.tally import Tally


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def _length(share: float, tally: Tally) -> float:
    return tally.length_quantile(share) or math.nan


def _dead_actions(tally: Tally) -> float:
    lapsed = tally.total("lapsed_steals") + tally.total("lapsed_explosions")
    return lapsed / max(1, lapsed + tally.total("steals") + tally.total("explosions"))


def flow_measures(players: int) -> dict[str, Measure]:
    return {
        "median_rolls": partial(_length, 0.5),
        "p95_rolls": partial(_length, 0.95),
        "seat_gap": lambda tally: float(tally["seat_wins"][0] - tally["seat_wins"][players - 1]) / tally.games,
        "lead_changes": partial(per_finished, name="lead_changes"),
        "comebacks": partial(per_finished, name="comebacks"),
        "halfway_leader_wins": partial(per_finished, name="halfway_wins"),
        "missed_rolls": lambda tally: 1 - _ratio(tally.total("hits"), tally.total("rolls")),
        "dead_actions": _dead_actions,
        "unfinished": lambda tally: tally.unfinished / tally.games,
    }


def row_shares(tally: Tally) -> np.ndarray:
    """By number: its share of all the time that cards spent in the row."""
    return tally["row_rolls"] / max(1, tally.total("row_rolls"))
