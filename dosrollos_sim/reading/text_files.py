"""Reads the text files that people write: their bytes, their letters and their TOML."""

import io
import json
import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from dosrollos_sim.errors import InputError
from dosrollos_sim.files import once_free
from dosrollos_sim.reading import values

MAX_BYTES = 2_000_000
_MAX_DEPTH = 50


def read_bytes(path: Path, what: str) -> bytes:
    try:
        with once_free(lambda: path.open("rb")) as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, far too large for {what}; is it the right file?")
    return data


def decode(data: bytes) -> str | None:
    """Returns the text, with Unix line ends; None if it is not text."""
    from bs4.dammit import UnicodeDammit  # slow to start, and the shipped files do without it

    text = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252"]).unicode_markup or ""
    return None if "\0" in text else io.StringIO(text, newline=None).read()


# What people type that TOML refuses, and the fix. The first that fits the line is taken.
_TOML_SLIPS = (
    (r'"[^"]*\\[^"\\]', "A backslash has a meaning between double quotes; write a path with / or in single quotes."),
    (r"[=\[,]\s*(?!true|false)(?i:true|false|yes|no)\s*($|[,\]}#])", "Write true or false, in small letters."),
    (r'^\s*[\w."-]+\s*:|[{,]\s*\w+\s*:', "Put = between a key and its value, not a colon."),
    (r"^\s*\[[^\]=]*$", "A heading needs its closing bracket."),
    (r'^[^"#]*("[^"]*"[^"#]*)*"[^"]*$', "A text needs a double quote at each end."),
    (r"=\s*\d+(\s*,\s*\d+)+\s*($|#)", "Several values go in brackets, as in [1, 2], and a number has no commas."),
    (r"=\s*($|#)", "Give a value after the =, or take the line out."),
    (r"[=\[,]\s*(?!(true|false)\b)(\d+[ :]\s*)*[^\W\d_][\w-]*\s*(?![\w-]|\s*=)", "Text goes in double quotes."),
    (r"""^\s*[^\s=\["'\d#][^=]*$""", "A line is written key = value, and a note begins with #."),
)


def _toml_hint(text: str, error: str) -> str:
    if "overwrite" in error or "twice" in error:
        return "That key or heading is given twice; keep one."
    if "Unclosed" in error and "end of document" in error:
        return "A closing bracket is missing."
    place = re.search(r"line (\d+), column (\d+)", error)
    line = text.rstrip().split("\n")[-1] if place is None else text.split("\n")[int(place[1]) - 1]
    # Phones and word processors put in spaces and quotes that look right and are not.
    for letter in re.sub('"[^"]*"|#.*', "", line):
        if not letter.isascii() and (kind := unicodedata.category(letter)) in ("Zs", "Cf", "Pi", "Pf", "Ps"):
            plain = 'a straight "' if kind.startswith("P") else "an ordinary space"
            return f"That line has a {unicodedata.name(letter).lower()}; type {plain} there, and wherever else it is."
    hints = (hint for slip, hint in _TOML_SLIPS if re.search(slip, line[:500]))
    return next(hints, "Look for a missing comma or bracket there, or just before.")


def parse_json(data: bytes) -> Any:
    """Returns None unless it is JSON, and of a depth that we could have written."""
    try:
        level = [value := json.loads(data)]
    except (ValueError, RecursionError):
        return None
    for _ in range(_MAX_DEPTH):
        insides = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list))
        level = [item for inside in insides for item in inside]
    return None if level else value


def read_toml(path: Path, what: str, version: int) -> dict[str, Any]:
    text = decode(read_bytes(path, what))
    if text is None:
        raise InputError(f"{path} is not a text file; {what} is written in TOML.")
    try:
        stored = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_toml_hint(text, str(error))}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} has lists nested too deeply, or a number far too long; shorten it.") from None
    if values.whole_number(stored.pop("format_version", 1), "format_version", 1, 10**6) > version:
        raise InputError(f"{path} was written by a later dosrollos-sim; upgrade to read it.")
    return stored


def file_and_sheet(name: str | os.PathLike) -> tuple[str, str | None]:
    """Reads 'box.xlsx#Cards' as a workbook and one of its sheets."""
    found = None if os.path.exists(name) else re.fullmatch(r"(.*?\.(?:xlsx|xlsm|ods))#(.+)", os.fspath(name), re.I)
    return (found[1], found[2]) if found else (os.fspath(name), None)


def beside(path: Path, name: object) -> object:
    """A file named inside a file is looked for beside it first."""
    near = isinstance(name, str) and os.path.isfile(file_and_sheet(path.parent / name)[0])
    return str(path.parent / str(name)) if near else name


def toml_text(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{key if key.isidentifier() else toml_text(key)} = {toml_text(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
