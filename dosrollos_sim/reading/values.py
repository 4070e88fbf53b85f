"""Reading the numbers and switches that people type, in commands, files and calls alike."""

import math
import numbers
import os
import re
import secrets
from collections.abc import Iterable, Mapping
from decimal import Decimal, DecimalException
from pathlib import Path

from dosrollos_sim.errors import InputError, shown, suggest
from dosrollos_sim.game.rules import MAX_PLAYERS, MIN_PLAYERS

Count = float | str  # such as 1000, 1e6 or "2.5M"
Sizes = int | Iterable[int] | str  # of tables

# Keeps every tally, the sum of rolls included, far inside 64 bits.
MAX_GAMES = 10**12

_SUFFIXES = {"k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_NUMBER = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+(?:_\d+)*)(\.\d*)?(e[+-]?\d{1,3})?\s*([kmbg])?", re.ASCII)
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def whole_number(value: object, what: str, low: int, high: int) -> int:
    """Accepts 1e6, 1_000_000, 1,000,000 and 2.5M, as text or as a number."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        text = shown(value)
    else:
        text = value.strip().lower() if isinstance(value, str) else ""
    if len(text) < 100 and (match := _NUMBER.fullmatch(text)):
        digits, fraction, exponent, suffix = match.groups("")
        try:
            number = Decimal(digits.replace(",", "") + fraction + exponent) * _SUFFIXES.get(suffix, 1)
        except DecimalException:
            number = Decimal(-1)
        if low <= number <= high and number == int(number):
            return int(number)
    raise InputError(f"{what} must be a whole number from {low:,} to {high:,}, not {shown(value)}.")


def real_number(value: object, what: str) -> float:
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} must be a finite number, not {shown(value)}.")
    return number


def switch(value: object, what: str) -> bool:
    text = str(value).strip().lower()
    if text not in _SWITCHES:
        raise InputError(f"{what} must be true or false, not {shown(value)}.")
    return _SWITCHES[text]


def one_of(value: object, what: str, known: Iterable[str]) -> str:
    known = list(known)
    if not isinstance(value, str) or value not in known:
        raise InputError(f"unknown {what} {shown(value)}; {suggest(str(value), known)}")
    return value


def known_keys(mapping: object, what: str, known: Iterable[str]) -> None:
    if not isinstance(mapping, Mapping):
        raise InputError(f"expected a table of {what}s and their values, not {shown(mapping)}.")
    known = list(known)
    for key in mapping:
        one_of(key, what, known)


def game_count(value: object, what: str = "games") -> int:
    return whole_number(value, what, 1, MAX_GAMES)


def seed_or_fresh(value: object) -> int:
    return secrets.randbelow(10**9) if value is None else whole_number(value, "seed", 0, 2**64 - 1)


def path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value) or value == "":
        raise InputError(f"{what} must be a path, not {shown(value)}.")
    return Path(os.path.expanduser(value))


def listed(value: object) -> list:
    """Returns one value, several, or several in one comma-separated string."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return list(value) if isinstance(value, Iterable) else [value]


def player_count(value: object) -> int:
    return whole_number(value, "players", MIN_PLAYERS, MAX_PLAYERS)


def player_counts(value: object) -> list[int]:
    return sorted({player_count(one) for one in listed(value) or [""]})


def number_range(value: object, what: str) -> tuple[float, float]:
    """Reads 'LOW:HIGH' or a pair. An end that is left out is no limit."""
    ends = value.split(":") if isinstance(value, str) else listed(value)
    if len(ends) == 2:
        low, high = (
            limit if end in (None, "") else real_number(end, f"an end of {what}")
            for end, limit in zip(ends, (-math.inf, math.inf), strict=True)
        )
        if low < high:
            return low, high
    raise InputError(f"the range of {what} must be LOW:HIGH, with the lower end first, not {shown(value)}.")
