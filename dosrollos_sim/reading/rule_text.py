"""Reads rules as people give them."""

from collections.abc import Mapping, Sequence
from typing import Any

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.game.rules import DEFAULTS, MAX_PLAYERS, RULES, Rules
from dosrollos_sim.reading import values
from dosrollos_sim.words import in_words

RulesLike = Rules | Mapping[str, Any] | None
TargetsLike = Mapping[Any, Any] | str | None


def read_rules(changes: RulesLike, edition: Mapping[str, Any] | None = None) -> Rules:
    """Any rule that is left out is the edition's, or else takes its default."""
    given = changes._asdict() if isinstance(changes, Rules) else {} if changes is None else changes
    values.known_keys(given, "rule", RULES)
    rules = Rules(**{name: read_rule(name, value) for name, value in {**(edition or {}), **given}.items()})
    if max(rules.head_start) >= rules.target:
        raise InputError(f"a head_start of {max(rules.head_start):,} must be less than the target, {rules.target:,}.")
    return rules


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
    return read_rules(rules._replace(target=targets.get(players, rules.target)))
