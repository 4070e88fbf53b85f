"""What a bot's code names: fields of the table, and things that must not be compiled."""

import dis
import itertools
import random
from collections.abc import Iterable
from types import FunctionType, ModuleType

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.faults import at_function, at_line
from dosrollos_sim.jit.fingerprint import Fingerprint
from dosrollos_sim.jit.link import Linker, all_names, global_names

_NEEDS_PYTHON = ("print", "breakpoint", "input", "open")
_SOURCES_OF_CHANCE = ("random", "numpy.random", "secrets")


def _is_random(value: object) -> bool:
    owner = getattr(value, "__self__", None)
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or ""
    return home in _SOURCES_OF_CHANCE or home.startswith("numpy.random") or isinstance(owner, random.Random)


def _draws_random_numbers(function: FunctionType) -> bool:
    used = [function.__globals__.get(name) for name in global_names(function.__code__)]
    if any(map(_is_random, used + [cell.cell_contents for cell in function.__closure__ or ()])):
        return True
    names = all_names(function.__code__)
    # As np.random, or imported inside the function.
    return "random" in names and (any(value is np for value in used) or "random" in function.__code__.co_varnames)


def functions_of(bot: FrozenBot) -> list[FunctionType]:
    link = Linker()
    link(tuple(bot.functions))
    return link.functions


def reads(bot: FrozenBot, *names: str) -> bool:
    """Tells whether any of its code, methods too, has one of these names, such as that of a field of the table."""
    return not {*map(repr, names)}.isdisjoint(Fingerprint().parts(bot.functions, []))


def uses_float32(bot: FrozenBot) -> bool:
    """Such a bot's ratings have only some seven digits, and numpy and compiled code may round them differently."""
    parts = Fingerprint().parts((bot.functions, *bot.params.values()), [])
    return any("float32" in part or "<f4" in part for part in parts)


def uncompilable(function: FunctionType) -> tuple[str, str] | None:
    """Returns why this function must not be compiled, if so, and where."""
    for name in global_names(function.__code__):
        if name in _NEEDS_PYTHON and name not in function.__globals__:
            return f"{name}() does not compile", _first_use(function, {name})
    if _draws_random_numbers(function):
        names = {name for name, value in function.__globals__.items() if _is_random(value)}
        return "a generator of random numbers does not compile", _first_use(function, {"random", *names})
    return None


def _first_use(function: FunctionType, names: set[str]) -> str:
    steps = dis.get_instructions(function)
    return _at_first(function, (step for step in steps if isinstance(step.argval, str) and step.argval in names))


def tuple_returned(function: FunctionType) -> str:
    """Returns where the function spells out a tuple and returns it, if it does."""
    pairs = itertools.pairwise(dis.get_instructions(function))
    steps = [one for one, after in pairs if (one.opname, after.opname) == ("BUILD_TUPLE", "RETURN_VALUE")]
    return _at_first(function, steps) if steps else ""


def _at_first(function: FunctionType, steps: Iterable[dis.Instruction]) -> str:
    lines = (at_line(function.__code__.co_filename, step.positions.lineno) for step in steps if step.positions)
    return next(lines, at_function(function))
