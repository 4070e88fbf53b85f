"""The two records that the kernel works on: a `Setup`, fixed for a match, and a `Game`."""

from collections import namedtuple
from typing import TYPE_CHECKING, Annotated

from dosrollos_sim.game.cards import SYMBOLS
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules
from dosrollos_sim.kernel.records import SCRATCH, Byte, Count, Int, Record

MAX_PARAMS = 32
NOBODY = MAX_PLAYERS  # the winner of an unfinished game, and the robber of a seat never robbed

# The row is one word, so that it stays in a register. Each place holds a card's face, or 0 if it is empty:
#
#    63         48 47         32 31         16 15          0
#   |   FOURTH    |    RIGHT    |   MIDDLE    |    LEFT     |     FOURTH only under the house rule row_size
#
#        15        14     13     12    11    8 7           0
#   | explosiva | ojos | stack | bolt | number | index in deck |
#
# A place is known by the shift of its face, and a set of places has a bit at each of their shifts.
# Symbols that do nothing in the row are not in a face; `Setup.symbols` has them all.
INDEX_MASK, NUMBER_SHIFT, NUMBER_MASK = 0xFF, 8, 0xF
BOLT, STACK, OJOS, EXPLOSIVA = range(12, 16)
FACE_SYMBOLS = {"bolt": BOLT, "stack": STACK, "ojos": OJOS, "explosiva": EXPLOSIVA}
FACE_BITS = 16
FACE_MASK = (1 << FACE_BITS) - 1
LEFT, MIDDLE, RIGHT, FOURTH = range(0, 64, FACE_BITS)
EVERY_PLACE = 1 << LEFT | 1 << MIDDLE | 1 << RIGHT | 1 << FOURTH

if TYPE_CHECKING:

    class Totals(tuple[int, ...]):
        _fields: tuple[str, ...]

        def __new__(cls, *totals: int) -> "Totals": ...

        def __getattr__(self, name: str) -> int: ...

else:
    # Of the whole deck, so that a bot need not add them up at every choice. A symbol counts the cards that bear it.
    Totals = namedtuple("Totals", ["points", "keepable_points", *SYMBOLS])


class Setup(Record):
    players: Byte
    cards: Byte
    words: Byte  # 64-bit words in a set of cards
    games_per_deal: Byte
    stack_cards_act: Byte  # whether any bears a bolt or is an explosiva
    round_step: Int  # one roll as a 64-bit fraction of a round
    deals_per_cycle: Int
    rules: Rules  # with a head start for each of MAX_PLAYERS seats
    keys: Annotated[list[int], "i8", 3]  # of the dice, card and tie-break streams
    totals: Totals
    in_deck: Annotated[list[int], "i8", "words"]
    stealable: Annotated[list[int], "i8", "words"]
    explodable: Annotated[list[int], "i8", "words"]
    face: Annotated[list[int], "u2", "cards"]
    symbols: Annotated[list[int], "u2", "cards"]  # a bit for each, in the order of Card's fields
    points: Annotated[list[int], "u2", "cards"]
    kept_points: Annotated[list[int], "u2", "cards"]  # 0 for a stack card
    kept_bit: Annotated[list[int], "i8", "cards"]  # a card's bit in its word of a set; 0 for a stack card
    chooser: Annotated[list[int], "i8", MAX_PLAYERS]  # by bot: where `hooks.ask` finds it
    params: Annotated[list[float], "f8", MAX_PLAYERS * MAX_PARAMS]  # for an array, its offset in `arrays`
    arrays: Int  # the address of the parameters that are arrays
    # A CPU thread has a setup of its own, and writes to these.
    asking: Int  # the deal and the bot that is being asked, so that one that never answers can be named
    log: Int  # the address of a watcher's rows of numbers,
    log_room: Int  # how many fit there,
    logged: Int  # and how many it had to write


class Game(Record):
    """What every roll needs comes first, and fills one 64-byte cache line."""

    row: Int
    gaps: Int  # the empty places
    rolls: Int
    throws: Int  # the throws in hand that are still to be rolled
    hit: Int  # the throw that was just rolled, as a set of one
    card_stream: Int
    top: Count
    seam: Count
    bottom: Count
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
    deal: Int
    seating: Count  # four bits a seat: which bot sits there
    first_seating: Count  # where the deal's seatings begin in the cycle
    steals: Count
    explosions: Count
    last_roll: Count  # under the house rule equal_turns: the roll at which the game ends, unless a score changes
    sharers: Byte  # the deal's games that this one stands for, a bit each; see forks.py
    throws_of: Annotated[list[int], "i8", 13, SCRATCH]  # by total; of no meaning while `throws` is 0
