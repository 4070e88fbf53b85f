"""The game that a study plays: as it is given, as it is stored, and as `tidy` adds it to each row of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from msgspec import Struct

from dosrollos_sim.analysis.rates import WORTH
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.match import Match, make_match
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import BOOK, RULES, Rules, spell_changes
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, DeckRecord, read_deck
from dosrollos_sim.reading.position_files import parse_position
from dosrollos_sim.reading.rule_text import RulesLike, TargetsLike, read_rules, read_targets, rules_at, stored_rules
from dosrollos_sim.report import text
from dosrollos_sim.rulebooks.books import read_rules_and_book
from dosrollos_sim.runs.formats import typed
from dosrollos_sim.runs.study import RowConditions, Study


@dataclass(frozen=True)
class Conditions:
    """Holds what the matches of one study share."""

    deck: Deck
    rules: Rules
    seed: int
    cancel_luck: bool
    targets: dict[int, int]  # by table size

    @classmethod
    def read(
        cls,
        deck: DeckLike,
        rules: RulesLike,
        seed: object,
        cancel_luck: object,
        targets: TargetsLike = None,
        sizes: Sequence[int] = (),
        takes_a_book: bool = False,
    ) -> Self:
        seed, cancel_luck = values.seed_or_fresh(seed), values.switch(cancel_luck, "cancel_luck")
        cards = read_deck(deck)
        its_rules = (read_rules_and_book if takes_a_book else read_rules)(rules, cards.edition_rules)
        return cls(cards, its_rules, seed, cancel_luck and not its_rules.book, read_targets(targets, sizes))

    def match(self, seated: LineUp[FrozenBot], seating: str = "balanced") -> Match:
        rules = rules_at(self.rules, self.targets, len(seated.seats))
        return make_match(seated, self.deck, rules, self.seed, seating).cancelling_luck(self.cancel_luck)

    def plain_worth(self, games: int) -> int:
        """Returns a default size, which is meant for cancelled luck. A rulebook's games are plain, and so are more."""
        return WORTH * games if self.rules.book else games

    def settings(self, **own: object) -> dict[str, Any]:
        """Returns a study's own settings with these."""
        return own | {"deck": self.deck, "rules": self.rules, "seed": self.seed, "cancel_luck": self.cancel_luck}

    def __str__(self) -> str:
        return text.conditions([self.deck], self.rules, self.seed, self.targets)


def conditions(deck: str, rules: Rules, players: int | None) -> RowConditions:
    return RowConditions(deck, ", ".join(spell_changes(rules)) or "default", players)


def rules_in(row: dict[str, Any], rules: dict[str, Any], target: int | None) -> Rules:
    """Returns a study's rules, with the target of the row's table size and any rule that is a column of the row."""
    return stored_rules(
        rules | ({"target": target} if target else {}) | {name: row[name] for name in (*RULES, BOOK) if name in row}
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
