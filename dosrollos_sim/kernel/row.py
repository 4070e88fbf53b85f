"""The row of face-up cards. Each place knows which of the throws in hand would match its card."""

from typing import Any

from dosrollos_sim.kernel.bits import either, wide
from dosrollos_sim.kernel.house import most_places, row_size
from dosrollos_sim.kernel.state import Game, Setup

EMPTY = -1


def whole_row(setup: Setup) -> int:
    """The set of all its places."""
    return (1 << row_size(setup)) - 1


def filled_places(game: Game, setup: Setup) -> int:
    return whole_row(setup) & ~wide(game.gaps)


def card_in(game: Game, setup: Setup, place: int) -> int:
    """Its index in the deck, or EMPTY."""
    return either(filled_places(game, setup) >> place & 1, game.row[place], EMPTY)


def places_with(game: Game, setup: Setup, symbol: Any) -> int:
    """Those whose cards bear a symbol, such as `setup.bolt`."""
    places = 0
    for place in range(most_places()):
        places |= wide(symbol[game.row[place]]) << place
    return places & filled_places(game, setup)


def lay(game: Game, setup: Setup, place: int, card: int) -> None:
    game.row[place], game.matching[place] = card, game.throws_of[setup.number[card]] & game.throws


def match_new_throws(game: Game, setup: Setup) -> None:
    for place in range(most_places()):
        throws = either(filled_places(game, setup) >> place & 1, game.throws, 0)
        game.matching[place] = game.throws_of[setup.number[game.row[place]]] & throws


def matching_throws(game: Game) -> int:
    throws = 0
    for place in range(most_places()):
        throws |= game.matching[place]
    return throws


def matched_places(game: Game) -> int:
    """Those whose number has been rolled, and whose card is still to be taken."""
    places = 0
    for place in range(most_places()):
        places |= either(game.matching[place] & ~game.throws, 1 << place, 0)
    return places


def first_matched_place(game: Game) -> int:
    """The lowest of `matched_places`, if there is one, found in fewer steps."""
    first = most_places() - 1
    for place in range(most_places() - 2, -1, -1):
        first = either(game.matching[place] & ~game.throws, place, first)
    return first
