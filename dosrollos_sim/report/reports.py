"""A report: a finding, then sections. It can be text, a page, or plots."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from dosrollos_sim.reading.values import one_of
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Section


@dataclass(kw_only=True)
class Report:
    title: str
    finding: list[str]
    about: list[str]  # the last line names the deck, and goes under every plot
    tables: dict[str, pd.DataFrame]
    sections: list[Section]
    answer_first: bool = False  # in a terminal, where the finding otherwise comes last

    def rows(self, section: Section) -> pd.DataFrame:
        frame = text.flat(self.tables[section.table or section.name])
        for column, value in section.where.items():
            frame = frame[frame[column].isin(value if isinstance(value, list) else [value])]
        return frame

    def _cells(self, section: Section) -> tuple[list[list[str]], list[bool]] | None:
        """Returns the rows of text of its table, and which columns are aligned left."""
        if section.cells:
            rows = [[text.printable(cell) for cell in row] for row in section.cells]
            return rows, [not all(map(text.is_figure, column[1:])) for column in zip(*rows, strict=True)]
        if not section.units or self.rows(section).empty:
            return None
        rows = text.cells(self.rows(section), section.units)
        if section.turned:
            return [list(column) for column in zip(*rows, strict=True)], [True] + [False] * (len(rows) - 1)
        return rows, [unit == "text" for unit in section.units.values()]

    @property
    def plot_names(self) -> list[str]:
        return [section.name for section in self.sections if section.chart]

    def plot(self, name: str, ax: Any = None, for_file: bool = False) -> Any:
        from dosrollos_sim.report.charts import draw

        one_of(name, "plot", self.plot_names)
        section = next(section for section in self.sections if section.name == name)
        assert section.chart
        return draw(section.chart, self.rows(section)[: section.chart.top], section.title, self.about[-1], ax, for_file)

    def pictures(self) -> dict[str, bytes]:
        from dosrollos_sim.report.figures import png

        return {name: png(self.plot(name, for_file=True)) for name in self.plot_names}

    def as_text(self) -> str:
        blocks = []
        for section in (section for section in self.sections if section.brief):
            body = [text.printable(line) for line in section.lines]
            if cells := self._cells(section):
                body.insert(0, text.aligned(*cells))
            if body:
                blocks.append("\n".join([text.printable(section.title), *body]))
        heading, about, finding = ([*map(text.printable, lines)] for lines in ([self.title], self.about, self.finding))
        if self.answer_first:
            return "\n\n".join(["\n".join(heading + finding), *blocks, "\n".join(about)])
        return "\n\n".join(["\n".join(heading + about), *blocks, "\n".join(finding)])

    def as_html(self, pictures: dict[str, bytes], whole_page: bool) -> str:
        import jinja2

        sections = [
            {
                "title": section.title,
                "note": section.note,
                "folded": section.folded,
                "small": section.chart and section.chart.small,
                "lines": section.lines,
                "picture": base64.b64encode(pictures.get(section.name, b"")).decode(),
                "cells": self._cells(section),
            }
            for section in self.sections
            if whole_page or (section.brief and (section.units or section.cells or section.lines))
        ]
        source = (Path(__file__).parent / "page.html").read_text("utf-8")
        template = jinja2.Template(source, autoescape=True, finalize=text.printable)
        return template.render(report=self, sections=sections, whole_page=whole_page, split=_figure_and_interval)


def _figure_and_interval(cell: str) -> tuple[str, str]:
    match = re.fullmatch(r"(\S+) (\(\S+ to \S+\))", cell)
    return (match[1], match[2]) if match else (cell, "")
