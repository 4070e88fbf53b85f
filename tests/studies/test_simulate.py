import json
import math
import pickle
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import counts, deck_of, stopped, write_bot

import dosrollos_sim
from dosrollos_sim import InputError, load, resume, simulate
from dosrollos_sim.engine import pools
from dosrollos_sim.engine.seating import LineUp, schedule


def test_threads_and_chunk_sizes_change_nothing(monkeypatch):
    expected = counts(simulate(games=60_000, seed=3, threads=1))
    assert counts(simulate(games=60_000, seed=3, threads=5)) == expected
    plain = pools.Threads.__init__
    monkeypatch.setattr(pools.Threads, "__init__", lambda self, backend, n, seconds: plain(self, backend, n, 1e-4))
    assert counts(simulate(games=60_000, seed=3, threads=2)) == expected


def test_neighbouring_seeds_share_no_games():
    games = [
        set(simulate(games=2000, seating="fixed", seed=seed).per_game().drop(columns="deal").itertuples(False))
        for seed in (1, 2)
    ]
    assert len(games[0] | games[1]) == 4000


@pytest.mark.parametrize(
    "seats",
    [(0, 1), (0, 1, 0, 1), (0, 1, 1, 1), (0, 1, 0, 1, 0), (0, 0, 1, 0, 0, 1), (0, 1, 2, 0), (0, 1, 2, 3, 4), (0, 0)],
)
def test_a_balanced_cycle_has_every_seating_equally_often(seats):
    cycle = schedule(LineUp(seats), "balanced")
    seen = Counter(map(tuple, cycle.reshape(-1, len(seats)).tolist()))
    assert set(seen) == set(permutations(seats))
    assert len(set(seen.values())) == 1
    for bot in set(seats):
        assert ((cycle == bot).mean(axis=1) == seats.count(bot) / len(seats)).all()


@pytest.mark.parametrize(
    ("games", "played"),
    [("1e3", 1000), ("1_000", 1000), ("1,000", 1000), ("2.5k", 2500), (1e3, 1000), (np.int64(7), 7), ("0.01M", 10_000)],
)
def test_ways_to_write_a_count(games, played):
    assert simulate(games=games, seating="fixed").games == played


def test_names_cycle_and_pool():
    result = simulate(["greedy", "greedy+greedy", "random"], 100, players=5, seed=1)
    assert result.win_rates["seats"].to_dict() == {"greedy": 10 / 3, "random": 5 / 3}
    assert "greedy+greedy is the same bot as greedy" in str(result)
    assert simulate("greedy,random,underdog", 100).games == 102


def test_unfinished_games_count_against_everyone():
    result = simulate(games=30_000, rules={"max_rolls": 100}, seed=1)
    table = result.win_rates
    assert 0 < result.unfinished == result.games - table["wins"].sum()
    assert list(table["win_rate"]) == list(table["wins"] / (result.games * table["seats"]))
    assert result.fair_rate == pytest.approx((1 - result.unfinished / result.games) / 4)
    assert result.mean_rolls == pytest.approx(result.per_game().dropna()["rolls"].mean())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"bots": "random,greedy"}, "greedy is ahead of random by"),
        ({"games": 600}, "too close to call: this run could have missed a gap of up to"),
        ({"players": 2}, "chose alike in every game"),
        ({"bots": "greedy,random", "seating": "fixed"}, "includes the worth of their fixed seats"),
        ({"rules": {"max_rolls": 1}}, "No game finished"),
        ({"bots": "greedy"}, "Every seat played greedy"),
    ],
)
def test_the_verdict(arguments, words):
    assert words in simulate(**{"games": 20_000, "seed": 1} | arguments).finding


@pytest.mark.parametrize(
    "arguments",
    [{"games": 1, "seating": "fixed"}, {"games": 2, "players": 2}, {"games": 50, "rules": {"max_rolls": 1}}],
)
def test_no_nan_and_no_false_certainty(arguments):
    result = simulate(seed=1, out="run", **arguments)
    for table in (result.win_rates, result.seats):
        assert (table["ci_low"] <= table["win_rate"]).all()
        assert (table["win_rate"] <= table["ci_high"]).all()
        assert (table["ci_high"] - table["ci_low"] > 0.03).all()
    json.loads(Path("run/result.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize("seating", ["balanced", "fixed"])
def test_intervals_cover_95_percent(seating):
    truth = simulate(games=5e6, seating=seating, seed=0)
    runs = [simulate(games=6000, seating=seating, seed=seed) for seed in range(1, 401)]
    for table, row in (("win_rates", "greedy"), ("seats", 1)):
        rows = pd.DataFrame(run.tables[table].loc[row] for run in runs)
        true = truth.tables[table].loc[row, "win_rate"]
        assert 0.92 < ((rows["ci_low"] <= true) & (true <= rows["ci_high"])).mean() < 0.98


@pytest.mark.parametrize(("cancel_luck", "precision"), [(False, 0.7), (True, 0.06)])  # about 20,000 games either way
def test_stopping_at_a_precision_still_covers_95_percent(cancel_luck, precision):
    deck, true = deck_of(*["7:100"] * 3), 36 / 61
    arguments = {"players": 2, "seating": "fixed", "deck": deck, "precision": precision, "cancel_luck": cancel_luck}
    rows = pd.DataFrame(simulate("greedy,random", seed=seed, **arguments).win_rates.iloc[0] for seed in range(400))
    assert (rows["ci_high"] - rows["ci_low"] <= precision / 50).all()
    assert 0.92 < ((rows["ci_low"] <= true) & (true <= rows["ci_high"])).mean() < 0.98


def test_a_seed_fixes_where_a_precision_stops_and_games_cap_it():
    one, other = (simulate(precision=0.05, seed=1, threads=threads) for threads in (1, 3))
    assert counts(one) == counts(other)
    assert 0.00045 < (one.win_rates["ci_high"] - one.win_rates["win_rate"]).max() <= 0.0005
    assert "NOT reached" in str(simulate(games=600, precision=0.05))


def test_pairing_cuts_the_variance():
    paired, plain = (simulate(games=3e5, seating=s, seed=1).win_rates.iloc[0] for s in ("balanced", "fixed"))
    assert ((plain["ci_high"] - plain["ci_low"]) / (paired["ci_high"] - paired["ci_low"])) ** 2 > 4.5


def test_the_library_writes_nothing_unasked_and_reads_back_what_it_saves():
    result = simulate(games=3000, rules={"target": 60}, deck="face-value")
    assert not list(Path().iterdir())
    result.save("run")
    again = load("run")
    assert again.to_json() == result.to_json()
    pd.testing.assert_frame_equal(again.win_rates, result.win_rates)
    assert "stand-in" in again._repr_html_()
    assert again.plot_lengths()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="will not be overwritten"):
        result.save("run")


@pytest.mark.parametrize("arguments", [{"games": 200_000}, {"precision": 0.05}])
def test_an_interrupted_run_resumes_to_the_same_tallies(ctrl_c_after_a_chunk, arguments):
    part = stopped(seed=1, out="run", plots=False, **arguments)
    assert part.partial
    assert "PARTIAL" in str(load("run"))
    assert counts(resume("run", plots=False)) == counts(simulate(seed=1, **arguments))
    assert not load("run").partial


def test_an_interrupted_study_resumes_to_the_same_table(ctrl_c_after_a_chunk):
    with pytest.raises(KeyboardInterrupt):
        dosrollos_sim.tournament("greedy,random", 20_000, seed=1, out="run")
    pd.testing.assert_frame_equal(
        resume("run").ranking, dosrollos_sim.tournament("greedy,random", 20_000, seed=1).ranking
    )


def test_a_finished_run_can_be_extended_but_not_changed():
    bot = write_bot("mine.py", "return 1.5 * card.points")
    dosrollos_sim.read_deck().to_frame().to_csv("box.csv", index=False)
    simulate([bot, "random"], 600, deck="box.csv", seed=1, out="run", plots=False)
    assert counts(resume("run", games=6000, plots=False)) == counts(simulate([bot, "random"], 6000, seed=1))
    for change, words in [
        ({"games": 60}, "already has 6,000"),
        ({"rules": {"target": 9}}, "rule target has changed"),
        ({"seed": 2}, "seed has changed"),
    ]:
        with pytest.raises(InputError, match=words):
            resume("run", **change)
    Path("box.csv").write_text(Path("box.csv").read_text() + "7,5,,1\n")
    with pytest.raises(InputError, match=r"deck box\.csv has changed"):
        resume("run", games=9000)
    write_bot("mine.py", "return card.number")
    with pytest.raises(InputError, match="bot mine has changed"):
        resume("run", games=9000)
    assert load("run").games == 6000


def test_rows_add_up_to_the_tables_and_stream_to_files():
    result = simulate("greedy,random,underdog", 120_000, rules={"max_rolls": 120}, seed=1)
    games = result.per_game()
    assert games["winner"].value_counts().to_dict() == result.win_rates["wins"].to_dict()
    assert games["winner_seat"].value_counts().to_dict() == result.seats["wins"].to_dict()
    result.save_per_game("games.csv")
    result.save_per_game("games.parquet")
    for read in (pd.read_csv("games.csv"), pd.read_parquet("games.parquet")):
        assert read["winner"].isna().sum() == result.unfinished
        assert (
            read[["game", "rolls", "score_3"]].to_numpy()
            == games.reset_index()[["game", "rolls", "score_3"]].to_numpy()
        ).all()


def test_long_games_have_a_length_bin():
    result = simulate(
        "greedy", 300, players=2, deck=deck_of(*["2:1"] * 250), rules={"target": 120, "max_rolls": 10**6}, seed=1
    )
    rolls, lengths = result.per_game()["rolls"], result.lengths
    assert [rolls.between(row.rolls_from, row.rolls_to).sum() for row in lengths.itertuples()] == list(lengths["games"])
    assert rolls.max() > 2000
    assert math.isclose(rolls.mean(), result.mean_rolls)


def test_a_replay_is_the_game_that_was_played():
    simulate("expert,revenge,random", 3000, rules={"max_rolls": 150}, seed=5, out="run", plots=False)
    result = load("run")
    games = result.per_game()
    for number in [1, 2, 1234, 3000, games.index[games["winner"].isna()][0]]:
        story, row = result.replay(number), games.loc[number]
        assert story.bots == [row[f"bot_{seat}"] for seat in (1, 2, 3)]
        assert (story.winner or 0, story.rolls) == (0 if pd.isna(row["winner"]) else row["winner_seat"], row["rolls"])
        assert list(story.scores.iloc[-1]) == [row[f"score_{seat}"] for seat in (1, 2, 3)]
        assert story.choices["picked"].sum() == row["steals"] + row["explosions"]
    assert str(result.replay(1)).count(" rolls ") == games.loc[1, "rolls"]


def test_a_replay_refuses_a_changed_bot_or_stream_but_not_a_comment():
    simulate([write_bot("mine.py", "return 1.5 * card.points"), "random"], 60, seed=1, out="run", plots=False)
    story = str(load("run").replay(3))
    write_bot("mine.py", "# a thought\nreturn 1.5 * card.points")
    assert str(load("run").replay(3)) == story
    write_bot("mine.py", "return 2.5 * card.points")
    with pytest.raises(InputError, match="bot mine has changed"):
        load("run").replay(3)
    stored = Path("run/result.json")
    stored.write_text(stored.read_text().replace('"streams": 1', '"streams": 0'))
    with pytest.raises(InputError, match="random streams have changed"):
        load("run").replay(3)


def test_names_stay_text():
    name = '=1+1 <b>$\\bad{$\x1b[31m,"/..'
    bot = dosrollos_sim.Bot(name, steal=lambda table, victim, card: 0, explode=lambda table, victim: 0)
    result = simulate([bot, "greedy"], 60, backend="python", out="run")
    result.save_per_game("games.csv")
    assert "\x1b" not in str(result) + str(result.replay(1))
    assert "<b>$" not in result._repr_html_()
    assert (
        pd.read_csv("run/win_rates.csv")["name"][0]
        == pd.read_csv("games.csv")["bot_1"][0]
        == "'" + name.replace("\x1b", r"\x1b")
    )
    assert load("run").win_rates.index[0] == name


def test_an_experiment_resumes_from_another_folder(ctrl_c_after_a_chunk, monkeypatch):
    write_bot("strategies/mine.py", "return 1.5 * card.points")
    plan = {"games": 3000, "seed": 1, "grid": {"bots": ["mine,random"], "players": range(2, 4)}}
    with pytest.raises(KeyboardInterrupt):
        dosrollos_sim.experiment(plan, out="run")
    unbroken = dosrollos_sim.experiment(plan)
    monkeypatch.chdir("strategies")
    assert str(resume("../run", plots=False)) == str(unbroken)
    with pytest.raises(InputError, match="is finished"):
        resume("../run", seed=2)


def test_a_run_that_reached_its_precision_can_be_extended():
    simulate(precision=3, out="run", plots=False)
    assert resume("run", games=30_000, plots=False).games == 30_000


def test_a_result_can_be_pickled():
    result = simulate(games=60)
    assert str(pickle.loads(pickle.dumps(result)).replay(1)) == str(result.replay(1))


@pytest.mark.parametrize(
    "call",
    [
        lambda: load(None),
        lambda: simulate(out=5),
        lambda: dosrollos_sim.advise(5),
        lambda: dosrollos_sim.experiment(None),
        lambda: dosrollos_sim.Deck([(7, 100)] * 3, "x"),
        lambda: dosrollos_sim.tune("planner", params={"harm": 1}),
    ],
)
def test_an_argument_of_the_wrong_kind_is_an_input_error(call):
    with pytest.raises(InputError):
        call()
