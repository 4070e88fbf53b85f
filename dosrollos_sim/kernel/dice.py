"""Dice, 64 throws at a time, and whose roll it is.

Four rolls in five miss, so rolls are not visited one by one. Six random words are read as the bits
of two eight-sided dice in 64 throws, and throws with a face above six are dropped. What remains is
exactly two fair dice, and the next roll that wins a card is the lowest bit of a mask.
"""

from collections.abc import Iterator, Sequence

from dosrollos_sim.kernel.bits import complement, scale, times, wide
from dosrollos_sim.kernel.hooks import has_house_rules
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.streams import ahead, word_at

_WORDS = 6
_EACH_BYTE = 0x0101_0101_0101_0101


def throw_dice(game: Game) -> None:
    stream = game.dice_stream
    a0, a1, a2 = word_at(stream, 0), word_at(stream, 1), word_at(stream, 2)
    b0, b1, b2 = word_at(stream, 3), word_at(stream, 4), word_at(stream, 5)
    game.dice_stream = ahead(stream, _WORDS)
    game.throws = complement(a1 & a2 | b1 & b2)

    # Add the faces, counted from 0, in all 64 throws at once.
    ones, carry = a0 ^ b0, a0 & b0
    twos, carry = a1 ^ b1 ^ carry, a1 & b1 | carry & (a1 ^ b1)
    fours, eights = a2 ^ b2 ^ carry, a2 & b2 | carry & (a2 ^ b2)

    # A sum above 10 needs a dropped throw, so 8 to 10 need not look at the fours.
    none, one, two, three = ~ones & ~twos, ones & ~twos, ~ones & twos, ones & twos
    low = complement(fours | eights)
    of = game.throws_of
    of[2], of[3], of[4], of[5] = low & none, low & one, low & two, low & three
    of[6], of[7], of[8], of[9] = fours & none, fours & one, fours & two, fours & three
    of[10], of[11], of[12] = eights & none, eights & one, eights & two


def seat_of_roll(setup: Setup, roll: int) -> int:
    """Returns `roll // rolls_per_turn % players`, without dividing. Rolls count from 0.

    `round_step` is rounded up by under 2**-64, and a million such errors are far less than one roll.
    """
    return scale(times(roll, setup.round_step), setup.players)


def next_hand(stream: int) -> int:
    """Returns the stream that gives the next 64 throws."""
    return ahead(stream, _WORDS)


def fair_throws(stream: int) -> int:
    """Returns the throws that `throw_dice` would keep. This and the next few serve whatever needs each roll's faces."""
    return complement(word_at(stream, 1) & word_at(stream, 2) | word_at(stream, 4) & word_at(stream, 5))


def _hand_of(stream: int) -> tuple[int, ...]:
    a0, a1, a2 = word_at(stream, 0), word_at(stream, 1), word_at(stream, 2)
    b0, b1, b2 = word_at(stream, 3), word_at(stream, 4), word_at(stream, 5)
    return a0, a1, a2, b0, b1, b2


def _faces_from_0(hand: Sequence[int], throw: int, mask: int) -> tuple[int, int]:
    """Each bit of `mask` reads one throw: the lowest this one, and any other a throw so much later."""
    first = (hand[0] >> throw & mask) | (hand[1] >> throw & mask) << 1 | (hand[2] >> throw & mask) << 2
    second = (hand[3] >> throw & mask) | (hand[4] >> throw & mask) << 1 | (hand[5] >> throw & mask) << 2
    return first, second


def faces_of(stream: int, throw: int) -> tuple[int, int]:
    first, second = _faces_from_0(_hand_of(stream), throw, 1)
    return first + 1, second + 1


def lay_out_faces(stream: int, words: list[int]) -> None:
    """Works out all 64 throws, eight at a time. Throw t is byte t // 8 of word t % 8, with four bits for each die."""
    hand = _hand_of(stream)
    for n in range(8):
        first, second = _faces_from_0(hand, n, _EACH_BYTE)
        words[n] = (first + _EACH_BYTE) << 4 | (second + _EACH_BYTE)


def faces_laid_out(words: list[int], throw: int) -> tuple[int, int]:
    both = words[throw & 7] >> 8 * (throw >> 3)
    return both >> 4 & 7, both & 7


def each_roll(stream: int) -> Iterator[tuple[int, int]]:
    """Yields the faces that this stream deals, for uncompiled code."""
    while True:
        throws = fair_throws(stream)
        yield from (faces_of(stream, throw) for throw in range(64) if throws >> throw & 1)
        stream = next_hand(stream)


def clock(game: Game, roll: int) -> int:
    """Takes the latest roll or one to come, counted from 1. Turns go by this clock, which extra rolls set back.

    roll     1  2  3  4  5  6       Roll 2 wins two extra rolls. The clock is set back by two,
    clock    1  2  1  2  3  4       but never to before the turn's first roll.
    """
    return max(roll - wide(game.extra_rolls), wide(game.long_turn)) if has_house_rules() else roll


def seat_at(game: Game, setup: Setup, roll: int) -> int:
    return seat_of_roll(setup, clock(game, roll) - 1)


def rolls_left_in(game: Game, length: int) -> int:
    """Returns the rolls still to come in the turn, or round, of the latest roll. `length` is its usual number."""
    now = clock(game, game.rolls)
    return -now % length + now - (game.rolls - wide(game.extra_rolls))


def lengthen_turn(game: Game, setup: Setup, roll: int, extra_rolls: int) -> None:
    now = clock(game, roll)
    game.long_turn = now - (now - 1) % setup.rules.rolls_per_turn
    game.extra_rolls += extra_rolls
