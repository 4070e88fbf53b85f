"""Cuts jobs into chunks, keeps a pool busy, and adds the chunks up in order.

A job's counts are therefore always those of its first so-many deals, which is what makes Ctrl-C,
checkpoints and stopping at a precision exact.
"""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self, TypedDict

import numpy as np

from dosrollos_sim import options
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.engine import pools
from dosrollos_sim.engine.backends import BACKENDS, DealFailed, backend_named
from dosrollos_sim.engine.diagnosis import explain_compile_fault, explain_failed_deal
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.tally import Tally, no_counts
from dosrollos_sim.engine.work import Games, Work, games_per_deal
from dosrollos_sim.errors import BotError, InputError

_FIRST_LOOK = 10_000  # games
_LOOK_GROWTH = 1.05


class Compute(TypedDict, total=False):
    """Where and how to play. None of it changes a result."""

    backend: str
    threads: int | str | None
    scheduler: Any
    progress: bool | None


@dataclass(eq=False)
class Job:
    work: Work
    deals: int  # how many to play, at most
    first: int = 0  # the number of its first deal
    counts: np.ndarray = field(default_factory=no_counts)
    enough: Callable[[Tally], bool] | None = None  # asked at fixed deal counts; true ends the job
    on_rows: Callable[[int, np.ndarray], None] | None = None  # gets the deals before a chunk, and its rows

    @classmethod
    def of(cls, match: Match, games: int, first: int = 0) -> Self:
        return cls(Games(match), match.deals_for(games), first)

    @property
    def match(self) -> Match:
        return self.work.matches[0]

    @property
    def done(self) -> int:
        return int(self.counts[0])

    @property
    def tally(self) -> Tally:
        return Tally(self.counts)

    def next_look(self, after: int) -> int:
        """The first of the fixed deal counts beyond this one."""
        if self.enough is None:
            return self.deals
        games = _FIRST_LOOK
        while self.match.deals_for(games) <= after:
            games = int(games * _LOOK_GROWTH)
        return self.match.deals_for(games)

    @property
    def finished(self) -> bool:
        at_look = self.enough is not None and self.next_look(self.done - 1) == self.done
        return self.done >= self.deals or (at_look and self.enough is not None and self.enough(self.tally))


class Engine:
    """A pool, opened for any number of runs."""

    def __init__(
        self,
        backend: str = "cpu",
        threads: int | str | None = None,
        scheduler: Any = None,
        progress: bool | None = None,
    ) -> None:
        self.backend = options.one_of(backend, "backend", BACKENDS)
        self._threads = None if threads is None else options.whole_number(threads, "threads", 1, 1024)
        if scheduler is not None and scheduler != "local" and threads is not None:
            raise InputError("a cluster's workers set their own threads; leave out threads or scheduler.")
        self._scheduler = scheduler
        self._progress = sys.stderr.isatty() or "ipykernel" in sys.modules if progress is None else progress
        self._bar: Any = None
        self._games_per_second = 100.0 if backend == "python" else 100_000.0  # for one worker; measured from here on
        self.play_seconds = 0.0
        self.after_chunk: Callable[[], None] = lambda: None

    def __enter__(self) -> Self:
        self._pool: pools.Pool
        if self._scheduler is not None:
            from dosrollos_sim.engine.cluster import Cluster

            self._pool = Cluster(self._scheduler, self.backend, self._threads)
        elif self.backend == "python":
            self._pool = pools.Inline()
        elif self.backend == "cuda":
            backend_named("cuda")
            self._pool = pools.Threads("cuda", 2, 0.2)  # one prepares a chunk while the other's runs
        else:
            self._pool = pools.Threads("cpu", self._threads or pools.usable_cores(), 0.05)
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    def prepare(self, matches: Sequence[Match]) -> None:
        try:
            self._pool.prepare(matches)
        except Fault as fault:
            raise explain_compile_fault(matches, fault) from None

    @contextmanager
    def progress(self, total: int | None, unit: str = "games", done: int = 0) -> Iterator[Any]:
        """One bar at a time: inside a study's own bar, runs show none."""
        if self._bar is not None or not self._progress:
            yield None
            return
        from tqdm import tqdm

        scaled = unit == "games"
        with tqdm(total=total, initial=done, unit=f" {unit}", unit_scale=scaled, delay=0.5, leave=False) as self._bar:
            try:
                yield self._bar
            finally:
                self._bar = None

    def run(self, jobs: Sequence[Job]) -> None:
        """Plays until all jobs are finished. After Ctrl-C, each holds its finished part."""
        jobs = [job for job in jobs if not job.finished]
        if not jobs:
            return
        self.prepare([match for job in jobs for match in job.work.matches])
        total, done = (sum(games_per_deal(job.work) * getattr(job, part) for job in jobs) for part in ("deals", "done"))
        try:
            with self.progress(None if jobs[0].enough else total, done=done) as bar:
                self._drain(self._chunks(jobs, total - done), bar)
        finally:
            self._pool.abandon()

    def _chunks(self, jobs: Sequence[Job], games_left: int) -> Iterator[tuple[Job, int, pools.Pending]]:
        for job in jobs:
            sent, per_deal, cycle = job.done, games_per_deal(job.work), job.match.deals_per_cycle
            while sent < job.deals and not job.finished:
                games = self._games_per_second * self._pool.chunk_seconds
                # Smaller towards the end, so that all workers finish together.
                games = min(games, max(games_left / (2 * self._pool.workers), games / 16))
                count = max(1, int(min(games / per_deal, job.work.max_deals)) // cycle) * cycle
                count = min(count, job.deals - sent, job.next_look(sent) - sent)
                yield job, count, self._pool.submit(job.work, job.first + sent, count)
                sent, games_left = sent + count, games_left - count * per_deal

    def _drain(self, chunks: Iterator[tuple[Job, int, pools.Pending]], bar: Any) -> None:
        flying: deque[tuple[Job, int, pools.Pending]] = deque()
        clock = time.perf_counter()
        while True:
            while len(flying) < 3 * self._pool.workers and (following := next(chunks, None)):
                flying.append(following)
            if not flying:
                return
            job, count, pending = flying.popleft()
            if job.finished:
                continue
            try:
                chunk, seconds = pending()
            except DealFailed as failure:
                raise self._explain(job, failure) from None
            except Fault as fault:  # from a worker that joined late, and so compiled late
                raise explain_compile_fault(job.work.matches, fault) from None
            if job.on_rows:
                job.on_rows(job.done, chunk.rows)
            job.counts = job.counts + chunk.counts if job.done else chunk.counts
            games = count * games_per_deal(job.work)
            speed = games / max(seconds, 1e-6)
            # A short chunk is mostly overhead, so it can show that we are faster but not that we are slower.
            if speed > self._games_per_second or seconds > self._pool.chunk_seconds / 2:
                self._games_per_second = speed
            now = time.perf_counter()
            self.play_seconds, clock = self.play_seconds + now - clock, now
            if bar is not None:
                bar.update(games)
            self.after_chunk()

    def _explain(self, job: Job, failure: DealFailed) -> BotError:
        self._pool.abandon()
        errors = [explain_failed_deal(match, failure, self.backend) for match in job.work.matches]
        return next((error for error in errors if error), None) or BotError(
            f"one of {', '.join(bot.label for bot in job.match.bots)} failed in deal {failure.deal + 1:,} "
            f"on the {self.backend} back end, but not when that deal is replayed here; try --backend python."
        )
