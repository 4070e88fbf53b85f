"""The two programs: `dosrollos`, which has every command, and `simulate`."""

import click

from dosrollos_sim.cli import matches, reporting, table
from dosrollos_sim.cli.matches import simulate
from dosrollos_sim.cli.shell import HELP_STYLE
from dosrollos_sim.version import VERSION

__all__ = ["dosrollos", "simulate"]

_BY_JOB = {
    "Compare strategies": (simulate, reporting.tournament, matches.compare, reporting.run, reporting.robustness),
    "Build a bot": (matches.bots, matches.ask, reporting.tune, reporting.regret, reporting.solve),
    "Work with a saved run": (matches.replay, matches.per_game, matches.events, matches.decisions, reporting.resume),
    "Play the game": (table.play, reporting.advise, reporting.odds, table.review),
    "Design a deck": (matches.deck, reporting.balance, reporting.design),
}


class _ByJob(click.Group):
    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for job, commands in _BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(f"{one.name:<10}", one.get_short_help_str(limit=200)) for one in commands])


@click.group(cls=_ByJob, context_settings=HELP_STYLE, commands=[one for some in _BY_JOB.values() for one in some])
@click.version_option(VERSION, package_name="dosrollos-sim")
def dosrollos() -> None:
    """Simulate the dice-and-card game Dos Rollos, and study its bots and decks."""
