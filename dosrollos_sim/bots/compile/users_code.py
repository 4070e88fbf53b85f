"""Compiles a function of a bot's so that it means what its Python means.

Three steps join numba's own. Before types are known, arithmetic and reads of variables get checks. Once they are,
`allowed` refuses whatever else could differ. Last, each number is checked as it is worked out.
"""

from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core import compiler_machinery, ir

from dosrollos_sim.bots.compile import allowed, arithmetic
from dosrollos_sim.bots.compile.arithmetic import assigning, must_hold, operation_at
from dosrollos_sim.jit.build import INTERNAL, Pipeline


def _target(statement: Any) -> str | None:
    return statement.target.name if type(statement).__name__ == "Assign" else None


def _reads(statement: Any) -> set[str]:
    source = statement.value if _target(statement) else statement
    variables = [source] if type(source).__name__ == "Var" else getattr(source, "list_vars", list)()
    return {variable.name for variable in variables}


def _in_doubt(blocks: dict[int, Any]) -> set[str]:
    """Returns the variables that some path from the function's start reads before it assigns them."""
    wanted: dict[int, set[str]] = {label: set() for label in blocks}  # at the start of each block
    changed = True
    while changed:
        changed = False
        for label, block in reversed(blocks.items()):
            names = set().union(*(wanted[after] for after in block.terminator.get_targets()))
            for statement in reversed(block.body):
                names = names - {_target(statement)} | _reads(statement)
            changed, wanted[label] = changed or names != wanted[label], names
    return wanted[min(blocks)]


def check_assignments(code: Any, nodes: ModuleType) -> None:
    """numba would read a 0 where Python stops, so each such variable gets a flag that is checked before each read."""
    first = code.blocks[min(code.blocks)]
    flags = {name: first.scope.redefine(f"$has_{name}", first.loc) for name in sorted(_in_doubt(code.blocks))}
    if not flags:
        return
    for block in code.blocks.values():
        body = [assigning(code, nodes, flag, nodes.Const(0, first.loc)) for flag in flags.values() if block is first]
        for statement in block.body:
            place = statement.loc
            for name in _reads(statement) & flags.keys():
                callee, call = operation_at(code, nodes, block.scope, place, must_hold, None, [flags[name]])
                body += [callee, assigning(code, nodes, block.scope.make_temp(place), call)]
            body.append(statement)
            if flag := flags.get(_target(statement) or ""):
                body.append(assigning(code, nodes, flag, nodes.Const(1, place)))
        block.body = body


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
        check_assignments(state.func_ir, nodes)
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


def users_code(function: FunctionType, seen: allowed.Seen | None) -> Any:
    """A bad index or a division by zero must raise too.

    A shipped bot has no `seen`, and so none of the three steps: tests hold it to its Python, and `expert` is half as
    fast again without them.
    """
    function.__globals__[SEEN] = seen
    options = INTERNAL | {"pipeline_class": with_pythons_meaning(Pipeline, compiler_machinery, ir)}
    return numba.njit(**options, forceinline=True, boundscheck=True, error_model="python")(function)
