"""The commands that write a report."""

from typing import Any

import click

from dosrollos_sim.cli import common
from dosrollos_sim.errors import InputError


def _sizes(default: str) -> common.Decorator:
    return click.option("--players", metavar="N,N,...", help=f"Table sizes.  [default: {default}]")


@click.command()
@click.option("--bots", metavar="A,B,...", help="[default: all that `dosrollos bots` lists]")
@common.games("For each invasion, and for each bot at the mixed tables.  [default: 1e6]")
@_sizes("4")
@common.game_options
@common.delivery
@common.resume
def tournament(**options: Any) -> None:
    """Rank bots, at mixed tables and as lone invaders."""
    common.run_study("tournament", options)


@click.command()
@click.argument("plan", required=False, metavar="EXPERIMENT.toml")
@common.games("For each cell, in place of the file's own.")
@common.seed
@common.delivery
@common.resume
def run(**options: Any) -> None:
    """Play the grid of matches that an experiment file declares."""
    if options["plan"] is None and options["resume"] is None:
        raise InputError("name an experiment file, such as experiments/target.toml, or a folder to --resume.")
    common.run_study("experiment", options)


@click.command()
@click.argument("files", nargs=-1, metavar="[DECK [OTHER]]")
@click.option("--deck", "more", metavar="FILE", multiple=True, help="The same as naming a DECK.")
@common.games("For each deck, table size and removed symbol.  [default: 200000]")
@_sizes("2,3,4,5,6")
@click.option("--bot", metavar="NAME", help="Who plays.  [default: greedy]")
@common.rules
@common.seed
@common.delivery
@common.resume
def balance(files: tuple[str, ...], more: tuple[str, ...], **options: Any) -> None:
    """Report how a deck plays, or two side by side."""
    if len(files + more) > 2:
        raise InputError("name one deck, or two to see them side by side.")
    common.run_study("balance", options | dict(zip(("deck", "other"), files + more, strict=False)))


@click.command()
@click.option("--bots", metavar="A,B", help="The two to compare.  [default: greedy,leader-hunter]")
@click.option("--decks", metavar="N", help="How many to generate, 30 or more.  [default: 100]")
@common.games("For each deck and ruling.  [default: 250000]")
@common.players
@common.game_options
@common.delivery
@common.resume
def robustness(**options: Any) -> None:
    """Ask whether a bot's lead survives other decks and rulings."""
    common.run_study("robustness", options)


@click.command()
@click.argument("position", metavar="POSITION.toml")
@click.option("--bots", metavar="A,B,...", help="Who plays the games on, in seat order.  [default: expert]")
@click.option("--rollouts", metavar="N", help="For each choice.  [default: up to 500000]")
@common.seed
@common.compute
@common.out("nowhere")
@common.style
@common.no_plots
def advise(**options: Any) -> None:
    """Rank the choices in a position by their chance to win.

    \b
    A position file; a card is its number and any symbols:
      roller = 1                 # whose roll it is
      roll = 2                   # the first or second roll of the turn
      steals = 1                 # how many are due; likewise explosions
      row = [4, "9 hand", 12]    # after the refill
      held = [
          [5, "8 bolt"],         # seat 1, with the card just won
          [3, 11, "10 hand", 6],
          [2, 7],
      ]
    """
    common.run_study("advise", options, saves=False)


@click.command()
@click.argument("bot")
@click.option("--field", metavar="A,B,...", help="The opponents.  [default: greedy]")
@click.option(
    "--param", "ranges", metavar="KEY[=LOW:HIGH]", multiple=True, help="Search only these.  [default: all numbers]"
)
@common.games("For each candidate.  [default: 200000]")
@click.option("--generations", metavar="N", help="[default: 20]")
@common.players
@common.game_options
@common.delivery
def tune(ranges: tuple[str, ...], **options: Any) -> None:
    """Search for the best values of BOT's parameters."""
    parts = (setting.partition("=") for setting in ranges)
    common.run_study("tune", options | {"params": {key: ends.split(":") if ends else None for key, _, ends in parts}})


@click.command()
@click.argument("bot")
@click.option("--opponents", metavar="A,B,...", help="[default: greedy]")
@common.games("Games whose choices are judged, 30 or more.  [default: 1000]")
@click.option("--rollouts", metavar="N", help="For each move.  [default: 10000]")
@common.players
@common.game_options
@common.delivery
def regret(**options: Any) -> None:
    """Estimate the win chance that BOT gives up by single choices."""
    common.run_study("regret", options)


COMMANDS = (tournament, run, balance, robustness, advise, tune, regret)
