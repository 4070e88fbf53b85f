"""A deck as stored files hold it. The field names here are part of their formats."""

from typing import Annotated, Any, Self

import msgspec

from dosrollos_sim.game.cards import make_card
from dosrollos_sim.game.deck import MAX_CARDS, Deck, deck_rows
from dosrollos_sim.reading.own_symbols import Declared, declaration, read_own_symbols
from dosrollos_sim.reading.spelling import read_symbols


class CardRecord(msgspec.Struct, omit_defaults=True):
    number: int
    points: int
    symbols: str
    count: Annotated[int, msgspec.Meta(ge=0, le=MAX_CARDS)]
    name: str = ""


class DeckRecord(msgspec.Struct, omit_defaults=True):
    name: str
    stand_in: bool
    source: str | None
    cards: list[CardRecord]
    own_symbols: Declared = msgspec.field(default_factory=dict)
    edition_rules: dict[str, Any] | None = None

    @classmethod
    def of(cls, deck: Deck) -> Self:
        cards, rules = [CardRecord(**row) for row in deck_rows(deck)], deck.edition_rules
        return cls(
            deck.name,
            deck.stand_in,
            deck.source,
            cards,
            declaration(deck.own_symbols),
            None if rules is None else dict(rules),
        )

    def as_deck(self) -> Deck:
        own = read_own_symbols(self.own_symbols)
        rows = [(make_card(row.number, row.points, read_symbols(row.symbols, own), own), row) for row in self.cards]
        cards = tuple(card for card, row in rows for _ in range(row.count))
        names = {card: row.name for card, row in rows if row.name}
        return Deck(cards, self.name, self.stand_in, self.source, names, (), own, self.edition_rules)
