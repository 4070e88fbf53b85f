"""Reads the list of cards in a sheet, and finds all that is wrong with it in one go."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple

from dosrollos_sim.errors import InputError, Problems, shown
from dosrollos_sim.game.cards import MAX_POINTS, NUMBERS, SYMBOLS, Card, OwnSymbol, check_card, make_card, symbols_of
from dosrollos_sim.game.deck import MAX_CARDS, Deck
from dosrollos_sim.reading import spelling
from dosrollos_sim.reading.sheets import Sheet
from dosrollos_sim.reading.spare_columns import check_spare, holds_names
from dosrollos_sim.words import FORMULA, in_words

_REQUIRED = ("number", "points")
_LIMITS = {"number": (2, 12), "points": (0, MAX_POINTS), "count": (0, MAX_CARDS)}
_TOTAL = re.compile(r"(grand )?(totals?|totales|sum|suma)( cards)?:?")
_SWALLOWED_ROW = re.compile(r"\n.*\d\s*[,;\t|]\s*\d.*[,;\t|]")


class _Entry(NamedTuple):
    row: int
    card: Card
    copies: int


def deck_in(sheets: list[Sheet], file: str, name: str, own: tuple[OwnSymbol, ...] = ()) -> Deck:
    found = [(sheet, at) for sheet in sheets if (at := _row_with(sheet, *_REQUIRED)) is not None]
    found = [(sheet, at) for sheet, at in found if not sheet.hidden] or found
    if len(found) > 1 and found[0][0].title:
        titles, example = in_words([shown(sheet.title) for sheet, _ in found]), f"{file}#{found[0][0].title}"
        raise InputError(f"{file} has cards on the sheets {titles}; choose one, as in {example!r}.")
    if len(found) > 1:
        raise InputError(f"{file} holds more than one table of cards; save the one you mean as a file of its own.")
    if found:
        return _CardList(*found[0], own).deck(name)
    for present, missing in (_REQUIRED, _REQUIRED[::-1]):
        for sheet in sheets:
            if (at := _row_with(sheet, present)) is not None:
                others = ", ".join(shown(cell.strip()) for cell in sheet.rows[at][:10] if cell.strip())
                raise InputError(f"{sheet.name} lacks the heading {missing!r}; rename one of {others}, or add it.")
    raise InputError(f"{file} has no row of headings with both 'number' and 'points'; add one above the cards.")


def _row_with(sheet: Sheet, *columns: str) -> int | None:
    for at, row in enumerate(sheet.rows):
        if len(row) > 1 and set(columns) <= {spelling.column_of(spelling.heading(cell)) for cell in row if cell}:
            return at
    return None


class _CardList:
    """Reads the rows under a sheet's headings."""

    def __init__(self, sheet: Sheet, header: int, own: tuple[OwnSymbol, ...]) -> None:
        self._sheet, self._header, self._own = sheet, header, own
        self._own_by_heading = {spelling.heading(symbol.name): symbol.name for symbol in own}
        self._symbols_known = {*SYMBOLS, *self._own_by_heading.values()}
        self._rows = [[cell.strip() for cell in row] for row in sheet.rows]
        self._headings = self._rows[header]
        self._problems: list[tuple[int, str]] = []
        self._columns: dict[str, int] = {}
        self._symbol_columns: list[int] = []
        self._spare_columns: list[int] = []
        self._find_columns()
        self._fill_merged_cells()
        self._find_names()

    @contextmanager
    def _at(self, row: int, index: int) -> Iterator[None]:
        """Notes a problem with its place, and goes on."""
        try:
            yield
        except InputError as error:
            column = shown(heading) if (heading := self._cell(self._header, index)) else index + 1
            number = row + self._sheet.first_row
            where = f"row {number}" if number >= 0 else "headings"
            self._problems.append((row, f"{self._sheet.name}, {where}, column {column}: {error}"))

    def _cell(self, row: int, index: int | None) -> str:
        return self._rows[row][index] if index is not None and index < len(self._rows[row]) else ""

    def _find_columns(self) -> None:
        words = [spelling.heading(cell) for cell in self._headings]
        for index, word in enumerate(words):
            column = self._own_by_heading.get(word) or spelling.column_of(word)
            if column is None and self._holds_own_symbols(index):
                self._symbol_columns.append(index)
            elif column is None or _is_aside(word, words) or (column == "name" and column in self._columns):
                self._spare_columns.append(index)
            elif column == "symbols":
                self._symbol_columns.append(index)
            elif column in SYMBOLS and word != column and not self._holds_ticks(index):
                self._spare_columns.append(index)  # such as a description under 'return'
            elif self._columns.setdefault(column, index) != index:
                other = self._headings[self._columns[column]]
                with self._at(self._header, index):
                    raise InputError(f"this and {shown(other)} could both be the {column}; rename or remove one.")

    def _find_names(self) -> None:
        """Under any heading, a column that names the special cards holds the cards' names."""
        rows = range(self._header + 1, len(self._rows))
        numbers = [_whole(self._cell(row, self._columns["number"])) or 0 for row in rows]
        if "name" not in self._columns:
            for index in self._spare_columns:
                if holds_names(self._headings[index], [self._cell(row, index) for row in rows], numbers):
                    self._columns["name"] = index
                    self._spare_columns.remove(index)
                    return

    def _is_blank(self, row: int) -> bool:
        """A formula that is filled down past the last card leaves rows of zeros."""
        filled = {index: cell for index, cell in enumerate(self._rows[row]) if cell}
        return self._columns["number"] not in filled and all(_whole(cell.rstrip(" %")) == 0 for cell in filled.values())

    def _holds_own_symbols(self, index: int) -> bool:
        """Tells whether a column with an unknown heading has nothing but symbols, and some of the edition's."""
        cells = [self._cell(row, index) for row in range(self._header + 1, len(self._rows))]
        found = [
            spelling.symbols_if_any(cell, self._own) for cell in cells if spelling.plain(cell) not in spelling.NOTHING
        ]
        return all(found) and bool(set().union(*found) - SYMBOLS.keys())

    def _holds_ticks(self, index: int) -> bool:
        cells = (self._cell(row, index) for row in range(self._header + 1, len(self._rows)))
        return any(spelling.plain(cell) in spelling.YES or spelling.symbols_if_any(cell) for cell in cells)

    def _fill_merged_cells(self) -> None:
        """A cell merged over several rows counts for each. A count does not: it could be each row's, or their sum."""
        for rows, columns in self._sheet.merged:
            if rows[0] > self._header and rows[0] < len(self._rows) and columns[0] != self._columns.get("count"):
                for row in self._rows[rows[0] + 1 : rows[-1] + 1]:
                    if any(row):
                        row += [""] * (columns[0] + 1 - len(row))
                        row[columns[0]] = self._cell(rows[0], columns[0])

    def deck(self, name: str) -> Deck:
        entries, totals = [], []
        for row in range(self._header + 1, len(self._rows)):
            if self._is_blank(row) or self._rows[row] == self._headings:
                continue
            if self._total_label(row) is not None:
                totals.append(row)
            elif entry := self._entry(row):
                entries.append(entry)
        self._check_spare_columns(entries)
        if not self._problems:  # with a row unread, any sum would be wrong
            self._check_sums(entries, totals)
        Problems(problem for _, problem in sorted(self._problems, key=lambda problem: problem[0])).raise_if_any()
        names: dict[Card, dict[str, None]] = {}
        for row, card, copies in entries:
            if copies and (card_name := " ".join(self._cell(row, self._columns.get("name")).split())):
                guarded = card_name.startswith("'") and FORMULA.match(card_name)  # as we write one
                names.setdefault(card, {})[card_name[1:] if guarded else card_name] = None
        used = (n for n in self._spare_columns if self._headings[n] or any(self._cell(e.row, n) for e in entries))
        return Deck(
            tuple(entry.card for entry in entries for _ in range(entry.copies)),
            name,
            card_names={card: " / ".join(several) for card, several in names.items()},
            ignored_columns=tuple(self._headings[index] or f"column {index + 1}" for index in used),
        )

    def _entry(self, row: int) -> _Entry | None:
        known = len(self._problems)
        for index, cell in enumerate(self._sheet.rows[row]):
            with self._at(row, index):
                if _SWALLOWED_ROW.search(cell):
                    raise InputError("a quotation mark here swallows the next row; write out what a ditto mark means.")
                if cell.strip() and index >= len(self._headings):
                    raise InputError(f"{shown(cell)} has no heading; quote any cell that holds a comma.")
        if len(self._problems) > known:
            return None  # its cells are out of step with the headings
        number, points, copies = (self._number(row, column) for column in _LIMITS)
        symbols = self._symbols(row, number)
        if number is None or points is None or copies is None:
            return None
        return _Entry(row, make_card(number, points, symbols, self._own), copies)

    def _number(self, row: int, column: str) -> int | None:
        if column not in self._columns:
            return 1  # only the count may lack a column
        cell, (low, high) = self._cell(row, self._columns[column]), _LIMITS[column]
        with self._at(row, self._columns[column]):
            if not spelling.plain(cell):
                raise InputError(f"the cell is empty; give the {column}, a whole number from {low} to {high:,}.")
            if re.fullmatch(r"1[.,]000", spelling.plain(cell)):
                raise InputError(f"{shown(cell)} could be one or a thousand; write 1 or 1000.")
            number = _whole(cell)
            if number is None or not low <= number <= high:
                raise InputError(f"{column} must be a whole number from {low} to {high:,}, not {shown(cell)}.")
            return number
        return None

    def _symbols(self, row: int, number: int | None) -> set[str]:
        name = self._cell(row, self._columns.get("name"))
        symbols = spelling.symbols_in_title(name, number or 0)

        def add(found: list[str]) -> None:
            if number:
                check_card(make_card(number, 0, found))
            symbols.update(found)

        for index in self._symbol_columns:
            with self._at(row, index):
                add(spelling.read_symbols(self._cell(row, index), self._own))
        for symbol in (column for column in self._columns if column in self._symbols_known):
            cell = self._cell(row, self._columns[symbol])
            with self._at(row, self._columns[symbol]):
                if spelling.plain(cell) in spelling.YES or spelling.symbols_if_any(cell, self._own) == {symbol}:
                    add([symbol])
                elif spelling.plain(cell) not in spelling.NO:
                    raise InputError(f"write yes or no, not {shown(cell)}.")
                elif cell and symbol in symbols:
                    raise InputError(f"this says no, but the row also gives {symbol}; make them agree.")
        # A name such as 'Bolt' or 'La Dama (hand)' may be meant as a symbol, unless the file has a place for those.
        hints = re.findall(r"\((.*?)\)", name)
        if not self._symbol_columns and not self._columns.keys() & SYMBOLS.keys():
            is_picture = re.search(r"\.(svg|png|jpe?g|webp)$", name, re.I)
            hints += spelling.symbols_mentioned(name) if is_picture else [name]
        if lacking := set().union(*(spelling.symbols_if_any(hint, self._own) for hint in hints)) - symbols:
            with self._at(row, self._columns["name"]):
                raise InputError(f"the name suggests {min(lacking)}; put that under 'symbols', or change the name.")
        return symbols

    def _check_spare_columns(self, entries: list[_Entry]) -> None:
        present = {*self._columns, *(["symbols"] if self._symbol_columns else [])}
        cards = [(entry.card.number, set(symbols_of(entry.card))) for entry in entries]
        for index in self._spare_columns:
            with self._at(self._header, index):
                check_spare(self._headings[index], [self._cell(entry.row, index) for entry in entries], cards, present)

    def _total_label(self, row: int) -> int | None:
        label = next((n for n, cell in enumerate(self._rows[row]) if _TOTAL.fullmatch(spelling.plain(cell))), None)
        if label is None:
            return None
        *above, own = (_whole(self._cell(n, self._columns["number"])) or 0 for n in range(self._header, row + 1))
        sums_the_numbers = own == sum(above) and own not in above
        return label if own not in NUMBERS or sums_the_numbers else None  # a card may be called Total

    def _check_sums(self, entries: list[_Entry], totals: list[int]) -> None:
        cards = 0
        for entry in entries:
            cards += entry.copies
            if cards > MAX_CARDS:
                with self._at(entry.row, self._columns.get("count", self._columns["number"])):
                    raise InputError(f"this takes the deck past {MAX_CARDS} cards, the limit.")
                return
        points = sum(entry.card.points * entry.copies for entry in entries)
        right = {"count": [cards], "points": [points, sum(entry.card.points for entry in entries)]}
        for row in totals:
            label = self._total_label(row) or 0
            for column, sums in right.items():
                cell = self._cell(row, self._columns.get(column))
                with self._at(row, label):
                    if re.search(r"\d", cell) and not {_whole(cell), _whole(re.sub(r"\D", "", cell))} & set(sums):
                        raise InputError(
                            f"{shown(self._rows[row][label])} gives {shown(cell)} for the {column}, but the rows add "
                            f"up to {sums[0]:,}; correct one or the other."
                        )


def _is_aside(word: str, words: list[str]) -> bool:
    """Beside a proper heading, these are a row counter or a description."""
    column = spelling.column_of(word)
    asides = {"number": ("no", "nr", "#"), "symbols": ("action", "actions", "effect", "effects")}.get(column or "", ())
    return word in asides and any(spelling.column_of(other) == column and other not in asides for other in words)


def _whole(cell: str) -> int | None:
    """A spreadsheet may show 12 as 12.0, 12,00 or 1.2E+01."""
    text = spelling.plain(cell)
    if re.fullmatch(r"\d([.,]\d{1,15})?e[+-]?0*\d", text, re.ASCII):
        text = f"{Decimal(text.replace(',', '.')):f}"
    match = re.fullmatch(r"\+?0*(\d{1,9})(?:[.,]0*)?", text, re.ASCII)
    return int(match[1]) if match else None
