"""What every study returns."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dosrollos_sim.report.folder import CHECKPOINT, RESULT, Folder
from dosrollos_sim.report.sections import Report, Section
from dosrollos_sim.report.text import csv_text
from dosrollos_sim.studies import stored

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "report.html"


class Study:
    """A finding, the DataFrames behind it and their plots. Each table is also an attribute."""

    def __init__(self, report: Report, record: dict[str, Any]) -> None:
        self._report, self._record = report, stored.encode(record)
        self.folder: Path | None = None  # where it was saved or loaded from

    @property
    def finding(self) -> str:
        return " ".join(self._report.finding)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self._report.tables

    @property
    def seed(self) -> int:
        return self._record["seed"]

    @property
    def games(self) -> int:
        return self._record["games"]

    @property
    def play_seconds(self) -> float:
        return self._record["play_seconds"]

    @property
    def plots(self) -> list[str]:
        return self._report.plot_names

    def plot(self, name: str | None = None) -> "Figure":
        """One of `plots`; by default the first."""
        return self._report.plot(name or next(iter(self.plots), ""))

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
        report = self._report
        tables = {name: (frame.reset_index() if frame.index.name else frame) for name, frame in report.tables.items()}
        layout = {
            "title": report.title,
            "about": report.about,
            "sections": [asdict(section) for section in report.sections],
            "columns": {name: list(frame.columns) for name, frame in tables.items()},
            "indexes": {name: frame.index.name for name, frame in report.tables.items()},
        }
        rows = {name: frame.to_dict("records") for name, frame in tables.items()}
        return stored.json_text(self._record | {"finding": report.finding, "tables": rows, "layout": layout})

    def save(self, folder: str | os.PathLike, *, plots: bool = True) -> Path:
        """Writes the JSON, CSV tables, plots and page to a folder that holds no other run."""
        with Folder(folder, self._record["kind"]) as claimed:
            claimed.check_free([RESULT, CHECKPOINT])
            self._write(claimed, plots)
        return claimed.path

    def _other_files(self, pictures: dict[str, bytes]) -> dict[str, str]:
        return {PAGE: self._report.as_html(pictures, whole_page=True)}

    def _write(self, folder: Folder, plots: bool) -> None:
        tables = {f"{name}.csv": csv_text(frame) for name, frame in self.tables.items()}
        picture_names = [f"{name}.png" for name in self.plots]
        folder.check_free([*tables, *picture_names, PAGE])
        # First what all else can be made from, in case the disk fills. Then no plot of an earlier state may stay.
        folder.write({RESULT: self.to_json()})
        self.folder = folder.path
        folder.remove([CHECKPOINT, *tables, *picture_names])
        folder.write(tables)
        pictures = self._report.pictures() if plots else {}
        folder.write({f"{name}.png": picture for name, picture in pictures.items()} | self._other_files(pictures))


def study_from_record(record: dict[str, Any], kind: type[Study] = Study) -> Study:
    record = dict(record)
    layout, finding, tables = record.pop("layout"), record.pop("finding"), {}
    for name, rows in record.pop("tables").items():
        frame = pd.DataFrame(rows, columns=layout["columns"][name])
        frame = frame.astype({column: float for column in frame if rows and frame[column].isna().all()})
        tables[name] = frame.set_index(layout["indexes"][name]) if layout["indexes"][name] else frame
    sections = [Section.from_json(section) for section in layout["sections"]]
    return kind(Report(layout["title"], finding, layout["about"], tables, sections), record)
