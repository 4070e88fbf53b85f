"""A bot's parameters: numbers, switches and arrays. They are data, so other values need no compiling."""

import hashlib
import keyword
import numbers
from collections import namedtuple
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from dosrollos_sim.errors import BotError, InputError, shown
from dosrollos_sim.kernel.state import MAX_PARAMS
from dosrollos_sim.reading import values

Param = Any  # a bool, an int, a float or a read-only array
Params = Mapping[str, Param]


def checked_defaults(bot: str, params: object) -> dict[str, Param]:
    if not isinstance(params, Mapping) or len(params) > MAX_PARAMS:
        raise BotError(f"bot {bot}: PARAMS must be a dict of at most {MAX_PARAMS} names and their default values.")
    defaults: dict[str, Param] = {}
    for key, value in params.items():
        if not isinstance(key, str) or not key.isidentifier() or keyword.iskeyword(key) or key.startswith("_"):
            raise BotError(f"bot {bot}: {shown(key)} cannot be read as table.params.{key}; rename it.")
        if isinstance(value, numbers.Real | np.bool_) and abs(value) <= 2**53:  # type: ignore[operator]
            defaults[key] = value.item() if isinstance(value, np.generic) else value
        elif (array := _as_array(value)) is not None:
            defaults[key] = array
        else:
            raise BotError(
                f"bot {bot}: parameter {key} must be a number within ±2**53 or an array of numbers, not {shown(value)}."
            )
    return defaults


def _as_array(value: object) -> np.ndarray | None:
    try:
        array = np.array(value)
    except ValueError:  # rows of unequal length
        return None
    if not array.ndim or array.dtype.kind not in "biuf":
        return None
    if array.dtype not in (np.bool_, np.float32):
        array = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def checked_value(default: Param, value: object, what: str) -> Param:
    if isinstance(default, np.ndarray):
        array = _as_array(value)
        if array is None or array.shape != default.shape:
            raise InputError(f"{what} must be an array of shape {default.shape}; set it in Python with with_params.")
        return _as_array(array.astype(default.dtype)) if default.dtype.kind == "f" else array
    if isinstance(default, bool):
        return values.switch(value, what)
    number = values.real_number(value, what)
    return int(number) if isinstance(default, int) and number.is_integer() and abs(number) <= 2**53 else number


def comparable(value: Param) -> bool | int | float | str:
    """Returns a number as it is, and an array as a hash."""
    if not isinstance(value, np.ndarray):
        return value
    return hashlib.sha256(repr((value.dtype.name, value.shape)).encode() + value.tobytes()).hexdigest()[:16]


def kind_of(value: Param) -> str | tuple[str, tuple[int, ...]]:
    """Values of one kind share compiled code."""
    return (value.dtype.name, value.shape) if isinstance(value, np.ndarray) else type(value).__name__


def spell(params: Params, digits: int | None = None) -> str:
    """Spells them as `--bots` takes them, such as ':a=1:b=2.5'. With `digits`, fractions are rounded to so many."""
    if digits:
        params = {key: float(f"{one:.{digits}g}") if isinstance(one, float) else one for key, one in params.items()}
    return "".join(f":{key}={str(comparable(value)).lower().removesuffix('.0')}" for key, value in params.items())


@cache
def params_class(names: tuple[str, ...]) -> Any:
    """Returns what `table.params` is. Pickle finds it by its names, also in another process."""
    named: Any = namedtuple("Params", names)  # type: ignore[misc]
    named.__reduce__ = lambda self: (as_tuple, (self._asdict(),))  # type: ignore[method-assign, attr-defined]
    return named


def as_tuple(params: Params) -> Any:
    return params_class(tuple(params))(*params.values())
