"""Numbers and tables as people read them. Rates are fractions everywhere else, and percentages only here."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules, describe_changes

if TYPE_CHECKING:
    import pandas as pd

SCALES = {"rate": 100, "points": 100}
NONE_FINISHED = "No game finished, so nobody is ahead; raise max_rolls, lower the target or use a richer deck."


def printable(text: object) -> str:
    """A name cannot move the cursor, break a line or reorder one."""
    return "".join(repr(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c for c in str(text))


def decimals(*values: float) -> int:
    """Two, or up to four where an interval is so narrow that two would hide it."""
    width = max(values) - min(values) if len(values) > 1 else math.inf
    return 2 if not 0 < width < 0.02 else 3 if width >= 0.002 else 4


def number(value: Any, unit: str, places: int = 2) -> str:
    """Units: rate (a percentage), points (a signed gap between rates), number, change (signed), count, text."""
    if value is None or value != value:
        return "n/a"
    if unit == "text" or isinstance(value, str):
        return printable(value)
    if unit == "count":
        return f"{round(value):,}"
    value = round(value * SCALES.get(unit, 1), places) + 0.0
    return f"{value:{'+' * (unit in ('points', 'change'))},.{places}f}" + "%" * (unit == "rate")


def with_interval(estimate: Sequence[float], unit: str) -> str:
    value, low, high = estimate[:3]
    if low != low:
        return number(value, unit)
    places = decimals(low * SCALES.get(unit, 1), high * SCALES.get(unit, 1))
    ends = (number(end, unit, places).rstrip("%") for end in (low, high))
    return f"{number(value, unit, places)} ({' to '.join(ends)})"


def points(estimate: Sequence[float]) -> str:
    """Such as '0.12 points (95% interval 0.09 to 0.15)'."""
    value, low, high = (100 * part for part in estimate[:3])
    places = decimals(low, high)
    return f"{value:.{places}f} points (95% interval {low:.{places}f} to {high:.{places}f})"


def plural(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def in_words(names: Sequence[object], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(map(str, names[:-1])), str(names[-1])]))


def conditions(decks: Sequence[Deck], rules: Rules | None, seed: int) -> str:
    changes = f" Rules: {describe_changes(rules) or 'default'}." if rules else ""
    if len(decks) > 1 and all(deck.stand_in for deck in decks):
        names = f"{in_words([deck.name for deck in decks])} (all stand-ins, not the published cards)"
    else:
        names = "; ".join(deck.label for deck in decks)
    return f"Deck{'s' * (len(decks) > 1)}: {names}.{changes} Seed: {seed}."


def interval_columns(frame: "pd.DataFrame", column: str) -> list[str]:
    """The column and, if it has them, the two that hold its interval."""
    ends = ["ci_low", "ci_high"] if column == "win_rate" and "ci_low" in frame else [f"{column}_low", f"{column}_high"]
    return [column, *ends] if ends[0] in frame else [column]


def cells(frame: "pd.DataFrame", units: Mapping[str, str]) -> list[list[str]]:
    """The columns named in `units`, as rows of text under a row of headings."""
    columns = []
    for name, unit in units.items():
        values = frame[interval_columns(frame, name)].to_numpy(object).tolist()
        texts = [with_interval(value, unit) if len(value) > 1 else number(value[0], unit) for value in values]
        columns.append([printable(name).replace("_", " ") + ", points" * (unit == "points"), *texts])
    return [list(row) for row in zip(*columns, strict=True)]


def aligned(rows: Sequence[Sequence[str]], left: Sequence[bool]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            cell.ljust(w) if is_left else cell.rjust(w) for cell, w, is_left in zip(row, widths, left, strict=True)
        )
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def table_text(frame: "pd.DataFrame", units: Mapping[str, str]) -> str:
    return aligned(cells(frame, units), [unit == "text" for unit in units.values()])


def spreadsheet_safe(text: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return "'" + text if isinstance(text, str) and text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(frame: "pd.DataFrame") -> str:
    flat = frame.reset_index() if frame.index.name else frame.copy()
    for name in flat.columns[[dtype.kind == "O" for dtype in flat.dtypes]]:
        flat[name] = [spreadsheet_safe(value) for value in flat[name]]
    return flat.rename(columns=spreadsheet_safe).to_csv(index=False, lineterminator="\n")
