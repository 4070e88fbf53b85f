"""Trains the network of the bot `champion` by self-play, and writes its weights to FILE.

It has the lessons of `master`. A quarter of them are made editions, and a quarter use a shipped deck.
A seed repeats on one machine.
"""

from functools import partial
from pathlib import Path

import click
import numpy as np

from dosrollos_sim.game.cards import Card, Effects, OwnSymbol, make_card, symbols_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.learning import master
from dosrollos_sim.learning.training import Lesson
from dosrollos_sim.reading.deck_files import read_deck

_SHIPPED = ("stand-in", "stand-in", "action-heavy", "face-value")
_INVENTED = (
    OwnSymbol("shield", Effects(shields=True)),
    OwnSymbol("again", Effects(extra_rolls=1)),
    OwnSymbol("heist", Effects(steals=2)),
    OwnSymbol("grenade", Effects(explosions=1)),
    OwnSymbol("bunker", Effects(unexplodable=True)),
    OwnSymbol("broom", Effects(sweeps=True)),
    OwnSymbol("wild", Effects(also_on=(7,))),
)
_MOST_SHARES = (0.12, 0.2, 0.08, 0.04, 0.1, 0.03, 0.2)  # of the cards that bear each


def _edition(deck: Deck, random: np.random.Generator) -> Deck:
    shares = random.uniform(0, _MOST_SHARES) * (random.random(len(_INVENTED)) < 0.6)

    def invented(card: Card) -> Card:
        own = [symbol.name for symbol, share in zip(_INVENTED, shares, strict=True) if random.random() < share]
        if "shield" in own and (card.hand or "bunker" in own):  # a shield must be able to explode
            own.remove("shield")
        return make_card(card.number, card.points, [*symbols_of(card), *own], _INVENTED)

    return Deck(tuple(map(invented, deck.cards)), deck.name, stand_in=True)


def lesson(seed: int, part: int) -> Lesson:
    random, usual = np.random.default_rng([seed, part, 2]), master.lesson(seed, part)
    kind = random.integers(4)
    if kind == 0:
        return usual._replace(deck=read_deck(_SHIPPED[random.integers(len(_SHIPPED))]), rules=Rules(max_rolls=2000))
    if kind == 1:
        patience = int(random.integers(2, 13)) if random.random() < 0.5 else 0
        return usual._replace(deck=_edition(usual.deck, random), rules=usual.rules._replace(clear_row_after=patience))
    return usual


@click.command(help=__doc__)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--games", default=4e6, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(file: Path, games: float, seed: int) -> None:
    master.train_from_nothing("champion", partial(lesson, seed), file, games, seed)


if __name__ == "__main__":
    main()
