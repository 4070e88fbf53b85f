"""Links a function with all that it calls, swapping hooks and compiling undecorated helpers on the way.

Each linked function has globals of its own, which suits code that only reads them. `copies.py` copies code whole.
"""

import dis
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

PACKAGE_FOLDER = Path(__file__).parent.parent
KNOWN_AS = "known_as"  # an attribute by which stored runs know a function, in place of its code
_STDLIB = Path(sysconfig.get_path("stdlib"))


class RecursiveFunction(Exception):
    """Carries the function that calls itself."""


class Namespace:
    """Compiled code uses such an object only for its attributes, as it uses a module."""

    def __as_module__(self) -> ModuleType:
        raise NotImplementedError


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@lru_cache(maxsize=1024)
def global_names(code: CodeType) -> tuple[str, ...]:
    steps = (step for part in nested_code(code) for step in dis.get_instructions(part))
    return tuple(dict.fromkeys(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")))


def all_names(code: CodeType) -> list[str]:
    return sorted({name for part in nested_code(code) for name in part.co_names})


def plain_function(value: Any) -> Any:
    """Returns the Python function inside a numba-decorated one; any other value as it is."""
    return value.py_func if type(value).__module__.startswith("numba") and hasattr(value, "py_func") else value


def is_library(value: FunctionType | ModuleType) -> bool:
    """Tells whether it is part of Python or of an installed package, and so is known by name and left alone."""
    file = value.__code__.co_filename if isinstance(value, FunctionType) else vars(value).get("__file__")
    if file is None:
        return value.__name__ in sys.stdlib_module_names
    return is_library_file(file)


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == __name__.partition(".")[0]


def is_library_file(file: str) -> bool:
    path = Path(file)
    if path.is_relative_to(PACKAGE_FOLDER):
        return False
    return (
        file.startswith("<frozen")
        or path.is_relative_to(_STDLIB)
        or bool({"site-packages", "dist-packages"} & {*path.parts})
    )


def unchanged(value: Any) -> Any:
    return value


class Linker:
    """Copies values. Each function's copy goes through `wrap`, and any other through `convert`.

    `swaps` names objects to use instead of others.
    """

    def __init__(
        self,
        wrap: Callable[[FunctionType], Any] | None = None,
        swaps: Mapping[Any, Any] | None = None,
        convert: Callable[[Any], Any] = unchanged,
    ) -> None:
        self._wrap, self._convert = wrap, convert
        self._swaps = {id(old): (old, new) for old, new in (swaps or {}).items()}
        self._copies: dict[int, tuple[Any, Any]] = {}
        self._open: set[int] = set()

    def __call__(self, value: Any, names: list[str] | None = None, inside: tuple[int, ...] = ()) -> Any:
        if id(value) in self._swaps:
            value = self._swaps[id(value)][1]
            return self._function(value) if isinstance(value, FunctionType) else value
        function = plain_function(value)
        if isinstance(function, FunctionType) and (function is not value or not is_library(function)):
            return self._function(function)
        if id(value) in inside:
            return value
        inside = (*inside, id(value))
        if isinstance(value, Namespace):
            value = value.__as_module__()
        if isinstance(value, ModuleType) and not is_library(value):
            module = ModuleType(f"<copy of {value.__name__}>")
            used = (name for name in names or () if name in vars(value))
            vars(module).update({name: self(vars(value)[name], names, inside) for name in used})
            return module
        if type(value) in (tuple, list):
            return self._convert(type(value)(self(item, names, inside) for item in value))
        if type(value) is dict:
            return {key: self(item, names, inside) for key, item in value.items()}
        return value.copy() if isinstance(value, np.ndarray) else self._convert(value)

    def _function(self, function: FunctionType) -> Any:
        key = id(function)
        if key in self._copies:
            if self._wrap and key in self._open:
                raise RecursiveFunction(function)
            return self._copies[key][1]
        code, space = function.__code__, function.__globals__
        cells = tuple(CellType() for _ in code.co_freevars)
        basics: dict[str, Any] = {
            name: space[name] for name in ("__name__", "__package__", "__builtins__") if name in space
        }
        copy = FunctionType(code, basics, function.__name__, None, cells)
        copy.__qualname__, copy.__doc__ = function.__qualname__, function.__doc__
        vars(copy).update({key: value for key, value in vars(function).items() if not key.startswith("__")})
        self._copies[key] = function, copy
        self._open.add(key)
        names = all_names(code)
        copy.__globals__.update({name: self(space[name], names) for name in global_names(code) if name in space})
        for new, old in zip(cells, function.__closure__ or (), strict=True):
            if old != CellType():
                new.cell_contents = self(old.cell_contents, names)
        copy.__defaults__, copy.__kwdefaults__ = (
            self(function.__defaults__, names),
            self(function.__kwdefaults__, names),
        )
        self._open.remove(key)
        self._copies[key] = function, self._wrap(copy) if self._wrap else copy
        return self._copies[key][1]

    @property
    def functions(self) -> list[FunctionType]:
        """Returns the originals of all functions met so far."""
        return [original for original, _ in self._copies.values()]
