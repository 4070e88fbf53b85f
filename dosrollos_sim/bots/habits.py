"""What a bot does besides rating options: things that compiled code cannot, and things that no seed can repeat."""

import random
from collections.abc import Iterable
from contextlib import suppress
from types import FunctionType, ModuleType

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.jit.fingerprint import code_hash
from dosrollos_sim.jit.link import Linker, all_names, global_names

_NEEDS_PYTHON = ("print", "breakpoint", "input", "open")
_SOURCES_OF_CHANCE = ("random", "numpy.random", "secrets")
_DRAWS = (
    "draws its own random numbers, so no seed can repeat its games; read table.choice_random or table.option_random"
)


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


def reads(bot: FrozenBot, *fields: str) -> bool:
    """Tells whether its code names any of these fields of the table."""
    return any(set(fields) & set(all_names(function.__code__)) for function in functions_of(bot))


def uncompilable(function: FunctionType) -> str:
    """Returns why this function must not be compiled, if so."""
    for name in global_names(function.__code__):
        if name in _NEEDS_PYTHON and name not in function.__globals__:
            return f"{name}() does not work in a compiled bot"
    return f"it {_DRAWS}" if _draws_random_numbers(function) else ""


class Repeatability:
    """Finds the bots whose uncompiled games would come out otherwise if they were played again."""

    def __init__(self) -> None:
        self._followed: set[str] = set()
        self._states: dict[FrozenBot, tuple[str, bytes]] = {}

    def follow(self, bots: Iterable[FrozenBot]) -> None:
        """Call it before they play."""
        for bot in bots:
            if bot.code_hash not in self._followed:
                self._followed.add(bot.code_hash)
                self._states[bot] = _state(bot)

    def new_doubts(self) -> list[str]:
        """Returns a sentence for each bot that has given cause since the last call."""
        doubts = []
        for bot, state in list(self._states.items()):
            if any(map(_draws_random_numbers, functions_of(bot))):
                doubts.append(f"Bot {bot.label} {_DRAWS}.")
            elif _state(bot) != state:
                doubts.append(
                    f"Bot {bot.label} keeps state from one choice to the next, and so from game to game. If its "
                    "ratings depend on that, no seed can repeat its games; work all out from the table instead."
                )
            else:
                continue
            del self._states[bot]
        return doubts


def _state(bot: FrozenBot) -> tuple[str, bytes]:
    import cloudpickle

    functions, pickled = tuple(bot.live or bot.functions), b""
    with suppress(Exception):  # what cannot be pickled is left to the hash
        pickled = cloudpickle.dumps(functions)
    return code_hash(functions), pickled
