"""A card, and the symbols that one can bear."""

import operator
from collections.abc import Callable, Iterable
from functools import partialmethod
from numbers import Integral
from typing import Annotated, Any, NamedTuple, get_type_hints

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.words import in_words

NUMBERS = range(2, 13)
MAX_POINTS = 1000


class Effects(NamedTuple):
    """A card has the effects of all its symbols, and their counts add. docs/rules.md describes each."""

    steals: int = 0
    explosions: int = 0
    sweeps: bool = False
    goes_under: bool = False
    unstealable: bool = False
    unexplodable: bool = False
    shields: bool = False
    extra_rolls: int = 0
    also_on: tuple[int, ...] = ()

    @property
    def acts(self) -> bool:
        return bool(self.steals or self.explosions or self.extra_rolls)

    @property
    def while_held(self) -> "Effects":
        """Leaves out those that matter only as the card is won from the row."""
        return Effects(unstealable=self.unstealable, unexplodable=self.unexplodable, shields=self.shields)


class OwnSymbol(NamedTuple):
    """An edition declares symbols of its own."""

    name: str
    effects: Effects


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

    @property
    def own_symbols(self) -> tuple[OwnSymbol, ...]:
        return ()


class InventedCard(Card):
    """This card also bears symbols of an edition's own. It is the same tuple as any card, but they tell it apart."""

    _own: tuple[OwnSymbol, ...] = ()

    @property
    def own_symbols(self) -> tuple[OwnSymbol, ...]:
        return self._own

    def _compared(self, other: object, compare: Callable[[Any, Any], bool]) -> Any:
        if not isinstance(other, tuple):
            return NotImplemented
        return compare((tuple(self), self._own), (tuple(other), getattr(other, "own_symbols", ())))

    __eq__ = partialmethod(_compared, compare=operator.eq)
    __ne__ = partialmethod(_compared, compare=operator.ne)
    __lt__ = partialmethod(_compared, compare=operator.lt)
    __le__ = partialmethod(_compared, compare=operator.le)
    __gt__ = partialmethod(_compared, compare=operator.gt)
    __ge__ = partialmethod(_compared, compare=operator.ge)

    def __hash__(self) -> int:
        return hash((*self, self._own))

    def __repr__(self) -> str:
        return f"<Card {self}>"

    def _replace(self, **fields: Any) -> Any:
        return bearing(Card(*self)._replace(**fields), self._own)


def bearing(card: Card, own: Iterable[OwnSymbol]) -> Card:
    """Returns the card with just these of an edition's symbols."""
    invented = InventedCard(*card)
    invented._own = tuple(sorted(own))
    return invented if invented._own else Card(*card)


SYMBOLS: dict[str, Symbol] = {
    name: hint.__metadata__[0] for name, hint in list(get_type_hints(Card, include_extras=True).items())[2:]
}


def symbols_of(card: Card) -> list[str]:
    return [symbol for symbol in SYMBOLS if getattr(card, symbol)] + [own.name for own in card.own_symbols]


def make_card(number: int, points: int, symbols: Iterable[str] = (), own: Iterable[OwnSymbol] = ()) -> Card:
    """`own` are the edition's symbols, which `symbols` may name too."""
    names = set(symbols)
    card = Card(number, points, **dict.fromkeys(names & SYMBOLS.keys(), True))
    return bearing(card, (symbol for symbol in own if symbol.name in names))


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
        if symbol in SYMBOLS and SYMBOLS[symbol].only_on not in (None, card.number):
            raise InputError(
                f"an {symbol} card must be a {SYMBOLS[symbol].only_on}, not {card.number}; for another number, declare "
                "a symbol in an edition, with an effect such as explosions = 1 or sweeps = true."
            )
