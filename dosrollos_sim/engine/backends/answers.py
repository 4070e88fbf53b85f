"""Keeps the picks of networks, which are slow to ask, for all the games of this process that come to the same choice.

That is common: games that have just parted, and matches on the same deals, such as the invasions of one field.
A choice is known by a hash of the bot, the game, the deal and all picks so far. A word of the table holds
that hash and the pick, so threads can share it without a lock. A stranger's word fits once in 2**44 looks.
"""

from collections.abc import Callable

import numpy as np

from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.match import Match
from dosrollos_sim.kernel.choices import NO_OPTION, side_of
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.streams import hashed, word_at
from dosrollos_sim.kernel.watchers.watcher import words_at

_PLACES = 2**20
_LOW_BITS = _PLACES - 1  # of a hash, these say where it is kept; the word has the rest as a tag, and the pick in them
TABLE = np.zeros(_PLACES, np.int64)  # what stays unwritten takes no memory


def key_of(bot: FrozenBot, match: Match) -> int:
    """Returns 0 unless the bot's picks in this match are worth keeping."""
    is_network = bot.version and any(isinstance(value, np.ndarray) for value in bot.params.values())
    if not is_network or match.start or match.games_per_deal == 1 or match.rules.book:
        return 0
    return hashed(bot.identity, match.deck.cards, match.deck.own_symbols, match.rules, match.players) | 1


def remembering(ask: Callable[[Game, Setup, int], int]) -> Callable[[Game, Setup, int], int]:
    def ask_once(game: Game, setup: Setup, bot: int) -> int:
        bots_key = setup.answer_keys[side_of(game, bot)]
        kept, slot, tag = words_at(setup.answers, _PLACES), 0, 0
        if bots_key:
            key = word_at(word_at(game.picks ^ bots_key, 0) ^ game.tie_stream, 0)
            slot, tag = key & _LOW_BITS, key & ~_LOW_BITS
            word = kept[slot]
            if word & ~_LOW_BITS == tag:
                return (word & _LOW_BITS) + NO_OPTION
        option = ask(game, setup, bot)
        if bots_key:
            kept[slot] = tag | (option - NO_OPTION)
        return option

    return ask_once
