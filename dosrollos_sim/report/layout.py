"""The parts of a report, as plain data, which a study stores under these names so as to be shown again."""

from typing import Any

from msgspec import Struct, field


class Chart(Struct, frozen=True, kw_only=True):
    kind: str  # see charts.py
    x: str  # the column of names or positions
    y: str  # the column of values
    unit: str  # see text.py; empty if each panel has its own, in the column `unit`
    y_label: str = ""
    x_label: str = ""
    series: str | None = None
    panel: str | None = None
    reference: float | None = None  # where a dashed line is drawn; percentage points have one at 0
    same_scale: bool = True
    top: int | None = None  # how many rows to draw
    small: bool = False  # whether it is drawn to be read on a phone
    trifle: float = 0.0  # an axis spans a few of these at least; a column `trifle` gives each panel its own


class Section(Struct, frozen=True, kw_only=True):
    """Shows a plot, a table, text, or several of them."""

    name: str  # also the name of its plot
    title: str
    table: str = ""  # unless it has the section's name
    units: dict[str, str] = field(default_factory=dict)  # the columns of that table to show
    where: dict[str, Any] = field(default_factory=dict)  # the rows to use; a list allows any of its values
    turned: bool = False  # whether rows are shown as columns
    cells: list[list[str]] = field(default_factory=list)  # a table that is worded already, headings first
    lines: list[str] = field(default_factory=list)  # text to show as it is laid out
    note: str = ""
    chart: Chart | None = None
    folded: bool = False  # whether a page hides it until it is opened
    brief: bool = True  # whether a terminal shows it too
