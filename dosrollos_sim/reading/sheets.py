"""Turns a CSV, TSV or xlsx file, as people save them, into rows of text."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from dosrollos_sim.errors import InputError
from dosrollos_sim.reading.text_files import decode, read_bytes

_MAX_UNZIPPED = 20_000_000
_MAX_CELLS = 3_000_000


class Sheet(NamedTuple):
    name: str  # as errors should name it
    rows: list[list[str]]
    first_row: int = 1
    merged: tuple[tuple[range, range], ...] = ()  # the rows and columns of each merged cell


def readings(path: Path) -> list[Sheet]:
    """Returns every way to read the file: a workbook's sheets, or the text under each delimiter."""
    data = read_bytes(path, "a deck")
    if data.startswith(b"PK\x03\x04"):
        return _workbook(path, data)
    text = decode(data.rstrip(b"\x1a"))
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text or xlsx file; save it as CSV or xlsx.")
    return under_each_delimiter(text, path)


def under_each_delimiter(text: str, path: Path) -> list[Sheet]:
    sheets, trouble = [], ""
    for delimiter in ",;\t|":
        # Spaces between a closing quote and its delimiter are harmless, but strict reading refuses them.
        tidy = re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text)
        reader = csv.reader(io.StringIO(tidy, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True)
        rows: list[list[str]] = []
        try:
            rows.extend(reader)
        except csv.Error:
            if delimiter in text:
                trouble = f"{path}, row {len(rows) + 1}: a quotation mark is out of place or never closed; remove it."
        else:
            sheets.append(Sheet(str(path), rows))
    if trouble and not any(len(row) > 1 for sheet in sheets for row in sheet.rows):
        raise InputError(trouble)
    return sheets


def _workbook(path: Path, data: bytes) -> list[Sheet]:
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(item.file_size for item in archive.infolist()) > _MAX_UNZIPPED:
            raise InputError(f"{path} unpacks to far too much for a deck; copy the cards to a new workbook.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            books = [openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)]
            values, formulas = ([_cells(sheet, path) for sheet in book.worksheets] for book in books)
            merged = {}
            if any(b"mergeCell " in archive.read(name) for name in archive.namelist()):
                # The quick way of reading does not tell of merged cells.
                merged = {sheet.title: _merged(sheet) for sheet in openpyxl.load_workbook(io.BytesIO(data)).worksheets}
    except InputError:
        raise
    except Exception:  # openpyxl has no common error for a damaged workbook
        raise InputError(f"{path} is not a readable xlsx workbook; save it again as xlsx or CSV.") from None
    sheets = []
    for sheet, value_rows, formula_rows in zip(books[0].worksheets, values, formulas, strict=True):
        # A formula that was never calculated shows as itself, so that it is refused rather than read as blank.
        rows = [
            [(formula or "") if value is None else value for value, formula in itertools.zip_longest(*pair)]
            for pair in zip(value_rows, formula_rows, strict=True)
        ]
        sheets.append(Sheet(f"{path}, sheet {sheet.title!r}", rows, merged=merged.get(sheet.title, ())))
    return sheets


def _merged(sheet: Any) -> tuple[tuple[range, range], ...]:
    areas = sheet.merged_cells.ranges
    return tuple((range(area.min_row - 1, area.max_row), range(area.min_col - 1, area.max_col)) for area in areas)


def _cells(sheet: Any, path: Path) -> list[list[str | None]]:
    sheet.reset_dimensions()
    rows, cells = [], 0
    for row in sheet.iter_rows():
        cells += len(row) + 1
        if cells > _MAX_CELLS:
            raise InputError(f"{path} has far too many cells for a deck; copy the cards to a new workbook.")
        rows.append(
            [("" if cell.data_type == "str" else None) if cell.value is None else str(cell.value) for cell in row]
        )
    return rows
