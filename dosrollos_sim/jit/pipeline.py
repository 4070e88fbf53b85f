"""Keeps numba's compiler from doing its work twice.

It would optimise every small function and make machine code of it, only for its caller to do both again. Here a
function stays as LLVM text until `build` joins them all.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core import cgutils, codegen, compiler


class _NoEnvironment:
    def set_env(self, name: str, environment: Any) -> None:
        """Only code that handles Python objects needs one."""


class LateLibrary(codegen.JITCodeLibrary):
    """Holds one function, and the libraries of those that it calls."""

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
