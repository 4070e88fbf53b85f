"""Reads a deck from a shipped name, a file, a DataFrame or a stored run."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, Union

import msgspec

from dosrollos_sim.errors import InputError, shown, suggest
from dosrollos_sim.game.cards import OwnSymbol, make_card, symbols_of
from dosrollos_sim.game.deck import MAX_CARDS, Deck, deck_rows
from dosrollos_sim.game.rules import RULES, Rules, changed
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_lists import deck_in
from dosrollos_sim.reading.card_text import counted_cards, read_card_names, read_cards
from dosrollos_sim.reading.own_symbols import Declared, declaration, read_own_symbols
from dosrollos_sim.reading.rule_text import RulesLike, read_rules
from dosrollos_sim.reading.sheets import Sheet, readings, under_each_delimiter
from dosrollos_sim.reading.spelling import read_symbols
from dosrollos_sim.reading.text_files import beside, file_and_sheet, read_toml, toml_text

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("dosrollos_sim")
DeckLike = Union[Deck, str, os.PathLike, "pd.DataFrame", None]
EDITION_VERSION = 1
SHIPPED_DECKS = ("stand-in", "face-value", "action-heavy")


def read_deck(source: DeckLike = None) -> Deck:
    """Reads a deck.

    source: a shipped deck's name, a spreadsheet, an edition's TOML file or a DataFrame; by default the stand-in.

    >>> dr.read_deck("action-heavy").to_frame()
    """
    if isinstance(source, Deck):
        return source
    if source is None:
        return _shipped(SHIPPED_DECKS[0])
    if isinstance(source, str) and source in SHIPPED_DECKS and not Path(source).is_file():
        return _shipped(source)
    if isinstance(source, str | os.PathLike):
        path = values.path(source, "deck")
        # Notepad adds .txt to the name that it is given.
        deck = read_edition(path) if path.name.lower().endswith((".toml", ".toml.txt")) else read_card_list(path)
    elif hasattr(source, "columns"):
        deck = deck_in([_frame_sheet(source)], "the DataFrame", "your deck")
    else:
        raise InputError(f"a deck is a name, a file or a DataFrame, not {shown(source)}.")
    if deck.ignored_columns and not any(map(symbols_of, deck.cards)):
        ignored = ", ".join(map(shown, deck.ignored_columns))
        log.warning(
            f"No card of {deck.name} has a symbol. If any are in an ignored column ({ignored}), head it 'symbols'."
        )
    return marked_if_stand_in(deck)


def read_card_list(source: Path, own: tuple[OwnSymbol, ...] = ()) -> Deck:
    file, sheet = file_and_sheet(source)
    path, ending = Path(file), "" if sheet is None else f"#{sheet}"
    if not os.path.exists(path):
        hint = "check the path." if path.suffix else suggest(str(source), SHIPPED_DECKS)
        raise InputError(f"no deck file or shipped deck is called {shown(str(source))}; {hint}")
    return replace(deck_in(readings(path, sheet), file, path.name + ending, own), source=f"{path.resolve()}{ending}")


def read_edition(path: Path, read_list: Callable[[Path, tuple[OwnSymbol, ...]], Deck] = read_card_list) -> Deck:
    """`read_list` reads the file of cards that it may name."""
    stored = read_toml(path, "an edition", EDITION_VERSION)
    try:
        if misplaced := stored.keys() & RULES.keys():
            raise InputError(f"{min(misplaced)} is a rule; put it under [rules].")
        if any(isinstance(table, dict) and "cards" in table for table in stored.values()):
            raise InputError("cards stands under a heading in brackets; move it above the first of those.")
        values.known_keys(stored, "key", ["title", "cards", "card_names", "rules", "symbols"])
        own, cards, rules = read_own_symbols(stored.get("symbols", {})), stored.get("cards"), stored.get("rules", {})
        if isinstance(cards, list):
            deck = Deck(read_cards(cards, own), "the edition")
        elif isinstance(cards, str):
            deck = _shipped(cards) if cards in SHIPPED_DECKS else read_list(Path(str(beside(path, cards))), own)
        else:
            raise InputError('it needs its cards, as in cards = "box.csv" or cards = ["3 x 7:5", "2 x 8:8 bolt"].')
        names = {**deck.card_names, **read_card_names(stored.get("card_names", {}), replace(deck, own_symbols=own))}
        checked = read_rules(rules)
    except InputError as error:
        raise InputError("\n".join(f"{path}: {line}" for line in str(error).split("\n"))) from None
    title = " ".join(str(stored.get("title", "")).split()) or path.name
    deck = replace(deck, name=title, source=str(path.resolve()), card_names=names)
    return replace(deck, own_symbols=own, edition_rules=changed(checked))


def edition_text(deck: Deck, rules: Rules) -> str:
    """Returns one file that holds the whole game."""
    lines = [f"format_version = {EDITION_VERSION}", f"title = {toml_text(deck.name)}"]
    lines += ["cards = [", *(f"    {toml_text(cards)}," for cards in counted_cards(deck)), "]"]
    names = {toml_text(str(card)): name for card, name in deck.card_names.items()}
    tables = {"rules": changed(rules), "symbols": declaration(deck.own_symbols)} | (
        {"card_names": names} if names else {}
    )
    for name, table in tables.items():
        lines += ["", f"[{name}]", *(f"{key} = {toml_text(value)}" for key, value in table.items())]
    return "\n".join(lines) + "\n"


def read_game_of(deck: DeckLike, rules: RulesLike) -> tuple[Deck, Rules]:
    """Reads a deck, and the rules that go over an edition's own."""
    cards = read_deck(deck)
    return cards, read_rules(rules, cards.edition_rules)


def marked_if_stand_in(deck: Deck) -> Deck:
    """An unedited copy of a stand-in is still a stand-in."""
    return replace(deck, stand_in=any(deck == _shipped(name) for name in SHIPPED_DECKS))


@cache
def _shipped(name: str) -> Deck:
    path = Path(__file__).parent.parent / "game" / "decks" / f"{name}.csv"
    sheets = under_each_delimiter(path.read_text("utf-8"), path)
    return replace(deck_in(sheets, name, name), stand_in=True, source=name)


def _frame_sheet(frame: "pd.DataFrame") -> Sheet:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    rows = [[" ".join(map(str, c)) if isinstance(c, list | tuple | set) else str(c) for c in row] for row in cells]
    return Sheet("the DataFrame", [[str(name) for name in frame.columns], *rows], first_row=-1)


class CardRecord(msgspec.Struct, omit_defaults=True):
    number: int
    points: int
    symbols: str
    count: Annotated[int, msgspec.Meta(ge=0, le=MAX_CARDS)]
    name: str = ""


class DeckRecord(msgspec.Struct, omit_defaults=True):
    """Holds a deck as stored files do. The names of its fields are part of their formats."""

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
