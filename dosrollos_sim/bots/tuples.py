"""Ways to make tuples and lists that compiled code lacks. `compile.structures` has their compiled forms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from dosrollos_sim.game.rules import MAX_PLAYERS

T = TypeVar("T")


@dataclass(frozen=True)
class AsNamed:
    """Gives a field of a record as the named tuple that it was declared to be."""

    kind: type

    def __call__(self, field: Any) -> Any:
        return field


@dataclass(frozen=True)
class Replacer:
    """Stands for `_replace` for one field of a named tuple. The new value may be of another type."""

    field: str

    def __call__(self, named: Any, value: Any) -> Any:
        return named._replace(**{self.field: value})


@dataclass(frozen=True)
class _WithItem:
    def __call__(self, items: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
        return (*items[:index], value, *items[index + 1 :])


@dataclass(frozen=True)
class _ForEachSeat:
    """Makes room for MAX_PLAYERS such values, to be set before they are read.

    Compiled, it lies on the stack, so it must not be returned.
    """

    def __call__(self, value: T) -> list[T]:
        return [value] * MAX_PLAYERS


# These are objects because a bot that calls a function is given a copy of it, which the compiler would not know.
with_item: Callable[..., Any] = _WithItem()
for_each_seat = _ForEachSeat()
