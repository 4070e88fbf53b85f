"""The table in short, so that a move can be tried on it without a copy of the game or any memory."""

from typing import NamedTuple

from dosrollos_sim.bots.table import Table

# A seat's loot is a short sorted list in one word, so that trying a move needs no memory:
#     | 5th biggest | 4th | 3rd | 2nd | biggest |     each as its points + 1, or 0 for no card
_BITS, _KEPT = 12, 5
_MASK, _ALL = (1 << _BITS) - 1, (1 << _BITS * _KEPT) - 1


class Seat(NamedTuple):
    score: int
    blast: int  # the points that an explosion would take
    safe: int  # the points that no thief can take
    loot: int  # its five biggest stealable cards
    exposed: int  # the cards that an explosion would take,
    bolts: int  # and those of them with a bolt
    explosivas: int  # or an explosiva


class Pile(NamedTuple):
    cards: int
    points: int
    bolts: int
    explosivas: int


Seats = list[Seat]  # from `for_each_seat`
EMPTY = Seat(0, 0, 0, 0, 0, 0, 0)


def biggest(loot: int) -> int:
    return max(0, (loot & _MASK) - 1)


def second_biggest(loot: int) -> int:
    return biggest(loot >> _BITS)


def next_smaller(loot: int) -> int:
    """Returns the points of the biggest card that is smaller than the biggest; -1 if none is known."""
    top = loot & _MASK
    while loot and loot & _MASK == top:
        loot >>= _BITS
    return (loot & _MASK) - 1


def _without(loot: int, points: int) -> int:
    for shift in range(0, _BITS * _KEPT, _BITS):
        if loot >> shift & _MASK == points + 1:
            bigger, smaller = loot & ((1 << shift) - 1), loot >> (shift + _BITS)
            return bigger | smaller << shift
    return loot


def _with_biggest(loot: int, points: int) -> int:
    """Puts a card at the front, and drops the smallest if the list is full."""
    return (loot & _ALL >> _BITS) << _BITS | points + 1


def _with(loot: int, points: int) -> int:
    for shift in range(0, _BITS * _KEPT, _BITS):
        if loot >> shift & _MASK <= points:
            return loot & ((1 << shift) - 1) | (_with_biggest(loot >> shift, points) & _ALL >> shift) << shift
    return loot


def read_seats(table: Table, seats: Seats) -> Pile:
    """Fills them in, and returns what is left for the pile."""
    cards, points = len(table.deck), table.totals.keepable_points
    bolts, explosivas = table.totals.bolt, table.totals.explosiva
    for card in table.row:
        cards, points = cards - 1, points - (0 if card.stack else card.points)
        bolts, explosivas = bolts - card.bolt, explosivas - card.explosiva
    for n in range(table.players):
        blast = stealable = loot = exposed = own_bolts = own_explosivas = 0
        for card in table.held[n]:  # from the fewest points to the most
            cards, points = cards - 1, points - card.points
            bolts, explosivas = bolts - card.bolt, explosivas - card.explosiva
            goes = 0 if card.hand and table.rules.hand_blocks_explosion else 1
            blast, exposed = blast + goes * card.points, exposed + goes
            own_bolts, own_explosivas = own_bolts + goes * card.bolt, own_explosivas + goes * card.explosiva
            if not card.hand:
                stealable, loot = stealable + card.points, _with_biggest(loot, card.points)
        score = table.score[n]
        seats[n] = Seat(score, blast, score - stealable, loot, exposed, own_bolts, own_explosivas)
    return Pile(cards, points, bolts, explosivas)


def _gaining(seat: Seat, points: int, cards: int, loot: int) -> Seat:
    score, blast, safe, _, exposed, bolts, explosivas = seat
    return Seat(score + points, blast + points, safe, loot, exposed + cards, bolts, explosivas)


def try_steal(seats: Seats, thief: int, victim: int, points: int) -> None:
    """The card's symbols are left where they were, so that equal points from one victim rate alike."""
    seats[thief] = _gaining(seats[thief], points, 1, _with(seats[thief].loot, points))
    seats[victim] = _gaining(seats[victim], -points, -1, _without(seats[victim].loot, points))


def try_explosion(seats: Seats, pile: Pile, victim: int) -> Pile:
    was = seats[victim]
    left = was.score - was.blast
    seats[victim] = Seat(left, 0, left, 0, 0, 0, 0)
    return Pile(
        pile.cards + was.exposed, pile.points + was.blast, pile.bolts + was.bolts, pile.explosivas + was.explosivas
    )
