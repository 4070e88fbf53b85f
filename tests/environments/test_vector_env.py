import copy
import pickle

import numpy as np
import pytest
from helpers import write_bot

import dosrollos_sim as dr

POSITION = {"held": [[7, 3], ["8 bolt"], [11]], "row": [2, 9, 6], "roller": 2, "steals": 1}


def last_legal(mask):
    return mask.shape[-1] - 1 - mask[..., ::-1].argmax(axis=-1)


@pytest.mark.parametrize(
    "game",
    [
        {},
        {"deck": "action-heavy", "rules": {"row_size": 4, "equal_turns": True, "head_start": "0,5"}},
        {"rules": {"max_rolls": 40, "refill_before_actions": False}},
    ],
    ids=str,
)
def test_each_table_is_a_game_of_the_single_environment(game):
    bots = {1: "greedy", 3: write_bot("mine.py", "return (victim, card.points)")}
    tables, single = dr.vector_env(5, players=3, bots=bots, **game), dr.env(3, bots=bots, **game)
    observations, info = tables.reset(seed=3)
    steps, ended = {}, np.zeros(5, bool)
    for _ in range(40):
        assert observations in tables.observation_space
        before, deals = observations, info["deal"]
        observations, rewards, over, cut, info = tables.step(last_legal(before["action_mask"]))
        for table in np.flatnonzero(~ended):
            seen = (before[key][table].tolist() for key in ("observation", "action_mask"))
            steps.setdefault(deals[table], []).append((*seen, rewards[table], over[table], cut[table]))
        assert not rewards[ended].any()
        ended = over | cut
    for deal in range(15):
        single.reset(seed=None if deal else 3)
        for observation, mask, *outcome in steps[deal]:
            seen = single.observe("seat_2")
            assert (seen["observation"].tolist(), seen["action_mask"].tolist()) == (observation, mask)
            single.step(last_legal(seen["action_mask"]))
            assert list(single.last()[1:4]) == outcome
        assert any(outcome[1:])


def test_the_learner_takes_each_seat_of_each_deal():
    _, info = dr.vector_env(8).reset(seed=1)
    assert sorted(zip(info["deal"], info["seat"], strict=True)) == [(d, s) for d in (0, 1) for s in (1, 2, 3, 4)]


@pytest.mark.parametrize("twin", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_both_environments_copy_with_their_bots(twin):
    bots = {1: write_bot("mine.py"), 2: "expert"}
    tables, single = dr.vector_env(16, players=3, bots=bots), dr.env(3, bots=bots)

    def play_tables(tables, observations):
        return [(observations := tables.step(last_legal(observations["action_mask"]))[0]) for _ in range(9)][-1]

    def play_single(single):
        while not single.last()[2]:
            single.step(last_legal(single.last()[0]["action_mask"]))
        single.reset()
        return single.last()[0]

    first, _ = tables.reset(seed=1)
    single.reset(seed=1)
    other_tables, other_single = twin(tables), twin(single)
    np.testing.assert_equal(play_tables(tables, first), play_tables(other_tables, first))
    np.testing.assert_equal(play_single(single), play_single(other_single))


def test_a_position_starts_each_game_with_fresh_luck():
    position, single, tables = dr.Position(**POSITION), dr.env(3), dr.vector_env(20_000, players=3)
    single.reset(options={"position": position})
    assert single.position().to_toml() == position.to_toml()
    assert single.agent_selection == "seat_2"
    observations, _ = tables.reset(seed=1, options={"position": position})
    assert (observations["observation"] == single.observe("seat_2")["observation"]).all()
    cards, playing, won = position.deck.cards, np.ones(20_000, bool), 0
    while playing.any():  # the learner steals as greedy does, and explodes the highest score
        steals, scores = observations["action_mask"][:, : len(cards)], observations["observation"][:, :3]
        explosions = len(cards) + ((1 + scores) * observations["action_mask"][:, len(cards) : -1]).argmax(axis=1)
        others = np.where(observations["action_mask"][:, -1], len(cards) + 3, explosions)
        observations, rewards, over, _, _ = tables.step(np.where(steals.any(axis=1), last_legal(steals), others))
        won, playing = won + rewards[playing].sum(), playing & ~over
    advice = dr.advise(position, bots="greedy", seed=1)
    assert won / 20_000 == pytest.approx(advice.choices["win_chance"].max(), abs=0.015)


def test_bad_input():
    tables, position = dr.vector_env(2), dr.Position(**POSITION)
    for call, words in [
        (lambda: tables.step([0, 0]), "call reset"),
        (lambda: tables.reset(options={"positon": position}), "position"),
        (lambda: dr.env().reset(options={"deal": 1}), "deal"),
        (lambda: tables.reset(options={"position": position}), "differ in their players"),
        (lambda: (tables.reset(), tables.step([0])), "2 whole numbers"),
        (lambda: tables.step([-1, 999]), "not legal at table 0"),
        (lambda: dr.vector_env(2, bots={1: "greedy"}), "must fill 3"),
    ]:
        with pytest.raises(dr.InputError, match=words):
            call()


def test_a_reset_mask_begins_the_next_game_at_those_tables_alone():
    tables, marked = dr.vector_env(8), np.arange(8) % 2 == 0
    before, first = tables.reset(seed=1)
    after, second = tables.reset(options={"reset_mask": marked})
    assert list(second["deal"] - first["deal"]) == [2, 0] * 4
    assert (after["observation"][~marked] == before["observation"][~marked]).all()
    whole, _ = dr.vector_env(16).reset(seed=1)
    assert (after["observation"][marked] == whole["observation"][8:][marked]).all()
    tables.step(after["action_mask"].argmax(axis=1))
