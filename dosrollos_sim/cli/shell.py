"""What every command has in common: errors, exit statuses and Ctrl-C."""

import logging
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import NoReturn

import click

from dosrollos_sim.errors import DosRollosError, InputError
from dosrollos_sim.report.text import printable

SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def say(message: object) -> None:
    """On standard error, which leaves standard output to the result alone."""
    click.echo("\n".join(printable(line) for line in str(message).split("\n")), err=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def _first_ctrl_c(number: int, frame: FrameType | None) -> None:
    signal.signal(signal.SIGINT, lambda number, frame: os._exit(INTERRUPTED))
    raise KeyboardInterrupt


def _fail(message: object, status: int) -> int:
    say(f"Error: {message}")
    return status


def status_of(command: click.Command) -> int:
    try:
        return command.main(standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.ClickException as error:
        return _fail(" ".join(error.format_message().split()), BAD_INPUT)
    except (click.Abort, KeyboardInterrupt):
        say("Stopped.")
        return INTERRUPTED
    except DosRollosError as error:
        return _fail(error, BAD_INPUT if isinstance(error, InputError) else FAILED)
    except OSError as error:
        return _fail(f"{error.filename or 'output'}: {error.strerror or error}.", FAILED)


def run_command(command: click.Command) -> NoReturn:
    signal.signal(signal.SIGINT, _first_ctrl_c)
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # numpy's threads would only spin beside the kernel's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    log = logging.getLogger("dosrollos_sim")
    log.setLevel(logging.INFO)
    log.addHandler(_Notices())
    sys.exit(status_of(command))
