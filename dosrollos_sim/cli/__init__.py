"""The commands. Each parses, calls the library and prints; heavy imports wait until one runs."""

import click

from dosrollos_sim.cli import games, lookups, studies
from dosrollos_sim.cli.shell import SETTINGS, run_command
from dosrollos_sim.version import VERSION


@click.group(context_settings=SETTINGS)
@click.version_option(VERSION, package_name="dosrollos-sim")
def dosrollos() -> None:
    """Simulate the dice-and-card game Dos Rollos, and study its bots and decks."""


for _module in (games, lookups, studies):
    for _command in _module.COMMANDS:
        dosrollos.add_command(_command)


def main() -> None:
    run_command(dosrollos)


def simulate_main() -> None:
    run_command(games.simulate)
