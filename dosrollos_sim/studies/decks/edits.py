"""How a search may change a deck and its rules. Each edit is a whole number, and 0 leaves things as they are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import MAX_POINTS, SYMBOLS, Card
from dosrollos_sim.game.deck import MAX_CARDS, Deck
from dosrollos_sim.game.effects import can_be_kept
from dosrollos_sim.game.rules import MAX_TARGET, RULES, BySeat, Rules, Source, by_seat, spell_value
from dosrollos_sim.reading.rule_text import read_rules
from dosrollos_sim.words import capitalised

CHANGES = ("counts", "points", "symbols", "target", "house-rules")
_FREE_SYMBOLS = [name for name, symbol in SYMBOLS.items() if symbol.only_on is None]
_HOUSE_RULE_COST = 3.0


class Edit(NamedTuple):
    what: str  # 'count', 'points', a symbol or a rule
    card: Card | None
    low: int
    high: int
    cost: float  # of each unit, in cards added or removed
    step: int  # large enough to measure; also the most that one round of the search moves it


def possible_edits(deck: Deck, rules: Rules, change: Sequence[str], locked: set[Card]) -> list[Edit]:
    copies, edits = Counter(sorted(deck.cards)), []
    usual = max(1.0, sum(card.points for card in deck.cards) / len(deck))
    for card, count in ((card, count) for card, count in copies.items() if card not in locked):
        if "counts" in change:
            edits.append(Edit("count", card, -count, MAX_CARDS, 1.0, 2))
        if "points" in change and can_be_kept(card):  # else its points never count
            low = min(0, 1 - card.points)
            edits.append(
                Edit("points", card, low, MAX_POINTS - card.points, 3 * count / usual, max(1, round(0.3 * usual)))
            )
        for symbol in _FREE_SYMBOLS if "symbols" in change else ():
            edits.append(Edit(symbol, card, 0, 1, 1.5 * count, 1))
    if "target" in change:
        lowest = max(rules.head_start) + 1
        edits.append(
            Edit("target", None, lowest - rules.target, MAX_TARGET - rules.target, 2 / usual, max(1, round(usual)))
        )
    if "house-rules" in change:
        edits += [_rule_edit(name, rules) for name, rule in RULES.items() if rule.source is Source.HOUSE]
    if not edits:
        raise InputError("with every card locked there is nothing to change; lock fewer, or let the target change.")
    return edits


def _rule_edit(name: str, rules: Rules) -> Edit:
    value = getattr(rules, name)
    if isinstance(value, bool):
        return Edit(name, None, 0, 1, _HOUSE_RULE_COST, 1)
    if isinstance(value, int):
        return Edit(name, None, RULES[name].low - value, RULES[name].high - value, _HOUSE_RULE_COST, 1)
    return Edit(name, None, 0, max(0, rules.target // 4 - max(value)), _HOUSE_RULE_COST / 2, 2)


def _edited_rule(value: bool | int | BySeat, amount: int, players: int) -> bool | int | BySeat:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + amount
    # The amount is the last seat's extra points; those between get their share.
    return tuple(start + round(amount * seat / (players - 1)) for seat, start in enumerate(by_seat(value, players)))


def _edited_card(card: Card, amounts: dict[str, int]) -> Card:
    flipped: dict[str, Any] = {symbol: not getattr(card, symbol) for symbol in _FREE_SYMBOLS if amounts.get(symbol)}
    return card._replace(points=card.points + amounts.get("points", 0), **flipped)


class Edited:
    """Holds a deck and its rules with some edits made."""

    def __init__(self, deck: Deck, rules: Rules, players: int, edits: Sequence[Edit], amounts: Iterable[int]) -> None:
        self._original, self._old_rules = deck, rules
        self._amounts: dict[Card | None, dict[str, int]] = {}
        for edit, amount in zip(edits, amounts, strict=True):
            if amount:
                self._amounts.setdefault(edit.card, {})[edit.what] = int(amount)
        cards, names = [], {}
        for card, count in Counter(deck.cards).items():
            own = self._amounts.get(card, {})
            cards += [_edited_card(card, own)] * (count + own.get("count", 0))
            if card in deck.card_names and not own.keys() & SYMBOLS:  # a name may speak of the old symbols
                names[_edited_card(card, own)] = deck.card_names[card]
        self.deck = Deck(tuple(cards), f"proposal from {deck.name}", deck.stand_in, card_names=names)
        changes = self._amounts.get(None, {}).items()
        edited = {name: _edited_rule(getattr(rules, name), amount, players) for name, amount in changes}
        self.rules = read_rules(rules._asdict() | edited)

    def in_words(self) -> list[str]:
        lines, deck = [], self._original
        for card, count in Counter(sorted(deck.cards)).items():
            own = self._amounts.get(card, {})
            new, copies = _edited_card(card, own), count + own.get("count", 0)
            parts = [f"{copies} {'copy' if copies == 1 else 'copies'} in place of {count}"] if copies != count else []
            if new.points != card.points:
                parts.append(f"worth {new.points}")
            parts += [
                f"{'with' if getattr(new, s) else 'without'} {s}"
                for s in _FREE_SYMBOLS
                if getattr(new, s) != getattr(card, s)
            ]
            if not copies:
                parts = ["take it out" if count == 1 else f"take out its {count} copies"]
            if parts:
                lines.append(f"{capitalised(deck.describe(card))}: {', '.join(parts)}.")
        for name, rule in RULES.items():
            if getattr(self.rules, name) != getattr(self._old_rules, name):
                kind = "the house rule" if rule.source is Source.HOUSE else "the rule"
                lines.append(f"Play with {kind} {name}={spell_value(getattr(self.rules, name))} ({rule.meaning}).")
        return lines
