"""What a user can switch."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dosrollos_sim import options

MIN_PLAYERS, MAX_PLAYERS = 2, 8
ROW_PLACES = 3
MAX_ROLLS = 1_000_000
RULINGS = ("hand_blocks_explosion", "swept_cards_act", "refill_before_actions")

_HIGHEST = {"target": 250_000, "rolls_per_turn": 100, "max_rolls": MAX_ROLLS}


class Rules(NamedTuple):
    """The switchable rules. docs/rules.md says what each means."""

    target: int = 100
    rolls_per_turn: int = 2
    hand_blocks_explosion: bool = False
    swept_cards_act: bool = True
    refill_before_actions: bool = True
    max_rolls: int = 10_000


RulesLike = Rules | Mapping[str, Any] | None


def make_rules(changes: RulesLike) -> Rules:
    given = changes._asdict() if isinstance(changes, Rules) else {} if changes is None else changes
    options.known_keys(given, "rule", Rules._fields)
    values: dict[str, Any] = {
        name: options.switch(value, f"rule {name}")
        if name in RULINGS
        else options.whole_number(value, f"rule {name}", 1, _HIGHEST[name])
        for name, value in given.items()
    }
    return Rules(**values)


def describe_changes(rules: Rules) -> str:
    """Such as 'target=50, swept_cards_act=false'; empty for the default rules."""
    pairs = zip(Rules._fields, rules, Rules(), strict=True)
    return ", ".join(f"{name}={str(value).lower()}" for name, value, default in pairs if value != default)


def player_count(value: object) -> int:
    return options.whole_number(value, "players", MIN_PLAYERS, MAX_PLAYERS)


def player_counts(values: object) -> list[int]:
    counts = sorted({player_count(value) for value in options.listed(values)})
    return counts or [player_count("")]
