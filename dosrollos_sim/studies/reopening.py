"""Reading a stored run, and continuing one."""

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dosrollos_sim import options
from dosrollos_sim.errors import DosRollosError, InputError
from dosrollos_sim.report.folder import CHECKPOINT, RESULT
from dosrollos_sim.studies import stored
from dosrollos_sim.studies.inspection import Comparison
from dosrollos_sim.studies.result import Result
from dosrollos_sim.studies.session import Resumed
from dosrollos_sim.studies.study import Study, study_from_record
from dosrollos_sim.studies.tuning import Tuning

_RESUMABLE = {
    "simulate": "simulate",
    "tournament": "tournament",
    "run": "experiment",
    "balance": "balance",
    "robustness": "robustness",
}
_CLASSES: dict[str, type[Study]] = {"compare": Comparison, "tune": Tuning}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except DosRollosError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, ZeroDivisionError, OverflowError):
        raise InputError(f"{path} is damaged or was edited; restore it from a copy, or run it again.") from None


def load(path: str | os.PathLike) -> Any:
    """A saved `Result` or `Study`, from its folder or its result.json."""
    path = options.path(path, "a result")
    if path.is_dir():
        if not (path / RESULT).exists() and (path / CHECKPOINT).exists():
            raise InputError(f"the run in {path} was cut short and has no result yet; finish it with --resume {path}.")
        path /= RESULT
    record = stored.read_record(path)
    with _reading(path):
        study = (
            Result(record)
            if record["kind"] == "simulate"
            else study_from_record(record, _CLASSES.get(record["kind"], Study))
        )
    study.folder = path.parent
    return study


def latest_record(folder: str | os.PathLike) -> Resumed:
    folder = options.path(folder, "the folder")
    folder = folder.parent if folder.is_file() else folder
    # A checkpoint is removed once its result is written, so where both exist it is at least as new.
    path = folder / CHECKPOINT if (folder / CHECKPOINT).exists() else folder / RESULT
    return Resumed(folder, stored.read_record(path))


def resume(folder: str | os.PathLike, **changes: Any) -> Any:
    """Continues a stored run in its own folder, and ends with exactly the tallies of an unbroken one.

    `games` or `precision` extend a match. Any other setting that is passed must equal the stored one.
    """
    run = latest_record(folder)
    kind = run.record["kind"]
    if "out" in changes:
        raise InputError("a resumed run updates its own folder; leave out --out.")
    if "tallies" not in run.record or kind not in _RESUMABLE:
        if asked := sorted(changes.keys() & run.record["settings"].keys()):
            raise InputError(
                f"that study is finished, and only a match can be extended; for other {asked[0]}, start anew."
            )
        return load(run.path)
    with _reading(run.path):
        settings = {key: value for key, value in run.record["settings"].items() if key not in changes}
        arguments = stored.decode(settings, reread_decks=True)
        if kind == "simulate" and run.record["backend"] == "python":  # its bots may not compile
            arguments["backend"] = "python"
        if changes.get("precision") and "games" not in changes and not run.record["settings"]["precision"]:
            arguments["games"] = None
        if "games" in changes and "precision" in arguments and run.record.get("partial") is False:
            arguments["precision"] = None  # it was reached, and would stop the run again at once
        if isinstance(changes.get("rules"), dict):
            changes["rules"] = run.record["settings"]["rules"] | changes["rules"]
    function = getattr(importlib.import_module("dosrollos_sim"), _RESUMABLE[kind])
    return function(**arguments | changes, out=run)
