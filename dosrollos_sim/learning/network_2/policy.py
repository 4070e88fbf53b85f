"""The bot that plays by the network: it makes each move on a copy of the game, and rates it by its chance to win.

The network scores each seat, and the chances are a softmax over those scores and a 0 for nobody's winning.
"""

import math

import numpy as np

from dosrollos_sim.bots.table import OnTheGame, Table
from dosrollos_sim.bots.weights import NETWORK_2
from dosrollos_sim.game.cards import Card
from dosrollos_sim.kernel.bits import either, highest, lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import NO_OPTION, held_by, may_explode, may_steal, words
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.play import carry_out, winner_of
from dosrollos_sim.kernel.records import copy_of
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.vectors import in_seat
from dosrollos_sim.learning.network_2.features import inputs

_NOT_TRIED = -1.0  # the rating of a move that the network was not asked about
_SIZES_TRIED = 3  # of one victim's cards


@out_of_line
def _chance(game: Game, setup: Setup, weights: np.ndarray, reply: bool) -> float:
    me, winner = wide(game.me), winner_of(game, setup)
    if winner != NOBODY:
        return 1.0 * (winner == me)
    scores = NETWORK_2(weights, inputs(game, setup, either(reply, me, -1)), wide(setup.players))
    own, total = 0.0, 1.0
    for seat in range(wide(setup.players)):
        strength = math.exp(min(500.0, in_seat(scores, seat)))
        own, total = strength if seat == me else own, total + strength
    return own / total


def _obvious_move(game: Game, setup: Setup) -> int:
    """Returns the biggest card, or the highest score."""
    option, seats = NO_OPTION, 0 if game.steals_left else may_explode(game, setup)
    for word in range(words(setup) if game.steals_left else 0):
        cards = may_steal(game, setup, word)
        option = either(cards, 64 * word + highest(cards | 1), option)
    while seats:
        seat, seats = lowest(seats), without_lowest(seats)
        option = seat if option == NO_OPTION or game.score[seat] > game.score[option] else option
    return option


def _chance_after(game: Game, setup: Setup, option: int, weights: np.ndarray, reply: bool) -> float:
    """An explosion that follows a steal is tried on every rival. Any other further move is the obvious one."""
    after = copy_of(game)
    carry_out(after, setup, option)
    while after.steals_left:
        carry_out(after, setup, _obvious_move(after, setup))
    best, victims = 0.0, may_explode(after, setup) if game.steals_left and after.explosions_left else 0
    while True:
        at_last = copy_of(after)
        if victims:
            carry_out(at_last, setup, lowest(victims))
        while at_last.explosions_left:
            carry_out(at_last, setup, _obvious_move(at_last, setup))
        best, victims = max(best, _chance(at_last, setup, weights, reply)), without_lowest(victims)
        if not victims:
            return best


def _kind(setup: Setup, card: int) -> int:
    """Cards of one kind are the same to their holder."""
    word, bit = card >> 6, card & 63
    return 4 * wide(setup.points[card]) + 2 * (setup.explodable[word] >> bit & 1) + (setup.shielding[word] >> bit & 1)


def _rate_steal(game: Game, setup: Setup, weights: np.ndarray, reply: bool, victim: int, face: Card) -> float:
    """Of the victim's cards, one of each of the biggest kinds is tried, and any shield."""
    # In a duel between good players a smaller card seldom pays, and the network's errors would cost more.
    rating, kinds_left, last_kind = _NOT_TRIED, _SIZES_TRIED if setup.players > 2 or reply else 1, -1
    for word in range(words(setup) - 1, -1, -1):
        cards = held_by(game, victim, word) & setup.stealable[word]
        while cards:
            card, cards = 64 * word + highest(cards), cards ^ 1 << highest(cards)
            kind = _kind(setup, card)
            is_shown = setup.points[card] == face.points and setup.number[card] == face.number
            if kind != last_kind and is_shown and (kinds_left > 0 or kind & 1):
                rating = max(rating, _chance_after(game, setup, card, weights, reply))
            kinds_left, last_kind = kinds_left - (kind != last_kind), kind
    return rating


def _rate_explosion(game: Game, setup: Setup, weights: np.ndarray, reply: bool, victim: int) -> float:
    return _chance_after(game, setup, victim, weights, reply)


_steal, _explode = OnTheGame(_rate_steal), OnTheGame(_rate_explosion)


def steal(table: Table, victim: int, card: Card) -> float:
    return _steal(table, (table.params.weights, table.params.reply, victim, card))


def explode(table: Table, victim: int) -> float:
    return _explode(table, (table.params.weights, table.params.reply, victim))
