"""Tries a user's bot on real choices: its machine code is made to mean what its Python means, and this checks that."""

import logging
import math
import random
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from dosrollos_sim.bots import parameters
from dosrollos_sim.bots.choosers import CompiledChooser, UncompiledChooser, bot_piece
from dosrollos_sim.bots.faults import Fault, at_function, at_line, uses_float32
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.positions import State, move_of
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit import cache, loading
from dosrollos_sim.jit.machine_code import Raised
from dosrollos_sim.kernel.setups import make_setup, new_game
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import open_streams, stream_keys

log = logging.getLogger("dosrollos_sim")

_COMPARED, _FEWEST_COMPARED = 300, 10  # choices: for a bot, and for each of the games that share those
_MOST_GAMES, _MOST_ROLLS = 150, 1000

_lock = threading.RLock()
_reasons: dict[object, str] = {}  # by build: why it plays as Python, or nothing. A reason, once found, stays.
_vetted: set[str] = set()


@lru_cache(maxsize=16)
def real_choices(deck: Deck, rules: Rules, players: int, count: int) -> list[Game]:
    """Returns games as they stood at their choices, which were made at random."""
    setup = make_setup(deck, rules._replace(max_rolls=min(rules.max_rolls, _MOST_ROLLS)), players).copy()
    setup.keys, picks, found = stream_keys(0), random.Random(0), list[Game]()

    for deal in range(_MOST_GAMES):
        game = new_game(setup)
        open_streams(game, setup, deal)
        game.deal, game.sharers, game.seating = deal, 1, 0x10101010  # every other seat is an ally
        state = State(game, setup)
        while not state.is_over:
            found.append(game.copy())
            state.apply(picks.choice(state.options))
        if len(found) >= count:
            break
    return found[:count]


def _key(bot: FrozenBot, match: Match) -> str:
    """The source counts too, as a reason quotes a line."""
    where = bot.digest.of_source, at_function(bot.functions.steal)
    return cache.key_of(
        "vetted", bot.build, parameters.spell(bot.params), where, match.deck.cards, match.rules, match.players
    )


def vet(matches: Sequence[Match], beside: Sequence[loading.Piece] = ()) -> None:
    """Compiles the bots, with any other pieces, and settles which of them play as Python.

    A user's bot is tried with each deck, set of rules and table size, and the verdict is cached.
    """
    seated: dict[object, dict[object, tuple[FrozenBot, Match]]] = {}
    for match in matches:
        for bot in match.policies:
            game = match.capacity if bot.version else (match.deck, match.rules, match.players)
            seated.setdefault(bot.build, {}).setdefault(game, (bot, match))
    with _lock:
        untried = [_untried(list(games.values())) for games in seated.values()]
        compiled = (pair for build, games in seated.items() if not _reasons.get(build) for pair in games.values())
        loading.load([*beside, *(bot_piece(bot, match.capacity) for bot, match in compiled)])
        for games in untried:
            count = max(_FEWEST_COMPARED, _COMPARED // max(1, len(games)))
            for key, (bot, match) in games.items():
                reason = _reasons.get(bot.build) or loading.load([bot_piece(bot, match.capacity)])[0].refusal
                _settle(bot, key, reason := reason or _first_difference(bot, match, count))
                if count > _FEWEST_COMPARED:  # the rest are too many to store, and quick
                    cache.store(key, reason.encode(errors="replace"))


def _untried(games: list[tuple[FrozenBot, Match]]) -> dict[str, tuple[FrozenBot, Match]]:
    """Settles what is known of one bot, and returns the games in which it must still be tried."""
    untried = {}
    for bot, match in games:
        if bot.version or bot.is_model:
            _reasons[bot.build] = "it is a model" if bot.is_model else ""
        elif not _reasons.get(bot.build) and (key := _key(bot, match)) not in _vetted:
            if (stored := cache.fetch(key)) is None:
                untried[key] = bot, match
            else:
                _settle(bot, key, stored.decode(errors="replace"))
    return untried


def _settle(bot: FrozenBot, key: str, reason: str) -> None:
    _vetted.add(key)
    _reasons[bot.build] = _reasons.get(bot.build) or reason


def reason_for_python(bot: FrozenBot, match: Match) -> str:
    """Returns why the bot plays as Python, or nothing if it plays compiled."""
    if bot.build not in _reasons:
        vet([match])
    return _reasons[bot.build]


def notices(matches: Sequence[Match]) -> dict[str, str]:
    """Returns a line, by label, about each vetted bot that was meant to compile and plays as Python."""
    bots = {bot: _reasons[bot.build] for match in matches for bot in match.policies if not bot.is_model}
    return {bot.label: _notice(bot, reason) for bot, reason in bots.items() if reason}


def _notice(bot: FrozenBot, reason: str) -> str:
    return f"Bot {bot.label} plays as ordinary Python, which is slower, since {reason}"


def _failure(bot: FrozenBot, raised: Raised) -> str:
    has_line = len(raised.args) == 2 and isinstance(raised.args[0], str) and isinstance(raised.args[1], int)
    where = at_line(*raised.args) if has_line else at_function(bot.functions.steal)
    return f"compiled code cannot give Python's value here: {where}"


def stop_compiling(bot: FrozenBot, raised: Raised) -> None:
    """Takes note that the bot's machine code failed in a game in which its Python does not."""
    with _lock:
        if not _reasons[bot.build]:
            _reasons[bot.build] = _failure(bot, raised)
            log.warning(_notice(bot, _reasons[bot.build]))


def _first_difference(bot: FrozenBot, match: Match, count: int) -> str:
    rounding = 1e-4 if uses_float32(bot) else 1e-9
    match = replace(match, rules=Rules(*match.rules))  # the choices are the sheet's, even under a rulebook
    alone = replace(match, bots=(bot,), line_up=LineUp((0,) * match.players))
    setup = alone.make_setup()
    python, compiled = (
        kind(alone.bots[0], setup, match.deck, match.rules) for kind in (UncompiledChooser, CompiledChooser)
    )
    assert isinstance(compiled, CompiledChooser)
    for game in real_choices(match.deck, match.rules, match.players, count):
        try:
            with np.errstate(all="ignore"):
                python(game, setup, 0)
        except Fault as fault:
            with suppress(Raised):
                compiled.ask_machine_code(game, 0)
                return f"compiled code goes on where Python stops: {fault.where}"
            continue
        try:
            compiled.ask_machine_code(game, 0)
        except Raised as raised:
            return _failure(bot, raised)
        for option, rating in python.ratings.items():
            if not math.isclose(rating, other := compiled.ratings[option], rel_tol=rounding, abs_tol=rounding**1.25):
                where = at_function(bot.functions.steal if game.steals_left else bot.functions.explode)
                move = move_of(game, setup, option)
                return f"compiled code rates '{move}' {other:.12g} where Python gives {rating:.12g}: {where}"
    return ""
