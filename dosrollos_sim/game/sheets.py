"""Turns a CSV, TSV or xlsx file, as people save them, into rows of text."""

import codecs
import csv
import io
import itertools
import re
import warnings
import zipfile
from pathlib import Path
from typing import NamedTuple

from dosrollos_sim.errors import InputError

MAX_BYTES = 2_000_000
_MAX_UNZIPPED = 20_000_000
_MAX_CELLS = 3_000_000


class Sheet(NamedTuple):
    name: str  # as errors should name it
    rows: list[list[str]]
    first_row: int = 1


def read_bytes(path: Path, what: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, far too large for {what}; is it the right file?")
    return data


def decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    even, odd = data[::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 4:  # UTF-16 without its mark: every other byte is zero
        return data.decode("utf-16-le" if odd > even else "utf-16-be", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def readings(path: Path) -> list[Sheet]:
    """Every way to read the file: a workbook's sheets, or the text under each delimiter."""
    data = read_bytes(path, "a deck")
    if data.startswith(b"PK\x03\x04"):
        return _workbook(path, data)
    text = decode(data).rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{path} is not a text or xlsx file; save it as CSV or xlsx.")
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
        if sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MAX_UNZIPPED:
            raise InputError(f"{path} unpacks to far too much for a deck; copy the cards to a new workbook.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            books = [openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)]
            values, formulas = ([_cells(sheet, path) for sheet in book.worksheets] for book in books)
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
        sheets.append(Sheet(f"{path}, sheet {sheet.title!r}", rows))
    return sheets


def _cells(sheet: object, path: Path) -> list[list[str | None]]:
    sheet.reset_dimensions()  # type: ignore[attr-defined]
    rows, cells = [], 0
    for row in sheet.iter_rows():  # type: ignore[attr-defined]
        cells += len(row) + 1
        if cells > _MAX_CELLS:
            raise InputError(f"{path} has far too many cells for a deck; copy the cards to a new workbook.")
        rows.append(
            [("" if cell.data_type == "str" else None) if cell.value is None else str(cell.value) for cell in row]
        )
    return rows
