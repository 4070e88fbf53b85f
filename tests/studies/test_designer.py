"""Cards, editions, table sizes and the search for a deck."""

import re
from pathlib import Path

import pytest
from helpers import deck_of

import dosrollos_sim as dr
from dosrollos_sim.analysis.measures import DECK_MEASURES
from dosrollos_sim.studies.decks.verdict import _in_100


def test_a_cards_figures_on_a_deck_where_they_are_known():
    """The first 7 wins the game. Having missed, a roller wins 36/61 with a roll in hand or 25/61 without."""
    study = dr.balance(deck_of(*["7:100"] * 3), players=2, games=100_000, pace=6, seed=1)
    card, row = study.cards.iloc[0], study.summary.iloc[0]
    after_a_miss = (6 * (1 / 6 + 5 / 6 * 25 / 61) + 5 * 25 / 61) / 11
    assert card["effect_low"] < 1 - after_a_miss < card["effect_high"]
    assert card["rolls_in_row_low"] < 6 < card["rolls_in_row_high"]
    assert list(card[["seen", "won", "stolen"]]) == [1, 1, 0]
    assert list(row[["minutes", "empty_turns", "real_choices"]]) == pytest.approx([0.6, 25 / 36, 0], abs=0.006)


def test_the_effect_of_a_card_is_not_the_lead_of_whoever_wins_it():
    """A card worth nothing is won more often by the player who rolls more, and so wins more. Its effect is nil."""
    deck = deck_of(*["7:0"] * 6, *["6:10"] * 20, *["8:10"] * 8, "9:60")
    study = dr.balance(deck, players=2, games=100_000, rules={"target": 70}, seed=1)
    cards = study.cards.set_index("card")
    assert cards.loc["7:0", "effect_high"] < 0.001
    assert cards["outlier"].to_dict() == {"6:10": "", "7:0": "weak", "8:10": "", "9:60": "strong"}
    assert "a 9 worth 60" in study.finding


def test_clogging_is_time_in_the_row_for_each_card():
    study = dr.balance(deck_of(*["7:5"] * 90, "2:5", "2:5"), players=2, games=5000, seed=1)
    numbers = study.numbers.set_index("number")
    assert numbers.loc[7, "share_of_row"] > numbers.loc[2, "share_of_row"]
    assert "The 2s clog the row" in study.finding


def test_real_choices_and_empty_turns_match_the_decisions():
    row = dr.balance(players=3, games=16, seed=1).summary.iloc[0]
    real = lucky = turns = 0
    for batch in range(16):
        game = dr.replay(batch * 2**40 + 1, bots="greedy", players=3, seed=1, seating="fixed")
        real += (game.choices.groupby("choice")["rating"].nunique() > 1).sum()  # greedy rates by worth
        hits = re.findall(r"^ *(\d+)  Seat . rolls .* and wins", str(game), re.MULTILINE)
        lucky, turns = lucky + len({(int(roll) + 1) // 2 for roll in hits}), turns + (game.rolls + 1) // 2
    assert list(row[["real_choices", "empty_turns"]]) == pytest.approx([real / 48, 1 - lucky / turns])


def test_two_editions_each_with_its_rules():
    study = dr.balance(other_rules={"row_size": 4}, players=[3, 4], targets={3: 120}, games=5000, seed=1, out="run")
    changes = study.differences.set_index(["players", "name"])
    assert changes.loc[(4, "missed_rolls"), "difference_high"] < -0.04
    assert "fewer rolls miss" in study.finding.partition(". stand-in, with")[0]
    lengths = study.summary.set_index(["deck", "players"])["mean_rolls"]
    assert lengths["stand-in", 3] == pytest.approx(
        dr.simulate("greedy", 5e4, players=3, rules={"target": 120}).mean_rolls, rel=0.03
    )
    page = Path("run/report.html").read_text()
    assert "House rules: row_size=4" in page
    assert "Zero in every game played: unfinished games" in page
    assert "The card lists" in page
    assert study.measures.query("unit == 'rate'")["value"].max() < 1
    assert set(study.tidy("summary")["rules"]) == {"default", "target=120", "row_size=4", "target=120, row_size=4"}
    panels = {axes.get_title(): axes for axes in dr.load("run").plot("measures").axes}
    low, high = panels["Rolls that miss"].get_ylim()
    assert "Unfinished games" not in panels
    assert high - low >= 4


def test_an_experiment_takes_any_measure_and_changes_within_a_table_size():
    grid = {"bots": "greedy", "players": [2, 5], "rules": {"head_start": ["0", "0,4"], "target": 30}}
    results = dr.experiment({"games": 8000, "seed": 1, "measures": list(DECK_MEASURES), "grid": grid}).results
    assert set(results["measure"]) == {"win_rate", *DECK_MEASURES}
    gaps = results.query("measure == 'seat_gap'").set_index(["players", "head_start"])
    for size in (2, 5):
        assert gaps.loc[(size, "0,4"), "change"] == pytest.approx(
            gaps.loc[(size, "0,4"), "value"] - gaps.loc[(size, "0"), "value"]
        )
        assert gaps.loc[(size, "0,4"), "change_high"] < 0


SMALL = deck_of(*["7:5"] * 8, *["4:10"] * 8, *["12:20"] * 4, *["9:8 bolt"] * 4)
GAME = {"players": 3, "rules": {"target": 50}, "games": 6000, "seed": 1}


def test_design_meets_its_goals_with_few_changes_and_writes_the_deck():
    study = dr.design(
        SMALL, {"missed_rolls": (0, 0.83), "mean_rolls": "45:50"}, lock=["9 bolt"], out="run", plots=False, **GAME
    )
    assert list(study.goals["verdict"]) == ["met", "met"]
    assert study.goals["before"].iloc[0] > 0.84
    assert dr.read_deck("run/deck.csv") == study.deck == dr.load("run").deck
    assert len(study.deck) == len(SMALL)
    assert study.deck.cards.count(dr.Card(9, 8, bolt=True)) == 4
    assert Path("run/changes.txt").read_text().splitlines() == study.changes
    assert 0 < len(study.changes) <= 3
    assert 45 < dr.simulate("greedy", 50_000, deck=study.deck, players=3, rules=study.rules, seed=5).mean_rolls < 50


def test_design_leaves_a_good_deck_alone_and_admits_a_goal_out_of_reach():
    assert dr.design(SMALL, {"mean_rolls": (10, None)}, **GAME).deck == SMALL
    study = dr.design(SMALL, {"missed_rolls": (0, 0.3)}, change="symbols,house-rules", **GAME | {"games": 1000})
    assert "does not meet the goal for missed_rolls" in study.finding
    assert study.rules.row_size == 4


def test_a_share_that_is_rounded_up_to_a_mark_does_not_seem_to_reach_it():
    said = [_in_100(share, (0.02,)) for share in (0.012, 0.016, 0.024)]
    assert said == ["about 1 in 100", "just under 2 in 100", "about 2 in 100"]
