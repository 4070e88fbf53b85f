"""Reads a deck from a shipped name, a file or a DataFrame. What is unclear is refused, never guessed."""

import difflib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Union

from dosrollos_sim import options
from dosrollos_sim.errors import InputError, shown, suggest
from dosrollos_sim.game import spelling
from dosrollos_sim.game.cards import MAX_POINTS, SYMBOLS, Card, check_card, make_card
from dosrollos_sim.game.deck import MAX_CARDS, Deck
from dosrollos_sim.game.sheets import Sheet, readings

if TYPE_CHECKING:
    import pandas as pd

DeckLike = Union[Deck, str, os.PathLike, "pd.DataFrame", None]
_NOTES = ("notes", "note", "comment", "comments", "name", "id", "year", "page")
SHIPPED_DECKS = ("stand-in", "face-value", "action-heavy")


def read_deck(source: DeckLike = None) -> Deck:
    """A deck from a shipped deck's name, a CSV, TSV or xlsx file, or a DataFrame. None is the stand-in."""
    if isinstance(source, Deck):
        return source
    if source is None:
        return _shipped(SHIPPED_DECKS[0])
    if isinstance(source, str) and source in SHIPPED_DECKS and not Path(source).is_file():
        return _shipped(source)
    if isinstance(source, str | os.PathLike):
        path = options.path(source, "deck")
        if not os.path.exists(path):
            hint = "check the path." if path.suffix else suggest(str(source), SHIPPED_DECKS)
            raise InputError(f"no deck file or shipped deck is called {shown(str(source))}; {hint}")
        deck = Deck(_cards(readings(path), str(path)), path.name, source=str(path.resolve()))
    elif hasattr(source, "columns"):
        deck = Deck(_cards([_frame_sheet(source)], "the DataFrame"), "your deck")
    else:
        raise InputError(f"a deck is a name, a file or a DataFrame, not {shown(source)}.")
    # An unedited copy of a stand-in is still a stand-in.
    return replace(deck, stand_in=any(deck == _shipped(name) for name in SHIPPED_DECKS))


@cache
def _shipped(name: str) -> Deck:
    path = Path(__file__).parent / "decks" / f"{name}.csv"
    return Deck(_cards(readings(path), name), name, stand_in=True, source=name)


def _frame_sheet(frame: "pd.DataFrame") -> Sheet:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    rows = [[" ".join(map(str, c)) if isinstance(c, list | tuple | set) else str(c) for c in row] for row in cells]
    return Sheet("the DataFrame", [[str(name) for name in frame.columns], *rows], first_row=-1)


def _cards(sheets: list[Sheet], name: str) -> tuple[Card, ...]:
    tables = [_Table(sheet, at) for sheet in sheets if (at := _header_row(sheet)) is not None]
    if not tables:
        raise InputError(f"{name} has no row of headings with both 'number' and 'points'; add one above the cards.")
    if len(tables) > 1:
        raise InputError(f"{name} holds more than one table of cards; save the one you mean as a file of its own.")
    return tables[0].cards()


def _header_row(sheet: Sheet) -> int | None:
    for at, row in enumerate(sheet.rows):
        if len(row) > 1 and {"number", "points"} <= {spelling.COLUMN_OF.get(spelling.heading(c)) for c in row if c}:
            return at
    return None


class _Table:
    """The rows under a sheet's headings."""

    def __init__(self, sheet: Sheet, header: int) -> None:
        self.sheet, self.header = sheet, header
        self.headings = [cell.strip() for cell in sheet.rows[header]]
        self.columns: dict[str, int] = {}
        self._find_columns()

    def _find_columns(self) -> None:
        words = [spelling.heading(cell) for cell in self.headings]
        for index, word in enumerate(words):
            column = spelling.COLUMN_OF.get(word)
            if column is None or (word != column and column in words and self._is_aside(column, word)):
                continue
            if column in self.columns:
                other = self.headings[self.columns[column]]
                with self._at(self.header, index):
                    raise InputError(f"this and {shown(other)} could both be the {column}; rename or remove one.")
            self.columns[column] = index
        # Ignoring a misspelt optional column would silently give another deck.
        absent = [word for word, column in spelling.COLUMN_OF.items() if column not in self.columns and len(word) > 2]
        for index, word in enumerate(words):
            if word not in spelling.COLUMN_OF and (near := difflib.get_close_matches(word, absent, 1, 0.8)):
                with self._at(self.header, index):
                    raise InputError(f"unknown heading; did you mean {near[0]!r}? If not, rename the column 'notes'.")

            elif word not in spelling.COLUMN_OF:
                with self._at(self.header, index):
                    self._check_unneeded(index, word)

    def _check_unneeded(self, index: int, word: str) -> None:
        """An extra column is ignored, unless it looks like one that is missing."""
        cells = [spelling.plain(row[index]) for row in self.sheet.rows[self.header + 1 :] if index < len(row)]
        filled = [cell for cell in cells if cell not in spelling.NOTHING]
        if not filled or word in _NOTES:
            return
        if not self.columns.keys() & {"symbols", *SYMBOLS} and any(cell in spelling.SYMBOL_OF for cell in filled):
            raise InputError("this holds symbols; head it 'symbols', or 'notes' to have it ignored.")
        numbering = filled == [str(n) for n in range(1, max(5, len(filled)) + 1)]
        if "count" not in self.columns and all(cell.isdigit() for cell in filled) and not numbering:
            raise InputError("this could be the count; head it 'count', or 'notes' to have it ignored.")

    @staticmethod
    def _is_aside(column: str, word: str) -> bool:
        """Beside the proper heading, these are a row counter or a description."""
        return word in ("no", "nr", "#", "action", "actions", "effect", "effects") and column in ("number", "symbols")

    @contextmanager
    def _at(self, row: int, index: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            column = shown(self.headings[index]) if index < len(self.headings) and self.headings[index] else index + 1
            number = row + self.sheet.first_row
            where = f"row {number}" if number >= 0 else "headings"
            raise InputError(f"{self.sheet.name}, {where}, column {column}: {error}") from None

    def cards(self) -> tuple[Card, ...]:
        cards: list[Card] = []
        for at in range(self.header + 1, len(self.sheet.rows)):
            row = [cell.strip() for cell in self.sheet.rows[at]]
            if not any(row) or row == self.headings:
                continue
            for index in range(len(self.headings), len(row)):
                if row[index]:
                    with self._at(at, index):
                        raise InputError(f"{shown(row[index])} has no heading; quote any cell that holds a comma.")
            cells = {name: row[index] if index < len(row) else "" for name, index in self.columns.items()}
            card, count = self._card(at, cells), self._number(at, cells, "count", 0, MAX_CARDS)
            cards += [card] * count
            if len(cards) > MAX_CARDS:
                with self._at(at, self.columns.get("count", self.columns["number"])):
                    raise InputError(f"this takes the deck past {MAX_CARDS} cards, the limit.")
        return tuple(cards)

    def _card(self, at: int, cells: dict[str, str]) -> Card:
        number, points = self._number(at, cells, "number", 2, 12), self._number(at, cells, "points", 0, MAX_POINTS)
        with self._at(at, self.columns.get("symbols", 0)):
            symbols = spelling.read_symbols(cells.get("symbols", ""))
            check_card(make_card(number, points, symbols))
        for symbol in (name for name in SYMBOLS if name in cells):
            with self._at(at, self.columns[symbol]):
                word = spelling.plain(cells[symbol])
                if word in spelling.YES or spelling.SYMBOL_OF.get(word) == symbol:
                    symbols.append(symbol)
                elif word not in spelling.NO:
                    raise InputError(f"write yes or no, not {shown(cells[symbol])}.")
                elif word and symbol in symbols:
                    raise InputError(f"this says no, but the symbols include {symbol}; make them agree.")
                check_card(make_card(number, points, symbols))
        return make_card(number, points, symbols)

    def _number(self, at: int, cells: dict[str, str], column: str, low: int, high: int) -> int:
        if column not in cells:
            return 1  # only the count may lack a column
        with self._at(at, self.columns[column]):
            text = spelling.plain(cells[column])
            if not text:
                raise InputError(f"the cell is empty; give the {column}, a whole number from {low} to {high:,}.")
            if re.fullmatch(r"1[.,]000", text):
                raise InputError(f"{shown(text)} could be one or a thousand; write 1 or 1000.")
            match = re.fullmatch(r"\+?0*(\d{1,9})(?:[.,]0*)?", text, re.ASCII)
            if not match or not low <= int(match[1]) <= high:
                raise InputError(f"{column} must be a whole number from {low} to {high:,}, not {shown(cells[column])}.")
            return int(match[1])
