"""Fits the weights of strategies/expert.py, and prints them. Needs scipy; takes about two minutes on two cores.

Choices are taken from games between greedy bots, on the three shipped decks and some generated ones. Each
move's win chance is measured by rollouts, and least squares brings the expert's estimates of the
differences between the moves of a choice as close to those as it can. The fit starts from START, never
from the weights that the bot has now.
"""

import itertools
from dataclasses import dataclass

import click
import numpy as np
from scipy.optimize import least_squares

from dosrollos_sim.analysis.rollouts import Chances
from dosrollos_sim.bots.bot import Player
from dosrollos_sim.bots.finding import stored_bot
from dosrollos_sim.bots.native import native_chooser
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import Move
from dosrollos_sim.engine.runner import Engine
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.deck_files import SHIPPED_DECKS, read_deck
from dosrollos_sim.game.family import plausible_deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.state import CAPACITY, pack
from dosrollos_sim.studies.regret import Decision, decisions
from dosrollos_sim.studies.replay import make_tracer
from dosrollos_sim.studies.session import STRIDE

# Each weight's start, least and greatest value.
START = {
    "near": (1.5, 0.1, 50),
    "far": (8, 1, 100),
    "far_players": (0, -5, 5),
    "far_blast": (1, -5, 20),
    "turn": (0.5, 0, 3),
    "shield": (0.05, 0, 1),
    "reach": (1, 0, 20),
    "reach_wait": (0.5, 0, 1),
    "bolt": (1, 0, 3),
    "exposure": (0.05, 0, 0.5),
    "exposure_row": (0.1, 0, 0.5),
    "margin": (2, 0.1, 20),
    "stall": (10, 0, 100),
}


@dataclass
class Sample:
    """The choices from one deck and table size, packed as the compiled bot reads them."""

    setup: np.ndarray
    games: list[np.ndarray]
    options: list[list[int]]
    chances: list[np.ndarray]


def contenders(decision: Decision) -> list[Move]:
    """The best card of each victim and the best of the rest: no sensible bot takes any other."""
    moves = sorted(decision.options, key=lambda move: -move.card.points if move.card else 0)
    best = list({move.victim: move for move in reversed(moves)}.values())
    return best + [move for move in moves if move not in best][:1]


def sample(engine: Engine, deck: Deck, players: int, games: int, rollouts: int, seed: int) -> Sample:
    match = make_match([Player.of(stored_bot("greedy"))] * players, deck, Rules(), seed, "fixed")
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


def fit(samples: list[Sample]) -> dict[str, float]:
    expert = Player.of(stored_bot("expert"))
    assert list(expert.params) == list(START)
    chooser, ratings = native_chooser(expert), np.zeros(CAPACITY)
    measured = np.concatenate([chances for one in samples for chances in one.chances])
    sizes = np.array([len(chances) for one in samples for chances in one.chances])

    def errors(weights: np.ndarray) -> np.ndarray:
        rated, out = [], ratings.ctypes.data
        for one in samples:
            one.setup["params"][0, : len(weights)] = weights
            for game, options in zip(one.games, one.options, strict=True):
                chooser.call(game.ctypes.data, one.setup.ctypes.data, 0, out)
                rated.append(ratings[options])
        error = np.concatenate(rated) - measured
        # Only the differences within a choice decide it.
        return error - np.repeat(np.add.reduceat(error, sizes.cumsum() - sizes) / sizes, sizes)

    start, least, greatest = np.array(list(START.values()), float).T
    best = least_squares(errors, start, bounds=(least, greatest), x_scale="jac", diff_step=1e-2, ftol=1e-4, max_nfev=15)
    return {key: float(f"{value:.2g}") for key, value in zip(START, np.round(best.x, 3), strict=True)}


@click.command(help=__doc__)
@click.option("--games", default=250, show_default=True, help="For each shipped deck and table size.")
@click.option("--rollouts", default=2000, show_default=True, help="For each move.")
def main(games: int, rollouts: int) -> None:
    plan = [(read_deck(name), players, games) for name in SHIPPED_DECKS for players in (3, 4, 6)]
    plan += [(read_deck(), 4, 4 * games), (read_deck(), 2, games)]
    plan += [(plausible_deck(0, number)[0], 3 + number % 3, games // 5) for number in range(6)]
    with Engine() as engine:
        samples = [sample(engine, *setting, rollouts, seed) for seed, setting in enumerate(plan)]
    for key, value in fit(samples).items():
        click.echo(f'"{key}": {value},')


if __name__ == "__main__":
    main()
