"""Ranks moves by rollouts, for advice, regret, hints, reviews and puzzles alike.

All moves get the same dice. A move is *clearly worse* if the 95% interval of its gap to the best lies above 0, where
the intervals of all pairs hold together. Those that one round leaves in doubt go on to the next, on fresh dice.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dosrollos_sim.analysis.intervals import UNKNOWN, Estimate, Sums, difference, z_for
from dosrollos_sim.analysis.rates import Luck
from dosrollos_sim.bots.lists import CARDS_HELD
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.moments import KNOWN, Timing, Timings, timed
from dosrollos_sim.engine.runner import STRIDE, Job
from dosrollos_sim.engine.work import Rollouts
from dosrollos_sim.game.cards import effects_of
from dosrollos_sim.kernel.setups import make_setup
from dosrollos_sim.kernel.state import Game

FEWEST_ROLLOUTS = 30
NO_GAP = Estimate(0, 0, 0, 0)
_MOST_ROUNDS = 2
_MOST_PREFERRED = 5  # moves that a choice's `appeal` is asked about

Run = Callable[[list[Job]], object]


class Round(NamedTuple):
    """Holds one round of a budget."""

    each: int  # rollouts for each move,
    in_all: int = 2**62  # unless there are so many moves that they would pass this

    def rollouts(self, moves: int) -> int:
        return min(self.each, max(FEWEST_ROLLOUTS, self.in_all // moves))


class Alternatives(NamedTuple):
    """Holds the game after each move that the roller could make."""

    match: Match  # whose bots play on
    games: Sequence[Game]
    first: int = 0  # deal
    timings: Timings = KNOWN
    appeal: Callable[[int], Any] | None = None  # picks the best among those that rollouts cannot part


class Rated(NamedTuple):
    place: int  # among the choice's games
    chance: Estimate
    behind: Estimate  # the best
    is_worse: bool
    rollouts: int


class Chances:
    """Reads the counts of `engine.work.Rollouts`."""

    def __init__(self, counts: np.ndarray, size: int) -> None:
        both, luck = np.split(counts[1:], [size * size])
        self.rollouts, self._both = int(counts[0]), both.reshape(size, size)
        self._luck = Luck(luck.reshape(2, 1 + 2 * size, 1 + size)) if len(luck) else None

    def _sums(self, index: int, less: int | None = None) -> Sums:
        weights = np.zeros(len(self._both))
        weights[index] = 1
        if less is not None:
            weights[less] -= 1
        total, squares = weights @ self._both.diagonal(), weights @ self._both @ weights
        plain = Sums(float(total), float(squares), self.rollouts, 0 if less is None else -1, 1)
        return self._luck.cancelled(plain, weights) if self._luck else plain

    def best_first(self) -> list[int]:
        """Orders the positions by their gaps to a good one, as a gap is known better than either of its chances."""
        positions = range(len(self._both))
        good = max(positions, key=lambda index: self._sums(index).total)
        return sorted(positions, key=lambda index: -self._sums(index, good).total)

    def of(self, index: int) -> Estimate:
        return self._sums(index).mean()

    def gap(self, index: int, other: int, comparisons: int = 1) -> Estimate:
        return NO_GAP if index == other else self._sums(index, other).mean(z_for(comparisons))


def shares(timings: Timings, rollouts: int) -> Iterator[tuple[Timing, int, int]]:
    """Yields each timing, with the number of its share of the rollouts and the first of them."""
    ends = np.rint(np.cumsum([0, *(timing.weight for timing in timings)]) * rollouts).astype(int).tolist()
    return (
        (timing, end - first, first) for timing, first, end in zip(timings, ends, ends[1:], strict=False) if end > first
    )


def measure(run: Run, choices: Sequence[Alternatives], budget: Round, dice: int = _MOST_ROUNDS) -> list[Chances]:
    """Plays each choice's games on. By default its dice are none that a ranking has seen."""
    jobs = [
        [
            Job(
                Rollouts(tuple(replace(one.match, start=timed(game, timing)) for game in one.games), one.games[0].me),
                count,
                one.first + dice * STRIDE + first,
            )
            for timing, count, first in shares(one.timings, budget.rollouts(len(one.games)))
        ]
        for one in choices
    ]
    run([job for some in jobs for job in some])
    return [Chances(np.sum([job.counts for job in some], axis=0), len(some[0].work.matches)) for some in jobs]


def rank(run: Run, choices: Sequence[Alternatives], budget: Sequence[Round]) -> list[list[Rated]]:
    """Returns each choice's moves, best first."""
    ranked = [[Rated(n, UNKNOWN, NO_GAP, False, 0) for n in range(len(one.games))] for one in choices]
    for dice, its_budget in enumerate(budget):
        running = {n: [one.place for one in some if not one.is_worse] for n, some in enumerate(ranked)}
        running = {n: places for n, places in running.items() if not dice or _differ(choices[n], places)}
        heats = [choices[n]._replace(games=[choices[n].games[place] for place in some]) for n, some in running.items()]
        for (n, places), chances in zip(running.items(), measure(run, heats, its_budget, dice), strict=True):
            ranked[n] = _joined(_rated(choices[n], places, chances), ranked[n])
    return ranked


def _joined(final: list[Rated], heat: list[Rated]) -> list[Rated]:
    """Adds the moves that dropped out. They trail the heat's best, which may itself trail now."""
    since = next(one.behind for one in final if one.place == heat[0].place)
    lead = difference(NO_GAP, since)
    return final + [one._replace(behind=difference(one.behind, lead)) for one in heat if one.is_worse]


def _differ(choice: Alternatives, places: list[int]) -> bool:
    return len({worth_of(choice.games[place], choice.match) for place in places}) > 1


def _rated(choice: Alternatives, places: list[int], chances: Chances) -> list[Rated]:
    # The best is picked from the same rollouts, so any pair might have come up.
    order, pairs = chances.best_first(), _MOST_ROUNDS * math.comb(len(places), 2)
    close = [n for n in order[:_MOST_PREFERRED] if chances.gap(order[0], n, pairs).sign <= 0]
    appeal = choice.appeal
    best = max(close, key=lambda n: appeal(places[n])) if appeal and len(close) > 1 else order[0]
    gaps = {n: chances.gap(best, n, pairs) for n in [best, *order]}
    return [Rated(places[n], chances.of(n), gap, gap.sign > 0, chances.rollouts) for n, gap in gaps.items()]


def worth_of(game: Game, match: Match) -> object:
    """Games of one worth differ only in who holds which of some equal cards, which seldom matters."""
    setup = make_setup(match.deck, match.rules, match.players)
    hands = (CARDS_HELD(game, setup, seat) for seat in range(match.players))
    return tuple(tuple(sorted((c.points, effects_of(c, match.rules).while_held) for c in hand)) for hand in hands)
