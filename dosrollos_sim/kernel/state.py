"""The two records that the kernel works on: a `Setup`, fixed for a match, and a `Game`."""

from collections import namedtuple
from typing import TYPE_CHECKING, Annotated

from dosrollos_sim.game.cards import SYMBOLS, Card
from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROW_SIZE, Rules
from dosrollos_sim.kernel.records import SCRATCH, Byte, Count, Int, Record

MAX_PARAMS = 32
MAX_SIDES = 2 * MAX_PLAYERS  # a bot has a side that steals and one that explodes; see `choices.side_of`
NOBODY = MAX_PLAYERS  # the winner of an unfinished game, and the robber of a seat never robbed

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
    last_bot: Byte  # its number
    reads_allies: Byte  # whether a bot does; then the games of a deal cannot be played as one, see forks.py
    cards_under_act: Byte  # whether a row of cards that only go under the pile can still change the game
    has_other_sweeps: Byte  # whether any total but the usual one can sweep the row
    has_rulebook: Byte  # whether a user's rules are played, which say what the options of each choice are
    logs_misses: Byte  # see watchers/event_log.py
    round_step: Int  # one roll as a 64-bit fraction of a round
    deals_per_cycle: Int
    rules: Rules  # with a head start for each of MAX_PLAYERS seats
    keys: Annotated[list[int], "i8", 3]  # of the dice, card and tie-break streams
    totals: Totals
    in_deck: Annotated[list[int], "i8", "words"]
    stealable: Annotated[list[int], "i8", "words"]
    explodable: Annotated[list[int], "i8", "words"]
    shielding: Annotated[list[int], "i8", "words"]
    number: Annotated[list[int], "u1", "cards"]
    # By card, for the effects that happen in the row. A table named like a field of `Effects` is filled from it.
    steals: Annotated[list[int], "u1", "cards"]
    explosions: Annotated[list[int], "u1", "cards"]
    goes_under: Annotated[list[int], "u1", "cards"]
    sweeps: Annotated[list[int], "u1", "cards"]
    symbols: Annotated[list[int], "u2", "cards"]  # a bit for each, in the order of Card's fields
    points: Annotated[list[int], "u2", "cards"]
    kept_points: Annotated[list[int], "u2", "cards"]  # 0 for a card that goes under
    kept_bit: Annotated[list[int], "i8", "cards"]  # a card's bit in its word of a set; 0 for a card that goes under
    chooser: Annotated[list[int], "i8", MAX_SIDES]  # by side: where `hooks.ask` finds it
    answer_keys: Annotated[list[int], "i8", MAX_SIDES]  # see engine/backends/answers.py, also for the next
    answers: Int
    params: Annotated[list[float], "f8", MAX_SIDES * MAX_PARAMS]  # for an array, its offset in `arrays`
    arrays: Int  # the address of the parameters that are arrays
    extra_rolls: Annotated[list[int], "u1", "cards"]
    other_totals: Annotated[list[int], "u2", "cards"]  # a bit for each further total that wins the card
    patience: Int  # the misses after which the row is cleared
    per_card: Annotated[float, "f8"]  # 1 over the mean points of a card that can be kept
    # By card, for compiled bots.
    first_copy: Annotated[list[int], "u1", "cards"]  # the index of the first card that is equal to it
    effects: Annotated[list[int], "i8", "cards"]  # packed; see setups.py
    # For measuring luck.
    parties: Int
    winning_throws: Annotated[list[int], "i8", "cards"]  # a bit for each of the 36 throws that wins the card
    prize: Annotated[list[int], "i8", "cards"]  # see luck/guess.py, also for the next three
    seated: Annotated[list[float], "f4", MAX_PLAYERS]
    cushion: Annotated[list[float], "f4", MAX_PLAYERS]
    won_strength: Annotated[float, "f4"]
    # A CPU thread has a setup of its own, and writes to these.
    asking: Int  # the deal and the side that is being asked, so that one that never answers can be named
    log: Int  # the address of a watcher's rows of numbers,
    log_room: Int  # how many fit there,
    logged: Int  # and how many it had to write

    deck_cards = tuple[Card, ...]()  # for uncompiled code alone


class Game(Record):
    """Fields that are used together stand together, so that a game needs few of a processor's cache lines.

    The places of the row count from 0 at the left, and a set of places has a bit for each.
    """

    matching: Annotated[list[int], "i8", MAX_ROW_SIZE]  # by place: the throws in hand that match its card
    throws: Int  # the throws in hand that are still to be rolled
    rolls: Int
    card_stream: Int
    row: Annotated[list[int], "u1", MAX_ROW_SIZE]  # stale where the place is empty
    gaps: Byte  # the empty places
    me: Byte
    steals_left: Byte
    explosions_left: Byte
    top: Count
    seam: Count
    bottom: Count
    seating: Count  # four bits a seat: which bot sits there
    steals: Count
    explosions: Count
    tie_stream: Int
    picks: Int  # a checksum of the options picked so far, to tell whether bots chose alike
    deal: Int
    last_robbed_by: Annotated[list[int], "u1", MAX_PLAYERS]
    last_exploded_by: Annotated[list[int], "u1", MAX_PLAYERS]
    score: Annotated[list[int], "i8", MAX_PLAYERS]
    held: Annotated[list[int], "i8", "seat words"]  # sets of cards, at word * MAX_PLAYERS + seat
    pile: Annotated[list[int], "u1", "cards"]  # see pile.py, also for top, seam and bottom
    owner: Annotated[list[int], "u1", "cards"]  # stale unless the card is held
    dice_stream: Int
    first_seating: Count  # where the deal's seatings begin in the cycle
    last_roll: Count  # under the house rule equal_turns: the roll at which the game ends, unless a score changes
    clear_at: Count  # the roll after which the row is cleared, if all miss until then
    extra_rolls: Annotated[int, "i4"]  # given so far, less any that were given up; see dice.py, also for long_turn
    long_turn: Count
    sharers: Byte  # the deal's games that this one stands for, a bit each; see forks.py
    is_common: Byte  # whether its rolls so far are those of all that it is compared with, so that their luck drops out
    # Under a rulebook: who has won, the choices so far, and the cards or the seats among which the bot must choose.
    declared_winner: Byte
    choices: Count
    offered: Annotated[list[int], "i8", "words"]
    stolen_points: Annotated[list[int], "u4", "seat pairs"]  # so far, at taker * MAX_PLAYERS + victim
    exploded_points: Annotated[list[int], "u4", "seat pairs"]
    throws_of: Annotated[list[int], "i8", 13, SCRATCH]  # by total; of no meaning while `throws` is 0


def is_action_due(game: Game) -> bool:
    """Tells whether the roller still has a steal or an explosion to make."""
    return (game.steals_left | game.explosions_left) != 0
