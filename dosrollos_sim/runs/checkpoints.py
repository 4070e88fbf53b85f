"""Writes what a run has so far every few seconds, and reads it back."""

import json
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dosrollos_sim.engine.runner import Job
from dosrollos_sim.engine.tally import StoredTally, Tally
from dosrollos_sim.errors import InputError
from dosrollos_sim.files import write_atomically
from dosrollos_sim.runs import releases
from dosrollos_sim.runs.folder import CHECKPOINT, RESULT
from dosrollos_sim.runs.formats import (
    WATCHERS_VERSION,
    Damaged,
    RunRecord,
    checksum_of,
    json_text,
    jsonable,
)

log = logging.getLogger("dosrollos_sim")
SECONDS = 2.0  # between checkpoints,
_MOST_SECONDS = 5.0  # or up to this, if writing one is slow


@dataclass(frozen=True)
class Resumed:
    """As `out`, this names the file of the run to continue, and what it holds."""

    file: Path
    record: RunRecord

    @property
    def folder(self) -> Path:
        return self.file.parent


def latest(folder: Path, read: Callable[[Path], RunRecord]) -> Resumed:
    """Returns the checkpoint, unless there is a result that has as many games.

    A damaged one does not hide the other.
    """
    found, errors = [], []
    for file in [folder / name for name in (RESULT, CHECKPOINT) if (folder / name).exists()] or [folder / RESULT]:
        try:
            found.append(Resumed(file, read(file)))
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return max(found, key=lambda run: (_progress(run.record), run.file.name == CHECKPOINT))


def _progress(record: RunRecord) -> float:
    if record.layout:
        return float("inf")
    return sum(sum(tally.get("deals", (0, []))[1]) for tally in record.tallies or ())


def checked_tally(stored: StoredTally, games_per_deal: int, sizes: Mapping[str, int]) -> Tally:
    for name, (first, counts) in stored.items():
        if (
            name not in sizes
            or not 0 <= first <= sizes[name] - len(counts)
            or max(map(abs, counts), default=0) >= 2**62
        ):
            raise Damaged(f"its count {name!r} does not fit")
    tally = Tally.from_stored(stored, sizes)
    if not tally.adds_up(games_per_deal):
        raise Damaged("its tallies do not add up")
    return tally


def restore(jobs: Sequence[Job], record: RunRecord) -> None:

    stored = record.tallies or []
    has_new_measures = record.versions.watchers < WATCHERS_VERSION  # whose jobs come last
    if len(stored) > len(jobs) or (len(stored) < len(jobs) and not has_new_measures):
        raise Damaged(f"it has {len(stored):,} tallies for {len(jobs):,} matches")
    for job, tally in zip(jobs, stored, strict=False):
        if tally and not releases.lacks_counts(job.match, record.versions):
            job.counts = checked_tally(tally, job.match.games_per_deal, job.match.watcher.all_sizes).counts
            if job.done > job.deals:
                raise InputError(f"games is the new total, and this run already has {job.tally.games:,}; ask for more.")


class Checkpoints:
    def __init__(self, folder: Path, record: Callable[[], RunRecord], jobs: Sequence[Job] = ()) -> None:
        self._file, self._record, self._jobs = folder / CHECKPOINT, record, jobs
        self._texts = [(0, "{}")] * len(jobs)  # a large study has too many tallies to spell them all each time
        self._due, self._has_failed = 0.0, False

    def write_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.write()

    def write(self) -> None:
        began = time.monotonic()
        for n, job in enumerate(self._jobs):
            if self._texts[n][0] != job.done:
                self._texts[n] = job.done, json.dumps(job.tally.to_stored())
        tallies = f"[{', '.join(text for _, text in self._texts)}]"
        text = json_text(jsonable(self._record()) | {"checksum": checksum_of(tallies)}, tallies=tallies)
        try:
            write_atomically(self._file, text)
        except OSError as error:  # a full disk must not cost the answer
            if not self._has_failed:
                log.warning(f"Cannot write {self._file}: {error.strerror}. The run goes on, but cannot be resumed.")
            self._has_failed = True
        self._due = began + min(_MOST_SECONDS, max(SECONDS, 20 * (time.monotonic() - began)))
