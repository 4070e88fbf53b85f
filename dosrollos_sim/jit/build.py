"""Compiles linked functions with numba, and cuts the result loose as an object file."""

import re
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba

from dosrollos_sim.errors import InputError
from dosrollos_sim.jit.intrinsics import PRIMITIVES
from dosrollos_sim.jit.link import Linker, unchanged
from dosrollos_sim.jit.machine_code import ENTRY, MachineCode, target_machine
from dosrollos_sim.jit.pipeline import Pipeline
from dosrollos_sim.jit.vectors import VECTOR_PRIMITIVES
from dosrollos_sim.kernel.hooks import OUT_OF_LINE
from dosrollos_sim.threads import without_warnings

# Most of LLVM's own functions become instructions, but these become calls to the C library.
_FROM_OUTSIDE = re.compile(r"llvm\.(exp|exp2|log|log2|log10|pow|a?sinh?|a?cosh?|a?tanh?|atan2)\.|(?!llvm\.)(.+)")
INTERNAL = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": Pipeline}


def own_code(function: FunctionType, checked: bool = False, allocates: bool = True) -> Any:
    """The package's own code never divides by 0. If it handles a bot's values, it must count references."""
    inline = not hasattr(function, OUT_OF_LINE)
    compiled = numba.njit(**INTERNAL, forceinline=inline, _nrt=allocates, error_model="numpy", boundscheck=checked)(
        function
    )
    # numba would compile it again for each constant that it is called with, which inlining folds anyway.
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, keywords: template(tuple(map(numba.types.unliteral, kinds)), keywords)
    return compiled


def kernel_linker(
    swaps: Mapping[Any, Any], checked: bool = False, allocates: bool = False, convert: Callable[[Any], Any] = unchanged
) -> Linker:
    if numba.config.DISABLE_JIT:
        raise InputError("NUMBA_DISABLE_JIT is set; unset it, or use --backend python.")
    return Linker(
        lambda function: own_code(function, checked, allocates), PRIMITIVES | VECTOR_PRIMITIVES | dict(swaps), convert
    )


def start_numba() -> None:
    """Makes numba's runtime known to LLVM, for stored code that needs it, such as a bot that allocates."""
    numba.njit("int64()")(lambda: 0)


def machine_code(function: Any, arguments: tuple[Any, ...]) -> MachineCode:
    with without_warnings():
        function.compile(numba.int64(*arguments))
    compiled = function.overloads[arguments]
    with numba.core.compiler_lock.global_compiler_lock:
        module = compiled.library._get_module_for_linking()
    for symbol in [*module.functions, *module.global_variables]:
        if symbol.name == compiled.fndesc.llvm_func_name:
            symbol.name, symbol.linkage = ENTRY, "external"
        elif not symbol.is_declaration and not symbol.name.startswith("llvm."):
            symbol.linkage = "internal"
    machine = target_machine()
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()  # drops counting of references that inlining has made needless
    passes.add_simplify_cfg_pass()
    # Without the functions that count references, stored code loads without starting numba.
    passes.add_global_dead_code_eliminate_pass()
    passes.add_strip_dead_prototype_pass()
    passes.run(module, builder)
    holds_addresses = any(symbol.name.startswith("numba.dynamic.globals") for symbol in module.global_variables)
    outside = (symbol for symbol in [*module.functions, *module.global_variables] if symbol.is_declaration)
    needs = [found[1] or found[2] for symbol in outside if (found := _FROM_OUTSIDE.match(symbol.name))]
    return MachineCode(machine.emit_object(module), needs, function if holds_addresses else None)
