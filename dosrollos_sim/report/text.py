"""Numbers and tables as people read them. Rates are fractions everywhere else, and percentages only here."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules, spell_changes
from dosrollos_sim.words import FORMULA, in_words

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
_JOINER = re.compile("[\u200c\u200d\U000e0020-\U000e007f]")
SCALES = {"rate": 100, "pp": 100}
LUCK_CANCELLED = "Luck is cancelled: each game's measured luck is taken off, so rates are sharper than wins ÷ games."
NONE_FINISHED = "No game finished, so nobody is ahead; raise max_rolls, lower the target or use a richer deck."


def printable(text: object) -> str:
    """A name cannot move the cursor, break a line or reorder one. The marks that join letters or emoji stay."""
    if str(text).isprintable():
        return str(text)
    return "".join(
        repr(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") and not _JOINER.match(c) else c
        for c in str(text)
    )


def _places(figures: Sequence[float], unit: str, least: int) -> int:
    """Returns enough places that no figure is rounded to zero or to 100%, which would say more than it does."""
    limits = (0, 100) if unit == "rate" else (0,)
    inexact = [x for x in figures if math.isfinite(x) and all(abs(x - limit) > 1e-11 for limit in limits)]
    return next((n for n in range(least, 11) if not any(round(x, n) in limits for x in inexact)), 11)


def _spell(figure: float, unit: str, places: int) -> str:
    if not math.isfinite(figure):
        return "any"
    return format(round(float(figure), places) + 0.0, f"{'+' if unit in ('pp', 'change') else ''},.{places}f")


def number(value: Any, unit: str, places: int = 2) -> str:
    """The unit is rate (a percentage), pp (a signed gap between rates), number, change (signed), count or text."""
    if value is None or value != value:
        return "n/a"
    if unit == "text" or isinstance(value, str):
        return printable(value)
    if unit == "count":
        return f"{round(value):,}"
    figure = value * SCALES.get(unit, 1)
    return _spell(figure, unit, _places([figure], unit, places)) + ("%" if unit == "rate" else "")


def _figures(estimate: Sequence[float], unit: str) -> list[str]:
    """Returns the value and the ends of its interval, to two places, or to more where two would mislead."""
    figures = [math.inf if part != part else part * SCALES.get(unit, 1) for part in estimate[:3]]
    _, low, high = figures
    whole = unit in ("count", "change") and all(math.isinf(figure) or figure == round(figure) for figure in figures)
    least = 0 if whole or unit == "count" else 2 if not 0 < high - low < 0.02 else 3 if high - low >= 0.002 else 4
    # An interval that holds zero may well be shown to touch it; one that does not, must not.
    telling = figures if low > 0 or high < 0 else [figures[0]] if unit == "rate" else []
    return [_spell(figure, unit, _places(telling, unit, least)) for figure in figures]


def with_interval(estimate: Sequence[float], unit: str) -> str:
    if estimate[0] is None or estimate[0] != estimate[0]:
        return "n/a"
    value, low, high = _figures([math.nan if part is None else part for part in estimate], unit)
    return f"{value}{'%' if unit == 'rate' else ''} ({low} to {high})"


def percentage_points(estimate: Sequence[float]) -> str:
    """Returns words such as '0.12 percentage points (95% interval 0.09 to 0.15)'."""
    value, low, high = (figure.removeprefix("+") for figure in _figures(estimate, "pp"))
    return f"{value} percentage points (95% interval {low} to {high})"


def at_most(gap: float) -> str:
    """Returns a bound, in percentage points, rounded up."""
    places = _places([100 * gap], "pp", 2)
    return f"{math.ceil(100 * gap * 10**places - 1e-6) / 10**places:.{places}f} percentage points"


def is_figure(cell: str) -> bool:
    return bool(re.fullmatch(r"([+-]?[\d,.]+%?( \(.*\))?|n/a|)", cell))


def rules_in_words(rules: Rules) -> str:
    words = f"Rules: {', '.join(spell_changes(rules, house=False)) or 'default'}."
    house = spell_changes(rules, house=True)
    return f"{words} House rules: {', '.join(house)}." if house else words


def conditions(decks: Sequence[Deck], rules: Rules | None, seed: int, targets: Mapping[int, int] | None = None) -> str:
    if len(decks) > 1 and all(deck.stand_in for deck in decks):
        names = f"{in_words([deck.name for deck in decks])} (all stand-ins, not the published cards)"
    else:
        names = "; ".join(deck.label for deck in decks)
    parts = [f"{'Decks' if len(decks) > 1 else 'Deck'}: {names}."]
    if rules:
        parts.append(rules_in_words(rules))
    if targets:
        parts.append(f"Target: {in_words([f'{target} with {size} players' for size, target in targets.items()])}.")
    return " ".join([*parts, f"Seed: {seed}."])


def flat(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Returns the frame with any named index as a column."""
    return frame.reset_index() if frame.index.name else frame


def interval_columns(frame: "pd.DataFrame", column: str) -> list[str]:
    """Returns the column and, if it has them, the two that hold its interval."""
    ends = ["ci_low", "ci_high"] if column == "win_rate" and "ci_low" in frame else [f"{column}_low", f"{column}_high"]
    return [column, *ends] if ends[0] in frame else [column]


def estimate_in(row: "pd.Series", column: str) -> tuple[float, float, float]:
    return row[column], row[f"{column}_low"], row[f"{column}_high"]


def cells(frame: "pd.DataFrame", units: Mapping[str, str]) -> list[list[str]]:
    """Returns the columns named in `units`, as rows of text under a row of headings."""
    columns = []
    for name, unit in units.items():
        values = frame[interval_columns(frame, name)].to_numpy(object).tolist()
        texts = [with_interval(value, unit) if len(value) > 1 else number(value[0], unit) for value in values]
        columns.append([printable(name).replace("_", " ") + (", pp" if unit == "pp" else ""), *texts])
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


def spreadsheet_safe(text: T) -> T | str:
    """Spells out escape characters. A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    if not isinstance(text, str):
        return text
    safe = "\n".join(map(printable, text.split("\n")))
    return "'" + safe if FORMULA.match(safe) else safe


def for_files(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Returns a flat copy. pandas turns whole numbers with gaps among them into fractions, so they are turned back."""
    frame = flat(frame).copy()
    for name in frame.select_dtypes(float):
        known = frame[name].dropna()
        if 0 < len(known) < len(frame) and known.any() and (known % 1 == 0).all():
            frame[name] = frame[name].astype("Int64")
    return frame


def csv_text(frame: "pd.DataFrame") -> str:
    frame = for_files(frame)
    for name in frame.columns[[dtype.kind == "O" for dtype in frame.dtypes]]:
        frame[name] = [spreadsheet_safe(value) for value in frame[name]]
    return frame.rename(columns=spreadsheet_safe).to_csv(index=False, lineterminator="\n")


EDGE_AXIS = "edge over the fair rate, in percentage points"
