"""The bot that plays by a network: it takes the move after which its own chance to win is highest.

The network scores each seat, and the chances are a softmax over those scores and a 0 for nobody's winning.
The shipped `master` and every solved bot run this code, so it must not change; see docs/design.md.
"""

import math
from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.table import Table
from dosrollos_sim.bots.weights import NETWORK
from dosrollos_sim.game.cards import Card
from dosrollos_sim.kernel.tuples import for_each_seat, with_item
from dosrollos_sim.learning.features import Scene, inputs, scene_of, standings_of
from dosrollos_sim.learning.seats import EMPTY, Pile, Seats, biggest, next_smaller, read_seats, try_explosion, try_steal


class _View(NamedTuple):
    me: int
    scene: Scene
    seats: Seats
    pile: Pile
    steals_left: int
    explosions_left: int


def _highest_victim(view: _View, seats: Seats) -> int:
    victim, top = -1, -1
    for n in range(view.scene.players):
        if n != view.me and seats[n].exposed > 0 and seats[n].score > top:
            victim, top = n, seats[n].score
    return victim


def _chance(view: _View, seats: Seats, pile: Pile, weights: np.ndarray, reply: bool) -> float:
    scene, standings = view.scene, standings_of(view.scene, seats, for_each_seat(0.0))
    if seats[view.me].score >= scene.target:
        last_roll = scene.next_roller == 0 and scene.rolls_used == 0
        if not scene.equal_turns or (last_roll and seats[view.me].score > standings.second):
            return 1.0
    own, total = 0.0, 1.0
    for n in range(scene.players):
        score = NETWORK(weights, inputs(scene, seats, pile, standings, n, reply and n == view.me))
        strength = math.exp(min(500.0, score))
        own, total = strength if n == view.me else own, total + strength
    return own / total


def _try_steals(view: _View, seats: Seats, victim: int, points: int) -> None:
    """Any further steals on this roll are reckoned to take the biggest card."""
    try_steal(seats, view.me, victim, points)
    for _ in range(view.steals_left):
        richest, top = -1, -1
        for n in range(view.scene.players):
            rank = biggest(seats[n].loot) << 20 | seats[n].score
            if n != view.me and seats[n].loot and rank > top:
                richest, top = n, rank
        if richest >= 0:
            try_steal(seats, view.me, richest, biggest(seats[richest].loot))


def _copy(view: _View, seats: Seats, original: Seats) -> None:
    for n in range(view.scene.players):
        seats[n] = original[n]


def _worth(view: _View, victim: int, points: int, weights: np.ndarray, reply: bool) -> float:
    """The chance to win after stealing these points from the victim or, if they are -1, after exploding it.

    An explosion that follows a steal is tried on every rival. Any further ones fall on the highest score.
    """
    seats, now, explosions, victims = for_each_seat(EMPTY), for_each_seat(EMPTY), view.explosions_left + 1, 1 << victim
    _copy(view, seats, view.seats)
    if points >= 0:
        _try_steals(view, seats, victim, points)
        explosions, victims = view.explosions_left, 0
        for n in range(view.scene.players if explosions else 0):
            victims |= (n != view.me and seats[n].exposed > 0) << n
    best = 0.0
    for first in range(0 if victims else -1, view.scene.players if victims else 0):
        if first < 0 or victims >> first & 1:
            _copy(view, now, seats)
            pile, blown = view.pile, first
            for _ in range(explosions):
                if blown >= 0:
                    pile = try_explosion(now, pile, blown)
                    blown = _highest_victim(view, now)
            best = max(best, _chance(view, now, pile, weights, reply))
    return best


class Weighed(NamedTuple):
    """The moves against one victim that are worth a look, by their points, and the chance after each."""

    points: tuple[int, int]
    chances: tuple[float, float]


def prepare(table: Table) -> tuple[Weighed, ...]:
    """From each victim, only its biggest card and its next smaller one are tried."""
    seats = for_each_seat(EMPTY)
    pile = read_seats(table, seats)
    view = _View(table.me, scene_of(table), seats, pile, table.steals_left, table.explosions_left)
    none = Weighed((-1, -1), (-1.0, -1.0))
    weighed = for_each_seat(none)
    # In a duel between good players a smaller card seldom pays, and the network's errors would cost more.
    tries_smaller = table.players > 2 or table.params.reply
    for victim in range(table.players):
        loot, weighed[victim] = seats[victim].loot, none
        if victim != table.me and (loot if table.stealing else seats[victim].exposed):
            smaller = next_smaller(loot) if tries_smaller else -1
            points, chances = (biggest(loot), smaller) if table.stealing else (-1, -1), none.chances
            for n in range(2 if points[1] >= 0 else 1):
                chance = _worth(view, victim, points[n], table.params.weights, table.params.reply)
                chances = with_item(chances, n, chance)
            weighed[victim] = Weighed(points, chances)
    return weighed[0], weighed[1], weighed[2], weighed[3], weighed[4], weighed[5], weighed[6], weighed[7]


def steal(table: Table, victim: int, card: Card) -> float:
    """The chance to win, or -1 for a card that was not tried."""
    points, chances = table.prepared[victim]
    return chances[0] if card.points == points[0] else chances[1] if card.points == points[1] else -1.0


def explode(table: Table, victim: int) -> float:
    return table.prepared[victim].chances[0]
