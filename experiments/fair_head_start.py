"""Finds, for each table size, the head start in whole points that makes the seats most even among greedy players."""

import click
import numpy as np

import dosrollos_sim as dr


@click.command(help=__doc__)
@click.option("--deck", default="stand-in", show_default=True)
@click.option("--games", default=4e5, show_default=True, help="For each head start that is tried.")
def main(deck: str, games: float) -> None:
    def spread(start: tuple[int, ...], seed: int, scale: int = 1) -> float:
        """Returns the best seat's win rate less the worst's."""
        rules = {"head_start": start}
        result = dr.simulate(
            "greedy", scale * games, players=len(start), deck=deck, rules=rules, seed=seed, cancel_luck=True
        )
        return float(np.ptp(result.seats["win_rate"]))

    for players in range(2, 9):
        # From some seat on, everyone gets one more point; and from a later one on, perhaps another.
        seats, none = range(1, players + 1), (0,) * players
        starts = {
            tuple((seat >= first) + (seat >= second) for seat in range(players)) for first in seats for second in seats
        }
        best = min(sorted(starts), key=lambda start: spread(start, seed=1))
        before, after = (100 * spread(start, seed=2, scale=5) for start in (none, best))
        click.echo(
            f"{players} seats: {','.join(map(str, best)):<16} "
            f"best seat less worst, on fresh games: {before:.2f} pp, then {after:.2f}"
        )


if __name__ == "__main__":
    main()
