"""Studies that play until their answers are clear."""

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


@pytest.mark.parametrize("chunks", [1, 9])
def test_a_seed_fixes_the_result_on_any_threads_and_after_a_stop(chunks, monkeypatch):
    bots, plain, left = "greedy,revenge,random", Engine._drain, iter(range(chunks))
    expected = dr.tournament(bots, seed=1, threads=1)

    def count_down():
        if next(left, None) is None:
            raise KeyboardInterrupt

    def drain(self, *arguments):
        self.after_chunk = count_down
        plain(self, *arguments)

    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(Engine, "_drain", drain)
        dr.tournament(bots, seed=1, threads=3, out="run", plots=False)
    assert str(dr.resume("run", plots=False)) == str(expected)


@pytest.mark.parametrize("bots", ["greedy,leader-hunter", "greedy,random"])
def test_robustness_is_as_precise_as_with_plain_counts_even_where_its_gaps_are_clear(bots):
    ours, plain = (dr.robustness(bots, games, decks=30, seed=1) for games in (None, 20_000))
    widths = [study.decks["gap_high"] - study.decks["gap_low"] for study in (ours, plain)]
    assert ours.games < plain.games / 2
    assert ours.decks.groupby("deck")["games"].nunique().max() == 1
    assert (widths[0] < 1.1 * widths[1]).all()
    assert ((ours.decks["gap"] - plain.decks["gap"]).abs() < (widths[0] + widths[1]) / 2).all()
    assert "stopped once it was precise enough" in str(ours)
    assert "stopped once it was precise enough" not in str(plain)


def test_one_weak_way_does_not_settle_a_cross_whose_best_two_are_close():
    close, clear = (dr.tournament(steal=ways, seed=5) for ways in ("greedy,leader-hunter,random", "greedy,random"))
    assert (close.pairings["games"] >= 30_000).all()
    assert "share first place, too close to call" in close.finding
    assert (clear.pairings["games"] < 30_000).all()
    assert "greedy+greedy did best" in clear.finding


def test_balance_plays_whole_decks_in_full_and_its_changes_agree_with_a_full_run():
    ours, full = (dr.balance(games=games, players=3, seed=1) for games in (None, 30_000))
    assert ours.games < full.games
    assert ours.summary.equals(full.summary)
    for name in ("skill", "mean_rolls", "missed_rolls"):
        assert full.symbols[name].between(ours.symbols[f"{name}_low"], ours.symbols[f"{name}_high"]).all()


def test_the_changes_that_balance_stopped_on_cover_those_of_a_long_run(monkeypatch):
    monkeypatch.setattr(defaults.BALANCE, "most", 10_000)
    game = {"players": 3, "rules": {"target": 40}}
    truth = dr.balance(games=200_000, seed=0, **game).symbols
    runs = [dr.balance(seed=seed, **game).symbols for seed in range(1, 13)]
    names = ("seat_gap", "skill", "mean_rolls", "comebacks", "missed_rolls")
    covered = [truth[name].between(run[f"{name}_low"], run[f"{name}_high"]) for run in runs for name in names]
    assert np.mean(covered) >= FLOOR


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
