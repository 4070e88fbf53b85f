"""One run of a study: its engine, its folder and its checkpoints."""

import importlib
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import wait
from contextlib import ExitStack
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, Generic, Self, TypedDict, TypeVar

import msgspec

from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.runner import Compute, Engine, Job, Scheduler
from dosrollos_sim.engine.work import Games
from dosrollos_sim.errors import BotError, DosRollosError, InputError
from dosrollos_sim.report.reports import Report
from dosrollos_sim.report.text import LUCK_CANCELLED, NONE_FINISHED
from dosrollos_sim.runs import checkpoints, formats, releases
from dosrollos_sim.runs.checkpoints import Checkpoints, Resumed
from dosrollos_sim.runs.folder import CHECKPOINT, PAGE, RESULT, Folder, NewFolder
from dosrollos_sim.runs.formats import RunRecord
from dosrollos_sim.runs.settings import check_same, encode
from dosrollos_sim.runs.study import Study, record_class, write_page, write_tables
from dosrollos_sim.threads import in_background
from dosrollos_sim.words import plural

S = TypeVar("S", bound=Study)
_STOPPED = ": each match stopped once it was precise enough. For narrower intervals, give a number of games"
Rounds = Iterable[Sequence[Job]]
Out = str | os.PathLike | NewFolder | Resumed | None


class Computing(TypedDict, total=False):
    """Holds the keywords that say where a study is played and saved. None of them changes its result."""

    out: Out
    plots: bool
    backend: BackendName
    threads: int | None
    scheduler: Scheduler
    progress: bool | None


class NotSaved(DosRollosError):
    """The study is done but its files could not all be written. It is in `study`."""

    def __init__(self, message: str, study: Study) -> None:
        super().__init__(message)
        self.study = study


class Stopped(KeyboardInterrupt):
    """Ctrl-C raises this in a run that can be continued from this folder."""


def takes_turns(how: Computing) -> bool:
    """Tells whether the run's names take turns at extra seats. One that is resumed keeps the seats that it had."""
    return not isinstance(out := how.get("out"), Resumed) or releases.takes_turns(out.record.versions)


# The command line sets this, so that a study is printed as soon as it is known, and before its plots are drawn.
show_first: ContextVar[Callable[[Study], None]] = ContextVar("show_first", default=lambda study: None)


def write_study(study: S, folder: Folder, plots: bool) -> S:
    try:
        write_tables(study, folder)
        show_first.get()(study)
        write_page(study, folder, plots)
    except OSError as error:
        kept = any((folder.path / name).exists() for name in (RESULT, CHECKPOINT))
        fix = f"then finish the folder with `dosrollos resume {folder.path}`" if kept else "and run it again"
        raise NotSaved(f"could not write {error.filename}: {error.strerror}. Free some space, {fix}.", study) from None
    except InputError as error:
        raise NotSaved(str(error), study) from None
    return study


class Session(Generic[S]):
    def __init__(self, kind: type[S], settings: dict[str, Any], how: Computing, extendable: Sequence[str] = ()) -> None:
        """`settings` are the study's own arguments, checked and in full, so that they can start it again."""
        self._kind, self._settings, self._extendable = kind, settings, extendable
        self._out, self._plots, self._encoded = how.get("out"), how.get("plots", True), encode(settings)
        self.resumed = self._out.record if isinstance(self._out, Resumed) else None
        self.engine = Engine(
            Compute(how.get("backend", "cpu"), how.get("threads"), how.get("scheduler"), how.get("progress"))
        )
        self.games = 0  # played, beside those of the jobs in hand
        self._folder: Folder | None = None
        self._jobs: Sequence[Job] = ()
        self._all_unfinished: bool | None = None
        self._stopped_early = False
        self._plotting_to_load = self._plots

    def __enter__(self) -> Self:
        out = self._out
        with ExitStack() as stack:
            if isinstance(out, Resumed):
                formats.check_versions(out.record)
                extendable = dict.fromkeys(self._extendable)
                check_same(out.record.settings | extendable, self._settings | extendable)
                self._folder = stack.enter_context(Folder(out.folder, self._kind.kind, resuming=True))
                self.engine.play_seconds, self.engine.doubts = out.record.play_seconds, list(out.record.doubts)
            elif out is not None:
                self._folder = stack.enter_context(Folder(out, self._kind.kind))
                self._folder.check_free([RESULT, CHECKPOINT, PAGE])
            stack.enter_context(self.engine)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._stack.close()
        path = self.folder
        if (
            isinstance(error, KeyboardInterrupt)
            and path
            and any((path / name).exists() for name in (RESULT, CHECKPOINT))
        ):
            raise Stopped(path) from None

    @property
    def folder(self) -> Path | None:
        return self._folder.path if self._folder else None

    def check_free(self, names: Sequence[str]) -> None:
        if self._folder:
            self._folder.check_free(names)

    def record(self, **more: Any) -> Any:
        """Returns the run's record, of the class that its study declares."""
        began_under = self.resumed.versions if self.resumed else formats.NOW
        return record_class(self._kind)(
            format_version=formats.FORMAT_VERSION,
            kind=self._kind.kind,
            versions=msgspec.structs.replace(formats.NOW, schedule=began_under.schedule),
            games=self.games + _games_of(self._jobs),
            seed=self._settings["seed"],
            play_seconds=self.engine.play_seconds,
            backend=self.engine.backend,
            settings=self._encoded,
            misfits=list(self.engine.misfits.values()),
            doubts=list(dict.fromkeys(self.engine.doubts)),
            **more,
        )

    def run(self, jobs: Sequence[Job], rounds: Rounds | None = None) -> None:
        """Plays jobs for a study whose next jobs depend on these, and which therefore keeps no checkpoint of them.

        `rounds` yields those to play, some at a time, and may look at the results so far.
        """
        self._jobs, self._stopped_early = jobs, rounds is not None and self._settings.get("games") is None
        try:
            for some in [jobs] if rounds is None else rounds:
                self.engine.run(some)
        finally:
            if self._all_unfinished is not False and (played := [job for job in jobs if isinstance(job.work, Games)]):
                self._all_unfinished = not any(job.tally.finished for job in played)
            self.games, self._jobs = self.games + _games_of(jobs), ()

    def checkpoints(self, record: Callable[[], RunRecord], jobs: Sequence[Job] = ()) -> Checkpoints | None:
        return Checkpoints(self.folder, record, jobs) if self.folder else None

    def play(self, jobs: Sequence[Job], rounds: Rounds | None = None) -> None:
        """Is like `run`, but begins from the study's checkpoint if it has one, and keeps one if it has a folder."""
        if self.resumed:
            checkpoints.restore(jobs, self.resumed)
        saver, began = self.checkpoints(self.record, jobs), self.engine.play_seconds
        if saver is None or self._folder is None:
            self.run(jobs, rounds)
            return
        self.engine.after_chunk = partial(self._while_games_play, saver)
        try:
            saver.write()
            self.run(jobs, rounds)
        except (KeyboardInterrupt, DosRollosError) as error:
            if not isinstance(error, BotError) and any(job.done for job in jobs):
                saver.write()
            elif not self.resumed:
                self._folder.remove([CHECKPOINT])
            raise
        if self.engine.play_seconds - began > checkpoints.SECONDS:
            saver.write()  # working out a large study's tables takes a while too

    def _while_games_play(self, saver: Checkpoints) -> None:
        if self._plotting_to_load:  # it takes as long as a million games
            self._plotting_to_load = False
            loading = in_background(partial(importlib.import_module, "dosrollos_sim.report.charts"))
            self._stack.callback(wait, [loading])  # Python cannot exit cleanly in the middle of an import
        saver.write_if_due()

    def finish(self, report: Report, **more: object) -> S:
        """`more` are further fields of its record."""
        record = self.record(**more)
        if self._all_unfinished:  # then "too close to call" would hide the cause
            report.finding = [NONE_FINISHED]
        method = [LUCK_CANCELLED] if self._settings.get("cancel_luck") else []
        games = f"{plural(record.games, 'game')} in all{_STOPPED if self._stopped_early else ''}."
        report.about[-1:-1] = [games, *method, *record.misfits, *record.doubts]
        return self.save(self._kind(record, report))

    def save(self, study: S) -> S:
        return write_study(study, self._folder, self._plots) if self._folder else study


def _games_of(jobs: Sequence[Job]) -> int:
    return sum(job.done * job.work.games_per_deal for job in jobs if job.done)
