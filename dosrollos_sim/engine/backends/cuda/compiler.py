"""Makes numba-cuda treat users' code as the CPU's compiler does, which it has no options for."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

from dosrollos_sim.bots.compile import lazy_lists, users_code
from dosrollos_sim.bots.compile.chooser import compile_fault
from dosrollos_sim.bots.faults import Fault, at_line, functions_of
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.threads import without_warnings

# What a line may hold that a GPU lacks, and what to write instead. The first that fits is taken.
_INSTEAD = (
    (r"\b(?:np|numpy)\.(exp|sqrt|log|floor|ceil|tanh|sin|cos)\(", r"np.\1; write math.\1, on one number at a time"),
    (r"\.(max|min|sum)\(\)", r"an array's .\1(); write \1(x for x in array)"),
    (r"\.(argmax|argmin|mean|std|copy)\(\)", r"an array's .\1(); write a loop over the seats"),
)


@contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    before = vars(owner)[name]
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


@cache
def _declare_effects() -> None:
    from numba.cuda import extending, types

    lazy_lists.declare_effects(extending.overload_method, types.NamedTuple)


@contextmanager
def compiling() -> Iterator[None]:
    """Inside it, a bad index, a division by zero or an overflow in users' code is compiled to raise.

    No multiplication is fused with an addition either, so real numbers round as on the CPU.
    """
    from numba.cuda import compiler, target
    from numba.cuda.core import compiler_machinery, ir
    from numba.cuda.cudadrv import nvvm

    _declare_effects()
    plain = compiler.compile_extra

    def checked(**arguments: Any) -> Any:
        if users_code.SEEN in arguments["func"].__globals__:
            arguments["flags"].boundscheck, arguments["flags"].error_model = True, "python"
            arguments["pipeline_class"] = users_code.with_pythons_meaning(compiler.CUDACompiler, compiler_machinery, ir)
        return plain(**arguments)

    with ExitStack() as stack:
        stack.enter_context(without_warnings())
        stack.enter_context(_replaced(compiler, "compile_extra", checked))
        stack.enter_context(_replaced(nvvm, "compile_ir", partial(nvvm.compile_ir, fma=0)))
        context = target.CUDATargetContext
        stack.enter_context(_replaced(context, "enable_boundscheck", context.__base__.enable_boundscheck))
        yield


def is_too_much_data(error: Exception) -> bool:
    return "constant data" in str(error)


def gpu_fault(bot: FrozenBot, error: Exception) -> Fault:
    """Explains the failure of a bot that compiles for the CPU but not for a GPU."""
    if is_too_much_data(error):
        advice = "a GPU holds only 64 KB of all bots' global arrays; put a large one in PARAMS"
        return Fault(bot.label, advice, "")
    reported = compile_fault(bot, error).where
    # Where numba-cuda fails without naming a line, the bot's lines are searched for what it is known to lack.
    lines = (at_line(f.__code__.co_filename, n) for f in functions_of(bot) for *_, n in f.__code__.co_lines())
    for where in [reported, *lines]:
        for pattern, advice in _INSTEAD:
            if match := re.search(pattern, where.partition(", line ")[2]):
                return Fault(bot.label, f"a GPU lacks {match.expand(advice)}", where)
    return Fault(
        bot.label,
        "a GPU cannot make arrays or lists; loop over the table's own, and keep numbers or tuples",
        reported,
    )
