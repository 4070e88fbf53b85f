"""A bot as a user writes it, and as a run holds it."""

import copy
import inspect
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from dosrollos_sim.bots import parameters
from dosrollos_sim.bots.parameters import Param, Params, comparable
from dosrollos_sim.bots.table import Table, with_params, with_prepared
from dosrollos_sim.errors import BotError, InputError, shown, suggest
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit.fingerprint import Fingerprint, code_hash
from dosrollos_sim.jit.link import KNOWN_AS, Linker, Namespace, global_names, pickled, plain_function

F = TypeVar("F", bound=Callable[..., Any])
ARGUMENTS = {"steal": "table, victim, card", "explode": "table, victim", "prepare": "table", "rate": "options"}


class Functions(NamedTuple):
    steal: Callable[..., Any]
    explode: Callable[..., Any]
    prepare: Callable[..., Any] | None

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles them by value, as a bot's file is no module that another process could import."""
        return _unpickled_functions, (pickled(tuple(self)),)


def _unpickled_functions(data: bytes) -> Functions:
    return Functions(*pickle.loads(data))


class TrainedFor(NamedTuple):
    """Holds what a solved bot was trained for."""

    deck: Deck
    rules: Rules
    players: int


class Origin(NamedTuple):
    """Holds where a bot came from."""

    place: str | None = None  # a shipped name or an absolute path
    trained_for: TrainedFor | None = None


class Bot(Namespace):
    """A bot is a strategy: a function that rates steals and one that rates explosions.

    `params` holds defaults that the functions read as `table.params.key`. `prepare(table)`, if given,
    runs once before each choice, and what it returns is `table.prepared`. A model gives only `rate(options)`,
    which rates each row of a DataFrame. `a + b` steals as `a` and explodes as `b`, and each then needs only that.
    """

    def __init__(
        self,
        name: str,
        *,
        steal: Callable[..., Any] | None = None,
        explode: Callable[..., Any] | None = None,
        params: Params | None = None,
        prepare: Callable[..., Any] | None = None,
        rate: Callable[..., Any] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"a bot's name must be some text, not {shown(name)}.")
        self.name = name
        self._is_model, self._lacks = rate is not None, ""
        if rate is None:
            if (steal is None) != (explode is None):
                self._lacks = "steal" if steal is None else "explode"
                steal, explode = (_no_steal, explode) if steal is None else (steal, _no_explosion)
            own_prepare = None if prepare is None else _checked(name, "prepare", prepare)
            self._functions = Functions(_checked(name, "steal", steal), _checked(name, "explode", explode), own_prepare)
        elif steal or explode or prepare or params:
            raise BotError(f"bot {name} has rate(options), so it can have no steal, explode, prepare or parameters.")
        else:
            self._functions = Functions(_checked(name, "rate", rate), rate, None)
        self._defaults = parameters.checked_defaults(name, {} if params is None else params)
        self._changes: dict[str, Param] = {}
        self._origin = Origin()

    @property
    def params(self) -> dict[str, Param]:
        return self._defaults | self._changes

    def with_params(self, **values: object) -> "Bot":
        """Returns a copy with other values. They are data, so it needs no compiling."""
        for key in values:
            if key not in self._defaults:
                raise InputError(f"bot {self.name} has no parameter {shown(key)}; {suggest(key, self._defaults)}")
        twin, chosen = copy.copy(self), self.params
        for key, value in values.items():
            chosen[key] = parameters.checked_value(self._defaults[key], value, f"parameter {key} of {self.name}")
        twin._changes = {key: new for key, new in chosen.items() if comparable(new) != comparable(self._defaults[key])}
        return twin

    @property
    def steal(self) -> Callable[[Table, int, Card], float]:
        """Another bot can use this function, which brings along this one's parameters and `prepare`."""
        own_steal, own_table = self._functions.steal, self._own_table()

        def steal(table: Table, victim: int, card: Card) -> float:
            return own_steal(own_table(table), victim, card)

        return known_as("a borrowed steal", steal)

    @property
    def explode(self) -> Callable[[Table, int], float]:
        """Another bot can use this function, like `steal`."""
        own_explode, own_table = self._functions.explode, self._own_table()

        def explode(table: Table, victim: int) -> float:
            return own_explode(own_table(table), victim)

        return known_as("a borrowed explosion", explode)

    def _own_table(self) -> Callable[[Table], Table]:
        if self._is_model:
            raise BotError(f"bot {self.name} rates options in batches, so it has no steal or explode to borrow.")
        params, prepare = parameters.as_tuple(self.params), self._functions.prepare or _prepare_nothing

        def own_table(table: Table) -> Table:
            own = with_params(table, params)
            return with_prepared(own, prepare(own))

        return known_as("a borrowed table", own_table)

    @property
    def _sides(self) -> tuple["Bot", "Bot"]:
        return self, self

    def _check_has(self, *roles: str) -> None:
        if self._lacks in roles:
            joined = f"greedy+{self.name}" if self._lacks == "steal" else f"{self.name}+greedy"
            where = f" ({self._origin.place})" if self._origin.place else ""
            needs = f"bot {self.name}{where} needs a function {self._lacks}({ARGUMENTS[self._lacks]})"
            raise BotError(f"{needs}; write one, or take another bot's, as in {joined}.")

    def __add__(self, other: "Bot") -> "Bot":
        return JoinedBot(self._sides[0], other._sides[1]) if isinstance(other, Bot) else NotImplemented

    def __as_module__(self) -> ModuleType:
        module = ModuleType("a bot")
        vars(module).update(steal=self.steal, explode=self.explode)
        return module

    def __str__(self) -> str:
        return self.name + parameters.spell(self._changes)

    def __repr__(self) -> str:
        return f"<Bot {self}>"


class JoinedBot(Bot):
    """Steals as one bot and explodes as another. Their parameters are `steal.NAME` and `explode.NAME`."""

    def __init__(self, thief: Bot, bomber: Bot) -> None:
        thief._check_has("steal")
        bomber._check_has("explode")
        self.name, self.thief, self.bomber, self._lacks = f"{thief.name}+{bomber.name}", thief, bomber, ""

    @property
    def _sides(self) -> tuple[Bot, Bot]:
        return self.thief, self.bomber

    @property
    def params(self) -> dict[str, Param]:
        return _by_role(self.thief.params, self.bomber.params)

    def with_params(self, **values: object) -> Bot:
        for key in values.keys() - self.params.keys():
            raise InputError(f"bot {self.name} has no parameter {shown(key)}; {suggest(key, self.params)}")
        return self.thief.with_params(**_of_role("steal", values)) + self.bomber.with_params(
            **_of_role("explode", values)
        )

    @property
    def steal(self) -> Callable[[Table, int, Card], float]:
        return self.thief.steal

    @property
    def explode(self) -> Callable[[Table, int], float]:
        return self.bomber.explode

    def __str__(self) -> str:
        return f"{self.thief}+{self.bomber}"


def _by_role(thiefs: Params, bombers: Params) -> dict[str, Param]:
    return {f"{role}.{key}": some[key] for role, some in (("steal", thiefs), ("explode", bombers)) for key in some}


def _of_role(role: str, params: Params) -> dict[str, Param]:
    return {key.partition(".")[2]: value for key, value in params.items() if key.startswith(f"{role}.")}


def with_origin(bot: Bot, origin: Origin) -> Bot:
    twin = copy.copy(bot)
    twin._origin = origin
    return twin


def known_as(name: str, function: F) -> F:
    """Returns a copy that stored runs know by this name, so that its code can be tidied without their noticing."""
    twin = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    setattr(twin, KNOWN_AS, name)
    return cast(F, twin)


_prepare_nothing = known_as("nothing prepared", lambda table: None)
_no_steal = known_as("no steal", lambda table, victim, card: 0)
_no_explosion = known_as("no explosion", lambda table, victim: 0)


def _checked(name: str, role: str, function: Any) -> Callable[..., Any]:
    wanted = ARGUMENTS[role]
    try:
        inspect.signature(plain_function(function)).bind(*wanted.split(","))
    except (TypeError, ValueError):
        code = getattr(function, "__code__", None)
        where = f" ({code.co_filename}, line {code.co_firstlineno})" if code else ""
        example = ", such as lambda options: model.predict(options[columns])" if role == "rate" else ""
        raise BotError(f"bot {name}{where} needs a function {role}({wanted}){example}.") from None
    return function


@dataclass(frozen=True, eq=False)
class FrozenBot:
    """This is a bot as it was when a run began: later edits to its helpers or constants cannot reach it."""

    name: str
    label: str
    origin: str | None
    params: dict[str, Param]
    changes: dict[str, Param]  # the parameters that differ from their defaults
    functions: Functions
    code_hash: str  # of all that runs
    stored_code_hash: str  # these two take a shipped function by its version, and any other by its code
    stored_source_hash: str
    trained_for: TrainedFor | None
    is_model: bool  # if so, both `steal` and `explode` are its one function `rate`
    # The user's own functions, so that a debugger and their globals work under --backend python.
    live: Functions | None = field(default=None, repr=False)

    joined: tuple["FrozenBot", "FrozenBot"] | None = None  # if so, these two are compiled and asked, never this one

    @classmethod
    def of(cls, bot: Bot) -> "FrozenBot":
        bot._check_has("steal", "explode")
        return cls.side(bot)

    @classmethod
    def _joining(cls, a: "FrozenBot", b: "FrozenBot") -> "FrozenBot":
        hashes = ("code_hash", "stored_code_hash", "stored_source_hash")
        return cls(
            name=f"{a.name}+{b.name}",
            label=f"{a.label}+{b.label}",
            origin=None,
            params=_by_role(a.params, b.params),
            changes=_by_role(a.changes, b.changes),
            functions=Functions(a.functions.steal, b.functions.explode, None),
            **{name: code_hash((getattr(a, name), getattr(b, name))) for name in hashes},
            trained_for=None,
            is_model=False,
            live=None,
            joined=(a, b),
        )

    @classmethod
    def side(cls, bot: Bot) -> "FrozenBot":
        """Unlike `of`, it takes a bot that has only one of the two functions."""
        if isinstance(bot, JoinedBot):
            return cls._joining(cls.side(bot.thief), cls.side(bot.bomber))
        link = Linker()
        functions = Functions(*map(link, bot._functions))
        if bot._defaults and any("PARAMS" in global_names(function.__code__) for function in link.functions):
            raise BotError(
                f"bot {bot.name} reads PARAMS, which holds only the defaults; read table.params.NAME instead."
            )
        return cls(
            name=bot.name,
            label=str(bot),
            origin=bot._origin.place,
            params=bot.params,
            changes=bot._changes,
            functions=functions,
            code_hash=code_hash(functions),
            stored_code_hash=Fingerprint(use_marks=True).of(functions),
            stored_source_hash=Fingerprint(use_source=True, use_marks=True).of(functions),
            trained_for=bot._origin.trained_for,
            is_model=bot._is_model,
            live=bot._functions,
        )

    @property
    def sides(self) -> tuple["FrozenBot", "FrozenBot"]:
        """Returns the bot that makes its steals, and the one that makes its explosions."""
        return self.joined or (self, self)

    @property
    def version(self) -> str | None:
        """A shipped or a solved bot has one, such as 'master 1'."""
        if self.joined:
            return _both(side.version for side in self.joined)
        marks = {getattr(function, KNOWN_AS, None) for function in self.functions if function}
        return marks.pop() if len(marks) == 1 else None

    @property
    def identity(self) -> tuple[object, ...]:
        """Bots with the same code and parameters have the same identity."""
        if self.joined and self.joined[0].identity == self.joined[1].identity:
            return self.joined[0].identity
        return self.code_hash, tuple(sorted((key, comparable(value)) for key, value in self.params.items()))

    @cached_property
    def build(self) -> tuple[object, ...]:
        """Bots with the same build can share compiled code."""
        kinds = tuple((key, parameters.kind_of(value)) for key, value in self.params.items())
        return self.code_hash, kinds

    @property
    def spec(self) -> str | None:
        """Returns what to give `--bots` to get this bot again; None if no text can."""
        if self.joined:
            return _both(side.spec for side in self.joined)
        if any(isinstance(value, np.ndarray) for value in self.changes.values()):
            return None
        return self.origin and self.origin + parameters.spell(self.changes)

    def with_values(self, values: Params) -> "FrozenBot":
        if self.joined:
            a, b = (
                self.joined[0].with_values(_of_role("steal", values)),
                self.joined[1].with_values(_of_role("explode", values)),
            )
            return replace(self._joining(a, b), label=self.label)
        return replace(self, params=self.params | dict(values), changes=self.changes | dict(values))

    def snapshot(self) -> "FrozenBot":
        return replace(self, live=None, joined=self.joined and (self.joined[0].snapshot(), self.joined[1].snapshot()))


def _both(parts: Iterable[str | None]) -> str | None:
    first, second = parts
    return first and second and f"{first}+{second}"
