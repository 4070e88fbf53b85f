"""What the network is told, between two rolls. Each input is a vector with a number for each seat, of about ±1.

Points are counted in targets or in cards of average worth, so that one network can serve every deck.
"""

from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.weights import NETWORK_2
from dosrollos_sim.kernel.bits import count, either, only_lowest, wide
from dosrollos_sim.kernel.choices import words
from dosrollos_sim.kernel.row import filled_places, outcome_of, places_with, total_in, winning_throws
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.vectors import (
    Numbers,
    Vector,
    at_least,
    in_seat,
    larger,
    seat_numbers,
    smaller,
    spread,
    top,
    total,
    vector_of,
    with_seat,
)
from dosrollos_sim.learning.network_2.reading import Hands, all_miss, hands_of, order_of, pile_of

LEARNER = 0  # the input that marks the seat of a reply
_SAMPLED_CARDS = 16


def _nearness(needed: Vector, per_card: float) -> Vector:
    return 1 / (1 + larger(needed, 0) * per_card)


def _strength(needed: Vector, per_card: float) -> Vector:
    """A crude guess: the seats' chances are about in proportion to this."""
    root = 3 / (3 + larger(needed, 0) * per_card)
    return root * root


def _capped(value: Numbers) -> Vector:
    return smaller(value, 3)


def _within_one(value: Vector) -> Vector:
    return larger(smaller(value, 1), -1)


def _best_of_the_others(by_seat: Vector) -> Vector:
    """No number may be negative."""
    best = top(by_seat)
    has_it = at_least(by_seat, best)
    return best + has_it * at_least(1, total(has_it)) * (top(by_seat * (1 - has_it)) - best)


def _enough(setup: Setup, needed: Vector) -> Vector:
    """Returns about what share of the deck's cards have the points that are needed."""
    cards = spread(0)
    for n in range(_SAMPLED_CARDS):
        cards = cards + at_least(setup.points[(2 * n + 1) * wide(setup.cards) // (2 * _SAMPLED_CARDS)], needed)
    return cards * (1 / _SAMPLED_CARDS)


class NextWin(NamedTuple):
    """Holds means over the throws that win something from the row. A vector is by the seat that rolls it."""

    points: float
    steals: float
    explosions: float
    extra_rolls: float
    clinches: Vector  # the chance that it reaches the target,
    nearness: Vector  # how near it comes,
    then_enough: Vector  # and the chance that one more card will then do


def _next_win(game: Game, setup: Setup, needed: Vector, rivals_loot: Vector, per_card: float) -> NextWin:
    throws = winning_throws(game, setup)
    per_throw = 1 / max(1, count(throws))
    points = steals = explosions = extra_rolls = 0.0
    clinches = nearness = then_enough = spread(0)
    while throws:
        matched, alike = outcome_of(game, setup, only_lowest(throws))
        chance, throws = count(throws & alike) * per_throw, throws & ~alike
        won = either(matched & places_with(game, setup, setup.sweeps), filled_places(game, setup), matched)
        acting = either(setup.rules.swept_cards_act, won, matched)
        its_points, its_steals = total_in(game, won, setup.kept_points), total_in(game, acting, setup.steals)
        points, steals = points + chance * its_points, steals + chance * its_steals
        explosions += chance * total_in(game, acting, setup.explosions)
        extra_rolls += chance * total_in(game, acting, setup.extra_rolls)
        left = needed - its_points - rivals_loot * its_steals
        clinches, nearness = clinches + at_least(0, left) * chance, nearness + _nearness(left, per_card) * chance
        then_enough = then_enough + _enough(setup, left) * chance
    return NextWin(points, steals, explosions, extra_rolls, clinches, nearness, then_enough)


def _as_a_victim(appeal: Vector, first: Vector) -> Vector:
    """Returns the chance that the winner of the next card picks each seat, if it picks in proportion to appeal."""
    by_roller = first / (total(appeal) * 1.0001 - appeal + 1e-20)
    return larger(total(by_roller) - by_roller, 0) * appeal


def _own_cards(hands: Hands, rivals_loot: Vector, per_card: float, per_target: float) -> tuple[Vector, ...]:
    biggest = top(hands.loot)
    biggest_held = (at_least(hands.loot, biggest) + at_least(hands.second_loot, biggest)) * at_least(hands.loot, 1)
    return (
        hands.safe * (3 * per_target),
        hands.blast * (2 * per_target) - 1,
        (hands.exposed - hands.blast) * (2 * per_target),  # what shields save
        _capped(hands.shields) * 0.7,
        _capped(hands.loot * (0.7 * per_card)) - 1,
        _capped(hands.second_loot * (0.7 * per_card)) - 0.5,
        _capped(hands.third_loot * (0.7 * per_card)) - 0.3,
        2 * biggest_held / larger(total(biggest_held), 1) - 0.5,  # the chance that a greedy thief comes to this seat
        _within_one((hands.loot - rivals_loot) * (2 * per_card)),
        _within_one((hands.second_loot - rivals_loot) * (2 * per_card)) + 0.5,
        _capped(rivals_loot * (0.7 * per_card)) - 1,
    )


def _row_and_pile(game: Game, setup: Setup, next_win: NextWin, matches: float, per_card: float) -> tuple[Vector, ...]:
    pile, row = pile_of(game, setup), filled_places(game, setup)
    per_pile_card, clears = 1 / (pile.cards + 1), 1.0 * (setup.rules.clear_row_after > 0)
    return (
        spread(6 * matches - 1.3),
        _capped(next_win.points * per_card) - 1,
        _capped(2 * next_win.steals) - 0.4,
        _capped(4 * next_win.explosions) - 0.3,
        _capped(2 * next_win.extra_rolls),
        _capped(0.7 * total_in(game, row, setup.steals)) - 0.4,
        _capped(total_in(game, row, setup.explosions)) - 0.4,
        _capped(0.3 * total_in(game, row, setup.kept_points) * per_card) - 1,
        spread(1.0 * (places_with(game, setup, setup.sweeps) != 0)),
        spread(0.7 * count(game.gaps)),
        spread(2 * clears * all_miss(matches, wide(game.clear_at) - game.rolls)),  # that it is cleared before a win
        spread(3 * clears / (2 + setup.rules.clear_row_after)),
        _capped(15 * pile.explosions * per_pile_card) - 0.7,
        _capped(5 * pile.steals * per_pile_card) - 1,
        _capped(5 * pile.extra_rolls * per_pile_card),
        _capped(0.5 * pile.throws * per_pile_card) - 1.6,
        _capped(pile.points * per_pile_card * per_card) - 1,
        spread(2 / (1 + pile.points / setup.rules.target) - 0.5),  # how close the cards are to running out
    )


def _the_game(setup: Setup, next_roller: int, per_card: float) -> tuple[Vector, ...]:
    unstealable = shields = 0
    for word in range(words(setup)):
        unstealable += count(setup.in_deck[word] & ~setup.stealable[word])
        shields += count(setup.shielding[word])
    equal_turns = 1.0 * setup.rules.equal_turns
    return (
        spread(4 / setup.players - 1),
        _capped(0.1 * setup.rules.target * per_card) - 1,
        spread(4 * unstealable / setup.cards - 0.5),
        _capped(8 * shields / setup.cards),
        spread(2 / setup.rules.rolls_per_turn - 1),
        spread(equal_turns),
        (2 * at_least(seat_numbers(), next_roller) - 1) * equal_turns,  # whether it still rolls in this round
    )


def inputs(game: Game, setup: Setup, learner: int) -> tuple[Vector, ...]:
    """`learner` is the seat of a reply, or -1."""
    per_card, per_target, players = setup.per_card, 1 / setup.rules.target, wide(setup.players)
    score, hands, seated = vector_of(game.score), hands_of(game, setup), vector_of(setup.seated)
    needed, rival, rivals_loot = setup.rules.target - score, _best_of_the_others(score), _best_of_the_others(hands.loot)
    matches = count(winning_throws(game, setup)) / 36
    order, next_win = order_of(game, setup, matches), _next_win(game, setup, needed, rivals_loot, per_card)
    strength = _strength(needed, per_card) * seated
    per_strength, wins_next = 1 / total(strength), order.first * next_win.clinches
    by_a_steal = (strength - _strength(needed + hands.loot, per_card)) * seated * per_strength
    by_a_blast = (strength - _strength(needed + hands.blast, per_card)) * seated * per_strength
    worth_a_steal = hands.loot * per_card
    robbed = _as_a_victim(worth_a_steal * worth_a_steal * worth_a_steal * by_a_steal, order.first)
    exploded = _as_a_victim(by_a_blast * by_a_blast * by_a_blast, order.first)
    itself = (
        with_seat(spread(0), learner, 1),
        score * (2 * per_target) - 1,  # how far it has come,
        3 * _nearness(needed, per_card) - 1,  # how near it is to winning,
        _capped(needed * (0.2 * per_card)) - 1,  # the cards that it needs,
        2 * _nearness(needed - rivals_loot, per_card) - 1,  # and how near it would be after stealing
        3 * _nearness(needed + hands.loot, per_card) - 1,  # or after being robbed
        at_least(0, needed),
        at_least(rivals_loot, needed),
        2 * _enough(setup, needed) - 0.2,  # whether one card would do,
        2 * _enough(setup, needed - rivals_loot) - 0.4,  # with a steal,
        2 * _enough(setup, needed + hands.loot),  # after being robbed,
        2 * _enough(setup, needed * 0.5) - 0.4,  # and two cards,
        2 * _enough(setup, needed * (1 / 3)) - 0.6,  # or three
        strength * per_strength * players - 1,
        hands.loot * (2 / max(1, wide(setup.points[setup.cards - 1]))) - 1,
    )
    its_next_win = (
        2 * order.wait - 0.7,
        with_seat(spread(0), order.next_roller, 1),
        order.first * players - 1,
        2 * next_win.clinches,
        4 * wins_next,
        3 * next_win.nearness - 1,
        2 * next_win.then_enough - 0.4,
        _capped(order.first * (_strength(needed - next_win.points, per_card) - strength) * per_strength * 40),
    )
    threats = (
        3 * robbed - 0.7,
        3 * exploded - 0.7,
        _capped(12 * by_a_steal) - 0.6,
        _capped(4 * by_a_blast) - 0.5,
        _capped(robbed * by_a_steal * (50 * next_win.steals)),
        _capped(exploded * by_a_blast * (30 * next_win.explosions)),
    )
    rivals = (
        rival * (2 * per_target) - 1,
        3 * _nearness(setup.rules.target - rival, per_card) - 1,
        (total(score) - score) * (2 * per_target / (players - 1)) - 1,
        _within_one((score - rival) * (0.4 * per_card)),
        _within_one((score - rival) * (2 * per_card)),
        at_least(hands.loot + rival, setup.rules.target),  # whether the best of them would win with its biggest card
        3 * (total(wins_next) - wins_next),
    )
    return (
        itself
        + its_next_win
        + threats
        + rivals
        + _own_cards(hands, rivals_loot, per_card, per_target)
        + _row_and_pile(game, setup, next_win, matches, per_card)
        + _the_game(setup, order.next_roller, per_card)
    )


_INPUTS = NETWORK_2.sizes[0]


def write_inputs(game: Game, setup: Setup, rows: np.ndarray, width: int) -> None:
    by_input = inputs(game, setup, -1)
    for n in range(_INPUTS):
        for seat in range(wide(setup.players)):
            rows[seat * width + n] = in_seat(by_input[n], seat)
