"""The folder that one run writes to. It is claimed before play, and no other run's files are ever replaced."""

import itertools
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

import filelock

from dosrollos_sim.errors import InputError, option, resuming
from dosrollos_sim.files import write_atomically
from dosrollos_sim.reading import values

RESULT, CHECKPOINT, PAGE = "result.json", "checkpoint.json", "report.html"
_LOCK = ".dosrollos.lock"


class NewFolder:
    """As `out`, this asks for a folder under ./results that is named after the run."""


class Folder:
    def __init__(self, out: str | os.PathLike | NewFolder, kind: str, is_resumed: bool = False) -> None:
        self._resuming, self._made = is_resumed, False
        self.path = Path("results") if isinstance(out, NewFolder) else values.path(out, "out")
        try:
            self._made = not self.path.exists()
            self.path.mkdir(parents=True, exist_ok=True)
            if isinstance(out, NewFolder):
                self.path, self._made = _fresh_folder(self.path, kind), True
            self._lock = filelock.FileLock(self.path / _LOCK)
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another run is writing to {self.path}; wait for it, or choose another folder.") from None
        except OSError as error:
            reason = (
                "a file is in the way" if isinstance(error, FileExistsError | NotADirectoryError) else error.strerror
            )
            raise InputError(
                f"cannot write to {self.path}: {reason}. Choose another folder with {option('out')}."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # Removed while it is still held: once released, it may be another run's. filelock refuses a removed file.
        with suppress(OSError):
            (self.path / _LOCK).unlink()
        self._lock.release()
        if self._made:
            with suppress(OSError):
                self.path.rmdir()  # only if nothing came of the run

    def check_free(self, names: Iterable[str]) -> None:
        taken = [] if self._resuming else [name for name in names if os.path.lexists(self.path / name)]
        if taken:
            fix = "choose another folder"
            if taken[0] in (RESULT, CHECKPOINT):
                fix += (
                    " for a run with another seed, other settings or edited bots, "
                    f"or continue that one with {resuming(self.path)}"
                )
            raise InputError(f"{self.path} already holds {taken[0]}, which will not be overwritten; {fix}.")

    def write(self, files: Mapping[str, str | bytes]) -> None:
        self.check_free(files)
        for name, content in files.items():
            write_atomically(self.path / name, content)

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(OSError):
                (self.path / name).unlink()


def _fresh_folder(parent: Path, kind: str) -> Path:
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{kind}"
    for n in itertools.count(1):
        path = parent / (stem if n == 1 else f"{stem}-{n}")
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path
