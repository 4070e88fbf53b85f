"""Joined bots, and the cross of ways to steal with ways to explode."""

from pathlib import Path

import pytest
from helpers import counts, write_bot

import dosrollos_sim as dr


def tallies(bot, **how):
    return counts(dr.simulate([bot, "greedy"], 600, seed=1, **how))


def write_halves():
    Path("thief.py").write_text(
        "PARAMS = {'lean': 0.0}\ndef steal(t, v, card):\n    return card.points + t.params.lean * t.score[v]\n"
    )
    Path("bomber.py").write_text("PARAMS = {'lean': 1.0}\ndef explode(t, v):\n    return t.params.lean * t.score[v]\n")


@pytest.mark.parametrize("backend", ["cpu", "python"])
def test_a_joined_bot_is_the_bot_that_one_would_write_and_each_side_keeps_its_parameters(backend):
    write_halves()
    by_hand = write_bot("whole.py", "return card.points + 100.0 * table.score[victim]", "return -table.score[victim]")
    expected = tallies(by_hand)
    assert tallies("thief.py:lean=1e+2+bomber.py:lean=-1", backend=backend) == expected
    assert tallies("leader-hunter+underdog", backend=backend) == expected
    assert tallies("thief.py+bomber.py", backend=backend) != expected


def test_a_side_may_be_python_or_a_model():
    python = dr.load_bot(write_bot("slow.py", "return table.score[victim], card.points, 'text'"))
    model = dr.Bot("model", rate=lambda options: -options["victim_score"])
    assert tallies(python + model) == tallies("leader-hunter+underdog")


def test_joining_compiles_nothing(caplog):
    dr.simulate("planner,next-up", 6)
    with caplog.at_level("INFO", "dosrollos_sim"):
        caplog.clear()
        dr.simulate("planner+next-up,next-up+planner", 6)
    assert caplog.messages == []


def test_a_stored_joined_bot_replays():
    write_halves()
    result = dr.simulate("thief.py:lean=2+random,greedy", 60, seed=1, out="run", plots=False)
    assert str(dr.load("run").replay(7)) == str(result.replay(7))


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("thief.py", r"thief\+greedy"),
        ("bomber.py+greedy", "needs a function steal"),
        ("thief.py+greedy+random", "joins 3 bots"),
    ],
)
def test_bad_joins(spec, words):
    write_halves()
    with pytest.raises(dr.DosRollosError, match=words):
        tallies(spec)


def test_a_plus_in_a_path_joins_nothing():
    Path("c++").mkdir()
    write_bot("c++/a+b.py", explode="return -table.score[victim]")
    Path("c++/plan.toml").write_text('[grid]\nbots = ["greedy+a+b.py,a+b.py"]')
    assert tallies("greedy+c++/a+b.py") == tallies("greedy+underdog")
    assert len(dr.experiment("c++/plan.toml", games=16).results)


def test_the_two_sides_of_one_bot_are_tuned_and_swept_apart():
    assert set(dr.tune("revenge+revenge", games=200, generations=2, seed=1).params) == {
        "steal.grudge",
        "explode.grudge",
    }
    bots = ["revenge:grudge=1+revenge:grudge=9", "revenge:grudge=3+revenge:grudge=9"]
    ranking = dr.tournament(bots, 400, against="greedy", seed=1).ranking
    assert (sorted(ranking["steal.grudge"]), list(ranking["explode.grudge"])) == ([1, 3], [9, 9])


def test_a_pairings_edge_is_that_of_its_match():
    cross = dr.tournament(steal="greedy,random", explode="greedy,underdog", games=40_000, players=[3, 4], seed=1)
    edges = cross.pairings.set_index(["players", "steal", "explode"])["edge"]
    match = dr.simulate("random+underdog,greedy,greedy", 400_000, seed=2)
    assert len(edges) == 8
    assert edges[3, "random", "underdog"] == pytest.approx(match.win_rates["win_rate"].iloc[0] - 1 / 3, abs=0.003)


def test_the_cross_says_what_matters_and_what_does_not():
    only_steals = dr.tournament(steal="greedy,random", explode="greedy,leader-hunter", games=20_000, seed=1).finding
    assert "Whom it robs is worth" in only_steals
    assert "Whom it explodes was not shown to matter" in only_steals
    assert "not shown to interact" in only_steals
    only_explosions = dr.tournament(steal="greedy,revenge:grudge=0", explode="greedy,underdog", games=20_000, seed=1)
    assert "Whom it robs was not shown to matter" in only_explosions.finding
    assert "by exploding as greedy and not as underdog" in only_explosions.finding


def test_the_cross_finds_halves_that_need_each_other():
    """This bomber aims well only once it has robbed the next seat, which one thief always does and the other never."""
    aim = "return table.score[victim] * (1 if table.stolen[table.me][(table.me + 1) % 4] else -1)"
    mine = write_bot("mine.py", "return (victim - table.me) % 4", aim)
    cross = dr.tournament(steal=["next-up", mine], explode=[mine, "greedy"], deck="action-heavy", games=50_000, seed=1)
    assert "The two interact" in cross.finding


def test_a_cross_with_half_bots_resumes(ctrl_c_after_a_chunk):
    write_halves()
    cross = {"steal": "thief.py,random", "explode": "bomber.py", "games": 3000, "seed": 1, "plots": False}
    with pytest.raises(KeyboardInterrupt):
        dr.tournament(**cross, out="run")
    assert dr.resume("run").pairings.equals(dr.tournament(**cross).pairings)


def test_a_grid_seats_one_bot_alone_with_its_name_and_parameters_in_columns():
    grid = {"steal": ["revenge", "greedy"], "explode": ["random"], "against": ["greedy"], "players": [3, 5]}
    study = dr.experiment({"grid": grid | {"params": {"revenge": {"grudge": [0, 9]}}}}, games=900, seed=1)
    edges = study.results.query("measure == 'edge'")
    assert set(edges["name"]) == {"revenge+random", "greedy+random"}
    assert set(edges["revenge.grudge"]) == {0, 9}
    assert set(edges["players"]) == {3, 5}


def test_categories_are_not_joined_by_lines():
    study = dr.experiment({"grid": {"steal": ["random", "greedy"], "explode": ["random", "greedy"]}}, games=400, seed=1)
    dots = [bars.lines[0] for bars in study.plot("edge").axes[0].containers]
    assert {line.get_linestyle() for line in dots} == {"None"}
