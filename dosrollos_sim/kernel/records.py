"""A record is declared once, as a class. Uncompiled code uses the class; compiled code uses its `layout`."""

import copy
from collections.abc import Hashable, Iterable
from functools import cache
from typing import Annotated, Any, Self, TypeVar, cast, get_type_hints

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS, BySeat

# A record's capacity is its room for cards: a power of two, so that an index wraps by a mask.
SMALL_CAPACITY, CAPACITY = 64, 256
CACHE_LINE = 64
SCRATCH = "scratch"  # marks a field that a new game writes before it reads, so that beginning one need not

Int = Annotated[int, "i8"]
Count = Annotated[int, "u4"]
Byte = Annotated[int, "u1"]

_PLAIN_FIELDS: dict[Any, tuple[Any, ...]] = {int: ("i8",), bool: ("?",), BySeat: ("i8", (MAX_PLAYERS,))}


class Record:
    """A field is a named tuple, or is annotated with its type code and any length.

    The lengths 'cards', 'words' and 'seat words' depend on the capacity. Compiled, 'seat pairs' is 0 unless the game
    `remembers` who took what from whom, so that other games pay nothing for that.
    """

    def __init__(self, capacity: int) -> None:
        vars(self).update(_blank(layout(type(self), capacity, remembers=True)))
        self._own_lists()

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._own_lists()
        return twin

    def _own_lists(self) -> None:
        vars(self).update({name: value[:] for name, value in vars(self).items() if isinstance(value, list)})


R = TypeVar("R", bound=Record)


def copy_of(record: R) -> R:
    """Compiled, the copy lies on the stack and lacks the scratch fields, and only a `Game` can be copied."""
    return record.copy()


def capacity_for(cards: int) -> int:
    """Most decks fit the small one, in which a set of cards is one word and a game is half the size."""
    return SMALL_CAPACITY if cards <= SMALL_CAPACITY else CAPACITY


def capacity_in_words(capacity: int) -> str:
    """Ends the name of something that is being compiled."""
    return "" if capacity == SMALL_CAPACITY else f" for decks of over {SMALL_CAPACITY} cards"


def layout(record: type[Record], capacity: int, unit: int = CACHE_LINE, remembers: bool = False) -> np.dtype:
    """Returns a dtype padded to an odd number of units, which spreads games over a CPU's cache or a GPU's banks."""
    return _layout(cast(Hashable, record), capacity, unit, remembers)


@cache
def _layout(record: Any, capacity: int, unit: int, remembers: bool) -> np.dtype:
    words = capacity // 64
    lengths = {
        "cards": capacity,
        "words": words,
        "seat words": words * MAX_PLAYERS,
        "seat pairs": MAX_PLAYERS**2 if remembers else 0,
    }
    fields: list[tuple[Any, ...]] = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        if hasattr(hint, "__metadata__"):
            code, *shape = (part for part in hint.__metadata__ if part != SCRATCH)
            fields.append((name, code, tuple(lengths.get(n, n) for n in shape)))
        else:
            kinds = get_type_hints(hint)
            fields.append((name, np.dtype([(key, *_PLAIN_FIELDS[kinds.get(key, int)]) for key in hint._fields], True)))
    if spare := (unit - np.dtype(fields, align=True).itemsize) % (2 * unit):
        fields.append(("padding", "i8", (spare // 8,)))
    return np.dtype(fields, align=True)


@cache
def scratch_fields(record: type[Record]) -> list[str]:
    hints = get_type_hints(record, include_extras=True)
    return [name for name, hint in hints.items() if SCRATCH in getattr(hint, "__metadata__", ())] + ["padding"]


@cache
def _blank(dtype: np.dtype) -> dict[str, Any]:
    zeros = np.zeros((), dtype)
    return {name: zeros[name].tolist() for name in zeros.dtype.names or () if name != "padding"}


def _unsigned(value: Any) -> Any:
    return [int(one) % 2**64 for one in value] if isinstance(value, Iterable) else int(value) % 2**64


def pack(record: Record, capacity: int, unit: int = CACHE_LINE, remembers: bool = False) -> np.ndarray:
    """Returns the record as compiled code reads it: an array of length 1."""
    packed = np.zeros(1, layout(type(record), capacity, unit, remembers))
    for name in vars(record).keys() & set(packed.dtype.names or ()):
        field, value = packed[name], getattr(record, name)
        if field.dtype == np.int64:  # Python holds words unsigned, but a rulebook's score may be negative
            field, value = field.view(np.uint64), _unsigned(value)
        if field.size:
            field[0] = value
    return packed
