"""Keeps a bot's arithmetic Python's. Left alone, numba has `2 ** -1` be 0, and lets integers wrap.

Each operator and number built-in in a bot becomes a call that knows its line. Given numbers, it works out Python's
value, or raises if it cannot, and the bot then plays as Python. Given arrays, it does what numba would.

numba turns a whole number into a float wherever the two meet, even in one variable. So compiled code keeps to the
whole numbers that a float holds exactly, up to 2**53, and has no NaN, which the two order differently.
"""

import math
import operator
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType
from typing import Any

import numba
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from dosrollos_sim.jit.intrinsics import call_from_intrinsic
from dosrollos_sim.jit.link import Linker

_EXACT_UP_TO = 2**53
_LIMIT = 2.0**63
# Python raises where one of these would give an infinity.
MATH = [
    getattr(math, name) for name in "atan cos erf exp expm1 fabs hypot log log10 log1p log2 pow sin sqrt tanh".split()
]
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
    overflows = math.isinf(result) and math.isfinite(base) and math.isfinite(exponent)
    return result, not overflows and _is_safe(result, base, exponent)


def _is_safe(result: float, a: float, b: float) -> bool:
    """Two floats may be whole numbers in Python, whose result is then exact however large."""
    if abs(result) < _EXACT_UP_TO:
        return True
    return not (abs(a) <= _EXACT_UP_TO and abs(b) <= _EXACT_UP_TO and a == int(a) and b == int(b))


def _on_floats(function: Callable[[float, float], float]) -> Callable[[float, float], tuple[float, bool]]:
    return lambda a, b: (function(a, b), _is_safe(function(a, b), a, b))


def _if_finite(function: Callable[..., float], arity: int) -> Callable[..., tuple[float, bool]]:
    if arity == 1:
        return lambda a: (function(a), math.isfinite(function(a)))
    return lambda a, b: (function(a, b), math.isfinite(function(a, b)))


def must_hold(condition: int) -> tuple[int, bool]:
    return condition, condition != 0


def _left_shift(number: int, places: int) -> tuple[int, bool]:
    shifted = number << (places & 63)
    return shifted, places >= 0 and (number == 0 or (places < 64 and shifted >> places == number))


def _right_shift(number: int, places: int) -> tuple[int, bool]:
    return number >> min(max(places, 0), 63), places >= 0


def _to_whole(function: Callable[[float], int]) -> Callable[[float], tuple[int, bool]]:
    """numba-cuda has `math.floor` and its like give a float."""
    return lambda number: (int(function(number)), True) if abs(number) < _LIMIT else (0, False)


# By function and the kinds of its arguments: i for an integer or a bool, and f for any number.
_EXACT: dict[tuple[Any, str], Any] = {
    (operator.pow, "ii"): _whole_power,
    (operator.pow, "ff"): _real_power,
    (operator.lshift, "ii"): _left_shift,
    (operator.rshift, "ii"): _right_shift,
    (operator.neg, "i"): lambda number: (-number, True),  # as a whole number, also of a bool
    (must_hold, "i"): must_hold,
    **{(function, "ff"): _on_floats(function) for function in _CHECKED},
    **{(function, "f" * arity): _if_finite(function, arity) for function in MATH for arity in (1, 2)},
    (float, "i"): lambda number: (1.0 * number, True),  # numba lacks float(True)
    (abs, "i"): lambda number: (abs(number), True),
    **{(function, "i"): lambda number: (number, True) for function in (int, round, math.floor, math.ceil, math.trunc)},
    **{(function, "f"): _to_whole(function) for function in (int, round, math.floor, math.ceil, math.trunc)},
    (min, "ii"): lambda a, b: (b if b < a else a, True),
    (max, "ii"): lambda a, b: (b if b > a else a, True),
    (min, "ff"): lambda a, b: (b if b < a else a, True),  # numba differs in which of NaN and a number it keeps
    (max, "ff"): lambda a, b: (b if b > a else a, True),
}
_FUNCTIONS = {*_CHECKED, *(function for function, _ in _EXACT), operator.invert, pow}


_compiled = Linker(partial(numba.njit, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True))


@cache
def _left_to_numba(function: Any, arity: int) -> Any:
    if function.__module__ == "_operator":
        return function
    return _compiled((lambda a: function(a)) if arity == 1 else (lambda a, b: function(a, b)))


def _exact_form(function: Any, kinds: tuple[Any, ...]) -> tuple[Any, list[Any]] | None:
    """Returns the function that gives Python's value for numbers of these kinds, and the kinds that it takes."""
    plain = [types.unliteral(kind.type if isinstance(kind, types.Optional) else kind) for kind in kinds]
    if function in MATH:  # which makes a Python float of any number
        plain = [types.float64 if isinstance(kind, types.Number | types.Boolean) else kind for kind in plain]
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
            _raise_if(context, builder, wrong, file, line)
            return value

        return (found.return_type[0] if exact and callee not in _CHECKED else found.return_type)(*found.args), codegen

    made = intrinsic(
        (lambda context, a: resolve(context, a)) if arity == 1 else (lambda context, a, b: resolve(context, a, b))
    )
    made.stands_for = function, in_place
    return made


def _raise_if(context: Any, builder: IRBuilder, wrong: Any, file: str, line: int) -> None:
    with cgutils.if_unlikely(builder, wrong):
        convention = getattr(context.fndesc, "call_conv", None) or context.call_conv  # numba-cuda has one a function
        convention.return_user_exc(builder, ArithmeticError, (file, line))


def check_number(context: Any, builder: IRBuilder, kind: Any, value: Any, place: Any) -> None:
    """Emits the check of any value that a bot has worked out."""
    if isinstance(kind, types.Float):
        _raise_if(context, builder, builder.fcmp_unordered("uno", value, value), place.filename, place.line)
    elif types.unliteral(kind) == types.int64:
        shifted = builder.add(value, value.type(_EXACT_UP_TO))
        too_large = builder.icmp_unsigned(">", shifted, value.type(2 * _EXACT_UP_TO))
        _raise_if(context, builder, too_large, place.filename, place.line)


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


def _operator_in(expression: Any) -> tuple[Any, Any, list[Any]]:
    """Returns an expression's operator, the in-place form of that, and its operands."""
    match getattr(expression, "op", None):
        case "binop":
            return expression.fn, None, [expression.lhs, expression.rhs]
        case "inplace_binop":
            return expression.immutable_fn, expression.fn, [expression.lhs, expression.rhs]
        case "unary":
            return expression.fn, None, [expression.value]
    return None, None, []


def operation_in(expression: Any, kinds: Any) -> tuple[Any, Any, list[Any]]:
    """Returns the same, once the checks are in and the `kinds` of the variables are known."""
    callee = getattr(kinds[expression.func.name], "typing_key", None) if expression.op == "call" else None
    return (*callee.stands_for, expression.args) if hasattr(callee, "stands_for") else _operator_in(expression)  # type: ignore[union-attr]


def assigning(code: Any, nodes: ModuleType, variable: Any, value: Any) -> Any:
    code._definitions[variable.name].append(value)
    return nodes.Assign(value, variable, value.loc)


def operation_at(
    code: Any, nodes: ModuleType, scope: Any, place: Any, function: Any, in_place: Any, arguments: list[Any]
) -> tuple[Any, Any]:
    """Returns a statement that names the checked form of a function, and a call of it."""
    operation = _operation(function, in_place, len(arguments), place.filename, place.line)
    callee = assigning(code, nodes, scope.make_temp(place), nodes.Global("operation", operation, place))
    return callee, nodes.Expr.call(callee.target, arguments, (), place)


def put_in_checks(code: Any, nodes: ModuleType) -> None:
    """Rewrites one function in numba's own form. numba-cuda has other classes for the `nodes`."""
    for block in code.blocks.values():
        body = []
        for statement in block.body:
            old: Any = getattr(statement, "value", None)
            function, in_place, arguments = _operator_in(old)
            if getattr(old, "op", None) == "call" and not old.kws and not old.vararg and len(old.args) in (1, 2):
                function, arguments = _callee(code, old.func), list(old.args)
            if any(function is one for one in _FUNCTIONS):
                function = operator.pow if function is pow else function
                callee, call = operation_at(code, nodes, block.scope, statement.loc, function, in_place, arguments)
                known, statement.value = code._definitions[statement.target.name], call
                known[:] = [call if one is old else one for one in known]
                body.append(callee)
            body.append(statement)
        block.body = body
