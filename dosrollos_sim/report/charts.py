"""Plots. A chart is described as plain data, so that a stored study can draw it again."""

import math
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colors, rcParams
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from msgspec.structs import replace

from dosrollos_sim.report.figures import find_fonts, new_figure, panels_in
from dosrollos_sim.report.layout import Chart
from dosrollos_sim.report.text import SCALES, interval_columns, number, printable, with_interval

# Okabe and Ito's colours, which colour-blind readers can tell apart, with grey in place of black for dark styles.
# Past eight series, colours come again with other markers and dashes.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#999999", "#B8A800")
MARKERS = "osD^vPX*h"
_DASHES = ("-", "--", ":", "-.")
_LEGEND_ROWS = 16
_SMALL = 4.6  # inches across
_UNIT_LABELS = {"rate": "%", "pp": "pp"}


def _grey() -> tuple[float, ...]:
    return colors.to_rgba(rcParams["text.color"], 0.7)


def label(text: object, width: int = 40, lines: int = 2) -> str:
    """Wraps the text, and keeps it from being read as mathematics."""
    wrapped = textwrap.wrap(printable(text), width)
    if len(wrapped) > lines:
        # The beginning says what it is, and the end is where variants differ.
        rest = printable(text)
        for line in wrapped[: lines - 1]:
            rest = rest.partition(line)[2].lstrip()
        wrapped[lines - 1 :] = [f"{rest[: width // 2]}…{rest[-(width // 2) :]}"]
    return "\n".join(wrapped).replace("$", r"\$")


def draw(chart: Chart, frame: pd.DataFrame, title: str, caption: str, ax: Any = None, for_file: bool = False) -> Any:
    """Returns the new figure or, if it drew on a user's axes, those."""
    panels = list(_groups(frame, chart.panel)) or [("", frame)]
    across = 1 if chart.kind in ("intervals", "heat", "steps") or chart.small else min(len(panels), 2)
    if ax is not None:
        grid = panels_in(ax, len(panels), across)
        _paint(grid, chart, panels)
        if len(panels) == 1:
            grid[0].set_title(label(title, 60), fontsize=10)
        if len(grid[0].get_legend_handles_labels()[0]) > 1:
            grid[0].legend(fontsize=8)
        find_fonts(grid[0].figure)
        return ax
    down, (width, height) = math.ceil(len(panels) / across), _panel_size(chart, frame, len(panels))
    figure = new_figure(
        _SMALL if chart.small else max(7.5, width * across), height * down + (0.4 if chart.small else 1.1), for_file
    )
    shared = chart.same_scale and chart.kind not in ("heat", "intervals")
    grid = list(figure.subplots(down, across, squeeze=False, sharey=shared).ravel())
    _paint(grid, chart, panels)
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    handles, names = grid[0].get_legend_handles_labels()
    if len(handles) > 1 and (across > 1 or chart.small):
        grid[0].legend(handles, names, fontsize=8)
    elif len(handles) > 1:
        columns = math.ceil(len(names) / _LEGEND_ROWS)
        grid[0].legend(
            handles, names, frameon=False, fontsize=9, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns
        )
        row_inches = 0.07 + 0.16 * max(name.count("\n") + 1 for name in names)
        figure.set_figheight(max(figure.get_figheight(), row_inches * math.ceil(len(names) / columns) + 1.2))
    letters = int(figure.get_figwidth() * 10)
    figure.suptitle(label(title, letters), x=0.01, ha="left", fontsize=12, fontweight="bold")
    figure.supxlabel(label(caption, int(letters * 1.6), 4), x=0.01, ha="left", fontsize=8, color=_grey())
    find_fonts(figure)
    return figure


def _paint(grid: list[Axes], chart: Chart, panels: list[tuple[object, pd.DataFrame]]) -> None:
    for axes, (name, rows) in zip(grid, panels, strict=False):
        own = chart
        if not chart.unit:
            unit = rows["unit"].iloc[0]
            own = replace(own, unit=unit, y_label=", ".join(filter(None, [chart.y_label, _UNIT_LABELS.get(unit)])))
        if "trifle" in rows:
            own = replace(own, trifle=rows["trifle"].iloc[0])
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
        _PAINTERS[chart.kind](axes, own, rows)
        if len(panels) > 1:
            title = f"{name} {chart.panel}" if chart.panel == "players" else name
            axes.set_title(label(title, 44), fontsize=9 if chart.small else 10)


def _panel_size(chart: Chart, frame: pd.DataFrame, panels: int) -> tuple[float, float]:
    rows = frame[chart.x].nunique()
    if chart.kind == "intervals":
        series = frame[chart.series].nunique() if chart.series else 1
        rows = max((rows[chart.x].nunique() for _, rows in _groups(frame, chart.panel)), default=1)
        return 7.5, min(30, 0.9 + rows * (0.2 if rows > 20 and series == 1 else 0.24 + 0.14 * series))
    if chart.kind == "yardsticks":
        return _SMALL, 0.68 + 0.17 * rows
    if chart.kind == "heat":
        return 2.8 + 0.62 * rows, 1.6 + 0.45 * frame[chart.series or chart.x].nunique()
    return (7.5, 3.2) if panels == 1 or chart.kind == "steps" else (3.75, 1.9 if panels > 6 else 2.6)


def _widened(limits: tuple[float, float], chart: Chart) -> tuple[float, float]:
    """Widens an axis, so that a difference which nobody would notice does not fill the plot."""
    (low, high), least = limits, 4 * chart.trifle * SCALES.get(chart.unit, 1)
    if high - low < least:
        low, high = (low + high - least) / 2, (low + high + least) / 2
        if chart.unit in ("rate", "number", "count") and low < 0:
            low, high = -least / 20, least
    return low, high


def _groups(frame: pd.DataFrame, column: str | None) -> Iterator[tuple[object, pd.DataFrame]]:
    yield from frame.groupby(column, sort=False) if column else [("", frame)]


def _series(frame: pd.DataFrame, chart: Chart) -> Iterator[tuple[int, pd.DataFrame, np.ndarray, Any, dict[str, Any]]]:
    """Yields each series with its values, the lengths of its error bars, and its style."""
    for n, (name, rows) in enumerate(_groups(frame, chart.series)):
        values = rows[interval_columns(rows, chart.y)].to_numpy(float).T * SCALES.get(chart.unit, 1)
        bars = np.nan_to_num(np.abs(values[1:] - values[0]), posinf=0) if len(values) > 1 else None
        # The space keeps matplotlib from hiding a name that starts with an underscore.
        indented = " " + label(name, 24).replace("\n", "\n ")
        yield n, rows, values[0], bars, {"color": COLOURS[n % len(COLOURS)], "label": indented}


def _reference(line: Callable[..., object], chart: Chart) -> None:
    if chart.reference is not None or chart.unit == "pp":
        line((chart.reference or 0) * SCALES.get(chart.unit, 1), color=_grey(), linewidth=1, linestyle="--", zorder=0)


def _intervals(axes: Axes, chart: Chart, frame: pd.DataFrame) -> None:
    """Draws dots on an axis that fits them, where bars from zero would hide a gap of a tenth of a percentage point."""
    names = list(dict.fromkeys(frame[chart.x]))
    series = list(_series(frame, chart))
    for n, rows, values, bars, style in series:
        at = np.array([names.index(name) for name in rows[chart.x]]) + (n - (len(series) - 1) / 2) * 0.7 / len(series)
        axes.errorbar(values, at, xerr=bars, fmt=MARKERS[n % len(MARKERS)], capsize=3, markersize=5, **style)
    axes.set_yticks(
        range(len(names)),
        [label(f"{chart.x_label} {name}".strip(), *(48, 1) if len(names) > 20 else ()) for name in names],
        fontsize=8 if len(names) > 20 else None,
    )
    axes.set_ylim(len(names) - 0.5, -0.5)
    if len(series) == 1 and not chart.small:
        for at, estimate in enumerate(frame[interval_columns(frame, chart.y)].to_numpy(float).tolist()):
            text = with_interval(estimate, chart.unit) if len(estimate) > 1 else number(estimate[0], chart.unit)
            axes.text(
                1.02,
                at,
                text,
                transform=axes.get_yaxis_transform(),
                va="center",
                fontsize=8 if len(names) > 20 else 9,
                color=_grey(),
            )
    _reference(axes.axvline, chart)
    axes.set_xlim(_widened(axes.get_xlim(), chart))
    axes.xaxis.set_major_locator(MaxNLocator(3 if chart.small else 6, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.set_xlabel(label(chart.y_label, 70))
    axes.grid(axis="x", alpha=0.3)


def _yardsticks(axes: Axes, chart: Chart, frame: pd.DataFrame) -> None:
    """Draws each row as a dot among the bands by which it is judged. `marks` lists where each band ends."""
    scale = SCALES.get(chart.unit, 1)
    marks = [scale * float(mark) for mark in frame["marks"].iloc[0].split(", ") if mark]
    ((_, _, values, bars, _),) = _series(frame, chart)
    for n, value in enumerate(values):
        axes.errorbar(value, n, xerr=bars[:, [n]], fmt=MARKERS[n], color=COLOURS[n], capsize=2, markersize=5)
    start = np.nanmin([0, *1.1 * (values - bars[0])])
    end = np.nanmax([0.1, *1.1 * (values + bars[1]), *(1.5 * mark for mark in marks)])
    end = min(end, 100) if chart.unit == "rate" else end
    bands = zip(frame["bands"].iloc[0].split(", "), [start, *marks], [*marks, end], strict=True)
    for n, (band, low, high) in enumerate(bands):
        axes.axvspan(low, high, color=_grey(), alpha=0.04 + 0.07 * n, linewidth=0, zorder=0)
        if high - low > 0.013 * len(band) * (end - start):  # else its name would cover the next
            axes.text((low + high) / 2, -1, band, ha="center", va="center", fontsize=7, color=_grey())
    axes.set_yticks(range(len(frame)), [label(name, 22, 1) for name in frame[chart.x]])
    axes.set(xlim=(start, end), ylim=(len(frame) - 0.3, -1.6 if marks else -0.7))
    axes.tick_params(labelsize=8)


def _finish(axes: Axes, chart: Chart) -> None:
    _reference(axes.axhline, chart)
    axes.set_ylim(_widened(axes.get_ylim(), chart))
    axes.set(xlabel=label(chart.x_label or chart.x), ylabel=label(chart.y_label, 34))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(axis="y", alpha=0.3)


def _lines(axes: Axes, chart: Chart, frame: pd.DataFrame) -> None:
    for n, rows, values, bars, style in _series(frame, chart):
        marker, dashes = MARKERS[n % len(MARKERS)], _DASHES[n // len(COLOURS) % len(_DASHES)]
        axes.errorbar(
            rows[chart.x], values, yerr=bars, marker=marker, linestyle=dashes, capsize=2, markersize=4, **style
        )
    axes.xaxis.set_major_locator(MaxNLocator(integer=frame[chart.x].dtype.kind == "i"))
    _finish(axes, chart)


def _scatter(axes: Axes, chart: Chart, frame: pd.DataFrame) -> None:
    for n, rows, values, bars, style in _series(frame, chart):
        marker = MARKERS[n % len(MARKERS)]
        axes.errorbar(rows[chart.x], values, yerr=bars, fmt=marker, markersize=3, elinewidth=0.6, alpha=0.7, **style)
    _finish(axes, chart)


def _steps(axes: Axes, chart: Chart, frame: pd.DataFrame) -> None:
    for _, rows, values, _bars, style in _series(frame, chart):
        axes.step(rows[chart.x], values, where="post", **style)
    _finish(axes, chart)


def _bands(axes: Axes, chart: Chart, frame: pd.DataFrame) -> None:
    """Draws lines through time, each in the band of its interval. Most happens early, so time is logarithmic."""
    for n, rows, values, bars, style in _series(frame[frame[chart.x] > 0], chart):
        axes.plot(rows[chart.x], values, linestyle=_DASHES[n % len(_DASHES)], **style)
        axes.fill_between(
            rows[chart.x], values - bars[0], values + bars[1], color=style["color"], alpha=0.15, linewidth=0
        )
    axes.set_xscale("log")
    _finish(axes, chart)


def _histogram(axes: Axes, chart: Chart, frame: pd.DataFrame) -> None:
    """Draws a table of game lengths, without the longest one game in a thousand."""
    games = frame["games"].to_numpy()
    if len(games):
        shown = frame[: np.searchsorted(games.cumsum(), 0.999 * games.sum()) + 1]
        first, last = shown["rolls_from"].iloc[0], shown["rolls_to"].iloc[-1]
        edges = np.arange(first, last + 1 + (step := max(1, (last - first) // 60)), step) - 0.5
        # Spread each bin of the table evenly over its lengths, then gather them into the plot's own.
        ends = np.column_stack([shown["rolls_from"] - 0.5, shown["rolls_to"] + 0.5]).ravel()
        so_far = np.append(0, np.repeat(shown["games"].cumsum(), 2))[:-1]
        axes.stairs(
            100 * np.diff(np.interp(edges, ends, so_far)) / games.sum() / step, edges, fill=True, color=COLOURS[0]
        )
    else:
        axes.text(0.5, 0.5, "No game finished.", ha="center", transform=axes.transAxes)
    _finish(axes, chart)


def _heat(axes: Axes, chart: Chart, frame: pd.DataFrame) -> None:
    """Rows are `series` and columns `x`. A cell whose interval holds 0 is in brackets."""
    assert chart.series
    rows, columns = (list(dict.fromkeys(frame[name])) for name in (chart.series, chart.x))
    columns = rows if set(rows) == set(columns) else columns
    grid = np.full((len(rows), len(columns)), np.nan)
    reach = max(0.1, float(frame[chart.y].abs().max()) * 100)
    for row, column, value, low, high in frame[[chart.series, chart.x, *interval_columns(frame, chart.y)]].to_numpy():
        at = rows.index(row), columns.index(column)
        grid[at], text = 100 * value, number(value, "pp", 2) if abs(value) >= 5e-5 or not low <= 0 <= high else "0.00"
        colour = "white" if abs(grid[at]) > 0.3 * reach else "black"
        axes.text(
            *at[::-1], f"({text})" if low <= 0 <= high else text, ha="center", va="center", fontsize=8, color=colour
        )
    # A square-root scale, so that small gaps show beside large ones.
    axes.imshow(np.sign(grid) * np.sqrt(np.abs(grid) / reach), cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    axes.set_xticks(range(len(columns)), [label(name, 22) for name in columns], rotation=35, ha="right")
    axes.set_yticks(range(len(rows)), [label(name, 22) for name in rows])
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)


_PAINTERS = {
    "intervals": _intervals,
    "yardsticks": _yardsticks,
    "lines": _lines,
    "scatter": _scatter,
    "steps": _steps,
    "bands": _bands,
    "histogram": _histogram,
    "heat": _heat,
}
