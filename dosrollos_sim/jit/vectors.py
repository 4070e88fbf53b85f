"""The compiled form of `kernel.vectors`."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel import vectors

F32, I32 = ir.FloatType(), ir.IntType(32)
FLOATS, WHOLE_NUMBERS = ir.VectorType(F32, MAX_PLAYERS), ir.VectorType(I32, MAX_PLAYERS)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("vector")


VECTOR = VectorType()


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, FLOATS)


def repeated(builder: IRBuilder, number: Any, kind: Any = FLOATS) -> Any:
    first = builder.insert_element(kind(None), number, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, kind.count)(None))


def _as_vectors(context: Any, builder: IRBuilder, kinds: Any, values: Any) -> list[Any]:
    return [
        value if kind == VECTOR else repeated(builder, context.cast(builder, value, kind, types.float32))
        for kind, value in zip(kinds, values, strict=True)
    ]


def _codegen(emit: Callable[..., Any]) -> Callable[..., Any]:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        return emit(builder, *_as_vectors(context, builder, signature.args, values))

    return codegen


def _on_one(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda context, a: (VECTOR(a), _codegen(emit)))


def _on_two(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda context, a, b: (VECTOR(a, b), _codegen(emit)))


def _picking(comparison: str, builder: IRBuilder, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _at_least(builder: IRBuilder, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">=", a, b), FLOATS([1.0] * MAX_PLAYERS), FLOATS(None))


def _over_all_seats(join: Callable[..., Any], builder: IRBuilder, vector: Any) -> Any:
    for partner in vectors.PARTNERS:
        vector = join(builder, vector, builder.shuffle_vector(vector, vector, WHOLE_NUMBERS(partner.tolist())))
    return vector


def _address(context: Any, builder: IRBuilder, kind: Any, field: Any) -> Any:
    data = context.make_array(kind)(context, builder, field).data
    return builder.bitcast(data, ir.VectorType(context.get_data_type(kind.dtype), MAX_PLAYERS).as_pointer())


@intrinsic
def _vector_of(typing_context: Any, field: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, field, values[0]), align=4)
        return loaded if field.dtype == types.float32 else builder.sitofp(builder.trunc(loaded, WHOLE_NUMBERS), FLOATS)

    return VECTOR(field), codegen


@intrinsic
def _add_whole(typing_context: Any, field: Any, vector: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        address = _address(context, builder, field, values[0])
        before = builder.load(address, align=8)
        whole = builder.sext(builder.fptosi(values[1], WHOLE_NUMBERS), before.type)
        builder.store(builder.add(before, whole), address, align=8)
        return context.get_dummy_value()

    return types.none(field, VECTOR), codegen


@intrinsic
def _seat_numbers(typing_context: Any) -> Any:
    return VECTOR(), lambda context, builder, signature, values: FLOATS([float(seat) for seat in vectors.SEATS])


@intrinsic
def _in_seat(typing_context: Any, vector: Any, seat: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        return builder.fpext(builder.extract_element(values[0], builder.trunc(values[1], I32)), ir.DoubleType())

    return types.float64(VECTOR, types.int64), codegen


@intrinsic
def _with_seat(typing_context: Any, vector: Any, seat: Any, number: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        wanted = repeated(builder, builder.trunc(values[1], I32), WHOLE_NUMBERS)
        is_it = builder.icmp_signed("==", wanted, WHOLE_NUMBERS(vectors.SEATS.tolist()))
        return builder.select(is_it, repeated(builder, values[2]), values[0])

    return VECTOR(VECTOR, types.int64, types.float32), codegen


def _teach(operation: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Lets an operator take two vectors, or a vector and a number."""

    def typer(a: Any, b: Any) -> Any:
        return VECTOR if VECTOR in (a, b) else None

    type_callable(operation)(lambda context: typer)
    for kinds in ((VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)):
        lower_builtin(operation, *kinds)(_codegen(emit))


_teach(operator.add, IRBuilder.fadd)
_teach(operator.sub, IRBuilder.fsub)
_teach(operator.mul, IRBuilder.fmul)
_teach(operator.truediv, IRBuilder.fdiv)

VECTOR_PRIMITIVES: dict[Any, Any] = {
    vectors.vector_of: _vector_of,
    vectors.spread: _on_one(lambda builder, vector: vector),
    vectors.seat_numbers: _seat_numbers,
    vectors.in_seat: _in_seat,
    vectors.with_seat: _with_seat,
    vectors.larger: _on_two(partial(_picking, ">")),
    vectors.smaller: _on_two(partial(_picking, "<")),
    vectors.at_least: _on_two(_at_least),
    vectors.total: _on_one(partial(_over_all_seats, IRBuilder.fadd)),
    vectors.top: _on_one(partial(_over_all_seats, partial(_picking, ">"))),
    vectors.add_whole: _add_whole,
}
