"""A bot as a run holds it: one copy of its code, which later edits cannot reach, and one set of parameters."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dosrollos_sim.bots import parameters
from dosrollos_sim.bots.bot import Bot, Functions, JoinedBot, TrainedFor, by_role, of_role
from dosrollos_sim.bots.parameters import Param, Params, comparable
from dosrollos_sim.errors import BotError
from dosrollos_sim.jit.copies import Copy, Instance
from dosrollos_sim.jit.digests import Digest, hash_of
from dosrollos_sim.jit.link import KNOWN_AS, Linker, global_names

UNSEEN = "unseen-"  # begins the digest of a copy that is not whole
Copies = dict[str, Copy]  # by the token of the bot that each is of


@dataclass(frozen=True, eq=False)
class FrozenBot:
    name: str
    label: str
    origin: str | None
    token: str  # of the `Bot` that it is of
    params: dict[str, Param]
    changes: dict[str, Param]  # the parameters that differ from their defaults
    given: frozenset[str]  # those that were set, even if to their defaults
    copy: Copy
    trained_for: TrainedFor | None
    is_model: bool  # if so, both `steal` and `explode` are its one function `rate`
    joined: tuple["FrozenBot", "FrozenBot"] | None = None  # if so, these two are compiled and asked, never this one

    @classmethod
    def of(cls, bot: Bot, copies: Copies | None = None) -> "FrozenBot":
        """`copies` are those that the run has taken so far."""
        copies = {} if copies is None else copies
        if isinstance(bot, JoinedBot):
            return cls.joining(cls.of(bot.thief, copies), cls.of(bot.bomber, copies))
        parts = bot.parts
        if parts.token not in copies:
            copies[parts.token] = Copy(parts.functions)
            _check_reads_no_defaults(bot, copies[parts.token])
        return cls(
            name=bot.name,
            label=str(bot),
            origin=parts.origin.place,
            token=parts.token,
            params=bot.params,
            changes=bot.changes,
            given=frozenset(parts.given),
            copy=copies[parts.token],
            trained_for=parts.origin.trained_for,
            is_model=parts.is_model,
        )

    @classmethod
    def joining(cls, a: "FrozenBot", b: "FrozenBot") -> "FrozenBot":
        return cls(
            name=f"{a.name}+{b.name}",
            label=f"{a.label}+{b.label}",
            origin=None,
            token=a.token + b.token,
            params=by_role(a.params, b.params),
            changes=by_role(a.changes, b.changes),
            given=frozenset(),
            copy=a.copy,
            trained_for=None,
            is_model=False,
            joined=(a, b),
        )

    @property
    def sides(self) -> tuple["FrozenBot", "FrozenBot"]:
        """Returns the bot that makes its steals, and the one that makes its explosions."""
        return self.joined or (self, self)

    @property
    def functions(self) -> Functions:
        """These are for reading and compiling. `instance_at` gives functions to call."""
        return self.copy.value

    @property
    def param_values(self) -> tuple[object, ...]:
        return tuple(map(comparable, self.params.values()))

    def instance_at(self, *table: object) -> Instance:
        """Each set of parameters has an instance of its own, for each deck, set of rules and table size."""
        if self.version:  # a shipped bot keeps nothing
            return Instance(self.functions)
        return self.copy.instance_for((*self.param_values, *table))

    @property
    def version(self) -> str | None:
        """A shipped or a solved bot has one, such as 'master 1'."""
        if self.joined:
            return _both(side.version for side in self.joined)
        marks = {getattr(function, KNOWN_AS, None) for function in self.functions if function}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def digest(self) -> Digest:
        """That of a copy that is not whole is like no other."""
        if self.joined:
            return Digest(*map(hash_of, *(side.digest for side in self.joined)))
        return self.copy.digest or Digest(*[f"{UNSEEN}{self.copy.token}"] * 3)

    @cached_property
    def identity(self) -> tuple[object, ...]:
        """Is the same for the same shipped name, unchanged file or object, with the same parameters."""
        if self.joined:
            thief, bomber = (side.identity for side in self.joined)
            return thief if thief == bomber else (thief, bomber)
        source = (self.origin, self.digest.of_build) if self.origin and self.copy.digest else self.token
        return source, *self.param_values

    @cached_property
    def build(self) -> tuple[object, ...]:
        """Bots with the same build can share compiled code."""
        return self.digest.of_build, tuple((key, parameters.kind_of(value)) for key, value in self.params.items())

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
            thief, bomber = self.joined
            sides = thief.with_values(of_role("steal", values)), bomber.with_values(of_role("explode", values))
            return replace(self.joining(*sides), label=self.label)
        return replace(self, params=self.params | dict(values), changes=self.changes | dict(values))

    def reads(self, *names: str) -> bool:
        """Tells whether its code or its data may have one of these names, such as that of a field of the table."""
        return any(side.copy.words is None or not side.copy.words.isdisjoint(names) for side in self.sides)

    @property
    def remembers(self) -> bool:
        """Tells whether it needs a game that keeps who took what from whom. No shipped bot does."""
        return not self.version and self.reads("stolen", "exploded")


def _both(parts: Iterable[str | None]) -> str | None:
    first, second = parts
    return first and second and f"{first}+{second}"


def _check_reads_no_defaults(bot: Bot, copy: Copy) -> None:
    if bot.params and (copy.words is None or "PARAMS" in copy.words):
        link = Linker()
        link(tuple(copy.value))
        if any("PARAMS" in global_names(function.__code__) for function in link.functions):
            raise BotError(
                f"bot {bot.name} reads PARAMS, which holds only the defaults; read table.params.NAME instead."
            )
