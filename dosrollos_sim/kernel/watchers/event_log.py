"""A watcher that logs each thing that happens. Exports, users' measures and stories are all made from its rows."""

from collections.abc import Callable

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import is_held
from dosrollos_sim.kernel.dice import faces_of, fair_throws, next_hand, seat_at
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.play import is_dead
from dosrollos_sim.kernel.records import Byte, Count, Int
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.streams import word_at
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher, half_words_at, new_rows

# docs/research.md says what each means.
KINDS = (
    *("miss", "up", "win", "steal", "explode", "steal_lapses", "explosion_lapses", "clear", "extra_rolls"),
    *("give", "lose", "points", "shuffle"),
)
MISS, UP, WIN, STEAL, EXPLODE, STEAL_LAPSES, EXPLOSION_LAPSES, CLEAR, EXTRA_ROLLS = range(9)
GIVE, LOSE, POINTS, SHUFFLE = range(9, len(KINDS))
CHANCES = len(KINDS)  # no event: this row has each seat's chance in place of its score, for the rows before it
CHANCE_UNIT = 2**24

# A row has 32 bits for each of these, and then for each seat's score. NONE stands for no card, place or seat.
FIELDS = ("deal", "nth", "roll", "seat", "die_1", "die_2", "kind", "card", "place", "victim", "receiver", "amount")
DEAL, NTH, ROLL, SEAT, DIE_1, DIE_2, KIND, CARD, PLACE, VICTIM, RECEIVER, AMOUNT, SCORES = range(len(FIELDS) + 1)
LENGTH, NONE = SCORES + MAX_PLAYERS, -1
DEAL_MASK = 2**31 - 1  # of a deal's number, these bits are kept; they tell it from all others of its chunk


class LoggedGame(Game):
    """The kernel keeps no faces, and skips the misses. So this goes through the same dice again, roll by roll."""

    told_hand: Int  # the dice stream that gave the throws
    told_throws: Int  # those of that hand that are still to be told
    told_rolls: Count
    hit_or_missed: Count  # the latest roll that is known to be either
    has_begun: Byte
    die_1: Byte
    die_2: Byte


@out_of_line
def log_event(game: LoggedGame, setup: Setup, kind: int, card: int, place: int, victim: int, amount: int) -> int:
    """Returns the address of the new row."""
    address = new_rows(setup, 1, LENGTH // 2)
    row = half_words_at(address, LENGTH)
    row[DEAL], row[NTH], row[ROLL], row[SEAT] = game.deal & DEAL_MASK, lowest(game.sharers), game.rolls, game.me
    row[DIE_1], row[DIE_2] = game.die_1, game.die_2
    row[KIND], row[CARD], row[PLACE], row[VICTIM], row[AMOUNT] = kind, card, place, victim, amount
    row[RECEIVER] = wide(game.owner[card]) if card != NONE and is_held(game, setup, card) else NONE
    for seat in range(MAX_PLAYERS):
        row[SCORES + seat] = game.score[seat]
    return address


def _tell_a_roll(game: LoggedGame) -> None:
    while not game.told_throws:
        game.told_hand = next_hand(game.told_hand)
        game.told_throws = fair_throws(game.told_hand)
    game.die_1, game.die_2 = faces_of(game.told_hand, lowest(game.told_throws))
    game.told_throws = without_lowest(game.told_throws)
    game.told_rolls += 1


def _log_no_chances(game: LoggedGame, setup: Setup) -> None:
    pass


def event_log(name: str, log_chances: Callable[[LoggedGame, Setup], None] = _log_no_chances) -> Watcher:
    """`log_chances` is called whenever a roll has been played out."""

    def log_a_miss(game: LoggedGame, setup: Setup) -> None:
        if setup.logs_misses and game.hit_or_missed < game.rolls:
            log_event(game, setup, MISS, NONE, NONE, NONE, 0)
            log_chances(game, setup)
        game.hit_or_missed = game.rolls

    @out_of_line
    def catch_up(game: LoggedGame, setup: Setup) -> None:
        """Tells the dice up to the latest roll. All before that one were misses."""
        if not game.has_begun:
            game.has_begun, game.told_rolls, game.told_hand = 1, game.rolls, word_at(setup.keys[0], game.deal)
            game.told_throws = fair_throws(game.told_hand)
        rolls, me = game.rolls, game.me
        while game.told_rolls < rolls:
            _tell_a_roll(game)
            if setup.logs_misses and game.told_rolls < rolls:
                game.rolls, game.me = game.told_rolls, seat_at(game, setup, wide(game.told_rolls))
                log_a_miss(game, setup)
        game.rolls, game.me = rolls, me

    def note(game: LoggedGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
        if game.told_rolls < game.rolls or not game.has_begun:
            catch_up(game, setup)
        if event == events.ROLLED:
            game.hit_or_missed = game.rolls
        elif event == events.MISSED:
            log_a_miss(game, setup)
        elif event == events.SETTLED:
            log_chances(game, setup)
        elif event == events.TURNED_UP:
            log_event(game, setup, UP, second, first, NONE, 0)
        elif event == events.WON:
            log_event(game, setup, WIN, second, first, NONE, 0)
        elif event == events.CLEARED:
            if not setup.has_rulebook:  # whose roll may still win a card
                log_a_miss(game, setup)
            log_event(game, setup, CLEAR, second, first, NONE, 0)
        elif event == events.STOLE:
            log_event(game, setup, STEAL, second, NONE, first, 0)
        elif event == events.BLEW_UP:
            log_event(game, setup, EXPLODE, NONE, NONE, first, second)
        elif event == events.SHIELDED:
            log_event(game, setup, EXPLODE, second, NONE, first, wide(setup.points[second]))
        elif event == events.STEAL_LAPSED:
            log_event(game, setup, STEAL_LAPSES, NONE, NONE, NONE, 0)
        elif event == events.EXPLOSION_LAPSED:
            log_event(game, setup, EXPLOSION_LAPSES, NONE, NONE, NONE, 0)
        elif event == events.EXTRA_ROLLS or event == events.ROLLS_ADDED:
            log_event(game, setup, EXTRA_ROLLS, NONE, NONE, NONE, first)
        elif event == events.GAVE:
            log_event(game, setup, GIVE, second, NONE, first, 0)
        elif event == events.LOST:
            log_event(game, setup, LOSE, second, NONE, first, 0)
        elif event == events.SCORED:
            half_words_at(log_event(game, setup, POINTS, NONE, NONE, NONE, second), LENGTH)[RECEIVER] = first
        elif event == events.SHUFFLED:
            log_event(game, setup, SHUFFLE, NONE, NONE, NONE, 0)

    def log_the_last_misses(game: LoggedGame, setup: Setup, winner: int, tally: np.ndarray) -> None:
        """A game in which no score can change again is not rolled on."""
        if game.told_rolls < game.rolls and not is_dead(game, setup):
            catch_up(game, setup)
            game.me = seat_at(game, setup, game.rolls)
            log_a_miss(game, setup)

    return Watcher(name, LoggedGame, note, log_the_last_misses, log_width=LENGTH // 2, shares_openings=False)


EVENT_LOG = event_log("game that logs its events")
