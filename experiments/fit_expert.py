"""Fits the parameters of `expert` to rollouts on a deck, and prints them in the form that --bots takes.

Choices are taken from games among experts. Each move's win chance is measured by rollouts, and CMA-ES finds the
parameters whose picks add up to the most. That tells far more per game played than tuning on win rates. The
shipped parameters came from this method on all three shipped decks, and stay as they are.

Greedy bots are left out: parameters that exploit them win more against them, but a table of such experts can be
invaded.
"""

from typing import Any

import click
import cma
import numpy as np

import dosrollos_sim as dr

# Round values that resisted invaders in trial matches.
START = {"near": 2.5, "far": 12.0, "turn": 0.7, "shield": 1.0, "exposure": 0.3, "bait": 6.0, "fade": 1.25}
# The search finds the best reply to START, which overshoots: once all shun the biggest card, it is safe to take.
STEP = 0.25

Option = tuple[dr.Table, int, dr.Card | None, float]  # what the bot is given, and the win chance afterwards


def options_of(position: dr.Position, expert: dr.Bot, rollouts: int) -> list[Option]:
    """Returns the options of its first action that are worth telling apart, each followed by the best way on."""
    given: dict[tuple[int, int | None], tuple[dr.Table, int, dr.Card | None]] = {}

    def look(table: dr.Table, victim: int, card: dr.Card | None = None) -> int:
        given[victim + 1, card and card.points] = table, victim, card
        return 0

    dr.ask(dr.Bot("onlooker", steal=look, explode=look), position, backend="python")
    best: dict[Any, float] = {}
    for row in dr.advise(position, bots=expert, rollouts=rollouts, seed=1, progress=False).choices.to_dict("records"):
        best.setdefault((row["move_1_victim"], row["move_1_points"] if position.steals else None), row["win_chance"])
    return [(*given[move], chance) for move, chance in best.items()]


def chances_picked(bot: dr.Bot, choices: list[list[Option]]) -> float:
    steal, explode = bot.steal, bot.explode

    def rating(option: Option) -> float:
        table, victim, card, _ = option
        return steal(table, victim, card) if card else explode(table, victim)

    return sum(max(options, key=rating)[3] for options in choices)


@click.command(help=__doc__)
@click.option("--deck", default="stand-in", show_default=True)
@click.option("--games", default=200, show_default=True)
@click.option("--rollouts", default=2000, show_default=True, help="For each move.")
def main(deck: str, games: int, rollouts: int) -> None:
    expert, start = dr.load_bot("expert").with_params(**START), np.array(list(START.values()))
    result = dr.simulate(expert, games, seating="fixed", deck=deck, seed=1)
    made = result.decisions().query("picked")[["game", "choice"]].to_numpy().tolist()
    choices = [options_of(result.position(game, choice), expert, rollouts) for game, choice in made]

    def bot_at(steps: np.ndarray) -> dr.Bot:
        return expert.with_params(
            **{key: float(f"{value:.2g}") for key, value in zip(START, start * np.exp(steps), strict=True)}
        )

    search = cma.CMAEvolutionStrategy(np.zeros(len(start)), 0.5, {"seed": 1, "popsize": 16, "verbose": -9})
    # The rollouts' noise alone is worth some tenths of a win, so a parameter must earn its move from the start.
    search.optimize(lambda steps: 0.3 * steps @ steps - chances_picked(bot_at(steps), choices), iterations=12)
    click.echo(bot_at(STEP * search.result.xfavorite))


if __name__ == "__main__":
    main()
