"""The game behind each row of a study's tables, which `tidy` adds to them."""

from typing import Any

from msgspec import Struct

from dosrollos_sim.game.rules import RULES, Rules, spell_changes
from dosrollos_sim.reading.deck_records import DeckRecord
from dosrollos_sim.reading.position_files import parse_position
from dosrollos_sim.reading.rule_text import read_rules
from dosrollos_sim.runs.formats import typed
from dosrollos_sim.runs.study import RowConditions, Study


def conditions(deck: str, rules: Rules, players: int | None) -> RowConditions:
    return RowConditions(deck, ", ".join(spell_changes(rules)) or "default", players)


def rules_in(row: dict[str, Any], rules: dict[str, Any], target: int | None) -> Rules:
    """Returns a study's rules, with the target of the row's table size and any rule that is a column of the row."""
    return read_rules(
        rules | ({"target": target} if target else {}) | {name: row[name] for name in RULES if name in row}
    )


class GameSettings(Struct, kw_only=True):
    """Holds the part of a study's settings that says which game it played."""

    deck: DeckRecord
    rules: dict[str, Any]
    players: int | list[int]
    targets: dict[str, int] | None = None

    def of_row(self, row: dict[str, Any]) -> RowConditions:
        sizes = [self.players] if isinstance(self.players, int) else self.players
        players = row.get("players", sizes[0] if len(sizes) == 1 else None)
        rules = rules_in(row, self.rules, (self.targets or {}).get(str(players)))
        return conditions(row.get("deck", self.deck.name), rules, players)


class StudyOfAGame(Study):
    """Its settings include those of `GameSettings`."""

    def _conditions(self, row: dict[str, Any]) -> RowConditions:
        return typed(self._record.settings, GameSettings).of_row(row)


class StudyOfAPosition(Study):
    """Its settings include a `position`."""

    def _conditions(self, row: dict[str, Any]) -> RowConditions:
        position = parse_position(typed(self._record.settings.get("position"), str))
        return conditions(position.deck.name, position.rules, position.players)
