"""Reading a stored run, and continuing one."""

import importlib
import inspect
import logging
import os
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from dosrollos_sim.bots.finding import BotLike, BotsLike
from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.runner import Scheduler
from dosrollos_sim.engine.seating import SeatingName
from dosrollos_sim.errors import InputError, resuming
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike, TargetsLike
from dosrollos_sim.reading.values import Count, Sizes
from dosrollos_sim.runs import checkpoints, releases
from dosrollos_sim.runs.checkpoints import Resumed
from dosrollos_sim.runs.folder import CHECKPOINT, PAGE, RESULT, Folder
from dosrollos_sim.runs.formats import Damaged, RunRecord, read_record
from dosrollos_sim.runs.session import write_study
from dosrollos_sim.runs.settings import decode
from dosrollos_sim.runs.study import KINDS, RESUMERS, Study, missing_files, record_class
from dosrollos_sim.studies.match.report import MatchRecord
from dosrollos_sim.words import in_words

log = logging.getLogger("dosrollos_sim")


class _AsStored:
    def __repr__(self) -> str:
        return "<as stored>"


_STORED: Any = _AsStored()


def _import_all_studies() -> None:
    """Each declares its own kind."""
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        importlib.import_module(module.name)


def kind_named(name: str) -> type[Study]:
    if name not in KINDS:
        _import_all_studies()
    if name not in KINDS:
        raise InputError(f"this holds a run of `dosrollos {name}`, which is unknown here; upgrade to read it.")
    return KINDS[name]


def _read(file: Path) -> RunRecord:
    return read_record(file, lambda kind: record_class(kind_named(kind)))


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except Damaged as damage:
        raise damage.error(file) from None


def _opened(file: Path, record: RunRecord) -> Study:
    with _reading(file):
        study = kind_named(record.kind)(record)
    study.folder = file.parent
    return study


def load(path: str | os.PathLike) -> Any:
    """Opens a saved `Result` or `Study`.

    path: its folder, or its result.json.

    >>> dr.load(dr.simulate(games=600).save("my-run", plots=False)).win_rates
    """
    path = values.path(path, "a result")
    if path.is_dir():
        if not (path / RESULT).exists() and (path / CHECKPOINT).exists():
            raise InputError(f"the run in {path} was cut short and has no result yet; finish it with {resuming(path)}")
        path /= RESULT
    return _opened(path, _read(path))


def latest_run(folder: str | os.PathLike) -> Resumed:
    folder = values.path(folder, "the folder")
    folder = folder.parent if folder.is_file() else folder
    if not any((folder / name).exists() for name in (RESULT, CHECKPOINT)):
        _import_all_studies()
        raise InputError(
            f"there is no run in {folder}; check the path. Only {in_words(sorted(RESUMERS))} keep a checkpoint, "
            "so any other study that was stopped must start anew."
        )
    return checkpoints.latest(folder, _read)


def resume(
    folder: str | os.PathLike,
    *,
    games: Count = _STORED,
    precision: float | None = _STORED,
    until_decided: float | bool | None = _STORED,
    bots: BotsLike = _STORED,
    bot: BotLike = _STORED,
    against: BotLike = _STORED,
    steal: BotsLike = _STORED,
    explode: BotsLike = _STORED,
    population: bool = _STORED,
    plan: Mapping[str, Any] | str | os.PathLike = _STORED,
    players: Sizes = _STORED,
    seating: SeatingName = _STORED,
    deck: DeckLike = _STORED,
    other: DeckLike = _STORED,
    decks: int = _STORED,
    rules: RulesLike = _STORED,
    other_rules: RulesLike = _STORED,
    targets: TargetsLike = _STORED,
    pace: float = _STORED,
    playtests: str | os.PathLike = _STORED,
    seed: int = _STORED,
    cancel_luck: bool = _STORED,
    plots: bool = True,
    backend: BackendName = _STORED,
    threads: int | None = _STORED,
    scheduler: Scheduler = _STORED,
    progress: bool | None = _STORED,
) -> Any:
    """Continues a stored run in its own folder, and ends with exactly the tallies of an unbroken one.

    Only `simulate`, `tournament`, `experiment`, `balance`, `robustness` and `solve` can be continued. The other
    keywords are theirs. Pass bots that have no file again; any other setting must equal the stored one.

    folder: that of the run.
    games: a new total, to extend a match.
    precision: a new one, to extend a match.

    >>> dr.resume(dr.simulate(games=600, out="my-run", plots=False).folder, games=1200, plots=False)
    """
    given = {name: value for name, value in locals().items() if value is not _STORED and name != "folder"}
    return resume_run(latest_run(folder), given)


def resume_run(run: Resumed, changes: dict[str, Any]) -> Study:
    record, study = run.record, RESUMERS.get(run.record.kind)
    if record.layout or study is None:
        if asked := sorted(changes.keys() & record.settings.keys()):
            raise InputError(
                f"that study is finished, and only a match can be extended; for other {asked[0]}, start anew."
            )
        return _finish_folder(run, changes.get("plots", True))
    takes = inspect.signature(study).parameters
    if "cancel_luck" in takes:
        run = replace(run, record=(record := releases.with_later_settings(record)))
    if unknown := sorted(changes.keys() - takes.keys()):
        raise InputError(f"a run of `{record.kind}` has no {unknown[0]}; leave it out.")
    with _reading(run.file):
        if odd := sorted((record.settings.keys() - takes.keys()) | ({"games"} - record.settings.keys())):
            raise Damaged(f"its setting {odd[0]!r} is unknown or missing")
        kept = {key: value for key, value in record.settings.items() if key not in changes}
        arguments = decode(kept, run.folder, record.versions)
        if record.backend == "python":  # its bots may not compile
            arguments["backend"] = "python"
        if changes.get("precision") and "games" not in changes and not record.settings.get("precision"):
            arguments["games"] = None
        if "games" in changes and isinstance(record, MatchRecord) and record.partial is False:
            arguments["precision"] = None  # it was reached, and would stop the run again at once
        if isinstance(changes.get("rules"), dict):
            changes = changes | {"rules": record.settings.get("rules", {}) | changes["rules"]}
        return study(**arguments | changes, out=run)


def _finish_folder(run: Resumed, plots: bool) -> Study:
    study = _opened(run.file, run.record)
    was_finished, missing = (run.folder / PAGE).exists(), missing_files(study, run.folder)
    if was_finished and not missing:
        log.info("That run is finished, so there is nothing to continue.")
        return study
    with Folder(run.folder, study.kind, is_resumed=True) as claimed:
        if was_finished:  # then the user may have edited the other files
            claimed.write(missing)
            log.info("Restored %s.", in_words(list(missing)))
        else:
            write_study(study, claimed, plots)
    return study
