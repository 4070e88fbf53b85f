"""A position: all that is public at the moment of a choice."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from dosrollos_sim import options
from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.files import write_new
from dosrollos_sim.game.cards import Card, split_card_text, symbols_of
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.deck_files import SHIPPED_DECKS, DeckLike, read_deck
from dosrollos_sim.game.rules import ROW_PLACES, Rules, RulesLike, describe_changes, make_rules, player_count
from dosrollos_sim.game.spelling import NOTHING, read_symbols

FORMAT_VERSION = 1
CardLike = Card | str | int


class Position:
    """Who holds what, the row, whose roll it is and which actions are due. Seats count from 1.

    A card is written `7`, `"7 bolt"` or, where the deck has several such, with its points: `"7:5 bolt"`.
    """

    def __init__(
        self,
        *,
        held: Sequence[Sequence[CardLike]],
        row: Sequence[CardLike | None],
        roller: int = 1,
        steals: int = 0,
        explosions: int = 0,
        roll: int = 1,
        round: int = 1,
        under: Sequence[CardLike] = (),
        last_robbed_by: Sequence[int] | None = None,
        last_exploded_by: Sequence[int] | None = None,
        deck: DeckLike = None,
        rules: RulesLike = None,
    ) -> None:
        self.deck, self.rules = read_deck(deck), make_rules(rules)
        check_winnable(self.deck, self.rules.target)
        hands = _list(held, "held", "a list of cards for each seat, such as [[3, '5 hand'], []]")
        self.held = tuple(self._cards(cards, f"seat {seat}") for seat, cards in enumerate(hands, 1))
        self.players = player_count(len(self.held))
        places = [None if card is None or str(card).strip() in NOTHING else card for card in _list(row, "row")]
        if len(places) > ROW_PLACES:
            raise InputError(f"the row has {ROW_PLACES} places, not {len(places)}.")
        places += [None] * (ROW_PLACES - len(places))
        self.row = tuple(None if card is None else self._cards([card], "row")[0] for card in places)
        self.under = self._cards(under, "under")
        self.roller = options.whole_number(roller, "roller", 1, self.players)
        self.steals = options.whole_number(steals, "steals", 0, ROW_PLACES)
        self.explosions = options.whole_number(explosions, "explosions", 0, ROW_PLACES)
        self.roll = options.whole_number(roll, "roll", 1, self.rules.rolls_per_turn)
        self.round = options.whole_number(round, "round", 1, self.rules.max_rolls)
        self.last_robbed_by = self._seats(last_robbed_by, "last_robbed_by")
        self.last_exploded_by = self._seats(last_exploded_by, "last_exploded_by")
        self._check()

    @property
    def scores(self) -> list[int]:
        return [sum(card.points for card in cards) for cards in self.held]

    def _cards(self, cards: Any, where: str) -> tuple[Card, ...]:
        try:
            return tuple(find_card(card, self.deck) for card in _list(cards, "it"))
        except InputError as error:
            raise InputError(f"{where}: {error}") from None

    def _seats(self, seats: Any, what: str) -> tuple[int, ...]:
        given = [0] * self.players if seats is None else _list(seats, what, "a seat for each seat, 0 for nobody")
        if len(given) != self.players:
            raise InputError(f"{what} needs an entry for each of the {self.players} seats, 0 for nobody.")
        return tuple(options.whole_number(seat, what, 0, self.players) for seat in given)

    def _check(self) -> None:
        copies = Counter(self.deck.cards)
        for card, count in Counter(cards_out(self)).items():
            if count > copies[card]:
                raise InputError(
                    f"the position has {count} of the card '{card}', but the deck has only {copies[card]}."
                )
        for seat, (cards, score) in enumerate(zip(self.held, self.scores, strict=True), 1):
            if stack := next((card for card in cards if card.stack), None):
                raise InputError(
                    f"seat {seat} cannot hold '{stack}': a stack card goes under the pile. List it in under."
                )
            if score >= self.rules.target and seat != self.roller:
                raise InputError(f"seat {seat} has {score} points and would already have won; check its cards.")
        if other := next((card for card in self.under if not card.stack), None):
            raise InputError(f"'{other}' cannot be known to lie under the pile: only stack cards go there.")
        if not self.steals and not self.explosions:
            raise InputError(
                "no steal or explosion is due, so there is nothing to choose; set steals or explosions to 1."
            )
        if rolls_made(self) > self.rules.max_rolls:
            raise InputError(f"round {self.round} is past the rule max_rolls; lower it.")

    def __str__(self) -> str:
        def names(cards: Iterable[Card | None]) -> str:
            return ", ".join("empty" if card is None else str(card) for card in cards) or "nothing"

        due = [
            f"{n} {what}{'s' * (n > 1)}" for n, what in ((self.steals, "steal"), (self.explosions, "explosion")) if n
        ]
        lines = [f"Seat {self.roller}, on roll {self.roll} of the turn, has {' and '.join(due)} to make."]
        lines += [
            f"  Seat {n} has {sum(c.points for c in cards):>3}: {names(cards)}" for n, cards in enumerate(self.held, 1)
        ]
        lines += [f"  Row: {names(self.row)}"] + [f"  Under the pile: {names(self.under)}"] * bool(self.under)
        return "\n".join(lines)

    __repr__ = __str__

    def to_toml(self) -> str:
        def names(cards: Iterable[Card | None]) -> str:
            return json.dumps(["-" if card is None else str(card) for card in cards])

        lines = [f"format_version = {FORMAT_VERSION}"]
        if self.deck.source in SHIPPED_DECKS:
            lines.append(f'deck = "{self.deck.source}"')
        else:
            lines += [
                f"deck = {json.dumps(self.deck.name, ensure_ascii=False)}",
                f"cards = {names(sorted(self.deck.cards))}",
            ]
        lines += [f"{key} = {getattr(self, key)}" for key in ("roller", "roll", "round", "steals", "explosions")]
        lines += [f"row = {names(self.row)}", f"under = {names(self.under)}", "held = ["]
        lines += [f"    {names(cards)},  # seat {seat}" for seat, cards in enumerate(self.held, 1)] + ["]"]
        lines += [f"{key} = {list(getattr(self, key))}" for key in ("last_robbed_by", "last_exploded_by")]
        if self.rules != Rules():
            lines.append(f"rules = {{ {describe_changes(self.rules).replace('=', ' = ')} }}")
        return "\n".join(lines) + "\n"

    def save(self, path: str | os.PathLike) -> None:
        write_new(options.path(path, "the file"), self.to_toml())


def _list(value: Any, what: str, form: str = "a list of cards, such as [7, '5 bolt']") -> list[Any]:
    if not isinstance(value, list | tuple) or isinstance(value, Card):
        raise InputError(f"{what} must be {form}, not {shown(value)}.")
    return list(value)


def cards_out(position: Position) -> list[Card]:
    """The cards that are not in the shuffled part of the pile."""
    return [*(card for cards in position.held for card in cards), *filter(None, position.row), *position.under]


def rolls_made(position: Position) -> int:
    turns = (position.round - 1) * position.players + position.roller - 1
    return turns * position.rules.rolls_per_turn + position.roll


def find_card(text: CardLike, deck: Deck) -> Card:
    number, points, words = split_card_text(text)
    symbols = set(read_symbols(words))
    kinds = [card for card in dict.fromkeys(deck.cards) if card.number == number]
    priced = [card for card in kinds if points in (None, card.points)]
    fitting = [card for card in priced if set(symbols_of(card)) == symbols]
    if not fitting:  # these two need not be spelt out, as the number tells them
        fitting = [card for card in priced if set(symbols_of(card)) - {"ojos", "explosiva"} == symbols]
    if not fitting and not symbols and len(priced) == 1:
        fitting = priced
    if len(fitting) == 1:
        return fitting[0]
    choices = ", ".join(f"'{card}'" for card in fitting or kinds)
    if fitting:
        raise InputError(f"{shown(str(text))} could be {choices}; write the one you mean.")
    raise InputError(
        f"{deck.name} has no card {shown(str(text))}" + (f"; its {number}s are {choices}." if kinds else ".")
    )


def check_reachable(position: Position) -> None:
    """Refuses a position that no roll could have led to. A bot can be asked about such a one; advice would mislead."""
    row = [card for card in position.row if card]
    just_won = [*position.held[position.roller - 1], *position.under, *(card for card in row if card.stack)]
    # After one explosion of two, the pile has cards again while the row still waits for them.
    exploded = not position.steals and position.roller in position.last_exploded_by
    for symbol, due in (("bolt", position.steals), ("explosiva", position.explosions)):
        if (found := sum(getattr(card, symbol) for card in just_won)) < due and not exploded:
            raise InputError(
                f"{due} {'steal' if symbol == 'bolt' else 'explosion'}{'s are' if due > 1 else ' is'} due, but seat "
                f"{position.roller} has won {found} {symbol} cards; list each with that seat's cards, or in under "
                "if it is a stack card."
            )
    pile = len(position.deck) - len(cards_out(position)) + len(position.under)
    if position.rules.refill_before_actions and len(row) < ROW_PLACES and pile and not exploded:
        raise InputError("the row is refilled before any steal or explosion; list its three cards.")
    if not position.rules.refill_before_actions and len(row) == ROW_PLACES:
        raise InputError("with refill_before_actions off, the won card's place is still empty; write '-' for it.")
