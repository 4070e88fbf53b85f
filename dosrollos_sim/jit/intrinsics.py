"""The compiled form of each kernel primitive, in LLVM instructions that CPUs and GPUs share."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from dosrollos_sim.kernel import bits, deals

I64, I128 = ir.IntType(64), ir.IntType(128)
ONE = I64(1)


def _on_words(emit: Callable[..., Any]) -> Any:
    """An intrinsic that takes one or two integers of any width as 64-bit words."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = (context.cast(builder, v, kind, types.int64) for v, kind in zip(values, signature.args, strict=True))
        return emit(builder, *words)

    if emit.__code__.co_argcount == 2:
        return intrinsic(lambda context, a: (types.int64(a), codegen))
    return intrinsic(lambda context, a, b: (types.int64(a, b), codegen))


def _halves(builder: Any, a: Any, b: Any) -> tuple[Any, Any]:
    product = builder.mul(builder.zext(a, I128), builder.zext(b, I128))
    return builder.trunc(builder.lshr(product, I128(64)), I64), builder.trunc(product, I64)


def _expect_zero(builder: Any, mask: Any) -> Any:
    expect = cgutils.get_or_insert_function(builder.module, ir.FunctionType(I64, [I64, I64]), "llvm.expect.i64")
    return builder.call(expect, [mask, I64(0)])


@intrinsic
def _either(typing_context: Any, condition: Any, yes: Any, no: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), codegen


@intrinsic
def _restore(typing_context: Any, game: Any, start: Any) -> Any:
    """Copies all but `throws_of`, which lies between `Game`'s other fields and a watcher's."""
    scratch_end = game.offset("throws_of") + 8 * game.typeof("throws_of").nitems

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target, source = (builder.bitcast(value, I64.as_pointer()) for value in values)
        for begin, end in ((0, game.offset("throws_of")), (scratch_end, game.size)):
            with cgutils.for_range(builder, I64(end // 8), start=I64(begin // 8)) as loop:
                builder.store(builder.load(builder.gep(source, [loop.index])), builder.gep(target, [loop.index]))
        return context.get_dummy_value()

    return types.none(game, start), codegen


@intrinsic
def lanes_at(typing_context: Any, stages: Any, stage: Any) -> Any:
    """The set of lanes whose byte is this one, by one vector comparison."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), deals.LANES)
        data = context.make_array(stages)(context, builder, values[0]).data
        wanted = builder.insert_element(vector(None), builder.trunc(values[1], vector.element), I64(0))
        wanted = builder.shuffle_vector(wanted, wanted, ir.VectorType(ir.IntType(32), deals.LANES)(None))
        equal = builder.icmp_unsigned("==", builder.load(builder.bitcast(data, vector.as_pointer()), align=1), wanted)
        return builder.bitcast(equal, I64)

    return types.int64(stages, types.int64), codegen


def _array(context: Any, builder: Any, kind: Any, data: Any, lengths: list[Any]) -> Any:
    array, strides = context.make_array(kind)(context, builder), [I64(_size_of(context, kind.dtype))]
    for length in reversed(lengths[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.bitcast(data, array.data.type)
    context.populate_array(array, data=data, shape=lengths, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def _size_of(context: Any, kind: Any) -> int:
    return context.get_abi_sizeof(context.get_data_type(kind))


@intrinsic
def one_per_lane(typing_context: Any, like: Any) -> Any:
    """An unset array of such values. On the stack, it takes no register and nothing else can point into it."""
    kind = types.Array(like, 1, "C")

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            space = builder.alloca(ir.ArrayType(ir.IntType(8), _size_of(context, like) * deals.LANES))
        space.align = 64
        return _array(context, builder, kind, space, [I64(deals.LANES)])

    return kind(like), codegen


@intrinsic
def array_at(typing_context: Any, pointer: Any, shape: Any) -> Any:
    """`numba.carray`, which cannot be had without reference counting."""
    kind = types.Array(pointer.dtype, len(shape), "C")

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _array(context, builder, kind, values[0], cgutils.unpack_tuple(builder, values[1]))

    return kind(pointer, types.UniTuple(types.int64, len(shape))), codegen


@intrinsic
def is_set(typing_context: Any, flag: Any) -> Any:
    """Reads a flag that another thread may set."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(values[0], "monotonic", 8)

    return types.int64(flag), codegen


@intrinsic
def call_chooser(typing_context: Any, address: Any, game: Any, setup: Any, bot: Any) -> Any:
    """Calls a separately compiled bot, and passes on any error that it raises."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds = (game, setup, types.int64, types.int64)  # the last is where to put ratings: nowhere
        function = builder.inttoptr(values[0], context.call_conv.get_function_type(types.int64, kinds).as_pointer())
        status, option = context.call_conv.call_function(builder, function, types.int64, kinds, [*values[1:], I64(0)])
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return option

    return types.int64(types.int64, game, setup, types.int64), codegen


@intrinsic
def as_rating(typing_context: Any, value: Any) -> Any:
    """Any real number as a float64. Where a bot may return nothing, the conversion raises."""
    kind = value.type if isinstance(value, types.Optional) else value
    if not isinstance(kind, types.Integer | types.Float | types.Boolean):
        raise TypingError(f"a rating must be a number, not {kind}")

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, values[0], value, types.float64)

    return types.float64(value), codegen


@intrinsic
def put_float(typing_context: Any, address: Any, index: Any, value: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = builder.inttoptr(values[0], ir.DoubleType().as_pointer())
        builder.store(values[2], builder.gep(floats, [values[1]]))
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.float64), codegen


PRIMITIVES: dict[Any, Any] = {
    bits.plus: _on_words(lambda builder, a, b: builder.add(a, b)),
    bits.times: _on_words(lambda builder, a, b: builder.mul(a, b)),
    bits.fold: _on_words(lambda builder, a, b: builder.xor(*_halves(builder, a, b))),
    bits.scale: _on_words(lambda builder, word, n: _halves(builder, word, n)[0]),
    bits.complement: _on_words(lambda builder, mask: builder.not_(mask)),
    bits.count: _on_words(lambda builder, mask: builder.ctpop(mask)),
    bits.lowest: _on_words(lambda builder, mask: builder.cttz(mask, cgutils.true_bit)),
    bits.highest: _on_words(lambda builder, mask: builder.xor(builder.ctlz(mask, cgutils.true_bit), I64(63))),
    bits.only_lowest: _on_words(lambda builder, mask: builder.and_(mask, builder.neg(mask))),
    bits.without_lowest: _on_words(lambda builder, mask: builder.and_(mask, builder.sub(mask, ONE))),
    bits.through_lowest: _on_words(lambda builder, mask: builder.xor(mask, builder.sub(mask, ONE))),
    bits.wide: _on_words(lambda builder, number: number),
    bits.unlikely: _on_words(_expect_zero),
    bits.either: _either,
    deals.restore: _restore,
}
