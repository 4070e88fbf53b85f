"""The two programs: `dosrollos`, which has every command, and `simulate`."""

import click

from dosrollos_sim.cli import lookups, matches, reporting, table
from dosrollos_sim.cli.matches import simulate
from dosrollos_sim.cli.shell import HELP_STYLE
from dosrollos_sim.version import VERSION

__all__ = ["dosrollos", "simulate"]


@click.group(
    context_settings=HELP_STYLE, commands=[*matches.COMMANDS, *lookups.COMMANDS, *reporting.COMMANDS, *table.COMMANDS]
)
@click.version_option(VERSION, package_name="dosrollos-sim")
def dosrollos() -> None:
    """Simulate the dice-and-card game Dos Rollos, and study its bots and decks."""
