"""Compiles linked functions with numba, and cuts the result loose as an object file."""

from collections.abc import Mapping
from typing import Any

import llvmlite.binding as llvm
import numba

from dosrollos_sim.errors import InputError
from dosrollos_sim.jit.intrinsics import PRIMITIVES
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.jit.native import ENTRY, MachineCode, target_machine

_INTERNAL = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel_linker(swaps: Mapping[Any, Any] | None = None, checked: bool = False, allocates: bool = False) -> Linker:
    """For the package's own code, which never divides by 0. Code that handles a bot's values needs `allocates`."""
    if numba.config.DISABLE_JIT:
        raise InputError("NUMBA_DISABLE_JIT is set; unset it, or use --backend python.")
    jit = numba.njit(**_INTERNAL, _nrt=allocates, error_model="numpy", boundscheck=checked)
    return Linker(jit, {**PRIMITIVES, **(swaps or {})})


def bot_linker() -> Linker:
    """For users' code, in which a bad index or a division by zero must raise as it does in Python."""
    return Linker(numba.njit(**_INTERNAL, boundscheck=True, error_model="python"))


def start_numba() -> None:
    """Makes numba's runtime known to LLVM, for stored code that needs it, such as a bot that allocates."""
    numba.njit("int64()")(lambda: 0)


def machine_code(function: Any, arguments: tuple[Any, ...]) -> MachineCode:
    function.compile(numba.int64(*arguments))
    text = function.inspect_llvm(arguments)
    module = llvm.parse_assembly(text)
    entry = function.overloads[arguments].fndesc.llvm_func_name
    for symbol in [*module.functions, *module.global_variables]:
        if symbol.name == entry:
            symbol.name, symbol.linkage = ENTRY, "external"
        elif not symbol.is_declaration and not symbol.name.startswith("llvm."):
            symbol.linkage = "internal"
    machine = target_machine()
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    outside = (symbol for symbol in [*module.functions, *module.global_variables] if symbol.is_declaration)
    needs = [symbol.name for symbol in outside if not symbol.name.startswith("llvm.")]
    return MachineCode(machine.emit_object(module), needs, function if "numba.dynamic.globals" in text else None)
