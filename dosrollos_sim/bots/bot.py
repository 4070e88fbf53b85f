"""A bot as a user writes it."""

import copy
import inspect
import secrets
from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar, cast

from dosrollos_sim.bots import parameters
from dosrollos_sim.bots.parameters import Param, Params, comparable
from dosrollos_sim.bots.table import Table, with_params, with_prepared
from dosrollos_sim.errors import BotError, InputError, shown, suggest
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit.link import KNOWN_AS, Namespace, plain_function
from dosrollos_sim.jit.pickling import made_again, pickles_whole

F = TypeVar("F", bound=Callable[..., Any])
ARGUMENTS = {"steal": "table, victim, card", "explode": "table, victim", "prepare": "table", "rate": "options"}


class Functions(NamedTuple):
    steal: Callable[..., Any]
    explode: Callable[..., Any]
    prepare: Callable[..., Any] | None

    @pickles_whole
    def __reduce__(self) -> tuple[object, object]:
        """Pickles them by value, as a bot's file is no module that another process could import."""
        return made_again(Functions, *self)


class TrainedFor(NamedTuple):
    """Holds what a solved bot was trained for."""

    deck: Deck
    rules: Rules
    players: int


class Origin(NamedTuple):
    """Holds where a bot came from."""

    place: str | None = None  # a shipped name or an absolute path
    trained_for: TrainedFor | None = None


class Parts(NamedTuple):
    """Holds what a run needs to know of a `Bot`."""

    token: str  # which tells it from every other, but not from itself with other parameters
    functions: Functions
    is_model: bool
    lacks: str  # steal or explode, if it is meant for one side only
    defaults: dict[str, Param]
    given: dict[str, Param]
    origin: Origin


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
        self.name, lacks = name, ""
        if rate is None:
            if (steal is None) != (explode is None):
                lacks = "steal" if steal is None else "explode"
                steal, explode = (_no_steal, explode) if steal is None else (steal, _no_explosion)
            own_prepare = None if prepare is None else _checked(name, "prepare", prepare)
            functions = Functions(_checked(name, "steal", steal), _checked(name, "explode", explode), own_prepare)
        elif steal or explode or prepare or params:
            raise BotError(f"bot {name} has rate(options), so it can have no steal, explode, prepare or parameters.")
        else:
            functions = Functions(_checked(name, "rate", rate), rate, None)
        defaults = parameters.checked_defaults(name, {} if params is None else params)
        self.parts = Parts(secrets.token_hex(8), functions, rate is not None, lacks, defaults, {}, Origin())

    @property
    def params(self) -> dict[str, Param]:
        return self.parts.defaults | self.parts.given

    @property
    def changes(self) -> dict[str, Param]:
        """Returns the parameters that differ from their defaults."""
        defaults = self.parts.defaults
        return {key: value for key, value in self.params.items() if comparable(value) != comparable(defaults[key])}

    def with_params(self, **values: object) -> "Bot":
        """Returns a copy with other values. They are data, so it needs no compiling."""
        self._check_known(values)
        given = dict(self.parts.given)
        for key, value in values.items():
            given[key] = parameters.checked_value(self.parts.defaults[key], value, f"parameter {key} of {self.name}")
        return with_parts(self, given=given)

    def _check_known(self, keys: Iterable[str]) -> None:
        if unknown := [key for key in keys if key not in self.params]:
            raise InputError(
                f"bot {self.name} has no parameter {shown(unknown[0])}; {suggest(unknown[0], self.params)}"
            )

    @property
    def steal(self) -> Callable[[Table, int, Card], float]:
        """Another bot can use this function, which brings along this one's parameters and `prepare`."""
        own_steal, own_table = self.parts.functions.steal, self._own_table()

        def steal(table: Table, victim: int, card: Card) -> float:
            return own_steal(own_table(table), victim, card)

        return known_as("a borrowed steal", steal)

    @property
    def explode(self) -> Callable[[Table, int], float]:
        """Another bot can use this function, like `steal`."""
        own_explode, own_table = self.parts.functions.explode, self._own_table()

        def explode(table: Table, victim: int) -> float:
            return own_explode(own_table(table), victim)

        return known_as("a borrowed explosion", explode)

    def _own_table(self) -> Callable[[Table], Table]:
        if self.parts.is_model:
            raise BotError(f"bot {self.name} rates options in batches, so it has no steal or explode to borrow.")
        params, prepare = parameters.as_tuple(self.params), self.parts.functions.prepare or _prepare_nothing

        def own_table(table: Table) -> Table:
            own = with_params(table, params)
            return with_prepared(own, prepare(own))

        return known_as("a borrowed table", own_table)

    @property
    def sides(self) -> tuple["Bot", "Bot"]:
        return self, self

    def check_has(self, *roles: str) -> None:
        lacks, place = self.parts.lacks, self.parts.origin.place
        if lacks in roles:
            joined = f"greedy+{self.name}" if lacks == "steal" else f"{self.name}+greedy"
            needs = f"bot {self.name}{f' ({place})' if place else ''} needs a function {lacks}({ARGUMENTS[lacks]})"
            raise BotError(f"{needs}; write one, or take another bot's, as in {joined}.")

    def __add__(self, other: "Bot") -> "Bot":
        return JoinedBot(self.sides[0], other.sides[1]) if isinstance(other, Bot) else NotImplemented

    def __as_module__(self) -> ModuleType:
        module = ModuleType("a bot")
        vars(module).update(steal=self.steal, explode=self.explode)
        return module

    def __as_hashed__(self) -> object:
        """Another bot may hold this one. Where this one's file lies is then no part of the other."""
        return self.name, self.parts.functions, self.params

    def __str__(self) -> str:
        return self.name + parameters.spell(self.changes)

    def __repr__(self) -> str:
        return f"<Bot {self}>"


class JoinedBot(Bot):
    """Steals as one bot and explodes as another. Their parameters are `steal.NAME` and `explode.NAME`."""

    def __init__(self, thief: Bot, bomber: Bot) -> None:
        thief.check_has("steal")
        bomber.check_has("explode")
        self.name, self.thief, self.bomber = f"{thief.name}+{bomber.name}", thief, bomber

    def check_has(self, *roles: str) -> None:
        """Each side was checked when they were joined."""

    def __as_hashed__(self) -> object:
        return self.sides

    @property
    def sides(self) -> tuple[Bot, Bot]:
        return self.thief, self.bomber

    @property
    def params(self) -> dict[str, Param]:
        return by_role(self.thief.params, self.bomber.params)

    def with_params(self, **values: object) -> Bot:
        self._check_known(values)
        return self.thief.with_params(**of_role("steal", values)) + self.bomber.with_params(
            **of_role("explode", values)
        )

    @property
    def steal(self) -> Callable[[Table, int, Card], float]:
        return self.thief.steal

    @property
    def explode(self) -> Callable[[Table, int], float]:
        return self.bomber.explode

    def __str__(self) -> str:
        return f"{self.thief}+{self.bomber}"


def by_role(thiefs: Params, bombers: Params) -> dict[str, Param]:
    return {f"{role}.{key}": some[key] for role, some in (("steal", thiefs), ("explode", bombers)) for key in some}


def of_role(role: str, params: Params) -> dict[str, Param]:
    return {key.partition(".")[2]: value for key, value in params.items() if key.startswith(f"{role}.")}


def with_parts(bot: Bot, **parts: Any) -> Bot:
    twin = copy.copy(bot)
    twin.parts = bot.parts._replace(**parts)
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
