"""Hashes a copy of users' code. The hash is of what the pickler writes, so it sees all that the copy holds.

It leaves out only what says nothing of behaviour: where the code lies, on which lines, and which strings are
one object.
"""

import ast
import hashlib
from collections.abc import Iterable
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from dosrollos_sim.jit.link import KNOWN_AS, global_names, nested_code
from dosrollos_sim.jit.pickling import Pickler
from dosrollos_sim.jit.sources import definition_of

_ABOUT_A_CLASS = ("__doc__", "__firstlineno__", "__static_attributes__", "__slotnames__")


class Digest(NamedTuple):
    """The first two take a shipped function by its name and version, so that its code can be tidied."""

    of_bytecode: str  # which is tied to one version of Python
    of_source: str  # which is not
    of_build: str  # of all that runs, for the cache of machine code


class Contents(NamedTuple):
    """Holds what was met on the way."""

    words: frozenset[str]  # each name in the code, each string, and the type of each array
    code: tuple[CodeType, ...]
    has_set_of_text: bool


class _Hasher(Pickler):
    def __init__(self, value: object, uses_marks: bool) -> None:
        hashed = hashlib.sha256()
        super().__init__(SimpleNamespace(write=hashed.update))
        self.words, self.code = set[str](), list[CodeType]()
        self.met_a_mark = self.has_set_of_text = False
        self._uses_marks, self._sets = uses_marks, dict[int, object]()
        self.dump(value)
        self.of_data = hashed.hexdigest()

    def persistent_id(self, one: object) -> object:
        """Pickle asks this about every value, also the built-in ones."""
        if type(one) is str:
            self.words.add(one)
            return repr(one)
        if type(one) is set or type(one) is frozenset:
            self.has_set_of_text |= any(isinstance(item, str) for item in one)
            self._sets[id(one)] = one
            return [type(one), list(self._sets).index(id(one)), *sorted(one, key=repr)]
        return None

    def reducer_override(self, one: Any) -> Any:
        if isinstance(one, CodeType):
            self.code.append(one)
            return _standing_for("code")
        if type(one) is np.ndarray and not one.dtype.hasobject:  # numpy's own pickle differs between its versions
            return _standing_for(one.dtype.name, one.dtype.descr, one.shape, hashlib.sha256(one.tobytes()).hexdigest())
        if hasattr(type(one), "__as_hashed__"):
            return _standing_for(one.__as_hashed__())
        return super().reducer_override(one)

    def reduce_function(self, function: FunctionType) -> Any:
        cells = [[] if cell == CellType() else [cell.cell_contents] for cell in function.__closure__ or ()]
        if hasattr(function, KNOWN_AS):
            self.met_a_mark = True
            if self._uses_marks:
                return _standing_for(getattr(function, KNOWN_AS), cells)
        if super().reduce_function(function) is NotImplemented:
            return NotImplemented
        space = function.__globals__
        used = {name: space[name] for name in global_names(function.__code__) if name in space}
        defaults = function.__defaults__, function.__kwdefaults__
        return _standing_for(function.__code__, function.__name__, used, cells, defaults, vars(function))

    def reduce_class(self, kind: type) -> Any:
        reduced = super().reduce_class(kind)
        if reduced is NotImplemented or len(reduced) == 2:
            return reduced
        _, arguments, (members, _), *_ = reduced
        return _standing_for(arguments, {name: one for name, one in members.items() if name not in _ABOUT_A_CLASS})

    def reduce_module(self, module: ModuleType) -> Any:
        return _standing_for(super().reduce_module(module)[2])


def _standing_for(*parts: object) -> tuple[Any, ...]:
    """This is never unpickled. As a state, the parts may lead back to the object."""
    return object, (), list(parts)


def _bytecode(value: object) -> object:
    if isinstance(value, CodeType):
        arguments = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount, value.co_flags
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
        return value.co_code, value.co_exceptiontable, arguments, names, _bytecode(value.co_consts)
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return tuple(map(_bytecode, value)) if isinstance(value, tuple) else value


def _source(code: CodeType) -> object:
    definition = definition_of(code)
    return ast.unparse(definition) if definition else _bytecode(code)


def hash_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def texts_in(constants: Iterable[object]) -> list[str]:
    """Returns the strings among some code's constants, also those inside a tuple or a set."""
    nested = [texts_in(one) for one in constants if isinstance(one, tuple | frozenset)]
    return [one for one in constants if isinstance(one, str)] + [text for texts in nested for text in texts]


def examine(value: object) -> tuple[Digest, Contents]:
    stored = _Hasher(value, uses_marks=True)
    whole = _Hasher(value, uses_marks=False) if stored.met_a_mark else stored
    digest = Digest(
        hash_of(stored.of_data, *map(_bytecode, stored.code)),
        hash_of(stored.of_data, *map(_source, stored.code)),
        hash_of(whole.of_data, *map(_bytecode, whole.code)),
    )
    code = tuple(part for one in whole.code for part in nested_code(one))
    words = whole.words.union(*([*part.co_names, *texts_in(part.co_consts)] for part in code))
    return digest, Contents(frozenset(words), code, whole.has_set_of_text)
