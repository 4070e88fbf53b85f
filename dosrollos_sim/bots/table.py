"""The table as a bot sees it: all that is public, and no way back to the game.

Uncompiled, each list is a tuple made before the bot is asked. Compiled, it is read only as far as
the bot reads it (see `lazy.py`), from the same two functions.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.rules import ROW_PLACES, Rules
from dosrollos_sim.kernel.bits import count, either, highest, lowest, unlikely, wide, without_lowest
from dosrollos_sim.kernel.choices import held_by, held_by_anyone
from dosrollos_sim.kernel.pile import card_under, under_size
from dosrollos_sim.kernel.state import (
    BOLT,
    EXPLOSIVA,
    FACE_BITS,
    FACE_MASK,
    HAND,
    INDEX_MASK,
    NOBODY,
    NUMBER_MASK,
    NUMBER_SHIFT,
    OJOS,
    STACK,
    WHOLE_ROW,
    Game,
    Setup,
)


class Totals(NamedTuple):
    """Of the whole deck, so that a bot need not add them up at every choice."""

    points: int
    keepable_points: int
    bolt: int
    hand: int
    stack: int
    ojos: int
    explosiva: int


class Table(NamedTuple):
    """docs/bots.md describes each field."""

    me: int
    players: int
    score: np.ndarray
    protected: Sequence[int]
    biggest: Sequence[int]
    held: Sequence[Sequence[Card]]
    row: Sequence[Card]
    pile: Sequence[Card]
    under: Sequence[Card]
    deck: Sequence[Card]
    totals: Totals
    rules: Rules
    rolls: int
    rolls_left: int
    steals_left: int
    explosions_left: int
    last_robbed_by: Sequence[int]
    last_exploded_by: Sequence[int]
    params: Any
    prepared: Any


@dataclass(frozen=True)
class Listing:
    """A list on the table. `item` reads the one at an index, and the indexes are 0, 1, 2, ... up to `size`."""

    name: str
    size: Callable[[Game, Setup], int]
    item: Callable[[Game, Setup, int, int], Any]

    def __call__(self, game: Game, setup: Setup, seat: int) -> tuple[Any, ...]:
        return tuple(self.item(game, setup, seat, index) for index in range(self.size(game, setup)))


@dataclass(frozen=True)
class CardSet:
    """A list of cards in deck order. `members` gives them as bits, a word at a time."""

    name: str
    members: Callable[[Game, Setup, int, int], int]

    def __call__(self, game: Game, setup: Setup, seat: int) -> tuple[Card, ...]:
        items = []
        for word in range(setup.words):
            indexes = self.members(game, setup, seat, word)
            while indexes:
                items.append(card_at(game, setup, seat, 64 * word + lowest(indexes)))
                indexes = without_lowest(indexes)
        return tuple(items)


class Scores(np.ndarray):
    """Gives Python's integers, so that dividing by a zero score raises as it does compiled."""

    def __getitem__(self, index: Any) -> Any:
        value = super().__getitem__(index)
        return value.item() if isinstance(value, np.generic) else value

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def read_only(scores: list[int]) -> np.ndarray:
    return np.frombuffer(np.array(scores, np.int64).tobytes(), np.int64).view(Scores)


def unpack_card(face: int, points: int) -> Card:
    bolt, hand, stack = face >> BOLT & 1 == 1, face >> HAND & 1 == 1, face >> STACK & 1 == 1
    number = face >> NUMBER_SHIFT & NUMBER_MASK
    return Card(number, points, bolt, hand, stack, face >> OJOS & 1 == 1, face >> EXPLOSIVA & 1 == 1)


known_card = lru_cache(maxsize=4096)(unpack_card)


def card_at(game: Game, setup: Setup, seat: int, index: int) -> Card:
    return known_card(wide(setup.face[index & INDEX_MASK]), wide(setup.points[index & INDEX_MASK]))


def _seats(game: Game, setup: Setup) -> int:
    return wide(setup.players)


def _row_size(game: Game, setup: Setup) -> int:
    return ROW_PLACES - count(game.gaps)


def _row_card(game: Game, setup: Setup, seat: int, n: int) -> Card:
    place = n * FACE_BITS
    if unlikely(game.gaps):
        places = WHOLE_ROW & ~game.gaps
        place = lowest(either(n, without_lowest(places), places))  # with a gap, n is 0 or 1
    return card_at(game, setup, seat, game.row >> place & INDEX_MASK)


def _under_card(game: Game, setup: Setup, seat: int, depth: int) -> Card:
    return card_at(game, setup, seat, card_under(game, depth))


def _shuffled_cards(game: Game, setup: Setup, seat: int, word: int) -> int:
    """Found by elimination and listed in deck order, so that the kernel's own order stays hidden."""
    cards = setup.in_deck[word] & ~held_by_anyone(game, word)
    for place in range(ROW_PLACES):
        face = game.row >> place * FACE_BITS & FACE_MASK
        if face and (face & INDEX_MASK) >> 6 == word:
            cards &= ~(1 << (face & 63))
    for depth in range(under_size(game)):
        card = card_under(game, depth)
        cards &= ~either(card >> 6 == word, 1 << (card & 63), 0)
    return cards


def _protected_points(game: Game, setup: Setup, _: int, seat: int) -> int:
    points = 0
    for word in range(setup.words):
        cards = held_by(game, seat, word) & ~setup.stealable[word]
        while cards:
            points += wide(setup.points[64 * word + lowest(cards)])
            cards = without_lowest(cards)
    return points


def _biggest_points(game: Game, setup: Setup, _: int, seat: int) -> int:
    """A deck is sorted by points, so a set's biggest card is its highest."""
    word = wide(setup.words) - 1
    while unlikely(word) and not held_by(game, seat, word) & setup.stealable[word]:
        word -= 1
    cards = held_by(game, seat, word) & setup.stealable[word]
    return either(cards, setup.points[64 * word + highest(cards | 1)], 0)


def _seat_or_none(seat: int) -> int:
    return either(seat == NOBODY, -1, seat)


CARDS_HELD = CardSet("held[seat]", lambda game, setup, seat, word: held_by(game, seat, word))
HELD = Listing("held", _seats, lambda game, setup, _, seat: CARDS_HELD(game, setup, seat))
PROTECTED = Listing("protected", _seats, _protected_points)
BIGGEST = Listing("biggest", _seats, _biggest_points)
ROW = Listing("row", _row_size, _row_card)
PILE = CardSet("pile", _shuffled_cards)
UNDER = Listing("under", lambda game, setup: under_size(game), _under_card)
DECK = Listing("deck", lambda game, setup: wide(setup.cards), card_at)
ROBBERS = Listing("last_robbed_by", _seats, lambda game, setup, _, seat: _seat_or_none(game.last_robbed_by[seat]))
EXPLODERS = Listing("last_exploded_by", _seats, lambda game, setup, _, seat: _seat_or_none(game.last_exploded_by[seat]))
LISTINGS: tuple[Listing | CardSet, ...]
LISTINGS = (CARDS_HELD, HELD, PROTECTED, BIGGEST, ROW, PILE, UNDER, DECK, ROBBERS, EXPLODERS)


def table_of(game: Game, setup: Setup, params: Any, prepared: Any) -> Table:
    per_turn, stealing, totals = wide(setup.rolls_per_turn), game.steals_left > 0, setup.totals
    rules = Rules(
        setup.target,
        per_turn,
        setup.hand_blocks_explosion != 0,
        setup.swept_cards_act != 0,
        setup.refill_before_actions != 0,
        setup.max_rolls,
    )
    return Table(
        wide(game.me) & 7,
        wide(setup.players),
        read_only(game.score[: setup.players]),
        PROTECTED(game, setup, 0),
        BIGGEST(game, setup, 0),
        HELD(game, setup, 0),
        ROW(game, setup, 0),
        PILE(game, setup, 0),
        UNDER(game, setup, 0),
        DECK(game, setup, 0),
        Totals(totals[0], totals[1], totals[2], totals[3], totals[4], totals[5], totals[6]),
        rules,
        game.rolls,
        per_turn - 1 - (game.rolls + per_turn - 1) % per_turn,
        wide(game.steals_left) - stealing,
        wide(game.explosions_left) - (not stealing),
        ROBBERS(game, setup, 0),
        EXPLODERS(game, setup, 0),
        params,
        prepared,
    )
