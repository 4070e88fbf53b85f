"""Reads rules as people give them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.game.rules import BOOK, DEFAULTS, MAX_PLAYERS, RULES, Rules, with_book
from dosrollos_sim.reading import values
from dosrollos_sim.words import in_words

RulesLike = Rules | Mapping[str, Any] | None
TargetsLike = Mapping[Any, Any] | str | None


_NO_BOOK = (
    "no rulebook can be played or named here; give book as a rule to simulate, tournament, an experiment, balance, "
    "robustness or tune."
)


@dataclass(frozen=True)
class StoredBook:
    """Stands for the rulebook of a stored run, which opens without running it."""

    identity: str  # its label

    def __str__(self) -> str:
        return self.identity


def without_book(changes: RulesLike) -> tuple[RulesLike, Any]:
    """Returns the other rules, and whatever was given as the rulebook."""
    given = changes._asdict() if isinstance(changes, Rules) else changes
    if not isinstance(given, Mapping):
        return given, None
    return {name: value for name, value in given.items() if name != BOOK}, given.get(BOOK)


def stored_rules(stored: Mapping[str, Any]) -> Rules:
    others, book = without_book(stored)
    label = book.get("program") if isinstance(book, Mapping) else book
    return with_book(read_rules(others), StoredBook(str(label)) if isinstance(label, str) and label != "none" else None)


def read_rules(changes: RulesLike, edition: Mapping[str, Any] | None = None) -> Rules:
    """Any rule that is left out is the edition's, or else takes its default."""
    given = changes._asdict() if isinstance(changes, Rules) else {} if changes is None else changes
    if isinstance(given, Mapping) and BOOK in given:
        raise InputError(_NO_BOOK)
    values.known_keys(given, "rule", RULES)
    rules = Rules(**{name: read_rule(name, value) for name, value in {**(edition or {}), **given}.items()})
    if max(rules.head_start) >= rules.target:
        raise InputError(f"a head_start of {max(rules.head_start):,} must be less than the target, {rules.target:,}.")
    return rules


def rule_named(text: str) -> str:
    if text.lower() == BOOK:
        raise InputError(_NO_BOOK)
    return values.one_of(text, "rule", Rules._fields)


def read_rule(name: str, value: object) -> Any:
    rule, what = RULES[name], f"rule {name}"
    if isinstance(DEFAULTS[name], bool):
        return values.switch(value, what)
    if isinstance(DEFAULTS[name], int):
        return values.whole_number(value, what, rule.low, rule.high)
    seats = [
        values.whole_number(one, f"each seat's {name}", rule.low, rule.high) for one in values.listed(value) or [""]
    ]
    return tuple(seats[:MAX_PLAYERS]) if any(seats) else (0,)


def read_targets(targets: TargetsLike, sizes: Sequence[int]) -> dict[int, int]:
    """Reads a target for some of a study's table sizes, from a dict or from text such as '2=120,6=80'."""
    if isinstance(targets, str):
        parts = [part.replace(":", "=").partition("=") for part in values.listed(targets)]
        if all(equals for _, equals, _ in parts) and len({size.strip() for size, _, _ in parts}) == len(parts):
            targets = {size: target for size, _, target in parts}
    if not isinstance(targets, Mapping | None):
        raise InputError(f"targets give each table size once, with its target, like 2=120,6=80, not {shown(targets)}.")
    found = {values.player_count(size): read_rule("target", target) for size, target in (targets or {}).items()}
    if unused := sorted(found.keys() - set(sizes)):
        raise InputError(f"there is a target for {in_words(unused)} players, who do not play; add them to players.")
    return dict(sorted(found.items()))


def rules_at(rules: Rules, targets: Mapping[int, int], players: int) -> Rules:
    return with_book(read_rules(Rules(*rules)._replace(target=targets.get(players, rules.target))), rules.book)
