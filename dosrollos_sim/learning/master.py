"""Trains the network of the bot `master` by self-play, and writes its weights to FILE.

Each part of a round has another generated deck, table size and set of rules; no shipped deck is among them.
A seed repeats on one machine.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
from tqdm import tqdm

from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.bots.weights import network_of, weights_json
from dosrollos_sim.files import write_atomically
from dosrollos_sim.game.family import plausible_deck
from dosrollos_sim.game.rules import DEFAULTS, RULINGS, Rules
from dosrollos_sim.learning.gradients import first_weights
from dosrollos_sim.learning.training import Course, Lesson, Progress, train
from dosrollos_sim.threads import usable_cores

_PARTS, _PART_GAMES = 16, 128
_SIZES = (2, 3, 4, 4, 4, 5, 6, 4, 2, 3, 4, 4, 4, 5, 7, 8)  # of a round's parts


def lesson(seed: int, part: int) -> Lesson:
    random, players = np.random.default_rng([seed, part, 1]), _SIZES[part % _PARTS]
    deck = plausible_deck(seed, part)[0]
    rules: dict[str, Any] = {name: not DEFAULTS[name] for name in RULINGS if random.random() < 0.1}
    # Long games stand for decks of small cards, some of which run out.
    target = int(random.choice(np.array([100, random.integers(30, 100), random.integers(100, 180)]), p=[0.6, 0.2, 0.2]))
    rules |= {
        "target": min(target, deck.keepable_points),
        "rolls_per_turn": int(random.choice([1, 2, 3], p=[0.05, 0.9, 0.05])),
    }
    if random.random() < 0.2:
        rules |= {"row_size": int(random.integers(2, 5)), "equal_turns": bool(random.random() < 0.5)}
        rules["head_start"] = tuple(sorted(random.integers(0, 1 + target // 10, players).tolist()))
    return Lesson(deck, Rules(**rules, max_rolls=2000), players)


def train_from_nothing(name: str, lessons: Callable[[int], Lesson], file: Path, games: float, seed: int) -> None:
    rounds, bot = max(1, round(games / (_PARTS * _PART_GAMES))), shipped_bot(name)
    course = Course(bot, lessons, _PARTS, _PART_GAMES, rounds, seed, 2e-3)
    start = Progress.starting_at(first_weights(network_of(bot.params["weights"]), np.random.default_rng(seed)))
    for progress in tqdm(train(course, start, usable_cores()), total=rounds, unit=" rounds"):
        weights = progress.adam.weights
    write_atomically(file, weights_json(weights, reply=False, trained_for=None))


@click.command(help=__doc__)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--games", default=4e6, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(file: Path, games: float, seed: int) -> None:
    train_from_nothing("master", partial(lesson, seed), file, games, seed)


if __name__ == "__main__":
    main()
