"""Reading the TOML files that people write: positions and experiments."""

import os
import tomllib
from pathlib import Path
from typing import Any

from dosrollos_sim import options
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.sheets import decode, read_bytes


def read_toml(path: Path, what: str, version: int) -> dict[str, Any]:
    try:
        stored = tomllib.loads(decode(read_bytes(path, what)).replace("\r\n", "\n").replace("\r", "\n"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Text goes in double quotes.") from None
    if options.whole_number(stored.pop("format_version", 1), "format_version", 1, 10**6) > version:
        raise InputError(f"{path} was written by a later dosrollos-sim; upgrade to read it.")
    return stored


def beside(path: Path, name: Any) -> Any:
    """A file named inside a file is looked for beside it first."""
    return str(path.parent / name) if isinstance(name, str) and os.path.isfile(path.parent / name) else name
