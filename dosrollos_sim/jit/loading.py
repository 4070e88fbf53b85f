"""Loads pieces of machine code, compiling side by side those that the cache lacks.

Code is kept as object files rather than in numba's cache, which cannot see edits to helpers,
takes no lock and evicts nothing.
"""

import json
import logging
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple, TypeVar

import llvmlite.binding as llvm

from dosrollos_sim.jit import cache
from dosrollos_sim.jit.helper import Helper, without_collecting
from dosrollos_sim.jit.machine_code import MachineCode, Native, process_has, processor
from dosrollos_sim.threads import in_background, result_of, usable_cores

log = logging.getLogger("dosrollos_sim")

Built = TypeVar("Built", bound=MachineCode | None)

_MAX_HELPERS = 3
_lock = threading.RLock()
_loaded: dict[object, Native] = {}


class Piece(NamedTuple):
    what: str
    identity: tuple[object, ...]
    build: Callable[[], MachineCode]

    @property
    def key(self) -> str:
        return cache.key_of(llvm.get_process_triple(), processor(), *self.identity)


def load(pieces: Sequence[Piece]) -> list[Native]:
    """Name the slowest to compile first."""
    if any(piece.identity not in _loaded for piece in pieces):
        # Python raises Ctrl-C in the main thread alone, and inside one of LLVM's callbacks it would be dropped.
        with ExitStack() as helpers:
            waiting = deque({piece.identity: piece for piece in pieces}.values())
            helpers.callback(waiting.clear)
            result_of(in_background(partial(_load, waiting, helpers)))
    return [_loaded[piece.identity] for piece in pieces]


def _load(waiting: deque[Piece], helpers: ExitStack) -> None:
    with _lock, without_collecting():
        for piece in list(waiting):
            if piece.identity not in _loaded and (stored := _stored(piece)):
                _loaded[piece.identity] = _link_in(stored)
            if piece.identity in _loaded:
                waiting.remove(piece)
            else:
                log.info("Compiling %s; later runs reuse it.", piece.what)
        pieces = list(waiting)
        # With numba at work here already, a helper's start costs more than a lone bot.
        count = min(_MAX_HELPERS, usable_cores() - 1, len(pieces) - (2 if "numba" in sys.modules else 1))
        helping = [
            in_background(partial(_help, helpers.enter_context(closing(Helper())), waiting.popleft(), waiting))
            for _ in range(count)
        ]
        while own := _next(waiting):
            _loaded[own.identity] = _link_in(_built_once(own, own.build))
        for future in helping:
            for piece, built in future.result():
                _loaded[piece.identity] = _link_in(built or _built_once(piece, piece.build))


def _next(waiting: deque[Piece]) -> Piece | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _help(helper: Helper, piece: Piece | None, waiting: deque[Piece]) -> list[tuple[Piece, MachineCode | None]]:
    done = []
    while piece:
        done.append((piece, _built_once(piece, partial(_built_by, helper, piece))))
        piece = _next(waiting)
    return done


def _built_by(helper: Helper, piece: Piece) -> MachineCode | None:
    """Returns None after any trouble. The main process then tries, and can say what is wrong."""
    code = helper.call(partial(_if_it_can_travel, piece.build))
    return code if isinstance(code, MachineCode) else None


def _if_it_can_travel(build: Callable[[], MachineCode]) -> MachineCode | None:
    with without_collecting():
        code = build()
    return code if code.keep is None else None


def _stored(piece: Piece) -> MachineCode | None:
    if (stored := cache.fetch(piece.key)) is None:
        return None
    needs, _, code = stored.partition(b"\n")
    return MachineCode(code, json.loads(needs))


def _built_once(piece: Piece, build: Callable[[], Built]) -> MachineCode | Built:
    """Builds and stores the piece, unless another process does so first."""
    with cache.building(piece.key):
        if stored := _stored(piece):
            return stored
        code = build()
        if isinstance(code, MachineCode) and code.keep is None and not code.refusal:
            cache.store(piece.key, json.dumps(code.needs).encode() + b"\n" + code.code)
        return code


def _link_in(code: MachineCode) -> Native:
    # On Windows, `exp` and its like are found without numba too, but in an old C library whose last bits differ.
    if (code.needs and sys.platform == "win32") or not process_has(code.needs):
        from dosrollos_sim.jit.build import start_numba

        start_numba()
    return Native(code)
