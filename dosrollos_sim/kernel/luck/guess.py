"""A quick guess at what a roll is worth. A poor guess leaves more noise in a win rate, but never a bias.

A seat's chance is guessed as its share of all strengths, and its strength follows from the points that it needs.
"""

from typing import NamedTuple

from dosrollos_sim.game.cards import Card, Effects
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.choices import biggest_points
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.vectors import (
    Numbers,
    Vector,
    at_least,
    larger,
    spread,
    total,
    vector_of,
    with_seat,
)

_CUSHION = 3  # in cards: a seat that needs this many has a quarter of the strength of one that needs none
_WON, _WON_SO_FAR = 1000.0, 3.0  # the further strength of a seat with the target: at once, and under equal_turns
_CARDS_PER_EXTRA_ROLL = 0.2

# A card's prize is one word, so that the prizes of several cards add: | sweeps | explosions | steals | points |
_BITS = 14
POINTS, STEALS, EXPLOSIONS, SWEEPS = range(4)


def part_of(prize: int, part: int) -> int:
    return prize >> _BITS * part & (1 << _BITS) - 1


def prize_of(card: Card, effects: Effects, mean_points: float) -> int:
    points = (0 if effects.goes_under else card.points) + _CARDS_PER_EXTRA_ROLL * effects.extra_rolls * mean_points
    parts = (min(round(points), (1 << _BITS - 2) - 1), effects.steals, effects.explosions, effects.sweeps)
    return sum(part << _BITS * n for n, part in enumerate(parts))


def fill_in(setup: Setup, deck: Deck, effects: list[Effects]) -> None:
    """Works out what the guess needs of a deck and its rules. Never compiled."""
    mean_points = max(1.0, 1 / setup.per_card)
    for index, (card, its_effects) in enumerate(zip(deck.cards, effects, strict=True)):
        setup.prize[index] = prize_of(card, its_effects, mean_points)
    setup.seated = [float(seat < setup.players) for seat in range(MAX_PLAYERS)]
    setup.cushion = [round(_CUSHION * mean_points) * seated for seated in setup.seated]
    setup.won_strength = _WON_SO_FAR if setup.rules.equal_turns else _WON


def strength_with(setup: Setup, needed: Numbers) -> Vector:
    """Returns each seat's strength if it needs these points: 0 for an empty seat, else up to 1 until it has won."""
    cushion = vector_of(setup.cushion)
    nearness = cushion / (larger(needed, 1) + cushion)
    return nearness * (nearness + at_least(0, needed) * setup.won_strength)


def loot_of(game: Game, setup: Setup) -> Vector:
    """Returns the points of each seat's biggest card that can be stolen."""
    loot = spread(0)
    for seat in range(wide(setup.players)):
        loot = with_seat(loot, seat, biggest_points(game, setup, seat))
    return loot


class Aim(NamedTuple):
    """Says whom a roller is guessed to pick: each other seat, in proportion to its appeal."""

    appeal: Vector
    per_appeal: Vector  # by roller: 1 over the appeal of all the others


def aim_by(appeal: Vector) -> Aim:
    everyone = total(appeal)
    return Aim(appeal, 1 / (everyone * 1.0001 - appeal + 1e-30))  # the margins keep rounding from reaching 0


def of_the_victim(aim: Aim, by_seat: Vector) -> Vector:
    """Returns, for each roller, the mean of this over its likely victims."""
    weighted = aim.appeal * by_seat
    return (total(weighted) - weighted) * aim.per_appeal


def as_a_victim(aim: Aim, by_roller: Vector) -> Vector:
    """Returns, for each seat, the sum of this over the rollers, each times the chance that it picks that seat."""
    weighted = aim.per_appeal * by_roller
    return (total(weighted) - weighted) * aim.appeal
