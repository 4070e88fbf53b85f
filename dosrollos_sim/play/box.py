"""The cards of a box as the page edits them."""

import tempfile
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import MAX_POINTS, NUMBERS, SYMBOLS, make_card
from dosrollos_sim.game.deck import MAX_CARDS, Deck
from dosrollos_sim.play.views import View, counted
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import read_deck
from dosrollos_sim.words import in_words

ENDINGS = ("csv", "tsv", "txt", "xlsx", "ods")


class Kind(Struct):
    number: int
    points: int
    symbols: list[str]
    count: Annotated[int, Meta(ge=1, le=MAX_CARDS)]
    name: Annotated[str, Meta(max_length=200)] = ""


class Box(Struct, forbid_unknown_fields=True):
    cards: Annotated[list[Kind], Meta(max_length=MAX_CARDS)]

    def as_deck(self) -> Deck:
        kinds = [
            (make_card(one.number, one.points, [values.one_of(name, "symbol", SYMBOLS) for name in one.symbols]), one)
            for one in self.cards
        ]
        cards = tuple(card for card, kind in kinds for _ in range(kind.count))
        return Deck(cards, "your box", card_names={card: kind.name for card, kind in kinds if kind.name})


def box_view(deck: Deck) -> View:
    symbols = [{"name": name, "effect": one.effect, "onlyOn": one.only_on} for name, one in SYMBOLS.items()]
    limits = {"numbers": list(NUMBERS), "maxPoints": MAX_POINTS, "endings": ENDINGS}
    return {"cards": counted(deck.cards, deck), "symbols": symbols, "ignored": deck.ignored_columns} | limits


def read_upload(data: bytes, ending: str) -> Deck:
    """Of the file's name, the browser tells only its ending."""
    if ending not in ENDINGS:
        raise InputError(f"a box is uploaded as {in_words(ENDINGS, 'or')}; save it as one of those.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"box.{ending}")
        path.write_bytes(data)
        try:
            return read_deck(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "your file")) from None
