"""Any Python is a bot, and compiled it means the same."""

import re
from pathlib import Path

import pandas as pd
import pytest
from helpers import counts, write_bot

import dosrollos_sim as dr

TOP = """
import collections, dataclasses, fractions, functools, itertools, random
import numpy as np
@dataclasses.dataclass(frozen=True)
class Taste:
    lean: float = 0.1
TASTE = Taste()
@functools.cache
def halves(n):
    return 0 if n < 1 else 1 + halves(n // 2)
"""
BOTS = {
    "counter": "return collections.Counter(c.number for c in table.pile)[card.number]",
    "dataclass": "return card.points + TASTE.lean * table.score[victim]",
    "recursion": "return halves(card.points)",
    "itertools": "return max(a - b for a, b in itertools.permutations(table.score, 2)) % (1 + victim)",
    "generator": "return random.Random(table.choice_random + victim).random()",
    "fraction": "return fractions.Fraction(card.points, 1 + victim)",
    "tuple": "return (card.points, str(table.score[victim]))",
    "position": "return table.position().scores[victim]",
    "overflow": "return 3 ** table.rolls % 7 * victim",
    "set": "return len({table.score[victim], 0, card.points})",
    "argsort": "return np.argsort(np.arange(40) % 2 * table.players)[card.number + victim]",
}


@pytest.mark.parametrize("name", BOTS)
def test_any_python_plays_as_on_the_python_back_end(name, caplog):
    bots = [write_bot("mine.py", BOTS[name], top=TOP), "greedy", "random"]
    result = dr.simulate(bots, 120, seed=1)
    told = [line for line in caplog.messages if "Compiling" not in line]
    assert counts(result) == counts(dr.simulate(bots, 120, seed=1, backend="python"))
    assert len(told) <= 1
    assert all("plays as ordinary Python" in line and "mine.py, line" in line for line in told)
    assert told or name == "set"
    assert name not in ("tuple", "generator", "counter") or told[0].endswith(BOTS[name])
    assert result.replay(5).winner


def in_python():
    """Returns a bot that plays as greedy does, but cannot be compiled."""
    return write_bot("mine.py", "return fractions.Fraction(card.points)", top="import fractions")


@pytest.mark.parametrize(
    "rules", [{}, {"row_size": 4, "equal_turns": True, "head_start": "0,5"}, {"refill_before_actions": False}], ids=str
)
def test_the_kernel_that_pauses_plays_the_same_games_under_every_rule(rules):
    game = {"games": 3000, "deck": "action-heavy", "rules": rules, "seed": 2}
    assert counts(dr.simulate([in_python(), "random"], **game)) == counts(dr.simulate("greedy,random", **game))


def test_a_python_bot_plays_in_studies_and_on_several_cores():
    bot, position = in_python(), dr.Position(held=[["8 bolt"], [3, 7], [11]], row=[2, 9, 6], steals=1)
    for study in (
        lambda one: {"choices": dr.advise(position, bots=one, rollouts=300, seed=1).choices},
        lambda one: dr.balance(bot=one, games=300, players=3, seed=1).tables,
        lambda one: {"decisions": dr.simulate([one, "random"], 300, seed=1).decisions()},
        lambda one: {"rates": dr.simulate([one, "random"], 40_000, seed=1, threads=2).win_rates},
    ):
        for paused, compiled in zip(study(bot).values(), study("greedy").values(), strict=True):
            assert (
                paused.select_dtypes("number")
                .reset_index(drop=True)
                .equals(compiled.select_dtypes("number").reset_index(drop=True))
            )


def as_greedy(options):
    return options["points"].where(options["action"] == "steal", options["victim_score"])


def test_a_model_gets_the_columns_of_the_decisions_and_plays_by_them():
    model = dr.Bot("model", rate=lambda options: options.to_pickle(f"{len(options):06}.pickle") or as_greedy(options))
    for backend, games in (("python", 12), ("cpu", 2000)):
        result = dr.simulate([model, "random"], games, seed=1, backend=backend, threads=1)
        assert counts(result) == counts(dr.simulate("greedy,random", games, seed=1))
    handed = pd.read_pickle(max(Path().glob("*.pickle")))
    exported = result.decisions().query("bot == 'model'")
    assert len(handed) > 100
    assert set(exported) - set(handed) == {"rating", "picked", "winner_seat", "won"}
    assert set(handed.dtypes.astype(str)) == {"int64", "category"}
    features = [column for column in handed if column != "bot"]
    assert len(handed[features].merge(exported[features].drop_duplicates())) == len(handed)


@pytest.mark.parametrize(
    "rate",
    [
        lambda options: as_greedy(options).sort_values(),
        lambda options: pd.Series(range(1000)).rename_axis("worth").loc[as_greedy(options)],
        lambda options: as_greedy(options) * 10**12,
    ],
    ids=["reordered", "looked up", "large"],
)
def test_a_models_ratings_reach_their_own_rows(rate):
    result = dr.simulate([dr.Bot("model", rate=rate), "random"], 600, seed=1)
    assert counts(result) == counts(dr.simulate("greedy,random", 600, seed=1))


@pytest.mark.parametrize(
    ("rate", "words"),
    [
        ("options['pionts']", "KeyError"),
        ("options['points'] * 1j", "complex numbers"),
        ("[1, 2]", "a number for each row"),
        ("options['points'].where(options['roll'] < 200)", "NaN"),
    ],
)
def test_a_faulty_model_stops_the_run_at_its_line(rate, words, tmp_path):
    (tmp_path / "model.py").write_text(f"def rate(options):\n    return {rate}\n")
    with pytest.raises(dr.BotError, match=words) as error:
        dr.simulate([tmp_path / "model.py", "greedy"], 3000, seed=1)
    assert "model.py, line" in str(error.value)


@pytest.mark.parametrize(
    "rating",
    [
        "card.points // 10, -0.0 * victim, table.score[victim] > 20",
        "float('inf') if card.bolt else -0.5 * victim, np.float64(card.points)",
        "2**53 + victim % 2, card.number",
        "10**400 + victim, 0",
        "(card.points, victim) if victim else (card.points,)",
        "()",
    ],
)
def test_a_batch_of_tuples_is_ranked_as_python_sorts_each_choice(rating):
    bot = dr.load_bot(write_bot("ties.py", f"halves(1)\nreturn {rating}", "return victim % 2, 1", TOP))
    in_batches, one_by_one = (
        dr.simulate([bot, "greedy"], 60, seed=1, backend=name).decisions() for name in ("cpu", "python")
    )
    assert in_batches.equals(one_by_one)
    assert in_batches.query("bot == 'ties'")["rating"].max() < 30  # places, and not the tuples' own numbers


@pytest.mark.parametrize(("rating", "shown"), [("1.7e308", 1.7e308), ("-1e308", -1e308), ("10**400", float("inf"))])
def test_a_huge_rating_is_the_same_in_a_batch_and_alone(rating, shown):
    bot = write_bot("huge.py", f"halves(1)\nreturn {rating} if card.points > 8 else 1", top=TOP)
    for backend in ("cpu", "python"):
        steals = dr.simulate(bot, 20, seed=1, backend=backend).decisions().query("points > 0")
        assert set(steals["rating"]) == {shown, 1}


@pytest.mark.parametrize("fault", ["return None", "return 1 / 0", "return float('nan'), 1"])
def test_a_fault_late_in_a_batch_names_its_own_game(fault):
    bot = write_bot(
        "rare.py", f"halves(1)\nif table.score[victim] == 77 and table.me == 2: {fault}\nreturn 1, 1", top=TOP
    )
    with pytest.raises(dr.BotError) as error:
        dr.simulate(bot, 5000, seed=1, seating="fixed")
    game = int(re.search(r"game (\d+)", str(error.value))[1])
    assert game > 1
    with pytest.raises(dr.BotError):
        dr.replay(game, bots=bot, seed=1, seating="fixed")
