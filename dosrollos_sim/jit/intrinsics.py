"""The compiled form of each kernel primitive, in LLVM instructions that CPUs and GPUs share."""

import itertools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dosrollos_sim.kernel import bits
from dosrollos_sim.kernel.deals import LANES
from dosrollos_sim.kernel.records import Record, copy_of, scratch_fields
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.watchers.watcher import floats_at, half_words_at, words_at, write_at

I64, I128 = ir.IntType(64), ir.IntType(128)
ONE = I64(1)


def _on_words(emit: Callable[..., Any]) -> Any:
    """Returns an intrinsic that takes one or two integers of any width as 64-bit words."""

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        words = (context.cast(builder, v, kind, types.int64) for v, kind in zip(values, signature.args, strict=True))
        return emit(builder, *words)

    if emit.__code__.co_argcount == 2:
        return intrinsic(lambda context, a: (types.int64(a), codegen))
    return intrinsic(lambda context, a, b: (types.int64(a, b), codegen))


def call_from_intrinsic(context: Any, builder: IRBuilder, function: Any, kinds: tuple[Any, ...], values: Any) -> Any:
    function_type = context.typing_context.resolve_value_type(function)
    signature = context.typing_context.resolve_function_type(function_type, kinds, {})
    return context.get_function(function_type, signature)(builder, values)


def _halves(builder: IRBuilder, a: Any, b: Any) -> tuple[Any, Any]:
    product = builder.mul(builder.zext(a, I128), builder.zext(b, I128))
    return builder.trunc(builder.lshr(product, I128(64)), I64), builder.trunc(product, I64)


def _expect_zero(builder: IRBuilder, mask: Any) -> Any:
    expect = cgutils.get_or_insert_function(builder.module, ir.FunctionType(I64, [I64, I64]), "llvm.expect.i64")
    return builder.call(expect, [mask, I64(0)])


@intrinsic
def _either(typing_context: Any, condition: Any, yes: Any, no: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), codegen


def restorer(record: type[Record]) -> Any:
    """Returns `hooks.restore` for games of this record."""
    scratch = scratch_fields(record)  # type: ignore[arg-type]

    @intrinsic
    def restore(typing_context: Any, game: Any, start: Any) -> Any:
        begins = sorted((game.offset(name), name in scratch) for name in game.fields)
        runs = [next(run) for _, run in itertools.groupby(begins, key=lambda begin: begin[1])] + [(game.size, True)]

        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            for (begin, skipped), (end, _) in itertools.pairwise(runs):
                if not skipped:
                    target, source = (cgutils.pointer_add(builder, value, begin) for value in values)
                    cgutils.raw_memcpy(builder, target, source, I64(end - begin), 1)
            return context.get_dummy_value()

        return types.none(game, start), codegen

    return restore


_restore_game = restorer(Game)


@intrinsic
def _copy_of(typing_context: Any, game: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        space = cgutils.alloca_once(builder, ir.ArrayType(I64, game.size // 8))
        twin = builder.bitcast(space, values[0].type)
        call_from_intrinsic(context, builder, _restore_game, (game, game), [twin, values[0]])
        return twin

    return game(game), codegen


@intrinsic
def lanes_at(typing_context: Any, stages: Any, stage: Any) -> Any:
    """Returns the set of lanes whose byte is this one, by one vector comparison."""

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), LANES)
        data = context.make_array(stages)(context, builder, values[0]).data
        wanted = builder.insert_element(vector(None), builder.trunc(values[1], vector.element), I64(0))
        wanted = builder.shuffle_vector(wanted, wanted, ir.VectorType(ir.IntType(32), LANES)(None))
        equal = builder.icmp_unsigned("==", builder.load(builder.bitcast(data, vector.as_pointer()), align=1), wanted)
        return builder.bitcast(equal, I64)

    return types.int64(stages, types.int64), codegen


def array_from(context: Any, builder: IRBuilder, kind: Any, data: Any, lengths: list[Any]) -> Any:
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
    """Returns an unset array of such values. On the stack, it takes no register and nothing else can point into it."""
    kind = types.Array(like, 1, "C")

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            space = builder.alloca(ir.ArrayType(ir.IntType(8), _size_of(context, like) * LANES))
        space.align = 64
        return array_from(context, builder, kind, space, [I64(LANES)])

    return kind(like), codegen


@intrinsic
def array_at(typing_context: Any, pointer: Any, shape: Any) -> Any:
    """Does the work of `numba.carray`, which cannot be had without reference counting."""
    kind = types.Array(pointer.dtype, len(shape), "C")

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        return array_from(context, builder, kind, values[0], cgutils.unpack_tuple(builder, values[1]))

    return kind(pointer, types.UniTuple(types.int64, len(shape))), codegen


@intrinsic
def is_set(typing_context: Any, flag: Any) -> Any:
    """Reads a flag that another thread may set."""

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        return builder.load_atomic(values[0], "monotonic", 8)

    return types.int64(flag), codegen


@intrinsic
def call_chooser(typing_context: Any, address: Any, game: Any, setup: Any, bot: Any, ratings: Any) -> Any:
    """Calls a separately compiled bot, and passes on any error that it raises."""

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        kinds = (game, setup, types.int64, types.int64)
        function = builder.inttoptr(values[0], context.call_conv.get_function_type(types.int64, kinds).as_pointer())
        status, option = context.call_conv.call_function(builder, function, types.int64, kinds, values[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return option

    return types.int64(types.int64, game, setup, types.int64, types.int64), codegen


@intrinsic
def address_of(typing_context: Any, array: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, values[0]).data, I64)

    return types.int64(array), codegen


def _numbers_at(number: Any) -> Any:
    kind = types.Array(number, 1, "C")

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        return array_from(context, builder, kind, builder.inttoptr(values[0], cgutils.voidptr_t), [values[1]])

    return intrinsic(lambda typing_context, address, length: (kind(types.int64, types.int64), codegen))


@intrinsic
def _write_at(typing_context: Any, floats: Any, first: Any, numbers: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        data = builder.gep(context.make_array(floats)(context, builder, values[0]).data, [values[1]])
        for n, number in enumerate(cgutils.unpack_tuple(builder, values[2], len(numbers))):
            builder.store(context.cast(builder, number, numbers[n], types.float64), builder.gep(data, [I64(n)]))
        return context.get_dummy_value()

    return types.none(floats, types.int64, numbers), codegen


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
    copy_of: _copy_of,
    bits.wide: _on_words(lambda builder, number: number),
    bits.unlikely: _on_words(_expect_zero),
    bits.either: _either,
    floats_at: _numbers_at(types.float64),
    words_at: _numbers_at(types.int64),
    half_words_at: _numbers_at(types.int32),
    write_at: _write_at,
}
