"""Keeps a bot's arithmetic Python's. Left alone, numba has `2 ** -1` be 0, and lets integers wrap.

Each operator and number built-in in a bot becomes a call that knows its line. Given numbers, it works out Python's
value, or raises if it cannot, and the bot then plays as Python. Given arrays, it does what numba would.
"""

import math
import operator
from collections.abc import Callable
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import numba
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils, compiler_machinery, ir
from numba.core.errors import TypingError
from numba.extending import intrinsic

from dosrollos_sim.jit.build import INTERNAL
from dosrollos_sim.jit.intrinsics import call_from_intrinsic
from dosrollos_sim.jit.pipeline import Pipeline

IS_EXACT = "__dosrollos_exact_arithmetic__"  # a function whose globals have this key is a bot's

_LEAST, _LIMIT = -(2**63), 2.0**63
_CHECKED = {operator.add: "sadd_with_overflow", operator.sub: "ssub_with_overflow", operator.mul: "smul_with_overflow"}


# Each of these returns a value, and whether that is Python's.


def _whole_power(base: int, exponent: int) -> tuple[int, bool]:
    fits = exponent >= 0 and abs(math.pow(base, exponent)) < _LIMIT
    result = 1
    while fits and exponent:
        result, base, exponent = result * (base if exponent & 1 else 1), base * base, exponent >> 1
    return result, fits


def _real_power(base: float, exponent: float) -> tuple[float, bool]:
    result = math.pow(base, exponent)
    return result, math.isfinite(result) or not (math.isfinite(base) and math.isfinite(exponent))


def _left_shift(number: int, places: int) -> tuple[int, bool]:
    shifted = number << (places & 63)
    return shifted, places >= 0 and (number == 0 or (places < 64 and shifted >> places == number))


def _right_shift(number: int, places: int) -> tuple[int, bool]:
    return number >> min(max(places, 0), 63), places >= 0


def _floor_divide(a: int, b: int) -> tuple[int, bool]:
    return a // b, a != _LEAST or b != -1


def _to_whole(function: Callable[[float], int]) -> Callable[[float], tuple[int, bool]]:
    return lambda number: (function(number), True) if abs(number) < _LIMIT else (0, False)


# By function and the kinds of its arguments: i for an integer or a bool, and f for any number.
_EXACT: dict[tuple[Any, str], Any] = {
    (operator.pow, "ii"): _whole_power,
    (operator.pow, "ff"): _real_power,
    (operator.lshift, "ii"): _left_shift,
    (operator.rshift, "ii"): _right_shift,
    (operator.floordiv, "ii"): _floor_divide,
    (operator.neg, "i"): lambda number: (-number, number != _LEAST),
    (float, "i"): lambda number: (1.0 * number, True),  # numba lacks float(True)
    (abs, "i"): lambda number: (abs(number), number != _LEAST),
    **{(function, "i"): lambda number: (number, True) for function in (int, round, math.floor, math.ceil, math.trunc)},
    **{(function, "f"): _to_whole(function) for function in (int, round, math.floor, math.ceil, math.trunc)},
    (min, "ii"): lambda a, b: (b if b < a else a, True),
    (max, "ii"): lambda a, b: (b if b > a else a, True),
    (min, "ff"): lambda a, b: (b if b < a else a, True),  # numba differs in which of NaN and a number it keeps
    (max, "ff"): lambda a, b: (b if b > a else a, True),
}
_FUNCTIONS = {*_CHECKED, *(function for function, _ in _EXACT), operator.invert, pow}


@cache
def _compiled(function: Any) -> Any:
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@cache
def _left_to_numba(function: Any, arity: int) -> Any:
    if function.__module__ == "_operator":
        return function
    return _compiled((lambda a: function(a)) if arity == 1 else (lambda a, b: function(a, b)))


def _exact_form(function: Any, kinds: tuple[Any, ...]) -> tuple[Any, list[Any]] | None:
    """Returns the function that gives Python's value for numbers of these kinds, and the kinds that it takes."""
    plain = [types.unliteral(kind.type if isinstance(kind, types.Optional) else kind) for kind in kinds]
    if not all(kind in (types.boolean, types.int64, types.float64) for kind in plain):
        return None
    spelling = "".join("f" if kind == types.float64 else "i" for kind in plain)
    if (function is operator.invert and plain[0] == types.boolean) or (function is round and len(plain) > 1):
        raise TypingError("numba would give another value than Python")
    if spelling == "ii" and function in _CHECKED:
        return function, [types.int64] * 2
    if (function, spelling) not in _EXACT and "f" in spelling:
        spelling = "f" * len(plain)
    found = _EXACT.get((function, spelling))
    return found and (found, [types.float64 if letter == "f" else types.int64 for letter in spelling])


@cache
def _operation(function: Any, in_place: Any, arity: int, file: str, line: int) -> Any:
    def resolve(typing_context: Any, *kinds: Any) -> Any:
        exact = _exact_form(function, kinds)
        callee = _left_to_numba(in_place if in_place and kinds[0].mutable else function, arity)
        if exact:
            callee, kinds = exact[0] if exact[0] in _CHECKED else _compiled(exact[0]), tuple(exact[1])
        found = typing_context.resolve_function_type(typing_context.resolve_value_type(callee), kinds, {})
        if found is None:
            return None

        def codegen(context: Any, builder: IRBuilder, signature: Any, values: Any) -> Any:
            if not exact:
                return call_from_intrinsic(context, builder, callee, tuple(signature.args), values)
            if callee in _CHECKED:
                value, wrong = cgutils.unpack_tuple(builder, getattr(builder, _CHECKED[callee])(*values), 2)
            else:
                value, right = cgutils.unpack_tuple(
                    builder, call_from_intrinsic(context, builder, callee, kinds, values), 2
                )
                wrong = builder.not_(right)
            with cgutils.if_unlikely(builder, wrong):
                # numba-cuda has one for each function.
                convention = getattr(context.fndesc, "call_conv", None) or context.call_conv
                convention.return_user_exc(builder, ArithmeticError, (file, line))
            return value

        return (found.return_type[0] if exact and callee not in _CHECKED else found.return_type)(*found.args), codegen

    if arity == 1:
        return intrinsic(lambda typing_context, a: resolve(typing_context, a))
    return intrinsic(lambda typing_context, a, b: resolve(typing_context, a, b))


def _definition(code: Any, variable: Any) -> Any:
    try:
        return code.get_definition(variable)
    except KeyError:  # it has several
        return None


def _callee(code: Any, variable: Any) -> Any:
    """Returns the built-in or the module's function that a variable stands for, if any."""
    source = _definition(code, variable)
    if getattr(source, "op", None) == "getattr":
        return getattr(math, source.attr, None) if _callee(code, source.value) is math else None
    return _constant(code, variable)


def _constant(code: Any, variable: Any) -> Any:
    source = _definition(code, variable)
    return source.value if type(source).__name__ in ("Const", "Global", "FreeVar") else None


def _parts(code: Any, expression: Any) -> tuple[Any, Any, list[Any]]:
    """Returns an expression's function, the in-place form of that, and its arguments."""
    match getattr(expression, "op", None):
        case "binop":
            return expression.fn, None, [expression.lhs, expression.rhs]
        case "inplace_binop":
            return expression.immutable_fn, expression.fn, [expression.lhs, expression.rhs]
        case "unary":
            return expression.fn, None, [expression.value]
        case "call" if not expression.kws and not expression.vararg and len(expression.args) in (1, 2):
            return _callee(code, expression.func), None, list(expression.args)
    return None, None, []


def _rewrite(state: Any, nodes: ModuleType) -> bool:
    """Rewrites one function, as a pass of numba's compiler. numba-cuda has other classes for the `nodes`."""
    code = state.func_ir
    if not code.func_id.func.__globals__.get(IS_EXACT):
        return False
    for block in code.blocks.values():
        body = []
        for statement in block.body:
            function, in_place, arguments = _parts(code, getattr(statement, "value", None))
            if any(function is one for one in _FUNCTIONS):
                place, function = statement.loc, operator.pow if function is pow else function
                operation = _operation(function, in_place, len(arguments), place.filename, place.line)
                callee = statement.target.scope.make_temp(place)
                body.append(nodes.Assign(nodes.Global("operation", operation, place), callee, place))
                old, statement.value = statement.value, nodes.Expr.call(callee, arguments, (), place)
                known = code._definitions
                known[callee.name] = [body[-1].value]
                known[statement.target.name] = [
                    statement.value if one is old else one for one in known[statement.target.name]
                ]
            body.append(statement)
        block.body = body
    state.typingctx.refresh()  # so that it knows the new operations
    return True


@cache
def with_pythons_arithmetic(pipeline: type, machinery: ModuleType, nodes: ModuleType) -> type:
    """Adds the rewriting to one of numba's pipelines. numba-cuda has its own `machinery` and `nodes`."""

    @machinery.register_pass(mutates_CFG=False, analysis_only=False)
    class Rewriting(machinery.FunctionPass):  # type: ignore[name-defined]
        _name = f"dosrollos_arithmetic_in_{pipeline.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            return _rewrite(state, nodes)

    class WithRewriting(pipeline):
        def define_pipelines(self) -> list[Any]:
            (passes,) = super().define_pipelines()
            # After this pass, the insides of comprehensions can be seen too.
            inlining = next(step for step, _ in passes.passes if step.__name__ == "InlineClosureLikes")
            passes.add_pass_after(Rewriting, inlining)
            passes.finalize()
            return [passes]

    return WithRewriting


def users_code(function: FunctionType, exact: bool) -> Any:
    """In users' code, a bad index or a division by zero must raise, and so must an overflow if it is `exact`."""
    function.__globals__[IS_EXACT] = exact
    options = INTERNAL | {"pipeline_class": with_pythons_arithmetic(Pipeline, compiler_machinery, ir)}
    return numba.njit(**options, forceinline=True, boundscheck=True, error_model="python")(function)
