"""Between a report and its stored form. The records of formats.py say which fields are stored, and by what names."""

from dataclasses import replace
from typing import Any

import pandas as pd
from msgspec import Struct

from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.report.text import for_files
from dosrollos_sim.runs.formats import ChartRecord, Damaged, LayoutRecord, RunRecord, SectionRecord, jsonable, typed
from dosrollos_sim.runs.releases import unit_now


def stored_fields(report: Report) -> dict[str, object]:
    """Returns the `finding`, `tables` and `layout` of a record."""
    tables = {name: for_files(frame) for name, frame in report.tables.items()}
    layout = LayoutRecord(
        title=report.title,
        about=report.about,
        sections=[_stored_section(section) for section in report.sections],
        columns={name: list(frame.columns) for name, frame in tables.items()},
        indexes={name: frame.index.name and str(frame.index.name) for name, frame in report.tables.items()},  # type: ignore[misc]
        answer_first=report.answer_first,
    )
    return {
        "finding": report.finding,
        "tables": {name: frame.to_dict("records") for name, frame in tables.items()},
        "layout": layout,
    }


def _fields(source: object, record: type[Struct]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in record.__struct_fields__}


def _stored_section(section: Section) -> SectionRecord:
    fields = _fields(section, SectionRecord)
    if section.chart:
        fields["chart"] = typed(jsonable(_fields(section.chart, ChartRecord)), ChartRecord)
    return SectionRecord(**fields)


def _section(stored: SectionRecord, columns: dict[str, list[str]]) -> Section:
    fields = _fields(stored, SectionRecord)
    fields["units"] = {column: unit_now(unit) for column, unit in stored.units.items()}
    used = [*stored.units, *stored.where]
    if chart := stored.chart:
        fields["chart"] = replace(Chart(**_fields(chart, ChartRecord)), unit=unit_now(chart.unit))
        used += filter(None, [chart.x, chart.y, chart.series, chart.panel])
    if lacking := set(used) - set(columns.get(stored.table, ())):
        raise Damaged(f"its table {stored.table} lacks {min(lacking)}")
    return Section(**fields)


def report_of(record: RunRecord) -> Report:
    layout = record.layout
    if layout is None or record.finding is None or record.tables is None:
        raise Damaged("it lacks its finding, tables or layout")
    if not record.tables.keys() == layout.columns.keys() == layout.indexes.keys():
        raise Damaged("a table is missing")
    tables = {}
    for name, rows in record.tables.items():
        if any(list(row) != layout.columns[name] and set(row) != set(layout.columns[name]) for row in rows):
            raise Damaged(f"a row of {name} lacks a column")
        frame = pd.DataFrame(rows, columns=layout.columns[name])
        frame = frame.astype({column: float for column in frame if rows and frame[column].isna().all()})
        tables[name] = frame.set_index(index) if (index := layout.indexes[name]) else frame
    sections = [_section(section, layout.columns) for section in layout.sections]
    return Report(
        title=layout.title,
        finding=record.finding,
        about=layout.about,
        tables=tables,
        sections=sections,
        answer_first=layout.answer_first,
    )
