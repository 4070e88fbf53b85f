"""Loads machine code into this process, compiling it first only if the cache lacks it.

Code is kept as an object file rather than in numba's cache, which cannot see edits to helpers,
takes no lock and evicts nothing. A warm run thus never imports numba.
"""

import ctypes
import json
import logging
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np

from dosrollos_sim.jit import cache

ENTRY = "dosrollos_entry"

log = logging.getLogger("dosrollos_sim")
_lock = threading.RLock()
_loaded: dict[object, "Native"] = {}


class MachineCode(NamedTuple):
    code: bytes
    needs: list[str]  # symbols that the process must provide
    keep: Any = None  # set if the code holds addresses of this process's objects, and so cannot be stored


class Native:
    """A loaded function that takes arrays, by address, and integers, and returns an integer."""

    def __init__(self, machine_code: MachineCode) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        if not all(llvm.address_of_symbol(name) for name in machine_code.needs):
            from dosrollos_sim.jit.build import start_numba

            start_numba()
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code.code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(ENTRY)
        self._keep = machine_code.keep
        # Never freed: at exit, a thread may still be inside a bot that loops for ever.
        self._engine.detach()

    def call(self, *arguments: int | np.ndarray) -> int | None:
        """Runs without the GIL. None means that it raised."""
        result, details = ctypes.c_int64(), ctypes.c_void_p()
        function = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * (2 + len(arguments)))(self.address)
        # numba's calling convention: a status comes back, and the result goes through a pointer.
        words = (one.ctypes.data if isinstance(one, np.ndarray) else one for one in arguments)
        status = function(ctypes.addressof(result), ctypes.addressof(details), *words)
        return None if status else result.value


def _processor() -> tuple[str, str]:
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return "", ""


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)


def load(what: str, identity: tuple[object, ...], build: Callable[[], MachineCode]) -> Native:
    with _lock:
        if identity not in _loaded:
            key = cache.key_of(llvm.get_process_triple(), _processor(), *identity)
            if stored := cache.fetch(key):
                needs, _, code = stored.partition(b"\n")
                machine_code = MachineCode(code, json.loads(needs))
            else:
                log.info("Compiling %s; later runs reuse it.", what)
                machine_code = build()
                if machine_code.keep is None:
                    cache.store(key, json.dumps(machine_code.needs).encode() + b"\n" + machine_code.code)
            _loaded[identity] = Native(machine_code)
        return _loaded[identity]
