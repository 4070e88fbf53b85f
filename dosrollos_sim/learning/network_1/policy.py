"""The bot that plays by a network: it takes the move after which its own chance to win is highest.

The network scores each seat, and the chances are a softmax over those scores and a 0 for nobody's winning.
"""

import math
from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.table import Table
from dosrollos_sim.bots.tuples import for_each_seat, with_item
from dosrollos_sim.bots.weights import NETWORK_1
from dosrollos_sim.game.cards import Card
from dosrollos_sim.learning.network_1.features import Scene, inputs, scene_of, standings_of
from dosrollos_sim.learning.network_1.seats import (
    EMPTY,
    Pile,
    Seats,
    biggest,
    next_smaller,
    read_seats,
    try_explosion,
    try_steal,
)

_NO_VICTIM = _NO_CARD = -1
_NOT_TRIED = -1.0  # the rating of a move that the network was not asked about


class _View(NamedTuple):
    me: int
    scene: Scene
    seats: Seats
    pile: Pile
    steals_left: int
    explosions_left: int
    weights: np.ndarray
    reply: bool


def _can_be_exploded(view: _View, seats: Seats, n: int) -> bool:
    return n != view.me and seats[n].exposed > 0


def _highest_victim(view: _View, seats: Seats) -> int:
    victim, top = _NO_VICTIM, -1
    for n in range(view.scene.players):
        if _can_be_exploded(view, seats, n) and seats[n].score > top:
            victim, top = n, seats[n].score
    return victim


def _chance(view: _View, seats: Seats, pile: Pile) -> float:
    scene, standings = view.scene, standings_of(view.scene, seats, for_each_seat(0.0))
    if seats[view.me].score >= scene.target:
        last_roll = scene.next_roller == 0 and scene.rolls_used == 0
        if not scene.equal_turns or (last_roll and seats[view.me].score > standings.second):
            return 1.0
    own, total = 0.0, 1.0
    for n in range(scene.players):
        score = NETWORK_1(view.weights, inputs(scene, seats, pile, standings, n, view.reply and n == view.me))
        strength = math.exp(min(500.0, score))
        own, total = strength if n == view.me else own, total + strength
    return own / total


def _try_steals(view: _View, seats: Seats, victim: int, points: int) -> None:
    """Any further steals on this roll are reckoned to take the biggest card."""
    try_steal(seats, view.me, victim, points)
    for _ in range(view.steals_left):
        richest, top = _NO_VICTIM, (-1, -1)
        for n in range(view.scene.players):
            rank = biggest(seats[n].loot), seats[n].score
            if n != view.me and seats[n].loot and rank > top:
                richest, top = n, rank
        if richest != _NO_VICTIM:
            try_steal(seats, view.me, richest, biggest(seats[richest].loot))


def _copy(view: _View, seats: Seats, original: Seats) -> None:
    for n in range(view.scene.players):
        seats[n] = original[n]


def _after_explosions(view: _View, before: Seats, first: int, explosions: int) -> float:
    """Returns the chance to win after exploding this victim, and then the highest score as often as is due."""
    seats, pile, victim = for_each_seat(EMPTY), view.pile, first
    _copy(view, seats, before)
    for _ in range(explosions):
        if victim != _NO_VICTIM:
            pile = try_explosion(seats, pile, victim)
            victim = _highest_victim(view, seats)
    return _chance(view, seats, pile)


def _worth(view: _View, victim: int, points: int) -> float:
    """Returns the chance to win after stealing these points from the victim or, for `_NO_CARD`, after exploding it.

    An explosion that follows a steal is tried on every rival.
    """
    seats, explosions, victims = for_each_seat(EMPTY), view.explosions_left + 1, 1 << victim
    _copy(view, seats, view.seats)
    if points != _NO_CARD:
        _try_steals(view, seats, victim, points)
        explosions, victims = view.explosions_left, 0
        for n in range(view.scene.players if explosions else 0):
            victims |= _can_be_exploded(view, seats, n) << n
    if not victims:  # then one turn of the loop stands for exploding nobody
        explosions, victims = 0, 1
    best = 0.0
    for first in range(view.scene.players):
        if victims >> first & 1:
            best = max(best, _after_explosions(view, seats, first, explosions))
    return best


class Weighed(NamedTuple):
    """Holds the moves against one victim that are worth a look, by their points, and the chance after each."""

    points: tuple[int, int]
    chances: tuple[float, float]


def prepare(table: Table) -> tuple[Weighed, ...]:
    """From each victim, only its biggest card and its next smaller one are tried."""
    seats = for_each_seat(EMPTY)
    pile = read_seats(table, seats)
    weights, reply = table.params.weights, table.params.reply
    view = _View(table.me, scene_of(table), seats, pile, table.steals_left, table.explosions_left, weights, reply)
    none = Weighed((_NO_CARD, _NO_CARD), (_NOT_TRIED, _NOT_TRIED))
    weighed = for_each_seat(none)
    # In a duel between good players a smaller card seldom pays, and the network's errors would cost more.
    tries_smaller = table.players > 2 or reply
    for victim in range(table.players):
        loot, weighed[victim] = seats[victim].loot, none
        if victim != table.me and (loot if table.stealing else seats[victim].exposed):
            smaller = next_smaller(loot) if tries_smaller else _NO_CARD
            points, chances = (biggest(loot), smaller) if table.stealing else none.points, none.chances
            for n in range(1 if points[1] == _NO_CARD else 2):
                chances = with_item(chances, n, _worth(view, victim, points[n]))
            weighed[victim] = Weighed(points, chances)
    return weighed[0], weighed[1], weighed[2], weighed[3], weighed[4], weighed[5], weighed[6], weighed[7]


def steal(table: Table, victim: int, card: Card) -> float:
    points, chances = table.prepared[victim]
    return chances[0] if card.points == points[0] else chances[1] if card.points == points[1] else _NOT_TRIED


def explode(table: Table, victim: int) -> float:
    return table.prepared[victim].chances[0]
