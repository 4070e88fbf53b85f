"""One run of a study: its engine, its folder and its checkpoints."""

import importlib
import logging
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import wait
from contextlib import ExitStack
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, Generic, Self, TypedDict, TypeVar

import msgspec

from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Compute, Engine, Job, Scheduler
from dosrollos_sim.engine.work import Games
from dosrollos_sim.errors import BotError, DosRollosError, InputError, resuming
from dosrollos_sim.report.reports import Report
from dosrollos_sim.report.text import LUCK_CANCELLED, NONE_FINISHED
from dosrollos_sim.runs import alike, checkpoints, formats, releases
from dosrollos_sim.runs.checkpoints import Checkpoints, Resumed
from dosrollos_sim.runs.folder import CHECKPOINT, PAGE, RESULT, Folder, NewFolder
from dosrollos_sim.runs.formats import RunRecord
from dosrollos_sim.runs.settings import check_same, encode
from dosrollos_sim.runs.study import Study, record_class, write_missing_plots, write_page, write_tables
from dosrollos_sim.threads import in_background
from dosrollos_sim.words import plural

log = logging.getLogger("dosrollos_sim")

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
    """Ctrl-C raises this while a study plays.

    `result` is the finished part of a match, if any. `folder` is where the run can be resumed from, if anywhere.
    """

    def __init__(self, result: Any = None, folder: Path | None = None) -> None:
        super().__init__(result, folder)
        self.result, self.folder = result, folder

    def __str__(self) -> str:
        part = f"the first {plural(self.result.games, 'game')} are this exception's .result" if self.result else ""
        if part and "IPython" in sys.modules:
            part += ", as in sys.last_value.result"
        return "; ".join(filter(None, [part, f"continue with {resuming(self.folder)}" if self.folder else ""]))


class AlreadyRun(Exception):
    """The folder holds this very run, finished. The public call returns its `study`."""

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.study = study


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
        fix = f"then finish the folder with {resuming(folder.path)}" if kept else "and run it again"
        raise NotSaved(f"could not write {error.filename}: {error.strerror}. Free some space, {fix}.", study) from None
    except InputError as error:
        raise NotSaved(str(error), study) from None
    return study


class Session(Generic[S]):
    def __init__(
        self,
        kind: type[S],
        settings: dict[str, Any],
        how: Computing,
        extendable: Sequence[str] = (),
        match: Match | None = None,
    ) -> None:
        """`settings` are the study's own arguments, checked and in full, so that they can start it again.

        The study keeps the `match`, if one is given, so as to play its games again even with bots that have no file.
        """
        self._match = match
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
        self.alike: list[list[str]] = []  # the labels of entrants that chose alike
        self._plotting_to_load = self._plots

    def __enter__(self) -> Self:
        out = self._out
        with ExitStack() as stack:
            if isinstance(out, Resumed):
                formats.check_versions(out.record)
                extendable = dict.fromkeys(self._extendable)
                check_same(out.record.settings | extendable, self._settings | extendable)
                self._folder = stack.enter_context(Folder(out.folder, self._kind.kind, is_resumed=True))
                self.engine.play_seconds = out.record.play_seconds
            elif out is not None:
                self._folder = stack.enter_context(Folder(out, self._kind.kind))
                self._return_if_already_run(self._folder.path)
                self._folder.check_free([RESULT, CHECKPOINT, PAGE])
            stack.enter_context(self.engine)
            self._stack = stack.pop_all()
        return self

    def _return_if_already_run(self, folder: Path) -> None:
        """A call without a seed has drawn a fresh one, and so is never the same."""
        try:
            record = formats.read_record(folder / RESULT, lambda kind: record_class(self._kind))
        except InputError:
            return
        is_finished = not getattr(record, "partial", False) and not (folder / CHECKPOINT).exists()
        is_the_same = (record.kind, record.versions, record.settings) == (self._kind.kind, formats.NOW, self._encoded)
        if is_finished and is_the_same:
            log.info("%s holds this very run, so it is not played again.", folder)
            study = self._kind(record)
            study.folder = folder
            study.keep(self._match)
            if self._plots:
                write_missing_plots(study, folder)
            raise AlreadyRun(study)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._stack.close()
        if isinstance(error, KeyboardInterrupt):
            is_kept = self.folder and any((self.folder / name).exists() for name in (RESULT, CHECKPOINT))
            raise Stopped(getattr(error, "result", None), self.folder if is_kept else None) from None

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
            doubts=list(dict.fromkeys([*(self.resumed.doubts if self.resumed else ()), *self.engine.checks.doubts])),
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
        saver = self.checkpoints(self.record, jobs)
        if saver and self._folder:
            self._run_saving(jobs, rounds, saver, self._folder)
        else:
            self.run(jobs, rounds)
        self.alike = alike.among(jobs)

    def _run_saving(self, jobs: Sequence[Job], rounds: Rounds | None, saver: Checkpoints, folder: Folder) -> None:
        began = self.engine.play_seconds
        self.engine.after_chunk = partial(self._while_games_play, saver)
        try:
            saver.write()
            self.run(jobs, rounds)
        except (KeyboardInterrupt, DosRollosError) as error:
            if not isinstance(error, BotError) and any(job.done for job in jobs):
                saver.write()
            elif not self.resumed:
                folder.remove([CHECKPOINT])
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
        report.finding += map(alike.in_a_sentence, self.alike)
        return self.save(self._kind(record, report))

    def save(self, study: S) -> S:
        study.keep(self._match)
        return write_study(study, self._folder, self._plots) if self._folder else study


def _games_of(jobs: Sequence[Job]) -> int:
    return sum(job.done * job.work.games_per_deal for job in jobs if job.done)
