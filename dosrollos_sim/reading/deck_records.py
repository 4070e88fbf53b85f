"""A deck as stored files hold it. The field names here are part of their formats."""

from typing import Annotated, Self

import msgspec

from dosrollos_sim.game.cards import make_card
from dosrollos_sim.game.deck import MAX_CARDS, Deck, deck_rows
from dosrollos_sim.reading.spelling import read_symbols


class CardRecord(msgspec.Struct, omit_defaults=True):
    number: int
    points: int
    symbols: str
    count: Annotated[int, msgspec.Meta(ge=0, le=MAX_CARDS)]
    name: str = ""


class DeckRecord(msgspec.Struct):
    name: str
    stand_in: bool
    source: str | None
    cards: list[CardRecord]

    @classmethod
    def of(cls, deck: Deck) -> Self:
        return cls(deck.name, deck.stand_in, deck.source, [CardRecord(**row) for row in deck_rows(deck)])

    def as_deck(self) -> Deck:
        rows = [(make_card(row.number, row.points, read_symbols(row.symbols)), row) for row in self.cards]
        cards = tuple(card for card, row in rows for _ in range(row.count))
        return Deck(cards, self.name, self.stand_in, self.source, {card: row.name for card, row in rows if row.name})
