"""Reads the text files that people write: their bytes, their letters and their TOML."""

import io
import os
import tomllib
from pathlib import Path
from typing import Any

from dosrollos_sim.errors import InputError
from dosrollos_sim.reading import values

MAX_BYTES = 2_000_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def read_bytes(path: Path, what: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, far too large for {what}; is it the right file?")
    return data


def decode(data: bytes) -> str | None:
    """Returns the text, with Unix line ends; None if it is not text."""
    import chardet  # slow to start, and the shipped files do without it

    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    return encoding and io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace").read()


def read_toml(path: Path, what: str, version: int) -> dict[str, Any]:
    text = decode(read_bytes(path, what))
    if text is None:
        raise InputError(f"{path} is not a text file; {what} is written in TOML.")
    try:
        stored = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Text goes in double quotes.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} has lists nested too deeply, or a number far too long; shorten it.") from None
    if values.whole_number(stored.pop("format_version", 1), "format_version", 1, 10**6) > version:
        raise InputError(f"{path} was written by a later dosrollos-sim; upgrade to read it.")
    return stored


def beside(path: Path, name: object) -> object:
    """A file named inside a file is looked for beside it first."""
    return str(path.parent / name) if isinstance(name, str) and os.path.isfile(path.parent / name) else name
