"""Writing files so that they are whole or absent."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from dosrollos_sim.errors import InputError

T = TypeVar("T")
_unfinished: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path to write to. It takes the place of `path` only if all goes well."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    _unfinished.add(temporary)
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        once_free(lambda: os.replace(temporary, path))
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()
        _unfinished.discard(temporary)


def once_free(use: Callable[[], T]) -> T:
    """Windows refuses to replace a file while it is being read, and to open one while it is being replaced."""
    for _ in range(200 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return use()
        time.sleep(0.01)
    return use()


def remove_unfinished() -> None:
    """Removes temporary files, for a process that is about to exit without unwinding."""
    for temporary in list(_unfinished):
        with suppress(OSError):
            temporary.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def check_new(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; remove it or choose another name.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is missing or read-only.")


def write_new(path: Path, content: str | bytes) -> None:
    check_new(path)
    write_atomically(path, content)
