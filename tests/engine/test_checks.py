"""A bot whose ratings do not follow from the table is refused, and a sound one is not."""

from pathlib import Path

import numpy as np
import pytest
from helpers import counts, write_bot

import dosrollos_sim as dr

STALE = "return card.points * (victim == SEEN.setdefault(table.rolls, victim))"


@pytest.mark.parametrize(
    ("top", "steal", "words"),
    [
        ("SEEN = {}", STALE, "keeps state"),
        ("n = 0", "global n\nn += 1\nreturn n % 3", "keeps state"),
        ("", "steal.n = getattr(steal, 'n', 0) + 1\nreturn steal.n % 3", "keeps state"),
        ("", "return card.points * (next(iter({'up', 'down'})) == 'up')", "in another process"),
        ("SEAT = []", "SEAT.append(table.me)\nreturn victim - SEAT[0]", "keeps state"),
        ("class Net:\n    input = [0] * 8", "Net.input[victim] += 1\nreturn Net.input[victim]", "keeps state"),
        ("n = [0]", "n[0] += 1\nreturn card.points if n[0] < 400 else victim", "keeps state"),
    ],
)
def test_a_bot_that_remembers_or_varies_by_process_is_refused(top, steal, words):
    with pytest.raises(dr.BotError, match=f"(?s)bot odd is refused.*{words}.*odd.py, line"):
        dr.simulate([write_bot("odd.py", steal, top=top), "greedy"], 600, seed=1, out="run")
    assert not Path("run").exists()


def test_a_bot_that_plays_otherwise_in_the_process_that_it_is_sent_to_is_refused():
    bot = write_bot("odd.py", "return os.getpid() * card.points", top="import os")
    with pytest.raises(dr.BotError, match="in another process"):
        dr.simulate([bot, "greedy"], 60, seed=1, scheduler="local", threads=1)


def test_the_verdict_on_one_value_of_a_parameter_says_nothing_of_another():
    top = "PARAMS = {'memory': 0.0}\nSEEN = [0] * 8"
    bot = write_bot("odd.py", "SEEN[victim] += 1\nreturn card.points - table.params.memory * SEEN[victim]", top=top)
    assert dr.simulate([bot, "greedy"], 300, seed=1).games == 300
    with pytest.raises(dr.BotError, match="keeps state"):
        dr.simulate([f"{bot}:memory=1", "greedy"], 300, seed=1)


def test_it_is_refused_in_the_environments_too():
    bot = write_bot("odd.py", "SEEN[victim] += 1\nreturn SEEN[victim]", top="SEEN = [0] * 8")

    def many_tables():
        tables = dr.vector_env(64, bots=bot)
        seen, _ = tables.reset(seed=1)
        for _ in range(10):
            seen, *_ = tables.step(seen["action_mask"].argmax(axis=1))

    def one_table():
        table = dr.env(4, bots=dict.fromkeys((2, 3, 4), bot))
        for seed in range(30):
            table.reset(seed=seed)

    for play in (many_tables, one_table):
        with pytest.raises(dr.BotError, match="keeps state"):
            play()


def test_it_is_refused_in_studies_too():
    bot = write_bot("odd.py", STALE, top="SEEN = {}")
    for study in (lambda: dr.compare(bot, "greedy", games=50), lambda: dr.tournament([bot, "greedy"], 50)):
        with pytest.raises(dr.BotError, match="keeps state"):
            study()


def test_a_model_that_scales_by_its_batch_is_refused_and_one_that_scales_by_choice_is_not():
    def by_batch(options):
        return options["points"] / options["points"].abs().max().clip(1) + options["victim_score"] / 50

    def by_choice(options):
        return options["points"] - options.groupby(["game", "choice"])["points"].transform("mean")

    with pytest.raises(dr.BotError, match="in another batch"):
        dr.simulate([dr.Bot("model", rate=by_batch), "greedy"], 600, seed=1)
    assert dr.simulate([dr.Bot("model", rate=by_choice), "greedy"], 600, seed=1).games == 600


def test_a_sound_cache_and_a_counter_pass(caplog):
    bot = write_bot("sound.py", "CALLS[0] += 1\nreturn SEEN.setdefault(card, card.points)", top="SEEN, CALLS = {}, [0]")
    result = dr.simulate([bot, "random"], 30, seed=1, backend="python")
    assert counts(result) == counts(dr.simulate("greedy,random", 30, seed=1, backend="python"))
    assert not caplog.messages


@pytest.mark.parametrize(
    ("top", "steal"),
    [
        ("from random import random", "return random()"),
        ("import random", "return card.points * (random.random() > 1e-9)"),
        ("import numpy as np", "return np.random.default_rng().random()"),
        ("from scipy.stats import norm", "return card.points + norm.rvs()"),
        ("import numpy as np; OWN = np.random.default_rng(1)", "return OWN.random()"),
    ],
)
def test_a_bot_that_draws_its_own_numbers_plays_with_a_warning_and_so_do_its_replays(top, steal, caplog):
    bots = [write_bot("odd.py", steal, top=top), "greedy"]
    result = dr.simulate(bots, 30, seed=1, backend="python", out="run", plots=False)
    assert ["draws its own random numbers" in message for message in caplog.messages] == [True]
    assert "draws its own random numbers" in str(result)
    for game in (result.replay(7), dr.load("run").replay(7)):
        assert str(game).startswith("This replay cannot be trusted")


def test_shipped_bots_get_no_warning(caplog):
    result = dr.simulate("expert,master,revenge", 12, seed=1, backend="python")
    assert not caplog.messages
    assert str(result.replay(1)).startswith("Game 1.")


@pytest.mark.parametrize("noise", ["random.random()", "np.random.default_rng().random()"])
@pytest.mark.parametrize("state", ["SEEN.setdefault(victim, table.score[victim])", "LOG.append(1) or len(LOG) / 99"])
def test_random_numbers_do_not_hide_state(state, noise):
    bot = write_bot(
        "both.py", f"return ({state}) + {noise} / 100", top="import random, numpy as np\nSEEN, LOG = {}, []"
    )
    with pytest.raises(dr.BotError, match="keeps state"):
        dr.simulate([bot, "greedy"], 600, seed=1)


@pytest.mark.parametrize("often", [1, 0.5, 0.02])
def test_chance_alone_is_never_taken_for_state(often):
    body = f"draw = random.Random().random\nreturn draw() if draw() < {often} else card.points"
    result = dr.simulate([write_bot("moody.py", body, top="import random"), "greedy"], 20_000, seed=1)
    assert "draws its own random numbers" in str(result)


def test_a_model_that_draws_once_for_each_batch_plays_with_a_warning():
    model = dr.Bot("model", rate=lambda options: options["points"] * np.random.default_rng().random())
    assert "draws its own random numbers" in str(dr.simulate([model, "greedy"], 3000, seed=1))


@pytest.mark.parametrize("module", ["random", "np.random"])
def test_a_generator_that_is_seeded_from_the_table_gets_no_warning(module):
    body = f"{module}.seed(int(table.option_random * 1e9))\nreturn card.points + {module}.random()"
    bot = write_bot("seeded.py", body, top="import random, numpy as np")
    assert "random numbers" not in str(dr.simulate([bot, "greedy"], 600, seed=1))


def test_a_set_of_strings_whose_order_does_not_matter_passes():
    bot = write_bot("sets.py", "return len({name for name in ('bolt', 'hand') if getattr(card, name)})")
    assert dr.simulate([bot, "greedy"], 300, seed=1).games == 300


def test_the_second_instance_prints_nothing_and_asks_no_person(capsys, monkeypatch):
    asked = []
    monkeypatch.setattr("builtins.input", lambda: asked.append(1) or "1")
    result = dr.simulate([write_bot("person.py", "print('?')\nreturn int(input())"), "greedy"], 30, seed=1)
    assert "asks for input" in str(result)
    assert capsys.readouterr().out.count("?") == len(asked)
    asked.clear()
    assert len(result.decisions().query("bot == 'person' and action == 'steal'")) == len(asked)
