"""Compiles a function of a bot's so that it means what its Python means.

Three steps join numba's own. Before types are known, `arithmetic` and `unassigned` put in checks. Once they are,
`allowed` refuses whatever else could differ. Last, each number is checked as it is worked out.
"""

from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core import compiler_machinery, ir

from dosrollos_sim.bots.compile import allowed, arithmetic, unassigned
from dosrollos_sim.jit.build import INTERNAL
from dosrollos_sim.jit.pipeline import Pipeline

SEEN = "__dosrollos_seen__"  # a function whose globals have this key is a bot's


def _seen_by(code: Any) -> allowed.Seen | None:
    return code.func_id.func.__globals__.get(SEEN)


@cache
def with_pythons_meaning(pipeline: type, machinery: ModuleType, nodes: ModuleType) -> type:
    """Adds the steps to one of numba's pipelines. numba-cuda has its own `machinery` and `nodes`."""
    register = machinery.register_pass(mutates_CFG=False, analysis_only=False)

    def step(name: str, work: Any) -> type:
        @register
        class Step(machinery.FunctionPass):  # type: ignore[name-defined]
            _name = f"dosrollos_{name}_in_{pipeline.__name__}"

            def __init__(self) -> None:
                super().__init__()

            def run_pass(self, state: Any) -> bool:
                if seen := _seen_by(state.func_ir):
                    work(state, seen)
                return bool(seen)

        return Step

    def put_in_checks(state: Any, seen: allowed.Seen) -> None:
        unassigned.put_in_checks(state.func_ir, nodes)
        arithmetic.put_in_checks(state.func_ir, nodes)
        state.typingctx.refresh()  # so that it knows the new operations

    @cache
    def checking_numbers(lowering: Any) -> type:
        class Lower(lowering().lowering_class):  # type: ignore[misc]
            def lower_assign(self, kind: Any, statement: Any) -> Any:
                value = super().lower_assign(kind, statement)
                if _seen_by(self.func_ir) and type(statement.value).__name__ not in ("Var", "Arg"):
                    arithmetic.check_number(self.context, self.builder, kind, value, statement.loc)
                return value

        members = {"_name": f"dosrollos_{lowering._name}", "lowering_class": Lower}
        return register(type("Lowering", (lowering,), members))

    before_typing, after_typing = step("checks", put_in_checks), step("allowed", allowed.check)

    class WithPythonsMeaning(pipeline):
        def define_pipelines(self) -> list[Any]:
            (passes,) = super().define_pipelines()
            named = {one.__name__: one for one, _ in passes.passes}
            passes.add_pass_after(before_typing, named["InlineClosureLikes"])  # which opens up comprehensions
            if nodes is ir:  # a GPU gets only bots that have passed on the CPU
                passes.add_pass_after(after_typing, named["NopythonTypeInference"])
            passes.passes = [
                (checking_numbers(one) if one.__name__.endswith("NativeLowering") else one, words)
                for one, words in passes.passes
                if one.__name__ != "RewriteSemanticConstants"  # which would answer len(card) before it is refused
            ]
            passes.finalize()
            return [passes]

    return WithPythonsMeaning


def users_code(function: FunctionType, seen: allowed.Seen) -> Any:
    """In users' code, a bad index or a division by zero must raise too."""
    function.__globals__[SEEN] = seen
    options = INTERNAL | {"pipeline_class": with_pythons_meaning(Pipeline, compiler_machinery, ir)}
    return numba.njit(**options, forceinline=True, boundscheck=True, error_model="python")(function)
