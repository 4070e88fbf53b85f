"""Says in a few lines what is wrong with a bot, and where."""

import linecache
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dosrollos_sim.bots.table import Table, Totals
from dosrollos_sim.errors import suggest
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit.link import PACKAGE_FOLDER, plain_function

READ_ONLY = "it writes to the table, which is read-only; copy what it wants to change"
_LATE_IMPORT = "imports belong at the top of the bot's file, not inside a function"


class Fault(Exception):
    """A bot went wrong. Whoever knows in which game turns this into a BotError."""

    def __init__(self, bot: str, what: str, where: str) -> None:
        super().__init__(bot, what, where)
        self.bot, self.what, self.where = bot, what, where

    def message(self, when: str = "", advice: str = "") -> str:
        lines = [f"bot {self.bot} failed{when}: {self.what}", self.where, advice]
        return "\n  ".join(line for line in lines if line)


def at_line(file: str, line: int | None) -> str:
    text = linecache.getline(file, line or 0).strip()
    return f"{file}, line {line}" + (f": {text}" if text else "")


def at_function(function: Callable[..., Any]) -> str:
    code = getattr(plain_function(function), "__code__", None)
    return at_line(code.co_filename, code.co_firstlineno) if code else ""


def is_users(file: str) -> bool:
    path = Path(file)
    if path.is_relative_to(PACKAGE_FOLDER):
        return path.parent.name == "strategies"
    return not file.startswith("<frozen") and not {"site-packages", "dist-packages"} & {*path.parts}


def describe_exception(error: BaseException) -> tuple[str, str]:
    """Where in the user's code it was raised, and what it means."""
    if isinstance(error, SyntaxError) and error.filename:
        return at_line(error.filename, error.lineno), f"{type(error).__name__}: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    where = at_line(frames[-1].filename, frames[-1].lineno) if frames else ""
    text = " ".join(str(error).split())[:300]
    if re.search(
        (
            "destination is read-only|array is read-only|can't set "
            "attribute|'(tuple|Table|Card)' object does not support item"
        ),
        text,
    ):
        return where, READ_ONLY
    if isinstance(error, ImportError) and frames and frames[-1].name != "<module>":
        return where, f"{text}; {_LATE_IMPORT}"
    if "tuple indices must be integers" in text and ".params[" in where:
        return where, "a parameter is read with a dot, as table.params.NAME"
    if isinstance(error, AttributeError) and error.name and hasattr(error.obj, "_fields"):
        return where, _unknown_field(type(error.obj).__name__, error.name, error.obj._fields)
    return where, f"{type(error).__name__}: {text}".removesuffix(": ")


def _unknown_field(owner: str, name: str, fields: tuple[str, ...]) -> str:
    return f"the {owner.lower()} has no {name!r}; {suggest(name, fields)}"


def describe_compile_error(error: Exception, params: tuple[str, ...]) -> tuple[str, str]:
    """The innermost cause in numba's report, and the user's line that it points to."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = re.findall(r'File "(.+?)", line (\d+)', report) + re.findall(r" at (\S.*?) \((\d+)\)", report)
    where = next((at_line(_full_path(file), int(line)) for file, line in places if is_users(_full_path(file))), "")
    fields = {kind.__name__: kind._fields for kind in (Table, Totals, Card, Rules)} | {"Params": params}
    if (match := re.search(r"Unknown attribute '(\w+)' of type (\w+)\(", report)) and match[2] in fields:
        return where, _unknown_field(match[2], match[1], fields[match[2]])
    if re.search(r"(setitem|Cannot modify).*(readonly|table\.|Table\(|Card\()|setattr", report):
        return where, READ_ONLY
    if match := re.search(r"Untyped global name '(\w+)'", report):
        return where, f"{match[1]!r} cannot be used in compiled code; numbers, tuples, numpy arrays and functions can"
    if "reflected list" in report:
        return where, "a list from outside the function cannot be compiled; make it a tuple or a numpy array"
    if "IMPORT_NAME" in report:
        return where, _LATE_IMPORT
    if "yield in a closure" in report:
        return where, "generator expressions cannot be compiled; write a for loop"
    if "STORE_GLOBAL" in report or "STORE_DEREF" in report:
        return where, "it assigns to an outside variable, but a bot keeps no state"
    lines = [line.strip() for line in report.splitlines() if line.strip() and not line.startswith("Failed in")]
    cause = lines[0] if lines else type(error).__name__
    if match := re.search(r"No implementation of function .*?>>> (.*)", report, re.DOTALL):
        cause = f"compiled code cannot do {match[1].splitlines()[0]}"
    return where, re.sub(r"Table\(.*\)", "table", cause)[:200]


def _full_path(file: str) -> str:
    """numba shortens paths to relative ones."""
    return file if file.startswith("<") else str(Path(file).resolve())
