"""Turns a bot's failure in a run into a message that says where it is and how to see it again."""

import contextlib
import logging
from collections.abc import Iterator, Sequence

from dosrollos_sim import errors
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.programs import Program
from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.backends import LOCAL_BACKENDS
from dosrollos_sim.engine.backends.chunks import DealFailed
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.trace import Trace, Tracer
from dosrollos_sim.errors import BotError, command_line, option
from dosrollos_sim.game.rules import BOOK, changed, spell_value
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.reading.values import one_of

log = logging.getLogger("dosrollos_sim")


def explain_failure(matches: Sequence[Match], failure: DealFailed, backend: str) -> BotError:
    errors = (_explain_failed_deal(match, failure, backend) for match in matches)
    return next((error for error in errors if error), None) or BotError(
        f"one of {', '.join(bot.label for bot in matches[0].bots)} failed in deal {failure.deal + 1:,} "
        f"on the {backend} back end, but not when that deal is replayed here; try {option('backend', 'python')}."
    )


def _explain_failed_deal(match: Match, failure: DealFailed, backend: str) -> BotError | None:
    first = failure.deal * match.games_per_deal
    if failure.fault:
        return _in_game(match, failure.fault, first + failure.game_in_deal, "python" if backend == "python" else "cpu")
    tracer = Tracer(match, compiled=True)
    for game in range(first, first + match.games_per_deal):
        try:
            tracer.play(game)
        except Fault as fault:
            return _in_game(match, fault, game, "cpu")
    return None


def refusal_of(fault: Fault) -> BotError:
    return BotError(
        fault.message(" to compile for the GPU", f"Change that, or run it with {option('backend', 'cpu')}.")
    )


def _in_game(match: Match, fault: Fault, game: int, backend: str) -> BotError:
    if match.start or match.watcher.detours:
        when = " in a rollout" if match.start else " in the comparison"
        arguments = f"{option('seed', match.seed)} and {option('backend', 'python')}"
        return BotError(fault.message(when, f"To see it again, add {arguments}."))
    return BotError(fault.message(f" in game {game + 1:,}", f"Replay it: {_replay_call(match, game + 1, backend)}"))


def _replay_call(match: Match, game: int, backend: str) -> str:
    if match.line_up.in_turn:  # no list of seats names such a match, but the game is its deal's in fixed seats
        match, game = match.seated_as(match.seats_in(game - 1)), (game - 1) // match.games_per_deal + 1
    seated = [match.bots[bot] for bot in match.seats]
    specs = [bot.spec for bot in seated]
    names = changed(match.rules, match.deck.edition_rules)
    if isinstance(book := match.rules.book, Program):
        names[BOOK] = book.origin or f"<{book.label}>"
    changes = [f"{name}={spell_value(value)}" for name, value in names.items()]
    if errors.in_a_command and match.deck.source and all(spec and "," not in spec for spec in specs):
        words = ["dosrollos", "replay", "--game", game, "--bots", ",".join(map(str, specs))]
        words += ["--players", match.players, "--seed", match.seed]
        flags = [("--seating", match.seating, "balanced"), ("--deck", match.deck.source, "stand-in")]
        flags += [*(("--rule", change, "") for change in changes), ("--backend", backend, "cpu")]
        for flag, value, default in flags:
            if value != default:
                words += [flag, value]
        return command_line(*words)
    bots = ", ".join(repr(bot.spec) if bot.spec else f"<{bot.label}>" for bot in seated)
    deck = repr(match.deck.source) if match.deck.source else f"<{match.deck.name}>"
    rules = f", rules={dict(change.split('=', 1) for change in changes)}" if changes else ""
    return (
        f"dosrollos_sim.replay({game}, bots=[{bots}], players={match.players}, seed={match.seed}, "
        f"seating={match.seating!r}, deck={deck}{rules}, backend={backend!r})"
    )


def make_tracer(match: Match, backend: str) -> Tracer:
    tracer = Tracer(match, compiled=one_of(backend, "backend", LOCAL_BACKENDS) == "cpu")
    for line in (*match.misfits().values(), *(vetting.notices([match]).values() if tracer.compiled else ())):
        log.warning(line)
    return tracer


def traced(tracer: Tracer, number: int) -> Trace:
    """Returns the match's game of this number, from 0, or the error that tells how to replay it."""
    try:
        return tracer.play(number)
    except Fault as fault:
        raise _in_game(tracer.match, fault, number, "cpu" if tracer.compiled else "python") from None


@contextlib.contextmanager
def failing_at(tracer: Tracer, game: Game) -> Iterator[None]:
    """Shows the position with a bot's failure."""
    try:
        yield
    except Fault as fault:
        position = position_of(game, tracer.setup, tracer.match.deck, tracer.match.rules)
        raise BotError(fault.message(advice=str(position))) from fault.__cause__
