"""Looking at bots and decks."""

from pathlib import Path
from typing import Any

import click

import dosrollos_sim as dr
from dosrollos_sim.cli import flags
from dosrollos_sim.cli.defaults import Calling
from dosrollos_sim.cli.running import given, run_study
from dosrollos_sim.cli.shell import say, show
from dosrollos_sim.errors import InputError, command_line
from dosrollos_sim.report import text


@click.command()
def bots() -> None:
    """List the shipped bots and those in ./strategies."""
    from dosrollos_sim.bots.finding import available_bots, is_shipped

    rows = [
        [text.printable(name), text.printable(summary) + ("" if is_shipped(path) else " [yours]")]
        for name, (path, summary) in available_bots().items()
    ]
    show(text.aligned(rows, [True, True]))


@click.command()
@click.argument("file", required=False)
@click.option(
    "--template", metavar="OUT", help="Write the deck to a new .csv, .tsv or .xlsx file, or an edition's .toml."
)
@flags.rules
def deck(file: str | None, template: str | None, rules: dict[str, str] | None) -> None:
    """Show how a deck is read, or write one to edit.

    FILE is a spreadsheet, an edition, or a shipped stand-in: stand-in (the default), face-value or action-heavy.
    """
    from dosrollos_sim.game.deck import check_winnable
    from dosrollos_sim.reading.deck_files import read_game_of
    from dosrollos_sim.report.decks import describe_deck, write_deck

    cards, its_rules = read_game_of(file, rules)
    if template is not None:
        write_deck(cards, Path(template), its_rules)
        say(f"Wrote {template}. Edit it, then check it with: {command_line('dosrollos', 'deck', template)}")
        return
    show(describe_deck(cards, its_rules))
    check_winnable(cards, its_rules)


@click.command(cls=Calling)
@click.argument("bot")
@click.argument("position")
@flags.deck
@flags.rules
@flags.local_backend
def ask(bot: str, position: str, deck: str | None, rules: dict[str, str] | None, **typed: Any) -> None:
    """Show what BOT would do in a POSITION file (see `dosrollos advise --help`)."""
    table = dr.read_position(position, deck=deck, rules=rules)
    moves = dr.ask(bot, table, **given(typed))
    if moves.empty:
        raise InputError("there is no victim in this position, so the bot is never asked; give an opponent a card.")
    shown = moves.assign(
        move=moves["words"], rating=[f"{rating:.9g}" for rating in moves["rating"]], how_often_picked=moves["chance"]
    )
    show(f"{table}\n\n{text.table_text(shown, {'move': 'text', 'rating': 'number', 'how_often_picked': 'rate'})}")


@click.command(cls=Calling)
@click.argument("first")
@click.argument("second")
@flags.games("Games to look through.")
@click.option("--examples", metavar="N", help="Positions to show.")
@flags.players
@flags.game
@flags.local_backend
@flags.out("nowhere")
@flags.style
def compare(**typed: Any) -> None:
    """Show how often two bots disagree, with example positions."""
    run_study(dr.compare, typed, saves=False)


COMMANDS = (bots, deck, ask, compare)
