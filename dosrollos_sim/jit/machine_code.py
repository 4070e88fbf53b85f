"""Machine code as an object file, and the way to call it in this process."""

import ctypes
import pickle
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np

ENTRY = "dosrollos_entry"


class MachineCode(NamedTuple):
    code: bytes
    needs: list[str]  # symbols that the process must provide
    keep: Any = None  # set if the code holds addresses of this process's objects, and so cannot be stored
    refusal: str = ""  # why there is no code


class Native:
    """Holds a loaded function that takes arrays, by address, and integers, and returns an integer."""

    def __init__(self, machine_code: MachineCode) -> None:
        self.refusal = machine_code.refusal
        if self.refusal:
            return
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code.code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(ENTRY)
        self._keep = machine_code.keep
        # Never freed: at exit, a thread may still be inside a bot that loops for ever.
        self._engine.detach()

    def call(self, *arguments: int | np.ndarray) -> int:
        """Runs without the GIL."""
        result, details = ctypes.c_int64(), ctypes.POINTER(_Details)()
        function = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * (2 + len(arguments)))(self.address)
        # numba's calling convention: a status comes back, and the result or the exception goes through a pointer.
        words = (one.ctypes.data if isinstance(one, np.ndarray) else one for one in arguments)
        if function(ctypes.addressof(result), ctypes.addressof(details), *words):
            raise Raised(*(details.contents.arguments() if details else ()))
        return result.value


class Raised(Exception):
    """Compiled code raised an exception with these arguments."""


class _Details(ctypes.Structure):
    _fields_ = (("pickled", ctypes.c_void_p), ("length", ctypes.c_int32))

    def arguments(self) -> tuple[Any, ...]:
        try:
            return pickle.loads(ctypes.string_at(self.pickled, self.length))[1] or ()
        except Exception:  # a class that only the bot's file knows
            return ()


def process_has(symbols: list[str]) -> bool:
    llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())  # makes the process's own symbols known
    return all(llvm.address_of_symbol(name) for name in symbols)


def processor() -> tuple[str, str]:
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return "", ""


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)
