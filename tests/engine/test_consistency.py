"""A bot whose ratings do not follow from the table is refused, and a sound one is not."""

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
        ("import os", "return os.getpid() * card.points", "in another process"),
    ],
)
def test_a_bot_that_remembers_or_varies_by_process_is_refused(top, steal, words):
    with pytest.raises(dr.BotError, match=f"(?s)bot odd is refused.*{words}.*odd.py, line"):
        dr.simulate([write_bot("odd.py", steal, top=top), "greedy"], 30, seed=1, backend="python")


def test_it_is_refused_in_studies_too():
    bot = write_bot("odd.py", STALE, top="SEEN = {}")
    for study in (lambda: dr.compare(bot, "greedy", games=5), lambda: dr.tournament([bot, "greedy"], 10)):
        with pytest.raises(dr.BotError, match="keeps state"):
            study()


def test_a_model_that_scales_by_its_batch_is_refused_and_one_that_scales_by_choice_is_not():
    def by_batch(options):
        return options["points"] / options["points"].abs().max().clip(1) + options["victim_score"] / 50

    def by_choice(options):
        return options["points"] - options.groupby(["game", "choice"])["points"].transform("mean")

    with pytest.raises(dr.BotError, match="in another batch"):
        dr.simulate([dr.Bot("model", rate=by_batch), "greedy"], 30)
    assert dr.simulate([dr.Bot("model", rate=by_choice), "greedy"], 30).games == 30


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


def test_random_numbers_do_not_hide_state():
    body = "return SEEN.setdefault(victim, table.score[victim]) + random.random() / 100"
    with pytest.raises(dr.BotError, match="keeps state"):
        dr.simulate([write_bot("both.py", body, top="import random\nSEEN = {}"), "greedy"], 60)
