"""What a bot's code names: fields of the table, and things that must not be compiled."""

import random
from types import FunctionType, ModuleType

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.jit.fingerprint import Fingerprint
from dosrollos_sim.jit.link import Linker, all_names, global_names

_NEEDS_PYTHON = ("print", "breakpoint", "input", "open")
_SOURCES_OF_CHANCE = ("random", "numpy.random", "secrets")


def _draws_random_numbers(function: FunctionType) -> bool:
    used = [function.__globals__.get(name) for name in global_names(function.__code__)]
    for value in used + [cell.cell_contents for cell in function.__closure__ or ()]:
        owner = getattr(value, "__self__", None)
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or ""
        if home in _SOURCES_OF_CHANCE or home.startswith("numpy.random") or isinstance(owner, random.Random):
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


def uncompilable(function: FunctionType) -> str:
    """Returns why this function must not be compiled, if so."""
    for name in global_names(function.__code__):
        if name in _NEEDS_PYTHON and name not in function.__globals__:
            return f"{name}() does not compile"
    return "a generator of random numbers does not compile" if _draws_random_numbers(function) else ""
