"""A deck, shown or written out."""

import csv
import io
from pathlib import Path

from dosrollos_sim.errors import InputError
from dosrollos_sim.files import write_new
from dosrollos_sim.game.cards import effects_in_words
from dosrollos_sim.game.deck import Deck, can_run_out, deck_rows
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.reading.deck_files import edition_text
from dosrollos_sim.report import text
from dosrollos_sim.words import in_words


def _rows(deck: Deck) -> list[list[object]]:
    rows = deck_rows(deck)
    return [[*rows[0]], *([*row.values()] for row in rows)]


def describe_deck(deck: Deck, rules: Rules) -> str:
    rows, target = [[text.printable(cell) for cell in row] for row in _rows(deck)], rules.target
    table = text.aligned(rows, [heading in ("symbols", "name") for heading in rows[0]])
    symbols = ", ".join(f"{count} {symbol}" for symbol, count in deck.symbol_counts.items())
    total, counts = sum(card.points for card in deck.cards), can_run_out(deck, rules)
    risk = (
        f"With {in_words(counts)} players, the cards can run out before "
        f"anyone has {target:,}; such games count as unfinished."
        if counts
        else f"At no player count can the cards run out before someone has {target:,}."
    )
    totals = f"{len(deck)} cards and {total:,} points, of which {deck.keepable_points:,} can be kept."
    lines = [f"Deck: {text.printable(deck.label)}", "", table, "", totals, f"Symbols: {symbols}.", risk]
    lines += [f"A card with {name} {effects_in_words(effects)}." for name, effects in deck.own_symbols]
    if deck.edition_rules is not None:
        lines.append(text.rules_in_words(rules))
    if deck.ignored_columns:
        lines.append(f"Ignored columns: {text.printable(', '.join(deck.ignored_columns))}.")
    return "\n".join(lines)


def deck_text(deck: Deck, delimiter: str = ",") -> str:
    lines = io.StringIO()
    csv.writer(lines, delimiter=delimiter, lineterminator="\n").writerows(
        map(text.spreadsheet_safe, row) for row in _rows(deck)
    )
    return lines.getvalue()


def write_deck(deck: Deck, path: Path, rules: Rules | None = None) -> None:
    kind = path.suffix.lower()
    if kind == ".toml":
        write_new(path, edition_text(deck, rules or Rules()))
    elif kind in (".csv", ".tsv"):
        write_new(path, deck_text(deck, "," if kind == ".csv" else "\t"))
    elif kind == ".xlsx":
        workbook = io.BytesIO()
        deck.to_frame().map(text.spreadsheet_safe).to_excel(workbook, sheet_name="deck", index=False)
        write_new(path, workbook.getvalue())
    else:
        raise InputError(f"a deck is written as .csv, .tsv, .xlsx or .toml, not as {path}.")
