"""Pickles users' code whole, with cloudpickle.

Left alone, cloudpickle aims to send code to another process. A copy that plays beside its original asks for more:
it must share nothing with the original, and its own parts must share what the original's parts shared.
"""

import importlib
import io
import marshal
import pickle
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import cloudpickle
import numpy as np

from dosrollos_sim.jit.link import is_library_file, is_ours, plain_function

F = TypeVar("F", bound=Callable[..., Any])

_PICKLES_WHOLE = "pickles_whole"
_CACHED_FUNCTION: Any = type(lru_cache(len))
_registering = threading.RLock()


def shared_generators() -> list[Any]:
    """Returns those behind `random.random` and `np.random.rand`. They belong to the process, and not to a copy."""
    return [random.random.__self__, np.random.rand.__self__]  # type: ignore[attr-defined]


def is_users_module(module: ModuleType) -> bool:
    """Python's modules, installed ones and our own are the same everywhere, and are pickled by name."""
    if module.__name__ == "__main__" or sys.modules.get(module.__name__) is not module:
        return True
    file = vars(module).get("__file__")
    places = [file] if file else list(vars(module).get("__path__", ()))
    is_extension = bool(file) and not str(file).endswith(".py")
    return bool(places) and not (is_extension or is_ours(module.__name__) or any(map(is_library_file, places)))


class _Call:
    """Unpickles as what the function returns."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced


class Pickler(cloudpickle.Pickler):
    def __init__(self, file: Any) -> None:
        super().__init__(file, protocol=5)
        self.namespaces: dict[int, _Call] = {}  # an empty module for each dict of globals, by the dict's id
        self._cells: dict[int, _Call] = {}

    def reducer_override(self, one: Any) -> Any:
        if isinstance(one, FunctionType):
            return self.reduce_function(one)
        if issubclass(type(one), type):
            return self.reduce_class(one)
        if isinstance(one, ModuleType) and is_users_module(one):
            return self.reduce_module(one)
        if isinstance(one, CodeType):  # cloudpickle would drop its file's name, which errors quote
            return marshal.loads, (marshal.dumps(one),)
        if isinstance(one, _CACHED_FUNCTION) and _home_of(one):
            return _cached_anew, (one.__wrapped__, one.cache_parameters())
        if type(one) is cached_property:  # which holds a lock in Python 3.11
            return cached_property, (one.func,), {"attrname": one.attrname}
        if plain_function(one) is not one:  # numba would hand back the original
            signatures = [] if one._can_compile else one.signatures
            return _jitted_anew, (one.py_func, one.targetoptions, one.locals, signatures)
        if hasattr(type(one).__reduce__, _PICKLES_WHOLE):
            return type(one), tuple(one)
        for n, generator in enumerate(shared_generators()):
            if one is generator:
                return _shared_generator, (n,)
        if place := _place_in_its_library(one):
            return _from_library, place
        return self.reduce_object(one)

    def reduce_function(self, function: FunctionType) -> Any:
        with _by_value(_home_of(function)):
            reduced = super().reducer_override(function)
        if reduced is NotImplemented:
            return reduced
        make, (code, _, name, defaults, _), *rest = reduced
        cells = tuple(self._cells.setdefault(id(cell), _Call(_empty_cell)) for cell in function.__closure__ or ())
        return make, (code, _Call(vars, self._namespace(function.__globals__)), name, defaults, cells or None), *rest

    def reduce_class(self, kind: type) -> Any:
        with _by_value(_home_of(kind)):
            reduced = super().reducer_override(kind)
        if reduced is NotImplemented or len(reduced) == 2:
            return reduced
        # With its id, cloudpickle would find the original class, and put the copy's members into that.
        make, (*arguments, _, extra), *rest = reduced
        return make, (*arguments, None, extra), *rest

    def reduce_module(self, module: ModuleType) -> Any:
        members = {name: value for name, value in vars(module).items() if not is_dunder(name) or name == "__getattr__"}
        return _same, (self._namespace(vars(module)),), members

    def reduce_object(self, one: object) -> Any:
        return NotImplemented

    def _namespace(self, space: dict[str, Any]) -> _Call:
        about = {name: space[name] for name in ("__name__", "__package__", "__file__") if name in space}
        return self.namespaces.setdefault(id(space), _Call(_empty_module, about))


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _place_in_its_library(one: object) -> tuple[str, str] | None:
    """Finds a marker such as `dataclasses.MISSING`, which code tells by `is`, and which therefore must stay itself."""
    home = sys.modules.get(type(one).__module__)
    if home is None or getattr(one, "__dict__", None) != {} or is_users_module(home):
        return None
    return next(((home.__name__, name) for name, value in list(vars(home).items()) if value is one), None)


def _from_library(module: str, name: str) -> object:
    return getattr(importlib.import_module(module), name)


def _home_of(one: Any) -> ModuleType | None:
    """Returns the module that a function or a class comes from, if that is the user's."""
    name = str(getattr(one, "__module__", None))
    home = sys.modules.get(name) or ModuleType(name)
    return home if is_users_module(home) else None


@contextmanager
def _by_value(module: ModuleType | None) -> Iterator[None]:
    """cloudpickle would pickle by name whatever can be imported. Its list of exceptions is the whole process's."""
    with _registering:
        name = module.__name__ if module else ""
        is_new = name in sys.modules and name not in cloudpickle.list_registry_pickle_by_value()
        if is_new:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            if is_new:
                cloudpickle.unregister_pickle_by_value(module)


def _same(value: object) -> object:
    return value


def _empty_cell() -> CellType:
    return CellType()


def _empty_module(about: dict[str, Any]) -> ModuleType:
    module = ModuleType("a copy")
    vars(module).update(about)
    return module


def _shared_generator(n: int) -> object:
    return shared_generators()[n]


def _cached_anew(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(function)


def _jitted_anew(function: Callable[..., Any], options: dict[str, Any], kinds: Any, signatures: list[Any]) -> Any:
    import numba

    return numba.jit(signatures or None, locals=kinds, **options)(function)


def pickled(value: object) -> bytes:
    file = io.BytesIO()
    Pickler(file).dump(value)
    return file.getvalue()


def _made(kind: Callable[..., object], arguments: bytes) -> object:
    return kind(*pickle.loads(arguments))


def made_again(kind: Callable[..., object], *arguments: object) -> tuple[object, object]:
    """Returns what `__reduce__` should, so that plain pickle takes an object whose arguments hold users' code."""
    return _made, (kind, pickled(arguments))


def pickles_whole(reduce: F) -> F:
    """Marks the `__reduce__` of a named tuple of users' functions. Inside a larger copy, it is a plain tuple again."""
    vars(reduce)[_PICKLES_WHOLE] = True
    return reduce
