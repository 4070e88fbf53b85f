"""Random streams.

A deal has three: dice, cards and tie-breaks. They are apart so that one bot's different choice
moves no die, and each starts from (seed, deal) alone, so any deal can be played first.
The generator is wyrand: a counter, and one wide multiplication per word.
"""

import hashlib

from dosrollos_sim.kernel.bits import fold, plus, scale, times
from dosrollos_sim.kernel.state import Game, Setup

# Raise this with any change that gives a seed other games: stored results then refuse to replay or resume.
STREAMS_VERSION = 1

_STEP, _TWIST = 0x2D358DCCAA6C78A5, 0x8BB84B93962EACC9
_FOR_BOTS = 0x4B33A62ED433D4A3


def hashed(*parts: object) -> int:
    """Returns a 64-bit word that depends on all of the parts, so that neighbouring seeds have nothing in common."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8], "little")


def stream_keys(seed: int) -> list[int]:
    return [hashed(stream, seed) for stream in ("dice", "cards", "ties")]


def ahead(stream: int, steps: int) -> int:
    return plus(stream, times(steps, _STEP))


def word_at(stream: int, steps: int) -> int:
    counter = ahead(stream, steps)
    return fold(counter, counter ^ _TWIST)


def random_for_bot(game: Game, n: int) -> float:
    """Returns the nth number from 0 up to 1 that belongs to the choice that is due. Reading one moves no stream."""
    return scale(word_at(word_at(game.tie_stream ^ _FOR_BOTS, 0), n), 1 << 53) / (1 << 53)


def open_streams(game: Game, setup: Setup, deal: int) -> None:
    game.throws = 0  # a position taken from another game must not keep the dice that were thrown for that one
    for place in range(len(game.matching)):
        game.matching[place] = 0
    game.dice_stream = word_at(setup.keys[0], deal)
    game.card_stream = word_at(setup.keys[1], deal)
    game.tie_stream = word_at(setup.keys[2], deal)
