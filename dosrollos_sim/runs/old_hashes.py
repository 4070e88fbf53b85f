"""Hashes a bot as versions 0.3 and 0.4 did, to recognise the bots of their runs. Any change here changes the hashes.

That hash knew some objects by their names alone. Where it meets one, it vouches for nothing.
"""

import dis
import enum
import hashlib
import inspect
import linecache
import pickle
import sys
import textwrap
import tokenize
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial, partialmethod
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from dosrollos_sim.bots.bot import Functions
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.jit.copies import Copy
from dosrollos_sim.jit.digests import examine
from dosrollos_sim.jit.link import KNOWN_AS, Linker, all_names, global_names, is_library, is_ours
from dosrollos_sim.jit.pickling import shared_generators

_SIMPLE = (type(None), bool, int, float, complex, str, bytes, range, np.generic)
_WRAPPERS = (MethodType, partial, property, cached_property, partialmethod)


def old_hash(bot: FrozenBot, by_source: bool) -> str | None:
    """Returns None if the hash cannot see all of the bot."""
    walk = _Walk(by_source)
    parts = "\0".join(walk.parts(Functions(*map(Linker(), bot.copy.original)), []))
    return None if walk.is_blind or bot.copy.is_original else _sha(parts)


def _sha(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _holds_code(value: object) -> bool:
    copy = Copy(value)
    return bool(copy.obstacle or examine(copy.value)[1].code)


@dataclass
class _Walk:
    """Walks through one value and all that it reaches."""

    use_source: bool  # where there is any: it is the same under every version of Python
    is_blind: bool = False
    _seen: dict[int, tuple[int, object]] = field(default_factory=dict)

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
            self.is_blind |= isinstance(value, defaultdict) and _holds_code(value.default_factory)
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
            owner = getattr(value, "__self__", None)
            is_bound = not isinstance(owner, ModuleType | type | None) and not any(
                owner is one for one in shared_generators()
            )
            self.is_blind |= is_bound or _holds_code(value)
            yield f"library {getattr(value, '__name__', '')}"
        else:
            # `behaviour_of` looks into the user's own objects and a few wrappers, but into no object of a library's.
            is_opaque = self._is_known(type(value)) and not isinstance(value, _WRAPPERS)
            self.is_blind |= is_opaque and _holds_code(value)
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
        return (home is not None and is_library(home)) or is_ours(str(kind.__module__))

    def _function(self, function: FunctionType) -> Iterator[str]:
        code = function.__code__
        cells = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
        if hasattr(function, KNOWN_AS) or is_ours(str(function.__module__)):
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
