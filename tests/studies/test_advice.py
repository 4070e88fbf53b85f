"""Advice, odds and a replay's chances, each against a truth that is found another way."""

from pathlib import Path

import numpy as np
import pytest
from exact import Chain
from helpers import deck_of, dosrollos
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import dosrollos_sim as dr
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import game_of
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.rules import RULES, RULINGS
from dosrollos_sim.studies.positions.ways import ways_to_act

# Cards of equal points differ here in number or symbol, so that merging them would show.
KINDS = [
    "2:3 ojos",
    "5:3 bolt",
    "6:3 hand",
    "7:3",
    "11:3",
    "6:2 bolt",
    "8:9 stack bolt",
    "12:1 explosiva bolt",
    "7:1 bolt",
]
DRAWN_RULES = {
    "target": st.sampled_from([5, 7]),
    "row_size": st.integers(2, 4),
    "equal_turns": st.booleans(),
    "head_start": st.sampled_from([(0, 0, 0), (0, 1, 2)]),
    **dict.fromkeys(RULINGS, st.booleans()),
}


def exact_chances(solved, state, cards, moves=()):
    """For each sequence of moves that makes all the actions due."""
    if not (state.steals or state.explosions):
        return {moves: solved.win_chance(state, state.roll // 2)}
    options = solved.options(state).items()
    steps = [
        ((Move(victim + 1, None if card is None else cards[card]),), after) for (victim, card), (_, after) in options
    ]
    found = {}
    for step, after in steps or [((), next(solved.steps(state))[1])]:
        found |= exact_chances(solved, after, cards, moves + step)
    return found


@settings(max_examples=20)
@given(kinds=st.permutations(KINDS), rules=st.fixed_dictionaries(DRAWN_RULES), players=st.integers(2, 3))
def test_moves_that_share_a_row_have_one_chance_and_the_best_row_is_the_solvers(kinds, rules, players):
    assert set(RULES) - set(rules) == {"rolls_per_turn", "max_rolls", "clear_row_after"}  # which the solver cannot vary
    deck, bots = deck_of(*kinds[:5]), ["greedy"] * players
    assume(deck.keepable_points >= rules["target"])
    result = dr.simulate(bots, 60, players=players, deck=deck, rules=rules | {"max_rolls": 300}, seed=1)
    choices = result.decisions().groupby(["game", "choice"]).size()
    assume((choices > 1).any())
    for n, (game, choice) in enumerate(choices[choices > 1].index[-3:]):
        position, cards = result.position(game, choice), sorted(deck.cards)
        state = Chain.state_of(cards, position)
        others = {name: value for name, value in rules.items() if name != "target"}
        exact = exact_chances(Chain(cards, rules["target"], bots, state, **others), state, cards)
        match = make_match(gather(bots), deck, position.rules, 1, "fixed")
        for way in ways_to_act(match, game_of(position, match.make_setup())):
            assert [exact[moves] for moves in way.equivalents] == pytest.approx(
                [exact[way.moves]] * len(way.equivalents)
            )
        if n == 0:
            endless = dr.read_position(position, rules={"max_rolls": 3000})
            best = dr.advise(endless, bots=bots, rollouts=20_000, seed=1).choices["choice"][0]
            by_words = {", then ".join(map(str, moves)): chance for moves, chance in exact.items()}
            assert by_words[best] > max(exact.values()) - 0.012


def test_with_equal_turns_reaching_the_target_is_not_yet_a_win():
    held = [[7], [3, 3, 11], ["8 bolt", 2, 4]]  # 5, 45 and 40 points
    position = dr.Position(
        held=held, roller=3, roll=2, steals=1, row=[4, 9, 6], rules={"target": 44, "equal_turns": True}
    )
    advice = dr.advise(position, bots="greedy", rollouts=1000, seed=1)
    assert advice.choices["win_chance"][0] == 1 > advice.choices["win_chance"][1]
    assert advice.choices["move_1_victim"].tolist() == [2, 1]
    assert "only choice" not in advice.finding


def test_the_only_choice_is_said_only_of_one():
    def finding(*rivals):
        position = dr.Position(held=[["8 bolt", 2], *rivals], steals=1, row=[4, 9, 6], rules={"target": 30})
        return dr.advise(position, bots="greedy", rollouts=100).finding

    assert finding([3], [7]).startswith("Any steal wins the game.")
    assert finding([3, "6 hand"], []).startswith("The only choice is")


def test_advice_says_when_it_depends_on_how_the_others_play():
    """The truth comes from asking again with such rivals."""
    held = [
        [3, 3, 2],
        [6, "8 hand", 5, 5, 9, "4 hand", 10, "10 hand"],
        [7, 7, "9 bolt", 4, 10, 12],
        ["6 bolt", "5 hand", 4],
    ]
    position = dr.Position(held=held, row=["8 stack", "10 bolt", "11 stack"], steals=1, roller=4, roll=2)
    advice = dr.advise(position, bots="greedy", seed=1)
    hunters = dr.advise(position, bots=[*["leader-hunter"] * 3, "greedy"], seed=2).choices.set_index("choice")
    (row,) = advice.company.itertuples()
    assert "if they play like leader-hunter" in advice.finding
    assert hunters["verdict"][advice.choices["choice"][row.rank - 1]] != "worse"
    assert row.lead_low < -hunters["gap"][advice.choices["choice"][0]] < row.lead_high


@pytest.mark.parametrize("rollouts", [30, 6000])
def test_odds_from_scores_cover_the_solvers_chance(rollouts):
    deck, scores = deck_of("2:3 ojos", "5:3 bolt", "6:2 hand", "7:3", "8:2", "12:2 explosiva bolt"), [5, 3]
    truth = Chain(sorted(deck.cards), 8, ["greedy"] * 2).chance_at_scores(scores)
    position = dr.Position(scores=scores, deck=deck, rules={"target": 8})
    found = [dr.odds(position, bots="greedy", rollouts=rollouts, seed=seed).chances.iloc[0] for seed in range(40)]
    assert np.mean([row["win_chance_low"] <= truth <= row["win_chance_high"] for row in found]) >= 0.875
    assert np.mean([row["win_chance"] for row in found]) == pytest.approx(truth, abs=0.04 if rollouts == 30 else 0.015)


def test_odds_from_scores_are_those_of_real_games_and_say_how_near_those_came():
    """The 67.8% ±1.7 comes from counting whole games. Cards that are dealt at random to fit the scores give 75%."""
    odds = dr.odds(dr.Position(scores=[80, 20, 20]), bots="greedy", rollouts=60_000, seed=1)
    assert odds.chances["win_chance"][0] == pytest.approx(0.678, abs=0.025)
    assert "1,500 games that came within" in odds.finding
    rare = dr.odds(dr.Position(scores=[99, 0, 99, 0, 99]), bots="greedy", rollouts=1000, seed=1)
    assert "too few of 30,000 games came near" in rare.finding


@pytest.mark.parametrize(
    "game",
    [
        {"rules": {"rolls_per_turn": 100}},
        {"rules": {"max_rolls": 5}},
        {"deck": "face-value", "players": 8},
        {},
    ],
    ids=str,
)
def test_a_replays_first_chances_are_the_win_rates_of_whole_games(game):
    replay = dr.replay(1, bots="greedy", seed=1, **game)
    truth = dr.simulate("greedy", 20_000, seating="fixed", seed=2, **game).seats["win_rate"]
    late = (replay.chances.iloc[:-1].sum(axis=1) < 1.001).all()
    assert late
    assert replay.luck["start"].to_numpy() == pytest.approx(truth.to_numpy(), abs=0.025)
    assert replay.luck["start"].sum() == pytest.approx(truth.sum(), abs=0.03)
    assert ("The network is off" in replay.review) == bool(game)


def test_a_review_says_when_a_bot_is_graded_by_its_own_network():
    assert "champion is graded by its own network" in dr.replay(1, bots="champion,greedy", seed=1).review
    assert "its own network" not in dr.replay(1, bots="greedy", seed=1).review


def test_among_very_many_choices_advice_counts_plainly_and_champion_rates_all_that_are_close(monkeypatch):
    monkeypatch.setattr("dosrollos_sim.studies.positions.advice.MOST_WITH_LUCK", 12)
    position = dr.Position(held=[["7 bolt"], [3, 4, 5, 7, 2], [6, 8, 9, 3, 5], [10, 11, 4, 6]], row=[9, 7, 7], steals=1)
    advice = dr.advise(position, bots="greedy", rollouts=30, seed=1)
    close = advice.choices.query("verdict != 'worse'")
    assert len(close) > 12
    assert close["champion_chance"].notna().all()
    assert "Luck is cancelled" not in str(advice)


def test_all_that_is_wrong_with_a_position_is_told_at_once():
    with pytest.raises(dr.InputError) as error:
        dr.Position(held=[[13, "7 ojos"], ["8 blot"]], row=[4, 99], roll=3, roller=5)
    assert len(str(error.value).splitlines()) == 6
    with pytest.raises(dr.InputError, match=r"(?s)5 of the card.*I have 100 points.*You cannot hold"):
        dr.Position(held={"Me": [2] * 5, "You": ["7 stack"]})


@pytest.mark.parametrize(
    ("line", "words"), [('roller =\u00a0"A"', "no-break space"), ("roller = \u201cA\u201d", "left double")]
)
def test_a_character_that_only_looks_right_is_named(line, words):
    Path("position.toml").write_text(f"held = [[], []]\n{line}", "utf-8")
    with pytest.raises(dr.InputError, match=words):
        dr.read_position("position.toml")


@pytest.mark.parametrize("words", [[], ["--deck", "action-heavy", "--rule", "refill_before_actions=false"]])
def test_a_template_is_a_position_with_a_choice(words):
    assert dosrollos("advise", "--template", "mine.toml", *words).returncode == 0
    advice = dr.advise("mine.toml", bots="greedy", rollouts=10)
    assert "only choice" not in advice.finding
    assert "I have" in str(advice)
    assert "Me has" not in str(advice)


def test_default_odds_play_fewer_rollouts_where_games_never_end():
    deck = deck_of(*["12:5 explosiva", "7:5 bolt"] * 20)
    endless = dr.Position(held=[[7], [7], [12]], row=[7, 7, 12], deck=deck, rules={"target": 200})
    assert dr.odds(dr.Position(held=[[5], [9]]), bots="greedy").games == 40_000
    assert dr.odds(endless, bots="greedy").games < 40_000
