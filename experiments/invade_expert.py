"""Seats each shipped bot alone among experts, on each shipped deck, and prints the best invader of each table.

Edges are over the fair rate, in points. The upper bounds of all invasions hold together at 95%.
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


@click.command(help=__doc__)
@click.option(
    "--games", default=8_000_000, show_default=True, help="For each invasion that a first twentieth leaves in doubt."
)
@click.option("--backend", default="cpu", show_default=True)
def main(games: int, backend: str) -> None:
    bots = {name: Player.of(stored_bot(name)) for name in available_bots()}
    expert = bots.pop("expert")
    tables = list(itertools.product(SHIPPED_DECKS, (2, 4, 6)))
    looks = 2 * len(tables) * len(bots)
    with Engine(backend) as engine:
        for deck, players in tables:
            edges = {}
            for name, bot in bots.items():
                match = make_match(against(bot, [expert], players), read_deck(deck), Rules(), seed=1)
                job = Job.of(match, games // 20)
                engine.run([job])
                if Rates(job.tally, match.seats).edge(0, looks).high > 0.0002:
                    job.deals = match.deals_for(games)
                    engine.run([job])
                edges[name] = Rates(job.tally, match.seats).edge(0, looks)
            name = max(edges, key=lambda name: edges[name].high)
            click.echo(
                f"{deck:<13} {players}  {name:<14} {100 * edges[name].value:+.3f} "
                f" at most {100 * edges[name].high:+.3f}"
            )


if __name__ == "__main__":
    main()
