"""A watcher that follows each card: its stays in the row, who could have won it there, and its thefts."""

from typing import Annotated

import numpy as np

from dosrollos_sim.game.rules import MAX_ROW_SIZE
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.counts import offsets
from dosrollos_sim.kernel.dice import seat_of_roll
from dosrollos_sim.kernel.hooks import add
from dosrollos_sim.kernel.records import CAPACITY, SCRATCH, Count, Int
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher

# By card, in finished games. A chance is a roll made while the card lay in the row, and a match is one of its number.
SIZES = dict.fromkeys("seen won stolen chances winners_chances matches winners_matches".split(), CAPACITY)
SEEN, WON, STOLEN, CHANCES, WINNERS_CHANCES, MATCHES, WINNERS_MATCHES = offsets(SIZES)

MAX_ENTRIES = 255  # of a longer game, only the beginning counts
_WAITING, _MATCHED, _SWEPT, _STOLEN = range(4)


class StaysGame(Game):
    """An entry is a stay in the row or a theft. They are counted at the end, when the winner is known."""

    matched: Int  # the places whose number came up last
    entries: Count
    entry_at: Annotated[list[int], "u1", MAX_ROW_SIZE]
    card: Annotated[list[int], "u1", MAX_ENTRIES + 1, SCRATCH]  # the last one takes all that do not fit
    fate: Annotated[list[int], "u1", MAX_ENTRIES + 1, SCRATCH]
    came: Annotated[list[int], "u4", MAX_ENTRIES + 1, SCRATCH]
    left: Annotated[list[int], "u4", MAX_ENTRIES + 1, SCRATCH]


def _new_entry(game: StaysGame, card: int, fate: int) -> int:
    entry = wide(game.entries)
    game.card[entry], game.fate[entry], game.came[entry] = card, fate, game.rolls
    game.entries = min(entry + 1, MAX_ENTRIES)
    return entry


def _note(game: StaysGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
    if event == events.TURNED_UP:
        game.entry_at[first] = _new_entry(game, second, _WAITING)
    elif event == events.ROLLED:
        game.matched = first
    elif event == events.WON:
        entry = game.entry_at[first]
        game.fate[entry], game.left[entry] = _MATCHED if game.matched >> first & 1 else _SWEPT, game.rolls
    elif event == events.STOLE:
        _new_entry(game, second, _STOLEN)


def _rolls_by(setup: Setup, seat: int, rolls: int) -> int:
    """Returns how many of the game's first so-many rolls this seat makes."""
    per_turn = setup.rules.rolls_per_turn
    rounds, rest = divmod(rolls, per_turn * wide(setup.players))
    return rounds * per_turn + min(per_turn, max(0, rest - seat * per_turn))


def _tally(game: StaysGame, setup: Setup, winner: int, tally: np.ndarray) -> None:
    if winner == NOBODY:
        return
    for entry in range(game.entries):
        card, fate, came = wide(game.card[entry]), wide(game.fate[entry]), wide(game.came[entry])
        if fate == _STOLEN:
            add(tally, STOLEN + card, 1)
            continue
        left = game.rolls if fate == _WAITING else wide(game.left[entry])
        add(tally, SEEN + card, 1)
        add(tally, WON + card, fate != _WAITING)
        add(tally, CHANCES + card, left - came)
        add(tally, WINNERS_CHANCES + card, _rolls_by(setup, winner, left) - _rolls_by(setup, winner, came))
        if fate == _MATCHED:
            add(tally, MATCHES + card, 1)
            add(tally, WINNERS_MATCHES + card, seat_of_roll(setup, left - 1) == winner)


STAYS = Watcher("stays of cards", StaysGame, _note, _tally, SIZES, shares_openings=False)
