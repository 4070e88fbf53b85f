"""A watcher that follows each card: its stays in the row, who could have won it there, and its thefts."""

from typing import Annotated

import numpy as np

from dosrollos_sim.game.rules import MAX_ROW_SIZE
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.counts import offsets
from dosrollos_sim.kernel.dice import rolls_left_in
from dosrollos_sim.kernel.hooks import add
from dosrollos_sim.kernel.records import CAPACITY, SCRATCH, Count, Int
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher

# By card, in finished games. A chance is a roll made while the card lay in the row, and a match is one of its number.
SIZES = dict.fromkeys("seen won stolen chances winners_chances matches winners_matches".split(), CAPACITY)
SEEN, WON, STOLEN, CHANCES, WINNERS_CHANCES, MATCHES, WINNERS_MATCHES = offsets(SIZES)

MAX_ENTRIES = 255  # of a longer game, only the beginning counts
_WAITING, _CLEARED, _MATCHED, _SWEPT, _STOLEN, _EXTRA_ROLLS = range(6)


class StaysGame(Game):
    """An entry is a stay in the row, a theft or some extra rolls. They are counted once the winner is known."""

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
    elif event == events.CLEARED:
        game.fate[game.entry_at[first]], game.left[game.entry_at[first]] = _CLEARED, game.rolls
    elif event == events.EXTRA_ROLLS or event == events.TURN_ENDED:
        # They count as the last of their turn, and the entry's card is the seat.
        entry, end = (
            _new_entry(game, wide(game.me), _EXTRA_ROLLS),
            game.rolls + rolls_left_in(game, setup.rules.rolls_per_turn),
        )
        game.came[entry], game.left[entry] = end - first, end


def _rolls_by(game: StaysGame, setup: Setup, seat: int, rolls: int) -> int:
    """Returns how many of the game's first so-many rolls this seat makes."""
    per_turn, usual, own_extra = setup.rules.rolls_per_turn, rolls, 0
    for entry in range(wide(game.entries) if game.extra_rolls or setup.has_rulebook else 0):
        if game.fate[entry] == _EXTRA_ROLLS:
            came, left = wide(game.came[entry]), wide(game.left[entry])
            extra = max(0, min(rolls, left) - came)
            if came > left and rolls > left:  # the turn was cut short
                extra = left - came
            usual, own_extra = usual - extra, own_extra + extra * (game.card[entry] == seat)
    rounds, rest = divmod(usual, per_turn * wide(setup.players))
    return own_extra + rounds * per_turn + min(per_turn, max(0, rest - seat * per_turn))


def _tally(game: StaysGame, setup: Setup, winner: int, tally: np.ndarray) -> None:
    if winner == NOBODY:
        return
    for entry in range(game.entries):
        card, fate, came = wide(game.card[entry]), wide(game.fate[entry]), wide(game.came[entry])
        if fate >= _STOLEN:
            add(tally, STOLEN + card, fate == _STOLEN)
            continue
        left = game.rolls if fate == _WAITING else wide(game.left[entry])
        add(tally, SEEN + card, 1)
        add(tally, WON + card, fate >= _MATCHED)
        add(tally, CHANCES + card, left - came)
        by_winner = _rolls_by(game, setup, winner, left)
        add(tally, WINNERS_CHANCES + card, by_winner - _rolls_by(game, setup, winner, came))
        if fate == _MATCHED:
            add(tally, MATCHES + card, 1)
            add(tally, WINNERS_MATCHES + card, by_winner - _rolls_by(game, setup, winner, left - 1))


STAYS = Watcher("stays of cards", StaysGame, _note, _tally, SIZES, shares_openings=False)
