"""Finds the fewest and smallest edits that bring some measures within their goals.

Each round measures what every single edit does, on common deals. Taking those effects to add up, an integer
program (HiGHS) then finds the cheapest set that meets the goals, within a step of where the search stands.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dosrollos_sim.analysis.measures import Measure, Reading
from dosrollos_sim.studies.decks.edits import Edit

_MISS_COST = 25.0  # of missing a goal by one trifle, in cards added or removed


class Goal(NamedTuple):
    measure: Measure
    players: int
    low: float
    high: float

    def miss(self, value: float, margin: float = 0) -> float:
        """Returns how far the value lies outside the goal, in trifles."""
        low, high = self.narrowed(margin)
        return 1e6 if math.isnan(value) else max(0, low - value, value - high) / self.measure.trifle

    def narrowed(self, margin: float) -> tuple[float, float]:
        """Narrows the goal, so that a proposal stays inside on fresh games.

        An end that no value can pass is left out.
        """
        (least, most), margin = self.measure.bounds, min(margin, (self.high - self.low) / 3)
        return (
            self.low + margin if self.low > least else -math.inf,
            self.high - margin if self.high < most else math.inf,
        )


# Plays each set of amounts on a round's deals, and returns each goal's estimate; None if they make no game.
Measurer = Callable[[list[np.ndarray], int, float], list[list[Reading] | None]]


@dataclass
class Search:
    edits: list[Edit]
    goals: list[Goal]
    measure: Measurer
    floors: Sequence[tuple[list[int], int]] = ()  # weights of the amounts, and the least that their sum may be

    def distance(self, amounts: np.ndarray) -> float:
        return float(np.abs(amounts) @ [edit.cost for edit in self.edits])

    def rounds(self, count: int) -> Iterator[tuple[np.ndarray, float]]:
        """Yields the amounts that it stands at in each round, and how badly they score."""
        amounts, slopes = np.zeros(len(self.edits), int), None
        for number in range(count + 1):
            (here,) = self.measure([amounts], 2 * number, 4.0)
            if here is None:
                return
            estimates = [reading.estimate() for reading in here]
            margins = [
                min(goal.measure.trifle, np.nan_to_num(one.high - one.low, nan=0))
                for goal, one in zip(self.goals, estimates, strict=True)
            ]
            missed = sum(
                goal.miss(one.value, margin / 2)
                for goal, one, margin in zip(self.goals, estimates, margins, strict=True)
            )
            yield amounts, self.distance(amounts) + _MISS_COST * missed + (_MISS_COST if missed else 0)
            if number == count or not (missed or amounts.any()):
                return
            latest = self._slopes(amounts, 2 * number + 1)
            slopes = latest if slopes is None else (slopes + latest) / 2  # less noise, for a little lag
            # Late rounds take short steps, over which effects add up well.
            amounts = self._cheapest(
                amounts,
                np.nan_to_num([one.value for one in estimates]),
                slopes,
                margins,
                16 if number < count - 3 else 5,
            )

    def _slopes(self, amounts: np.ndarray, deals: int) -> np.ndarray:
        """Returns effects as [goal, edit].

        An effect that could be noise counts as none, lest the program build on it.
        """
        steps = [
            min(e.step, e.high - at) or -min(e.step, at - e.low) for e, at in zip(self.edits, amounts, strict=True)
        ]
        base, *probes = self.measure(
            [
                amounts,
                *(amounts + step * unit for step, unit in zip(steps, np.eye(len(steps), dtype=int), strict=True)),
            ],
            deals,
            1.0,
        )
        slopes = np.zeros((len(self.goals), len(self.edits)))
        for n, (probe, step) in enumerate(zip(probes, steps, strict=True)):
            for goal, (new, old) in enumerate(zip(probe or (), base or (), strict=False)):
                change, error = new.smooth_change_from(old)
                if step and abs(change) > 2 * error:
                    slopes[goal, n] = change / step
        return slopes

    def _cheapest(
        self, amounts: np.ndarray, now: np.ndarray, slopes: np.ndarray, margins: list[float], reach: float
    ) -> np.ndarray:
        """Solves this program, in which a goal's value is its value now, plus its slopes times the amounts' changes:

        minimise    cost · size  +  cost · move / 20  +  _MISS_COST · miss
        such that   low - miss <= value <= high + miss       for each goal, in trifles
                    size >= |amount|                         for each edit
                    move >= |amount - the amount now|
                    cost · move <= reach
                    the deck has as many cards as before, and each floor holds
        """
        from scipy.optimize import Bounds, LinearConstraint, milp

        edits, goals = len(amounts), len(self.goals)
        costs, steps, lows, highs = (
            np.array([getattr(edit, name) for edit in self.edits]) for name in ("cost", "step", "low", "high")
        )
        # Each of these picks one block out of the vector of variables.
        amount, size, move, miss = np.split(np.eye(3 * edits + goals), [edits, 2 * edits, 3 * edits])
        trifles = np.array([goal.measure.trifle for goal in self.goals])
        slopes = slopes / trifles[:, np.newaxis]
        ends = np.array([goal.narrowed(margin) for goal, margin in zip(self.goals, margins, strict=True)])
        low, high = (ends.T - now) / trifles + slopes @ amounts
        is_a_count = np.array([edit.what == "count" for edit in self.edits], float)
        constraints = [
            LinearConstraint(slopes @ amount + miss, lb=low),
            LinearConstraint(slopes @ amount - miss, ub=high),
            LinearConstraint(size + amount, lb=0),
            LinearConstraint(size - amount, lb=0),
            LinearConstraint(move + amount, lb=amounts),
            LinearConstraint(move - amount, lb=-amounts),
            LinearConstraint(costs @ move, ub=reach),
            LinearConstraint(is_a_count @ amount, 0, 0),
            *(LinearConstraint(gains @ amount, lb=floor) for gains, floor in self.floors),
        ]
        least, most = np.zeros(amount.shape[1]), np.full(amount.shape[1], np.inf)
        least[:edits], most[:edits] = np.maximum(lows, amounts - steps), np.minimum(highs, amounts + steps)
        found = milp(
            costs @ size + costs / 20 @ move + _MISS_COST * miss.sum(axis=0),
            integrality=amount.sum(axis=0),
            bounds=Bounds(least, most),
            constraints=constraints,
            options={"node_limit": 2000, "mip_rel_gap": 0.01},
        )
        return amounts if found.x is None else np.rint(found.x[:edits]).astype(int)
