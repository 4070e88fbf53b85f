"""Plays a rulebook on this machine's processor: compiled, where that is shown to give the games that Python gives."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dosrollos_sim.bots.faults import at_function
from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.bots.watchdog import watching_a_rulebook
from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.backends.chunks import NEVER_STOP, Build, Chunk, DealFailed, with_room_to_log
from dosrollos_sim.engine.backends.python import Python
from dosrollos_sim.engine.backends.referee import book_of
from dosrollos_sim.engine.backends.seated import CompiledBotFailed, Seated
from dosrollos_sim.engine.match import Match, make_match
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel.records import pack
from dosrollos_sim.kernel.watchers.event_log import EVENT_LOG, SCORES
from dosrollos_sim.rulebooks.books import Rulebook
from dosrollos_sim.rulebooks.moves import Pad

log = logging.getLogger("dosrollos_sim")

_COMPARED, _MOST_ROLLS = 30, 2000  # games, shared among the decks and rules of a study; and the length of each

_lock = threading.RLock()
_reasons: dict[object, str] = {}  # by rulebook: why it plays as Python. A reason, once found, stays.
_compared: set[object] = set()


def _compile(book: Rulebook, build: Build) -> MachineCode:
    from dosrollos_sim.engine.backends.book_kernel import compile_book

    return compile_book(book, build)


def _piece(match: Match) -> loading.Piece:
    book, build = book_of(match), Build.of(match)
    what, identity = f"the rulebook {book.label}, for {build.name}", ("rulebook", book.digest.of_build, build.name)
    return loading.Piece(what, identity, partial(_compile, book, build))


def _trial_of(match: Match) -> Match:
    """Returns a match under the same rules that logs its events, between bots that choose in different ways."""
    bots = [shipped_bot("random" if seat % 2 else "greedy") for seat in range(match.players)]
    rules = match.rules._replace(max_rolls=min(match.rules.max_rolls, _MOST_ROLLS))
    return make_match(bots, match.deck, rules, 0, "fixed", replace(EVENT_LOG, logs_misses=True))


def prepare(matches: Sequence[Match]) -> dict[str, str]:
    """Compiles the rulebooks and their bots. Returns a line, by label, about each rulebook that plays as Python."""
    with _lock:
        games = {(match.deck, match.rules, match.players): match for match in matches if book_of(match).replaced}
        trials = {game: _trial_of(match) for game, match in games.items() if game not in _compared}
        vetting.vet([*matches, *trials.values()])
        wanted = [one for one in (*trials.values(), *matches) if not reason_for_python(one)]
        for match, code in zip(wanted, loading.load(list(map(_piece, wanted))), strict=True):
            _note(match, code.refusal)
        for game, trial in trials.items():
            _compared.add(game)
            if not reason_for_python(trial):
                _note(trial, _first_difference(trial, max(1, _COMPARED // len(trials))))
    reasons = {book_of(match).label: reason_for_python(match) for match in matches}
    return {f"rulebook {label}": _notice(label, reason) for label, reason in reasons.items() if reason}


def _note(match: Match, reason: str) -> None:
    if reason:
        _reasons.setdefault(book_of(match).identity, reason)


def _notice(label: str, reason: str) -> str:
    return f"The rulebook {label} plays as ordinary Python, which is far slower, since {reason}"


def reason_for_python(match: Match) -> str:
    if slow := [bot.label for bot in match.policies if vetting.reason_for_python(bot, match)]:
        return f"the bot {slow[0]} does not compile."
    return _reasons.get(book_of(match).identity, "")


def _first_line(match: Match) -> str:
    return next(map(at_function, book_of(match).copy.value.values()), "")


def _first_difference(trial: Match, games: int) -> str:
    """Where Python itself fails, compiled code must fail too. The run will then say why."""
    for game in range(games):
        try:
            expected = Python().play(trial, game, 1, True, NEVER_STOP)
        except DealFailed:
            expected = None
        try:
            found = _play_compiled(trial, game, 1, True, NEVER_STOP)
        except DealFailed:
            found = None
        if expected is None or found is None:
            is_same = expected is found
        else:
            ours, theirs = (chunk.log.view(np.int32)[:, : SCORES + trial.players] for chunk in (expected, found))
            is_same = np.array_equal(ours, theirs) and np.array_equal(expected.rows, found.rows)
        if not is_same:
            return f"compiled code plays a game otherwise: {_first_line(trial)}"
    return ""


def play_compiled(match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk | None:
    """Returns nothing if the match must be played as Python."""
    if (match.deck, match.rules, match.players) not in _compared and book_of(match).replaced:
        prepare([match])  # on a worker that joined late
    if reason_for_python(match):
        return None
    try:
        return _play_compiled(match, first, count, want_rows, stop)
    except DealFailed as failure:
        Python().play(match, failure.deal, 1, False, NEVER_STOP)  # which raises the fault, with its line
    with _lock:
        if not reason_for_python(match):
            _note(match, f"compiled code failed in a game in which Python does not: {_first_line(match)}")
            log.warning(_notice(book_of(match).label, reason_for_python(match)))
    return None


def _play_compiled(match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
    (kernel,), seated = loading.load([_piece(match)]), Seated(match, Build.of(match))
    game, pad = np.zeros_like(seated.start), pack(Pad(match.capacity), match.capacity)

    def where_it_is() -> tuple[str, object]:
        return book_of(match).label, tuple(int(game[name][0]) for name in ("deal", "sharers", "rolls", "choices"))

    def fill(chunk: Chunk) -> int:
        with seated.own_setup(chunk.log) as setup, watching_a_rulebook(where_it_is):
            outputs = chunk.counts, chunk.rows, len(chunk.rows)
            kernel.call(seated.start, setup, game, pad, match.cycle, first, count, *outputs, stop)
            return int(setup["logged"][0])

    try:
        return with_room_to_log(match, count, want_rows, fill)
    except CompiledBotFailed:  # or the rulebook did
        raise DealFailed(int(game["deal"][0])) from None
