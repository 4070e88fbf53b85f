"""What the seats hold, the legal options of a steal or an explosion, and how the best-rated one is picked.

A set of cards has a bit for each card of the deck, 64 to a word. Compiled for a small deck, the length of
`setup.in_deck` is the constant 1, so all loops over words fall away.
"""

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import (
    count,
    either,
    fold,
    highest,
    lowest,
    only_lowest,
    plus,
    scale,
    unlikely,
    wide,
    without_lowest,
)
from dosrollos_sim.kernel.hooks import rate_explosion, rate_steal
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.streams import ahead, word_at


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


def is_held(game: Game, setup: Setup, card: int) -> bool:
    return held_by(game, wide(game.owner[card]), word_of(setup, card)) >> (card & 63) & 1 != 0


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


NO_OPTION = -1
_LOWEST_RATING = float("-inf")


def may_steal(game: Game, setup: Setup, word: int) -> int:
    return held_by_anyone(game, word) & ~held_by(game, game.me, word) & setup.stealable[word]


def may_explode(game: Game, setup: Setup) -> int:
    seats = 0
    for word in range(words(setup)):
        for seat in range(MAX_PLAYERS):
            seats |= either(held_by(game, seat, word) & setup.explodable[word], 1 << seat, 0)
    return seats & ~(1 << game.me)


def cards_offered(game: Game, setup: Setup, word: int) -> int:
    return game.offered[word] if unlikely(setup.has_rulebook) else may_steal(game, setup, word)


def seats_offered(game: Game, setup: Setup) -> int:
    return game.offered[0] if unlikely(setup.has_rulebook) else may_explode(game, setup)


def consider(options: int, rating: float, best: float, tied: int) -> tuple[float, int]:
    """Weighs the lowest of a set of options. Returns the best rating so far, and the set of those that have it."""
    if rating != rating:
        raise ValueError("a rating is NaN")
    tied = either(rating > best, 0, tied) | either(rating < best, 0, only_lowest(options))
    return rating if rating > best else best, tied


def _nth(options: int, n: int) -> int:
    options = either(n, without_lowest(options), options)  # most ties are of two, and this spares them a branch
    while unlikely(n > 1):
        options, n = without_lowest(options), n - 1
    return lowest(options)


def best_steal(game: Game, setup: Setup, view: object) -> int:
    """Cards come 64 at a time. Each word's tied cards take over the pick with their share of all ties so far."""
    best, ties, picked = _LOWEST_RATING, 0, NO_OPTION
    for word in range(words(setup)):
        cards, before, tied = cards_offered(game, setup, word), best, 0
        while cards:
            card = word * 64 + lowest(cards)
            best, tied = consider(cards, rate_steal(game, setup, view, wide(game.owner[card]), card), best, tied)
            cards = without_lowest(cards)
        ties = either(best > before, 0, ties) + count(tied)
        n = scale(word_at(game.tie_stream, word), ties)
        if n < count(tied):
            picked = word * 64 + _nth(tied, n)
    return picked


def best_explosion(game: Game, setup: Setup, view: object) -> int:
    seats, best, tied = seats_offered(game, setup), _LOWEST_RATING, 0
    while seats:
        best, tied = consider(seats, rate_explosion(game, setup, view, lowest(seats)), best, tied)
        seats = without_lowest(seats)
    return _nth(tied, scale(word_at(game.tie_stream, 0), count(tied))) if tied else NO_OPTION


def best_option(game: Game, setup: Setup, view: object) -> int:
    """Rates each legal option of the choice that is due, and picks uniformly among the best."""
    return best_steal(game, setup, view) if game.steals_left else best_explosion(game, setup, view)


_SEAT_BITS, _BOT_MASK = 4, 7  # a seating has so many bits for each seat, of which these hold the bot's number


def bot_in(seating: int, seat: int) -> int:
    return (wide(seating) >> _SEAT_BITS * wide(seat)) & _BOT_MASK


def with_bot_in(seating: int, seat: int, bot: int) -> int:
    shift = _SEAT_BITS * wide(seat)
    return (wide(seating) & ~(_BOT_MASK << shift)) | (bot << shift)


def side_of(game: Game, bot: int) -> int:
    """Returns which of the match's sides makes this bot's choice. A joined bot's two differ."""
    return 2 * bot + (game.steals_left == 0)


def is_ally(game: Game, seat: int) -> bool:
    return (bot_in(game.seating, seat) == bot_in(game.seating, game.me)) & (seat != game.me)


def close_choice(game: Game, setup: Setup, option: int) -> None:
    """Moves on to the tie-breaks of the next choice, whether or not this one needed any."""
    game.tie_stream = ahead(game.tie_stream, words(setup))
    game.picks = fold(plus(game.picks, option + 2), game.tie_stream)


def options_in(game: Game, setup: Setup, word: int) -> int:
    """Returns the options of the choice that is due, 64 at a time: cards to steal, or seats to explode."""
    if game.steals_left:
        return cards_offered(game, setup, word)
    return 0 if word else seats_offered(game, setup)


def has_option(game: Game, setup: Setup) -> bool:
    options = 0
    for word in range(words(setup)):
        options |= options_in(game, setup, word)
    return options != 0


SAME_FOR_ALL_BOTS = (cards_offered, seats_offered, has_option, consider, _nth, word_at)


def legal_options(game: Game, setup: Setup) -> list[int]:
    """Returns the options as a list, for uncompiled code."""
    masks = [options_in(game, setup, word) for word in range(words(setup))]
    return [64 * word + bit for word, mask in enumerate(masks) for bit in range(mask.bit_length()) if mask >> bit & 1]
