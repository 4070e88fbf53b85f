"""A box as the page edits it, and as it is uploaded."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.game.cards import SYMBOLS, OwnSymbol, make_card
from dosrollos_sim.game.deck import MAX_CARDS, Deck
from dosrollos_sim.game.rules import changed
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_lists import deck_in
from dosrollos_sim.reading.deck_files import read_edition
from dosrollos_sim.reading.own_symbols import Declared, read_own_symbols
from dosrollos_sim.reading.rule_text import read_rules
from dosrollos_sim.reading.sheets import readings, under_each_delimiter
from dosrollos_sim.report.decks import deck_text
from dosrollos_sim.words import in_words

ENDINGS = ("csv", "tsv", "txt", "xlsx", "ods", "toml")
MAX_CARD_NAME = 200
_UNTITLED = "your box"


class Kind(Struct):
    number: int
    points: int
    symbols: list[str]
    count: Annotated[int, Meta(ge=0)]
    name: str = ""


class Box(Struct, forbid_unknown_fields=True):
    """With a title, rules or symbols of its own, it is an edition."""

    revision: str  # of the saved box that it replaces
    cards: list[Kind]
    title: str = ""
    rules: dict[str, Any] = {}
    symbols: Declared = {}

    def as_deck(self) -> Deck:
        if (count := sum(kind.count for kind in self.cards)) > MAX_CARDS:
            raise InputError(f"a box holds at most {MAX_CARDS} cards, and this has {shown(count)}; take some out.")
        own, title = read_own_symbols(self.symbols), " ".join(self.title.split())
        known = [*SYMBOLS, *dict(own)]
        kinds = [
            (
                make_card(one.number, one.points, [values.one_of(name, "symbol", known) for name in one.symbols], own),
                one,
            )
            for one in self.cards
        ]
        deck = Deck(
            tuple(card for card, kind in kinds for _ in range(kind.count)),
            title or _UNTITLED,
            card_names={card: " ".join(kind.name.split()) for card, kind in kinds if kind.name.strip() and kind.count},
            own_symbols=own,
            edition_rules=changed(read_rules(self.rules)) if title or own or self.rules else None,
        )
        if deck.edition_rules is None:
            _check_names(deck)
        return deck


def _check_names(deck: Deck) -> None:
    """In a list of cards, some names stand for a symbol."""
    again = deck_in(under_each_delimiter(deck_text(deck), Path(_UNTITLED)), _UNTITLED, _UNTITLED)
    if changed_cards := set(deck.cards) - set(again.cards):
        raise InputError(
            f"the name of {deck.describe(min(changed_cards))} stands for a symbol that it lacks; change the name."
        )


def title_of(deck: Deck) -> str:
    return "" if deck.edition_rules is None or deck.name == _UNTITLED else deck.name


class CardsWanted(Exception):
    """An edition keeps its cards in the file of this name, which must be uploaded too."""


class Upload:
    """Holds an edition, a list of cards, or both. No other file is ever read, whatever the edition names."""

    def __init__(self, edition: bytes, cards: bytes, sheet: str | None) -> None:
        self._edition, self._cards, self._sheet = edition, cards, sheet
        self.sheets: list[str] = []  # of a workbook, once it has been opened

    def read(self, own: tuple[OwnSymbol, ...]) -> Deck:
        """A list alone may use these symbols, which are those of the edition that it is a new list for."""
        with tempfile.TemporaryDirectory() as folder:
            edition, self._list = Path(folder, "edition.toml"), Path(folder, "cards")
            edition.write_bytes(self._edition)
            self._list.write_bytes(self._cards)
            try:
                if self._edition:
                    deck = read_edition(edition, self._read_list)
                    return replace(deck, name=_UNTITLED if deck.name == edition.name else deck.name)
                return self._read_list(self._list, own)
            except InputError as error:
                words = str(error).replace(str(edition), "your edition").replace(str(self._list), "your file")
                raise InputError(words) from None

    def _read_list(self, named: Path, own: tuple[OwnSymbol, ...]) -> Deck:
        if self._edition and not self._cards:
            raise CardsWanted(named.name)
        sheets = readings(self._list)
        self.sheets = [sheet.title for sheet in sheets if sheet.title]
        if chosen := self._sheet or named.name.partition("#")[2]:
            sheets = [sheets[self.sheets.index(values.one_of(chosen, "sheet", self.sheets))]]
        try:
            return deck_in(sheets, str(self._list), _UNTITLED, own)
        except InputError as error:  # the page has its own way to choose a sheet
            raise InputError(re.sub(r"; choose one, as in .*", "; choose one below.", str(error))) from None


def check_ending(ending: str) -> None:
    if ending.lower() not in ENDINGS:
        raise InputError(f"a box is uploaded as {in_words(ENDINGS, 'or')}; save it as one of those.")
