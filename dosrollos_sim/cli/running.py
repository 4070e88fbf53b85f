"""Runs a study for a command, and shows it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TextIO

import click

from dosrollos_sim.cli import signals
from dosrollos_sim.cli.shell import FAILED, say, show
from dosrollos_sim.errors import InputError, resuming

if TYPE_CHECKING:
    from dosrollos_sim.runs.study import Study


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """Returns only what the user typed: the defaults are the library's, or a resumed run's."""
    return {key: value for key, value in flags.items() if value is not None}


def run_study(function: Callable[..., "Study"], flags: dict[str, Any], saves: bool = True) -> Any:
    """Calls the library and prints the study. Exits if it was stopped or could not be saved."""
    from dosrollos_sim.runs.folder import NewFolder
    from dosrollos_sim.runs.session import show_first
    from dosrollos_sim.studies.reopening import latest_run, resume_run

    name, arguments = click.get_current_context().command.name, given(flags)
    style, folder = arguments.pop("style"), arguments.pop("resume", None)
    if arguments.pop("no_plots", False):
        arguments["plots"] = False
    show_once = cache(partial(_show, style=style, output=sys.stdout))
    click.get_current_context().call_on_close(partial(show_first.reset, show_first.set(show_once)))
    with _kept_apart(style, show_once):
        if folder is None:
            study = function(**{"out": NewFolder() if saves else None} | arguments)
        else:
            run = latest_run(folder)
            if name not in (run.record.kind, "resume"):
                raise InputError(f"{folder} holds a run of `dosrollos {run.record.kind}`; use `dosrollos resume`.")
            if "out" in arguments:
                raise InputError("a resumed run updates its own folder; leave out --out.")
            study = resume_run(run, arguments)
    show_once(study)
    _say_where(study)
    return study


def _say_where(study: "Study") -> None:
    if study.folder:
        page = "; open report.html there" if (study.folder / "report.html").exists() else ""
        say(f"\nSaved in {study.folder}{page}")


@contextmanager
def _kept_apart(style: str, show_once: Callable[["Study"], None]) -> Iterator[None]:
    """What a bot prints must not end up among the JSON or CSV. Also ends a run that was stopped or not saved."""
    from dosrollos_sim.runs.session import NotSaved, Stopped

    try:
        with redirect_stdout(sys.stdout if style == "table" else sys.stderr):
            yield
    except NotSaved as error:
        show_once(error.study)
        say(f"Error: {error}")
        click.get_current_context().exit(FAILED)
    except Stopped as stop:
        if stop.result:
            show_once(stop.result)
            _say_where(stop.result)
        say(f"Stopped. Continue with: {resuming(stop.folder)}" if stop.folder else "Stopped.")
        click.get_current_context().exit(signals.exit_status())


def _show(study: "Study", style: str, output: TextIO) -> None:
    from dosrollos_sim.report.text import csv_text

    with redirect_stdout(output):
        if style == "table":
            show(study)
        else:
            show(study.to_json() if style == "json" else csv_text(next(iter(study.tables.values()))), end="")
