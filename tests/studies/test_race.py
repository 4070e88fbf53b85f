"""A tournament against a field."""

import pytest

import dosrollos_sim as dr
from dosrollos_sim.engine.runner import Engine

BOTS = "expert,greedy,revenge,random,underdog"


def test_bots_that_are_clearly_behind_stop_early_and_near_twins_tie():
    study = dr.tournament("random,underdog,expert,revenge:grudge=0,greedy", 40_000, against="random", seed=1)
    ranking = study.ranking.set_index("bot")
    assert set(ranking.query("tied_for_best").index) >= {"expert"}
    assert not ranking["tied_for_best"]["random"]
    assert ranking["games"]["underdog"] < ranking["games"]["expert"] / 3
    twins = dr.tournament("greedy,revenge:grudge=0,random", 20_000, against="expert", seed=1)
    assert "greedy and revenge:grudge=0 are tied for best" in twins.finding


def test_its_intervals_hold_together_at_every_size():
    truth = {
        bot: dr.simulate([bot, *["greedy"] * 3], 2e6, seed=99).win_rates["win_rate"][bot] for bot in BOTS.split(",")
    }
    for games in (10, 5000):
        held = 0
        for seed in range(12):
            rows = dr.tournament(BOTS, games, against="greedy", seed=seed).ranking
            edges, gaps = rows["bot"].map(truth) - 0.25, rows["leader"].map(truth) - rows["bot"].map(truth)
            held += (
                edges.between(rows["edge_low"], rows["edge_high"]).all()
                and gaps.between(rows["behind_low"].fillna(0), rows["behind_high"].fillna(0)).all()
                and "expert" in set(rows.query("tied_for_best")["bot"])
            )
        assert held >= 11


def test_it_resumes(monkeypatch):
    run, laps = Engine.run, []

    def interrupted(engine, jobs):
        if len(laps) == 2:
            raise KeyboardInterrupt
        laps.append(run(engine, jobs))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Engine, "run", interrupted)
        dr.tournament(BOTS, 20_000, against="greedy", seed=1, out="run", plots=False)
    assert dr.resume("run", plots=False).ranking.equals(dr.tournament(BOTS, 20_000, against="greedy", seed=1).ranking)


def test_every_tables_win_rates_are_tidy():
    rates = dr.tournament("greedy,random,expert", 3000, players=[2, 4], seed=1, cancel_luck=False).win_rates
    assert rates["table"].nunique() == 6 + 3 + 6 + 3
    assert list((rates["win_rate"] * rates["seats"]).groupby(rates["table"]).sum()) == pytest.approx([1] * 18)
