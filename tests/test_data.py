"""Getting data out: decisions, the environment, tidy frames and plots."""

import json
import math
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import deck_of
from pettingzoo.test import api_test, seed_test

import dosrollos_sim as dr
from dosrollos_sim.bots.compile.chooser import compile_chooser
from dosrollos_sim.bots.finding import gather
from dosrollos_sim.engine.backends.chunks import LOG_BYTES
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.runner import Engine, Job
from dosrollos_sim.engine.work import Games
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.watchers.options_log import OPTIONS_LOG
from dosrollos_sim.report.charts import label

HOUSE = {"row_size": 4, "equal_turns": True, "head_start": "0,2"}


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
        assert position.scores == [last[f"score_{seat}"] for seat in (1, 2, 3)] and position.roller == last["seat"]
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


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "arguments", [{}, {"players": 3, "rules": HOUSE, "bots": {1: "greedy", 3: "random"}}], ids=["agents", "bots"]
)
def test_the_environment_passes_pettingzoos_own_tests(arguments):
    api_test(dr.env(**arguments), 200)
    seed_test(lambda: dr.env(**arguments), 100)


def test_an_agent_that_plays_as_a_bot_would_plays_the_same_games():
    bot = dr.Bot(
        "last",
        steal=lambda table, victim, card: table.deck.index(card) + victim / 10,
        explode=lambda t, v: (v - t.me) % 3,
    )
    deck = dr.Deck(
        tuple(dr.Card(2 + n % 11, n, bolt=n % 3 == 0, explosiva=n % 11 == 10) for n in range(33)), "all different"
    )
    games = dr.simulate([bot, "greedy", bot], 25, seating="fixed", deck=deck, seed=7, backend="python").per_game()
    env = dr.env(3, deck=deck, bots={2: "greedy"})
    for game, winner in games["winner_seat"].items():
        env.reset(seed=7 if game == 1 else None)
        rewards = {}
        for agent in env.agent_iter():
            seen, rewards[agent], ended, cut, _ = env.last()
            env.step(None if ended or cut else np.flatnonzero(seen["action_mask"])[-1])
        assert rewards == {"seat_1": winner == 1, "seat_3": winner == 3}
    env.reset(seed=1)
    with pytest.raises(dr.InputError, match="not legal"):
        env.step(np.flatnonzero(env.last()[0]["action_mask"] == 0)[0])
    env.step(np.flatnonzero(env.last()[0]["action_mask"])[:1])  # as a network gives it, in an array
    with pytest.raises(dr.InputError, match="call reset"):
        dr.env().step(0)


def test_a_result_has_its_gaps_and_all_that_its_json_holds(result):
    rates = result.win_rates["win_rate"]
    assert list(result.gaps["gap"]) == pytest.approx(
        list(rates[result.gaps["bot"]].to_numpy() - rates[result.gaps["other"]].to_numpy())
    )
    assert len(result.gaps) == 3 and (result.gaps["gap"] >= 0).all()
    assert [key for key in json.loads(result.to_json()) if not hasattr(result, key)] == ["checksum"]


def test_tidy_frames_concatenate(result):
    others = [
        dr.simulate(games=60, deck="face-value", rules=HOUSE, seed=2),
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
    assert clear.games < 11_000 and "greedy is ahead" in clear.finding
    assert "are within 0.3 percentage points" in alike.finding
    assert "NOT decided" in str(dr.simulate(games=60, until_decided=True, seed=1))
    assert (
        dr.simulate(until_decided=True, seed=1, threads=1).games
        == dr.simulate(until_decided=True, seed=1, threads=3).games
    )


def test_a_replay_splits_its_game_into_luck_and_skill():
    game = dr.replay(3, bots="underdog,master", seed=1)
    assert game.chances.sum(axis=1).between(0.99, 1.0001).all() and game.chances.iloc[-1].idxmax() == game.winner
    assert list(game.luck.iloc[:, :-1].sum(axis=1)) == pytest.approx(list(game.luck["result"]))
    worst = game.costs.assign(bot=[game.bots[seat - 1] for seat in game.costs["seat"]]).groupby("bot")["cost"].max()
    assert worst["underdog"] > 0.01 > 0.002 > worst["master"] >= 0


def test_plots_follow_matplotlibs_habits(result):
    figure = result.plot_seats()
    assert plt.gcf() is figure
    plt.savefig("seats.png")
    assert plt.imread("seats.png")[..., :3].std() > 0.05
    _, (left, right) = plt.subplots(1, 2)
    assert result.plot_win_rates(ax=left) is left and left.lines
    result.replay(1).plot(ax=right)
    assert len(right.child_axes) == 2 and len(plt.get_fignums()) == 2


def test_plots_are_legible_in_a_dark_style_and_many_series_stay_distinct():
    study = dr.experiment(
        {
            "games": 16,
            "measures": "mean_rolls",
            "grid": {
                "bots": "greedy",
                "players": range(2, 7),
                "rules": {"rolls_per_turn": [1, 2, 3, 4], "target": range(10, 70, 10)},
            },
        }
    )
    with plt.style.context("dark_background"):
        figure = study.plot()
    lines = [bars.lines[0] for bars in figure.axes[0].containers]
    assert len({(line.get_color(), line.get_marker(), line.get_linestyle()) for line in lines}) == len(lines) == 20
    assert all(min(plt.matplotlib.colors.to_rgb(text.get_color())) > 0.6 for text in figure.texts)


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


def test_users_text_stays_text_in_pages_files_and_plots():
    family = "👨\u200d👩\u200d👧"
    position = dr.Position(held={"A\x1b[2J": [3], family: [7]}, row=[4, 5, 6], rules={"max_rolls": 60})
    odds = dr.odds(position, bots="greedy", rollouts=100, seed=1, out="run", plots=False)
    for shown in (str(odds), *(Path("run", name).read_text("utf-8") for name in ("report.html", "chances.csv"))):
        assert "\x1b" not in shown and family in shown
    assert Path("run/chances.csv").read_text("utf-8").splitlines()[1].startswith("1,")
    assert '"seat": 1,' in odds.to_json() and "nobody" in odds.to_json()
    assert label("The first " + "long " * 30 + "end", 48, 1).startswith("The first") and label(
        "x " * 99 + "end"
    ).endswith("end")


def test_a_plot_finds_a_font_for_a_name_or_says_that_there_is_none(caplog):
    figure = dr.odds(dr.Position(held={"小明": [], "Ana": []}), bots="greedy", rollouts=10).plot()
    with warnings.catch_warnings(record=True, action="always") as caught:
        figure.savefig("plot.png")
    assert any("missing from" in str(warning.message) for warning in caught) == ("no font here has it" in caplog.text)


def test_plots_saved_from_several_threads_leave_warnings_on():
    result, before = dr.simulate(games=6), list(warnings.filters)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: result.save(f"run-{n}"), range(3)))
    assert warnings.filters == before


def test_compiled_code_names_the_c_functions_that_it_calls():
    """On Windows, that is what has numba supply them."""
    bot = dr.Bot("soft", steal=lambda table, victim, card: math.exp(card.points), explode=lambda table, victim: 0)
    assert "exp" in compile_chooser(gather([bot])[0], 64).needs
