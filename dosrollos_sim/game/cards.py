"""A card, and the short text by which people name one."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import NamedTuple

from dosrollos_sim.errors import InputError, shown

SYMBOLS = ("bolt", "hand", "stack", "ojos", "explosiva")
NUMBERS = range(2, 13)
MAX_POINTS = 1000


class Card(NamedTuple):
    """A card: the dice total that wins it, its points and its symbols."""

    number: int
    points: int
    bolt: bool = False
    hand: bool = False
    stack: bool = False
    ojos: bool = False
    explosiva: bool = False

    def __str__(self) -> str:
        return " ".join([f"{self.number}:{self.points}", *symbols_of(self)])


def symbols_of(card: Card) -> list[str]:
    return [symbol for symbol in SYMBOLS if getattr(card, symbol)]


def make_card(number: int, points: int, symbols: Iterable[str] = ()) -> Card:
    return Card(number, points, **dict.fromkeys(symbols, True))


def check_card(card: Card) -> None:
    if not isinstance(card, Card) or not all(isinstance(value, Integral) for value in card):
        raise InputError(f"{shown(card)} is not a card; write one like Card(7, 5, bolt=True), with whole numbers.")
    if card.number not in NUMBERS:
        raise InputError(f"two dice cannot roll {card.number}; a number is 2 to 12.")
    if not 0 <= card.points <= MAX_POINTS:
        raise InputError(f"points must be 0 to {MAX_POINTS:,}, not {card.points}.")
    for symbol, number in (("ojos", 2), ("explosiva", 12)):
        if getattr(card, symbol) and card.number != number:
            raise InputError(f"an {symbol} card must be a {number}, not a {card.number}.")


def split_card_text(text: object) -> tuple[int, int | None, str]:
    """'7:5 bolt' as (7, 5, 'bolt'). The points may be left out."""
    match = re.fullmatch(r"\s*(\d{1,4})\s*(?::\s*(\d{1,9}))?(?:[\s+,]+(\D*))?", str(text), re.ASCII)
    if not match:
        raise InputError(f"{shown(text)} is not a card; write one like 7, '7 bolt' or, with its points, '7:5 bolt'.")
    return int(match[1]), int(match[2]) if match[2] else None, match[3] or ""
