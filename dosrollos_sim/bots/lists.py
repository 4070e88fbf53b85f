"""The lists that a bot can read from a game.

Uncompiled, each is made before the bot is asked. Compiled, it is read only as far as the bot reads it
(see `compile.lazy_lists`), through the same functions.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROW_SIZE
from dosrollos_sim.kernel.bits import count, either, lowest, unlikely, wide, without_lowest
from dosrollos_sim.kernel.choices import biggest_points, held_by, held_by_anyone, is_ally, protected_points, words
from dosrollos_sim.kernel.house import row_size
from dosrollos_sim.kernel.pile import card_under, under_size
from dosrollos_sim.kernel.row import card_in, filled_places
from dosrollos_sim.kernel.state import NOBODY, Game, Setup


@dataclass(frozen=True)
class CardSet:
    """Declares a list of cards in deck order. `members` gives them as bits, a word at a time."""

    name: str
    members: Callable[[Game, Setup, int, int], int]
    holds = Card

    def __call__(self, game: Game, setup: Setup, seat: int) -> tuple[Card, ...]:
        items, deck = [], setup.deck_cards
        for word in range(words(setup)):
            indexes = self.members(game, setup, seat, word)
            while indexes:
                bit = indexes & -indexes
                items.append(deck[64 * word + bit.bit_length() - 1])
                indexes ^= bit
        return tuple(items)


@dataclass(frozen=True)
class Listing:
    """Declares any other list. `item` reads the one at an index, and the indexes are 0, 1, 2, ... up to `size`."""

    name: str
    holds: "type | CardSet | Listing"  # cards or, for each seat, a number, a switch or a list
    size: Callable[[Game, Setup], int]
    item: Callable[[Game, Setup, int, int], Any]

    def __call__(self, game: Game, setup: Setup, seat: int) -> Any:
        items = [self.item(game, setup, seat, index) for index in range(self.size(game, setup))]
        if isinstance(self.holds, Listing) or self.holds is bool:
            array = np.array(items).view(Scores)
            array.flags.writeable = False
            return array
        return read_only(items) if self.holds is int else tuple(items)


class Scores(np.ndarray):
    """Gives Python's integers, so that dividing by a zero score raises as it does compiled."""

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and self.ndim == 1:
            return self.item(index)
        value = super().__getitem__(index)
        return value.item() if isinstance(value, np.generic) else value

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist()) if self.ndim == 1 else map(self.__getitem__, range(len(self)))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


_INT64, _PACKERS = np.dtype(np.int64), [struct.Struct(f"{count}q").pack for count in range(MAX_PLAYERS + 1)]


def read_only(numbers: list[int]) -> np.ndarray:
    return Scores(len(numbers), _INT64, _PACKERS[len(numbers)](*numbers))


def read_only_rows(numbers: np.ndarray) -> Iterator[np.ndarray]:
    data, width = numbers.astype(_INT64).tobytes(), numbers.shape[1]
    return map(partial(Scores, width, _INT64, data), range(0, len(data), width * _INT64.itemsize))


def card_at(game: Game, setup: Setup, seat: int, index: int) -> Card:
    return setup.deck_cards[index]


def _seats(game: Game, setup: Setup) -> int:
    return wide(setup.players)


def _cards_in_row(game: Game, setup: Setup) -> int:
    return row_size(setup) - count(game.gaps)


def _row_card(game: Game, setup: Setup, seat: int, n: int) -> Card:
    place = n
    if unlikely(game.gaps):
        places = filled_places(game, setup)
        for _ in range(n):
            places = without_lowest(places)
        place = lowest(places)
    return card_at(game, setup, seat, wide(game.row[place]))


def _under_card(game: Game, setup: Setup, seat: int, depth: int) -> Card:
    return card_at(game, setup, seat, card_under(game, depth))


def _shuffled_cards(game: Game, setup: Setup, seat: int, word: int) -> int:
    """They are found by elimination and listed in deck order, so that the kernel's own order stays hidden."""
    cards = setup.in_deck[word] & ~held_by_anyone(game, word)
    for place in range(MAX_ROW_SIZE):
        card = card_in(game, setup, place)
        cards &= ~either(card >> 6 == word, 1 << (card & 63), 0)
    for depth in range(under_size(game)):
        card = card_under(game, depth)
        cards &= ~either(card >> 6 == word, 1 << (card & 63), 0)
    return cards


def _taken(points: list[int], taker: int, victim: int) -> int:
    return wide(points[taker * MAX_PLAYERS + victim])


def _seat_or_none(seat: int) -> int:
    return either(seat == NOBODY, -1, seat)


CARDS_HELD = CardSet("held[seat]", lambda game, setup, seat, word: held_by(game, seat, word))
HELD = Listing("held", CARDS_HELD, _seats, lambda game, setup, _, seat: CARDS_HELD(game, setup, seat))
PROTECTED = Listing("protected", int, _seats, lambda game, setup, _, seat: protected_points(game, setup, seat))
BIGGEST = Listing("biggest", int, _seats, lambda game, setup, _, seat: biggest_points(game, setup, seat))
ROW = Listing("row", Card, _cards_in_row, _row_card)
PILE = CardSet("pile", _shuffled_cards)
UNDER = Listing("under", Card, lambda game, setup: under_size(game), _under_card)
DECK = Listing("deck", Card, lambda game, setup: wide(setup.cards), card_at)
ROBBERS = Listing("last_robbed_by", int, _seats, lambda game, setup, _, seat: _seat_or_none(game.last_robbed_by[seat]))
EXPLODERS = Listing(
    "last_exploded_by", int, _seats, lambda game, setup, _, seat: _seat_or_none(game.last_exploded_by[seat])
)
ALLIES = Listing("allies", bool, _seats, lambda game, setup, _, seat: is_ally(game, seat))
STOLEN_BY = Listing("stolen[thief]", int, _seats, lambda game, setup, thief, n: _taken(game.stolen_points, thief, n))
STOLEN = Listing("stolen", STOLEN_BY, _seats, lambda game, setup, _, thief: STOLEN_BY(game, setup, thief))
EXPLODED_BY = Listing(
    "exploded[bomber]", int, _seats, lambda game, setup, bomber, n: _taken(game.exploded_points, bomber, n)
)
EXPLODED = Listing("exploded", EXPLODED_BY, _seats, lambda game, setup, _, bomber: EXPLODED_BY(game, setup, bomber))

LISTINGS = [value for value in list(globals().values()) if isinstance(value, Listing | CardSet)]
