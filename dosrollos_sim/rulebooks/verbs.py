"""The `game` that a rulebook's steps are handed, and the loop that gives each seat its turn.

This is plain Python that numba can compile. Linking it puts a rulebook's own steps in place of the sheet's.
"""

from collections.abc import Iterable
from typing import Any

from dosrollos_sim import sheet
from dosrollos_sim.bots.tuples import AsNamed
from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROW_SIZE, MAX_TARGET, Rules
from dosrollos_sim.kernel.bits import lowest, scale, wide, without_lowest
from dosrollos_sim.kernel.choices import NO_OPTION, held_by, is_held, may_steal, word_of, words
from dosrollos_sim.kernel.dice import faces_laid_out, fair_throws, lay_out_faces, next_hand
from dosrollos_sim.kernel.hooks import note
from dosrollos_sim.kernel.pile import draw, pile_size, shuffle_whole_pile
from dosrollos_sim.kernel.row import filled_places
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, is_action_due
from dosrollos_sim.kernel.streams import ahead, word_at
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.rulebooks.moves import (
    EXPLODING,
    MEMORY,
    NO_ACTION,
    STEALING,
    Pad,
    Progress,
    add_to_score,
    check_offered_cards,
    checked_seat,
    choose,
    count_a_move,
    end_the_explosion,
    move,
    place_bit,
    places_of,
    set_the_clock,
)
from dosrollos_sim.rulebooks.values import (
    CARD_BITS,
    PLACES_AT,
    CardBits,
    IllegalMove,
    card_with,
    cards_in,
    cards_in_row,
    id_of,
    scores_of,
    seats_after,
    whole,
)

_MOST_ACTIONS, _MOST_ROLLS_ADDED, _MOST_IDLE_TURNS = 100, 1000, 1000
_as_rules = AsNamed(Rules)


def has_own_winner() -> bool:
    """The sheet's `winner` reads only the scores, so it need not be asked until one has reached the target."""
    return True


def _held_among(game: Game, setup: Setup, seat: int, among: list[int]) -> CardBits:
    if words(setup) == 1:
        return held_by(game, seat, 0) & among[0], 0, 0, 0
    return (
        held_by(game, seat, 0) & among[0],
        held_by(game, seat, 1) & among[1],
        held_by(game, seat, 2) & among[2],
        held_by(game, seat, 3) & among[3],
    )


def _throw_ahead(game: Game, progress: Progress, pad: Pad) -> None:
    """With the next roll's faces at hand, a processor that has guessed wrong about a miss finds that out sooner."""
    while not progress.throws:
        lay_out_faces(game.dice_stream, pad.faces)
        progress.throws, game.dice_stream = fair_throws(game.dice_stream), next_hand(game.dice_stream)
    progress.next_first, progress.next_second = faces_laid_out(pad.faces, lowest(progress.throws))
    progress.throws = without_lowest(progress.throws)


def _in_places(game: Game, setup: Setup, places: int) -> tuple[Any, ...]:
    packed = places << PLACES_AT
    for place in range(MAX_ROW_SIZE):
        packed |= wide(game.row[place]) << CARD_BITS * place
    return cards_in_row(game, setup, packed)


class RulebookGame:
    """docs/rulebooks.md describes each member. Seats count from 0."""

    __slots__ = ("_game", "_pad", "_progress", "_setup")

    def __init__(self, game: Game, setup: Setup, progress: Progress, pad: Pad) -> None:
        self._game, self._setup, self._progress, self._pad = game, setup, progress, pad

    # What can be seen.

    @property
    def me(self) -> int:
        return wide(self._game.me)

    @property
    def players(self) -> int:
        return wide(self._setup.players)

    @property
    def opponents(self) -> tuple[int, ...]:
        return seats_after(self._game, self._setup, wide(self._game.me))

    @property
    def score(self) -> tuple[int, ...]:
        of = self._game.score
        return scores_of(self._game, self._setup, (of[0], of[1], of[2], of[3], of[4], of[5], of[6], of[7]))

    @property
    def rules(self) -> Rules:
        return _as_rules(self._setup.rules)

    @property
    def rolls(self) -> int:
        return self._game.rolls

    @property
    def rolls_left(self) -> int:
        return self._progress.rolls_left

    @property
    def pile_size(self) -> int:
        return pile_size(self._game)

    @property
    def memory(self) -> list[int]:
        if not self._progress.has_memory:
            self._progress.has_memory = 1
            for n in range(MEMORY):
                self._pad.memory[n] = 0
        return self._pad.memory

    @property
    def row(self) -> tuple[Any, ...]:
        return _in_places(self._game, self._setup, filled_places(self._game, self._setup))

    def matching(self, total: int) -> tuple[Any, ...]:
        return _in_places(self._game, self._setup, places_of(self._progress, whole(total)))

    @property
    def stealable(self) -> tuple[Any, ...]:
        game, setup = self._game, self._setup
        bits = may_steal(game, setup, 0), 0, 0, 0
        if words(setup) > 1:
            bits = bits[0], may_steal(game, setup, 1), may_steal(game, setup, 2), may_steal(game, setup, 3)
        return cards_in(game, setup, bits)

    def held(self, seat: int) -> tuple[Any, ...]:
        game, setup = self._game, self._setup
        return cards_in(game, setup, _held_among(game, setup, checked_seat(setup, whole(seat)), setup.in_deck))

    def explodable(self, seat: int) -> tuple[Any, ...]:
        game, setup = self._game, self._setup
        return cards_in(game, setup, _held_among(game, setup, checked_seat(setup, whole(seat)), setup.explodable))

    def holder(self, card: Any) -> int | None:
        index = id_of(card)
        if 0 <= index < self._setup.cards and is_held(self._game, self._setup, index):
            return wide(self._game.owner[index])
        return None

    # The dice.

    def can_roll(self) -> bool:
        count_a_move(self._progress)
        _end_the_roll(self)
        return self._progress.rolls_left > 0 and not self._progress.is_over

    def roll(self) -> tuple[int, int]:
        game, progress = self._game, self._progress
        _end_the_roll(self)
        if progress.is_over:
            raise IllegalMove("the game has ended within this turn; roll in a loop `while game.can_roll():`")
        if progress.rolls_left <= 0:
            raise IllegalMove("the turn has no roll left; ask game.can_roll() first, or call game.add_rolls(1)")
        first, second = progress.next_first, progress.next_second
        _throw_ahead(game, progress, self._pad)
        game.rolls += 1
        progress.rolls_left -= 1
        progress.total, progress.is_open, progress.has_hit, progress.moves = first + second, 1, 0, 0
        return first, second

    def add_rolls(self, count: int) -> None:
        rolls = whole(count)
        count_a_move(self._progress)
        if not 0 <= rolls <= _MOST_ROLLS_ADDED - self._progress.rolls_left:
            raise IllegalMove("a turn can have 0 to 1,000 more rolls; to end it early, return from turn")
        self._progress.rolls_left += rolls
        set_the_clock(self._game, self._setup, self._progress)
        if rolls:
            note(self._game, self._setup, events.ROLLS_ADDED, rolls, 0)

    def random(self) -> float:
        stream = self._game.card_stream
        self._game.card_stream = ahead(stream, 1)
        return scale(word_at(stream, 0), 1 << 53) / (1 << 53)

    # The cards.

    def turn_up(self) -> bool:
        game, setup = self._game, self._setup
        count_a_move(self._progress)
        if not game.gaps or not pile_size(game):
            return False
        end_the_explosion(game, setup, self._progress)
        place, card = lowest(game.gaps), draw(game)
        game.row[place], game.gaps, self._progress.has_changed = card, without_lowest(game.gaps), 1
        self._progress.places |= place_bit(setup, card, place)
        note(game, setup, events.TURNED_UP, place, card)
        return True

    def give(self, card: Any, seat: int) -> None:
        move(self._game, self._setup, self._progress, id_of(card), checked_seat(self._setup, whole(seat)), True)

    def put_under(self, card: Any, won: bool = False) -> None:
        move(self._game, self._setup, self._progress, id_of(card), NOBODY, bool(won) or self._progress.takes > 0)

    def shuffle(self) -> None:
        count_a_move(self._progress)
        shuffle_whole_pile(self._game)
        if self._progress.action != EXPLODING:
            note(self._game, self._setup, events.SHUFFLED, 0, 0)

    def add_points(self, seat: int, points: int) -> None:
        game, setup, progress = self._game, self._setup, self._progress
        whose, more = checked_seat(setup, whole(seat)), whole(points)
        count_a_move(progress)
        if abs(game.score[whose] + more) > 1000 * MAX_TARGET:
            raise IllegalMove("a score cannot pass 250 million")
        if more:
            end_the_explosion(game, setup, progress)
            add_to_score(game, progress, whose, more)
            progress.has_changed = progress.has_acted = 1
            note(game, setup, events.SCORED, whose, more)

    # The roller's bot.

    def pick_card(self, cards: Iterable[Any], optional: bool = False) -> Any:
        game, setup = self._game, self._setup
        for word in range(len(game.offered)):
            game.offered[word] = 0
        for card in cards:
            index = id_of(card)
            if not 0 <= index < setup.cards:
                raise IllegalMove("that card is not in the deck; a bot picks among cards in the row or in hands")
            game.offered[word_of(setup, index)] |= 1 << (index & 63)
        for word in range(words(setup)):
            check_offered_cards(game, setup, word)
        picked = choose(game, setup, self._progress, self._pad, True, bool(optional))
        return None if picked == NO_OPTION else card_with(game, setup, picked)

    def pick_seat(self, seats: Iterable[int], optional: bool = False) -> int | None:
        offered = 0
        for seat in seats:
            offered |= 1 << checked_seat(self._setup, whole(seat))
        self._game.offered[0] = offered
        picked = choose(self._game, self._setup, self._progress, self._pad, False, bool(optional))
        return None if picked == NO_OPTION else picked

    # The steps.

    def win(self, total: int) -> None:
        self._progress.total = whole(total)
        sheet.win(self, whole(total))

    def take(self, card: Any) -> None:
        self._progress.takes += 1
        sheet.take(self, card)
        self._progress.takes -= 1

    def act(self, steals: int = 0, explosions: int = 0) -> None:
        game, setup, progress = self._game, self._setup, self._progress
        steals_due, explosions_due = (
            wide(game.steals_left) + whole(steals),
            wide(game.explosions_left) + whole(explosions),
        )
        if min(steals, explosions) < 0 or max(steals_due, explosions_due) > _MOST_ACTIONS:
            raise IllegalMove("there can be 0 to 100 steals or explosions to make")
        game.steals_left, game.explosions_left = steals_due, explosions_due
        if progress.action != NO_ACTION:  # these wait for the one that is being made
            return
        while is_action_due(game):
            count_a_move(progress)
            progress.has_acted, progress.has_changed = 0, 1
            if game.steals_left:
                progress.action = STEALING
                sheet.steal(self)
                game.steals_left -= 1
                if not progress.has_acted:
                    note(game, setup, events.STEAL_LAPSED, 0, 0)
            else:
                progress.action = EXPLODING
                sheet.explode(self)
                end_the_explosion(game, setup, progress)
                game.explosions_left -= 1
                if not progress.has_acted:
                    note(game, setup, events.EXPLOSION_LAPSED, 0, 0)
        progress.action = NO_ACTION


def _end_the_roll(table: RulebookGame) -> None:
    """Once a roll has been played out, or anything else has changed the table, someone may have won."""
    game, setup, progress = table._game, table._setup, table._progress
    if progress.is_over or not (progress.is_open or progress.has_changed):
        return
    if progress.is_open and not progress.has_hit:
        note(game, setup, events.MISSED, 0, 0)
    has_changed, progress.is_open, progress.has_changed = progress.has_changed, 0, 0
    if has_changed:
        note(game, setup, events.SETTLED, 0, 0)
    if has_own_winner() or (has_changed and progress.highest_score >= setup.rules.target):
        _ask_who_has_won(table)
    if game.rolls >= setup.rules.max_rolls:
        progress.is_over = 1


def _ask_who_has_won(table: RulebookGame) -> None:
    seat = sheet.winner(table)
    if seat is not None:
        table._game.declared_winner, table._progress.is_over = checked_seat(table._setup, whole(seat)), 1


def _end_an_unusual_turn(table: RulebookGame, rolls_made: int) -> None:
    game, setup, progress = table._game, table._setup, table._progress
    usual = setup.rules.rolls_per_turn
    if not rolls_made:
        progress.idle_turns = progress.idle_turns + 1 if progress.idle_since == game.rolls else 1
        progress.idle_since = game.rolls
        if progress.idle_turns > _MOST_IDLE_TURNS:
            raise IllegalMove("it never ends, as nobody has rolled for 1,000 turns; call game.roll() in turn")
    if progress.is_over and rolls_made <= usual:
        return
    progress.rolls_left = 0
    set_the_clock(game, setup, progress)
    if rolls_made != usual:
        note(game, setup, events.TURN_ENDED, rolls_made - usual, 0)


def play_by_the_book(table: RulebookGame) -> None:
    """Plays a game that has just been begun, to its end."""
    game, setup, progress = table._game, table._setup, table._progress
    game.declared_winner = progress.victim = NOBODY
    for seat in range(MAX_PLAYERS):
        progress.highest_score = max(progress.highest_score, game.score[seat])
    _throw_ahead(game, progress, table._pad)
    sheet.refill(table)
    progress.has_changed = 0
    note(game, setup, events.SETTLED, 0, 0)
    usual, seat = setup.rules.rolls_per_turn, 0
    while not progress.is_over:
        game.me, before = seat, game.rolls
        progress.rolls_left, progress.turn_ends = usual, progress.turn_ends + usual
        sheet.turn(table)
        _end_the_roll(table)
        made = game.rolls - before
        if made != usual or progress.rolls_left:
            _end_an_unusual_turn(table, made)
        seat = seat + 1 if seat + 1 < setup.players else 0


MEMBERS = {name: member for name, member in vars(RulebookGame).items() if not name.startswith("_")}
