"""The kernel, the advice and the regret estimate against exact values."""

import itertools
from functools import cache

import pytest
from exact import CARDS, DECK, ROW, Chain, State
from helpers import card

from dosrollos_sim import Position, advise, odds, read_deck, regret, simulate
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.runner import play_here
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.studies.positions.ranking import Round, measure
from dosrollos_sim.studies.strategy.regret import decisions

RULES = {"target": 8}


@cache
def chain(*bots):
    return Chain(CARDS, RULES["target"], bots)


def test_the_solver_knows_the_one_closed_form():
    assert Chain([card("7:100")] * 3, 100, ["greedy"] * 2).wins[0, 0] == pytest.approx(36 / 61)


@pytest.mark.parametrize(
    "bots", [("greedy", "random"), ("underdog", "greedy", "greedy"), ("random", "leader-hunter", "underdog")]
)
def test_win_rates(bots):
    games = 2_000_000
    result = simulate(
        bots, games, players=len(bots), seating="fixed", deck=DECK, rules=RULES | {"max_rolls": 2000}, seed=1
    )
    exact, tolerance = chain(*bots).wins[0], 3.5 * (0.25 / games) ** 0.5
    assert list(result.seats["win_rate"]) == pytest.approx(list(exact), abs=tolerance)
    assert result.unfinished / games == pytest.approx(1 - exact.sum(), abs=tolerance)


@pytest.mark.parametrize(
    "house",
    [
        {"row_size": 2},
        {"row_size": 4},
        {"equal_turns": True},
        {"head_start": (0, 3)},
        {"row_size": 4, "equal_turns": True, "head_start": (2, 1)},
    ],
    ids=str,
)
def test_win_rates_under_house_rules(house):
    bots, games = ("greedy", "random"), 4_000_000
    result = simulate(
        bots, games, players=2, seating="fixed", deck=DECK, rules=RULES | house | {"max_rolls": 2000}, seed=1
    )
    exact = Chain(CARDS, RULES["target"], bots, **house).wins[0]
    assert list(result.seats["win_rate"]) == pytest.approx(list(exact), abs=3.5 * (0.25 / games) ** 0.5)
    assert abs(exact[0] - chain(*bots).wins[0, 0]) > 0.001  # so that ignoring the rule would fail


@pytest.mark.parametrize("due", [0, 1])
def test_odds(due):
    bots = ("underdog", "greedy", "greedy")
    position = Position(held=[["5 bolt"], [], [7]], row=[2, "6 hand", 12], roll=2, steals=due, deck=DECK, rules=RULES)
    solved = Chain(
        CARDS, RULES["target"], bots, State((ROW, 0, ROW, 2, "shuffled", ROW), due, "act" if due else "roll", due, 0)
    )
    chances = odds(position, bots=bots, seed=1).chances.dropna(subset="seat")
    assert list(chances["win_chance"]) == pytest.approx(list(solved.wins[0]), abs=0.004)


def test_advice_on_a_steal_and_an_explosion():
    bots = ("underdog", "greedy", "greedy")
    position = Position(
        held=[[12], ["5 bolt"], [7]],
        row=[2, "6 hand", "8 bolt stack"],
        roll=2,
        steals=1,
        explosions=1,
        deck=DECK,
        rules=RULES,
    )
    solved, state = chain(*bots), State((ROW, 1, ROW, 2, ROW, 0), 1, "act", 1, 1)
    exact = {
        f"steal {CARDS[stolen]} from seat {robbed + 1}, then explode seat {blown + 1}": solved.win_chance(last, 0)
        for (robbed, stolen), (_, middle) in solved.options(state).items()
        for (blown, _), (_, last) in solved.options(middle).items()
    }
    choices = advise(position, bots=bots, rollouts=400_000, seed=1).choices
    assert list(choices["choice"]) == sorted(exact, key=exact.get, reverse=True)
    for row in choices.itertuples():
        assert row.win_chance_low - 0.001 < exact[row.choice] < row.win_chance_high + 0.001
        assert row.gap_low <= exact[row.choice] - max(exact.values()) <= row.gap_high


def test_advice_with_a_known_card_under_the_pile():
    bots = ("underdog", "greedy", "greedy")
    position = Position(
        held=[[], [], [2, "5 bolt"]], row=["6 hand", 7, 12], under=["8 bolt stack"], steals=1, deck=DECK, rules=RULES
    )
    solved = Chain(CARDS, RULES["target"], bots, State((2, 2, ROW, ROW, "under", ROW), 0, "act", 1, 0))
    options = solved.options(solved.start)
    exact = sorted((solved.win_chance(after, 0) for _, after in options.values()), reverse=True)
    assert list(advise(position, bots=bots, rollouts=400_000, seed=2).choices["win_chance"]) == pytest.approx(
        exact, abs=0.003
    )


def test_regret_nears_the_exact_value_from_below():
    seatings = [("underdog", "greedy", "greedy"), ("greedy", "underdog", "greedy"), ("greedy", "greedy", "underdog")]
    exact = sum(chain(*bots).regret(seat) for seat, bots in enumerate(seatings)) / 3
    settings = {"games": 10_000, "players": 3, "deck": DECK, "rules": RULES | {"max_rolls": 1000}, "seed": 1}
    few, many = (regret("underdog", "greedy", rollouts=n, **settings).mistakes.iloc[0] for n in (2, 1000))
    assert many["regret_low"] < exact < many["regret_high"] < 1.3 * exact
    assert few["regret"] < 0.9 * many["regret"]


def test_rollouts_from_a_real_game_know_nothing_of_its_future():
    match = make_match(gather(["greedy"] * 3), read_deck(), Rules(), 1, "fixed")
    decision = next(decisions(Tracer(match, compiled=True), range(10), False, itertools.repeat(0)))
    (chances,) = measure(
        play_here, [decision.alternatives._replace(games=decision.alternatives.games[:1])], Round(100_000)
    )
    position = position_of(decision.game, match.make_setup(), match.deck, match.rules)
    advice = advise(position, bots="greedy", rollouts=100_000, seed=2).choices
    (chance,) = advice["win_chance"][(advice["choice"] + advice["equivalents"]).str.contains(str(decision.moves[0]))]
    assert chances.of(0).value == pytest.approx(chance, abs=0.007)
