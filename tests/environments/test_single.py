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
