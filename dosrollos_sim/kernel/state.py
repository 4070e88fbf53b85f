"""The two records that the kernel works on: a `Setup`, fixed for a match, and a `Game`.

Each is declared once. Uncompiled code uses the classes; compiled code uses `layout`'s records.
"""

import copy
from collections.abc import Hashable
from functools import cache
from typing import Annotated, Any, Self, cast, get_type_hints

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS

CAPACITY = 256  # room for cards: a power of two, so that an index wraps by a mask
MAX_PARAMS = 32
NOBODY = MAX_PLAYERS  # the winner of an unfinished game, and the robber of a seat never robbed

# A card's face, as one integer: its index in the deck, then its number, then its symbols.
INDEX_MASK, NUMBER_SHIFT, NUMBER_MASK = 0xFF, 8, 0xF
BOLT, HAND, STACK, OJOS, EXPLOSIVA = range(12, 17)

# The row is three faces in one word, so that it stays in a register. A place is the shift of its
# face, a set of places has a bit at each shift, and an empty place holds 0.
FACE_BITS = 20
FACE_MASK = (1 << FACE_BITS) - 1
LEFT, MIDDLE, RIGHT = 0, FACE_BITS, 2 * FACE_BITS
WHOLE_ROW = 1 << LEFT | 1 << MIDDLE | 1 << RIGHT

Int = Annotated[int, "i8"]
Byte = Annotated[int, "u1"]


class Record:
    """A field is annotated with its type code and length; 'cards' and 'words' depend on the capacity."""

    def __init__(self) -> None:
        vars(self).update(_blank(layout(type(self))))
        self._own_lists()

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._own_lists()
        return twin

    def _own_lists(self) -> None:
        vars(self).update({name: value[:] for name, value in vars(self).items() if isinstance(value, list)})


class Setup(Record):
    players: Byte
    cards: Byte
    words: Byte  # 64-bit words in a set of cards
    rolls_per_turn: Byte
    hand_blocks_explosion: Byte
    swept_cards_act: Byte
    refill_before_actions: Byte
    games_per_deal: Byte
    stack_cards_act: Byte  # whether any bears a bolt or is an explosiva
    target: Int
    max_rolls: Int
    round_step: Int  # one roll as a 64-bit fraction of a round
    deals_per_cycle: Int
    keys: Annotated[list[int], "i8", 3]  # of the dice, card and tie-break streams
    totals: Annotated[list[int], "i8", 7]  # of the deck: points, points that can be kept, then cards with each symbol
    in_deck: Annotated[list[int], "i8", "words"]
    stealable: Annotated[list[int], "i8", "words"]
    explodable: Annotated[list[int], "i8", "words"]
    face: Annotated[list[int], "u4", "cards"]
    points: Annotated[list[int], "u2", "cards"]
    kept_points: Annotated[list[int], "u2", "cards"]  # 0 for a stack card
    kept_bit: Annotated[list[int], "i8", "cards"]  # a card's bit in its word of a set; 0 for a stack card
    chooser: Annotated[list[int], "i8", MAX_PLAYERS]  # by bot: where `choices.ask` finds it
    params: Annotated[list[float], "f8", MAX_PLAYERS * MAX_PARAMS]


class Game(Record):
    """What every roll needs comes first, and fills one 64-byte cache line."""

    row: Int
    gaps: Int  # the empty places
    rolls: Int
    throws: Int  # the throws in hand that are still to be rolled
    hit: Int  # the throw that was just rolled, as a set of one
    card_stream: Int
    top: Annotated[int, "u4"]
    seam: Annotated[int, "u4"]
    bottom: Annotated[int, "u4"]
    me: Byte
    place: Byte  # the first that the roll matched
    steals_left: Byte
    explosions_left: Byte
    score: Annotated[list[int], "i8", MAX_PLAYERS]
    held: Annotated[list[int], "i8", "seat words"]  # sets of cards, at word * MAX_PLAYERS + seat
    pile: Annotated[list[int], "u1", "cards"]  # see pile.py, also for top, seam and bottom
    owner: Annotated[list[int], "u1", "cards"]  # stale unless the card is held
    last_robbed_by: Annotated[list[int], "u1", MAX_PLAYERS]
    last_exploded_by: Annotated[list[int], "u1", MAX_PLAYERS]
    dice_stream: Int
    tie_stream: Int
    choices: Int  # a checksum, to tell whether bots chose alike
    seating: Annotated[int, "u4"]  # four bits a seat: which bot sits there
    steals: Annotated[int, "u4"]
    explosions: Annotated[int, "u4"]
    throws_of: Annotated[list[int], "i8", 13]  # by total; of no meaning while `throws` is 0


def layout(record: type[Record], capacity: int = CAPACITY) -> np.dtype:
    return _layout(cast(Hashable, record), capacity)


@cache
def _layout(record: Any, capacity: int) -> np.dtype:
    words = capacity // 64
    lengths = {"cards": capacity, "words": words, "seat words": words * MAX_PLAYERS}
    fields = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        code, *length = hint.__metadata__
        fields.append((name, code, tuple(lengths.get(n, n) for n in length)))
    # An odd number of cache lines spreads a CPU's games over its cache, and of words a GPU's over its memory banks.
    unit = 64 if capacity == CAPACITY else 8
    if spare := (unit - np.dtype(fields, align=True).itemsize) % (2 * unit):
        fields.append(("padding", "i8", (spare // 8,)))
    return np.dtype(fields, align=True)


@cache
def _blank(dtype: np.dtype) -> dict[str, Any]:
    zeros = np.zeros((), dtype)
    return {name: zeros[name].tolist() for name in zeros.dtype.names or ()}


def pack(record: Record, capacity: int = CAPACITY) -> np.ndarray:
    """The record as compiled code reads it: an array of length 1."""
    packed = np.zeros(1, layout(type(record), capacity))
    for name, value in vars(record).items():
        if name == "padding":
            continue
        field = packed[name]
        if field.dtype == np.int64:
            field = field.view(np.uint64)  # Python holds words unsigned
        field[0] = value[: field.shape[1]] if isinstance(value, list) else value
    return packed
