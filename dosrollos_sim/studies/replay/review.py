"""Splits one game, simulated or real, into luck and skill: the chances to win through it, and what each choice cost."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.moments import Moment, Timings
from dosrollos_sim.kernel.choices import NO_OPTION
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.studies.positions.coach import Coach, NetworkJudge, Verdict, values_of

LUCK_PARTS = {"start": "rate", "own_choices": "pp", "others_choices": "pp", "luck": "pp", "result": "rate"}  # and units
_CHECKED_MOMENTS, _CHECKING_ROLLOUTS = 40, 1000
_TOLERANCE = 0.04  # of a seat's chance, or of their sum, beyond the noise of the rollouts

Judge = Coach | NetworkJudge


class Review:
    """`stations` are the states at which the chances are wanted, from the first to the last."""

    def __init__(self, judge: Judge, moments: Sequence[Moment], stations: Iterable[tuple[Game, Timings]]) -> None:
        self.judge, self._moments = judge, moments
        self.estimates = [judge.chances(game, timings) for game, timings in stations]
        self.chances = np.array(list(map(values_of, self.estimates)))  # by station and seat

    @cached_property
    def verdicts(self) -> dict[int, Verdict]:
        """Returns one for each choice, by its place among the moments."""
        choices = ((n, one) for n, one in enumerate(self._moments) if one.option != NO_OPTION)
        return {n: self.judge.verdict(one.before, one.option, one.timings) for n, one in choices}

    def luck(self, result: np.ndarray) -> pd.DataFrame:
        """Returns, by seat, the parts that take its first chance to its result. Luck is what no choice explains."""
        start = self.chances[0]
        shifts = np.zeros((len(result), len(result)))  # by who chose, then by whose chance moved
        for n, verdict in self.verdicts.items():
            shifts[self._moments[n].step.seat] += verdict.shifts
        own, by_all = shifts.diagonal(), shifts.sum(axis=0)
        parts = np.column_stack([start, own, by_all - own, result - start - by_all, result])
        return pd.DataFrame(parts, pd.RangeIndex(1, len(result) + 1, name="seat"), list(LUCK_PARTS))


def evenly_spaced(games: Sequence[Game], most: int) -> list[Game]:
    return [games[n] for n in np.unique(np.linspace(0, len(games) - 1, most).round().astype(int))]


def judge_for(match: Match, states: Sequence[Game], seats: Sequence[int]) -> Judge:
    """Lets a network stand in for rollouts, unless they show it to be off at some of these states of a game.

    The rollouts that then take over are by the game's own bots, in these `seats`, with `expert` for a user's.
    """
    network = NetworkJudge(match, match.bots)
    game = match.deck, match.rules, match.players, hashed("judge", match.seed)
    experts = Coach(*game)
    for state in evenly_spaced(states, _CHECKED_MOMENTS):
        truth = experts.chances(state, rollouts=_CHECKING_ROLLOUTS)
        misses, noise = values_of(network.chances(state)) - values_of(truth), max(one.error for one in truth)
        if max(*np.abs(misses), abs(misses.sum())) > _TOLERANCE + 3 * noise:
            seated = [match.bots[n] if match.bots[n].version else shipped_bot("expert") for n in seats]
            return Coach(*game, seated, share=min(1, _CHECKED_MOMENTS / len(states)))  # a long game takes no longer
    return network
