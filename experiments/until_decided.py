"""Shows by simulation how often --until-decided errs, and how many games it takes."""

import click
import numpy as np

import dosrollos_sim as dr


def steal(table: dr.Table, victim: int, card: dr.Card) -> float:
    """Steals as greedy does, but with its own way of breaking ties, so it is exactly as good."""
    return card.points + table.option_random / 2


def explode(table: dr.Table, victim: int) -> float:
    return table.score[victim] + table.option_random / 2


@click.command(help=__doc__)
@click.option("--runs", default=100, show_default=True, help="Of each match.")
def main(runs: int) -> None:
    twin = dr.Bot("twin", steal=steal, explode=explode)
    matches: list[tuple[list[str | dr.Bot], str | None]] = [
        (["greedy", twin], None),
        (["greedy", "leader-hunter"], "greedy"),
        (["greedy", "random"], "greedy"),
    ]
    for bots, better in matches:
        results = [dr.simulate(bots, until_decided=0.1, seed=seed, progress=False) for seed in range(runs)]
        crowned = [result.gaps["bot"][0] if result.gaps["gap_low"][0] > 0 else None for result in results]
        wrong, games = sum(winner != better for winner in crowned), np.median([result.games for result in results])
        click.echo(f"{bots[0]} and {bots[1]}: wrong in {wrong} of {runs} runs; the median run took {games:,.0f} games")


if __name__ == "__main__":
    main()
