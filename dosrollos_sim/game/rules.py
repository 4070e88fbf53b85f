"""What a user can switch. Reading, help, the kernel's record, the bot's view and storage all follow from `Rules`."""

from collections.abc import Container
from enum import Enum
from typing import Annotated, Any, NamedTuple, Protocol, get_type_hints

MIN_PLAYERS, MAX_PLAYERS = 2, 8
MAX_ROLLS = 1_000_000
MAX_TARGET = 250_000
MAX_ROW_SIZE = 4

LATE = 0.7  # it is late in a game once someone has this share of the target

BOOK = "book"  # where rules are given by name, this one names a rulebook

BySeat = tuple[int, ...]  # seats past its end get its last value


class Source(Enum):
    SHEET = "sheet"  # a number from the publisher's rule sheet
    RULING = "ruling"  # our decision, where the sheet is silent
    HOUSE = "house rule"  # no reading of the sheet: something that a designer or a family tries


class Rule(NamedTuple):
    """Holds all that is declared about a rule, beside its name, type and default."""

    source: Source
    meaning: str
    low: int = 0
    high: int = 1


class Rules(NamedTuple):
    """Holds the switchable rules. A new one goes last, with a default under which games stay as they were."""

    target: Annotated[int, Rule(Source.SHEET, "the points that win", 1, MAX_TARGET)] = 100
    rolls_per_turn: Annotated[int, Rule(Source.SHEET, "rolls in a turn", 1, 100)] = 2
    hand_blocks_explosion: Annotated[bool, Rule(Source.RULING, "hand cards survive an explosion")] = False
    swept_cards_act: Annotated[bool, Rule(Source.RULING, "cards that an ojos sweeps up steal and explode")] = True
    refill_before_actions: Annotated[bool, Rule(Source.RULING, "the row is refilled before any choice")] = True
    max_rolls: Annotated[int, Rule(Source.RULING, "rolls after which a game is unfinished", 1, MAX_ROLLS)] = 10_000
    row_size: Annotated[int, Rule(Source.HOUSE, "face-up cards", 2, MAX_ROW_SIZE)] = 3
    equal_turns: Annotated[bool, Rule(Source.HOUSE, "the last round is played out")] = False
    head_start: Annotated[BySeat, Rule(Source.HOUSE, "points that each seat starts with", 0, MAX_TARGET)] = (0,)
    clear_row_after: Annotated[int, Rule(Source.HOUSE, "misses after which the row is replaced", 0, 1000)] = 0

    @property
    def book(self) -> "Book | None":
        return None


class Book(Protocol):
    """A rulebook is a user's program. `rulebooks/books.py` reads one, and a stored run has only its label."""

    @property
    def identity(self) -> object: ...


class RulesWithBook(Rules):
    """These are the same tuple as any rules, so the kernel's record and the bots' view stay as they are."""

    _book: Book

    @property
    def book(self) -> Book:
        return self._book

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RulesWithBook) and (*self, self._book.identity) == (*other, other.book.identity)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((*self, self._book.identity))

    def __repr__(self) -> str:
        return f"{Rules(*self)} by {self._book.identity}"

    def __reduce__(self) -> tuple[object, ...]:
        return with_book, (Rules(*self), self._book)

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | {BOOK: self._book}

    def _replace(self, **changes: Any) -> Any:
        return with_book(Rules(*self)._replace(**changes), self._book)


def with_book(rules: Rules, book: Book | None) -> Rules:
    if book is None:
        return Rules(*rules)
    both = RulesWithBook(*rules)
    both._book = book
    return both


RULES: dict[str, Rule] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(Rules, include_extras=True).items()
}
DEFAULTS: dict[str, Any] = Rules()._asdict()
RULINGS = tuple(name for name in RULES if RULES[name].source is Source.RULING and isinstance(DEFAULTS[name], bool))


def by_seat(values: BySeat, players: int) -> BySeat:
    return tuple(values[min(seat, len(values) - 1)] for seat in range(players))


def changed(rules: Rules, edition: Container[str] | None = None) -> dict[str, Any]:
    """Returns the rules that differ from their defaults, and any that this edition would otherwise set."""
    return {
        name: value for name, value in rules._asdict().items() if value != DEFAULTS.get(name) or name in (edition or ())
    }


def spell_value(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def spell_changes(rules: Rules, house: bool | None = None) -> list[str]:
    """Spells changed rules as `--rule` takes them. With `house`, it keeps only the house rules or only the others."""
    names = [name for name in changed(rules) if house in (None, name == BOOK or RULES[name].source is Source.HOUSE)]
    return [f"{name}={spell_value(getattr(rules, name))}" for name in names]
