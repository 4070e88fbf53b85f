"""A card, the symbols that one can bear, and what they do. Released bots read symbols by name; all else asks here."""

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache, partialmethod
from numbers import Integral
from typing import Annotated, Any, Literal, NamedTuple, get_type_hints

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.words import in_words

NUMBERS = range(2, 13)
MAX_POINTS = 1000


class Effect(NamedTuple):
    """Holds all that is declared about an effect. The defaults are the safe ones for a new effect."""

    words: str  # {n} stands for its value, and {s} for a plural's ending
    when: Literal["won", "held", "in the row"] = "won"
    usual: bool = False  # whether the kernel has it outside `has_house_rules`
    learnt: bool = False  # whether champion's network has an input for it


class Effects(NamedTuple):
    """A card has the effects of all its symbols, and their counts add. docs/rules.md describes each."""

    steals: Annotated[int, Effect("steals {n} card{s}", usual=True, learnt=True)] = 0
    explosions: Annotated[int, Effect("gives {n} explosion{s}", usual=True, learnt=True)] = 0
    sweeps: Annotated[bool, Effect("takes the row", "in the row", usual=True, learnt=True)] = False
    goes_under: Annotated[bool, Effect("goes under the pile", "in the row", usual=True, learnt=True)] = False
    unstealable: Annotated[bool, Effect("cannot be stolen", "held", usual=True, learnt=True)] = False
    unexplodable: Annotated[bool, Effect("survives an explosion", "held", usual=True, learnt=True)] = False
    shields: Annotated[bool, Effect("is all that its holder loses in an explosion", "held", learnt=True)] = False
    extra_rolls: Annotated[int, Effect("gives {n} more roll{s}", learnt=True)] = 0
    also_on: Annotated[tuple[int, ...], Effect("is also won on {n}", "in the row", learnt=True)] = ()

    @property
    def declared(self) -> list[Effect]:
        """Returns the declarations of those that it has."""
        return [EFFECTS[name] for name, value in self._asdict().items() if value]

    @property
    def while_held(self) -> "Effects":
        return Effects(**{name: value for name, value in self._asdict().items() if EFFECTS[name].when == "held"})


EFFECTS: dict[str, Effect] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(Effects, include_extras=True).items()
}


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


def _of_each_symbol(rules: Rules) -> dict[str, Effects]:
    return {
        "bolt": Effects(steals=1),
        "hand": Effects(unstealable=True, unexplodable=rules.hand_blocks_explosion),
        "stack": Effects(goes_under=True),
        "ojos": Effects(sweeps=True),
        "explosiva": Effects(explosions=1),
    }


@lru_cache(maxsize=4096)
def effects_of(card: Card, rules: Rules) -> Effects:
    by_symbol = _of_each_symbol(rules) | dict(card.own_symbols)
    by_effect = zip(Effects(), *(by_symbol[symbol] for symbol in symbols_of(card)), strict=True)
    adding: dict[type, Any] = {bool: any, int: sum, tuple: lambda parts: tuple(sorted(set().union(*parts)))}
    return Effects(*(adding[type(parts[0])](parts) for parts in by_effect))


def totals_of(card: Card) -> list[int]:
    """Returns the dice totals that win the card."""
    return sorted({card.number, *effects_of(card, Rules()).also_on})


def effects_in_words(effects: Effects) -> str:
    def words(name: str, value: Any) -> str:
        return EFFECTS[name].words.format(
            n=in_words(value, "or") if type(value) is tuple else value, s="" if value == 1 else "s"
        )

    return in_words([words(name, value) for name, value in effects._asdict().items() if value] or ["does nothing"])


def can_be_kept(card: Card) -> bool:
    """Tells whether its winner keeps the card, which no rule changes."""
    return not effects_of(card, Rules()).goes_under


def actions_of(won: Iterable[Card], rules: Rules) -> set[tuple[int, int, int]]:
    """Returns the steals, explosions and extra rolls for winning just these cards, for each total that could."""
    cards = [(totals_of(card), effects_of(card, rules)) for card in won]
    if len(cards) > rules.row_size:
        return set()
    found = set()
    for total in {total for totals, _ in cards for total in totals}:
        matched = [effects for totals, effects in cards if total in totals]
        if len(matched) == len(cards) or any(effects.sweeps for effects in matched):
            acting = [effects for _, effects in cards] if rules.swept_cards_act else matched
            steals, explosions = sum(one.steals for one in acting), sum(one.explosions for one in acting)
            found.add((steals, explosions, sum(one.extra_rolls for one in acting)))
    return found


def most_actions(cards: Iterable[Card], rules: Rules) -> int:
    """Returns a bound on the steals, and on the explosions, that one roll can give."""
    effects = [effects_of(card, rules) for card in cards]
    return rules.row_size * max(1, *(one.steals for one in effects), *(one.explosions for one in effects))
