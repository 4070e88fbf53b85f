"""A card, and the symbols that one can bear."""

from collections.abc import Iterable
from numbers import Integral
from typing import Annotated, NamedTuple, get_type_hints

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.words import in_words

NUMBERS = range(2, 13)
MAX_POINTS = 1000


class Symbol(NamedTuple):
    """Holds all that is declared about a symbol. Its name is that of its field in `Card`."""

    effect: str
    words: str  # what else people call it in a deck's file, with commas between
    pictures: str = ""  # emoji, a character each
    only_on: int | None = None  # the one number that may bear it
    titles: str = ""  # names that give a card this symbol


class Card(NamedTuple):
    """A card has a number, which is the dice total that wins it, points and any symbols."""

    number: int
    points: int
    bolt: Annotated[bool, Symbol("steals a card", "bolts, lightning bolt, lightning, rayo, steal, steals", "⚡🗲")] = (
        False
    )
    hand: Annotated[bool, Symbol("cannot be stolen", "hands, mano, safe, protected", "✋🖐🤚")] = False
    stack: Annotated[bool, Symbol("goes under the pile", "stacks, return, returns", "📚↩")] = False
    ojos: Annotated[
        bool, Symbol("takes the row", "sweep", "🐍👀", only_on=2, titles="ojos, ojos de serpiente, snake eyes")
    ] = False
    explosiva: Annotated[
        bool,
        Symbol(
            "explodes a player",
            "bomb, bomba, explode, explodes, explosion, explosive",
            "💣💥🧨",
            only_on=12,
            titles="explosiva, carta explosiva, la carta explosiva",
        ),
    ] = False

    def __str__(self) -> str:
        return " ".join([f"{self.number}:{self.points}", *symbols_of(self)])


SYMBOLS: dict[str, Symbol] = {
    name: hint.__metadata__[0] for name, hint in list(get_type_hints(Card, include_extras=True).items())[2:]
}


def symbols_of(card: Card) -> list[str]:
    return [symbol for symbol in SYMBOLS if getattr(card, symbol)]


def make_card(number: int, points: int, symbols: Iterable[str] = ()) -> Card:
    return Card(number, points, **dict.fromkeys(symbols, True))


def card_in_words(card: Card) -> str:
    """Returns words such as 'an 11 worth 20 with bolt'."""
    words = f"{'an' if card.number in (8, 11) else 'a'} {card.number} worth {card.points}"
    return f"{words} with {in_words(symbols_of(card))}" if symbols_of(card) else words


def check_card(card: Card) -> None:
    if not isinstance(card, Card) or not all(isinstance(value, Integral) for value in card):
        raise InputError(f"{shown(card)} is not a card; write one like Card(7, 5, bolt=True), with whole numbers.")
    if card.number not in NUMBERS:
        raise InputError(f"two dice cannot roll {card.number}; a number is 2 to 12.")
    if not 0 <= card.points <= MAX_POINTS:
        raise InputError(f"points must be 0 to {MAX_POINTS:,}, not {card.points}.")
    for symbol in symbols_of(card):
        if SYMBOLS[symbol].only_on not in (None, card.number):
            raise InputError(f"an {symbol} card must be a {SYMBOLS[symbol].only_on}, not a {card.number}.")
