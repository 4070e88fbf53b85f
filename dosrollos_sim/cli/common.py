"""The options that commands share, and how a study is run and shown."""

import shlex
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

import dosrollos_sim
from dosrollos_sim.cli.shell import FAILED, INTERRUPTED, say
from dosrollos_sim.errors import InputError, shown

if TYPE_CHECKING:
    from dosrollos_sim.studies.study import Study

Decorator = Callable[[Any], Any]


def _rules(context: click.Context, parameter: click.Parameter, settings: tuple[str, ...]) -> dict[str, str] | None:
    rules: dict[str, str] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"a rule is written NAME=VALUE, such as target=50, not {shown(setting)}.")
        if rules.setdefault(name.replace("-", "_"), value) != value:
            raise InputError(f"rule {name} is given twice; keep one.")
    return rules or None


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def games(help: str) -> Decorator:
    return click.option("--games", metavar="N", help=help)


players = click.option(
    "--players", metavar="N", help="Seats, 2 to 8.  [default: 4, or one for each of 3 or more names]"
)
seating = click.option(
    "--seating",
    metavar="balanced|fixed",
    help="Replay each deal with the bots moved round, or not.  [default: balanced]",
)
deck = click.option(
    "--deck", metavar="FILE", help="A CSV, TSV or xlsx file, or stand-in (the default), face-value or action-heavy."
)
rules = click.option(
    "--rule",
    "rules",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_rules,
    help=(
        "Repeatable: target, rolls_per_turn, hand_blocks_explosion, swept_cards_act, refill_before_actions, max_rolls."
    ),
)
seed = click.option("--seed", metavar="N", help="Fixes every game.  [default: fresh, and printed]")
game_options = together(deck, rules, seed)
local_backend = click.option(
    "--backend", metavar="cpu|python", help="With python, bots run uncompiled.  [default: cpu]"
)
compute = together(
    click.option("--backend", metavar="cpu|python|cuda", help="With python, bots run uncompiled.  [default: cpu]"),
    click.option("--threads", metavar="N", help="[default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Spread the work over a Dask cluster; 'local' starts one."),
)
no_plots = click.option("--no-plots", is_flag=True, help="Write no plots.")
style = click.option(
    "--format", "style", type=click.Choice(["table", "json", "csv"]), default="table", help="For standard output."
)
resume = click.option("--resume", metavar="DIR", help="Continue the run in this folder, with its stored settings.")


def out(default: str = "a new folder under results/") -> Decorator:
    return click.option("--out", metavar="DIR", help=f"Where to write.  [default: {default}]")


delivery = together(compute, out(), style, no_plots)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Only what the user typed: the defaults are the library's, or a resumed run's."""
    return {key: value for key, value in options.items() if value is not None}


def run_study(function: str, options: dict[str, Any], saves: bool = True) -> "Study":
    """Calls the library and prints the study. Exits if it is partial or could not be saved."""
    from dosrollos_sim.report.folder import NewFolder
    from dosrollos_sim.studies.session import NotSaved, Stopped

    context, options = click.get_current_context(), given(options)
    name, chosen_style, folder = context.command.name, options.pop("style"), options.pop("resume", None)
    if options.pop("no_plots", False):
        options["plots"] = False
    try:
        # What a bot prints must not end up among the JSON or CSV.
        with redirect_stdout(sys.stdout if chosen_style == "table" else sys.stderr):
            if folder is None:
                study = getattr(dosrollos_sim, function)(**{"out": NewFolder() if saves else None} | options)
            else:
                from dosrollos_sim.studies.reopening import latest_record

                if (kind := latest_record(folder).record["kind"]) != name:
                    raise InputError(f"{folder} holds a run of `dosrollos {kind}`; resume it with that command.")
                study = dosrollos_sim.resume(folder, **options)
    except NotSaved as error:
        _show(error.study, chosen_style)
        say(f"Error: {error}")
        context.exit(FAILED)
    except Stopped as stop:
        say(f"Stopped. Continue with: dosrollos {name} --resume {shlex.quote(str(stop.args[0]))}")
        context.exit(INTERRUPTED)
    _show(study, chosen_style)
    if study.folder:
        say(f"\nSaved in {study.folder}" + "; open report.html there" * (study.folder / "report.html").exists())
    if getattr(study, "partial", False):
        say(f"Continue with: dosrollos {name} --resume {shlex.quote(str(study.folder))}")
        context.exit(INTERRUPTED)
    return study


def _show(study: "Study", style: str) -> None:
    from dosrollos_sim.report.text import csv_text

    if style == "table":
        click.echo(study)
    else:
        click.echo(study.to_json() if style == "json" else csv_text(next(iter(study.tables.values()))), nl=False)
