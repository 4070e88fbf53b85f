"""A bot as a user writes it, and as a run holds it."""

import inspect
import keyword
import numbers
from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from dosrollos_sim import options
from dosrollos_sim.errors import BotError, InputError, shown, suggest
from dosrollos_sim.jit.fingerprint import code_hash, source_hash
from dosrollos_sim.jit.link import Linker, global_names, plain_function
from dosrollos_sim.kernel.state import MAX_PARAMS

Number = bool | int | float
ARGUMENTS = {"steal": "table, victim, card", "explode": "table, victim", "prepare": "table"}


class Functions(NamedTuple):
    steal: Callable[..., Any]
    explode: Callable[..., Any]
    prepare: Callable[..., Any] | None


class Bot:
    """A strategy: a function that rates steals and one that rates explosions.

    `params` holds defaults that the functions read as `table.params.key`. `prepare(table)`, if given,
    runs once before each choice, and what it returns is `table.prepared`.
    """

    def __init__(
        self,
        name: str,
        *,
        steal: Callable[..., Any],
        explode: Callable[..., Any],
        params: Mapping[str, Number] | None = None,
        prepare: Callable[..., Any] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"a bot's name must be some text, not {shown(name)}.")
        self.name = name
        self._functions = Functions(steal, explode, prepare)
        for role, function in self._functions._asdict().items():
            if function is not None or role != "prepare":
                _check_function(name, role, function)
        self._defaults = _checked_defaults(name, {} if params is None else params)
        self._changes: dict[str, Number] = {}
        self._origin: str | None = None  # a shipped name or an absolute path

    @property
    def params(self) -> dict[str, Number]:
        return self._defaults | self._changes

    def with_params(self, **values: Any) -> "Bot":
        """A copy with other values. They are data, so it needs no compiling."""
        twin = Bot.__new__(Bot)
        vars(twin).update(vars(self))
        chosen = self._changes | {key: self._checked_value(key, value) for key, value in values.items()}
        twin._changes = {
            key: chosen[key] for key, default in self._defaults.items() if chosen.get(key, default) != default
        }
        return twin

    def _checked_value(self, key: str, value: Any) -> Number:
        if key not in self._defaults:
            raise InputError(f"bot {self.name} has no parameter {shown(key)}; {suggest(key, self._defaults)}")
        default, what = self._defaults[key], f"parameter {key} of {self.name}"
        if isinstance(default, bool):
            return options.switch(value, what)
        number = options.real_number(value, what)
        return int(number) if isinstance(default, int) and number.is_integer() and abs(number) <= 2**53 else number

    def __str__(self) -> str:
        return self.name + spell_params(self._changes)

    def __repr__(self) -> str:
        return f"<Bot {self}>"


def spell_params(values: Mapping[str, Number]) -> str:
    """As `--bots` takes them, such as ':a=1:b=2.5'."""
    return "".join(f":{key}={str(value).lower().removesuffix('.0')}" for key, value in values.items())


def _check_function(name: str, role: str, function: Any) -> None:
    wanted = ARGUMENTS[role]
    try:
        inspect.signature(plain_function(function)).bind(*wanted.split(","))
    except (TypeError, ValueError):
        code = getattr(function, "__code__", None)
        where = f" ({code.co_filename}, line {code.co_firstlineno})" if code else ""
        raise BotError(f"bot {name}{where} needs a function {role}({wanted}).") from None


def _checked_defaults(name: str, params: Any) -> dict[str, Number]:
    if not isinstance(params, Mapping) or len(params) > MAX_PARAMS:
        raise BotError(f"bot {name}: PARAMS must be a dict of at most {MAX_PARAMS} names and their default numbers.")
    defaults: dict[str, Number] = {}
    for key, value in params.items():
        if not isinstance(key, str) or not key.isidentifier() or keyword.iskeyword(key) or key.startswith("_"):
            raise BotError(f"bot {name}: {shown(key)} cannot be read as table.params.{key}; rename it.")
        if not isinstance(value, numbers.Real | np.bool_) or not abs(float(value)) <= 2**53:
            raise BotError(f"bot {name}: parameter {key} must be a number within ±2**53, not {shown(value)}.")
        defaults[key] = value.item() if isinstance(value, np.generic) else value  # type: ignore[assignment]
    return defaults


@cache
def params_class(names: tuple[str, ...]) -> Any:
    return namedtuple("Params", names)


@dataclass(frozen=True, eq=False)
class Player:
    """A bot as it was when a run began: later edits to its helpers or constants cannot reach it."""

    name: str
    label: str
    origin: str | None
    params: dict[str, Number]
    changes: dict[str, Number]  # the parameters that differ from their defaults
    frozen: Functions
    code_hash: str
    source_hash: str
    # The user's own functions, so that a debugger and their globals work under --backend python.
    live: Functions | None = field(default=None, repr=False)

    @classmethod
    def of(cls, bot: Bot) -> "Player":
        link = Linker()
        frozen = Functions(*map(link, bot._functions))
        if bot._defaults and any("PARAMS" in global_names(function.__code__) for function in link.functions):
            raise BotError(
                f"bot {bot.name} reads PARAMS, which holds only the defaults; read table.params.NAME instead."
            )
        hashes = code_hash(frozen), source_hash(frozen)
        return cls(bot.name, str(bot), bot._origin, bot.params, bot._changes, frozen, *hashes, live=bot._functions)

    @property
    def identity(self) -> tuple[Any, ...]:
        """Equal for players with the same code and parameters."""
        return self.code_hash, tuple(sorted(self.params.items()))

    @property
    def build(self) -> tuple[Any, ...]:
        """Equal for players that can share compiled code."""
        return self.code_hash, tuple((key, type(value).__name__) for key, value in self.params.items())

    @property
    def spec(self) -> str | None:
        """What to give `--bots` to get this bot again; None for one that has no file."""
        return self.origin and self.origin + spell_params(self.changes)

    def snapshot(self) -> "Player":
        return replace(self, live=None)
