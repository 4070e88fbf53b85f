"""A copy of users' code with all that it refers to, taken at one moment, from which any number of instances are made.

Instances share nothing with the original or with each other, so no edit and no cache reaches from one to another.
"""

import dis
import io
import itertools
import linecache
import math
import pickle
import random
import secrets
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from types import CodeType, FunctionType, ModuleType
from typing import Any, Self, TypeVar

import numpy as np

from dosrollos_sim.errors import InputError
from dosrollos_sim.jit.digests import Digest, examine, texts_in
from dosrollos_sim.jit.link import global_names, is_library_file, is_ours, nested_code
from dosrollos_sim.jit.pickling import Pickler

T = TypeVar("T")

_MOST_RECENT, _COPIES_KEPT = 16, 8
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_NANS = (math.nan, np.nan)  # which equal nothing, and so are told by `is`
_GENERATORS = (random.Random, np.random.BitGenerator)


@dataclass(eq=False)
class Instance:
    value: Any
    namespaces: list[ModuleType] = field(default_factory=list)  # which hold its functions' globals
    generators: list[Any] = field(default_factory=list)  # of random numbers, that it has of its own
    calls: int = 0  # so far, as counted by whoever calls it
    next_sample: float = 1  # the call to keep next, for a second instance to repeat


class Copy:
    """If `obstacle` says why, it is not whole, and then has no digest and cannot leave this process.

    An object that cannot be pickled, such as a lock, is shared by all instances. Where even that will not do,
    the original serves as every instance.
    """

    def __init__(self, original: Any) -> None:
        self.original, self.token = original, secrets.token_hex(8)
        self.value = original  # to read and to compile, never to call
        self.obstacle = ""
        self._data = b""  # the pickle; without one, the original serves
        self._shared: list[object] = []
        self._generators: list[object] = []  # of the original
        self.digest: Digest | None = None
        self.words: frozenset[str] | None = None  # see `Contents`; None if any word may be there
        self.may_order_text = False  # by its hashes, which differ between processes
        self._instances: dict[Hashable, Instance] = {}
        self._lock = threading.Lock()
        try:
            self._take()
        except Exception as error:  # pickling runs the user's own methods, which may raise anything
            reason = " ".join(str(error).split())[:200]
            self.obstacle = f"pickling it fails ({reason})"
            self._data, self.value = b"", original

    def _take(self) -> None:
        copier = _Copier(self.original)
        if overlapping := copier.overlapping_arrays():
            copier = _Copier(self.original, overlapping)
        if copier.out_of_reach:
            self.obstacle, self._generators = copier.out_of_reach, copier.generators
            return
        self._data, self._shared = copier.data, copier.shared
        self._sources = {file: linecache.getlines(file) for file in copier.files}
        self.value = self.new_instance().value
        self.obstacle = f"it holds a {type(self._shared[0]).__name__}" if self._shared else ""
        if not self.obstacle:
            self.digest, contents = examine(self.value)
            self.words = contents.words
            self.may_order_text = contents.has_set_of_text or any(map(_hashes_text, contents.code))

    @property
    def is_original(self) -> bool:
        return not self._data

    @property
    def shares_data(self) -> bool:
        """Tells whether what one instance stores could reach another. A lock stores nothing."""
        return self.is_original or not all(isinstance(one, _LOCKS) for one in self._shared)

    def new_instance(self) -> Instance:
        if self.is_original:
            return Instance(self.original, generators=self._generators)
        unpickler = _Unpickler(self._data, self._shared)
        return Instance(unpickler.load(), *unpickler.load())

    def instance_for(self, purpose: Hashable) -> Instance:
        """Returns the same instance for the same purpose, while that is among the latest."""
        with self._lock:
            return recent(self._instances, purpose, self.new_instance)

    def __reduce__(self) -> tuple[object, ...]:
        if self.obstacle:
            raise InputError(f"a bot cannot be sent to another process, since {self.obstacle}")
        facts = self.digest, self.words, self.may_order_text
        sources = tuple((file, tuple(lines)) for file, lines in self._sources.items())
        return _received, (self.token, self._data, facts, sources)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def recent(kept: dict[Hashable, T], key: Hashable, make: Callable[[], T]) -> T:
    """Looks a value up or makes it. Only the most recent are kept, since an instance may hold a large model."""
    value = kept[key] = kept.pop(key) if key in kept else make()
    if len(kept) > _MOST_RECENT:
        del kept[next(iter(kept))]
    return value


@lru_cache(maxsize=_COPIES_KEPT)
def _received(token: str, data: bytes, facts: Any, sources: tuple[tuple[str, tuple[str, ...]], ...]) -> Copy:
    """A helper is sent a copy with each chunk, and keeps its instances from one to the next."""
    copy = Copy.__new__(Copy)
    copy.token, copy._data, copy._shared, copy.obstacle = token, data, [], ""
    copy.digest, copy.words, copy.may_order_text = facts
    copy._sources, copy._instances, copy._lock = {file: list(lines) for file, lines in sources}, {}, threading.Lock()
    for file, lines in copy._sources.items():  # a notebook's cell is in no file here
        linecache.cache[file] = 0, None, lines, file
    copy.value = copy.original = copy.new_instance().value
    return copy


class _Copier(Pickler):
    def __init__(self, value: object, overlapping: Collection[int] = ()) -> None:
        """Views of the arrays whose ids are `overlapping` stay views."""
        super().__init__(file := io.BytesIO())
        self.shared, self.files, self.generators = list[object](), set[str](), list[object]()
        self.out_of_reach = ""  # why the copy would miss something
        self._overlapping, self._views = overlapping, defaultdict[int, list[np.ndarray]](list)
        self.dump(value)
        self.dump((list(self.namespaces.values()), self.generators))
        self.data = file.getvalue()

    def reduce_function(self, function: FunctionType) -> Any:
        reduced, file = super().reduce_function(function), function.__code__.co_filename
        if reduced is not NotImplemented and not is_library_file(file):
            self.files.add(file)
            self.out_of_reach = self.out_of_reach or _out_of_reach(function)
        return reduced

    def persistent_id(self, one: object) -> int | None:
        if type(one) is float and one != one:
            return next((n for n, nan in enumerate(_NANS) if one is nan), None)
        return None

    def reduce_object(self, one: object) -> Any:
        if isinstance(one, _GENERATORS) and not isinstance(one, random.SystemRandom):
            self.generators.append(one)
        if type(one) is np.ndarray and one.flags.writeable and not one.dtype.hasobject:
            base = one.base if type(one.base) is np.ndarray and one.base.flags.forc else one
            self._views[id(base)].append(one)
            if base is not one and id(base) in self._overlapping:
                return _view_of, (base, one.shape, one.dtype, one.ctypes.data - base.ctypes.data, one.strides)
        try:
            if isinstance(one, io.IOBase) and hasattr(one, "name") and one not in (sys.stdout, sys.stderr):
                raise TypeError("cloudpickle would read the open file")
            reducer = self.dispatch_table.get(type(one))
            return reducer(one) if reducer else one.__reduce_ex__(5)
        except Exception:
            self.shared.append(one)
            return _shared_object, (len(self.shared) - 1,)

    def overlapping_arrays(self) -> list[int]:
        def overlap(views: list[np.ndarray]) -> bool:
            return any(np.may_share_memory(a, b) for a, b in itertools.combinations(views, 2))

        return [base for base, views in self._views.items() if overlap(views)]


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, shared: list[object]) -> None:
        super().__init__(io.BytesIO(data))
        self._shared = shared

    def persistent_load(self, n: int) -> float:
        return _NANS[n]

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._shared.__getitem__ if found is _shared_object else found


def _shared_object(n: int) -> object:
    """Only stands in the pickle for a look-up, which `_Unpickler` puts in its place."""


def _view_of(base: np.ndarray, shape: Any, dtype: np.dtype, offset: int, strides: Any) -> np.ndarray:
    return np.ndarray(shape, dtype, base.ravel(order="K"), offset, strides)


def _out_of_reach(function: FunctionType) -> str:
    """A copy holds the globals that the code names, so it would miss any that the code finds in another way."""
    for name in ("globals", "eval", "exec", "id"):
        if name in global_names(function.__code__) and name not in function.__globals__:
            return f"it calls {name}()"
    for code in nested_code(function.__code__):
        if {"eval", "query"} & set(code.co_names) and any("@" in text for text in texts_in(code.co_consts)):
            return "it has pandas look a name up, with @"
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME" and _is_users_package(step.argval.partition(".")[0]):
                return f"it imports {step.argval or 'a file'} inside a function"
    return ""


def _is_users_package(name: str) -> bool:
    if name in ("", "__main__"):
        return True
    spec = find_spec(name)
    return bool(spec and spec.has_location and not is_ours(name) and not is_library_file(str(spec.origin)))


def _hashes_text(code: CodeType) -> bool:
    """Tells whether the code makes sets or hashes, and has strings that could go into them."""
    steps = list(dis.get_instructions(code))
    hashes = any(step.opname == "BUILD_SET" or step.argval in ("set", "frozenset", "hash") for step in steps)
    constants = [step.argval for step in steps if step.opname == "LOAD_CONST"]
    return hashes and (bool(texts_in(constants)) or "str" in code.co_names)
