import json
import logging
import shutil
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from exact import Chain
from helpers import EDITION, counts, deck_of

import dosrollos_sim as dr
from dosrollos_sim.bots.bot import TrainedFor
from dosrollos_sim.bots.weights import NETWORK_1, NETWORK_2, network_of, weights_json
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.learning import champion, master, training
from dosrollos_sim.learning.gradients import chances, first_weights, loss_and_gradient

SHORT = {"rules": {"target": 30}, "players": 3, "seed": 1, "plots": False}


@pytest.mark.parametrize("network", [NETWORK_1, NETWORK_2])
def test_the_gradient_is_the_slope_of_the_loss(network):
    random = np.random.default_rng(1)
    weights, states = first_weights(network, random).astype(float), random.normal(size=(7, 3, network.sizes[0]))
    network.layers(weights)[-1][0] = 0.5  # a low bias, so that nobody's chance counts
    targets = random.dirichlet(np.ones(4), 7)[:, :3]
    gradient = loss_and_gradient(weights, states, targets)[1]
    for n in [*random.choice(len(weights), 150), *range(-33, 0)]:
        step = 1e-6 * np.eye(1, len(weights), n % len(weights))[0]
        up, down = (loss_and_gradient(weights + sign * step, states, targets)[0] for sign in (1, -1))
        assert gradient[n] == pytest.approx((up - down) / 2e-6, abs=1e-6)
    assert np.count_nonzero(gradient) > 0.8 * len(gradient)


@pytest.mark.parametrize(
    ("bot", "scores"),
    [
        ("master", lambda weights, seats: [NETWORK_1(weights, tuple(seat)) for seat in seats]),
        ("champion", lambda weights, seats: NETWORK_2(weights, tuple(seats.T), len(seats))[: len(seats)]),
    ],
)
def test_training_and_the_bot_work_out_the_same_chances(bot, scores):
    weights = dr.load_bot(bot).params["weights"]
    states = np.random.default_rng(1).normal(size=(1, 4, network_of(weights).sizes[0])).astype("f4")
    strengths = np.exp(scores(weights, states[0]))
    assert chances(weights, states)[0] == pytest.approx(strengths / (1 + strengths.sum()), rel=1e-4)


@pytest.mark.parametrize(("bot", "deck"), [("master", "action-heavy"), ("champion", "stand-in"), ("champion", EDITION)])
def test_a_network_rates_alike_compiled_and_uncompiled(bot, deck):
    game = dr.replay(2, bots=bot, seed=1, deck=deck)
    assert len(game.choices)
    assert game.choices.equals(dr.replay(2, bots=bot, seed=1, deck=deck, backend="python").choices)


def test_champion_knows_only_what_a_position_tells():
    """A late refill is where a move that is tried out could turn up the next card.

    A steal that is still to come takes any copy of the biggest card, and a position does not tell copies apart.
    """
    result = dr.simulate("champion", 12, deck=EDITION, rules={"refill_before_actions": False}, seed=1)
    choices = result.decisions().query("steals_left == 0").groupby(["game", "choice"])["rating"].max()
    asked = [dr.ask("champion", result.position(*choice))["rating"].max() for choice in choices.index]
    assert len(asked) > 30
    assert asked == pytest.approx(list(choices), abs=1e-6)


def test_master_stays_as_it_is():
    assert dr.simulate("master,greedy", 600, seed=1).win_rates["wins"].tolist() == [304, 296]


@pytest.mark.parametrize("deck", ["action-heavy", EDITION])
def test_champion_beats_a_table_of_master(deck):
    match = dr.simulate(["champion", *["master"] * 3], 6e4, deck=deck, seed=1, cancel_luck=True)
    assert match.gaps["bot"][0] == "champion"
    assert match.gaps["gap_low"][0] > 0


def test_master_beats_greedy_by_more_than_the_expert_does():
    master, expert = (
        dr.simulate([bot, "greedy", "greedy", "greedy"], 4e5, deck="action-heavy", seed=1).win_rates.loc[bot]
        for bot in ("master", "expert")
    )
    assert master["ci_low"] > expert["ci_high"] > expert["ci_low"] > 0.25


@pytest.mark.parametrize("lesson", [master.lesson, champion.lesson])
def test_the_lessons_vary_and_can_be_played(lesson):
    lessons = [lesson(1, part) for part in range(64)]
    assert {one.players for one in lessons} == set(range(2, 9))
    assert len({one.deck for one in lessons}) > 40
    assert all(dr.simulate("greedy", 1, deck=one.deck, rules=one.rules, players=one.players).games for one in lessons)


def test_a_solve_repeats_resumes_and_travels(monkeypatch, caplog):
    monkeypatch.setattr("dosrollos_sim.studies.solve.solving._PART_ROWS", 2000)
    whole = dr.solve(games=3000, threads=1, **SHORT)
    plain, rounds = training._learn, []

    def interrupted(*arguments):
        rounds.append(plain(*arguments))
        if len(rounds) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_learn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        dr.solve(games=3000, threads=2, out="run", **SHORT)
    resumed = dr.resume("run")
    assert np.array_equal(resumed.bot.params["weights"], whole.bot.params["weights"])
    assert not np.array_equal(whole.bot.params["weights"], dr.load_bot("champion").params["weights"])
    assert resumed.curve.equals(whole.curve)
    assert len(whole.curve) > 5
    assert "master" in whole.finding
    Path("sent").mkdir()
    shutil.move("run/weights.json", "sent")
    game = {"rules": {"target": 30}, "players": 3, "seed": 2}
    with caplog.at_level(logging.INFO, "dosrollos_sim"):
        caplog.clear()
        assert counts(dr.simulate("sent,greedy", 30, **game)) == counts(
            dr.simulate([whole.bot, "greedy"], 30, backend="python", **game)
        )
        assert not caplog.messages
        elsewhere = dr.simulate("sent,greedy", 6, deck="face-value", out="match", plots=False)
    (warning,) = caplog.messages
    assert "the deck stand-in" in warning
    assert "target=30" in warning
    assert "3 players" in warning
    assert warning in str(elsewhere)
    assert dr.load("match").replay(1).bots[0] == "sent"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format_version": 3}, "later dosrollos-sim"),
        ({"weights": [1.0]}, "needs 2,113 weights"),
        ({"reply": "no"}, "damaged"),
    ],
)
def test_damaged_weights_are_refused(change, words):
    Path("bot").mkdir()
    stored = {"format_version": 1, "trained_for": None, "reply": False, "weights": [0.0] * NETWORK_1.length}
    Path("bot/weights.json").write_text(json.dumps(stored | change))
    with pytest.raises(dr.InputError, match=words):
        dr.load_bot("bot")


def test_a_reply_on_a_tiny_deck_learns_the_exact_chances_and_moves():
    deck, target = deck_of("2:4 ojos", "5:3 bolt", "6:2 hand", "7:5", "8:9 stack bolt", "12:1 explosiva bolt"), 8
    game = {"deck": deck, "players": 3, "rules": {"target": target, "max_rolls": 300}}
    bot = dr.solve(against="random", games=250_000, seed=1, **game).bot
    cards, solved = sorted(deck.cards), Chain(sorted(deck.cards), target, ("best", "random", "random"))
    result = dr.simulate([bot, "random", "random"], 1500, seating="fixed", seed=2, **game)
    picked = (
        result.decisions()
        .query("seat == 1")
        .groupby(["game", "choice"])
        .filter(lambda options: len(options) > 1)
        .query("picked")
    )
    errors, losses = [], []
    for row in picked.head(250).itertuples():
        options = solved.options(solved.state_of(cards, result.position(row.game, row.choice)))
        exact = {
            (victim + 1, 0 if card is None else cards[card].points): solved.win_chance(after, 0)
            for (victim, card), (_, after) in options.items()
        }
        errors.append(abs(row.rating - exact[row.victim, row.points]))
        losses.append(max(exact.values()) - exact[row.victim, row.points])
    assert len(errors) > 100
    assert np.mean(errors) < 0.02
    assert np.mean(losses) < 0.004


def test_a_reply_to_master_is_told_apart_from_master():
    reply = dr.solve(against="master", games=64, seed=1)
    assert reply.check["field"].tolist() == ["master", "expert", "greedy"]
    assert reply.habits["choices"].iloc[0] > 0


@pytest.mark.parametrize("against", [None, "random"])
def test_the_regret_on_a_solves_page_is_that_of_one_seat(against):
    solution = dr.solve(games=200, against=against, **SHORT)
    bot, (_, shown) = against or solution.bot, next(solution.regret.iterrows())
    sizes = {"games": int(shown["games"]), "rollouts": int(shown["rollouts"]), "seed": hashed("exam", 1)}
    alone = dr.regret(bot, bot, **SHORT | sizes).mistakes.iloc[0]
    assert (shown["regret"], shown["regret_high"]) == pytest.approx((alone["regret"], alone["regret_high"]))
    assert against is None or shown["regret"] > 0


def test_a_move_that_wins_the_game_shows_no_habit():
    deck = deck_of(*["7:5 bolt"] * 10, *["8:6"] * 10, *["6:7"] * 10)  # whoever steals has won a bolt, and then has 10
    choices = [dr.solve(deck, rules={"target": target}, games=64, seed=1).habits["choices"][0] for target in (10, 40)]
    assert choices[0] == 0 < choices[1]


def test_in_a_duel_master_takes_the_biggest_card():
    options = dr.simulate("master", 200, players=2, seed=1).decisions().query("action == 'steal'")
    most = options.groupby(["game", "choice"])["points"].transform("max")
    assert (options["points"] == most)[options["picked"]].all()


def test_a_solve_that_is_worse_than_master_says_so_and_its_check_is_that_of_whole_games(monkeypatch):
    monkeypatch.setattr("dosrollos_sim.studies.solve.solving._first_weights", lambda bot: -bot.params["weights"])
    solved = dr.solve("action-heavy", games=64, seed=1)
    assert solved.finding.startswith("It plays worse than master among expert, greedy and master, so use master")
    new, old = (
        dr.simulate([bot, *["greedy"] * 3], 4e4, deck="action-heavy", seed=2).win_rates["win_rate"].iloc[0]
        for bot in (solved.bot, "master")
    )
    assert solved.check["gain_low"][1] < new - old < solved.check["gain_high"][1]


def test_a_solves_damaged_state_is_refused_and_its_weights_come_back(monkeypatch, caplog):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("dosrollos_sim.studies.solve.exams.Exams.check", mock.Mock(side_effect=KeyboardInterrupt))
        dr.solve(games=64, out="run", **SHORT)
    whole = Path("run/checkpoint.json").read_text()
    for field, value, checksum in [("mean", 0.5, {}), ("square", -1.0, {"learnt_checksum": None})]:
        stored = json.loads(whole) | checksum
        stored["training"][field][3] = value
        Path("run/checkpoint.json").write_text(json.dumps(stored))
        with pytest.raises(dr.InputError, match="damaged"):
            dr.resume("run")
    Path("run/checkpoint.json").write_text(whole)
    dr.resume("run", plots=False)
    weights = Path("run/weights.json").read_bytes()
    Path("run/weights.json").unlink()
    dr.resume("run")
    assert Path("run/weights.json").read_bytes() == weights


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file whose name is not valid text")
def test_a_deck_whose_name_is_not_text_can_be_solved():
    Path(name := "ni\udcf1o.csv").write_text("number,points,symbols,count\n7,9,bolt,20\n8,5,,20")
    dr.solve(name, games=16, out="run", **SHORT)
    assert dr.load("run").bot.params["reply"] is False


def test_shared_weights_hold_no_path_of_their_owner():
    dr.read_deck().to_frame().to_csv("box.csv", index=False)
    text = weights_json(dr.load_bot("master").params["weights"], False, TrainedFor(dr.read_deck("box.csv"), Rules(), 4))
    assert Path.cwd().name.encode() not in text
