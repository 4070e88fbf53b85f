"""Says in a few lines what is wrong with a bot, and where."""

import dis
import linecache
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

from dosrollos_sim.bots.table import Table
from dosrollos_sim.errors import suggest
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit.link import PACKAGE_FOLDER, is_library_file, nested_code, plain_function
from dosrollos_sim.kernel.state import Totals

READ_ONLY = "it writes to the table, which is read-only; copy what it wants to change"
_OUTSIDE_ARRAY = "it writes to an array from outside the function, which is read-only; write to a .copy() of it"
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
    return not is_library_file(file)


def has_power(function: FunctionType) -> bool:
    steps = (step for code in nested_code(function.__code__) for step in dis.get_instructions(code))
    return any(step.argrepr in ("**", "**=") or step.argval == "pow" for step in steps)


def describe_exception(error: BaseException) -> tuple[str, str]:
    """Returns where in the user's code it was raised, and what it means."""
    if isinstance(error, SyntaxError) and error.filename:
        return at_line(error.filename, error.lineno), f"{type(error).__name__}: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    where = at_line(frames[-1].filename, frames[-1].lineno) if frames else ""
    text = " ".join(str(error).split())[:300]
    if re.search("is read-only|can't set attribute|'(Table|Card)' object does not support item", text):
        return where, READ_ONLY
    if "'tuple' object does not support item" in text and "table." in where.partition("=")[0]:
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


# What numba's report holds, and what to tell the user. The first that fits is taken.
_CAUSES = (
    (r"~ of a bool", "~ of true or false is -2 or -1 in Python; write `not x`"),
    (r"a rating must be a number", "it must return a number"),
    (r"IMPORT_NAME", _LATE_IMPORT),
    (
        r"STORE_GLOBAL|STORE_DEREF",
        "it assigns to an outside variable, but a bot keeps no state; work it out from the table",
    ),
    (
        r"yield in a closure",
        "a generator expression can be compiled only from a file or a notebook; write a list, as in sum([x for ...])",
    ),
    (r"setitem\((readonly |table\.|Table\(|Card\()|Cannot modify readonly|setattr", None),
    (r"setitem\((Uni)?Tuple", "it changes a tuple or an outside list; change a list of its own, made with list(...)"),
    (
        r"Cannot unify|Can't unify",
        "a variable or the result here holds two kinds of value; give it one kind, such as -1 for none",
    ),
    (
        r"getitem\((Tuple|LiteralList)",
        "a tuple or a list of mixed kinds needs a fixed index; make all its items floats",
    ),
    (
        r"Cannot infer the type|imprecise type",
        "what this empty list will hold is unclear; build it as [x for x in ...]",
    ),
    (r"MAP_ADD|SET_ADD|Dict|Counter", "this dict or set cannot be compiled; count in an array, such as np.zeros(13)"),
    (
        r"LIST_EXTEND|LIST_TO_TUPLE|UNPACK_EX|CALL_FUNCTION_EX",
        "unpacking with * cannot be compiled here; use indexes or +",
    ),
    (r"class 'tuple'", "tuple(...) cannot be compiled; use list(...)"),
    (
        r"make_function|closure",
        "this inner function cannot be compiled; move it to the top of the file, with arguments",
    ),
)


def describe_compile_error(error: Exception, params: tuple[str, ...]) -> tuple[str, str]:
    """Returns the user's line that numba's report points to, and what to write instead."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = re.findall(r'File "(.+?)", line (\d+)| at (\S.*?) \((\d+)\)', report)
    lines = [(_full_path(a or c), int(b or d)) for a, b, c, d in places]
    where = next((at_line(file, line) for file, line in lines if is_users(file)), "")
    fields = {kind.__name__: kind._fields for kind in (Table, Totals, Card, Rules)} | {"Params": params}
    if match := re.search(r"Unknown attribute '(\w+)' of type (\w+)", report):
        if match[2] in fields and not match[1].startswith("_"):
            return where, _unknown_field(match[2], match[1], fields[match[2]])
        return where, f"{match[1]!r} cannot be used in compiled code; write a loop, or use math or numpy"
    if match := re.search(r"Untyped global name '(\w+)'", report):
        return where, (
            f"{match[1]!r} cannot be used like this in compiled code; "
            "use numbers, tuples, lists, arrays and functions, "
            "and read a dict only as D[key], D.get(key, default) or key in D"
        )
    for pattern, advice in _CAUSES:
        if re.search(pattern, report):
            own_array = "table." not in where.rpartition(": ")[2].partition("=")[0] and "readonly" in report
            return where, advice or (_OUTSIDE_ARRAY if own_array else READ_ONLY)
    return where, "this cannot be compiled; write it with loops, numbers, tuples, lists, math and numpy"


def _full_path(file: str) -> str:
    """numba shortens paths to relative ones."""
    return file if file.startswith("<") else str(Path(file).resolve())
