"""Seats a bot alone among experts, or another field, at each table size and on each shipped deck, and prints its edge.

An edge is the win rate less the fair rate, in percentage points, with its 95% interval.
"""

import click

import dosrollos_sim as dr

TABLES = [("stand-in", players) for players in range(2, 9)] + [("face-value", 4), ("action-heavy", 4)]


@click.command(help=__doc__)
@click.argument("bot", default="champion")
@click.option("--field", default="expert", show_default=True, help="The bot in all other seats.")
@click.option("--games", default=1e6, show_default=True, help="For each table.")
def main(bot: str, field: str, games: float) -> None:
    for deck, players in TABLES:
        seated = [bot, *[field] * (players - 1)]
        result = dr.simulate(seated, games, players=players, deck=deck, seed=1, cancel_luck=True)
        # The others share what the invader leaves, so its edge is this part of its lead over each of them.
        gap = result.gaps.iloc[0]
        scale = 100 * (players - 1) / players * (-1 if gap["bot"] == field else 1)
        low, high = sorted([scale * gap["gap_low"], scale * gap["gap_high"]])
        click.echo(f"{deck:<13} {players}  {scale * gap['gap']:+.3f} ({low:+.3f} to {high:+.3f})")


if __name__ == "__main__":
    main()
