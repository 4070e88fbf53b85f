"""A set of cards has a bit for each card of the deck, 64 to a word.

Compiled for a small deck, the length of `setup.in_deck` is the constant 1, so all loops over words fall away.
"""

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import either, highest, lowest, unlikely, wide, without_lowest
from dosrollos_sim.kernel.state import Game, Setup


def words(setup: Setup) -> int:
    return 1 if len(setup.in_deck) == 1 else wide(setup.words)


def word_of(setup: Setup, card: int) -> int:
    return card >> 6 & (len(setup.in_deck) - 1)


def held_by(game: Game, seat: int, word: int) -> int:
    return game.held[word * MAX_PLAYERS + seat]


def held_by_anyone(game: Game, word: int) -> int:
    cards = 0
    for seat in range(MAX_PLAYERS):  # empty seats hold nothing, and a fixed count unrolls
        cards |= held_by(game, seat, word)
    return cards


def protected_points(game: Game, setup: Setup, seat: int) -> int:
    points = 0
    for word in range(words(setup)):
        cards = held_by(game, seat, word) & ~setup.stealable[word]
        while cards:
            points += wide(setup.points[64 * word + lowest(cards)])
            cards = without_lowest(cards)
    return points


def biggest_points(game: Game, setup: Setup, seat: int) -> int:
    """A deck is sorted by points, so a set's biggest card is its highest."""
    word = words(setup) - 1
    while unlikely(word) and not held_by(game, seat, word) & setup.stealable[word]:
        word -= 1
    cards = held_by(game, seat, word) & setup.stealable[word]
    return either(cards, setup.points[64 * word + highest(cards | 1)], 0)
