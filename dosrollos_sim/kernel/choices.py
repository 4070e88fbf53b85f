"""The legal options of a steal or an explosion, and how the best-rated one is picked."""

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import (
    count,
    either,
    fold,
    lowest,
    only_lowest,
    plus,
    scale,
    unlikely,
    wide,
    without_lowest,
)
from dosrollos_sim.kernel.card_sets import held_by, held_by_anyone, words
from dosrollos_sim.kernel.hooks import rate_explosion, rate_steal
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.streams import ahead, word_at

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
        cards, before, tied = may_steal(game, setup, word), best, 0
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
    seats, best, tied = may_explode(game, setup), _LOWEST_RATING, 0
    while seats:
        best, tied = consider(seats, rate_explosion(game, setup, view, lowest(seats)), best, tied)
        seats = without_lowest(seats)
    return _nth(tied, scale(word_at(game.tie_stream, 0), count(tied))) if tied else NO_OPTION


def best_option(game: Game, setup: Setup, view: object) -> int:
    """Rates each legal option of the choice that is due, and picks uniformly among the best."""
    return best_steal(game, setup, view) if game.steals_left else best_explosion(game, setup, view)


def bot_in(seating: int, seat: int) -> int:
    return wide(seating) >> 4 * wide(seat) & 7


def close_choice(game: Game, setup: Setup, option: int) -> None:
    """Moves on to the tie-breaks of the next choice, whether or not this one needed any."""
    game.tie_stream = ahead(game.tie_stream, words(setup))
    game.picks = fold(plus(game.picks, option + 2), game.tie_stream)


def options_in(game: Game, setup: Setup, word: int) -> int:
    """Returns the options of the choice that is due, 64 at a time: cards to steal, or seats to explode."""
    if game.steals_left:
        return may_steal(game, setup, word)
    return 0 if word else may_explode(game, setup)


def has_option(game: Game, setup: Setup) -> bool:
    options = 0
    for word in range(words(setup)):
        options |= options_in(game, setup, word)
    return options != 0


SAME_FOR_ALL_BOTS = (may_steal, may_explode, has_option, consider, _nth, word_at)


def legal_options(game: Game, setup: Setup) -> list[int]:
    """Returns the options as a list, for uncompiled code."""
    masks = [options_in(game, setup, word) for word in range(words(setup))]
    return [64 * word + bit for word, mask in enumerate(masks) for bit in range(mask.bit_length()) if mask >> bit & 1]
