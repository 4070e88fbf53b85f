"""Adds one piece of advice at a time to "take the biggest card", and prints each bot's edge alone among `greedy`.

An edge is the win rate less the fair rate, in percentage points, with its 95% interval.
"""

import click

import dosrollos_sim as dr
from dosrollos_sim import Card, Table


def steal(table: Table, victim: int, card: Card) -> tuple[float, int]:
    target, theirs = table.rules.target, table.score[victim]
    if table.score[table.me] + card.points >= target:
        return 1e9, theirs
    worth = card.points * (1 + table.params.lean * (theirs / target) ** 2)
    if card.points == max(table.biggest) > table.biggest[table.me] and any(one.bolt for one in table.row):
        worth *= table.params.bait
    return worth, theirs


def steal_on_face_value(table: Table, victim: int, card: Card) -> float:
    """Its numbers come from `dosrollos tune` on that deck, among `greedy`."""
    if table.score[table.me] + card.points >= table.rules.target:
        return 1e9
    worth = card.points * (1 + 1.6 * (table.score[victim] / table.rules.target) ** 2)
    if card.points == max(table.biggest) > table.biggest[table.me]:
        worth -= 7 + 6 * sum(one.bolt for one in table.row)
    return worth


def explode(table: Table, victim: int) -> int:
    return table.score[victim]


ADVICE = {
    "break ties": {"lean": 0.0, "bait": 1.0},
    "break ties and lean": {"lean": 1.0, "bait": 1.0},
    "break ties and avoid bait": {"lean": 0.0, "bait": 0.5},
    "all three": {"lean": 1.0, "bait": 0.5},
}


@click.command(help=__doc__)
@click.option("--games", default=2e6, show_default=True, help="For each bot and deck.")
def main(games: float) -> None:
    bots = [dr.Bot(name, steal=steal, explode=explode, params=params) for name, params in ADVICE.items()]
    bots.append(dr.Bot("tuned for face-value", steal=steal_on_face_value, explode=explode))
    grid = {"bots": [*bots, "champion"], "against": ["greedy"], "deck": ["stand-in", "face-value"]}
    results = dr.experiment({"grid": grid}, games, seed=1, cancel_luck=True).results
    for row in results.query("measure == 'edge'").sort_values("deck", kind="stable").to_dict("records"):
        edge, low, high = (100 * row[name] for name in ("value", "value_low", "value_high"))
        click.echo(f"{row['deck']:<12}{row['name']:<28}{edge:+.3f} ({low:+.3f} to {high:+.3f})")


if __name__ == "__main__":
    main()
