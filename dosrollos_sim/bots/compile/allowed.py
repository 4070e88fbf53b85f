"""Lists what a bot's compiled code may do: only what is known to mean there what it means in Python.

Each function is checked once numba knows its types. Anything that is not listed, here or in
`numpy_calls.py`, makes the bot play as Python.
"""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.ir_utils import build_definitions

from dosrollos_sim.bots.compile import numpy_calls
from dosrollos_sim.bots.compile.arithmetic import MATH, operation_in
from dosrollos_sim.bots.compile.everyday import HELPER, ListConstant
from dosrollos_sim.bots.compile.lazy_lists import CompiledCard, CompiledEffects
from dosrollos_sim.bots.faults import Fault, at_line
from dosrollos_sim.bots.table import Table
from dosrollos_sim.game.cards import Card, Effects
from dosrollos_sim.jit.build import Pipeline
from dosrollos_sim.jit.link import is_library

FUNCTIONS = {
    *(abs, all, any, bool, divmod, enumerate, float, int, len, list, max, min, range, round, slice, sorted, sum, zip),
    *(*MATH, math.floor, math.ceil, math.trunc, math.isfinite, math.isinf, math.isnan),
}
_PUT_IN_BY_NUMBA = {"length_of_iterator", "unsafe_empty_inferred", "empty_inferred"}  # for np.array of a comprehension
_CHANGING = {"append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"}
ATTRIBUTES = {
    types.Array: {"T", "ndim", "shape", "size", *numpy_calls.METHODS},
    types.List: {"copy", "count", "index", *_CHANGING},
}
# These have other items compiled than in Python, so only their named fields may be read.
_FIELDS = {CompiledCard: Card._fields, CompiledEffects: Effects._fields, Table: (*Table._fields, "effects")}
_NUMBERS = (types.boolean, types.int64, types.float32, types.float64)  # from the narrowest
_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_SPECIAL_METHODS = {f"__{name}__" for name in "eq ne lt le gt ge bool len iter getitem contains add mul".split()}
_NOT_DATA = (types.Callable, types.Module, types.NoneType, types.Omitted, types.SliceType, types.ExceptionInstance)


class WithVerbs(types.Type):
    """An object of this type is used only through its public members, which are the same code compiled or not."""


@dataclass
class Seen:
    """Holds what has been met in any function of one bot."""

    bot: str
    numpy: bool = False  # then a truth value may be numpy's, for which True + True is True
    sum_of_truths: str = ""  # where
    views: bool = False  # whether two arrays that can be written to may share their numbers
    arrays_in_place: str = ""  # where one array is worked into another


def _plain(kind: Any) -> Any:
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def _class_of(kind: Any) -> Any:
    return _plain(kind).instance_class if isinstance(_plain(kind), types.BaseNamedTuple) else None


def _items(kind: Any) -> list[Any]:
    kind = _plain(kind)
    if isinstance(kind, types.IterableType) and not isinstance(kind, types.BaseTuple | types.UnicodeType):
        return [kind.iterator_type.yield_type]
    return list(kind) if isinstance(kind, types.BaseTuple) else []


def _is_known(kind: Any) -> bool:
    kind = _plain(kind)
    if isinstance(kind, types.Array):
        return kind.dtype in _NUMBERS
    own_classes = set(getattr(_class_of(kind), "__mro__", ())) - {tuple, object}
    if any(_SPECIAL_METHODS & vars(one).keys() for one in own_classes):
        return False
    if isinstance(kind, types.Set | types.DictType | types.Generator):
        return False
    if isinstance(kind, types.IterableType | types.BaseTuple):
        return _class_of(kind) is Table or all(map(_is_known, _items(kind)))
    return kind in _NUMBERS or isinstance(kind, (*_NOT_DATA, types.Pair, WithVerbs))


def _holds_cards(kind: Any) -> bool:
    """Such a list may be one of the table's, which are tuples in Python."""
    is_list = isinstance(_plain(kind), types.List)
    return is_list and any(_class_of(item) is CompiledCard or _holds_cards(item) for item in _items(kind))


def _shape(kind: Any) -> object:
    """Values compare as in Python if they have one shape. Some have a shape that is like no other."""
    kind, named = _plain(kind), _class_of(kind)
    if kind in _NUMBERS or isinstance(kind, types.Array):
        return "number"
    if named is CompiledCard:
        return "card"
    if named in _FIELDS or (named and issubclass(named, ListConstant)) or _holds_cards(kind):
        return object()
    return isinstance(kind, types.List), isinstance(kind, types.UnicodeType), *map(_shape, _items(kind))


def _narrows(given: Any, taken: Any) -> bool:
    """numba would silently cut 0.5 to 0 to put it into a list of whole numbers, or to look for it there."""
    given, taken = _plain(given), _plain(taken)
    if given in _NUMBERS and taken in _NUMBERS:
        return _NUMBERS.index(given) > _NUMBERS.index(taken) and not isinstance(taken, types.Float)
    return any(map(_narrows, _items(given), _items(taken)))


class _Function:
    """Each method yields a few words for anything that may not be compiled."""

    def __init__(self, state: Any, seen: Seen) -> None:
        self._types, self._signatures, self._seen = state.typemap, state.calltypes, seen
        self._sources = build_definitions(state.func_ir.blocks)

    def _kind(self, variable: Any) -> Any:
        return _plain(self._types[variable.name])

    def _is_own_list(self, value: Any, visited: tuple[str, ...] = ()) -> bool:
        """Tells whether the function surely made this list itself."""
        if isinstance(value, ir.Var):
            sources = [] if value.name in visited else self._sources[value.name]
            return all(self._is_own_list(source, (*visited, value.name)) for source in sources)
        if getattr(value, "op", None) == "phi":
            return all(self._is_own_list(source, visited) for source in value.incoming_values)
        if getattr(value, "op", None) == "call":
            callee = self._kind(value.func)
            if isinstance(callee, types.Dispatcher):
                return callee.dispatcher.__name__ in (f"{HELPER}list", f"{HELPER}sorted")
            return getattr(callee, "typing_key", None) in (list, sorted, operator.add)
        return getattr(value, "op", None) == "build_list"

    def _may_be_a_tuple(self, variable: Any) -> bool:
        return _holds_cards(self._kind(variable)) and not self._is_own_list(variable)

    def statement(self, statement: Any) -> Iterator[str]:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem | ir.DelItem):
            if self._may_be_a_tuple(statement.target):
                yield "a change to a list of the table's"
            if isinstance(self._kind(statement.target), types.List) and not isinstance(statement, ir.DelItem):
                yield from self._conversions([statement.value], self._signatures[statement].args[2:])
            if isinstance(self._kind(statement.target), types.NestedArray):  # a rulebook's memory
                value = self._kind(statement.value)
                if _narrows(getattr(value, "dtype", value), self._kind(statement.target).dtype):
                    yield "a fraction in game.memory"
        elif isinstance(statement, ir.Assign):
            value, kind = statement.value, self._kind(statement.target)
            if not _is_known(kind):
                yield "a value of this type"
            if isinstance(value, ir.Global | ir.FreeVar):
                self._seen.numpy |= _has_numpy(value.value)
            elif isinstance(value, ir.Expr):
                yield from self._expression(value, kind)

    def _expression(self, value: Any, kind: Any) -> Iterator[str]:
        function, in_place, operands = operation_in(value, self._types)
        if value.op in ("getattr", "getitem", "static_getitem"):
            self._seen.views |= (
                isinstance(kind, types.Array) and kind.mutable and _class_of(self._kind(value.value)) is None
            )
        if value.op == "getattr":
            yield from self._attribute(value.value, value.attr, kind)
        elif function:
            yield from self._operation(value, function, in_place, operands)
        elif value.op == "call":
            yield from self._call(value)
        elif value.op in ("getitem", "static_getitem", "getiter", "exhaust_iter"):
            indexes = [self._kind(one) for one in value.list_vars() if one is not value.value]
            indexes += [item for one in indexes if isinstance(one, types.BaseTuple) for item in _items(one)]
            if _class_of(self._kind(value.value)) in _FIELDS:
                yield "this use of a card or the table as a tuple"
            elif isinstance(self._kind(value.value), types.Array) and types.boolean in indexes:
                yield "a truth value as an array's index"

    def _attribute(self, owner: Any, name: str, kind: Any) -> Iterator[str]:
        of = self._kind(owner)
        if isinstance(of, types.BaseNamedTuple):
            allowed = name in _FIELDS.get(_class_of(of), (*of.fields, "index"))
            self._seen.numpy |= isinstance(kind, types.Array) and _class_of(of) is not Table
        elif isinstance(of, WithVerbs):
            allowed = not name.startswith("_")
            self._seen.numpy |= isinstance(kind, types.Array)
        elif isinstance(of, types.Module):
            # A function is judged where it is called. Another library's constant could change unseen by the cache.
            is_known = not is_library(of.pymod) or of.pymod in (math, np)
            allowed = is_known or isinstance(kind, types.Callable | types.Module)
            self._seen.numpy |= _has_numpy(getattr(of.pymod, name, None))
        else:
            names = next((names for base, names in ATTRIBUTES.items() if isinstance(of, base)), {"index"})
            allowed = name in names and not (name in _CHANGING and self._may_be_a_tuple(owner))
            self._seen.numpy |= isinstance(of, types.Array)
        if not allowed:
            yield f"this use of .{name}"

    def _operation(self, value: Any, function: Any, in_place: bool, operands: list[Any]) -> Iterator[str]:
        kinds = list(map(self._kind, operands))
        arrays = [kind for kind in kinds if isinstance(kind, types.Array)]
        self._seen.numpy |= bool(arrays) and function is not operator.contains
        if function in (operator.is_, operator.is_not):
            if types.none not in kinds:
                yield "'is' with anything but None"
        elif function is operator.contains:
            if _class_of(kinds[0]) in _FIELDS or any(_shape(item) != _shape(kinds[1]) for item in _items(kinds[0])):
                yield "'in' among values of another type"
            yield from self._conversions(operands, self._signatures[value].args)
        elif function in (*_COMPARISONS, min, max) and len(kinds) == 2:
            if _shape(kinds[0]) != _shape(kinds[1]):
                yield "a comparison of values of different types"
        elif function in (operator.add, operator.sub, operator.neg) and set(kinds) == {types.boolean}:
            self._seen.sum_of_truths = at_line(value.loc.filename, value.loc.line)
        elif function in (min, max):
            yield from self._sequence(kinds[0])
        elif arrays:
            if in_place and len(arrays) == 2:
                self._seen.arrays_in_place = at_line(value.loc.filename, value.loc.line)
            if function is operator.pow and not any(isinstance(getattr(k, "dtype", k), types.Float) for k in kinds):
                yield "a power of an array of whole numbers"
            if in_place and kinds[0] in arrays and _narrows(getattr(kinds[1], "dtype", kinds[1]), kinds[0].dtype):
                yield "a fraction added into an array of whole numbers"
        elif function is not operator.not_ and any(map(self._may_be_a_tuple, operands)) | any(map(_class_of, kinds)):
            yield "arithmetic on these lists"

    def _call(self, call: Any) -> Iterator[str]:
        callee, keywords = self._kind(call.func), dict(call.kws)
        function = getattr(callee, "typing_key", None)
        if call.vararg and _class_of(self._kind(call.vararg)) in _FIELDS:
            yield "this use of a card or the table as a tuple"
        if isinstance(callee, types.Dispatcher):
            if not issubclass(callee.dispatcher._compiler.pipeline_class, Pipeline):
                yield "a function as a value"
        elif isinstance(callee, types.BoundFunction):
            if "key" in keywords:
                yield "sorting by a key in place"
            if isinstance(callee.this, types.Array):
                name = getattr(self._sources[call.func.name][0], "attr", "a method")
                yield from self._numpy_call(name, numpy_calls.METHODS.get(name, []), call, callee.this)
            elif isinstance(callee.this, types.List) and call.args:
                taken = self._signatures[call].args[len(call.args) - 1]
                if _shape(self._kind(call.args[-1])) != _shape(taken) and not _holds_cards(taken):
                    yield "a list of values of different types"
                yield from self._conversions(call.args[-1:], [taken])
        elif isinstance(callee, types.Function):
            name = getattr(function, "__name__", "")
            if function in numpy_calls.CALLS_OF:
                yield from self._numpy_call(name, numpy_calls.CALLS_OF[function], call)
            elif (function not in FUNCTIONS and name not in _PUT_IN_BY_NUMBA) or "key" in keywords:
                yield "try" if name.endswith("try_block") else f"this call of {name}()"
            elif function in (min, max, sorted, len, sum, list, zip, enumerate) and call.args:
                takes_sequences = function not in (min, max) or len(call.args) == 1
                if takes_sequences:
                    for argument in call.args:
                        yield from self._sequence(self._kind(argument), is_ordered=function in (min, max, sorted))
            self._seen.numpy |= _has_numpy(function)

    def _numpy_call(self, name: str, listed: list[str], call: Any, *array: Any) -> Iterator[str]:
        kinds = [*array, *map(self._kind, call.args)]
        if call.vararg or numpy_calls.spelt(kinds, {word: self._kind(one) for word, one in call.kws}) not in listed:
            yield f"this call of {name}()"

    def _sequence(self, kind: Any, is_ordered: bool = True) -> Iterator[str]:
        if _class_of(kind) in _FIELDS:
            yield "this use of a card or the table as a tuple"
        elif is_ordered and isinstance(kind, types.Array) and isinstance(kind.dtype, types.Float):
            yield "Python's min, max or sorted of an array of fractions (numpy's do compile)"  # they differ on NaN

    def _conversions(self, given: list[Any], taken: Any) -> Iterator[str]:
        if any(map(_narrows, map(self._kind, given), taken)):
            yield "a fraction in a list of whole numbers"


def _has_numpy(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_has_numpy, value))
    return isinstance(value, np.ndarray | np.generic | np.ufunc) or getattr(value, "__module__", None) == "numpy"


def check(state: Any, seen: Seen) -> None:
    """Takes a function as numba's compiler holds it, and raises a `Fault` at the first line that is not allowed."""
    function = _Function(state, seen)
    for block in state.func_ir.blocks.values():
        for statement in block.body:
            if what := next(function.statement(statement), None):
                where = at_line(statement.loc.filename, statement.loc.line)
                raise Fault(seen.bot, f"{what} might not mean the same compiled", where)
    if seen.views and seen.arrays_in_place:
        raise Fault(seen.bot, "these arrays might overlap; write a = a + b for a += b", seen.arrays_in_place)
    if seen.numpy and seen.sum_of_truths:
        raise Fault(seen.bot, "numpy adds truth values otherwise than Python; put int() around one", seen.sum_of_truths)
