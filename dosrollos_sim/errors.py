"""The errors that a user can cause and fix. Each message names the cause and the fix."""

import difflib
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

in_a_command = False  # the command line sets this


class DosRollosError(Exception):
    """Every error that this package raises on purpose is one of these."""


class InputError(DosRollosError, ValueError):
    """An option, deck, position or stored file is wrong."""


class BotError(DosRollosError):
    """A bot cannot be loaded or compiled, or failed in a game."""


class Problems(list[str]):
    """Gathers all that is wrong with some input, so that one error can list it."""

    _MOST_SHOWN = 12

    @contextmanager
    def noted(self, where: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.append(f"{where}: {error}" if where else str(error))

    def raise_if_any(self) -> None:
        lines = list(dict.fromkeys(self))
        if len(lines) > self._MOST_SHOWN:
            lines[self._MOST_SHOWN :] = [f"and {len(lines) - self._MOST_SHOWN:,} more."]
        if lines:
            raise InputError("\n".join(lines))


def suggest(word: str, known: Iterable[str]) -> str:
    """Returns the end of a message about an unknown word: the nearest known one, or all of them."""
    known = list(known)
    near = difflib.get_close_matches(word.lower(), known, n=1)
    if near:
        return f"did you mean {near[0]!r}?"
    return f"choose from {', '.join(known)}." if known else "there are none."


def shown(value: object) -> str:
    """Returns a user's value, quoted and short enough for a one-line message."""
    if isinstance(value, int) and abs(value) > 10**60:  # Python refuses to spell out a very long one
        return "a number of over 60 digits"
    text = repr(value) if isinstance(value, str) else " ".join(str(value).split())
    return text if len(text) <= 60 else text[:57] + "..."


def command_line(*words: object) -> str:
    """Quotes a command, for a hint that a user can paste into this system's shell."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if sys.platform == "win32" else shlex.join(texts)


def option(name: str, value: object = None) -> str:
    """Spells an argument as whoever reads the message would give it: as a flag in a command, else as a keyword."""
    if in_a_command:
        return f"--{name.replace('_', '-')}" + ("" if value is None else f" {value}")
    return f"{name}=" + ("" if value is None else repr(value))


def resuming(folder: object) -> str:
    """Spells the command or the call that continues a run."""
    return command_line("dosrollos", "resume", folder) if in_a_command else f"dosrollos_sim.resume({str(folder)!r})"


def needs_extra(what: str, extra: str) -> InputError:
    return InputError(f"{what} needs the extra '{extra}'; in the checkout, run pip install \".[{extra}]\".")
