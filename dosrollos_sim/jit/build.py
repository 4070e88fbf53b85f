"""Compiles linked functions with numba, and cuts the result loose as an object file."""

import re
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import cgutils, codegen, compiler

from dosrollos_sim.errors import InputError, option
from dosrollos_sim.jit.intrinsics import PRIMITIVES
from dosrollos_sim.jit.link import Linker, unchanged
from dosrollos_sim.jit.machine_code import ENTRY, MachineCode, target_machine
from dosrollos_sim.jit.vectors import VECTOR_PRIMITIVES
from dosrollos_sim.kernel.hooks import OUT_OF_LINE
from dosrollos_sim.threads import without_warnings


class _NoEnvironment:
    def set_env(self, name: str, environment: Any) -> None:
        """Only code that handles Python objects needs one."""


class LateLibrary(codegen.JITCodeLibrary):
    """Holds one function as LLVM text, and the libraries of those that it calls, until `machine_code` joins them.

    numba's own would optimise each small function and make machine code of it, only for its caller to do both again.
    """

    def add_ir_module(self, module: Any) -> None:
        self.add_llvm_module(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._finalized = True
        return 0

    @property
    def codegen(self) -> Any:
        return _NoEnvironment()

    def _get_module_for_linking(self) -> Any:
        """Returns a new module with this function and all that it needs."""
        libraries = [self]
        for library in libraries:
            if isinstance(library, LateLibrary):
                libraries += [other for other in dict.fromkeys(library._linking_libraries) if other not in libraries]
        module = self._final_module.clone()
        # numba's own come last: the linker takes from them only what is called already.
        for library in sorted(libraries[1:], key=lambda library: not isinstance(library, LateLibrary)):
            late = isinstance(library, LateLibrary)
            module.link_in(library._final_module if late else library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        return module


class Pipeline(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        self.state.library = LateLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


# Most of LLVM's own functions become instructions, but these become calls to the C library.
_FROM_OUTSIDE = re.compile(r"llvm\.(exp|exp2|log|log2|log10|pow|a?sinh?|a?cosh?|a?tanh?|atan2)\.|(?!llvm\.)(.+)")
_FREE = "NRT_MemInfo_call_dtor"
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
        raise InputError(f"NUMBA_DISABLE_JIT is set; unset it, or use {option('backend', 'python')}.")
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
    if hasattr(passes, "add_strip_dead_prototype_pass"):  # which llvmlite has from 0.45
        passes.add_global_dead_code_eliminate_pass()
        passes.add_strip_dead_prototype_pass()
    passes.run(module, builder)
    # Code that allocates nothing frees nothing, though the compiler cannot always tell.
    if [one.name for one in module.functions if one.is_declaration and one.name.startswith("NRT_")] == [_FREE]:
        module.link_in(llvm.parse_assembly(f"define void @{_FREE}(i8*) {{ ret void }}"))
    holds_addresses = any(symbol.name.startswith("numba.dynamic.globals") for symbol in module.global_variables)
    outside = (symbol for symbol in [*module.functions, *module.global_variables] if symbol.is_declaration)
    needs = [found[1] or found[2] for symbol in outside if (found := _FROM_OUTSIDE.match(symbol.name))]
    return MachineCode(machine.emit_object(module), needs, function if holds_addresses else None)
