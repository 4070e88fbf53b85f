"""Where an edge comes from: `compare` among a field."""

import numpy as np
import pandas as pd
import pytest
from exact import CARDS, DECK, Chain
from helpers import EDITION, FLOOR, coverage, dosrollos, write_bot

import dosrollos_sim as dr

AS_PYTHON = "return table.score[victim], card.points, 'text does not compile'"


def gains_of(first, second, **how):
    study = dr.compare(first, second, **{"against": "greedy", "seed": 1, "examples": 0} | how)
    return study.gains.set_index(["by", "group"])


def wins_alone(bot, games, **how):
    return dr.simulate([bot, "greedy", "greedy", "greedy"], games, seed=1, **how).win_rates["wins"][bot]


@pytest.mark.parametrize(
    "game",
    [{}, {"deck": EDITION, "rules": {"equal_turns": True, "row_size": 4}}, {"rules": {"max_rolls": 60}}],
    ids=str,
)
def test_each_kind_of_group_adds_up_to_exactly_the_edge_of_whole_games(game):
    first, second = "leader-hunter+random", "planner+next-up"
    gains = gains_of(first, second, games=20_000, cancel_luck=False, **game)
    edge = (wins_alone(first, 20_000, **game) - wins_alone(second, 20_000, **game)) / 20_000
    assert edge != 0
    assert list(gains["gain"].groupby("by").sum()) == pytest.approx([edge] * 8)
    assert gains["choices"].groupby("by").sum().nunique() == 1


def exact_gains(group_of):
    """Sums, over the first bot's visits to each choice, what its pick is worth with the second playing on."""
    found = {}
    for seat in range(3):
        first, second = (
            Chain(CARDS, 8, ["greedy"] * seat + [bot] + ["greedy"] * (2 - seat)) for bot in ("underdog", "greedy")
        )
        worth = np.array([second.win_chance(state, seat) for state in first.states])
        advantage, groups = first.matrix @ worth - worth, [group_of(first, one, seat) for one in first.states]
        for group in set(groups):
            at = [one.phase == "act" and its == group for one, its in zip(first.states, groups, strict=True)]
            found[group] = found.get(group, 0) + first.expected(advantage * at)[0] / 3
    return found


def action_and_standing(chain, state, seat):
    scores = [chain.score(state, n) for n in range(3)]
    standing = "leading" if scores[seat] == max(scores) else "last" if scores[seat] == min(scores) else "in between"
    return "steal" if state.steals else "explode", standing


def test_the_groups_are_those_of_the_exact_solver():
    exact = pd.Series(exact_gains(action_and_standing))
    game = {"players": 3, "deck": DECK, "rules": {"target": 8, "max_rolls": 2000}}
    for level, by in enumerate(["action", "standing"]):
        truth, gains = exact.groupby(level=level).sum(), gains_of("underdog", "greedy", games=300_000, **game).loc[by]
        assert truth.abs().max() > 5 * (gains["gain_high"] - gains["gain_low"]).max()
        assert ((gains["gain"] - truth[gains.index]).abs() < gains["gain_high"] - gains["gain_low"]).all()
    runs = [gains_of("underdog", "greedy", games=6000, seed=seed, **game).iloc[0] for seed in range(100)]
    assert coverage([run[["gain", "gain_low", "gain_high"]] for run in runs], exact.sum()) > FLOOR


def test_python_bots_models_and_threads_give_the_same_gains():
    def rate(options):
        return 1000 * options["victim_score"] + options["points"]

    expected = gains_of("leader-hunter", "random", games=2000, threads=1)
    for first in (write_bot("mine.py", AS_PYTHON), dr.Bot("model", rate=rate)):
        pd.testing.assert_frame_equal(gains_of(first, "random", games=2000), expected)
    mirrored = gains_of("random", "mine.py", games=200)
    pd.testing.assert_frame_equal(mirrored, gains_of("random", "leader-hunter", games=200, backend="python"))


def test_the_rows_add_up_to_the_table_also_once_it_is_loaded():
    study = dr.compare("leader-hunter+random", "greedy", against="greedy", games=8000, seed=1, out="run", plots=False)
    rows, gains = study.choices(), study.gains.set_index(["by", "group"])
    for by in ("action", "phase", "standing", "winning_move", "bolt_in_row", "explosiva_in_row"):
        sums = rows.groupby(by, observed=True)["gain"].sum() / study.games
        assert sums.to_dict() == pytest.approx(gains["gain"][by].to_dict())
    steals = rows[rows["action"] == "steal"]
    assert (steals["second_points"] >= steals["points"]).all()
    assert (steals["victim_score"] >= steals["second_victim_score"]).all()
    assert ((rows.filter(regex=r"^score_").max(axis=1) >= 70) == (rows["phase"] == "late")).all()
    assert (rows.filter(regex=r"row_\d_bolt").any(axis=1) == (rows["bolt_in_row"] == "yes")).all()
    assert ((steals["own_score"] + steals["second_points"] >= 100) == (steals["winning_move"] == "at hand")).all()
    dr.load("run").save_choices("rows.parquet")
    pd.testing.assert_series_equal(pd.read_parquet("rows.parquet")["gain"], rows["gain"])


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("leader-hunter", "greedy", ["fewer than greedy", "only in their steals", "loses about 1 game in"]),
        ("greedy", "greedy+random", ["more than greedy+random", "only in their explosions"]),
        ("expert+random", "greedy", ["It gains about", "by its steals and loses about"]),
        ("greedy", "greedy+leader-hunter", ["picked alike"]),
    ],
)
def test_the_finding(first, second, words):
    finding = dr.compare(first, second, against="greedy", games=200_000, seed=1, examples=0).finding
    assert [some for some in words if some not in finding] == []


def test_too_few_games_call_nothing():
    assert "too close to call" in dr.compare("leader-hunter", "greedy", against="greedy", games=400, seed=1).finding


def test_the_command_streams_the_choices():
    words = "compare leader-hunter greedy --against greedy --games 400 --no-plots --choices rows.csv"
    assert dosrollos(*words.split()).returncode == 0
    assert {"gain", "second_victim", "own_score"} < set(pd.read_csv("rows.csv"))
    assert "--against" in dosrollos("compare", "random", "greedy", "--choices", "other.csv").stderr
