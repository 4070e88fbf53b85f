"""The cards and lists that a rulebook is handed, uncompiled. `compiled.py` has the same without any allocation.

Each list is taken at one moment, so a loop over it may move its cards.
"""

from collections import namedtuple
from functools import lru_cache
from numbers import Integral
from typing import Any

from dosrollos_sim.errors import shown
from dosrollos_sim.game.cards import Card, effects_of
from dosrollos_sim.game.rules import MAX_ROW_SIZE
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.rulebooks.books import PLAYED_EFFECTS

# Unlike a bot's card, it also says what it does, and its `id` tells it from its copies.
PlayedCard = namedtuple("PlayedCard", [*Card._fields, *PLAYED_EFFECTS, "id"])  # type: ignore[misc]
CardBits = tuple[int, int, int, int]  # a set of cards, 64 to a word

# Some cards of the row fit one word: a byte for the card in each place, from the left, and then the set of places.
CARD_BITS, PLACES_AT = 8, 8 * MAX_ROW_SIZE


class IllegalMove(Exception):
    """A rulebook has asked for something that cannot be done. The message says what to do instead."""


@lru_cache(maxsize=16)
def _cards_of(setup: Setup) -> list[Any]:
    effects = (effects_of(card, setup.rules) for card in setup.deck_cards)
    return [
        PlayedCard._make((*card, *(getattr(does, name) for name in PLAYED_EFFECTS), index))
        for index, (card, does) in enumerate(zip(setup.deck_cards, effects, strict=True))
    ]


def card_with(game: Game, setup: Setup, index: int) -> Any:
    return _cards_of(setup)[index]


def id_of(card: Any) -> int:
    if not isinstance(card, PlayedCard):
        raise IllegalMove(f"a card is wanted here, not {shown(card)}")
    return card.id  # type: ignore[attr-defined]


def whole(number: Any) -> int:
    if type(number) is not int and (not isinstance(number, Integral) or isinstance(number, bool)):
        raise IllegalMove(f"a seat or a whole number is wanted here, not {shown(number)}")
    return int(number)


def cards_in_row(game: Game, setup: Setup, packed: int) -> tuple[Any, ...]:
    places = (place for place in range(MAX_ROW_SIZE) if packed >> PLACES_AT + place & 1)
    return (
        tuple(card_with(game, setup, packed >> CARD_BITS * place & 0xFF) for place in places)
        if packed >> PLACES_AT
        else ()
    )


def cards_in(game: Game, setup: Setup, bits: CardBits) -> tuple[Any, ...]:
    return tuple(card_with(game, setup, card) for card in range(setup.cards) if bits[card >> 6] >> (card & 63) & 1)


def seats_after(game: Game, setup: Setup, seat: int) -> tuple[int, ...]:
    return tuple((seat + n) % setup.players for n in range(1, setup.players))


def scores_of(game: Game, setup: Setup, scores: tuple[int, ...]) -> tuple[int, ...]:
    return scores[: setup.players]
