"""Sums up what is public in a game: the seats' cards, the row, the pile and whose roll it is."""

from typing import NamedTuple

from dosrollos_sim.kernel.bits import count, either, lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import held_by, words
from dosrollos_sim.kernel.dice import rolls_left_in, seat_at
from dosrollos_sim.kernel.pile import pile_size
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.vectors import Vector, spread, with_seat

_MOST_ROLLS = 64  # a longer run of misses is taken for one of this length


class Hands(NamedTuple):
    safe: Vector  # the points that no thief can take
    exposed: Vector  # the points that explosions could take,
    blast: Vector  # and those that the next one would
    shields: Vector
    loot: Vector  # the three biggest cards that can be stolen
    second_loot: Vector
    third_loot: Vector


def hands_of(game: Game, setup: Setup) -> Hands:
    hands = Hands(spread(0), spread(0), spread(0), spread(0), spread(0), spread(0), spread(0))
    for seat in range(wide(setup.players)):
        safe = exposed = shields = first_shield = loot = second = third = 0
        for word in range(words(setup)):
            cards = held_by(game, seat, word)
            while cards:  # from the fewest points to the most
                bit, cards = lowest(cards), without_lowest(cards)
                points, stealable = wide(setup.points[64 * word + bit]), setup.stealable[word] >> bit & 1
                safe += either(stealable, 0, points)
                exposed += either(setup.explodable[word] >> bit & 1, points, 0)
                first_shield = either(shields, first_shield, points)
                shields += setup.shielding[word] >> bit & 1
                third, second = either(stealable, second, third), either(stealable, loot, second)
                loot = either(stealable, points, loot)
        hands = Hands(
            with_seat(hands.safe, seat, safe),
            with_seat(hands.exposed, seat, exposed),
            with_seat(hands.blast, seat, either(shields, first_shield, exposed)),
            with_seat(hands.shields, seat, shields),
            with_seat(hands.loot, seat, loot),
            with_seat(hands.second_loot, seat, second),
            with_seat(hands.third_loot, seat, third),
        )
    return hands


class Pile(NamedTuple):
    """Holds sums over its cards, which tell nothing of their order."""

    cards: int
    points: int
    steals: int
    explosions: int
    extra_rolls: int
    throws: int  # of the 36 that win each


def pile_of(game: Game, setup: Setup) -> Pile:
    points = steals = explosions = extra_rolls = throws = 0
    for position in range(wide(game.top), wide(game.bottom)):
        card = wide(game.pile[position & len(game.pile) - 1])
        points, steals = points + wide(setup.kept_points[card]), steals + wide(setup.steals[card])
        explosions += wide(setup.explosions[card])
        extra_rolls += wide(setup.extra_rolls[card])
        throws += count(setup.winning_throws[card])
    return Pile(pile_size(game), points, steals, explosions, extra_rolls, throws)


def all_miss(chance_to_match: float, rolls: int) -> float:
    chance, factor, rolls = 1.0, 1 - chance_to_match, min(rolls, _MOST_ROLLS)
    while rolls > 0:
        chance, factor, rolls = chance * factor if rolls & 1 else chance, factor * factor, rolls >> 1
    return chance


class Order(NamedTuple):
    next_roller: int
    wait: Vector  # the rounds until each seat's next roll; a turn that is half used counts as if it lay in the past
    first: Vector  # the chance to be the one who wins the next card


def order_of(game: Game, setup: Setup, chance_to_match: float) -> Order:
    players, turn, roller = wide(setup.players), setup.rules.rolls_per_turn, seat_at(game, setup, game.rolls + 1)
    rolls = rolls_left_in(game, turn)
    rolls = either(rolls, rolls, turn)
    early, in_a_turn = all_miss(chance_to_match, rolls), all_miss(chance_to_match, turn)
    share = early * (1 - in_a_turn) / max(1e-9, 1 - all_miss(1 - in_a_turn, players))
    wait = first = spread(0)
    for turns in range(1, players + 1):  # the roller comes last, with what it may win now
        seat, is_roller = roller + turns - either(roller + turns < players, 0, players), turns == players
        wait = with_seat(wait, seat, (either(is_roller, 0, turns) + min(rolls, 2 * turn) / turn - 1) / players)
        first = with_seat(first, seat, share + (1 - early) * is_roller)
        share *= in_a_turn
    return Order(roller, wait, first)
