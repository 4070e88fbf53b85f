"""Prints what a steal, an explosion and a ten-point lead add to a player's chance to win, at four seats.

An action's worth is the chance with it less the chance if it lapsed, over positions from real games.
"""

from typing import Any

import click
import numpy as np

import dosrollos_sim as dr


def lapsed(position: dr.Position) -> dr.Position:
    """Returns the same table just before the next roll."""
    roller = position.roller if position.roll == 1 else position.roller % position.players + 1
    return dr.Position(
        held=position.held, row=position.row, under=position.under, roller=roller, roll=3 - position.roll
    )


@click.command(help=__doc__)
@click.option("--bot", default="expert", show_default=True, help="Who plays.")
@click.option("--positions", default=300, show_default=True, help="For each kind of action.")
def main(bot: str, positions: int) -> None:
    def chance(position: dr.Position, seat: int, rollouts: int, seed: int) -> Any:
        return dr.odds(position, bots=bot, rollouts=rollouts, seed=seed, progress=False).chances.iloc[seat - 1]

    result = dr.simulate(bot, 20 * positions, seating="fixed", seed=1)
    picked = result.decisions().query("picked and steals_left == 0 and explosions_left == 0 and own_score < 100")
    for action, rows in picked.groupby("action", observed=True):
        gains = []
        for game, choice in rows.sample(positions, random_state=1)[["game", "choice"]].to_numpy().tolist():
            table = result.position(game, choice)
            with_it, without = (chance(one, table.roller, 2000, game)["win_chance"] for one in (table, lapsed(table)))
            gains.append(100 * (with_it - without))
        mean, margin = np.mean(gains), 1.97 * np.std(gains, ddof=1) / len(gains) ** 0.5
        click.echo(f"To {action}: {mean:+.1f} pp ({mean - margin:+.1f} to {mean + margin:+.1f})")
    for level in (20, 50, 80):
        for lead in (0, 10):
            table = dr.Position(scores=[level + lead, level, level, level])
            click.echo(f"{table.scores}: {dr.odds(table, bots=bot, rollouts=1e6, seed=1, progress=False).finding}")


if __name__ == "__main__":
    main()
