"""The cards of a box as the page edits them."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import MAX_POINTS, NUMBERS, OwnSymbol, make_card
from dosrollos_sim.game.deck import MAX_CARDS, Deck
from dosrollos_sim.play.views import View, counted, symbols_view
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import read_card_list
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

    def as_deck(self, before: Deck) -> Deck:
        """An edition stays one, with its title, symbols and rules."""
        known, own = before.symbol_counts, before.own_symbols
        kinds = [
            (
                make_card(one.number, one.points, [values.one_of(name, "symbol", known) for name in one.symbols], own),
                one,
            )
            for one in self.cards
        ]
        cards = tuple(card for card, kind in kinds for _ in range(kind.count))
        name = "your box" if before.edition_rules is None else before.name
        return replace(
            before, cards=cards, name=name, card_names={card: kind.name for card, kind in kinds if kind.name}
        )


def box_view(deck: Deck) -> View:
    limits = {"numbers": list(NUMBERS), "maxPoints": MAX_POINTS, "endings": ENDINGS}
    return {"cards": counted(deck.cards, deck), "symbols": symbols_view(deck), "ignored": deck.ignored_columns} | limits


def read_upload(data: bytes, ending: str, own: tuple[OwnSymbol, ...]) -> Deck:
    """Of the file's name, the browser tells only its ending."""
    if ending not in ENDINGS:
        raise InputError(f"a box is uploaded as {in_words(ENDINGS, 'or')}; save it as one of those.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"box.{ending}")
        path.write_bytes(data)
        try:
            return replace(read_card_list(path, own), own_symbols=own)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "your file")) from None
