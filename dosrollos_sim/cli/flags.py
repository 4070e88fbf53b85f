"""The flags that commands share."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import click

from dosrollos_sim import defaults
from dosrollos_sim.cli.shell import HELP_STYLE
from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.game.rules import RULES, Source, spell_value

Decorator = Callable[[Any], Any]


def command(own: SimpleNamespace | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Declares a command whose help shows the library's defaults. A flag's help may also name one, in braces."""
    known = vars(defaults.SHARED) | (vars(own) if own else {})
    spelt = {name: _spelt(value) for name, value in known.items() if value is not None}

    def declare(function: Callable[..., None]) -> click.Command:
        made = click.command(context_settings=HELP_STYLE)(function)
        for flag in made.params:
            if isinstance(flag, click.Option):
                flag.help = (flag.help or "").format(**spelt)
                if flag.name in spelt and "[default" not in flag.help:
                    flag.help += f"  [default: {spelt[flag.name]}]"
        return made

    return declare


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:,}".removesuffix(".0") if isinstance(value, int | float) else spell_value(value)


def assignments(what: str, example: str) -> Callable[..., dict[str, str] | None]:
    """Reads a flag that can be repeated, each time with NAME=VALUE."""

    def read(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str] | None:
        found: dict[str, str] = {}
        for text in texts:
            name, equals, value = (part.strip() for part in text.partition("="))
            if not equals:
                raise InputError(f"a {what} is written NAME=VALUE, such as {example}, not {shown(text)}.")
            if found.setdefault(name.replace("-", "_"), value) != value:
                raise InputError(f"{what} {name} is given twice; keep one.")
        return found or None

    return read


def several(name: str, metavar: str, help: str) -> Decorator:
    """Declares a flag for a list with commas. Given again, the flag adds to it."""
    return click.option(
        name,
        metavar=metavar,
        help=help,
        multiple=True,
        callback=lambda _, __, texts: ",".join(texts) if texts else None,
    )


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def games(help: str) -> Decorator:
    return click.option("--games", metavar="N", help=help)


def games_as_needed(help: str) -> Decorator:
    return games(help + "  [default: until it is precise enough, up to {most}]")


def precision(help: str) -> Decorator:
    return click.option("--precision", metavar="PP", help=help)


players = click.option(
    "--players", metavar="N", help="Seats, 2 to 8.  [default: 4, or one for each of 3 or more names]"
)
seating = click.option(
    "--seating",
    metavar="HOW",
    help="'balanced' replays each deal with the bots moved round, 'rotated' only turns the table, and 'fixed' neither.",
)
deck = click.option(
    "--deck",
    metavar="FILE",
    help="A CSV, TSV, xlsx or ods file, an edition's TOML, or stand-in (the default), face-value or action-heavy.",
)
_rule = assignments("rule", "target=50")
_usual, _house = (
    ", ".join(name for name in RULES if (RULES[name].source is Source.HOUSE) == house) for house in (False, True)
)
rules = click.option(
    "--rule",
    "rules",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_rule,
    help=f"Repeatable: {_usual}. House rules: {_house}. book=FILE.py plays a rulebook of your own.",
)
other_rules = click.option(
    "--other-rule",
    "other_rules",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_rule,
    help="Like --rule, for the second edition alone.",
)
targets = several("--targets", "N=T,...", "A target for some table sizes, such as 2=120,6=80.")
pace = click.option("--pace", metavar="SECONDS", help="What a roll takes. Actions take their time in proportion.")
threads = click.option("--threads", metavar="N", help="[default: all cores]")
seed = click.option("--seed", metavar="N", help="Fixes every game.  [default: fresh, and printed]")
cancel_luck = click.option(
    "--cancel-luck/--no-cancel-luck",
    default=None,
    help="Take each game's measured luck off the win rates, which makes a game worth about five.",
)
game = together(deck, rules, seed)
local_backend = click.option("--backend", metavar="cpu|python", help="With python, bots run uncompiled.")
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Spread the work over a Dask cluster; 'local' starts one."
)
compute = together(
    click.option("--backend", metavar="cpu|python|cuda", help="With python, bots run uncompiled."),
    threads,
    scheduler,
)
no_plots = click.option("--no-plots", is_flag=True, help="Write no plots.")
style = click.option(
    "--format", "style", type=click.Choice(["table", "json", "csv"]), default="table", help="For standard output."
)
resume = click.option("--resume", metavar="DIR", help="Continue the run in this folder, with its stored settings.")


def out(default: str = "a new folder under results/") -> Decorator:
    return click.option("--out", metavar="DIR", help=f"Where to write.  [default: {default}]")


delivery = together(compute, out(), style, no_plots)
