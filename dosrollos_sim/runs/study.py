"""What every study returns."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, cast, get_type_hints, overload

import msgspec
import pandas as pd

from dosrollos_sim.engine.match import Match
from dosrollos_sim.files import write_atomically
from dosrollos_sim.reading.values import one_of
from dosrollos_sim.report.reports import Report
from dosrollos_sim.report.text import csv_text, flat, for_files
from dosrollos_sim.runs import releases
from dosrollos_sim.runs.folder import CHECKPOINT, PAGE, RESULT, Folder
from dosrollos_sim.runs.formats import Damaged, LayoutRecord, RunRecord, json_text, jsonable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESUMERS: dict[str, Callable[..., "Study"]] = {}
KINDS: dict[str, type["Study"]] = {}


class RowConditions(NamedTuple):
    """Holds the game behind one row of a table."""

    deck: str
    rules: str
    players: int | None


class Study:
    """A study has a finding, the DataFrames behind it and their plots. Each table is also an attribute."""

    kind: ClassVar[str]  # in stored files, and the name of its command
    _has_page = True
    _match: Match | None = None  # of a study of one match, unless it was loaded
    _record: RunRecord  # a subclass that stores more declares its own class here

    def __init_subclass__(cls, kind: str | None = None) -> None:
        """A kind of study is declared by its class, which also lists its tables for type checkers."""
        if kind:
            cls.kind, KINDS[kind] = kind, cls

    def __init__(self, record: RunRecord, report: Report | None = None) -> None:
        """Without a report, it takes the one in the record."""
        self._report = report or _report_in(record)
        self._record = msgspec.structs.replace(record, finding=None, tables=None, layout=None)
        self.folder: Path | None = None  # where it was saved or loaded from

    def keep(self, match: Match | None) -> None:
        self._match = match

    @property
    def finding(self) -> str:
        return " ".join(self._report.finding)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self._report.tables

    @property
    def seed(self) -> int:
        return self._record.seed

    @property
    def games(self) -> int:
        return self._record.games

    @property
    def play_seconds(self) -> float:
        return self._record.play_seconds

    @property
    def backend(self) -> str:
        return self._record.backend

    @property
    def format_version(self) -> int:
        return self._record.format_version

    @property
    def versions(self) -> dict[str, Any]:
        return jsonable(self._record.versions)

    @property
    def settings(self) -> dict[str, Any]:
        """Returns the arguments that it ran with, as result.json holds them."""
        return jsonable(self._record.settings)

    @property
    def plots(self) -> list[str]:
        return self._report.plot_names

    @overload
    def plot(self, name: str | None = None, *, ax: None = None) -> "Figure": ...

    @overload
    def plot(self, name: str | None = None, *, ax: Any) -> Any: ...

    def plot(self, name: str | None = None, *, ax: Any = None) -> Any:
        """Draws one of `plots`, by default the first, and returns a new Figure, or `ax` if that is given."""
        return self._report.plot(name or next(iter(self.plots), ""), ax)

    def tidy(self, table: str | None = None) -> pd.DataFrame:
        """Returns a table, by default the first, with `deck`, `rules`, `players` and `seed` in each row."""
        frame = flat(self.tables[one_of(table or next(iter(self.tables)), "table", self.tables)])
        rows = [self._conditions({str(k): v for k, v in row.items()}) for row in frame.to_dict("records")]
        conditions = pd.DataFrame(rows, columns=RowConditions._fields).assign(seed=self.seed)
        rest = frame.drop(columns=list(RowConditions._fields), errors="ignore").reset_index(drop=True)
        return pd.concat([conditions, rest], axis=1)

    def _conditions(self, row: dict[str, Any]) -> RowConditions:
        raise NotImplementedError

    if not TYPE_CHECKING:  # so that a type checker knows only the tables that a subclass lists

        def __getattr__(self, name: str) -> pd.DataFrame:
            if not name.startswith("_") and name in self._report.tables:
                return self._report.tables[name]
            raise AttributeError(f"{type(self).__name__} has no {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __str__(self) -> str:
        return self._report.as_text()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self._report.as_html({}, whole_page=False)

    def to_json(self) -> str:
        return json_text(self._stored_fields())

    def _stored_fields(self) -> dict[str, Any]:
        report, tables = self._report, {name: for_files(frame) for name, frame in self.tables.items()}
        columns = {name: list(frame.columns) for name, frame in tables.items()}
        indexes = {name: cast(str | None, frame.index.name) for name, frame in self.tables.items()}
        layout = LayoutRecord(report.title, report.about, report.sections, columns, indexes, report.answer_first)
        rows = {name: frame.to_dict("records") for name, frame in tables.items()}
        return jsonable(self._record) | {"finding": report.finding, "tables": rows, "layout": layout}

    def save(self, folder: str | os.PathLike, *, plots: bool = True) -> Path:
        """Writes the JSON, CSV tables, plots and page to a folder that holds no other run."""
        with Folder(folder, self.kind) as claimed:
            claimed.check_free([RESULT, CHECKPOINT])
            write_tables(self, claimed)
            write_page(self, claimed, plots)
        return claimed.path

    def _own_files(self) -> dict[str, str | bytes]:
        """Returns the files to write beside the JSON, the tables, the plots and the page."""
        return {}


def _report_in(record: RunRecord) -> Report:
    layout = record.layout
    if layout is None or record.finding is None or record.tables is None:
        raise Damaged("it lacks its finding, tables or layout")
    if not record.tables.keys() == layout.columns.keys() == layout.indexes.keys():
        raise Damaged("a table is missing")
    tables = {}
    for name, rows in record.tables.items():
        if any(set(row) != set(layout.columns[name]) for row in rows):
            raise Damaged(f"a row of {name} lacks a column")
        frame = pd.DataFrame(rows, columns=layout.columns[name])
        frame = frame.astype({column: float for column in frame if rows and frame[column].isna().all()})
        tables[name] = frame.set_index(index) if (index := layout.indexes[name]) else frame
    for section in layout.sections:
        chart, table = section.chart, section.table or section.name
        used = {
            *section.units,
            *section.where,
            *filter(None, [chart.x, chart.y, chart.series, chart.panel] if chart else []),
        }
        if lacking := used - set(layout.columns.get(table, ())):
            raise Damaged(f"its table {table} lacks {min(lacking)}")
    sections, about = list(map(releases.section_now, layout.sections)), layout.about
    return Report(
        title=layout.title,
        finding=record.finding,
        about=about,
        tables=tables,
        sections=sections,
        answer_first=layout.answer_first,
    )


def record_class(kind: type[Study]) -> type[RunRecord]:
    return get_type_hints(kind)["_record"]


def write_tables(study: Study, folder: Folder) -> None:
    files = study._own_files() | {f"{name}.csv": csv_text(frame) for name, frame in study.tables.items()}
    made_from_result = [*files, *(f"{name}.png" for name in study.plots), PAGE]
    folder.check_free(made_from_result)
    # No plot of an earlier state may stay. Then first what all else can be made from, in case the disk fills.
    folder.remove(reversed(made_from_result))
    folder.write({RESULT: study.to_json()})
    study.folder = folder.path
    folder.remove([CHECKPOINT])
    folder.write(files)


def write_page(study: Study, folder: Folder, plots: bool) -> None:
    """The page comes last, so a folder that has it is finished."""
    pictures = study._report.pictures() if plots else {}
    folder.write({f"{name}.png": picture for name, picture in pictures.items()})
    if study._has_page:
        folder.write({PAGE: study._report.as_html(pictures, whole_page=True)})


def write_missing_plots(study: Study, folder: Path) -> None:
    if not any((folder / f"{name}.png").exists() for name in study.plots):
        for name, picture in study._report.pictures().items():
            write_atomically(folder / f"{name}.png", picture)


def missing_files(study: Study, folder: Path) -> dict[str, str | bytes]:
    """Returns those of its own, such as a solved bot's weights, that the folder lacks."""
    return {name: content for name, content in study._own_files().items() if not (folder / name).exists()}
