"""How a search may change a deck and its rules. Each edit is a whole number, and 0 leaves things as they are."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.game.cards import MAX_POINTS, SYMBOLS, Card, can_be_kept, symbols_of
from dosrollos_sim.game.deck import MAX_CARDS, Deck
from dosrollos_sim.game.rules import MAX_TARGET, RULES, BySeat, Rules, Source, by_seat, changed, spell_value
from dosrollos_sim.reading.card_text import CardLike, find_card
from dosrollos_sim.reading.rule_text import read_rules
from dosrollos_sim.reading.spelling import plain, symbols_if_any
from dosrollos_sim.words import capitalised

_HOUSE_RULES = [name for name, rule in RULES.items() if rule.source is Source.HOUSE]
CHANGES = ("counts", "points", "symbols", "target", "house-rules", *_HOUSE_RULES, "any-points", "drop-symbols")
_PATIENCES = (24, 16, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1)  # of clear_row_after, from the mildest
_FREE_SYMBOLS = [name for name, symbol in SYMBOLS.items() if symbol.only_on is None]
_HOUSE_RULE_COST = 3.0
_LESS_HEAD_START = "less head start"  # an edit that shrinks all the given ones alike, by points of the largest


class Edit(NamedTuple):
    what: str  # 'count', 'points', a symbol or a rule
    card: Card | None
    low: int
    high: int
    cost: float  # of each unit, in cards added or removed
    step: int  # large enough to measure; also the most that one round of the search moves it
    rungs: tuple[int, ...] = ()  # if only some values are allowed: those, from `low` to `high`


def _on_rungs(what: str, card: Card | None, rungs: Sequence[int], now: int, cost: float, step: int) -> Edit:
    at = rungs.index(now)
    return Edit(what, card, -at, len(rungs) - 1 - at, cost, step, tuple(rungs))


def point_steps(deck: Deck) -> Sequence[int]:
    """Returns the multiples that the deck's points keep to or, where there are none, the values that it has."""
    used = sorted({card.points for card in deck.cards if can_be_kept(card)})
    step = math.gcd(*used) or 1
    return used if step == 1 and len(used) > 2 else range(min(step, *used), MAX_POINTS + 1, step)


def locked_cards(locks: Iterable[CardLike], deck: Deck) -> set[Card]:
    """A number or a symbol locks every card that has it."""
    found = set()
    for lock in locks:
        words = plain(str(lock))
        if symbols := symbols_if_any(words, deck.own_symbols):
            matching = {card for card in deck.cards if symbols <= set(symbols_of(card))}
        elif words.isdecimal():
            matching = {card for card in deck.cards if str(card.number) == words}
        else:
            matching = {find_card(lock, deck)}
        if not matching:
            raise InputError(f"no card of {deck.name} has {shown(lock)}, so there is nothing to lock; leave it out.")
        found |= matching
    return found


def symbol_floors(deck: Deck, edits: Sequence[Edit]) -> list[tuple[list[int], int]]:
    """For each symbol: the cards that one of each edit adds to it, and the least sum that leaves it on a card."""

    def gain(edit: Edit, symbol: str) -> int:
        has_it = edit.card is not None and symbol in symbols_of(edit.card)
        if edit.what == symbol:
            return deck.cards.count(edit.card) * (-1 if has_it else 1)
        return int(has_it and edit.what == "count")

    return [([gain(edit, name) for edit in edits], 1 - count) for name, count in deck.symbol_counts.items() if count]


def possible_edits(deck: Deck, rules: Rules, change: Sequence[str], locked: set[Card]) -> list[Edit]:
    copies, edits = Counter(sorted(deck.cards)), []
    usual = max(1.0, sum(card.points for card in deck.cards) / len(deck))
    for card, count in ((card, count) for card, count in copies.items() if card not in locked):
        if "counts" in change:
            edits.append(Edit("count", card, -count, MAX_CARDS, 1.0, 2))
        if {"points", "any-points"} & set(change) and can_be_kept(card):  # else its points never count
            rungs = range(min(1, card.points), MAX_POINTS + 1) if "any-points" in change else point_steps(deck)
            gap = max(1, (rungs[-1] - rungs[0]) / max(1, len(rungs) - 1))
            step = max(1, round(0.3 * usual / gap))
            edits.append(_on_rungs("points", card, rungs, card.points, 3 * count * gap / usual, step))
        if "symbols" in change:
            for symbol in _FREE_SYMBOLS:
                edits.append(Edit(symbol, card, 0, 1, 1.5 * count, 1))
    if "target" in change:
        lowest = max(rules.head_start) + 1
        edits.append(
            Edit("target", None, lowest - rules.target, MAX_TARGET - rules.target, 2 / usual, max(1, round(usual)))
        )
    edits += [_rule_edit(name, rules) for name in _HOUSE_RULES if name in change or "house-rules" in change]
    if max(rules.head_start) and {"head_start", "house-rules"} & set(change):
        edits.append(Edit(_LESS_HEAD_START, None, 0, max(rules.head_start), 0.5, -(-max(rules.head_start) // 4)))
    if not edits:
        raise InputError("with every card locked there is nothing to change; lock fewer, or let the target change.")
    return edits


def _rule_edit(name: str, rules: Rules) -> Edit:
    value = getattr(rules, name)
    if name == "clear_row_after":  # where 0, for never, lies beyond the largest
        return _on_rungs(name, None, [0, *sorted({*_PATIENCES, value} - {0}, reverse=True)], value, 1.0, 2)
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
                self._amounts.setdefault(edit.card, {})[edit.what] = (
                    edit.rungs[amount - edit.low] - edit.rungs[-edit.low] if edit.rungs else int(amount)
                )
        cards, names = [], {}
        for card, count in Counter(deck.cards).items():
            own = self._amounts.get(card, {})
            cards += [_edited_card(card, own)] * (count + own.get("count", 0))
            if card in deck.card_names and not own.keys() & SYMBOLS:  # a name may speak of the old symbols
                names[_edited_card(card, own)] = deck.card_names[card]
        changes = dict(self._amounts.get(None, {}))
        if less := changes.pop(_LESS_HEAD_START, 0):
            kept = 1 - less / max(rules.head_start)
            rules = rules._replace(head_start=tuple(round(start * kept) for start in rules.head_start))
        edited = {name: _edited_rule(getattr(rules, name), amount, players) for name, amount in changes.items()}
        self.rules = read_rules(rules._asdict() | edited)
        its_rules = None if deck.edition_rules is None else changed(self.rules)
        title = f"proposal from {deck.name}"
        self.deck = Deck(tuple(cards), title, deck.stand_in, None, names, (), deck.own_symbols, its_rules)

    @property
    def dropped_symbols(self) -> list[str]:
        return [
            name for name, count in self._original.symbol_counts.items() if count and not self.deck.symbol_counts[name]
        ]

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
