"""The row of face-up cards. Each place knows which of the throws in hand would match its card."""

from dosrollos_sim.game.cards import Card
from dosrollos_sim.kernel.bits import either, lowest, unlikely, wide, without_lowest
from dosrollos_sim.kernel.hooks import has_house_rules
from dosrollos_sim.kernel.house import most_places, row_size
from dosrollos_sim.kernel.state import Game, Setup

EMPTY = -1


def whole_row(setup: Setup) -> int:
    """Returns the set of all its places."""
    return (1 << row_size(setup)) - 1


def filled_places(game: Game, setup: Setup) -> int:
    return whole_row(setup) & ~wide(game.gaps)


def card_in(game: Game, setup: Setup, place: int) -> int:
    """Returns its index in the deck, or EMPTY."""
    return either(filled_places(game, setup) >> place & 1, game.row[place], EMPTY)


def places_with(game: Game, setup: Setup, effect: list[int]) -> int:
    """Returns the places whose cards have an effect, such as `setup.sweeps`."""
    places = 0
    for place in range(most_places()):
        places |= either(effect[game.row[place]], 1 << place, 0)
    return places & filled_places(game, setup)


def total_in(game: Game, places: int, effect: list[int]) -> int:
    """Adds up an effect, such as `setup.steals`, over the cards in these places."""
    total = 0
    for place in range(most_places()):
        total += either(places >> place & 1, effect[game.row[place]], 0)
    return total


def throws_that_win(game: Game, setup: Setup, place: int) -> int:
    """Returns a bit for each of the 36 throws of two dice that wins the card in this place."""
    return either(filled_places(game, setup) >> place & 1, setup.winning_throws[game.row[place]], 0)


def winning_throws(game: Game, setup: Setup) -> int:
    """Returns a bit for each throw that wins any card of the row."""
    throws = 0
    for place in range(most_places()):
        throws |= throws_that_win(game, setup, place)
    return throws


def row_of(game: Game, setup: Setup) -> list[Card | None]:
    """Returns the card in each place, for uncompiled code."""
    indexes = (card_in(game, setup, place) for place in range(setup.rules.row_size))
    return [None if index == EMPTY else setup.deck_cards[index] for index in indexes]


def outcome_of(game: Game, setup: Setup, throw: int) -> tuple[int, int]:
    """Returns the places that one of the 36 throws matches, and all throws that match just those."""
    places, alike = 0, -1
    for place in range(most_places()):
        throws = throws_that_win(game, setup, place)
        places |= either(throws & throw, 1 << place, 0)
        alike &= either(throws & throw, throws, ~throws)
    return places, alike


def lay(game: Game, setup: Setup, place: int, card: int) -> None:
    throws = game.throws_of[setup.number[card]]
    others = wide(setup.other_totals[card]) if has_house_rules() else 0
    while unlikely(others):
        throws, others = throws | game.throws_of[lowest(others)], without_lowest(others)
    game.row[place], game.matching[place] = card, throws & game.throws


def match_new_throws(game: Game, setup: Setup) -> None:
    for place in range(row_size(setup)):
        lay(game, setup, place, wide(game.row[place]))
    gaps = wide(game.gaps)
    while unlikely(gaps):
        game.matching[lowest(gaps)], gaps = 0, without_lowest(gaps)


def matching_throws(game: Game) -> int:
    throws = 0
    for place in range(most_places()):
        throws |= game.matching[place]
    return throws


def matched_places(game: Game) -> int:
    """Returns the places whose number has been rolled, and whose card is still to be taken."""
    places = 0
    for place in range(most_places()):
        places |= either(game.matching[place] & ~game.throws, 1 << place, 0)
    return places


def first_match_and_others(game: Game) -> tuple[int, int]:
    """Returns the lowest of `matched_places`, if there is one, and the throws that match the other places."""
    first, others, further_right = most_places() - 1, 0, game.matching[most_places() - 1]
    for place in range(most_places() - 2, -1, -1):
        matched = game.matching[place] & ~game.throws
        first, others = either(matched, place, first), either(matched, further_right, others | game.matching[place])
        further_right |= game.matching[place]
    return first, others
