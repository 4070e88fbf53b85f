"""Trains a network by TD(λ), in rounds: play some games by the present weights, then learn from each state once.

A round is cut into the same parts and summed in the same order on any number of threads, so a seed repeats.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import NEVER_STOP, DealFailed
from dosrollos_sim.engine.diagnosis import explain_failure
from dosrollos_sim.engine.match import Match, make_match
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.learning.gradients import Adam, loss_and_gradient
from dosrollos_sim.learning.samples import Samples, sampler_for

_BATCH = 512  # states
_LAST_RATE = 1e-5
_MOST_ROLLS = 10_000


def within_memory(rules: Rules) -> Rules:
    """A game's states are all held at once, so one that is being learnt from ends after so many rolls."""
    return rules._replace(max_rolls=min(rules.max_rolls, _MOST_ROLLS))


class Lesson(NamedTuple):
    """Holds the table for one part of a round."""

    deck: Deck
    rules: Rules
    players: int
    field: FrozenBot | None = None  # the bot in all other seats, for a reply; None for self-play


@dataclass
class Course:
    bot: FrozenBot  # one that plays by the parameters `weights` and `reply`
    lessons: Callable[[int], Lesson]  # by the part's number
    parts: int  # of a round
    part_games: int
    rounds: int
    seed: int
    first_rate: float  # of learning

    @property
    def round_games(self) -> int:
        return self.parts * self.part_games

    def match(self, part: int, weights: np.ndarray) -> tuple[Match, int | None]:
        """Returns the part's match and, in a reply, the learner's seat."""
        deck, rules, players, field = self.lessons(part)
        learner = self.bot.with_values({"weights": weights, "reply": field is not None})
        seated = [field if field and seat != part % players else learner for seat in range(players)]
        match = make_match(seated, deck, within_memory(rules), self.seed, "fixed", sampler_for(weights).watcher)
        return match, part % players if field else None

    def play(self, part: int, weights: np.ndarray) -> Samples:
        (match, learner), games = self.match(part, weights), self.part_games
        try:
            chunk = backend_named("cpu").play(match, part * games, games, True, NEVER_STOP)
        except DealFailed as failure:
            raise explain_failure([match], failure, "cpu") from None
        return sampler_for(weights).samples(chunk, part * games, match.players, learner, weights)

    def rate(self, done: int) -> float:
        return _LAST_RATE + (self.first_rate - _LAST_RATE) * (1 - done / self.rounds) ** 2


@dataclass
class Progress:
    """Holds all that is needed to go on after a round."""

    adam: Adam
    playing_by: np.ndarray  # the weights of the next round's games, which are played while this one is learnt
    rounds: int = 0

    @classmethod
    def starting_at(cls, weights: np.ndarray) -> Self:
        return cls(Adam(weights, np.zeros_like(weights), np.zeros_like(weights)), weights)


def _learn(adam: Adam, parts: list[Samples], rate: float, random: np.random.Generator) -> None:
    """Makes one pass in random order, in batches of one table size each."""
    by_size: dict[int, list[Samples]] = {}
    for part in parts:
        by_size.setdefault(part.targets.shape[1], []).append(part)
    batches = []
    for same in by_size.values():
        group = Samples(*map(np.concatenate, zip(*same, strict=True)))
        order = random.permutation(len(group.targets))
        batches += [(group, rows) for rows in np.array_split(order, math.ceil(len(order) / _BATCH))]
    for n in random.permutation(len(batches)):
        group, rows = batches[n]
        _, gradient = loss_and_gradient(adam.weights, group.inputs.take(rows, axis=0), group.targets[rows])
        adam.step(gradient / _BATCH, rate)


def train(course: Course, progress: Progress, threads: int) -> Iterator[Progress]:
    """Yields the progress after each round."""
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:

        def start(number: int, weights: np.ndarray) -> Iterator[Samples]:
            parts = range(number * course.parts, min(number + 1, course.rounds) * course.parts)
            return pool.map(lambda part: course.play(part, weights), parts)

        coming = start(progress.rounds, progress.playing_by)
        while progress.rounds < course.rounds:
            done, adam = progress.rounds, Adam(**vars(progress.adam))
            parts, coming = list(coming), start(done + 1, adam.weights)
            _learn(adam, parts, course.rate(done), np.random.default_rng([course.seed, done]))
            progress = Progress(adam, progress.adam.weights, done + 1)
            yield progress
