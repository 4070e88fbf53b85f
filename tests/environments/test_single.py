import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import dosrollos_sim as dr


def make(**how):
    return gymnasium.make("dosrollos_sim.gym:DosRollos-v0", players=4, bots="greedy", **how)


def test_it_passes_gymnasiums_check():
    check_env(make().unwrapped)


def test_a_random_learner_wins_as_often_as_the_random_bot():
    table, random, won = make(), np.random.default_rng(1), 0
    for game in range(3000):
        table.reset(seed=None if game else 1)
        over = cut_short = False
        while not (over or cut_short):
            _, reward, over, cut_short, _ = table.step(random.choice(np.flatnonzero(table.unwrapped.action_masks())))
        won += reward
    expected = dr.simulate("random,greedy,greedy,greedy", 1e5, seed=1).win_rates["win_rate"]["random"]
    assert won / 3000 == pytest.approx(expected, abs=0.022)


def test_a_seed_for_each_game_tries_every_seat():
    table = make()
    assert {table.reset(seed=seed)[1]["seat"] for seed in range(4)} == {1, 2, 3, 4}


def test_an_illegal_action_forfeits_the_game():
    table = make().unwrapped
    table.reset(seed=1)
    _, reward, over, _, info = table.step(table.action_masks().argmin())
    assert (reward, over, info["forfeited"]) == (0, True, True)
    with pytest.raises(dr.InputError, match="call reset"):
        table.step(0)


def test_the_environment_for_several_agents_says_when_it_has_no_game():
    table = dr.env(3)
    with pytest.raises(dr.InputError, match="reset"):
        table.last()
    table.reset(seed=1)
    for _ in table.agent_iter():
        seen, _, over, cut_short, _ = table.last()
        table.step(None if over or cut_short else seen["action_mask"].argmax())
    with pytest.raises(dr.InputError, match="reset"):
        table.step(None)


def test_gymnasiums_own_vector_of_tables_can_ask_for_masks_at_every_step():
    tables, ended = gymnasium.vector.SyncVectorEnv([make] * 3), 0
    tables.reset(seed=1)
    for _ in range(30):
        actions = [tables.single_action_space.sample(mask=mask) for mask in tables.call("action_masks")]
        *_, over, _, info = tables.step(np.array(actions))
        assert not np.any(info.get("forfeited"))
        ended += over.sum()
    assert ended > 5


def test_a_learner_that_ignores_the_mask_is_told_once(caplog):
    table = make().unwrapped
    for seed in range(3):
        table.reset(seed=seed)
        table.step(table.action_masks().argmin())
    assert caplog.text.count("has forfeited a game") == 1
