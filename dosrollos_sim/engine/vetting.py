"""Tries a user's bot on real choices: whether its machine code may stand for it, and whether it repeats itself."""

import io
import logging
import math
import pickle
import random
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.compiled import CompiledChooser, bot_piece
from dosrollos_sim.bots.faults import Fault, at_function, at_line
from dosrollos_sim.bots.habits import reads
from dosrollos_sim.bots.uncompiled import UncompiledChooser
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.positions import move_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit import cache, loading
from dosrollos_sim.jit.fingerprint import code_hash
from dosrollos_sim.jit.link import Linker, pickled
from dosrollos_sim.jit.machine_code import Raised
from dosrollos_sim.kernel import hooks
from dosrollos_sim.kernel.choices import NO_OPTION, legal_options
from dosrollos_sim.kernel.play import play
from dosrollos_sim.kernel.setups import make_setup, new_game
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.streams import open_streams, stream_keys

log = logging.getLogger("dosrollos_sim")

_COMPARED, _REPEATED = 300, 60  # choices
_MOST_GAMES, _MOST_ROLLS, _MOST_SECONDS = 150, 1000, 0.5
_ROUNDING = 1e-9

_lock = threading.RLock()
_reasons: dict[object, str] = {}  # by build: why it plays as Python, or nothing. A reason, once found, stays.
_vetted: set[str] = set()
_doubts: dict[object, str] = {}


@lru_cache(maxsize=16)
def real_choices(deck: Deck, rules: Rules, players: int, count: int) -> list[Game]:
    """Returns games as they stood at their choices, which were made at random."""
    setup = make_setup(deck, rules._replace(max_rolls=min(rules.max_rolls, _MOST_ROLLS)), players).copy()
    setup.keys, picks, found = stream_keys(0), random.Random(0), list[Game]()

    def ask(game: Game, setup: Setup, bot: int) -> int:
        if options := legal_options(game, setup):
            found.append(game.copy())
        return picks.choice(options or [NO_OPTION])

    # As a partial, `ask` is not copied, and so fills this very list.
    play_game = Linker(swaps={hooks.ask: partial(ask)})(play)
    for deal in range(_MOST_GAMES):
        game = new_game(setup)
        open_streams(game, setup, deal)
        game.deal, game.sharers = deal, 1
        play_game(game, setup)
        if len(found) >= count:
            break
    return found[:count]


def _key(bot: FrozenBot, match: Match) -> str:
    """The source counts too, as a reason quotes a line."""
    where = bot.stored_source_hash, at_function(bot.functions.steal)
    return cache.key_of("vetted", bot.build, bot.identity, where, match.deck.cards, match.rules, match.players)


def vet(matches: Sequence[Match], beside: Sequence[loading.Piece] = ()) -> None:
    """Compiles the bots, with any other pieces, and settles which of them play as Python.

    Each is tried in the first match that it plays, and the verdict is cached.
    """
    firsts = {(bot.build, match.capacity): (bot, match) for match in reversed(matches) for bot in match.bots}
    with _lock:
        untried, pieces = {}, []
        for bot, match in reversed(firsts.values()):
            if bot.version or bot.is_model:
                _reasons[bot.build] = "it is a model" if bot.is_model else ""
            elif not _reasons.get(bot.build) and (key := _key(bot, match)) not in _vetted:
                if (stored := cache.fetch(key)) is None:
                    untried[key] = bot, match
                else:
                    _settle(bot, key, stored.decode(errors="replace"))
            if not _reasons.get(bot.build):
                pieces.append(bot_piece(bot, match.capacity))
        loading.load([*beside, *pieces])
        for key, (bot, match) in untried.items():
            reason = loading.load([bot_piece(bot, match.capacity)])[0].refusal or _first_difference(bot, match)
            cache.store(key, reason.encode(errors="replace"))
            _settle(bot, key, reason)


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
    bots = {bot: _reasons[bot.build] for match in matches for bot in match.bots if not bot.is_model}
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


def _first_difference(bot: FrozenBot, match: Match) -> str:
    if not bot.exact_arithmetic:
        return ""
    alone = replace(match, bots=(bot.snapshot(),), seats=(0,) * match.players)
    setup = alone.make_setup()
    python, compiled = (
        kind(alone.bots[0], setup, match.deck, match.rules) for kind in (UncompiledChooser, CompiledChooser)
    )
    assert isinstance(compiled, CompiledChooser)
    for game in real_choices(match.deck, match.rules, match.players, _COMPARED):
        try:
            with np.errstate(all="ignore"):
                python(game, setup, 0)
        except Fault as fault:  # such as the logarithm of 0, which compiled code lets pass
            with suppress(Raised):
                compiled.ask_machine_code(game, 0)
                return f"compiled code goes on where Python stops: {fault.where}"
            continue
        try:
            compiled.ask_machine_code(game, 0)
        except Raised as raised:
            return _failure(bot, raised)
        for option, rating in python.ratings.items():
            if not math.isclose(rating, other := compiled.ratings[option], rel_tol=_ROUNDING, abs_tol=_ROUNDING**1.5):
                where = at_function(bot.functions.steal if game.steals_left else bot.functions.explode)
                move = move_of(game, match.deck, option)
                return f"compiled code rates '{move}' {other:.12g} where Python gives {rating:.12g}: {where}"
    return ""


def doubt_about(bot: FrozenBot, match: Match) -> str:
    """Returns a sentence if this bot, as Python, would play otherwise when its games were played again."""
    with _lock:
        if bot.code_hash not in _doubts:
            _doubts[bot.code_hash] = "" if bot.version or reads(bot, "input") else _bad_habit(bot, match)
        return _doubts[bot.code_hash] and f"Bot {bot.label} {_doubts[bot.code_hash]}"


def _do_nothing() -> None:
    pass


@contextmanager
def _unseen() -> Iterator[None]:
    hook, sys.breakpointhook = sys.breakpointhook, _do_nothing
    try:
        with redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
            yield
    finally:
        sys.breakpointhook = hook


def _shared_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def _bad_habit(bot: FrozenBot, match: Match) -> str:
    """Puts the same choices twice to a copy of the bot, so that the user's own is not disturbed."""
    functions = bot.functions
    with suppress(Exception):  # what cannot be pickled is still copied as far as freezing it went
        functions = pickle.loads(pickled(functions))
    setup, asked = match.make_setup(), list[tuple[Game, dict[int, float]]]()
    chooser = UncompiledChooser(replace(bot, functions=functions, live=None), setup, match.deck, match.rules)

    def ratings(game: Game) -> dict[int, float]:
        with suppress(Fault):  # the run itself tells of that, with its game
            chooser(game, setup, 0)
        return chooser.ratings

    with _unseen():
        games = real_choices(match.deck, match.rules, match.players, _REPEATED)
        generators, deadline = _shared_generators(), time.monotonic() + _MOST_SECONDS
        for game in games:
            asked.append((game, ratings(game)))
            if time.monotonic() > deadline:
                break
        state = code_hash(functions)  # only now, as filling a cache does no harm
        repeats = [ratings(game) == before for game, before in reversed(asked)]
    if generators == _shared_generators() and code_hash(functions) != state:
        return (
            "keeps state from one choice to the next, and so from game to game. If its ratings depend on that, "
            "no seed can repeat its games; work all out from the table instead."
        )
    if generators != _shared_generators() or not all(repeats):
        return (
            "draws its own random numbers or keeps state, so no seed can repeat its games; read table.choice_random "
            "or table.option_random, or seed a generator from them."
        )
    return ""
