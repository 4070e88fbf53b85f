"""What every command has in common: its output, its errors and its exit status."""

import logging
import os
import sys
from contextlib import suppress

import click

from dosrollos_sim import errors
from dosrollos_sim.cli import signals
from dosrollos_sim.errors import DosRollosError, InputError
from dosrollos_sim.report.text import printable

HELP_STYLE = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
FAILED, BAD_INPUT = 1, 2


def show(result: object, end: str = "\n") -> None:
    """Prints on standard output. If its reader has gone, the command still goes on to write its files."""
    try:
        click.echo(f"{result}{end}", nl=False)
    except OSError as error:
        if not isinstance(error, BrokenPipeError) and signals.received is None:
            raise
        _silence(sys.stdout.fileno())


def say(message: object) -> None:
    """Prints on standard error, which leaves standard output to the result alone."""
    try:
        click.echo("\n".join(printable(line) for line in str(message).split("\n")), err=True)
    except OSError:
        _silence(sys.stderr.fileno())


def _silence(descriptor: int) -> None:
    """Discards all further output, as Python would try to write the rest again at exit, and fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


class _Notices(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:  # a study may read one deck several times
            self._said.add(message)
            say(message)


def _fail(message: object, status: int) -> int:
    say(f"Error: {message}")
    return status


def status_of(command: click.Command) -> int:
    try:
        return command.main(standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        show(error.format_message())
        return 0
    except click.ClickException as error:
        return _fail(" ".join(error.format_message().split()), BAD_INPUT)
    except DosRollosError as error:
        return _fail(error, BAD_INPUT if isinstance(error, InputError) else FAILED)
    except OSError as error:
        return _fail(f"{error.filename or 'output'}: {error.strerror or error}.", FAILED)
    except (Exception, KeyboardInterrupt) as error:
        # A library that is interrupted while it is imported may raise an error of its own.
        if signals.received is None and not isinstance(error, click.Abort | KeyboardInterrupt):
            raise
        say("Stopped.")
        return signals.exit_status()


def run_command(command: click.Command) -> int:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # numpy's threads would only spin beside the kernel's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    errors.in_a_command = True
    log = logging.getLogger("dosrollos_sim")
    log.setLevel(logging.INFO)
    log.addHandler(_Notices())
    return status_of(command)
