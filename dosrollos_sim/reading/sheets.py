"""Turns a CSV, TSV, xlsx or ods file, as people save them, into rows of text."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from dosrollos_sim.errors import InputError
from dosrollos_sim.reading.text_files import decode, read_bytes
from dosrollos_sim.reading.values import one_of
from dosrollos_sim.threads import without_warnings

_MAX_UNZIPPED = 20_000_000
_MAX_CELLS = 3_000_000
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_EMPTY_VALUE = re.compile(rb'office:string-value=""|calcext:value-type="error"')


class Sheet(NamedTuple):
    name: str  # as errors should name it
    rows: list[list[str]]
    first_row: int = 1
    merged: tuple[tuple[range, range], ...] = ()  # the rows and columns of each merged cell
    title: str = ""  # in a workbook
    hidden: bool = False


def readings(path: Path, sheet: str | None = None) -> list[Sheet]:
    """Returns a workbook's sheets or the one named, or else the text under each delimiter."""
    data = read_bytes(path, "a deck")
    if data.startswith(b"PK\x03\x04"):
        sheets = _workbook(path, data)
        if sheet is not None:
            return [sheets[one_of(sheet, "sheet", sheets)]]
        return list(sheets.values())
    text = decode(data.rstrip(b"\x1a"))
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text, xlsx or ods file; save it as one of those.")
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


def _workbook(path: Path, data: bytes) -> dict[str, Sheet]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(item.file_size for item in archive.infolist()) > _MAX_UNZIPPED:
            raise InputError(f"{path} unpacks to far too much for a deck; copy the cards to a new workbook.")
        with without_warnings():
            sheets = list((_ods if "content.xml" in archive.namelist() else _xlsx)(path, data, archive))
    except InputError:
        raise
    except Exception:  # neither library has a common error for a damaged workbook
        raise InputError(f"{path} is not a readable xlsx or ods workbook; save it again, or as CSV.") from None
    for sheet in sheets:  # unlike in a text file, a cell under no heading cannot come of a stray comma
        width = max(map(len, sheet.rows), default=0)
        if width * len(sheet.rows) <= _MAX_CELLS:
            sheet.rows[:] = [row + [""] * (width - len(row)) for row in sheet.rows]
    return {sheet.title: sheet._replace(name=f"{path}, sheet {sheet.title!r}") for sheet in sheets}


def _ods(path: Path, data: bytes, archive: zipfile.ZipFile) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    content = archive.read("content.xml")
    if re.search(rb'number-rows-spanned="(?!1")', content):  # calamine would read them as blank
        raise InputError(f"{path} has cells merged over several rows; unmerge them, or save it as xlsx.")
    if _cells_spanned(content) > _MAX_CELLS:  # calamine would make room for them all
        raise InputError(f"{path} has a cell far from the rest; clear it, or copy the cards to a new workbook.")
    # An error's value is empty. Without that value, calamine reads what the cell shows, such as #N/A.
    with zipfile.ZipFile(shown := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, _EMPTY_VALUE.sub(b"", content) if name == "content.xml" else archive.read(name))
    book = CalamineWorkbook.from_filelike(io.BytesIO(shown.getvalue()))
    for about in book.sheets_metadata:
        cells = book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
        rows = [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in cells]
        yield Sheet("", rows, title=about.name, hidden=about.visible != SheetVisibleEnum.Visible)


def _cells_spanned(content: bytes) -> int:
    """Returns a bound on the cells of an ods file up to each sheet's last one with a value."""
    cells = 0
    for sheet in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
        rows = height = width = 0
        for row in sheet.iter(f"{_TABLE}table-row"):
            rows, columns = rows + int(row.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in row:
                columns += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if len(cell) or any(name.endswith("value-type") for name in cell.attrib):
                    height, width = rows, max(width, columns)
        cells += height * max(width, 10)  # a row costs about as much as ten cells
    return cells


def _xlsx(path: Path, data: bytes, archive: zipfile.ZipFile) -> Iterator[Sheet]:
    """Unlike calamine, openpyxl tells a formula that was never calculated from an empty cell."""
    import openpyxl

    books = [openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)]
    values, formulas = ([_cells(sheet, path) for sheet in book.worksheets] for book in books)
    merged = {}
    if any(b"mergeCell " in archive.read(name) for name in archive.namelist()):
        # The quick way of reading does not tell of merged cells.
        merged = {sheet.title: _merged(sheet) for sheet in openpyxl.load_workbook(io.BytesIO(data)).worksheets}
    for sheet, value_rows, formula_rows in zip(books[0].worksheets, values, formulas, strict=True):
        # Such a formula shows as itself, so that it is refused rather than read as blank.
        rows = [
            [(formula or "") if value is None else value for value, formula in itertools.zip_longest(*pair)]
            for pair in zip(value_rows, formula_rows, strict=True)
        ]
        yield Sheet("", rows, 1, merged.get(sheet.title, ()), sheet.title, sheet.sheet_state != "visible")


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
