"""Machine code on disk, keyed by a hash of all that went into it.

A file appears whole or not at all and is never changed. Any trouble with the folder only means compiling again.
"""

import hashlib
import importlib.metadata
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

from dosrollos_sim.files import write_atomically
from dosrollos_sim.jit.link import PACKAGE_FOLDER

MAX_BYTES = 50_000_000
_SUFFIX = ".code"
_LONGEST_BUILD = 120  # seconds; a process that takes longer may have been suspended

# The package's files that go into machine code. An edit to any other keeps the cache. A test checks the list.
COMPILED = (
    *("game/cards", "game/deck", "game/rules", "kernel/**/*", "jit/*", "learning/network_*/*", "environments/*observ*"),
    *("sheet", "rulebooks/*"),
    *("bots/compile/*", "bots/bot", "bots/faults", "bots/lists", "bots/network", "bots/parameters"),
    *("bots/table", "bots/tuples", "bots/weights"),
    *("engine/backends/*kernel", "engine/backends/answers", "engine/backends/chunks", "engine/backends/seated"),
)


def folder() -> Path:
    return Path(os.environ.get("DOSROLLOS_CACHE") or platformdirs.user_cache_dir("dosrollos-sim"))


def hash_of_sources(patterns: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for path in sources(patterns):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def sources(patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(PACKAGE_FOLDER.glob(f"{pattern}.py"))]


@cache
def _toolchain() -> str:
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite", "numpy")]
    flags = sorted((name, value) for name, value in os.environ.items() if name.startswith("NUMBA_"))
    return repr((hash_of_sources(COMPILED), sys.version, versions, flags))


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr((_toolchain(), parts)).encode()).hexdigest()[:40]


def fetch(key: str) -> bytes | None:
    path = folder() / (key + _SUFFIX)
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    return stored[32:] if hashlib.sha256(stored[32:]).digest() == stored[:32] else None


def store(key: str, content: bytes) -> None:
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder() / (key + _SUFFIX), hashlib.sha256(content).digest() + content)
        _evict()


@contextmanager
def building(key: str) -> Iterator[None]:
    """Waits for any other process that is building the same, so that the work is done once."""
    import filelock

    lock = filelock.FileLock(folder() / f"{key}.lock", timeout=_LONGEST_BUILD)
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _evict() -> None:
    """Drops the least recently used files beyond the limit."""
    files = sorted(((path.stat(), path) for path in folder().glob("*" + _SUFFIX)), key=lambda item: -item[0].st_mtime)
    total = 0
    for stat, path in files:
        total += stat.st_size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
