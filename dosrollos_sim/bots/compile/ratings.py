"""Turns what a compiled bot returns, a number or a tuple of numbers, into the one number that the kernel compares."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from dosrollos_sim.jit.intrinsics import I64, array_from
from dosrollos_sim.kernel.records import CAPACITY
from dosrollos_sim.kernel.watchers.watcher import floats_at

_MOST_PARTS = 8  # of a tuple
_ROW = _MOST_PARTS + 1  # an option, then the parts of its rating
_LEADERS, _RATED = range(2)  # how many tuples have been the best so far, and how many were rated


class Scratch(NamedTuple):
    """Holds what is known of one choice's tuples. For a bot that returns numbers, the compiler drops all of it."""

    shown: int  # the address of an array that gets the rating of each option, or 0
    counts: np.ndarray
    best: np.ndarray
    rows: np.ndarray


@intrinsic
def new_scratch(typing_context: Any, shown: Any) -> Any:
    """Puts it on the caller's stack. A plain function could not: its stack ends when it returns, even if inlined."""
    floats = types.Array(types.float64, 1, "C")
    kind = types.NamedTuple([types.int64, floats, floats, floats], Scratch)

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        number, sizes = context.get_data_type(types.float64), (2, _MOST_PARTS, CAPACITY * _ROW)
        counts, best, rows = (cgutils.alloca_once(builder, number, size) for size in sizes)
        for place in (_LEADERS, _RATED):
            builder.store(number(0), builder.gep(counts, [I64(place)]))
        arrays = [
            array_from(context, builder, floats, space, [I64(size)])
            for space, size in zip((counts, best, rows), sizes, strict=True)
        ]
        return context.make_tuple(builder, kind, [values[0], *arrays])

    return kind(types.int64), codegen


@intrinsic
def _is_tuple(typing_context: Any, rating: Any) -> Any:
    answer = isinstance(rating, types.BaseTuple)
    return types.boolean(rating), lambda context, *_: context.get_constant(types.boolean, answer)


@intrinsic
def _parts_of(typing_context: Any, rating: Any) -> Any:
    """Returns a tuple of float64. Where a bot may return nothing, the conversion raises."""
    is_tuple = isinstance(rating, types.BaseTuple)
    kinds = list(rating) if is_tuple else [rating]
    plain = [kind.type if isinstance(kind, types.Optional) else kind for kind in kinds]
    are_numbers = all(isinstance(kind, types.Integer | types.Float | types.Boolean) for kind in plain)
    if not are_numbers or not 0 < len(kinds) <= _MOST_PARTS or isinstance(rating, types.BaseNamedTuple):
        raise TypingError(f"a rating must be a number or a short tuple of numbers, not {rating}")
    result = types.UniTuple(types.float64, len(kinds))

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, values[0], len(kinds)) if is_tuple else values
        floats = [context.cast(builder, part, kind, types.float64) for part, kind in zip(parts, kinds, strict=True)]
        return context.make_tuple(builder, result, floats)

    return result(rating), codegen


def as_number(scratch: Scratch, option: int, rating: Any) -> float:
    parts = _parts_of(rating)
    if not _is_tuple(rating):
        if scratch.shown:
            floats_at(scratch.shown, CAPACITY)[option & (CAPACITY - 1)] = parts[0]
        return parts[0]
    for part in parts:
        if part != part:
            raise ValueError("a rating is NaN")
    if scratch.shown:
        _show_place(scratch, option, parts)
    # The kernel only asks whether a rating beats or ties the best so far, so a count of the leaders serves.
    order = _compared(parts, scratch.best, 0) if scratch.counts[_LEADERS] else 1
    for n in range(len(parts)):
        scratch.best[n] = parts[n] if order > 0 else scratch.best[n]
    scratch.counts[_LEADERS] += max(order, 0)
    return scratch.counts[_LEADERS] + min(order, 0)


def _compared(parts: Any, others: np.ndarray, first: int) -> int:
    """Returns 1, 0 or -1, as the tuple is above, equal to or below the one that begins at `first`."""
    order = 0
    for n in range(len(parts)):
        own_order = int(parts[n] > others[first + n]) - int(parts[n] < others[first + n])
        order = order if order else own_order
    return order


def _show_place(scratch: Scratch, option: int, parts: Any) -> None:
    """A tuple is shown as its place among the choice's different tuples, from 0."""
    places, rows, end = floats_at(scratch.shown, CAPACITY), scratch.rows, int(scratch.counts[_RATED]) * _ROW
    place, is_new = 0.0, True
    for row in range(0, end, _ROW):
        order = _compared(parts, rows, row + 1)
        if order >= 0:
            place, is_new = max(place, places[int(rows[row])] + order), is_new and order > 0
    for row in range(0, end, _ROW):
        if is_new and _compared(parts, rows, row + 1) < 0:
            places[int(rows[row])] += 1
    places[option], rows[end] = place, option
    for n in range(len(parts)):
        rows[end + 1 + n] = parts[n]
    scratch.counts[_RATED] += 1
