"""The legal options of a steal or an explosion, and how the best-rated one is picked."""

from typing import Any

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import either, fold, lowest, scale, wide, without_lowest
from dosrollos_sim.kernel.pile import free_slot
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.streams import ahead, word_at

NO_OPTION = -1
_LOWEST_RATING = float("-inf")


def held_by(game: Game, seat: int, word: int) -> int:
    return game.held[word * MAX_PLAYERS + seat]


def held_by_anyone(game: Game, word: int) -> int:
    cards = 0
    for seat in range(MAX_PLAYERS):  # empty seats hold nothing, and a fixed count unrolls
        cards |= held_by(game, seat, word)
    return cards


def may_steal(game: Game, setup: Setup, word: int) -> int:
    return held_by_anyone(game, word) & ~held_by(game, game.me, word) & setup.stealable[word]


def may_explode(game: Game, setup: Setup) -> int:
    seats = 0
    for word in range(setup.words):
        for seat in range(MAX_PLAYERS):
            seats |= either(held_by(game, seat, word) & setup.explodable[word], 1 << seat, 0)
    return seats & ~(1 << game.me)


def rate_steal(game: Game, setup: Setup, view: Any, victim: int, card: int) -> float:
    """Replaced at link time by a bot's own."""
    raise NotImplementedError


def rate_explosion(game: Game, setup: Setup, view: Any, victim: int) -> float:
    """Replaced at link time by a bot's own."""
    raise NotImplementedError


def consider(game: Game, option: int, rating: float, best: float, ties: int) -> tuple[float, int]:
    """Keeps the best-rated options so far in the pile's free slots: each option is, or holds, a held card."""
    if rating != rating:
        raise ValueError("a rating is NaN")
    ties = either(rating > best, 0, ties)
    game.pile[free_slot(game, ties)] = option
    return rating if rating > best else best, ties + (rating >= best)


def best_options(game: Game, setup: Setup, view: Any) -> int:
    """Rates each legal option of the choice that is due. Returns how many tie for best."""
    best, ties = _LOWEST_RATING, 0
    if game.steals_left:
        for word in range(setup.words):
            cards = may_steal(game, setup, word)
            while cards:
                card = word * 64 + lowest(cards)
                rating = rate_steal(game, setup, view, wide(game.owner[card]), card)
                best, ties = consider(game, card, rating, best, ties)
                cards = without_lowest(cards)
    else:
        seats = may_explode(game, setup)
        while seats:
            victim = lowest(seats)
            best, ties = consider(game, victim, rate_explosion(game, setup, view, victim), best, ties)
            seats = without_lowest(seats)
    return ties


def ask(game: Game, setup: Setup, bot: int) -> int:
    """Has a bot run `best_options`. Replaced at link time by the back end's way to reach the bot."""
    raise NotImplementedError


def bot_in(seating: int, seat: int) -> int:
    return wide(seating) >> 4 * wide(seat) & 7


def choose(game: Game, setup: Setup) -> int:
    """The roller's pick of a card to steal or a seat to explode. Ties are broken uniformly."""
    ties = ask(game, setup, bot_in(game.seating, game.me))
    option = wide(game.pile[free_slot(game, scale(word_at(game.tie_stream, 0), ties))]) if ties else NO_OPTION
    game.tie_stream = ahead(game.tie_stream, 1)
    game.choices = fold(ahead(game.choices, option + 2), game.tie_stream)
    return option


def has_option(game: Game, setup: Setup) -> bool:
    if not game.steals_left:
        return may_explode(game, setup) != 0
    cards = 0
    for word in range(setup.words):
        cards |= may_steal(game, setup, word)
    return cards != 0


def legal_options(game: Game, setup: Setup) -> list[int]:
    """As a list, for uncompiled code."""
    masks = [may_steal(game, setup, w) for w in range(setup.words)] if game.steals_left else [may_explode(game, setup)]
    return [64 * word + bit for word, mask in enumerate(masks) for bit in range(mask.bit_length()) if mask >> bit & 1]
