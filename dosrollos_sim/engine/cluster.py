"""Runs chunks on a Dask cluster."""

import logging
import pickle
import secrets
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.watchdog import watching_from_afar
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import NEVER_STOP, Build, Chunk, DealFailed
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.pools import Pending
from dosrollos_sim.engine.work import Work, timed_play
from dosrollos_sim.errors import DosRollosError, InputError, needs_extra, shown
from dosrollos_sim.jit.cache import hash_of_sources
from dosrollos_sim.jit.helper import Helper
from dosrollos_sim.jit.pickling import pickled
from dosrollos_sim.threads import in_background, usable_cores, without_warnings
from dosrollos_sim.version import VERSION

try:
    import distributed
except ImportError:
    raise needs_extra("a scheduler", "dask") from None

log = logging.getLogger("dosrollos_sim")
_DASK_LOG = logging.getLogger("distributed")

_CONNECT_SECONDS = 5
_ATTEMPTS = 5
_of_this_thread = threading.local()  # on a worker
_DEALS_THAT_FILL_A_GPU = 2**17  # more than the largest runs at once; workers may have any


@cache
def _installed() -> str:
    layers = ("game", "kernel", "jit", "bots", "engine", "learning")  # all that decides how games go
    code = hash_of_sources(f"{layer}/**/*" for layer in layers)
    return f"dosrollos-sim {VERSION} ({code[:8]}) on Python {sys.version_info.major}.{sys.version_info.minor}"


def _mismatch(worker: str, theirs: str, ours: str) -> DosRollosError:
    return DosRollosError(f"{worker} has {theirs}, but this machine has {ours}; install the same on both.")


@lru_cache(maxsize=64)
def _unpacked(parcel: bytes) -> Any:
    return pickle.loads(parcel)


def _work_on(parcel: bytes, backend: str, span: tuple[int, int] | None) -> Any:
    """Prepares matches, or plays a span of deals. Users' errors are returned, lest Dask log or retry them."""
    try:
        if span is None:
            return backend_named(backend).prepare(_unpacked(parcel))
        backend_named(backend).prepare(_unpacked(parcel).matches)
        return timed_play(_unpacked(parcel), backend, *span, NEVER_STOP)
    except (DosRollosError, Fault, DealFailed) as error:
        return error


def _on_worker(ours: str, parcel: bytes, backend: str, span: tuple[int, int] | None, may_loop: bool) -> Any:
    """Dask cannot stop a task, so a bot that `may_loop` for ever plays in a helper, which can be ended."""
    if ours != (theirs := _installed()):
        return _mismatch("a worker that joined", theirs, ours)
    work = partial(_work_on, parcel, backend, span)
    if not may_loop:
        return work()
    helper = vars(_of_this_thread).pop("helper", None) or Helper(quiet=False)
    task = distributed.get_worker().state.tasks[distributed.get_worker().get_current_task()]
    answer = in_background(partial(helper.call, work))
    while wait([answer], timeout=0.2).not_done:
        if task.state == "cancelled":
            helper.close()
    if answer.result() is None:
        helper.close()
        raise RuntimeError("the process that played the bots ended")
    _of_this_thread.helper = helper
    return answer.result()


class _Parcel(NamedTuple):
    content: "distributed.Future"  # which the cluster keeps, so that a bot is sent once and not with each chunk
    may_loop: bool


class Cluster:
    chunk_seconds = 0.4

    def __init__(self, scheduler: object, backend: str, threads: int | None) -> None:
        self._backend, self._ours = backend, _installed()
        self._owned: list[Any] = []
        self._flying: set[distributed.Future] = set()
        self._parcel: tuple[Work, _Parcel] | None = None
        self._prepared: set[object] = set()
        self._counted = 0.0, 1
        self._log_level = _DASK_LOG.level
        try:
            self._client = scheduler if isinstance(scheduler, distributed.Client) else self._connect(scheduler, threads)
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _connect(self, address: object, threads: int | None) -> "distributed.Client":
        if not isinstance(address, str):
            raise InputError(f"scheduler must be an address, 'local' or a Client, not {shown(address)}.")
        _DASK_LOG.setLevel(logging.CRITICAL)  # it logs a traceback for each thing that a dead scheduler breaks
        if address == "local":
            # One process: the kernel releases the GIL, and threads share what is compiled.
            count = threads or (2 if self._backend == "cuda" else usable_cores())
            processes = count if self._backend == "python" else 1
            address = distributed.LocalCluster(
                n_workers=processes,
                threads_per_worker=count // processes,
                host="127.0.0.1",
                dashboard_address=None,
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
            self._owned.append(address)
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError):
            fix = "check that it is running, and that the address is like tcp://HOST:8786"
            raise InputError(f"no Dask scheduler answers at {shown(str(address))}; {fix}.") from None
        self._owned.append(client)
        if not isinstance(address, str):  # a terminal sends Ctrl-C to our own workers too, but stopping them is our job
            client.run(_ignore_ctrl_c)
        return client

    def _check_workers(self) -> None:
        if not self._client.nthreads():
            log.info("The scheduler has no workers yet; waiting for one.")
            while not self._client.nthreads():
                time.sleep(0.2)
        for worker, theirs in self._client.run(_installed, on_error="return").items():
            if theirs != self._ours and not isinstance(theirs, OSError):
                found = theirs if isinstance(theirs, str) else "no dosrollos-sim, or another version"
                raise _mismatch(f"worker {worker}", found, self._ours)

    @property
    def workers(self) -> int:
        if time.monotonic() - self._counted[0] > 1:
            self._counted = time.monotonic(), max(1, sum(self._reach(self._client.nthreads).values()))
        return self._counted[1]

    def _reach(self, call: Callable[[], Any]) -> Any:
        if self._client.status == "running":
            try:
                return call()
            except (OSError, AttributeError):  # the latter when the client has just dropped its scheduler
                pass
        raise DosRollosError("the Dask scheduler is gone; start it again, and resume the run.")

    def _pack(self, value: object, matches: Sequence[Match]) -> _Parcel:
        if bot := next((bot for match in matches for bot in match.policies if bot.copy.obstacle), None):
            raise InputError(f"bot {bot.label} cannot be sent to a cluster, since {bot.copy.obstacle}; play it here.")
        key, content = f"dosrollos-bots-{secrets.token_hex(8)}", pickled(value)
        with without_warnings():  # of a large task; unlike scattered data, it outlives the workers that hold it
            kept = self._reach(lambda: self._client.submit(bytes, content, key=key))
        return _Parcel(
            kept,
            self._backend != "cuda"
            and any(one.rules.book or not bot.version for one in matches for bot in one.policies),
        )

    def _send(self, parcel: _Parcel, span: tuple[int, int] | None, **placement: object) -> "distributed.Future":
        key = f"dosrollos-{secrets.token_hex(8)}"
        arguments = self._ours, parcel.content, self._backend, span, parcel.may_loop
        future = self._reach(lambda: self._client.submit(_on_worker, *arguments, key=key, **placement))
        self._flying.add(future)
        return future

    def _receive(self, future: "distributed.Future", again: Callable[[], "distributed.Future"]) -> Any:
        """Dask reruns what a dead worker held, but only so often, and never a cancelled task."""
        for _ in range(_ATTEMPTS):
            try:
                while not future.done():
                    self._reach(lambda: _wait(future))  # noqa: B023
                outcome = future.result()
            except DosRollosError:
                raise
            except Exception as error:
                trouble = f"{type(error).__name__}: {error}".splitlines()[0]
                self._flying.discard(future)
                self._reach(self._check_workers)
                future = again()
                continue
            self._flying.discard(future)
            if isinstance(outcome, Exception):
                raise outcome
            return outcome
        raise DosRollosError(f"a task failed on the cluster {_ATTEMPTS} times ({trouble}); see the workers' logs.")

    def prepare(self, matches: Sequence[Match]) -> dict[str, str]:
        """Has every worker compile now. One that joins later compiles before its first chunk."""
        needs = {
            (
                Build.of(match).name,
                match.rules.book and match.rules.book.identity,
                *(bot.build for bot in match.policies),
            ): match
            for match in matches
        }
        if needs.keys() <= self._prepared:
            return {}
        self._prepared |= needs.keys()
        parcel = self._pack(list(needs.values()), list(needs.values()))
        workers = self._reach(self._client.nthreads)
        notices: dict[str, str] = {}
        for future in [self._send(parcel, None, workers=[worker], allow_other_workers=True) for worker in workers]:
            notices |= self._receive(future, lambda: self._send(parcel, None))
        return notices

    def fewest_deals(self, match: Match) -> int:
        return _DEALS_THAT_FILL_A_GPU if self._backend == "cuda" else 1

    def submit(self, work: Work, first: int, count: int) -> Pending:
        if self._parcel is None or self._parcel[0] is not work:
            self._parcel = work, self._pack(work, work.matches)
        parcel = self._parcel[1]
        future = self._send(parcel, (first, count))

        def result() -> tuple[Chunk, float]:
            with watching_from_afar(work.matches[0].labels):
                return self._receive(future, lambda: self._send(parcel, (first, count)))

        return result

    def abandon(self) -> None:
        while self._flying:
            self._flying.pop().release()

    def close(self) -> None:
        self.abandon()
        for thing in reversed(self._owned):
            thing.close()
        _DASK_LOG.setLevel(self._log_level)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _wait(future: "distributed.Future") -> None:
    with suppress(TimeoutError, CancelledError):  # `result` reports a cancellation again
        future.exception(timeout=1)
