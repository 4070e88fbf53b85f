"""Hashes of what a function does: its code and every helper and constant that it reaches."""

import dis
import enum
import hashlib
import inspect
import linecache
import pickle
import sys
import textwrap
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial, partialmethod
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from dosrollos_sim.jit.link import KNOWN_AS, all_names, global_names, is_library

_SIMPLE = (type(None), bool, int, float, complex, str, bytes, range, np.generic)


def code_hash(value: object) -> str:
    """Hashes all the bytecode that would run. That is blind to comments, but tied to one version of Python."""
    return Fingerprint().of(value)


def is_ours(value: type | FunctionType) -> bool:
    return str(value.__module__).partition(".")[0] == __name__.partition(".")[0]


@dataclass
class Fingerprint:
    """Walks through one value and all that it reaches."""

    use_source: bool = False  # where there is any: it is the same under every version of Python
    use_marks: bool = False  # whether our own functions and classes count by their names, whatever their code
    _seen: dict[int, tuple[int, object]] = field(default_factory=dict)

    def of(self, value: object) -> str:
        return hashlib.sha256("\0".join(self.parts(value, [])).encode(errors="replace")).hexdigest()

    def objects_in(self, value: object) -> list[object]:
        """Returns all that it reaches, but for plain data."""
        self.of(value)
        return [one for _, one in self._seen.values()]

    def parts(self, value: Any, names: list[str]) -> Iterator[str]:
        if isinstance(value, _SIMPLE):
            yield repr(value)
        elif isinstance(value, tuple):
            yield f"tuple {getattr(value, '_fields', '')} {len(value)}"
            for item in value:
                yield from self.parts(item, names)
            yield from self.behaviour_of(value)
        elif isinstance(value, set | frozenset):
            yield repr(sorted(map(repr, value)))
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield f"{value.dtype.descr} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
        elif isinstance(value, CodeType):
            yield from self._code(value)
        elif id(value) in self._seen:
            yield f"again {self._seen[id(value)][0]}"
        else:
            self._seen[id(value)] = len(self._seen), value
            yield from self._object(value, names)

    def _object(self, value: Any, names: list[str]) -> Iterator[str]:
        if isinstance(value, FunctionType) and (not is_library(value) or "__spec__" not in value.__globals__):
            yield from self._function(value)
        elif isinstance(value, ModuleType):
            library = is_library(value)
            yield value.__name__ if library else "module"
            used = [(name, vars(value)[name]) for name in names if name in vars(value)]
            yield from self.parts(tuple(pair for pair in used if not library or isinstance(pair[1], _SIMPLE)), names)
        elif isinstance(value, list | dict):
            yield from self.parts(tuple(value.items() if isinstance(value, dict) else value), names)
        elif isinstance(value, enum.EnumMeta):
            yield repr([(name, member.value) for name, member in value.__members__.items()])  # type: ignore[var-annotated]
        elif isinstance(value, type):
            own = tuple(
                (name, vars(value)[name]) for name in [*names, "_fields", "_field_defaults"] if name in vars(value)
            )
            yield value.__qualname__
            yield from self.parts(own, names)
        elif hasattr(value, "__wrapped__") or hasattr(value, "_dispatcher"):  # such as a numba ufunc
            yield from self.parts(getattr(value, "__wrapped__", None) or value._dispatcher.py_func, names)
        elif (inspect.isroutine(value) and not inspect.ismethod(value)) or isinstance(value, np.ufunc):
            yield f"library {getattr(value, '__name__', '')}"
        else:
            try:
                yield hashlib.sha256(pickle.dumps(value, 5)).hexdigest()
            except Exception:
                yield type(value).__qualname__
        yield from self.behaviour_of(value)

    def behaviour_of(self, value: Any) -> Iterator[str]:
        """Covers the code and the state behind a class or an object, of which pickle tells only a name."""
        if isinstance(value, MethodType):
            yield from self.parts((value.__func__, value.__self__), [])
        elif isinstance(value, partial):
            yield from self.parts((value.func, value.args, value.keywords), [])
        elif isinstance(value, property | cached_property | partialmethod):
            yield from self.parts(getattr(value, "fget", None) or getattr(value, "func", None), [])
        elif isinstance(value, type) and not self._is_known(value):
            for name, member in vars(value).items():
                if inspect.isfunction(member) or not name.startswith(("__", "_abc_")):  # not Python's own bookkeeping
                    yield from self.parts((name, member), [])
            yield from self.parts(value.__bases__, [])
        elif isinstance(value, FunctionType):
            own = {name: item for name, item in vars(value).items() if name != KNOWN_AS and not is_library(value)}
            yield from self.parts(own, []) if own else ()
        elif not self._is_known(type(value)):
            names = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
            state = {name: getattr(value, name, None) for name in names} | getattr(value, "__dict__", {})
            yield from self.parts((type(value), tuple(state.items())), [])

    def _is_known(self, kind: type) -> bool:
        home = sys.modules.get(kind.__module__)
        return (home is not None and is_library(home)) or (self.use_marks and is_ours(kind))

    def _function(self, function: FunctionType) -> Iterator[str]:
        code = function.__code__
        cells = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
        if self.use_marks and (hasattr(function, KNOWN_AS) or is_ours(function)):
            yield from self.parts((getattr(function, KNOWN_AS, function.__name__), *cells), [])
            return
        yield from self._source(code) if self.use_source else self._code(code)
        used = [
            (name, function.__globals__[name]) for name in sorted(global_names(code)) if name in function.__globals__
        ]
        yield from self.parts((*used, *cells, function.__defaults__, function.__kwdefaults__), all_names(code))

    def _source(self, code: CodeType) -> Iterator[str]:
        # As `inspect.getsource` gives it, which first spends milliseconds on looking through every module.
        lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
        try:
            yield from [textwrap.dedent("".join(inspect.getblock(lines))).strip()] if lines else self._code(code)
        except (SyntaxError, tokenize.TokenError):
            yield from self._code(code)

    def _code(self, code: CodeType) -> Iterator[str]:
        yield repr((code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], code.co_exceptiontable))
        for step in dis.get_instructions(code):
            yield f"{step.opname} {step.arg if step.opcode not in dis.hasconst else ''}"
            yield from self.parts(code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval, [])
