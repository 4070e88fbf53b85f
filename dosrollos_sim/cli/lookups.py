"""Looking at bots and decks."""

from pathlib import Path
from typing import Any

import click

import dosrollos_sim
from dosrollos_sim.cli import common
from dosrollos_sim.cli.shell import say
from dosrollos_sim.errors import InputError
from dosrollos_sim.report import text


@click.command()
def bots() -> None:
    """List the shipped bots and those in ./strategies."""
    from dosrollos_sim.bots.finding import available_bots, shipped_folder

    rows = [
        [text.printable(name), text.printable(summary) + " [yours]" * (path.resolve().parent != shipped_folder())]
        for name, (path, summary) in available_bots().items()
    ]
    click.echo(text.aligned(rows, [True, True]))


@click.command()
@click.argument("file", required=False)
@click.option("--template", metavar="OUT", help="Write the deck to a new .csv, .tsv or .xlsx file, to edit.")
@common.rules
def deck(file: str | None, template: str | None, rules: dict[str, str] | None) -> None:
    """Show how a deck is read, or write one to edit.

    FILE is a CSV, TSV or xlsx file, or a shipped stand-in: stand-in (the default), face-value or action-heavy.
    """
    from dosrollos_sim.game.deck import check_winnable
    from dosrollos_sim.game.rules import make_rules
    from dosrollos_sim.report.decks import describe_deck, write_deck

    cards, target = dosrollos_sim.read_deck(file), make_rules(rules).target
    if template is not None:
        write_deck(cards, Path(template))
        say(f"Wrote {template}. Edit it, then check it with: dosrollos deck {template}")
        return
    click.echo(describe_deck(cards, target))
    check_winnable(cards, target)


@click.command()
@click.argument("bot")
@click.argument("position")
@common.local_backend
def ask(bot: str, position: str, **options: Any) -> None:
    """Show what BOT would do in a POSITION file (see `dosrollos advise --help`)."""
    table = dosrollos_sim.read_position(position)
    moves = dosrollos_sim.ask(bot, table, **common.given(options))
    if moves.empty:
        raise InputError("there is no victim in this position, so the bot is never asked; give an opponent a card.")
    shown = moves.assign(rating=[f"{rating:.9g}" for rating in moves["rating"]])
    click.echo(f"{table}\n\n{text.table_text(shown, {'move': 'text', 'rating': 'number', 'chance': 'rate'})}")


@click.command()
@click.argument("first")
@click.argument("second")
@common.games("Games to look through.  [default: 1000]")
@click.option("--examples", metavar="N", help="Positions to show.  [default: 3]")
@common.players
@common.game_options
@common.local_backend
@common.out("nowhere")
@common.style
def compare(**options: Any) -> None:
    """Show how often two bots disagree, with example positions."""
    common.run_study("compare", options, saves=False)


COMMANDS = (bots, deck, ask, compare)
