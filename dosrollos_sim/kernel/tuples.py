"""Ways to make tuples and lists that compiled code lacks. `jit.structures` has their compiled forms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dosrollos_sim.game.rules import MAX_PLAYERS


@dataclass(frozen=True)
class AsNamed:
    """Gives a field of a record as the named tuple that it was declared to be."""

    kind: type

    def __call__(self, field: Any) -> Any:
        return field


@dataclass(frozen=True)
class Replacer:
    """`_replace` for one field of a named tuple. The new value may be of another type."""

    field: str

    def __call__(self, named: Any, value: Any) -> Any:
        return named._replace(**{self.field: value})


@dataclass(frozen=True)
class _WithItem:
    def __call__(self, items: tuple[Any, ...], index: int, value: Any) -> tuple[Any, ...]:
        return (*items[:index], value, *items[index + 1 :])


@dataclass(frozen=True)
class _ForEachSeat:
    """Room for MAX_PLAYERS such values, to be set before they are read.

    Compiled, it lies on the stack, so it must not be returned.
    """

    def __call__(self, value: Any) -> list[Any]:
        return [value] * MAX_PLAYERS


# These are objects because a bot that calls a function is given a copy of it, which the compiler would not know.
with_item: Callable[..., Any] = _WithItem()
for_each_seat: Callable[..., Any] = _ForEachSeat()
