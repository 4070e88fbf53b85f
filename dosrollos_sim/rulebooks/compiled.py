"""The compiled forms of a rulebook's `game`, and of its cards and lists."""

import functools
import operator
import secrets
from typing import Any

from llvmlite.ir import ArrayType, IRBuilder
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, models, overload, overload_attribute, overload_method, register_model

from dosrollos_sim.bots.compile import lazy_lists
from dosrollos_sim.bots.compile.allowed import WithVerbs
from dosrollos_sim.bots.compile.lazy_lists import CARD_TYPE, END, LazyList, Readers, parts_of, table_linker
from dosrollos_sim.bots.lists import card_at
from dosrollos_sim.game.cards import Effects
from dosrollos_sim.jit.build import INTERNAL
from dosrollos_sim.jit.intrinsics import I64
from dosrollos_sim.kernel.bits import count, lowest, wide
from dosrollos_sim.rulebooks import values
from dosrollos_sim.rulebooks.books import PLAYED_EFFECTS
from dosrollos_sim.rulebooks.values import CARD_BITS, PLACES_AT, PlayedCard
from dosrollos_sim.rulebooks.verbs import MEMBERS

_INLINE = INTERNAL | {"forceinline": True, "error_model": "numpy"}
_RECORDS = ("_game", "_setup", "_progress", "_pad")
_EFFECT_TYPES = [types.boolean if Effects._field_defaults[name] is False else types.int64 for name in PLAYED_EFFECTS]
_PLAYED_CARD = types.NamedTuple([*CARD_TYPE[:-1], *_EFFECT_TYPES, types.int64], PlayedCard)


class GameType(WithVerbs):
    """Each build has a type of its own, whose `verbs` are linked with its rulebook and its watcher."""

    def __init__(self, records: tuple[Any, ...]) -> None:
        self.records, self.verbs = records, dict[str, Any]()
        super().__init__(f"game_{secrets.token_hex(4)}")

    def constructor(self) -> Any:
        """Returns a function of the game, the setup and the pad. It puts a new `Progress` on its caller's stack."""

        def codegen(context: Any, builder: IRBuilder, signature: Any, given: Any) -> Any:
            game, setup, pad = given
            size = self.records[_RECORDS.index("_progress")].size
            progress = cgutils.alloca_once(builder, ArrayType(I64, size // 8), zfill=True)
            pointers = [builder.bitcast(record, cgutils.voidptr_t) for record in (game, setup, progress, pad)]
            return cgutils.make_anonymous_struct(builder, pointers, context.get_value_type(self))

        return intrinsic(lambda typing_context, game, setup, pad: (self(game, setup, pad), codegen))


@register_model(GameType)
class _GameModel(models.StructModel):
    def __init__(self, manager: Any, kind: GameType) -> None:
        # Bare pointers: inside a tuple, numba would copy a record.
        super().__init__(manager, kind, [(name, types.voidptr) for name in _RECORDS])


def _declare_record(place: int, name: str) -> None:
    @intrinsic
    def record_of(typing_context: Any, game: Any) -> Any:
        def codegen(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
            pointer = builder.extract_value(arguments[0], place)
            return builder.bitcast(pointer, context.get_value_type(signature.return_type))

        return game.records[place](game), codegen

    overload_attribute(GameType, name, jit_options=_INLINE)(lambda self: lambda self: record_of(self))


def _declare_member(name: str, member: Any) -> None:
    @functools.wraps(getattr(member, "fget", member))
    def linked(self: GameType, *arguments: Any, **keywords: Any) -> Any:
        return self.verbs[name].py_func

    declare = overload_attribute if isinstance(member, property) else overload_method
    declare(GameType, name, jit_options=_INLINE, strict=False)(linked)


for _place, _name in enumerate(_RECORDS):
    _declare_record(_place, _name)
for _name, _member in MEMBERS.items():
    _declare_member(_name, _member)


@intrinsic
def _whole(typing_context: Any, number: Any) -> Any:
    """Where it may be None, the conversion raises."""
    if not isinstance(number.type if isinstance(number, types.Optional) else number, types.Integer):
        raise TypingError(f"{number} is no whole number")
    return types.int64(number), lambda context, builder, _, given: context.cast(builder, given[0], number, types.int64)


@intrinsic
def _id_of(typing_context: Any, card: Any) -> Any:
    if (card.type if isinstance(card, types.Optional) else card) != _PLAYED_CARD:
        raise TypingError(f"{card} is no card")

    def codegen(context: Any, builder: IRBuilder, signature: Any, given: Any) -> Any:
        return builder.extract_value(context.cast(builder, given[0], card, _PLAYED_CARD), len(_PLAYED_CARD) - 1)

    return types.int64(card), codegen


@intrinsic
def _played_card(typing_context: Any, card: Any, effects: Any, index: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, given: Any) -> Any:
        face = cgutils.unpack_tuple(builder, given[0], len(card))[:-1]
        does = [builder.extract_value(given[1], effects.fields.index(name)) for name in PLAYED_EFFECTS]
        return context.make_tuple(builder, _PLAYED_CARD, [*face, *does, given[2]])

    return _PLAYED_CARD(card, effects, types.int64), codegen


@intrinsic
def _nth(typing_context: Any, words: Any, n: Any) -> Any:
    """numba would index a tuple by a branch for each item."""

    def codegen(context: Any, builder: IRBuilder, signature: Any, given: Any) -> Any:
        return builder.load(builder.gep(cgutils.alloca_once_value(builder, given[0]), [I64(0), given[1]]))

    return types.int64(words, types.int64), codegen


_unpack_effects = lazy_lists.unpack_effects


def _card_with(game: Any, setup: Any, index: int) -> Any:
    effects = _unpack_effects(setup.effects[index & (len(setup.effects) - 1)])
    return _played_card(card_at(game, setup, 0, index), effects, index)


# In a list that was taken at one moment, the third of its parts is all that it holds.


def _card_in(cards: Any, index: int) -> Any:
    game, setup, _ = parts_of(cards)
    return _card_with(game, setup, index)


def _row_readers() -> Readers:
    def length(row: Any) -> int:
        return count(parts_of(row)[2] >> PLACES_AT)

    def following(row: Any, place: int) -> int:
        later = parts_of(row)[2] >> PLACES_AT & -1 << place
        return lowest(later) if later else END

    def item(row: Any, place: int) -> Any:
        return _card_in(row, parts_of(row)[2] >> CARD_BITS * place & 0xFF)

    return lazy_lists.readers_by_steps(length, following, item)


def _set_readers() -> Readers:
    def length(cards: Any) -> int:
        bits = parts_of(cards)[2]
        return count(bits[0]) + count(bits[1]) + count(bits[2]) + count(bits[3])

    def following(cards: Any, index: int) -> int:
        _, setup, bits = parts_of(cards)
        while index < len(setup.number):
            later = _nth(bits, index >> 6 & (len(setup.in_deck) - 1)) & -1 << (index & 63)
            if later:
                return (index & ~63) + lowest(later)
            index = (index | 63) + 1
        return END

    return lazy_lists.readers_by_steps(length, following, _card_in)


def _counted_readers(length: Any, item: Any) -> Readers:
    def following(source: Any, n: int) -> int:
        return n if n < length(source) else END

    return Readers(length, following, item, lazy_lists.counted(length, lambda source, n: n, item))


def _players(source: Any) -> int:
    return wide(parts_of(source)[1].players)


def _opponent(seats: Any, n: int) -> int:
    seat = parts_of(seats)[2] + 1 + n
    return seat - _players(seats) if seat >= _players(seats) else seat


_link = table_linker({})
_SNAPSHOTS = {
    values.cards_in_row: (_PLAYED_CARD, _row_readers()),
    values.cards_in: (_PLAYED_CARD, _set_readers()),
    values.seats_after: (types.int64, _counted_readers(lambda seats: _players(seats) - 1, _opponent)),
    values.scores_of: (types.int64, _counted_readers(_players, lambda scores, seat: _nth(parts_of(scores)[2], seat))),
}
# What to link in place of the functions of values.py.
SWAPS: dict[Any, Any] = {values.card_with: _card_with, values.whole: _whole, values.id_of: _id_of} | {
    function: lazy_lists.declare_snapshot(function.__name__, item, Readers(*map(_link, readers)))
    for function, (item, readers) in _SNAPSHOTS.items()
}


def _is_a_snapshot(kind: Any) -> bool:
    return isinstance(kind, LazyList) and isinstance(kind.listing, lazy_lists.Snapshot)


@overload(operator.contains, jit_options=_INLINE, strict=False)
def _contains(source: Any, wanted: Any) -> Any:
    def contains(source: Any, wanted: Any) -> bool:
        for item in source:  # noqa: SIM110
            if item == wanted:
                return True
        return False

    return contains if _is_a_snapshot(source) else None


@overload(operator.not_, jit_options=_INLINE, strict=False)
def _is_empty(source: Any) -> Any:
    return (lambda source: len(source) == 0) if _is_a_snapshot(source) else None


def _is_a_pick_in_memory(memory: Any, index: Any) -> bool:
    """A seat that a bot has picked might be None, which numba does not take for an array's index."""
    return isinstance(memory, types.NestedArray) and isinstance(index, types.Optional)


@overload(operator.getitem, jit_options=_INLINE | {"boundscheck": True}, strict=False)
def _read_memory(memory: Any, index: Any) -> Any:
    return (lambda memory, index: memory[_whole(index)]) if _is_a_pick_in_memory(memory, index) else None


@overload(operator.setitem, jit_options=_INLINE | {"boundscheck": True}, strict=False)
def _write_memory(memory: Any, index: Any, value: Any) -> Any:
    def write(memory: Any, index: Any, value: Any) -> None:
        memory[_whole(index)] = value

    return write if _is_a_pick_in_memory(memory, index) else None
