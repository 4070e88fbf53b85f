"""Cancelling luck keeps every mean, changes no game, and never makes an interval wider."""

from functools import cache

import numpy as np
import pytest
from exact import CARDS, DECK, Chain
from exact_editions import TINY_EDITIONS, edition, solve
from generated import BASELINE, decks, editions, rules_for
from helpers import EDITION, FLOOR, counts, coverage, deck_of, dosrollos, stopped, write_bot
from hypothesis import given, settings
from hypothesis import strategies as st

import dosrollos_sim as dr
from dosrollos_sim.analysis.rates import WORTH, Luck
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules

TINY = {"deck": DECK, "rules": {"target": 8, "max_rolls": 2000}}
HOUSE = {"equal_turns": True, "clear_row_after": 3, "rolls_per_turn": 3, "head_start": (0, 5, 10), "row_size": 4}


def widths(table):
    return (table["ci_high"] - table["ci_low"]).to_numpy()


def holds(table, exact, margin=1.8):
    """Within so many half-widths of a 95% interval: 3.5 standard errors."""
    return (abs(table["win_rate"] - exact) <= margin * widths(table) / 2).all()


@pytest.mark.parametrize("house", [False, True], ids=["usual rules", "house rules and effects"])
@settings(max_examples=120)
@given(data=st.data(), bots=st.lists(st.sampled_from(BASELINE), min_size=2, max_size=8), balanced=st.booleans())
def test_luck_has_a_mean_of_zero_in_generated_games(house, data, bots, balanced):
    deck = data.draw(editions() if house else decks())
    game = {"deck": deck, "rules": data.draw(rules_for(deck, house)), "seating": "balanced" if balanced else "fixed"}
    result = dr.simulate(bots, 4000, players=len(bots), seed=1, cancel_luck=True, **game)
    products = Luck.of(result._outcome.tally).products.sum(axis=0)
    totals, squares = products[0, 1:], products[1 + MAX_PLAYERS :, 1:].diagonal()
    assert (abs(totals) <= 4.5 * np.sqrt(squares)).all()


@pytest.mark.parametrize(
    "house", [{}, {"row_size": 2}, {"equal_turns": True}, {"row_size": 4, "head_start": (2, 1)}], ids=str
)
@pytest.mark.parametrize("seating", ["fixed", "balanced"])
def test_win_rates_are_the_exact_solvers(house, seating):
    bots = ("greedy", "random")
    first, second = (Chain(CARDS, 8, order, **house).wins[0] for order in (bots, bots[::-1]))
    exact = first if seating == "fixed" else (first + second[::-1]) / 2
    game = {"deck": DECK, "rules": TINY["rules"] | house, "players": 2, "seating": seating}
    assert holds(dr.simulate(bots, 1e6, seed=1, cancel_luck=True, **game).win_rates, exact)


@pytest.mark.parametrize(("cards", "rules"), TINY_EDITIONS)
def test_seats_in_a_tiny_edition_are_the_exact_solvers(cards, rules):
    deck, rules = dr.read_deck(edition(cards)), rules | {"row_size": 2, "max_rolls": 1000}
    result = dr.simulate("greedy", 1e6, players=2, deck=deck, rules=rules, seed=1, cancel_luck=True)
    assert holds(result.seats, solve(deck.cards, Rules(**rules), 2)[0])


@pytest.mark.parametrize(("deck", "rules"), [("stand-in", {}), ("action-heavy", {"max_rolls": 70}), (EDITION, HOUSE)])
def test_it_agrees_with_plain_counts_of_the_same_games(deck, rules):
    sharp, plain = (
        dr.simulate("greedy,random,underdog", 6e5, players=3, deck=deck, rules=rules, seed=1, cancel_luck=on)
        for on in (True, False)
    )
    assert counts(plain)[0].items() <= counts(sharp)[0].items()
    assert holds(plain.win_rates, sharp.win_rates["win_rate"])
    assert (widths(sharp.win_rates) < widths(plain.win_rates)).all()
    assert "Luck is cancelled" in str(sharp)
    assert "Luck is cancelled" not in str(plain)


def test_it_is_worth_what_the_default_sizes_assume():
    sharp, plain = (dr.simulate("greedy,leader-hunter", 2e5, seed=1, cancel_luck=on) for on in (True, False))
    assert (widths(plain.win_rates) / widths(sharp.win_rates)).min() ** 2 > WORTH


@pytest.mark.parametrize(
    ("cards", "rules"),
    [
        (["12:1 explosiva"] * 20 + ["7:100"] + ["2:0 bolt"] * 9, {"target": 100}),  # one card decides
        (["7:5 bolt"] * 10 + ["12:9 explosiva"] * 20, {"target": 50, "max_rolls": 60}),  # most games are unfinished
    ],
)
def test_a_poor_guess_is_no_worse_than_plain_counting(cards, rules):
    sharp, plain = (
        dr.simulate("greedy,random", 1e5, deck=deck_of(*cards), rules=rules, seed=1, cancel_luck=on).win_rates
        for on in (True, False)
    )
    assert (widths(sharp) < 1.005 * widths(plain)).all()


@cache
def exact_rates():
    bots = ["random", "greedy", "greedy"]
    return [Chain(CARDS, 8, tuple(np.roll(bots, seat))).wins[0, seat] for seat in range(3)]


@pytest.mark.parametrize("games", [6, 100, 400, 20_000])
@pytest.mark.parametrize("seating", ["fixed", "balanced"])
def test_its_intervals_cover_the_exact_rate(games, seating):
    game = {"players": 3, "seating": seating, "cancel_luck": True, **TINY}
    runs = [dr.simulate("random,greedy,greedy", games, seed=seed, **game).win_rates for seed in range(150)]
    exact = exact_rates()[0] if seating == "fixed" else np.mean(exact_rates())
    assert coverage([rates.loc["random", "win_rate":].tolist() for rates in runs], exact) >= FLOOR


@pytest.mark.parametrize("game", [{}, {"deck": EDITION, "rules": HOUSE}], ids=["usual", "edition"])
def test_every_back_end_and_a_python_bot_measure_the_same_luck(game):
    game = game | {"games": 120, "players": 3, "seed": 1, "cancel_luck": True}
    compiled = counts(dr.simulate([write_bot("a/mine.py"), "random"], **game))
    assert any(compiled[0]["luck"])
    assert counts(dr.simulate(["a/mine.py", "random"], backend="python", **game)) == compiled
    assert (
        counts(dr.simulate([write_bot("b/mine.py", "return card.points, 'text does not compile'"), "random"], **game))
        == compiled
    )


def test_threads_and_a_resume_change_nothing(ctrl_c_after_a_chunk):
    game = {"bots": "greedy,random", "games": 1e6, "seed": 1, "cancel_luck": True, "plots": False}
    assert stopped(out="run", threads=2, **game).partial
    whole = dr.simulate(threads=1, **game)
    assert counts(dr.resume("run")) == counts(whole)
    assert dr.load("run").win_rates.equals(whole.win_rates)
    sharp, plain = (dr.simulate("greedy,random", 12, seed=1, cancel_luck=on).per_game() for on in (True, False))
    assert sharp.equals(plain)


@pytest.mark.parametrize(
    ("words", "cancels"),
    [
        ("--games 600", False),
        ("--games 600 --cancel-luck", True),
        ("--precision 1", True),
        ("--precision 1 --no-cancel-luck", False),
        ("--until-decided", True),
    ],
)
def test_when_a_match_cancels_luck(words, cancels):
    run = dosrollos("simulate", "--bots", "greedy,random", "--no-plots", *words.split())
    assert run.returncode == 0
    assert ("Luck is cancelled" in run.stdout) == cancels
