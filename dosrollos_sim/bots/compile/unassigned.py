"""Makes compiled code stop, as Python does, where it reads a variable that has no value. numba would read a 0."""

from types import ModuleType
from typing import Any

from dosrollos_sim.bots.compile.arithmetic import assigning, must_hold, operation_at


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


def put_in_checks(code: Any, nodes: ModuleType) -> None:
    """Gives each such variable a flag, which is set with it and checked before each read."""
    first = code.blocks[min(code.blocks)]
    flags = {name: first.scope.redefine(f"$has_{name}", first.loc) for name in sorted(_in_doubt(code.blocks))}
    for block in code.blocks.values() if flags else ():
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
