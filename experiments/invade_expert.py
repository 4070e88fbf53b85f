"""Seats each shipped bot alone among experts, on each shipped deck, and prints the best invader of each table.

Edges are over the fair rate, in points. The upper bounds of all invasions hold together at 95%. An
invasion is played until its bound is below 0.05 points, so the bounds say little more than that.
"""

import itertools

import click

from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.bot import Player
from dosrollos_sim.bots.finding import available_bots, stored_bot
from dosrollos_sim.engine.match import against, make_match
from dosrollos_sim.engine.runner import Engine, Job
from dosrollos_sim.game.deck_files import SHIPPED_DECKS, read_deck
from dosrollos_sim.game.rules import Rules

ALLOWED = 0.0005
LOOKS = (1 / 64, 1 / 16, 1 / 4, 1 / 2, 1)  # as shares of --games


@click.command(help=__doc__)
@click.option("--games", default=24_000_000, show_default=True, help="The most for one invasion.")
@click.option("--backend", default="cpu", show_default=True)
def main(games: int, backend: str) -> None:
    bots = {name: Player.of(stored_bot(name)) for name in available_bots()}
    expert = bots.pop("expert")
    tables = list(itertools.product(SHIPPED_DECKS, (2, 4, 6)))
    looks = len(LOOKS) * len(tables) * len(bots)
    with Engine(backend) as engine:
        for deck, players in tables:
            edges = {}
            for name, bot in bots.items():
                match = make_match(against(bot, [expert], players), read_deck(deck), Rules(), seed=1)
                job = Job.of(match, games)
                for share in LOOKS:
                    job.deals = match.deals_for(int(share * games))
                    engine.run([job])
                    edges[name] = Rates(job.tally, match.seats).edge(0, looks)
                    if edges[name].high < ALLOWED or edges[name].low > ALLOWED:
                        break
            name = max(edges, key=lambda name: edges[name].value)
            click.echo(
                f"{deck:<13} {players}  {name:<14} {100 * edges[name].value:+.3f} "
                f" none above {100 * max(edge.high for edge in edges.values()):+.3f}"
            )


if __name__ == "__main__":
    main()
