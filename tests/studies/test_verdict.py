"""What `balance` says of a game is true, and so is the opposite of a game where that is."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import EDITION, deck_of

import dosrollos_sim as dr
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.game.steps import GameRecord
from dosrollos_sim.play import dealer
from dosrollos_sim.reading.game_files import game_text
from dosrollos_sim.studies.decks import verdict

PLAIN = deck_of(*["7:10"] * 20, *["6:10"] * 20)


@pytest.mark.parametrize(
    ("head_start", "games", "words"),
    [
        ("0,30,30,0", 3000, "The middle seats are favoured"),
        ("0,0,0,30", 3000, "The last seat is favoured"),
        ("30,0,38,0", 3000, "favoured: the best seat's lead"),
    ],
)
def test_unfair_seats_are_named(head_start, games, words):
    finding = dr.balance(PLAIN, players=4, games=games, rules={"head_start": head_start}, seed=1).finding
    assert words in finding
    assert "It is fair" not in finding


def test_a_few_games_seldom_call_a_seat_favoured():
    findings = [dr.balance(PLAIN, players=4, games=16, seed=seed, cancel_luck=False).finding for seed in range(20)]
    assert sum("Too few games were played to tell" in finding for finding in findings) >= 18


def test_the_spread_of_the_seats_is_the_exact_one():
    row = dr.balance(deck_of(*["7:100"] * 3), players=3, games=50_000, seed=1).summary.iloc[0]
    misses = (5 / 6) ** 2  # in a turn
    assert row["seat_spread_low"] < (1 - misses) * (1 - misses**2) / (1 - misses**3) < row["seat_spread_high"]


def test_care_is_told_from_depth():
    nothing_to_think_about = deck_of(*[f"{n}:1 bolt" for n in (5, 6, 8, 9)] * 8, *["7:20"] * 12)
    finding = dr.balance(nothing_to_think_about, players=2, games=40_000, seed=1).finding
    assert "Care matters a lot" in finding
    assert "There is no depth" in finding


def test_the_stand_in_is_fair_and_its_depth_is_the_edge_of_a_plain_match():
    study = dr.balance(players=4, games=40_000, seed=1)
    plain = dr.simulate("champion,greedy,greedy,greedy", 2e5, seed=2).win_rates.loc["champion", "win_rate"]
    assert study.summary["depth"][0] == pytest.approx(plain - 0.25, abs=0.003)
    assert "There is a little depth" in study.finding
    assert "It is fair by seat" in study.finding
    assert [axes.get_title() for axes in study.plot().axes] == list(study.verdict["title"])


@pytest.mark.parametrize(
    ("gain", "said"),
    [
        (0.01, "Care hardly matters: so. Under 2 counts as hardly."),
        (0.05, "Care matters a little: so. From 2 to 10 counts as a little."),
        (0.3, "Care matters a lot: so. 10 or more counts as a lot."),
    ],
)
def test_a_yardstick_describes_the_band_that_was_given(gain, said):
    assert verdict.CARE.judge(pd.Series({"skill": gain, "skill_low": gain, "skill_high": gain}), "so") == said


def test_minutes_count_all_that_the_stories_tell():
    minutes = dr.balance(EDITION, players=3, games=16, pace=10, seed=1).summary["minutes"][0]
    games = [
        dr.replay(n * 2**40 + 1, bots="greedy", players=3, deck=EDITION, seed=1, seating="fixed") for n in range(16)
    ]
    told = "".join(map(str, games))
    seconds = 10 * sum(game.rolls for game in games) + 15 * told.count("so the row goes under")
    seconds += 20 * told.count("greedy steals") + 40 * told.count("greedy explodes")
    assert minutes == pytest.approx(seconds / 16 / 60)


def test_playtests_give_the_pace_and_fall_among_the_simulated_games():
    Path("games").mkdir()
    for seed in range(30):  # played at 5 seconds a roll, 7 a steal and 40 an explosion, and written without misses
        game = Follower(GameRecord(("A", "B", "C"), ("greedy",) * 3, dr.read_deck(), Rules(), seed=seed))
        steps, acting = [], 0
        while game.due != "over":
            game.take(step := next(dealer.deal(game)) if game.due == "up" else dealer.next_step(game))
            acting += {"steals": 7, "explodes": 40}.get(step.kind, 0)
            steps.append(step._replace(roll=None, seconds=5 * game.game.rolls + acting))
        record = GameRecord(game.record.names, ("",) * 3, dr.read_deck(), Rules(), steps=tuple(steps))
        Path(f"games/{seed}.TXT").write_text(game_text(record))
    study = dr.balance(playtests="games", games=4000, players=4, seed=1)
    assert study.settings["pace"] == pytest.approx(5, rel=0.08)
    assert "7 for a steal, 40 for an explosion" in study.finding
    assert study.settings["players"] == [3, 4]
    assert study.playtests["longer_than"].mean() == pytest.approx(0.5, abs=0.15)
    assert "30 real games" in study.finding
    assert "could well be chance" in study.finding
    other = dr.balance(playtests="games", games=100, players=3, targets={3: 20}, seed=1)
    assert other.playtests["longer_than"].isna().all()
    with pytest.raises(dr.InputError, match="is no folder"):
        dr.balance(playtests=".nowhere")


def test_a_proposal_plays_as_promised_wherever_it_is_passed():
    goal = {"missed_rolls": (0, 0.76)}
    study = dr.design("stand-in", goal, change="row_size", games=500, seed=1, out="run", plots=False)
    assert not Path("run/deck.csv").exists()
    for deck in (study.deck, dr.load("run").deck, "run/edition.toml"):
        assert dr.simulate("greedy", 6, deck=deck).rules.row_size == 4


def test_design_evens_out_the_seats():
    game = {"change": "head_start", "rules": {"head_start": "0,30,30,0"}, "games": 3000, "seed": 1}
    study = dr.design(PLAIN, {"seat_spread": (0, 0.15)}, **game)
    assert study.goals["before_low"][0] > 0.15
    assert study.goals["verdict"][0] == "met"
