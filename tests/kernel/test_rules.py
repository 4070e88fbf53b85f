"""A scenario for each rule, with loaded dice, and the figures of benchmarks/plain.c."""

from collections import Counter
from itertools import islice

import pytest
from helpers import card, deck_of
from scipy.stats import chisquare

from dosrollos_sim import Position, simulate
from dosrollos_sim.bots.choosers import UncompiledChooser
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import game_of
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.kernel.choices import legal_options
from dosrollos_sim.kernel.dice import each_roll
from dosrollos_sim.kernel.pile import shuffled_size
from dosrollos_sim.kernel.row import match_new_throws
from dosrollos_sim.kernel.setups import make_setup
from dosrollos_sim.kernel.state import NOBODY


class Scene:
    """Seat 1 of three rolls `total` with its first roll, and the game goes no further."""

    def __init__(self, total, row, held=([], [], []), pile=("9:1",) * 6, under=(), **rules):
        deck = deck_of(*row, *pile, *under, *(card for cards in held for card in cards))
        rules = {"target": deck.keepable_points, "max_rolls": 1} | rules
        position = Position(held=held, row=row, under=under, steals=1, deck=deck, rules=rules)
        tracer = Tracer(make_match(gather(["greedy"] * 3), deck, position.rules, 0, "fixed"), compiled=False)
        game = tracer.begin(0, game_of(position, tracer.setup))
        game.steals_left, game.rolls, game.throws, game.throws_of[total] = 0, 0, 1, 1
        match_new_throws(game, tracer.setup)
        self.winner = tracer.follow(game, [0] * 3).winner
        self.scores, self.steals, self.explosions = game.score[:3], game.steals, game.explosions
        self.at_choices = [
            position_of(choice.before, tracer.setup, deck, position.rules) for choice in tracer.latest.choices
        ]
        game.steals_left = 1
        after = position_of(game, tracer.setup, deck, position.rules._replace(target=deck.keepable_points))
        self.row, self.under = ([str(card) for card in cards] for cards in (after.row, after.under))
        self.held, self.shuffled = [[str(card) for card in cards] for cards in after.held], shuffled_size(game)


def test_a_roll_wins_every_card_of_its_number():
    scene = Scene(7, ["7:5", "8:8", "7:6"])
    assert (scene.scores, scene.row) == ([11, 0, 0], ["9:1", "8:8", "9:1"])


@pytest.mark.parametrize("total", [2, 6, 12])
def test_without_a_match_nothing_happens(total):
    scene = Scene(total, ["7:5", "8:8", "7:6"], held=([], ["3:4"], []))
    assert (scene.scores, scene.row, scene.winner) == ([0, 4, 0], ["7:5", "8:8", "7:6"], NOBODY)


def test_ojos_sweeps_the_row_but_a_plain_two_does_not():
    assert Scene(2, ["7:5", "2:20 ojos", "8:8"]).scores[0] == 33
    assert Scene(2, ["7:5", "2:20", "8:8"]).scores[0] == 20
    assert Scene(7, ["7:5", "2:20 ojos", "8:8"]).scores[0] == 5


def test_stack_cards_go_under_in_row_order_and_never_count():
    scene = Scene(7, ["7:6 stack", "8:8", "7:5 stack"], under=["3:1 stack"])
    assert (scene.scores[0], scene.under) == (0, ["3:1 stack", "7:6 stack", "7:5 stack"])


def test_a_short_pile_refills_from_the_left_with_known_cards_last():
    assert Scene(7, ["7:5", "7:6", "7:7 stack"], pile=["4:1"], held=([], ["3:9"], [])).row == [
        "4:1",
        "7:7 stack",
        "None",
    ]


def test_new_cards_wait_for_the_next_roll():
    assert Scene(7, ["7:5", "8:8", "9:9"], pile=["7:3"]).scores[0] == 5


@pytest.mark.parametrize(("bolt", "score"), [("7:5 bolt", 9), ("7:5 bolt stack", 4)])
def test_a_bolt_steals_but_never_a_hand_card(bolt, score):
    assert Scene(7, [bolt, "8:8", "8:8"], held=([], ["3:15 hand", "4:4"], ["5:3"])).scores == [score, 15, 3]


def test_a_steal_lapses_without_a_card_to_take():
    scene = Scene(7, ["7:5 bolt", "8:8", "8:8"], held=(["4:4"], ["3:15 hand"], []))
    assert (scene.scores, scene.steals) == ([9, 15, 0], 0)


def test_a_stolen_card_does_not_act():
    scene = Scene(7, ["7:5 bolt", "8:8", "8:8"], held=([], ["12:20 explosiva bolt"], ["4:4"]))
    assert (scene.scores, scene.steals, scene.explosions) == ([25, 0, 4], 1, 0)


def test_an_explosion_shuffles_all_the_victims_cards_and_the_whole_pile():
    scene = Scene(12, ["12:20 explosiva", "8:8", "8:8"], held=([], ["3:15 hand", "4:4"], ["5:3"]), under=["6:1 stack"])
    assert (scene.scores, scene.under, scene.shuffled) == ([20, 0, 3], [], 8)


def test_steals_come_before_explosions():
    scene = Scene(2, ["12:20 explosiva", "2:20 ojos", "8:8 bolt"], held=([], ["3:15", "4:4"], ["5:10"]))
    assert scene.scores == [63, 4, 0]


def test_a_holder_of_worthless_cards_can_be_exploded_and_nobody_else():
    assert Scene(12, ["12:20 explosiva", "8:8", "8:8"], held=([], [], ["5:0"])).held[2] == []
    assert Scene(12, ["12:20 explosiva", "8:8", "8:8"]).explosions == 0


def test_an_explosion_brings_cards_back_to_an_empty_place():
    assert Scene(12, ["12:20 explosiva", "8:8", "8:8"], held=([], ["3:4"], []), pile=[]).row[0] == "3:4"


def test_the_target_wins_at_once_and_stolen_points_count():
    row, held = ["7:5 bolt", "8:8", "8:8"], ([], ["3:4"], [])
    assert Scene(7, row, held, target=9, max_rolls=100).winner == 0
    assert Scene(7, row, held, target=10).winner == NOBODY


def test_hand_blocks_explosion():
    row = ["12:20 explosiva", "8:8", "8:8"]
    assert Scene(12, row, ([], ["3:15 hand", "4:4"], []), hand_blocks_explosion=True).scores == [20, 15, 0]
    assert Scene(12, row, ([], ["3:15 hand"], ["4:4"]), hand_blocks_explosion=True).scores == [20, 15, 0]


def test_swept_cards_need_not_act():
    scene = Scene(
        2, ["12:9 explosiva stack", "2:20 ojos bolt", "8:8 bolt"], ([], ["3:5", "4:4"], []), swept_cards_act=False
    )
    assert (scene.steals, scene.explosions, scene.under) == (1, 0, ["12:9 stack explosiva"])


@pytest.mark.parametrize(("early", "seen"), [(True, card("9:1")), (False, None)])
def test_refill_before_actions(early, seen):
    scene = Scene(7, ["7:5 bolt", "8:8", "8:8"], held=([], ["3:4"], []), refill_before_actions=early)
    assert (scene.at_choices[0].row[0], scene.row[0]) == (seen, "9:1")


def test_the_dice_are_fair_and_independent():
    rolls = list(islice(each_roll(12345), 40_000))
    pairs = Counter(zip(rolls[::2], rolls[1::2], strict=True))
    assert len(pairs) == 36**2
    assert chisquare(list(pairs.values())).pvalue > 0.001


@pytest.mark.parametrize(("rolls_per_turn", "chance"), [(2, 36 / 61), (1, 6 / 11)])
def test_three_sevens(rolls_per_turn, chance):
    deck, rules = deck_of(*["7:100"] * 3), {"rolls_per_turn": rolls_per_turn}
    first = simulate("greedy", 4e6, players=2, seating="fixed", deck=deck, rules=rules, seed=1).seats.loc[1]
    assert first["win_rate"] == pytest.approx(chance, abs=0.001)


@pytest.mark.parametrize(
    ("bots", "rates", "rolls", "steals", "explosions"),
    [
        ("greedy,random", [53.54, 46.46], 69.00, 2.218, 0.565),
        ("random,underdog,leader-hunter", [31.52, 30.86, 37.62], 88.20, 3.222, 0.897),
        ("greedy,leader-hunter", [25.55, 25.07, 25.03, 24.36], 109.95, 4.191, 1.180),
    ],
)
def test_the_baselines_figures(bots, rates, rolls, steals, explosions):
    result = simulate(bots, 3e6, players=len(rates), seating="fixed", seed=1)
    games = result.per_game()
    assert list(100 * result.seats["win_rate"]) == pytest.approx(rates, abs=0.1)
    assert result.mean_rolls == pytest.approx(rolls, abs=0.1)
    assert (games["steals"].mean(), games["explosions"].mean()) == pytest.approx((steals, explosions), abs=0.005)


def test_ties_favour_no_seat():
    """Seat 1 takes a card from one of three equal rivals; over many games, from each as often."""
    deck = deck_of("7:1 bolt", *["8:1"] * 9)
    position = Position(held=[["7 bolt"], [8], [8], [8]], row=[8, 8, 8], steals=1, deck=deck, rules={"target": 2})
    tracer = Tracer(make_match(gather(["greedy"] * 4), deck, position.rules, 0, "fixed"), compiled=False)
    victims = Counter()
    for stream in range(1, 1500):
        game = tracer.begin(0, game_of(position, tracer.setup))
        game.tie_stream = stream * 0x9E3779B97F4A7C15 % 2**64
        tracer.follow(game, [0] * 4)
        victims[game.score.index(0)] += 1
    assert sorted(victims) == [1, 2, 3]
    assert chisquare(list(victims.values())).pvalue > 0.001


def test_ties_are_even_across_a_large_deck():
    """The kernel weighs cards 64 at a time. Here the best ones lie in three such words, after a word of worse."""
    held = [["7:1 bolt"], ["2:1", "4:2"], ["6:2"] * 4, ["6:1", "8:2", "8:2"]]
    deck = deck_of(*held[0], *held[1], *held[2], *held[3], *["3:1"] * 64, *["5:2"] * 64, *["7:2"] * 64)
    position = Position(held=held, row=["3:1"] * 3, steals=1, deck=deck, rules={"target": 10})
    setup = make_setup(deck, position.rules, 4)
    game, greedy = game_of(position, setup), UncompiledChooser(gather(["greedy"])[0], setup, deck, position.rules)
    best = [card for card in legal_options(game, setup) if deck.cards[card].points == 2]
    assert {card // 64 for card in best} == {1, 2, 3}
    picks = Counter()
    for stream in range(1, 2000):
        game.tie_stream = stream * 0x9E3779B97F4A7C15 % 2**64
        picks[greedy(game, setup, 0)] += 1
    assert sorted(picks) == best
    assert chisquare(list(picks.values())).pvalue > 0.001
