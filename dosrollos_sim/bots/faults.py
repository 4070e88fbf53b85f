"""Looks into a bot's code: what it reads, what keeps it from compiling, and where it went wrong."""

import dis
import linecache
import random
import re
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.errors import suggest
from dosrollos_sim.jit.link import PACKAGE_FOLDER, Linker, all_names, global_names, is_library_file, plain_function

_READ_ONLY = "it writes to the table, which is read-only; copy what it wants to change"
_LATE_IMPORT = "imports belong at the top of the bot's file, not inside a function"


class Fault(Exception):
    """A bot went wrong. Whoever knows in which game turns this into a BotError."""

    subject = "bot"

    def __init__(self, bot: str, what: str, where: str) -> None:
        super().__init__(bot, what, where)
        self.bot, self.what, self.where = bot, what, where

    def message(self, when: str = "", advice: str = "") -> str:
        lines = [f"{self.subject} {self.bot} failed{when}: {self.what}", self.where, advice]
        return "\n  ".join(line for line in lines if line)


def at_line(file: str, line: int | None) -> str:
    text = linecache.getline(file, line or 0).strip()
    return f"{file}, line {line}" + (f": {text}" if text else "")


def at_function(function: Callable[..., Any]) -> str:
    inner = getattr(function, "func", function)  # of a partial
    code = getattr(plain_function(inner), "__code__", None)
    return at_line(code.co_filename, code.co_firstlineno) if code else ""


def is_users(file: str) -> bool:
    path = Path(file)
    if path.is_relative_to(PACKAGE_FOLDER):
        return path.parent.name == "strategies"
    return not is_library_file(file)


def describe_exception(error: BaseException) -> tuple[str, str]:
    """Returns where in the user's code it was raised, and what it means."""
    if isinstance(error, SyntaxError) and error.filename:
        return at_line(error.filename, error.lineno), f"{type(error).__name__}: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    where = at_line(frames[-1].filename, frames[-1].lineno) if frames else ""
    text = " ".join(str(error).split())[:300]
    if re.search("is read-only|can't set attribute|'(Table|Card)' object does not support item", text):
        return where, _READ_ONLY
    if "'tuple' object does not support item" in text and "table." in where.partition("=")[0]:
        return where, _READ_ONLY
    if isinstance(error, ImportError) and frames and frames[-1].name != "<module>":
        return where, f"{text}; {_LATE_IMPORT}"
    if "tuple indices must be integers" in text and ".params[" in where:
        return where, "a parameter is read with a dot, as table.params.NAME"
    if isinstance(error, AttributeError) and error.name and hasattr(error.obj, "_fields"):
        owner = type(error.obj).__name__.removeprefix("Played")
        return where, _unknown_field(owner, error.name, error.obj._fields)
    return where, f"{type(error).__name__}: {text}".removesuffix(": ")


def _unknown_field(owner: str, name: str, fields: tuple[str, ...]) -> str:
    return f"the {owner.lower()} has no {name!r}; {suggest(name, fields)}"


def line_of_compile_error(error: Exception) -> str:
    """Returns the user's line that numba's report points to, if any."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = re.findall(r'File "(.+?)", line (\d+)| at (\S.*?) \((\d+)\)', report)
    lines = [(_full_path(a or c), int(b or d)) for a, b, c, d in places]
    return next((at_line(file, line) for file, line in lines if is_users(file)), "")


def _full_path(file: str) -> str:
    """numba shortens paths to relative ones."""
    return file if file.startswith("<") else str(Path(file).resolve())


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


def uses_float32(bot: FrozenBot) -> bool:
    """Such a bot's ratings have only some seven digits, and numpy and compiled code may round them differently."""
    return bot.reads("float32", "f4") or any(getattr(one, "dtype", None) == np.float32 for one in bot.params.values())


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


def _at_first(function: FunctionType, steps: Iterable[dis.Instruction]) -> str:
    lines = (at_line(function.__code__.co_filename, step.positions.lineno) for step in steps if step.positions)
    return next(lines, at_function(function))
