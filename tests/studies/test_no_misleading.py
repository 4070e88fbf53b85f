"""Sweeps, labels, races, reruns and Ctrl-C mean what they seem to mean."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import counts, write_bot

import dosrollos_sim as dr


def results(games=60, measures=("mean_rolls",), **grid):
    rows = dr.experiment({"measures": measures, "grid": grid}, games, seed=1).results
    return rows[rows["measure"] == measures[0]]


@pytest.mark.parametrize("pinned", ["revenge:grudge=0", "revenge:grudge=20"])
def test_a_sweep_leaves_alone_a_parameter_that_a_name_has_set(pinned):
    sweep = {"params": {"revenge": {"grudge": [5, 500]}}}
    named = [f"revenge:grudge={grudge}" for grudge in (5, 500)]
    swept = results(600, ["edge"], bots=["revenge"], against=[pinned], **sweep)
    assert list(swept["value"]) == list(results(600, ["edge"], bots=named, against=[pinned])["value"])
    assert set(swept["against"]) == {pinned}
    assert list(results(600, ["edge"], bots=[pinned], against=["revenge"], **sweep)["value"]) == list(
        results(600, ["edge"], bots=[pinned], against=named)["value"]
    )
    with pytest.raises(dr.InputError, match="would change nothing"):
        results(bots=[pinned], **sweep)


def test_such_a_sweep_resumes(ctrl_c_after_a_chunk):
    grid = {"bots": ["revenge,revenge:grudge=20"], "params": {"revenge": {"grudge": pd.Series([0, 500])}}}
    with pytest.raises(KeyboardInterrupt):
        dr.experiment({"grid": grid}, 600, seed=1, out="run")
    assert dr.resume("run", plots=False).results.equals(dr.experiment({"grid": grid}, 600, seed=1).results)


def test_each_deck_and_cell_has_a_label_of_its_own():
    frames = [pd.DataFrame({"number": [7], "points": [points], "count": [30]}) for points in (20, 30)]
    for folder, frame in zip(("v1", "v2"), frames, strict=True):
        Path(folder).mkdir()
        frame.to_csv(f"{folder}/cards.csv", index=False)
    assert list(results(bots="greedy", deck=["v1/cards.csv", "v2/cards.csv"])["deck"]) == [
        "v1/cards.csv",
        "v2/cards.csv",
    ]
    assert results(bots="greedy", deck=frames)["deck"].is_unique
    assert results(bots="greedy", rules={"target": [50, 50, 60]})["cell"].is_unique


def test_bots_labels_are_their_own_and_short():
    top = f"PARAMS = {dict.fromkeys([f'weight_number_{n}' for n in range(8)], 0.0)}"
    bot = dr.load_bot(write_bot("mine.py", top=top))
    bots = [bot.with_params(**dict.fromkeys(bot.params, 1 / 3) | {"weight_number_4": n / 7}) for n in range(3)]
    labels = dr.tournament(bots, 60, against="greedy", seed=1).ranking["bot"]
    assert labels.is_unique
    assert labels.str.len().max() <= 64
    namesakes = [write_bot("a/mine.py"), write_bot("b/mine.py", "return victim")]
    assert list(results(bots=[[one] for one in namesakes])["bots"]) == ["mine", "mine #2"]
    assert list(dr.tournament(steal=namesakes, games=60).pairings["steal"]) == ["mine", "mine #2"]


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, pd.Index, iter, lambda _: range(0, 11, 5)])
def test_any_sequence_means_what_a_list_means(kind):
    swept = results(bots="revenge", params={"revenge": {"grudge": kind([0, 5, 10])}})
    assert list(swept["cell"]) == [f"revenge.grudge={n}" for n in (0.0, 5.0, 10.0)]
    assert list(results(bots="greedy", rules={"head_start": kind([0, 5, 10])})["head_start"]) == ["0,5,10"]


def test_a_gap_that_cannot_be_given_is_refused():
    with pytest.raises(dr.InputError, match="whole line-up"):
        results(measures=["gap"], bots=["greedy", "revenge"])
    assert len(results(measures=["gap"], bots=["greedy,revenge"])) == 1


def test_ctrl_c_stops_a_loop_and_keeps_the_finished_part(ctrl_c_after_a_chunk):
    with pytest.raises(KeyboardInterrupt) as stop:
        [dr.simulate(games=1e6, seed=seed) for seed in (1, 2)]
    part = stop.value.result
    assert part.partial
    assert 0 < len(part.per_game()) == part.games < 1e6
    assert f"the first {part.games:,} games" in str(stop.value)


def test_a_races_figures_agree_with_its_ranks_and_its_verdict_gives_the_edge():
    bots = ["random", "greedy", "leader-hunter", "rule-of-thumb", "planner", "revenge"]
    study = dr.tournament(bots, 2e5, against="greedy", seed=5)
    ranking = study.ranking.set_index("bot")
    assert ranking["games"].nunique() > 1
    assert ranking["edge"].is_monotonic_decreasing
    assert ranking["rank"].is_monotonic_increasing
    # greedy among its own kind has an edge of exactly 0, and a long match gives another's.
    assert ranking.loc["greedy", "edge_low"] < 0 < ranking.loc["greedy", "edge_high"]
    truth = dr.simulate("revenge,greedy,greedy,greedy", 1e6, seed=9).win_rates["win_rate"]["revenge"] - 0.25
    assert ranking.loc["revenge", "edge_low"] < truth < ranking.loc["revenge", "edge_high"]
    assert f"more than its fair share: an edge of {100 * ranking['edge'].iloc[0]:.2f}" in study.finding
    assert "less than its fair share" in dr.tournament("random,underdog", 2e4, against="greedy", seed=1).finding
    assert "not shown to win more" in dr.tournament("greedy,random", 2e4, against="greedy", seed=1).finding


MINE = dr.Bot("mine", steal=lambda table, victim, card: victim, explode=lambda table, victim: 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda **how: dr.simulate([MINE, "greedy"], 60, **how),
        lambda **how: dr.tournament([MINE, "greedy"], 60, **how),
        lambda **how: dr.compare(MINE, "greedy", games=20, **how),
        lambda **how: dr.experiment({"grid": {"bots": "greedy", "players": np.array([2, 3])}}, 60, **how),
        lambda **how: dr.tune("revenge", games=20, generations=1, **how),
    ],
    ids=["match", "tournament", "compare", "experiment", "tune"],
)
def test_a_finished_seeded_call_returns_its_run(call, monkeypatch):
    first = call(seed=1, out="run", plots=False)
    for seed in (2, None):
        with pytest.raises(dr.InputError, match=r"dosrollos_sim\.resume\('run'\)"):
            call(seed=seed, out="run")
    monkeypatch.setattr("dosrollos_sim.engine.runner.Engine.run", None)
    again = call(seed=1, out="run", plots=False)
    assert (again.finding, again.play_seconds, again.folder) == (first.finding, first.play_seconds, first.folder)


def test_the_returned_run_replays_and_an_edited_bot_is_another_call():
    for _ in range(2):
        result = dr.simulate([MINE, "greedy"], 60, seed=1, out="run", plots=False)
    assert len(result.per_game()) == 60
    assert counts(result) == counts(dr.simulate([MINE, "greedy"], 60, seed=1))
    edited = dr.Bot("mine", steal=lambda table, victim, card: -victim, explode=lambda table, victim: 0)
    with pytest.raises(dr.InputError, match="will not be overwritten"):
        dr.simulate([edited, "greedy"], 60, seed=1, out="run")


def test_a_run_that_is_asked_for_again_gains_the_plots_that_it_lacked():
    for plots in (False, True):
        dr.simulate(games=60, seed=1, out="run", plots=plots)
        assert Path("run/win_rates.png").exists() == plots


@pytest.mark.parametrize(
    "line", ["Game 2 - Ana holds 9", "Ana's hand is 7, 8", "Ana rolls 7", "to 50", "50 points to win"]
)
def test_no_hand_step_or_rule_passes_for_a_title(line):
    Path("game.txt").write_text(f"{line}\nplayers: Ana, Luis\nup 7, 5, 9")
    with pytest.raises(dr.InputError, match="line 1"):
        dr.review("game.txt")
