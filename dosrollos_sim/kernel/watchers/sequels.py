"""A watcher that counts what happens next to one seat, for the reasons behind a piece of advice."""

import numpy as np

from dosrollos_sim.kernel.counts import offsets
from dosrollos_sim.kernel.dice import clock
from dosrollos_sim.kernel.hooks import add
from dosrollos_sim.kernel.records import Byte, Int
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher

SIZES = {"robbed_next": 1, "exploded_next": 1, "quick_wins": 1}
ROBBED_NEXT, EXPLODED_NEXT, QUICK_WINS = offsets(SIZES)


class SequelGame(Game):
    soon: Int  # the last roll of the watched seat's next turn
    watched: Byte
    robbed_next: Byte  # whether it was the victim of the first steal,
    exploded_next: Byte  # and of the first explosion


def _note(game: SequelGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
    if event == events.STOLE and game.steals == 1:
        game.robbed_next = first == game.watched
    elif event == events.EXPLODED and game.explosions == 1:
        game.exploded_next = first == game.watched


def _tally(game: SequelGame, setup: Setup, winner: int, tally: np.ndarray) -> None:
    add(tally, ROBBED_NEXT, game.robbed_next)
    add(tally, EXPLODED_NEXT, game.exploded_next)
    add(tally, QUICK_WINS, winner == game.watched and clock(game, game.rolls) <= game.soon)


SEQUELS = Watcher("sequels of moves", SequelGame, _note, _tally, SIZES)


def watching(game: Game, setup: Setup) -> SequelGame:
    """Returns a copy in which the roller is watched."""
    copy, per_turn = SequelGame(len(game.pile)), setup.rules.rolls_per_turn
    vars(copy).update(vars(game.copy()))
    copy.watched, copy.steals, copy.explosions = game.me, 0, 0
    copy.soon = (-(-clock(game, game.rolls) // per_turn) + setup.players) * per_turn
    return copy
