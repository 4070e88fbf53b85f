"""Reads the symbols that an edition declares, and writes them back."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from dosrollos_sim.errors import InputError, Problems, shown
from dosrollos_sim.game.cards import NUMBERS, Effects, OwnSymbol
from dosrollos_sim.reading import spelling, values

MAX_SYMBOLS, MAX_ACTIONS = 20, 3

Declared = dict[str, dict[str, Any]]


def read_own_symbols(declared: object) -> tuple[OwnSymbol, ...]:
    if not isinstance(declared, Mapping) or len(declared) > MAX_SYMBOLS:
        raise InputError(f"symbols must be a table of up to {MAX_SYMBOLS}, such as again = {{ extra_rolls = 1 }}.")
    found, problems = dict[str, Effects](), Problems()
    for given, effects in declared.items():
        with problems.noted(f"symbol {shown(given)}"):
            name = spelling.plain(str(given))
            if not re.fullmatch(r"[a-z][a-z_-]{0,19}", name):
                raise InputError("a symbol's name is one word of up to 20 letters, such as second_roll.")
            if (
                name in found
                or spelling.column_of(spelling.heading(name))
                or name in {"and", "with", "worth", *spelling.NO, *spelling.YES}
            ):
                raise InputError("that word already means something in a list of cards; choose another name.")
            found[name] = _effects(effects)
    problems.raise_if_any()
    return tuple(OwnSymbol(*pair) for pair in found.items())


def _effects(given: object) -> Effects:
    if not isinstance(given, Mapping):
        raise InputError(f"give its effects in braces, as in {{ steals = 2 }}, not {shown(given)}.")
    found: dict[str, Any] = {}
    for name, value in given.items():
        if name not in Effects._fields:
            raise InputError(f"unknown effect {shown(name)}; choose from {', '.join(Effects._fields)}.")
        if isinstance(default := Effects._field_defaults[name], bool):
            found[name] = values.switch(value, name)
        elif isinstance(default, int):
            found[name] = values.whole_number(value, name, 0, MAX_ACTIONS)
        else:
            totals = {
                values.whole_number(one, f"each of {name}", NUMBERS[0], NUMBERS[-1]) for one in values.listed(value)
            }
            found[name] = tuple(sorted(totals))
    if found.get("shields") and found.get("unexplodable"):
        raise InputError("a card cannot both shield and be unexplodable; keep one of the two.")
    return Effects(**found)


def declaration(symbols: Iterable[OwnSymbol]) -> Declared:
    return {name: {key: value for key, value in effects._asdict().items() if value} for name, effects in symbols}
