"""Getting data out: decisions, the environment, tidy frames and plots."""

import json

import pandas as pd
import pytest

import dosrollos_sim as dr


@pytest.fixture(scope="module")
def result():
    return dr.simulate("revenge,greedy,random", 2400, rules={"max_rolls": 150}, seed=1)


def test_a_result_has_its_gaps_and_all_that_its_json_holds(result):
    rates = result.win_rates["win_rate"]
    assert list(result.gaps["gap"]) == pytest.approx(
        list(rates[result.gaps["bot"]].to_numpy() - rates[result.gaps["other"]].to_numpy())
    )
    assert len(result.gaps) == 3
    assert (result.gaps["gap"] >= 0).all()
    assert [key for key in json.loads(result.to_json()) if not hasattr(result, key)] == ["checksum"]


def test_tidy_frames_concatenate(result):
    others = [
        dr.simulate(
            games=60, deck="face-value", rules={"row_size": 4, "equal_turns": True, "head_start": "0,2"}, seed=2
        ),
        dr.tournament("greedy,random", 6, players=[2, 3], targets={2: 50}, seed=3),
    ]
    frame = pd.concat([study.tidy() for study in (result, *others)])
    assert frame[["deck", "rules", "players", "seed"]].drop_duplicates().to_numpy().tolist() == [
        ["stand-in", "max_rolls=150", 3, 1],
        ["face-value", "row_size=4, equal_turns=true, head_start=0,2", 4, 2],
        ["stand-in", "target=50", 2, 3],
        ["stand-in", "default", 3, 3],
    ]


def test_until_decided_stops_when_it_knows():
    clear, alike = (
        dr.simulate("greedy,random", until_decided=True, seed=1),
        dr.simulate("greedy,revenge:grudge=0.1", until_decided=0.3, seed=1),
    )
    assert clear.games < 11_000
    assert "greedy is ahead" in clear.finding
    assert "are within 0.3 percentage points" in alike.finding
    assert "NOT decided" in str(dr.simulate(games=60, until_decided=True, seed=1))
    assert (
        dr.simulate(until_decided=True, seed=1, threads=1).games
        == dr.simulate(until_decided=True, seed=1, threads=3).games
    )


def test_a_replay_splits_its_game_into_luck_and_skill():
    game = dr.replay(3, bots="underdog,master", seed=1)
    assert game.chances.sum(axis=1).between(0.99, 1.0001).all()
    assert game.chances.iloc[-1].idxmax() == game.winner
    assert list(game.luck.iloc[:, :-1].sum(axis=1)) == pytest.approx(list(game.luck["result"]))
    worst = game.costs.assign(bot=[game.bots[seat - 1] for seat in game.costs["seat"]]).groupby("bot")["cost"].max()
    assert worst["underdog"] > 0.01 > 0.002 > worst["master"] >= 0
