"""A column that a deck has no use for is ignored, unless that could silently give another deck."""

import logging
import re

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.game.cards import SYMBOLS
from dosrollos_sim.reading import spelling

log = logging.getLogger("dosrollos_sim")
_ALWAYS_IGNORED = ("notes", "note", "comment", "comments", "id", "year", "page")
_OR_NOTES = "or 'notes' to have it ignored."

Cards = list[tuple[int, set[str]]]  # each row's number and symbols


def holds_names(heading: str, cells: list[str], numbers: list[int]) -> bool:
    """Tells whether a column gives the special cards by their full names, and holds no other symbols."""
    titles = list(map(spelling.symbols_in_title, cells, numbers))
    in_full = any(title and " " in cell for cell, title in zip(cells, titles, strict=True))
    no_others = all(spelling.symbols_if_any(cell) <= title for cell, title in zip(cells, titles, strict=True))
    return in_full and no_others and spelling.heading(heading) not in _ALWAYS_IGNORED


def check_spare(heading: str, cells: list[str], cards: Cards, present: set[str]) -> None:
    """`present` holds the columns that were found."""
    word, cells = spelling.heading(heading), [spelling.plain(cell) for cell in cells]
    if word in _ALWAYS_IGNORED:
        return
    if near := spelling.misspelt_heading(word, present):
        raise InputError(f"unknown heading; did you mean {near!r}? If not, rename the column 'notes'.")
    if any(_adds_symbols(cell, *card) for cell, card in zip(cells, cards, strict=True)):
        raise InputError(f"this holds symbols; head it 'symbols', {_OR_NOTES}")
    in_deck = present.union(*(symbols for _, symbols in cards))
    for cell in cells:
        if told := spelling.symbols_mentioned(cell) - in_deck:
            cause = f"{shown(cell)} seems to mean {min(told)}, which no card has"
            if not present & {"symbols", *SYMBOLS}:
                raise InputError(f"{cause}; add a column 'symbols', or head this one 'notes' to have it ignored.")
            log.warning(f"The column {shown(heading)} is ignored, but {cause}; if so, put that under 'symbols'.")
            break
    if missing := _symbols_it_could_tick(cells, cards, present):
        raise InputError(f"these ticks could mark a symbol; head them {' or '.join(map(repr, missing))}, {_OR_NOTES}")
    if "count" not in present and _could_count(word, [cell for cell in cells if cell not in spelling.NOTHING]):
        raise InputError(f"this could be the count; head it 'count', {_OR_NOTES}")


def _adds_symbols(cell: str, number: int, symbols: set[str]) -> bool:
    return bool((spelling.symbols_if_any(cell) | spelling.symbols_in_title(cell, number)) - symbols)


def _symbols_it_could_tick(cells: list[str], cards: Cards, present: set[str]) -> list[str]:
    """Returns the symbols that the deck otherwise lacks, if some rows are ticked and some are not."""
    ticked = [number for cell, (number, _) in zip(cells, cards, strict=True) if cell not in spelling.NO]
    marks = set(cells) - spelling.NO
    is_tick = all(mark in spelling.YES or (len(mark) == 1 and not mark.isalnum()) for mark in marks)
    if not is_tick or len(ticked) in (0, len(cells)):
        return []
    seen = present.union(*(symbols for _, symbols in cards))
    return [name for name, symbol in SYMBOLS.items() if name not in seen and {symbol.only_on} in ({None}, set(ticked))]


def _could_count(word: str, filled: list[str]) -> bool:
    matches = [re.fullmatch(r"[x×]? ?(\d{1,3})(?:[.,]0+)? ?(?:[x×]|copies|copy|cards?|pcs)?", cell) for cell in filled]
    numbers = [int(match[1]) for match in matches if match]
    if not numbers or len(numbers) < len(filled):
        return False
    numbering = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return not (numbering and (len(numbers) >= 5 or spelling.column_of(word) == "number"))
