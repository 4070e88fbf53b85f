"""A report, described as plain data: a finding, then sections that each show a table, a plot or text."""

import base64
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.report import text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Chart:
    kind: str  # see charts.py
    x: str  # the column of names or positions
    y: str  # the column of values
    unit: str
    y_label: str
    x_label: str = ""
    series: str | None = None
    panel: str | None = None
    reference: float | None = None
    same_scale: bool = True
    top: int | None = None  # how many rows to draw


@dataclass(frozen=True)
class Section:
    name: str  # also the name of its plot
    title: str
    table: str
    units: dict[str, str] = field(default_factory=dict)  # the columns to show; none for a plot alone
    note: str = ""
    chart: Chart | None = None
    where: dict[str, Any] = field(default_factory=dict)  # the rows to use
    brief: bool = True  # whether a terminal shows it too
    turned: bool = False  # whether rows are shown as columns
    lines: list[str] = field(default_factory=list)  # text to show as it is laid out

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Section":
        return replace(cls(**stored), chart=stored["chart"] and Chart(**stored["chart"]))


@dataclass
class Report:
    title: str
    finding: list[str]
    about: list[str]  # the last line names the deck, and goes under every plot
    tables: dict[str, pd.DataFrame]
    sections: list[Section]

    def rows(self, section: Section) -> pd.DataFrame:
        frame = self.tables[section.table]
        frame = frame.reset_index() if frame.index.name else frame
        for column, value in section.where.items():
            frame = frame[frame[column] == value]
        return frame

    def _cells(self, section: Section) -> tuple[list[list[str]], list[bool]]:
        rows = text.cells(self.rows(section), section.units)
        if section.turned:
            return [list(column) for column in zip(*rows, strict=True)], [True] + [False] * (len(rows) - 1)
        return rows, [unit == "text" for unit in section.units.values()]

    @property
    def plot_names(self) -> list[str]:
        return [section.name for section in self.sections if section.chart]

    def plot(self, name: str) -> "Figure":
        from dosrollos_sim.report.charts import draw

        options.one_of(name, "plot", self.plot_names)
        section = next(section for section in self.sections if section.name == name)
        assert section.chart
        return draw(section.chart, self.rows(section)[: section.chart.top], section.title, self.about[-1])

    def pictures(self) -> dict[str, bytes]:
        from dosrollos_sim.report.charts import png

        return {name: png(self.plot(name)) for name in self.plot_names}

    def as_text(self) -> str:
        blocks = ["\n".join(map(text.printable, lines)) for lines in ([self.title, *self.about], self.finding)]
        for section in self.sections:
            body = [text.printable(line) for line in section.lines]
            if section.units and len(self.rows(section)):
                body.append(text.aligned(*self._cells(section)))
            if body and section.brief:
                blocks.insert(-1, "\n".join([text.printable(section.title), *body]))
        return "\n\n".join(blocks)

    def as_html(self, pictures: dict[str, bytes], whole_page: bool) -> str:
        import jinja2

        sections = [
            {
                "title": section.title,
                "note": section.note,
                "text": "\n".join(section.lines),
                "picture": base64.b64encode(pictures.get(section.name, b"")).decode(),
                "cells": self._cells(section) if section.units and len(self.rows(section)) else None,
            }
            for section in self.sections
            if whole_page or (section.brief and (section.units or section.lines))
        ]
        template = jinja2.Template((Path(__file__).parent / "page.html").read_text("utf-8"), autoescape=True)
        return template.render(report=self, sections=sections, whole_page=whole_page)
