"""A deck, shown or written out."""

import csv
import io
from pathlib import Path

from dosrollos_sim.errors import InputError
from dosrollos_sim.files import write_new
from dosrollos_sim.game.cards import SYMBOLS
from dosrollos_sim.game.deck import Deck, can_run_out, deck_rows
from dosrollos_sim.report import text


def _rows(deck: Deck) -> list[list[object]]:
    rows = deck_rows(deck)
    return [[*rows[0]], *([*row.values()] for row in rows)]


def describe_deck(deck: Deck, target: int) -> str:
    table = text.aligned([[str(cell) for cell in row] for row in _rows(deck)], [False, False, True, False])
    symbols = ", ".join(f"{sum(getattr(card, symbol) for card in deck.cards)} {symbol}" for symbol in SYMBOLS)
    total, counts = sum(card.points for card in deck.cards), can_run_out(deck, target)
    risk = (
        f"With {text.in_words(counts)} players, the cards can run out before "
        f"anyone has {target:,}; such games count as unfinished."
        if counts
        else f"At no player count can the cards run out before someone has {target:,}."
    )
    totals = f"{len(deck)} cards and {total:,} points, of which {deck.keepable_points:,} can be kept."
    return f"Deck: {text.printable(deck.label)}\n\n{table}\n\n{totals}\nSymbols: {symbols}.\n{risk}"


def write_deck(deck: Deck, path: Path) -> None:
    kind = path.suffix.lower()
    if kind in (".csv", ".tsv"):
        lines = io.StringIO()
        csv.writer(lines, delimiter="," if kind == ".csv" else "\t", lineterminator="\n").writerows(_rows(deck))
        write_new(path, lines.getvalue())
    elif kind == ".xlsx":
        workbook = io.BytesIO()
        deck.to_frame().to_excel(workbook, sheet_name="deck", index=False)
        write_new(path, workbook.getvalue())
    else:
        raise InputError(f"a deck is written as .csv, .tsv or .xlsx, not as {path}.")
