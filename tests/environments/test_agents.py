"""The PettingZoo environment."""

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import dosrollos_sim as dr

HOUSE = {"row_size": 4, "equal_turns": True, "head_start": "0,2"}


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
