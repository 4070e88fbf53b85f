"""A watcher that logs each option of each choice, with its rating and what was on the table."""

from typing import Annotated

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROW_SIZE
from dosrollos_sim.kernel.bits import count, lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import NO_OPTION, biggest_points, is_ally, options_in, protected_points, words
from dosrollos_sim.kernel.dice import rolls_left_in
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.pile import pile_size
from dosrollos_sim.kernel.records import CAPACITY, SCRATCH
from dosrollos_sim.kernel.row import card_in
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher, floats_at, new_rows, write_at

# A row has these, then three numbers for each of MAX_PLAYERS seats, then the card in each place of the row, or -1.
FIELDS = [
    *"deal sharers choice rolls rolls_left me stealing steals_left explosions_left pile".split(),
    *"victim card stolen_by_victim exploded_by_victim ally rating picked".split(),
]
SEAT_FIELDS = ("score", "protected", "biggest")
WIDTH = len(FIELDS) + len(SEAT_FIELDS) * MAX_PLAYERS + MAX_ROW_SIZE
VICTIM, CARD, RATING = (FIELDS.index(name) for name in ("victim", "card", "rating"))
_SEATS, _ROW = len(FIELDS), WIDTH - MAX_ROW_SIZE


class RatedGame(Game):
    ratings: Annotated[list[float], "f8", CAPACITY, SCRATCH]


def write_table(game: Game, setup: Setup, row: np.ndarray) -> None:
    stealing = game.steals_left > 0
    still_due = wide(game.steals_left) - stealing, wide(game.explosions_left) - (not stealing)
    made = wide(game.choices) if setup.has_rulebook else wide(game.steals) + wide(game.explosions)
    which_choice = game.deal, game.sharers, made + 1
    rolls = game.rolls, rolls_left_in(game, setup.rules.rolls_per_turn)
    write_at(row, 0, (*which_choice, *rolls, game.me, stealing, *still_due, pile_size(game)))
    for seat in range(wide(setup.players)):
        points = game.score[seat], protected_points(game, setup, seat), biggest_points(game, setup, seat)
        write_at(row, _SEATS + len(points) * seat, points)
    for place in range(MAX_ROW_SIZE):
        row[_ROW + place] = card_in(game, setup, place)


def write_option(game: Game, rows: np.ndarray, at: int, option: int) -> None:
    victim, card = (wide(game.owner[option]), option) if game.steals_left else (option, -1)
    wrongs = victim * MAX_PLAYERS + wide(game.me)
    write_at(
        rows,
        at + VICTIM,
        (victim, card, game.stolen_points[wrongs], game.exploded_points[wrongs], is_ally(game, victim)),
    )


def option_count(game: Game, setup: Setup) -> int:
    options = 0
    for word in range(words(setup)):
        options += count(options_in(game, setup, word))
    return options


def write_options(game: Game, setup: Setup, rows: np.ndarray) -> None:
    """Writes a row for each option of the choice that is due, all but its rating and whether it was picked."""
    write_table(game, setup, rows)
    at = 0
    for word in range(words(setup)):
        left = options_in(game, setup, word)
        while left:
            option, left = 64 * word + lowest(left), without_lowest(left)
            for n in range(WIDTH):
                rows[at + n] = rows[n]
            write_option(game, rows, at, option)
            at += WIDTH


def rows_of_options(game: Game, setup: Setup) -> np.ndarray:
    """Returns the same rows, for uncompiled code."""
    rows = np.zeros(option_count(game, setup) * WIDTH)
    write_options(game, setup, rows)
    return rows.reshape(-1, WIDTH)


@out_of_line
def _log_choice(game: RatedGame, setup: Setup, picked: int) -> None:
    options = option_count(game, setup)
    rows = floats_at(new_rows(setup, options, WIDTH), options * WIDTH)
    write_options(game, setup, rows)
    for at in range(0, options * WIDTH, WIDTH):
        option = int(rows[at + (CARD if game.steals_left else VICTIM)])
        write_at(rows, at + RATING, (game.ratings[option], option == picked))


def _note(game: RatedGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
    if (event == events.CHOSE and first != NO_OPTION) or event == events.DECLINED:
        _log_choice(game, setup, wide(first))


OPTIONS_LOG = Watcher(
    "game that logs its options",
    RatedGame,
    _note,
    log_width=WIDTH,
    wants_ratings=True,
    shares_openings=False,
    remembers=True,
)
