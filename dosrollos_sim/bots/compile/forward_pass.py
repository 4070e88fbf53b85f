"""The compiled forms of the networks, in vector instructions. A vector holds 16 of a layer's units."""

import itertools
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dosrollos_sim.bots.network import POOLING, Network, PooledNetwork
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.jit.intrinsics import I64
from dosrollos_sim.jit.vectors import F32, FLOATS, I32, VECTOR, repeated

_UNITS = 16


class _Floats:
    """Emits the instructions that read and write float32 numbers from some address on."""

    def __init__(self, builder: IRBuilder, address: Any) -> None:
        self._builder, self._address = builder, address

    @classmethod
    def on_the_stack(cls, builder: IRBuilder, length: int) -> "_Floats":
        space = cgutils.alloca_once(builder, F32, length)
        space.align = 64
        return cls(builder, space)

    def at(self, index: Any, step: int = 1) -> "_Floats":
        offset = self._builder.mul(I64(index) if isinstance(index, int) else index, I64(step))
        return _Floats(self._builder, self._builder.gep(self._address, [offset]))

    def read(self, kind: Any = F32) -> Any:
        return self._builder.load(self._builder.bitcast(self._address, kind.as_pointer()), align=4)

    def write(self, value: Any) -> None:
        self._builder.store(value, self._builder.bitcast(self._address, value.type.as_pointer()), align=4)

    def read_row(self, width: int) -> list[Any]:
        return [self.at(column).read(ir.VectorType(F32, min(width, _UNITS))) for column in range(0, width, _UNITS)]

    def write_row(self, row: list[Any]) -> None:
        for n, vector in enumerate(row):
            self.at(n, _UNITS).write(vector)


def _sums(builder: IRBuilder, starts: list[list[Any]], steps: int, terms: Callable[[Any], Any]) -> list[list[Any]]:
    """Keeps several rows of sums in registers. At each step, `terms` gives each of them a factor and a row to add."""
    sums = [[cgutils.alloca_once_value(builder, vector) for vector in start] for start in starts]
    with cgutils.for_range(builder, I64(steps)) as loop:
        for totals, (factor, row) in zip(sums, terms(loop.index), strict=True):
            factors = repeated(builder, factor, row[0].type)
            for total, weights in zip(totals, row, strict=True):
                builder.store(builder.fadd(builder.load(total), builder.fmul(factors, weights)), total)
    return [list(map(builder.load, totals)) for totals in sums]


def _rectified(builder: IRBuilder, row: list[Any]) -> list[Any]:
    zero = row[0].type(None)
    return [builder.select(builder.fcmp_ordered(">", vector, zero), vector, zero) for vector in row]


def _layer(builder: IRBuilder, rows: _Floats, inputs: _Floats, size: int, width: int) -> _Floats:
    def terms(pair: Any) -> Any:
        return [
            (inputs.at(pair, 2).at(n).read(), rows.at(pair, 2 * width).at(n + 1, width).read_row(width)) for n in (0, 1)
        ]

    biases, outputs = rows.read_row(width), _Floats.on_the_stack(builder, width)
    odd, even = _sums(builder, [[vector.type(None) for vector in biases], biases], size // 2, terms)
    totals = list(map(builder.fadd, even, odd))
    outputs.write_row(_rectified(builder, totals) if width > 1 else totals)
    return outputs


@cache
def forward_pass(network: Network) -> Any:
    @intrinsic
    def forward(typing_context: Any, weights: Any, inputs: Any) -> Any:
        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            rows = _Floats(builder, context.make_array(weights)(context, builder, values[0]).data)
            layer = _Floats.on_the_stack(builder, network.sizes[0])
            for n, number in enumerate(cgutils.unpack_tuple(builder, values[1], network.sizes[0])):
                layer.at(n).write(builder.fptrunc(number, F32))
            for size, width in itertools.pairwise(network.sizes):
                layer, rows = _layer(builder, rows, layer, size, width), rows.at(size + 1, width)
            return builder.fpext(layer.read(), ir.DoubleType())

        return types.float64(weights, types.UniTuple(types.float64, network.sizes[0])), codegen

    return forward


def _folded(builder: IRBuilder, row: list[Any]) -> Any:
    """Adds the second half to the first, again and again."""
    while len(row) > 1:
        row = list(map(builder.fadd, row[: len(row) // 2], row[len(row) // 2 :]))
    (vector,) = row
    while (half := vector.type.count // 2) > 0:
        halves = (ir.VectorType(I32, half)(list(range(first, first + half))) for first in (0, half))
        vector = builder.fadd(*(builder.shuffle_vector(vector, vector, indexes) for indexes in halves))
    return builder.extract_element(vector, I32(0))


def _score_seats(builder: IRBuilder, network: PooledNetwork, first: _Floats, inputs: _Floats, players: Any) -> Any:
    """Seats go two at a time, so that each row of weights is read once for both."""
    size, wide, narrow, _ = network.sizes
    second, last = first.at(1 + size, wide), first.at(1 + size, wide).at(1 + 2 * wide, narrow)
    hidden, pooled, scores = (_Floats.on_the_stack(builder, n) for n in (MAX_PLAYERS * wide, wide, MAX_PLAYERS))

    def terms(factors: list[_Floats], step: int, rows: _Floats, width: int) -> Callable[[Any], Any]:
        return lambda n: [(one.at(n, step).read(), rows.at(n, width).read_row(width)) for one in factors]

    with cgutils.for_range_slice(builder, I64(0), players, I64(2)) as (seat, _):
        adding = terms([inputs.at(seat), inputs.at(seat).at(1)], MAX_PLAYERS, first.at(wide), wide)
        for n, row in enumerate(_sums(builder, [first.read_row(wide)] * 2, size, adding)):
            hidden.at(seat, wide).at(n, wide).write_row(_rectified(builder, row))
    pooled.write_row(hidden.read_row(wide))
    with cgutils.for_range_slice(builder, I64(1), players, I64(1)) as (seat, _):
        pooled.write_row(list(map(builder.fadd, pooled.read_row(wide), hidden.at(seat, wide).read_row(wide))))
    pooled.write_row([builder.fmul(vector, vector.type([POOLING] * _UNITS)) for vector in pooled.read_row(wide)])
    (shared,) = _sums(builder, [second.read_row(narrow)], wide, terms([pooled], 1, second.at(narrow), narrow))
    scores.write(FLOATS(None))
    with cgutils.for_range_slice(builder, I64(0), players, I64(2)) as (seat, _):
        adding = terms([hidden.at(seat, wide), hidden.at(seat, wide).at(wide)], 1, second.at(1 + wide, narrow), narrow)
        for n, row in enumerate(_sums(builder, [shared] * 2, wide, adding)):
            products = list(map(builder.fmul, _rectified(builder, row), last.at(1).read_row(narrow)))
            scores.at(seat).at(n).write(builder.fadd(_folded(builder, products), last.read()))
    return scores.read(FLOATS)


@cache
def pooled_forward_pass(network: PooledNetwork) -> Any:
    @intrinsic
    def forward(typing_context: Any, weights: Any, inputs: Any, players: Any) -> Any:
        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            rows = _Floats(builder, context.make_array(weights)(context, builder, values[0]).data)
            stored = _Floats.on_the_stack(builder, network.sizes[0] * MAX_PLAYERS)
            for n, vector in enumerate(cgutils.unpack_tuple(builder, values[1], network.sizes[0])):
                stored.at(n, MAX_PLAYERS).write(vector)
            return _score_seats(builder, network, rows, stored, values[2])

        return VECTOR(weights, types.UniTuple(VECTOR, network.sizes[0]), types.int64), codegen

    return forward
