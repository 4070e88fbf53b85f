"""The compiled form of a `Network`, in vector instructions."""

import itertools
from functools import cache
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dosrollos_sim.bots.network import Network
from dosrollos_sim.jit.intrinsics import I64

F32, I32 = ir.FloatType(), ir.IntType(32)


@cache
def forward_pass(network: Network) -> Any:
    @intrinsic
    def forward(typing_context: Any, weights: Any, inputs: Any) -> Any:
        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            row = context.make_array(weights)(context, builder, values[0]).data
            layer = cgutils.alloca_once(builder, F32, network.sizes[0])
            for n, number in enumerate(cgutils.unpack_tuple(builder, values[1], network.sizes[0])):
                builder.store(builder.fptrunc(number, F32), builder.gep(layer, [I64(n)]))
            for size, width in itertools.pairwise(network.sizes):
                layer = _layer(builder, row, layer, size, width)
                row = builder.gep(row, [I64((size + 1) * width)])
            return builder.fpext(builder.load(layer), ir.DoubleType())

        return types.float64(weights, types.UniTuple(types.float64, network.sizes[0])), codegen

    return forward


def _layer(builder: IRBuilder, rows: Any, inputs: Any, size: int, width: int) -> Any:
    """Takes the address of a layer's inputs and returns that of its outputs, which are worked out 8 to a register."""
    vector = ir.VectorType(F32, min(8, width))
    columns, outputs = range(0, width, vector.count), cgutils.alloca_once(builder, F32, width)

    def vector_at(floats: Any, index: Any) -> Any:
        return builder.bitcast(builder.gep(floats, [index]), vector.as_pointer())

    def row(n: Any) -> list[Any]:
        starts = (builder.add(builder.mul(n, I64(width)), I64(column)) for column in columns)
        return [builder.load(vector_at(rows, start), align=4) for start in starts]

    even = [cgutils.alloca_once_value(builder, biases) for biases in row(I64(0))]
    odd = [cgutils.alloca_once_value(builder, vector(None)) for _ in columns]
    with cgutils.for_range_slice(builder, I64(0), I64(size), I64(2)) as (first, _):
        for n, sums in ((first, odd), (builder.add(first, I64(1)), even)):
            factor = builder.insert_element(vector(None), builder.load(builder.gep(inputs, [n])), I32(0))
            factor = builder.shuffle_vector(factor, factor, ir.VectorType(I32, vector.count)(None))
            for total, weights in zip(sums, row(builder.add(n, I64(1))), strict=True):
                builder.store(builder.fadd(builder.load(total), builder.fmul(factor, weights)), total)
    for column, *sums in zip(columns, even, odd, strict=True):
        total = builder.fadd(*map(builder.load, sums))
        if width > 1:
            total = builder.select(builder.fcmp_ordered(">", total, vector(None)), total, vector(None))
        builder.store(total, vector_at(outputs, I64(column)), align=4)
    return outputs
