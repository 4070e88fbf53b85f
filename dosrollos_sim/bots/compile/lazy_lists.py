"""The table's lists in compiled code.

Each is a numba type that can be measured, indexed and looped over, and nothing else: a bot cannot
reach the game behind it, and pays only for what it reads.
"""

import operator
from collections import namedtuple
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite.ir import IRBuilder
from numba import typeof, types
from numba.core import cgutils
from numba.core.imputils import RefType, impl_ret_borrowed, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, overload, overload_method, register_model

from dosrollos_sim.bots import lists
from dosrollos_sim.bots.compile.structures import compiled_form
from dosrollos_sim.bots.lists import LISTINGS, CardSet, Listing, card_at
from dosrollos_sim.bots.table import OnTheGame, Table
from dosrollos_sim.game.cards import SYMBOLS, Card, Effects
from dosrollos_sim.jit.build import kernel_linker
from dosrollos_sim.jit.intrinsics import I64, PRIMITIVES, call_from_intrinsic
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.kernel import bits
from dosrollos_sim.kernel.bits import count, lowest
from dosrollos_sim.kernel.choices import words
from dosrollos_sim.kernel.setups import EFFECT_BITS, PACKED_EFFECTS

END = -1
# Cards that differ only in an edition's own symbols differ in `first_copy`, so they compare and sort as in Python.
CompiledCard = namedtuple("CompiledCard", [*Card._fields, "first_copy"])  # type: ignore[misc]
CARD_TYPE = types.NamedTuple([types.int64] * 2 + [types.boolean] * len(SYMBOLS) + [types.int64], CompiledCard)
CompiledEffects = namedtuple("CompiledEffects", PACKED_EFFECTS)  # type: ignore[misc]
_INLINE = {"forceinline": True}


class Snapshot(NamedTuple):
    """Declares a list that carries all that it holds, in place of a seat, and so does not change with the game."""

    name: str
    item: Any  # its type


class LazyList(types.IterableType):
    def __init__(self, listing: Listing | CardSet | Snapshot, game: Any, setup: Any, seat: Any = types.int64) -> None:
        self.listing, self.game, self.setup, self.seat = listing, game, setup, seat
        super().__init__(f"table.{listing.name}")

    @property
    def key(self) -> Any:
        return self.listing, self.game, self.setup, self.seat

    @property
    def mangling_args(self) -> Any:
        return self.name, (self.game.size,)

    @property
    def iterator_type(self) -> Any:
        return LazyIterator(self)


class LazyIterator(types.SimpleIteratorType):
    def __init__(self, source: LazyList) -> None:
        self.source = source
        item = _item_type(source.listing, source.game, source.setup)
        super().__init__(f"iter({source}, {source.game.size})", item)


@register_model(LazyList)
class _ListModel(models.StructModel):
    def __init__(self, manager: Any, kind: LazyList) -> None:
        # Bare pointers: inside a tuple, numba would copy a record.
        super().__init__(manager, kind, [("game", types.voidptr), ("setup", types.voidptr), ("seat", kind.seat)])


@register_model(LazyIterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: LazyIterator) -> None:
        super().__init__(manager, kind, [("source", kind.source), ("cursor", types.EphemeralPointer(types.int64))])


def _item_type(listing: Listing | CardSet | Snapshot, game: Any, setup: Any) -> Any:
    if isinstance(listing, Snapshot):
        return listing.item
    if not isinstance(listing.holds, type):
        return LazyList(listing.holds, game, setup)
    return {int: types.int64, bool: types.boolean}.get(listing.holds, CARD_TYPE)


def _struct(context: Any, builder: IRBuilder, kind: Any, *values: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, values, context.get_value_type(kind))


def _constructor(listing: Listing | CardSet | Snapshot) -> Any:
    @intrinsic
    def construct(typing_context: Any, game: Any, setup: Any, seat: Any) -> Any:
        carried = types.UniTuple(types.int64, len(seat)) if isinstance(seat, types.BaseTuple) else types.int64
        kind = LazyList(listing, game, setup, carried)

        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            pointers = (builder.bitcast(value, cgutils.voidptr_t) for value in values[:2])
            return _struct(context, builder, kind, *pointers, values[2])

        return kind(game, setup, carried), codegen

    return construct


@intrinsic
def parts_of(typing_context: Any, source: Any) -> Any:
    parts = types.Tuple((source.game, source.setup, source.seat))

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        *pointers, seat = cgutils.unpack_tuple(builder, values[0], 3)
        records = [
            builder.bitcast(one, context.get_value_type(kind)) for one, kind in zip(pointers, parts, strict=False)
        ]
        return context.make_tuple(builder, parts, [*records, seat])

    return parts(source), codegen


@intrinsic
def _read_only(typing_context: Any, array: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        return impl_ret_borrowed(context, builder, signature.return_type, values[0])

    return types.Array(array.dtype, array.ndim, "C", readonly=True)(array), codegen


@intrinsic
def _unpack_card(typing_context: Any, number: Any, points: Any, symbols: Any, first_copy: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        flags = [builder.trunc(builder.lshr(values[2], I64(bit)), cgutils.bool_t) for bit in range(len(SYMBOLS))]
        return context.make_tuple(builder, CARD_TYPE, [values[0], values[1], *flags, values[3]])

    return CARD_TYPE(*[types.int64] * 4), codegen


def _card_at(game: Any, setup: Any, seat: int, index: int) -> Any:
    index &= len(setup.number) - 1
    return _unpack_card(setup.number[index], setup.points[index], setup.symbols[index], setup.first_copy[index])


@intrinsic
def unpack_effects(typing_context: Any, packed: Any) -> Any:
    kinds = [typeof(Effects._field_defaults[name]) for name in PACKED_EFFECTS]
    named = types.BaseTuple.from_types(kinds, CompiledEffects)

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        parts = (builder.lshr(values[0], I64(EFFECT_BITS * n)) for n in range(len(kinds)))
        numbers = (builder.and_(part, I64(2**EFFECT_BITS - 1)) for part in parts)
        fields = [context.cast(builder, one, types.int64, kind) for one, kind in zip(numbers, kinds, strict=True)]
        return context.make_tuple(builder, named, fields)

    return named(types.int64), codegen


def _effects(table: Any, card: Any) -> Any:
    if table.instance_class is Table and card == CARD_TYPE:
        return lambda table, card: unpack_effects(parts_of(table.deck)[1].effects[card.first_copy])
    return None


def declare_effects(declare_method: Any, named_tuple: type) -> None:
    """numba-cuda skips methods that are declared on numba's own types, so it is told of this one apart."""
    declare_method(named_tuple, "effects", jit_options=_INLINE, strict=False)(_effects)


declare_effects(overload_method, types.NamedTuple)

LAZY: dict[Any, Any] = {listing: _constructor(listing) for listing in LISTINGS}
LAZY |= {lists.read_only: _read_only, card_at: _card_at}


def whole(listing: Listing | CardSet) -> Any:
    """Makes a real array or list of it: slower, but all that numba knows about those then works."""
    lazy, kind = LAZY[listing], np.bool_ if listing.holds is bool else np.int64

    def numbers(game: Any, setup: Any, seat: int) -> Any:
        array = np.empty(setup.players, kind)
        for n, number in enumerate(lazy(game, setup, seat)):
            array[n] = number
        return _read_only(array)

    def square(game: Any, setup: Any, seat: int) -> Any:
        array = np.empty((setup.players, setup.players), kind)
        for taker, row in enumerate(lazy(game, setup, seat)):
            for victim, number in enumerate(row):
                array[taker, victim] = number
        return _read_only(array)

    def cards(game: Any, setup: Any, seat: int) -> Any:
        return [card for card in lazy(game, setup, seat)]  # noqa: C416

    def hands(game: Any, setup: Any, seat: int) -> Any:
        return [[card for card in hand] for hand in lazy(game, setup, seat)]  # noqa: C416

    if isinstance(listing.holds, type):
        return cards if listing.holds is Card else numbers
    return hands if isinstance(listing.holds, CardSet) else square


class Readers(NamedTuple):
    """Holds the ways to read one listing."""

    length: Any
    following: Any  # the first index from a given one on, or END
    item: Any  # at an index
    nth: Any


def _item_reader(item_of: Any) -> Any:
    def item(source: Any, index: int) -> Any:
        game, setup, seat = parts_of(source)
        return item_of(game, setup, seat, index)

    return item


def counted(length: Any, index_of: Any, item: Any) -> Any:
    def nth(source: Any, n: int) -> Any:
        size = length(source)
        n = n + size if n < 0 else n
        if not 0 <= n < size:
            raise IndexError("index out of range")
        return item(source, index_of(source, n))

    return nth


def _list_readers(listing: Listing) -> Readers:
    size_of, item = listing.size, _item_reader(listing.item)

    def length(source: Any) -> int:
        game, setup, _ = parts_of(source)
        return size_of(game, setup)

    def following(source: Any, index: int) -> int:
        return index if index < length(source) else END

    return Readers(length, following, item, counted(length, lambda source, n: n, item))


def _set_readers(cards: CardSet) -> Readers:
    members, item = cards.members, _item_reader(card_at)

    def length(source: Any) -> int:
        game, setup, seat = parts_of(source)
        n = 0
        for word in range(words(setup)):
            n += count(members(game, setup, seat, word))
        return n

    def following(source: Any, index: int) -> int:
        game, setup, seat = parts_of(source)
        while index < 64 * words(setup):
            later = members(game, setup, seat, index >> 6) & -1 << (index & 63)
            if later:
                return (index & ~63) + lowest(later)
            index = (index | 63) + 1
        return END

    return readers_by_steps(length, following, item)


def readers_by_steps(length: Any, following: Any, item: Any) -> Readers:
    """Serves a list whose nth item is found by stepping through those before it."""

    def index_of(source: Any, n: int) -> int:
        index = following(source, 0)
        for _ in range(n):
            index = following(source, index + 1)
        return index

    return Readers(length, following, item, counted(length, index_of, item))


def _compiled(listing: Listing | CardSet) -> Readers:
    return Readers(*map(_link, _list_readers(listing) if isinstance(listing, Listing) else _set_readers(listing)))


def table_linker(swaps: Mapping[Any, Any], checked: bool = False, allocates: bool = False) -> Linker:
    """Returns a linker for code that may read a `Table`: a bot's surroundings, or a watcher."""
    return kernel_linker(LAZY | dict(swaps), checked, allocates, compiled_form)


@cache
def on_the_game(operation: OnTheGame) -> Any:
    function = operation.function

    def call(table: Any, arguments: Any) -> float:
        game, setup, _ = parts_of(table.deck)
        return function(game, setup, *arguments)

    return table_linker({}, allocates=True)(call)


_wide = PRIMITIVES[bits.wide]
_link = table_linker({})
_READERS: dict[Listing | CardSet | Snapshot, Readers] = {listing: _compiled(listing) for listing in LISTINGS}


def declare_snapshot(name: str, item: Any, readers: Readers) -> Any:
    """Returns `construct(game, setup, carried)`, for a word or a tuple of words to carry."""
    _READERS[Snapshot(name, item)] = readers
    return _constructor(Snapshot(name, item))


@overload(len, jit_options=_INLINE, strict=False)
def _len(source: Any) -> Any:
    if isinstance(source, LazyList):
        length = _READERS[source.listing].length
        return lambda source: length(source)
    return None


@overload(bool, jit_options=_INLINE, strict=False)
def _bool(source: Any) -> Any:
    return (lambda source: len(source) > 0) if isinstance(source, LazyList) else None


@overload(operator.getitem, jit_options=_INLINE, strict=False)
def _getitem(source: Any, n: Any) -> Any:
    if isinstance(source, LazyList) and isinstance(n, types.Integer):
        nth = _READERS[source.listing].nth
        return lambda source, n: nth(source, _wide(n))
    return None


@lower_builtin("getiter", LazyList)
def _getiter(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
    cursor = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    return _struct(context, builder, signature.return_type, values[0], cursor)


@iternext_impl(RefType.UNTRACKED)
def _iternext(context: Any, builder: IRBuilder, signature: Any, values: Any, result: Any) -> None:
    kinds = (signature.args[0].source, types.int64)
    readers = _READERS[kinds[0].listing]
    source, cursor = cgutils.unpack_tuple(builder, values[0], 2)
    index = call_from_intrinsic(context, builder, readers.following, kinds, [source, builder.load(cursor)])
    found = builder.icmp_signed("!=", index, index.type(END))
    result.set_valid(found)
    with builder.if_then(found):
        result.yield_(call_from_intrinsic(context, builder, readers.item, kinds, [source, index]))
        builder.store(builder.add(index, index.type(1)), cursor)


_iternext.__module__ = __name__  # numba-cuda skips what seems to be numba's own
lower_builtin("iternext", LazyIterator)(_iternext)
