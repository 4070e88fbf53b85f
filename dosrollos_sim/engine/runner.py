"""Cuts jobs into chunks, keeps a pool busy, and adds the chunks up in order.

A job's counts are therefore always those of its first so-many deals, which is what makes Ctrl-C,
checkpoints and stopping at a precision exact.
"""

import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar, Union

import numpy as np

from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine import pools
from dosrollos_sim.engine.backends import BACKENDS, LocalBackendName
from dosrollos_sim.engine.backends.chunks import LOG_BYTES, NEVER_STOP, Chunk, DealFailed
from dosrollos_sim.engine.checks import Checks
from dosrollos_sim.engine.diagnosis import explain_failure, refusal_of
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.work import Games, Work
from dosrollos_sim.errors import BotError, InputError, option
from dosrollos_sim.reading import values
from dosrollos_sim.threads import usable_cores

if TYPE_CHECKING:
    import distributed
    from tqdm import tqdm

log = logging.getLogger("dosrollos_sim")

T = TypeVar("T")
STRIDE = 2**40  # deals between the starts of two jobs that must share none: more than any job may play
BATCHES = 16

_FIRST_LOOK = 10_000  # games
_LOOK_GROWTH = 1.05
_FIRST_ROLLS = 20_000_000
_MODEL_PATIENCE = 4  # times as long a chunk, since a model pays for each batch whatever its size


Scheduler = Union[str, "distributed.Client", None]  # an address, "local" or a client


class Compute(NamedTuple):
    """Says where and how to play. None of it changes a result."""

    backend: str = "cpu"
    threads: int | str | None = None
    scheduler: Scheduler = None
    progress: bool | None = None


@dataclass(eq=False)
class Job:
    work: Work
    deals: int  # how many to play, at most
    first: int = 0  # the number of its first deal
    counts: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int64))
    enough: Callable[[Tally], bool] | None = None  # asked at fixed deal counts; true ends the job
    on_chunk: Callable[[int, Chunk], object] | None = None  # also gets the number of deals before it
    logged_bytes: int = 0  # by its watcher,
    logged_deals: int = 0  # in so many deals

    @classmethod
    def of(cls, match: Match, games: int, first: int = 0) -> Self:
        return cls(Games(match), match.deals_for(games), first)

    @property
    def match(self) -> Match:
        return self.work.matches[0]

    @cached_property
    def kind(self) -> object:
        """Jobs of one kind play at about one speed."""
        match = self.match
        return hash(match.deck), match.rules, match.seats, match.watcher.name, *(bot.digest for bot in match.bots)

    @property
    def done(self) -> int:
        return int(self.counts[0])

    @property
    def tally(self) -> Tally:
        sizes = self.match.watcher.all_sizes
        return Tally.of(self.counts, sizes) if self.done else Tally.from_stored({}, sizes)

    def add(self, chunk: Chunk) -> None:
        self.logged_bytes, self.logged_deals = (
            self.logged_bytes + chunk.log.nbytes + chunk.logged_bytes,
            self.logged_deals + int(chunk.counts[0]),
        )
        if self.on_chunk:
            self.on_chunk(self.done, chunk)
        self.counts = self.counts + chunk.counts if self.done else chunk.counts

    def deals_that_fit(self) -> int:
        """Sizes a chunk by what its deals will log. It grows slowly, as a few games may say little of the rest."""
        if not self.match.watcher.log_width:
            return self.deals
        return max(1, min(4 * self.logged_deals, LOG_BYTES // 2 * self.logged_deals // max(1, self.logged_bytes)))

    def next_look(self, after: int) -> int:
        """Returns the first of the fixed deal counts beyond this one."""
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


def batched(match: Match, games: int, first: int = 0) -> list[Job]:
    """Returns the match in independent batches. The same batch of another match with this seed has the same deals."""
    return [Job.of(match, -(-games // BATCHES), first + batch * STRIDE) for batch in range(BATCHES)]


def tallies(jobs: Sequence[Job]) -> list[Tally]:
    return [job.tally for job in jobs]


def play_here(jobs: Sequence[Job]) -> None:
    """Plays small jobs of shipped bots in this thread, where an engine's pool and notices are not wanted."""
    for job in jobs:
        while count := min(job.work.max_deals, job.deals - job.done):
            job.add(job.work.play("cpu", job.first + job.done, count, NEVER_STOP))


def _labels_of(match: Match) -> list[str]:
    """Returns those by which a back end says what plays as Python."""
    return [*(bot.label for bot in match.policies), f"rulebook {match.rules.book}"]


def _check_can_travel(jobs: Sequence[Job]) -> None:
    for program in (program for job in jobs for program in job.work.programs):
        if program.copy.obstacle:
            raise InputError(f"{program} cannot be sent to a cluster, since {program.copy.obstacle}; play it here.")


class Engine:
    """Plays any number of runs on one pool."""

    def __init__(self, compute: Compute = Compute(), quiet: bool = False) -> None:  # noqa: B008
        """A `quiet` one leaves it to another to say what there is to say about the bots."""
        self._quiet = quiet
        backend, threads, self._scheduler, progress = compute
        self.backend = values.one_of(backend, "backend", BACKENDS)
        self._threads = None if threads is None else values.whole_number(threads, "threads", 1, 1024)
        if self._scheduler is not None and self._scheduler != "local" and threads is not None:
            raise InputError("a cluster's workers set their own threads; leave out threads or scheduler.")
        on_screen = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
        self._progress = on_screen if progress is None else progress
        self._bar: tqdm | None = None
        self._speeds: dict[object, float] = {}  # games a second of one worker, by kind of match
        self._as_python: set[str] = set()  # labels
        self._said: set[str] = set()
        self.misfits: dict[str, str] = {}  # see Match.misfits
        self.checks = Checks()
        self._only_params: dict[str, object] = {}  # of each bot that has no copy, by its token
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
            self._pool = pools.Gpu()
        else:
            self._pool = pools.Threads("cpu", self._threads or usable_cores(), 0.1)
        return self

    @property
    def local_backend(self) -> LocalBackendName:
        """Returns the back end for what is played on this machine's processor, whatever the pool."""
        return "python" if self.backend == "python" else "cpu"

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    def prepare(self, matches: Sequence[Match]) -> None:
        matches = list(dict.fromkeys(matches))
        if self.backend == "cuda" and any(match.rules.book for match in matches):
            raise InputError(f"a GPU plays only the fast kernel, and no rulebook; use {option('backend', 'cpu')}.")
        try:
            notices = self._pool.prepare(matches)
        except Fault as fault:
            raise refusal_of(fault) from None
        self._as_python |= notices.keys()
        for match in matches:
            self.misfits = match.misfits() | self.misfits  # a study's variants of one game need no line each
            slow = [notices[label] for label in _labels_of(match) if label in notices]
            uncopied = [self._limits_of(bot) for bot in match.policies if bot.copy.obstacle]
            for line in (*self.misfits.values(), *slow, *uncopied):
                if line not in self._said and not self._quiet:
                    self._said.add(line)
                    log.warning(line)

    def _limits_of(self, bot: FrozenBot) -> str:
        """Takes a bot whose copy is not whole.

        Returns what it cannot do, and refuses what could give a wrong result.
        """
        cause = f"cannot be copied whole, since {bot.copy.obstacle}"
        if bot.copy.shares_data and self._only_params.setdefault(bot.token, bot.identity) != bot.identity:
            raise BotError(f"bot {bot.name} {cause}, so its parameters' values would share any cache; change that.")
        limits = "It plays here on one core, but not on a cluster, and a saved run of it cannot be replayed or resumed"
        return f"Bot {bot.label} {cause}. {limits}."

    def _has_python(self, match: Match) -> bool:
        has_model = any(bot.is_model for bot in match.policies)
        return self.backend == "python" or has_model or not self._as_python.isdisjoint(_labels_of(match))

    @contextmanager
    def progress(self, total: int | None, unit: str = "games", done: int = 0) -> Iterator["tqdm | None"]:
        """Shows one bar at a time: inside a study's own bar, runs show none."""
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

    def counting(self, items: Iterable[T], total: int, unit: str = "games") -> Iterator[T]:
        """Yields the items under a progress bar."""
        with self.progress(total, unit) as bar:
            for item in items:
                yield item
                if bar is not None:
                    bar.update()

    def run(self, jobs: Sequence[Job]) -> None:
        """Plays until all jobs are finished. After Ctrl-C, each holds its finished part."""
        jobs = [job for job in jobs if not job.finished]
        if not jobs:
            return
        if self._scheduler is not None:
            _check_can_travel(jobs)
        self.prepare([match for job in jobs for match in job.work.matches])
        total, done = (sum(job.work.games_per_deal * getattr(job, part) for job in jobs) for part in ("deals", "done"))
        try:
            with self.progress(None if jobs[0].enough else total, done=done) as bar:
                self._drain(self._chunks(jobs, total - done), bar)
        finally:
            self._pool.abandon()

    def _chunks(self, jobs: Sequence[Job], games_left: int) -> Iterator[tuple[Job, int, pools.Pending]]:
        for job, next_kind in zip_longest(jobs, (later.kind for later in jobs[1:])):
            sent, per_deal, fewest = job.done, job.work.games_per_deal, self._pool.fewest_deals(job.match)
            while sent < job.deals and not job.finished:
                if job.kind in self._speeds:
                    games = self._speeds[job.kind] * self._pool.chunk_seconds
                    if any(bot.is_model for bot in job.match.policies):
                        games *= _MODEL_PATIENCE
                    # Smaller towards the end, or towards the short first chunks of a new kind, so that no worker idles.
                    if self._pool.workers > 1:
                        ahead = games_left if next_kind in self._speeds else (job.deals - sent) * per_deal
                        games = min(games, max(ahead / (2 * self._pool.workers), games / 16))
                else:  # few enough to end soon even if every game lasts as long as the rules allow
                    games = 1 if self._has_python(job.match) else min(1024, _FIRST_ROLLS / job.match.rules.max_rolls)
                count = max(fewest, int(min(games / per_deal, job.work.max_deals)))
                count = min(count, job.deals_that_fit(), job.deals - sent, job.next_look(sent) - sent)
                yield job, count, self._pool.submit(job.work, job.first + sent, count)
                sent, games_left = sent + count, games_left - count * per_deal

    def _drain(self, chunks: Iterator[tuple[Job, int, pools.Pending]], bar: "tqdm | None") -> None:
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
                self._pool.abandon()
                raise explain_failure(job.work.matches, failure, self.backend) from None
            except Fault as fault:  # from a worker that joined late, and so compiled late
                raise refusal_of(fault) from None
            self.checks.rate_again(job.match, chunk.samples)
            job.add(chunk)
            games = count * job.work.games_per_deal
            speed = games / max(seconds, 1e-6)
            # A short chunk is mostly overhead, so it can show that we are faster but not that we are slower.
            if speed > self._speeds.get(job.kind, 0) or seconds > self._pool.chunk_seconds / 2:
                self._speeds[job.kind] = speed
            now = time.perf_counter()
            self.play_seconds, clock = self.play_seconds + now - clock, now
            if bar is not None:
                bar.update(games)
            self.after_chunk()
