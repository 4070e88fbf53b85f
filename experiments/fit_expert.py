"""Fits the weights of strategies/expert.py, and prints them. Takes a few minutes on two cores.

Choices are taken from games among experts, on the shipped decks. Each move's win chance is measured by
rollouts, and CMA-ES finds the weights whose picks add up to the most. That tells far more per game played
than tuning on win rates. The search starts from START, never from the weights that the bot has now.

Greedy bots are left out: weights that exploit them win more against them, but a table of such experts
can be invaded. `invade_expert.py` checks that.
"""

import ctypes
import itertools
from dataclasses import dataclass
from typing import Any

import click
import cma
import numba
import numpy as np

from dosrollos_sim.analysis.rollouts import Chances
from dosrollos_sim.bots.bot import Player
from dosrollos_sim.bots.finding import stored_bot
from dosrollos_sim.bots.native import native_chooser
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import Move
from dosrollos_sim.engine.runner import Engine
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.deck_files import read_deck
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules
from dosrollos_sim.kernel.state import CAPACITY, pack
from dosrollos_sim.studies.regret import Decision, decisions
from dosrollos_sim.studies.replay import make_tracer
from dosrollos_sim.studies.session import STRIDE

# Round values that resisted invaders in trial matches.
START = {"near": 2.5, "far": 12.0, "turn": 0.7, "shield": 1.0, "exposure": 0.3, "bait": 6.0, "fade": 1.25}
# The search finds the best reply to START, which overshoots: once all shun the biggest card, it is safe to take.
STEP = 0.25


@dataclass
class Sample:
    """The choices from one deck and table size, packed as the compiled bot reads them."""

    setup: np.ndarray
    games: list[np.ndarray]
    options: list[list[int]]
    chances: list[np.ndarray]


def contenders(decision: Decision) -> list[Move]:
    """Each victim's best card and best smaller one: no sensible bot takes any other."""
    by_worth = {(move.victim, move.card.points if move.card else 0): move for move in decision.options}
    ranked = sorted(by_worth, reverse=True)
    victims = itertools.groupby(ranked, lambda key: key[0])
    return [by_worth[key] for _, keys in victims for key in itertools.islice(keys, 2)]


def sample(engine: Engine, bot: Player, deck: Deck, players: int, games: int, rollouts: int, seed: int) -> Sample:
    match = make_match([bot] * players, deck, Rules(), seed, "fixed")
    found = [(one, contenders(one)) for one in decisions(make_tracer(match, "cpu"), range(games), "cpu")]
    firsts = itertools.count(STRIDE, rollouts)
    jobs = [one.rollouts(moves, rollouts, next(firsts)) for one, moves in found]
    engine.run(jobs)
    return Sample(
        pack(match.make_setup()),
        [pack(one.game) for one, _ in found],
        [[one.options[move] for move in moves] for one, moves in found],
        [np.array([Chances(job.counts).of(n).value for n in range(len(job.work.matches))]) for job in jobs],
    )


@numba.njit
def rate_all(chooser: Any, games: Any, setup: Any, options: Any, ratings: Any) -> np.ndarray:
    """Each choice's ratings of its options."""
    rated, out = np.empty(options.shape), np.zeros(2, np.int64)
    for n in range(len(games)):
        chooser(out.ctypes.data, out[1:].ctypes.data, games[n:].ctypes.data, setup.ctypes.data, 0, ratings.ctypes.data)
        rated[n] = ratings[options[n]]
    return rated


def padded(rows: list) -> np.ndarray:
    """Repeating a choice's first option changes nothing."""
    return np.array([[*row, *[row[0]] * (MAX_PLAYERS - len(row))] for row in rows])


def fit(samples: list[Sample]) -> dict[str, float]:
    expert = Player.of(stored_bot("expert"))
    assert list(expert.params) == list(START)
    chooser = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_uint64] * 6)(native_chooser(expert).address)
    arrays = [(np.concatenate(one.games), one.setup, padded(one.options), padded(one.chances)) for one in samples]
    start = np.array(list(START.values()))

    def loss(steps: np.ndarray) -> float:
        won = 0.0
        for games, setup, options, chances in arrays:
            setup["params"][0, : len(start)] = start * np.exp(steps)
            picks = rate_all(chooser, games, setup, options, np.zeros(CAPACITY)).argmax(axis=1)
            won += chances[np.arange(len(picks)), picks].sum()
        # The rollouts' noise alone is worth some tenths of a win, so a weight must earn its move from the start.
        return 0.3 * steps @ steps - won

    search = cma.CMAEvolutionStrategy(np.zeros(len(start)), 0.5, {"seed": 1, "popsize": 32, "verbose": -9})
    search.optimize(loss, iterations=20)
    weights = start * np.exp(STEP * search.result.xfavorite)
    return {key: float(f"{value:.2g}") for key, value in zip(START, weights, strict=True)}


@click.command(help=__doc__)
@click.option("--games", default=200, show_default=True, help="Scales the number of games.")
@click.option("--rollouts", default=2000, show_default=True, help="For each move.")
def main(games: int, rollouts: int) -> None:
    expert = Player.of(stored_bot("expert").with_params(**START))
    # Few games of action-heavy, as each has so many weighty choices that it would set the weights alone.
    plan = {"stand-in": 4 * games, "face-value": games, "action-heavy": games // 5}
    with Engine() as engine:
        samples = [
            sample(engine, expert, read_deck(deck), 4, count, rollouts, seed)
            for seed, (deck, count) in enumerate(plan.items())
        ]
    for key, value in fit(samples).items():
        click.echo(f'"{key}": {value},')


if __name__ == "__main__":
    main()
