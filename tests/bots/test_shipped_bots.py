"""Each shipped bot makes the moves that it is known for."""

import pytest
from helpers import SHIPPED

from dosrollos_sim import Position, ask

# Seat 1 rolls. Seat 2 is next and behind; seat 3 has the biggest card; seat 4 leads, and last robbed seat 1.
TABLE = {
    "held": [["8 bolt", "12 bolt"], [7, 6], [2, "7 hand"], [4, 5, 9, 10]],
    "row": [3, 5, 6],
    "last_robbed_by": [4, 0, 0, 0],
}
FROM_2, FROM_3, FROM_4 = (
    {"steal 6:8 from seat 2"},
    {"steal 2:20 ojos from seat 3"},
    {"steal 4:12 from seat 4", "steal 10:12 from seat 4"},
)
MOVES = {
    "greedy": (FROM_3, 4),
    "leader-hunter": (FROM_4, 4),
    "underdog": (FROM_2, 2),
    "next-up": (FROM_2, 2),
    "revenge": (FROM_4, 4),
    "planner": (FROM_3, 4),
    "rule-of-thumb": (FROM_3, 4),
    "expert": (FROM_3, 4),
    "master": (FROM_3, 4),
    "champion": (FROM_3, 4),
}


def picks(bot, **position):
    return set(ask(bot, Position(**position), backend="python").query("chance > 0")["move"])


def test_every_shipped_bot_is_tested_here():
    assert sorted([*MOVES, "random"]) == SHIPPED


@pytest.mark.parametrize("bot", MOVES)
def test_its_steal_and_its_explosion(bot):
    steals, victim = MOVES[bot]
    assert picks(bot, **TABLE, steals=1) == steals
    assert picks(bot, **TABLE, explosions=1) == {f"explode seat {victim}"}


def test_random_takes_anything():
    assert len(picks("random", **TABLE, steals=1)) == 7
    assert len(picks("random", **TABLE, explosions=1)) == 3


@pytest.mark.parametrize("bot", ["planner", "expert", "master", "champion"])
def test_before_an_explosion_it_robs_someone_other_than_the_victim(bot):
    held = [["12 bolt"], [3, 11, 4, 10, 5], [3, 9, 4]]
    assert picks(bot, held=held, row=[5, 6, 7], steals=1, explosions=1) == {"steal 3:15 from seat 3"}


@pytest.mark.parametrize("bot", ["planner", "rule-of-thumb", "expert", "master", "champion"])
def test_it_takes_the_card_that_wins(bot):
    held = [["8 bolt", 3, 3, 3, 11, 11], [4, 4, 4, 10, 10, 10, 5, 5], [2]]
    assert picks(bot, held=held, row=["5 bolt", 6, 12], steals=1) == {"steal 2:20 ojos from seat 3"}


@pytest.mark.parametrize(
    ("rule", "held", "row", "move"),
    [
        ("1: of equal cards, the higher score's", [["8 bolt"], [3], [11, 7]], [4, 5, 6], "steal 11:15 from seat 3"),
        ("2: leave the bait", [["8 bolt", 4], [2], [3]], ["7 bolt", 5, 6], "steal 3:15 from seat 3"),
        ("2: unless it holds one as big", [["8 bolt", 2], [2], [3]], ["7 bolt", 5, 6], "steal 2:20 ojos from seat 2"),
        ("3: hit whoever is close", [["8 bolt"], [3], [4, 5, 5, 5, 9, 9, 9]], [7, 7, 6], "steal 4:12 from seat 3"),
        (
            "4: do not lead into an explosion",
            [["8 bolt", 5], [3, 4], ["9 hand", "10 hand", "5 hand"]],
            [12, 7, 6],
            "steal 4:12 from seat 2",
        ),
    ],
)
def test_the_rules_of_thumb(rule, held, row, move):
    """The fifth, to explode the highest score, is among the moves above."""
    assert picks("rule-of-thumb", held=held, row=row, steals=1) == {move}
