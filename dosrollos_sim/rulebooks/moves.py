"""Keeps a rulebook's game in order: it moves cards, ends rolls and actions, and tells watchers what happened."""

from typing import Annotated

from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROW_SIZE
from dosrollos_sim.kernel import play
from dosrollos_sim.kernel.bits import either, lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import NO_OPTION, bot_in, close_choice, has_option, held_by_anyone, is_held, word_of
from dosrollos_sim.kernel.hooks import note
from dosrollos_sim.kernel.pile import put_under_if
from dosrollos_sim.kernel.records import CAPACITY, Int, Record
from dosrollos_sim.kernel.row import filled_places
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.rulebooks.values import IllegalMove

MEMORY = 64  # numbers that a rulebook may keep during a game
NO_ACTION, STEALING, EXPLODING = range(3)
_MOST_MOVES = 100_000  # between two rolls
_NOWHERE = -1
_ALL_PLACES = 2**MAX_ROW_SIZE - 1


class Progress(Record):
    """Holds what the kernel's `Game` has no need of. Each game begins with a new one, full of zeros.

    Compiled, it lies on the stack, and the compiler drops each check whose outcome a rulebook's own steps settle.
    An array that is indexed by a variable would prevent that, so those are in the `Pad`.
    """

    places: Int  # for each number, the set of places of the row that have it; see `places_of`
    throws: Int  # those of the hand that are still to be rolled
    next_first: Int  # the faces of the next roll
    next_second: Int
    highest_score: Int  # that any seat has had
    rolls_left: Int
    turn_ends: Int  # by the clock of kernel/dice.py
    idle_turns: Int  # in a row, without a roll
    idle_since: Int  # the roll before those
    total: Int  # of the latest roll
    is_open: Int  # whether that roll is still being played out
    has_hit: Int  # whether it has won a card
    has_changed: Int  # whether anything on the table has, since the roll before was played out
    is_over: Int
    has_memory: Int  # whether the pad's has been cleared for this game
    takes: Int  # steps `take` that have begun and not ended
    moves: Int  # since the latest roll
    action: Int  # that is being made
    has_acted: Int  # whether that has found a victim
    victim: Int  # of the explosion that is being made, or NOBODY
    points_lost: Int  # in it, so far


class Pad(Record):
    """Holds the arrays, which serve one game after another."""

    faces: Annotated[list[int], "i8", 8]  # of the 64 throws in hand; see `dice.lay_out_faces`
    memory: Annotated[list[int], "i8", MEMORY]
    ratings: Annotated[list[float], "f8", CAPACITY]


def ask_bot(game: Game, setup: Setup, pad: Pad, bot: int, is_optional: bool) -> int:
    """Returns its pick among the offered options, or NO_OPTION if it declines. Each back end fills this in."""
    raise NotImplementedError


def declared_winner(game: Game, setup: Setup) -> int:
    return wide(game.declared_winner)


def count_a_move(progress: Progress) -> None:
    progress.moves += 1
    if progress.moves > _MOST_MOVES:
        raise IllegalMove("it never ends, as it has made 100,000 moves without a roll; look for a loop that goes on")


def checked_seat(setup: Setup, seat: int) -> int:
    if not 0 <= seat < setup.players:
        raise IllegalMove("there is no such seat; seats count from 0, and the next one is (seat + 1) % game.players")
    return seat & (MAX_PLAYERS - 1)


def set_the_clock(game: Game, setup: Setup, progress: Progress) -> None:
    """Makes the kernel's clock agree with the turn, so that bots and watchers see the rolls that are really left."""
    game.extra_rolls = game.rolls + progress.rolls_left - progress.turn_ends
    game.long_turn = progress.turn_ends - setup.rules.rolls_per_turn + 1


def places_of(progress: Progress, number: int) -> int:
    """Returns the set of the row's places whose card has this number."""
    return progress.places >> MAX_ROW_SIZE * number & _ALL_PLACES if 0 <= number < 16 else 0


def place_bit(setup: Setup, card: int, place: int) -> int:
    """Returns the bit of `progress.places` that stands for this card in this place."""
    return 1 << MAX_ROW_SIZE * wide(setup.number[card]) + place


def place_of(game: Game, setup: Setup, card: int) -> int:
    places = 0
    for place in range(MAX_ROW_SIZE):
        places |= either(game.row[place] == card, 1 << place, 0)
    places &= filled_places(game, setup)
    return lowest(places) if places else _NOWHERE


def check_offered_cards(game: Game, setup: Setup, word: int) -> None:
    unheld = game.offered[word] & ~held_by_anyone(game, word)
    while unheld:
        card, unheld = 64 * word + lowest(unheld), without_lowest(unheld)
        if place_of(game, setup, card) == _NOWHERE:
            raise IllegalMove("that card is in the pile; a bot picks among cards in the row or in players' hands")
        game.owner[card] = game.me  # a bot is told whose card it is


def move(game: Game, setup: Setup, progress: Progress, card: int, seat: int, is_won: bool) -> None:
    """Moves a card from the row or from a player to the seat or, if that is NOBODY, under the pile.

    A card of the row that is not won is cleared away.
    """
    count_a_move(progress)
    place = place_of(game, setup, card)
    if place != _NOWHERE:
        _move_from_the_row(game, setup, progress, card, place, seat, is_won)
    elif 0 <= card < setup.cards and is_held(game, setup, card):
        _move_from_a_player(game, setup, progress, card, seat)
    else:
        raise IllegalMove("that card is in the pile; only a card in the row or one that a player holds can be moved")


def add_to_score(game: Game, progress: Progress, seat: int, points: int) -> None:
    game.score[seat] += points
    progress.highest_score = max(progress.highest_score, game.score[seat])


def _lay_before(game: Game, setup: Setup, progress: Progress, card: int, seat: int) -> None:
    progress.has_changed = 1
    if seat == NOBODY:
        put_under_if(game, card, 1)
    else:
        game.held[word_of(setup, card) * MAX_PLAYERS + seat] |= 1 << (card & 63)
        add_to_score(game, progress, seat, wide(setup.points[card]))
        game.owner[card] = seat


def _move_from_the_row(
    game: Game, setup: Setup, progress: Progress, card: int, place: int, seat: int, is_won: bool
) -> None:
    end_the_explosion(game, setup, progress)
    if is_won and not progress.has_hit:
        progress.has_hit = 1
        note(game, setup, events.ROLLED, places_of(progress, progress.total), 0)
    game.gaps |= 1 << place
    progress.places &= ~place_bit(setup, card, place)
    _lay_before(game, setup, progress, card, seat)
    if is_won:
        note(game, setup, events.WON, place, card)
    else:
        note(game, setup, events.CLEARED, place, card)


def _move_from_a_player(game: Game, setup: Setup, progress: Progress, card: int, seat: int) -> None:
    holder, points = wide(game.owner[card]) & (MAX_PLAYERS - 1), wide(setup.points[card])
    if holder == seat:
        return
    is_exploded = seat == NOBODY and progress.action == EXPLODING
    if not is_exploded or holder != progress.victim:
        end_the_explosion(game, setup, progress)
    play.take(game, setup, holder, card)
    _lay_before(game, setup, progress, card, seat)
    if is_exploded:
        progress.victim, progress.points_lost = holder, progress.points_lost + points
        play.remember(game, game.exploded_points, holder, points)
    elif holder != game.me and (seat == game.me or (progress.action == STEALING and not progress.has_acted)):
        progress.has_acted, game.last_robbed_by[holder] = 1, game.me
        play.remember(game, game.stolen_points, holder, points)
        game.steals += 1
        note(game, setup, events.STOLE, holder, card)
    elif seat == NOBODY:
        note(game, setup, events.LOST, holder, card)
    else:
        progress.has_acted = 1
        note(game, setup, events.GAVE, holder, card)


def end_the_explosion(game: Game, setup: Setup, progress: Progress) -> None:
    """The cards that one victim loses in an explosion are told as one event, before anything else happens."""
    if progress.victim != NOBODY:
        game.last_exploded_by[progress.victim] = game.me
        game.explosions += 1
        note(game, setup, events.EXPLODED, progress.victim, 0)
        note(game, setup, events.BLEW_UP, progress.victim, progress.points_lost)
        progress.victim, progress.points_lost, progress.has_acted = NOBODY, 0, 1


def choose(game: Game, setup: Setup, progress: Progress, pad: Pad, is_a_card: bool, is_optional: bool) -> int:
    """Asks the roller's bot about the offered options. It rates cards as it does for a steal, and seats as victims."""
    count_a_move(progress)
    end_the_explosion(game, setup, progress)
    set_the_clock(game, setup, progress)
    steals, explosions = wide(game.steals_left), wide(game.explosions_left)
    if is_a_card:
        game.steals_left = steals if progress.action == STEALING else steals + 1
    else:
        game.steals_left, game.explosions_left = 0, explosions if progress.action == EXPLODING else explosions + 1
    option = NO_OPTION
    if has_option(game, setup):
        option = ask_bot(game, setup, pad, bot_in(game.seating, game.me), is_optional)
        if option == NO_OPTION:
            note(game, setup, events.DECLINED, NO_OPTION, 0)
        note(game, setup, events.CHOSE, option, 0)
        game.choices += 1
    close_choice(game, setup, option)
    game.steals_left, game.explosions_left = steals, explosions
    return option
