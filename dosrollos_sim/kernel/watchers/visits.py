"""A watcher that logs the stretches of a game in which the scores are near some that are wanted."""

from typing import Annotated

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.dice import clock
from dosrollos_sim.kernel.records import Int
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher, floats_at, new_rows, write_at

# A stretch lasts from one roll that wins a card to the next, and a visit is a wanted roll within it.
FIELDS = ("deal", "since", "visits", "distance")
_WIDTH = len(FIELDS)


class VisitGame(Game):
    wanted: Annotated[list[int], "i8", MAX_PLAYERS]
    wanted_roll: Int  # of a round, from 0
    reach: Int  # how far any seat's score may be from the one wanted
    since: Int  # the roll after which the present stretch began
    distance: Int


def _log_stretch(game: VisitGame, setup: Setup, most_visits: int) -> None:
    if game.distance <= game.reach:
        length = wide(setup.players) * setup.rules.rolls_per_turn
        first, last = clock(game, game.since + 1) - 1, clock(game, game.rolls + 1) - 1
        visits = (game.wanted_roll - first) // length - (game.wanted_roll - last) // length
        if visits:
            row = floats_at(new_rows(setup, 1, _WIDTH), _WIDTH)
            write_at(row, 0, (game.deal, game.since, min(visits, most_visits), game.distance))


def _note(game: VisitGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
    if event == events.ROLLED or (event == events.CLEARED and game.since < game.rolls):
        _log_stretch(game, setup, game.rolls)
        game.since = game.rolls
    elif event == events.SETTLED:
        game.since, game.distance = game.rolls, 0
        for seat in range(wide(setup.players)):
            game.distance = max(game.distance, abs(game.score[seat] - game.wanted[seat]))


def _at_the_end(game: VisitGame, setup: Setup, winner: int, tally: np.ndarray) -> None:
    _log_stretch(game, setup, 1)  # people would not go on rolling in a game that is stuck


VISITS = Watcher("search for scores", VisitGame, _note, _at_the_end, log_width=_WIDTH, shares_openings=False)
