"""Decisions as data."""

import numpy as np
import pandas as pd
import pytest
from helpers import deck_of

import dosrollos_sim as dr
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends.chunks import LOG_BYTES
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.runner import Engine, Job
from dosrollos_sim.engine.work import Games
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.watchers.options_log import OPTIONS_LOG


@pytest.fixture(scope="module")
def result():
    return dr.simulate("revenge,greedy,random", 2400, rules={"max_rolls": 150}, seed=1)


def test_decisions_are_those_of_the_replays(result):
    options, games = result.decisions(), result.per_game()
    assert options["picked"].sum() == games["steals"].sum() + games["explosions"].sum()
    assert (
        options["winner_seat"].fillna(0).to_numpy() == games["winner_seat"].fillna(0)[options["game"]].to_numpy()
    ).all()
    for game in (1, 2, 1777, 2400):
        columns, mine = (
            ["choice", "roll", "seat", "victim", "number", "points", "rating"],
            options.query(f"game == {game}"),
        )
        told = result.replay(game).choices.fillna({"number": 0, "points": 0})
        assert set(mine[columns].itertuples(index=False)) == set(told[columns].itertuples(index=False))
        last = mine.query("picked").iloc[-1]
        position = result.position(game, last["choice"])
        assert position.scores == [last[f"score_{seat}"] for seat in (1, 2, 3)]
        assert position.roller == last["seat"]
        assert [card.points for card in position.row] == [last[f"row_{place}_points"] for place in (1, 2, 3)]
        assert last["bot"] == result.replay(game).bots[last["seat"] - 1]


def test_decisions_stream_to_files_and_are_the_same_uncompiled(result):
    options = result.decisions(1100)
    result.save_decisions("options.csv", 1100)
    result.save_decisions("options.parquet", 1100)
    pd.testing.assert_frame_equal(pd.read_parquet("options.parquet"), options)
    numbers = options.select_dtypes("number").columns
    assert np.array_equal(pd.read_csv("options.csv")[numbers], options[numbers].astype(float), equal_nan=True)
    plain = dr.simulate("revenge,greedy,random", 12, rules={"max_rolls": 150}, seed=1, backend="python")
    pd.testing.assert_frame_equal(plain.decisions(), options.query("game <= 12"))
    assert dr.simulate(games=6, rules={"max_rolls": 1}, seed=1).decisions().columns[0] == "game"


def test_a_chunk_of_decisions_is_sized_by_what_it_writes():
    endless = deck_of(*["7:0 bolt stack"] * 6, *["6:10"] * 10, *["8:10"] * 10)
    match = make_match(gather(["greedy"] * 4), endless, Rules(target=200, max_rolls=1000), 1, "fixed", OPTIONS_LOG)
    sizes = []
    with Engine() as engine:
        engine.run([Job(Games(match), 200, on_chunk=lambda _, chunk: sizes.append(chunk.log.nbytes))])
    assert max(sizes) <= LOG_BYTES < sum(sizes) / 3


def test_decisions_in_a_csv_file_are_those_of_the_frame():
    bot = dr.Bot('a "b", c', steal=lambda table, victim, card: card.points / 7, explode=lambda table, victim: 0)
    result = dr.simulate([bot, "greedy"], 12, seed=1, rules={"max_rolls": 100}, backend="python")
    result.save_decisions("options.csv")
    frame = result.decisions().astype({"bot": str, "action": str, "winner_seat": float})
    pd.testing.assert_frame_equal(pd.read_csv("options.csv"), frame, check_dtype=False)
