"""Studies that play until their answers are clear."""

from functools import partial

import numpy as np
import pytest
from exact import CARDS, DECK, Chain
from helpers import FLOOR, counts

import dosrollos_sim as dr
from dosrollos_sim import defaults
from dosrollos_sim.engine.backends import answers
from dosrollos_sim.engine.runner import Engine
from dosrollos_sim.studies.stopping import CLEAR

TINY = {"players": 3, "deck": DECK, "rules": {"target": 8, "max_rolls": 2000}}


@pytest.fixture(autouse=True)
def smaller(monkeypatch):
    for study, most in ((defaults.TOURNAMENT, 30_000), (defaults.ROBUSTNESS, 20_000), (defaults.BALANCE, 30_000)):
        monkeypatch.setattr(study, "most", most)


def exact_edge(invader, field):
    chances = [Chain(CARDS, 8, [field] * seat + [invader] + [field] * (2 - seat)).wins[0] for seat in range(3)]
    return np.mean([wins[seat] - wins.mean() for seat, wins in enumerate(chances)])


def test_intervals_cover_the_exact_edges_wherever_their_matches_stopped():
    truth = np.array([exact_edge("greedy", "underdog"), exact_edge("underdog", "greedy")])
    runs = [dr.tournament("greedy,underdog", seed=seed, **TINY).invasions for seed in range(100)]
    assert len({games for run in runs for games in run["games"]}) > 2
    assert np.mean([((run["edge_low"] <= truth) & (truth <= run["edge_high"])).all() for run in runs]) >= FLOOR


def test_a_clear_result_stops_early_and_a_close_one_plays_all_its_games():
    twin = dr.Bot("twin", steal=lambda table, victim, card: card.points, explode=lambda table, v: table.score[v])
    invasions = dr.tournament(["greedy", twin, "underdog"], seed=1).invasions
    is_close = (invasions["invader"] != "underdog") & (invasions["field"] != "underdog")
    close, clear = invasions[is_close], invasions[~is_close]
    assert (close["games"] >= 30_000).all()
    assert (close["edge_low"] < 0).all()
    assert (clear["games"] < 10_000).all()
    assert ((clear["edge_high"] - clear["edge"]) <= CLEAR * clear["edge"].abs()).all()
    assert (dr.tournament("greedy,underdog", 30_000, seed=1).invasions["games"] >= 30_000).all()


@pytest.mark.parametrize(
    ("study", "chunks"),
    [
        (partial(dr.tournament, "greedy,revenge,random"), 1),
        (partial(dr.tournament, "greedy,revenge,random"), 9),
        (partial(dr.balance, players=2, rules={"target": 40}), 1000),
        (partial(dr.robustness, "greedy,random", decks=30), 150),
    ],
)
def test_a_seed_fixes_the_result_on_any_threads_and_after_a_stop(study, chunks, monkeypatch):
    plain, left = Engine._drain, iter(range(chunks))
    expected = study(seed=1, threads=1)

    def count_down():
        if next(left, None) is None:
            raise KeyboardInterrupt

    def drain(self, *arguments):
        self.after_chunk = count_down
        plain(self, *arguments)

    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(Engine, "_drain", drain)
        study(seed=1, threads=3, out="run", plots=False)
    assert str(dr.resume("run", plots=False)) == str(expected)


@pytest.mark.parametrize("bots", ["greedy,leader-hunter", "greedy,random"])
def test_robustness_stops_early_with_the_verdicts_and_means_of_a_long_run(bots):
    ours, plain = dr.robustness(bots, decks=30, seed=1), dr.robustness(bots, 60_000, decks=30, seed=1, cancel_luck=True)
    assert ours.games < 120 * 20_000 / 2
    assert ours.decks.groupby("deck")["games"].nunique().max() == 1
    decided = ours.decks["verdict"] != "too close"
    assert decided.any()
    assert ours.decks["verdict"][decided].equals(plain.decks["verdict"][decided])
    assert plain.decks["gap"].between(ours.decks["gap_low"], ours.decks["gap_high"]).all()
    assert plain.verdicts["mean_gap"].between(ours.verdicts["mean_gap_low"], ours.verdicts["mean_gap_high"]).all()
    ours_by, truth = (study.drivers.set_index("feature").sort_index() for study in (ours, plain))
    assert truth["effect"].between(ours_by["effect_low"], ours_by["effect_high"]).all()
    assert "stopped once it was precise enough" in str(ours)
    assert "stopped once it was precise enough" not in str(plain)


def test_one_weak_way_does_not_settle_a_cross_whose_best_two_are_close():
    close, clear = (dr.tournament(steal=ways, seed=5) for ways in ("greedy,leader-hunter,random", "greedy,random"))
    assert (close.pairings["games"] >= 30_000).all()
    assert "share first place, too close to call" in close.finding
    assert (clear.pairings["games"] < 30_000).all()
    assert "greedy+greedy did best" in clear.finding


def test_balance_stops_early_and_what_it_stopped_on_covers_a_long_run(monkeypatch):
    monkeypatch.setattr(defaults.BALANCE, "most", 100_000)
    game = {"players": [2, 3], "rules": {"target": 40}}  # at two seats, the decks without a symbol stop first
    full = dr.balance(games=200_000, seed=0, **game)
    runs = [dr.balance(seed=seed, **game) for seed in range(1, 9)]
    assert max(run.games for run in runs) < 0.4 * full.games
    for table in ("summary", "symbols"):
        covered = [
            full.tables[table][name].between(run.tables[table][f"{name}_low"], run.tables[table][f"{name}_high"])
            for run in runs
            for name in ("seat_gap", "skill", "mean_rolls", "comebacks", "missed_rolls")
        ]
        for size in game["players"]:
            assert np.array(covered)[:, full.tables[table]["players"] == size].mean() >= FLOOR


def test_kept_picks_of_a_network_change_no_game(monkeypatch):
    games = [
        {"bots": "greedy,master,master"},
        {"bots": "random,master,master"},
        {"bots": "greedy,champion,champion"},
        {"bots": "greedy,master,master", "rules": {"target": 90}},
        {"bots": "greedy,master,master", "deck": "face-value"},
    ]
    answers.TABLE[:] = 0
    kept = [counts(dr.simulate(games=3000, seed=1, **game)) for game in games * 2]
    assert answers.TABLE.any()
    monkeypatch.setattr(answers, "key_of", lambda bot, match: 0)
    assert kept == [counts(dr.simulate(games=3000, seed=1, **game)) for game in games] * 2
