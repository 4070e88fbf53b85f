"""The compiled forms of the table's tuples and of a bot's parameters."""

from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic

from dosrollos_sim.bots import tuples
from dosrollos_sim.bots.compile.forward_pass import forward_pass, pooled_forward_pass
from dosrollos_sim.bots.network import Network, PooledNetwork
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.jit.intrinsics import I64, array_from


def compiled_form(value: Any) -> Any:
    """Returns the compiled form of an object that stands for an operation, and any other value as it is."""
    maker = _MAKERS.get(type(value))
    return maker(value) if maker else value


def _load(context: Any, builder: IRBuilder, pointer: Any, offset: Any, kind: Any) -> Any:
    at = cgutils.pointer_add(builder, pointer, offset, context.get_data_type(kind).as_pointer())
    return context.unpack_value(builder, kind, at)


@cache
def _as_named(operation: tuples.AsNamed) -> Any:
    @intrinsic
    def as_named(typing_context: Any, record: Any) -> Any:
        names = operation.kind._fields  # type: ignore[attr-defined]
        kinds = [record.typeof(name) for name in names]
        kinds = [types.UniTuple(kind.dtype, kind.nitems) if isinstance(kind, types.Array) else kind for kind in kinds]
        named = types.BaseTuple.from_types(kinds, operation.kind)

        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            fields = zip(map(record.offset, names), kinds, strict=True)
            return context.make_tuple(builder, named, [_load(context, builder, values[0], *field) for field in fields])

        return named(record), codegen

    return as_named


@cache
def _replacer(operation: tuples.Replacer) -> Any:
    @intrinsic
    def replace(typing_context: Any, named: Any, value: Any) -> Any:
        index = named.fields.index(operation.field)
        kind = types.BaseTuple.from_types([*named[:index], value, *named[index + 1 :]], named.instance_class)

        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            if kind == named:
                return impl_ret_borrowed(context, builder, kind, builder.insert_value(*values, index))
            members = cgutils.unpack_tuple(builder, values[0], len(named))
            members[index] = values[1]
            return impl_ret_borrowed(context, builder, kind, context.make_tuple(builder, kind, members))

        return kind(named, value), codegen

    return replace


@intrinsic
def _with_item(typing_context: Any, items: Any, index: Any, value: Any) -> Any:
    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        space = cgutils.alloca_once_value(builder, values[0])
        builder.store(values[2], builder.gep(space, [I64(0), values[1]]))
        return builder.load(space)

    return items(items, types.int64, items.dtype), codegen


@intrinsic
def _for_each_seat(typing_context: Any, value: Any) -> Any:
    kind = types.Array(value, 1, "C")

    def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
        space = cgutils.alloca_once(builder, context.get_data_type(value), MAX_PLAYERS)
        return array_from(context, builder, kind, space, [I64(MAX_PLAYERS)])

    return kind(value), codegen


@cache
def params_reader(named: type, kinds: tuple[Any, ...]) -> Any:
    """`read(params, first, arrays)` makes the named tuple from a setup's fields, so other values need no other code.

    A kind is 'bool', 'int', 'float', or an array's dtype and shape.
    """
    plain = {"bool": types.boolean, "int": types.int64, "float": types.float64}
    members = [
        plain.get(kind) or types.Array(numba.from_dtype(np.dtype(kind[0])), len(kind[1]), "C", True) for kind in kinds
    ]
    result = types.BaseTuple.from_types(members, named)

    @intrinsic
    def read(typing_context: Any, params: Any, first: Any, arrays: Any) -> Any:
        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            data, fields = context.make_array(params)(context, builder, values[0]).data, []
            for n, (kind, member) in enumerate(zip(kinds, members, strict=True)):
                number = builder.load(builder.gep(data, [builder.add(values[1], I64(n))]))
                if kind in plain:
                    fields.append(context.cast(builder, number, types.float64, member))
                else:
                    at = builder.inttoptr(builder.add(values[2], builder.fptosi(number, I64)), cgutils.voidptr_t)
                    fields.append(array_from(context, builder, member, at, [I64(length) for length in kind[1]]))
            return context.make_tuple(builder, result, fields)

        return result(params, types.int64, types.int64), codegen

    return read


_MAKERS: dict[type, Any] = {
    tuples.AsNamed: _as_named,
    tuples.Replacer: _replacer,
    type(tuples.with_item): lambda operation: _with_item,
    type(tuples.for_each_seat): lambda operation: _for_each_seat,
    Network: forward_pass,
    PooledNetwork: pooled_forward_pass,
}
