"""A watcher that logs each option of each choice, with its rating and what was on the table."""

from typing import Annotated

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROW_SIZE
from dosrollos_sim.kernel.bits import count, lowest, wide, without_lowest
from dosrollos_sim.kernel.card_sets import biggest_points, protected_points, words
from dosrollos_sim.kernel.choices import NO_OPTION, options_in
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.pile import pile_size
from dosrollos_sim.kernel.records import CAPACITY, SCRATCH, Count
from dosrollos_sim.kernel.row import card_in
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.logs import floats_at, new_rows, write_at
from dosrollos_sim.kernel.watchers.watcher import Watcher

# A row has these, then three numbers for each of MAX_PLAYERS seats, then the card in each place of the row, or -1.
FIELDS = "deal sharers choice rolls me stealing steals_left explosions_left pile victim card rating picked".split()
SEAT_FIELDS = ("score", "protected", "biggest")
WIDTH = len(FIELDS) + len(SEAT_FIELDS) * MAX_PLAYERS + MAX_ROW_SIZE
_VICTIM, _SEATS, _ROW = FIELDS.index("victim"), len(FIELDS), WIDTH - MAX_ROW_SIZE


class RatedGame(Game):
    choices_made: Count
    ratings: Annotated[list[float], "f8", CAPACITY, SCRATCH]


def _write_table(game: RatedGame, setup: Setup, row: np.ndarray) -> None:
    stealing = game.steals_left > 0
    still_due = wide(game.steals_left) - stealing, wide(game.explosions_left) - (not stealing)
    which_choice = game.deal, game.sharers, game.choices_made
    write_at(row, 0, (*which_choice, game.rolls, game.me, stealing, *still_due, pile_size(game)))
    for seat in range(wide(setup.players)):
        points = game.score[seat], protected_points(game, setup, seat), biggest_points(game, setup, seat)
        write_at(row, _SEATS + len(points) * seat, points)
    for place in range(MAX_ROW_SIZE):
        row[_ROW + place] = card_in(game, setup, place)


@out_of_line
def _log_choice(game: RatedGame, setup: Setup, picked: int) -> None:
    game.choices_made += 1
    options = 0
    for word in range(words(setup)):
        options += count(options_in(game, setup, word))
    rows, at = floats_at(new_rows(setup, options, WIDTH), options * WIDTH), 0
    _write_table(game, setup, rows)
    for word in range(words(setup)):
        left = options_in(game, setup, word)
        while left:
            option, left = 64 * word + lowest(left), without_lowest(left)
            for n in range(WIDTH):
                rows[at + n] = rows[n]
            victim, card = (wide(game.owner[option]), option) if game.steals_left else (option, -1)
            write_at(rows, at + _VICTIM, (victim, card, game.ratings[option], option == picked))
            at += WIDTH


def _note(game: RatedGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
    if event == events.CHOSE and first != NO_OPTION:
        _log_choice(game, setup, wide(first))


OPTIONS_LOG = Watcher(
    "game that logs its options", RatedGame, _note, log_width=WIDTH, wants_ratings=True, shares_openings=False
)
