"""Reads a deck from a shipped name, a file or a DataFrame."""

import logging
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Union

from dosrollos_sim.errors import InputError, shown, suggest
from dosrollos_sim.game.cards import symbols_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_lists import deck_in
from dosrollos_sim.reading.sheets import Sheet, readings, under_each_delimiter
from dosrollos_sim.reading.text_files import file_and_sheet

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("dosrollos_sim")
DeckLike = Union[Deck, str, os.PathLike, "pd.DataFrame", None]
SHIPPED_DECKS = ("stand-in", "face-value", "action-heavy")


def read_deck(source: DeckLike = None) -> Deck:
    """Reads a deck from a shipped deck's name, a CSV, TSV, xlsx or ods file, or a DataFrame. None is the stand-in."""
    if isinstance(source, Deck):
        return source
    if source is None:
        return _shipped(SHIPPED_DECKS[0])
    if isinstance(source, str) and source in SHIPPED_DECKS and not Path(source).is_file():
        return _shipped(source)
    if isinstance(source, str | os.PathLike):
        file, sheet = file_and_sheet(values.path(source, "deck"))
        path, ending = Path(file), "" if sheet is None else f"#{sheet}"
        if not os.path.exists(path):
            hint = "check the path." if path.suffix else suggest(str(source), SHIPPED_DECKS)
            raise InputError(f"no deck file or shipped deck is called {shown(str(source))}; {hint}")
        deck = replace(deck_in(readings(path, sheet), file, path.name + ending), source=f"{path.resolve()}{ending}")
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
