"""Events, and users' measures of them, against the run's own tallies and the shipped measures."""

from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from helpers import EDITION, FLOOR, coverage, deck_of, dosrollos, write_bot

import dosrollos_sim as dr
from dosrollos_sim.analysis import own_measures
from dosrollos_sim.analysis.measures import Context
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.kernel.dice import each_roll
from dosrollos_sim.kernel.streams import stream_keys, word_at
from dosrollos_sim.studies.match.event_rows import Calibration

GAMES = {
    "the stand-in": {},
    "an edition": {"deck": EDITION, "players": 3},
    "house rules": {"deck": "action-heavy", "rules": {"equal_turns": True, "head_start": [0, 9], "row_size": 4}},
    "unfinished": {"rules": {"max_rolls": 40, "refill_before_actions": False}},
}


@cache
def result(name="the stand-in", games=600):
    return dr.simulate("greedy,random", games, seed=1, **GAMES[name])


def steals(events):
    return (events["event"] == "steal").groupby(events["game"]).sum()


@pytest.mark.parametrize("name", GAMES)
def test_the_events_explain_every_score_roll_and_count(name):
    run = result(name)
    events, games = run.events(misses=True), run.per_game()
    scores, last = events.filter(regex=r"^score_\d"), events.groupby("game").tail(1).set_index("game")
    assert (
        last[[*scores, "winner_seat"]]
        .astype(float)
        .equals(games[[*scores, "winner_seat"]].astype(float).set_axis(last.index))
    )
    assert (
        list(last["roll"]) == list(games["rolls"]) == list(events[events["roll"] > 0].groupby("game")["roll"].nunique())
    )
    assert list(steals(events)) == list(games["steals"])
    changes = scores.groupby(events["game"]).diff().fillna(0)
    for seat in range(1, run.players + 1):
        gains, loses = (events[column].fillna(0) == seat for column in ("receiver", "victim"))
        assert (changes[f"score_{seat}"] == events["points"] * gains - events["points"] * loses).all()
    seated = games.filter(like="bot_").to_numpy()
    assert (seated[events["game"] - 1, events["seat"] - 1] == events["bot"]).all()
    assert events[events["event"] != "miss"].reset_index(drop=True).equals(run.events())


def test_the_dice_are_those_of_the_deal_and_a_miss_is_one():
    events = result().events(12, misses=True)
    for (_, deal), game in events.groupby(["game", "deal"]):
        rolls = game[game["roll"] > 0].drop_duplicates("roll")
        dice = each_roll(word_at(stream_keys(1)[0], deal - 1))
        assert list(zip(rolls["die_1"], rolls["die_2"], strict=True)) == [next(dice) for _ in range(len(rolls))]
        row = []
        for event in game.itertuples():
            if event.event == "miss":
                assert event.die_1 + event.die_2 not in row
                assert event.seat == (event.roll - 1) // 2 % 4 + 1
            elif event.event == "up":
                row.append(event.number)
            elif event.event == "win":
                row.remove(event.number)


def test_every_kind_of_bot_and_back_end_gives_the_same_events():
    slow = write_bot("slow.py", "return card.points, 'text does not compile'")
    model = dr.Bot(
        "model", rate=lambda options: options["points"].where(options["action"] == "steal", options["victim_score"])
    )
    expected = result().events(24, misses=True).drop(columns="bot")
    for bot, backend in [(slow, "cpu"), (model, "cpu"), ("greedy", "python")]:
        run = dr.simulate([bot, "random"], 24, seed=1, backend=backend)
        assert run.events(misses=True).drop(columns="bot").equals(expected)


def test_the_command_streams_them():
    result().save("run", plots=False)
    for file, read in (("events.csv", pd.read_csv), ("events.parquet", pd.read_parquet)):
        assert dosrollos("events", "run", file, "--games", 50, "--misses").returncode == 0
        written, expected = read(file), result().events(50, misses=True)
        assert (
            written.astype(str)
            .replace(r"\.0$|<NA>|nan", "", regex=True)
            .fillna("")
            .equals(expected.astype(str).replace(r"<NA>|nan", "", regex=True).fillna(""))
        )


@pytest.mark.parametrize(("bots", "players"), [("greedy", 4), ("expert", 2), ("greedy,leader-hunter", 6)])
def test_the_chances_come_true_among_careful_players(bots, players, caplog):
    events = dr.simulate(bots, 40_000, players=players, seed=2, seating="fixed").events(chances=True)
    chances = events.filter(like="chance_").to_numpy()
    won = events["winner_seat"].to_numpy(int)[:, np.newaxis] == np.arange(1, players + 1)
    bands = pd.DataFrame({"said": chances.ravel(), "won": won.ravel()}).groupby(
        (5 * chances.ravel()).clip(max=4.5) // 1
    )
    assert (bands["said"].mean() - bands["won"].mean()).abs().max() < 0.025
    assert not caplog.messages


def test_the_chances_are_a_replays_and_a_warning_says_where_they_are_off(caplog):
    events, replay = result().events(1, misses=True, chances=True), result().replay(1)
    by_roll = events.drop_duplicates("roll").filter(like="chance_")
    assert by_roll.to_numpy() == pytest.approx(replay.chances.to_numpy(), abs=1e-4)
    events = result(games=6000).events(chances=True)
    calibration = Calibration()
    calibration.add(events.assign(winner_seat=events["winner_seat"].where(events["game"] % 2 == 0, 1)))
    assert calibration.doubt().startswith("The chances are off in these games")


def lead_changes(events):
    """Follows the leader from one roll's end to the next."""
    ends = events.groupby(["game", "roll"]).tail(1)
    counts = {}
    for game, rows in ends.groupby("game"):
        leader, changes, has_led = 0, 0, False
        for scores in rows.filter(regex=r"^score_\d").to_numpy().tolist():
            if max(scores) > scores[leader]:
                leader, changes = scores.index(max(scores)), changes + has_led
            has_led |= max(scores) > 0
        counts[game] = changes
    return pd.Series(counts)


def shipped(events):
    games = events.groupby("game")
    is_finished = games["winner_seat"].first().notna()
    return pd.DataFrame({"steals": steals(events), "mean_rolls": games["roll"].max().where(is_finished)})


def test_three_shipped_measures_written_as_functions_give_their_values():
    grid = {"bots": ["greedy,random"], "players": [2], "rules": {"max_rolls": [70, 10_000]}}
    plan = {
        "grid": grid,
        "measures": [
            "steals",
            "mean_rolls",
            "lead_changes",
            shipped,
            lambda e: lead_changes(e).where(shipped(e)["mean_rolls"].notna()),
        ],
    }
    study = dr.experiment(plan, 640, seed=1)
    rows = study.results.set_index(["measure", "max_rolls"])
    for own, name in [("own steals", "steals"), ("own mean_rolls", "mean_rolls"), ("lambda", "lead_changes")]:
        for column in ("value", "change"):
            assert list(rows.loc[own, column]) == pytest.approx(list(rows.loc[name, column]), nan_ok=True)
        assert rows.loc[own, "change_high"].iloc[1] == pytest.approx(rows.loc[name, "change_high"].iloc[1], rel=0.1)
    assert rows.loc["own mean_rolls", "counted"].iloc[0] == round(640 * (1 - rows.loc["unfinished", "value"].iloc[0]))
    assert "own_steals" in study.plots


def test_a_measure_of_a_result_is_the_same_on_any_threads_and_covers_an_exact_value():
    def first_seat_wins(events):
        return (events.groupby("game")["winner_seat"].first() == 1) / 7

    assert result().measure(steals)["value"].item() == pytest.approx(result().mean_steals)
    assert result().measure(first_seat_wins, threads=1).equals(result().measure(first_seat_wins, threads=2))
    # The two games of a deal are one game, so an interval that took them for independent would be far too narrow.
    deck = deck_of("7:100", "7:100", "7:100")
    runs = (dr.simulate("greedy,random", 400, players=2, deck=deck, seed=seed) for seed in range(40))
    estimates = [run.measure(first_seat_wins).iloc[0, :3] for run in runs]
    assert coverage(estimates, 36 / 61 / 7) >= FLOOR


def test_games_that_pandas_turns_into_nan_are_not_dropped_unnoticed(caplog):
    def both(events):
        explosions = events[events["event"] == "explode"].groupby("game").size()
        return pd.DataFrame({"booms": explosions, "rolls": events.groupby("game")["roll"].max()})

    result().measure(steals)
    assert not caplog.messages
    assert result().measure(both)["counted"]["booms"] < 600
    assert "booms counts only" in caplog.text
    finding = dr.experiment({"measures": [both], "grid": {"bots": ["greedy"]}}, 64, seed=1).finding
    assert "booms counts only" in finding
    assert "rolls counts only" not in finding


def test_sums_are_exact_for_numbers_of_any_size():
    numbers = np.array([1e30, -1e30, 3e-20, 0.1, np.nan, 0, -0.1])
    counts = own_measures.counts_of(numbers[:3]) + own_measures.counts_of(numbers[3:])
    tally, measure = Tally.of(counts, {"own": len(counts)}), own_measures.own_measure("mine", "own")
    assert measure.method.value(tally, Context(None, 0)) == pytest.approx(3e-20 / 6, rel=1e-12)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda e: e[e["event"] == "explode"].groupby("game").size(), r"left out \d+ of \d+ games.*fillna"),
        (
            lambda e: pd.crosstab(e["game"], e["event"].astype(str)),
            r"other columns.*reindex\(columns=\['.*fill_value=0",
        ),
        (lambda e: pd.crosstab(e["game"], e["event"].astype(str)).reindex(columns=["explode"]), "a fill_value"),
        (lambda e: e.groupby("game")["chance_1"].last(), "chances=True"),
        (lambda e: steals(e) - steals(e).mean(), "another number when it is handed other games"),
        (lambda e: steals(e).reset_index(drop=True), "the game's number as its index"),
        (lambda e: e["points"], "one row for each game"),
        (lambda e: steals(e).mean(), "must return a Series or a DataFrame"),
        (lambda e: 1 / steals(e), "infinite"),
        (lambda e: e.groupby("game")["bot"].first(), "must return numbers"),
        (lambda e: e["pionts"], r"failed: KeyError: 'pionts'\n.*test_events.py, line \d+"),
    ],
)
def test_a_measure_that_would_mislead_is_refused(function, words):
    with pytest.raises(dr.BotError, match=words):
        result().measure(function)


def test_a_measure_in_a_file_runs_on_dask_and_resumes_unless_it_was_edited():
    Path("plans").mkdir()
    Path("plans/mine.py").write_text("def last_card(events):\n    return events.groupby('game')['points'].last()\n")
    Path("plans/plan.toml").write_text(
        'games = 300\nseed = 1\nmeasures = ["mine.py:last_card"]\n[grid]\nbots = ["greedy"]\nplayers = [2, 3]'
    )
    whole = dr.experiment("plans/plan.toml", scheduler="local", out="whole", plots=False).results
    assert dr.load("whole").results["value"].equals(whole["value"])
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("dosrollos_sim.runs.session.Session.finish", mock.Mock(side_effect=KeyboardInterrupt))
        patch.setattr("dosrollos_sim.runs.checkpoints.SECONDS", 0)
        dr.experiment("plans/plan.toml", out="stopped", plots=False)
    source = Path("plans/mine.py").read_text()
    Path("plans/mine.py").write_text(source.replace("last()", "first()"))
    with pytest.raises(dr.InputError, match="the code of last_card has changed"):
        dr.resume("stopped")
    Path("plans/mine.py").write_text(source)
    assert dr.resume("stopped", plots=False).results.equals(whole)
