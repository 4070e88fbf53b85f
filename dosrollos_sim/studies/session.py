"""One run of a study: its engine, its folder and its checkpoints."""

import os
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack

from dosrollos_sim import options
from dosrollos_sim.analysis.intervals import BATCHES
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Compute, Engine, Job
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.work import Games, games_per_deal
from dosrollos_sim.errors import BotError, DosRollosError, InputError
from dosrollos_sim.files import write_atomically
from dosrollos_sim.report.folder import CHECKPOINT, RESULT, Folder, NewFolder
from dosrollos_sim.report.text import NONE_FINISHED
from dosrollos_sim.studies import stored
from dosrollos_sim.studies.study import PAGE, Study

CHECKPOINT_SECONDS = 2.0
STRIDE = 2**40  # deals between the starts of two jobs that must share none: more than any job may play
_EXTENDABLE = ("games", "precision")

S = TypeVar("S", bound=Study)


@dataclass(frozen=True)
class Resumed:
    """As `out`: the folder of the run to continue, and what it stored."""

    path: Path
    record: dict[str, Any]


Out = str | os.PathLike | NewFolder | Resumed | None


class Delivery(Compute, total=False):
    """The options that every study takes."""

    out: Out
    plots: bool


class NotSaved(DosRollosError):
    """The study is done but its files could not all be written. It is in `study`."""

    def __init__(self, message: str, study: Study) -> None:
        super().__init__(message)
        self.study = study


class Stopped(KeyboardInterrupt):
    """Ctrl-C, in a run that has left a checkpoint in this folder."""


def batched(match: Match, games: int) -> list[Job]:
    """The match in independent batches. The same batch of another match with this seed has the same deals."""
    return [Job.of(match, -(-games // BATCHES), batch * STRIDE) for batch in range(BATCHES)]


def tallies(jobs: Sequence[Job]) -> list[Tally]:
    return [job.tally for job in jobs]


class Session:
    def __init__(self, kind: str, settings: dict[str, Any], **delivery: Unpack[Delivery]) -> None:
        """`settings` are the study's own arguments, checked and in full, so that they can start it again."""
        options.known_keys(delivery, "option", Delivery.__annotations__)
        self.kind, self.settings = kind, stored.encode(settings)
        self._out, self._plots = delivery.pop("out", None), delivery.pop("plots", True)
        self.engine = Engine(**delivery)  # type: ignore[misc]
        self._folder: Folder | None = None
        self._games = 0
        self._all_unfinished: bool | None = None

    def __enter__(self) -> Self:
        out = self._out
        with ExitStack() as stack:
            if isinstance(out, Resumed):
                stored.check_versions(out.record)
                fixed = [key for key in self.settings if key not in _EXTENDABLE]
                then, now = ({key: one[key] for key in fixed} for one in (out.record["settings"], self.settings))
                stored.check_same(then, now)
                self._folder = stack.enter_context(Folder(out.path, self.kind, resuming=True))
                self.engine.play_seconds = out.record["play_seconds"]
            elif out is not None:
                self._folder = stack.enter_context(Folder(out, self.kind))
                self._folder.check_free([RESULT, CHECKPOINT, PAGE])
            stack.enter_context(self.engine)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.close()

    def check_free(self, names: Sequence[str]) -> None:
        if self._folder:
            self._folder.check_free(names)

    def record(self) -> dict[str, Any]:
        run = {"games": self._games, "seed": self.settings["seed"], "play_seconds": self.engine.play_seconds}
        return stored.header(self.kind) | run | {"backend": self.engine.backend, "settings": self.settings}

    def run(self, jobs: Sequence[Job]) -> None:
        """For a study whose next jobs depend on these, and which therefore keeps no checkpoint."""
        try:
            self.engine.run(jobs)
        finally:
            if self._all_unfinished is not False and (played := [job for job in jobs if isinstance(job.work, Games)]):
                self._all_unfinished = not any(job.tally.finished for job in played)
            self._games += sum(job.done * games_per_deal(job.work) for job in jobs)

    def play(self, jobs: Sequence[Job]) -> None:
        """Plays all of a study's jobs, from its checkpoint if it has one, and keeps one if it has a folder."""
        if isinstance(self._out, Resumed):
            for job, tally in zip(jobs, self._out.record["tallies"], strict=True):
                job.counts = Tally.from_json(tally).counts
                if job.done > job.deals:
                    raise InputError(
                        f"games is the new total, and this run already has {job.tally.games:,}; ask for more."
                    )
        due = 0.0

        def checkpoint() -> None:
            nonlocal due
            began = time.monotonic()
            if self._folder and began >= due:
                record = self.record() | {"tallies": [job.tally.to_json() for job in jobs]}
                with suppress(OSError):  # a full disk must not cost the answer
                    write_atomically(self._folder.path / CHECKPOINT, stored.json_text(record))
                due = began + max(CHECKPOINT_SECONDS, 50 * (time.monotonic() - began))

        self.engine.after_chunk = checkpoint
        try:
            checkpoint()
            self.run(jobs)
        except (KeyboardInterrupt, DosRollosError) as error:
            worthless = isinstance(error, BotError) or not any(job.done for job in jobs)
            if self._folder and worthless and not isinstance(self._out, Resumed):
                self._folder.remove([CHECKPOINT])
            elif self._folder and not worthless:
                due = 0.0
                checkpoint()
                if isinstance(error, KeyboardInterrupt):
                    raise Stopped(self._folder.path) from None
            raise

    def finish(self, study: S) -> S:
        if self._all_unfinished:  # then "too close to call" would hide the cause
            study._report.finding = [NONE_FINISHED]
        if self._folder:
            try:
                study._write(self._folder, self._plots)
            except OSError as error:
                message = f"could not write {error.filename}: {error.strerror}. Free some space and run it again."
                raise NotSaved(message, study) from None
            except InputError as error:
                raise NotSaved(str(error), study) from None
        return study
