"""Machine code on disk, keyed by a hash of all that went into it.

A file appears whole or not at all and is never changed, so simultaneous runs need no lock. Any
trouble with the folder only means compiling again.
"""

import hashlib
import importlib.metadata
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from dosrollos_sim.files import write_atomically
from dosrollos_sim.jit.link import PACKAGE_FOLDER

MAX_BYTES = 50_000_000
_SUFFIX = ".code"


def folder() -> Path:
    return Path(os.environ.get("DOSROLLOS_CACHE") or platformdirs.user_cache_dir("dosrollos-sim"))


@cache
def engine_hash() -> str:
    """Hashes the package's code that decides how games go, or how they are compiled."""
    digest = hashlib.sha256()
    for layer in ("game", "kernel", "jit", "bots", "engine", "learning", "environments"):
        for path in sorted((PACKAGE_FOLDER / layer).rglob("*.py")):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def _toolchain() -> str:
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite", "numpy")]
    flags = sorted((name, value) for name, value in os.environ.items() if name.startswith("NUMBA_"))
    return repr((engine_hash(), sys.version, versions, flags))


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


def _evict() -> None:
    """Drops the least recently used files beyond the limit."""
    files = sorted(((path.stat(), path) for path in folder().glob("*" + _SUFFIX)), key=lambda item: -item[0].st_mtime)
    total = 0
    for stat, path in files:
        total += stat.st_size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
