"""Turns a bot's failure in a run into a message that says where it is and how to see it again."""

import contextlib
import io
import shlex
from collections.abc import Sequence

from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.engine.backends import DealFailed
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.errors import BotError
from dosrollos_sim.game.rules import describe_changes

_TRIAL_GAMES = 20


def explain_failed_deal(match: Match, failure: DealFailed, backend: str) -> BotError | None:
    first = failure.deal * match.games_per_deal
    if failure.fault:
        return _in_game(match, failure.fault, first + failure.game_in_deal, backend)
    tracer = Tracer(match, compiled=True)
    for game in range(first, first + match.games_per_deal):
        try:
            tracer.play(game)
        except Fault as fault:
            return _in_game(match, fault, game, "cpu")
    return None


def explain_compile_fault(matches: Sequence[Match], fault: Fault) -> BotError:
    """Many a bot that does not compile is simply wrong, and then Python says it better."""
    match = next((m for m in matches if any(bot.label == fault.bot for bot in m.bots)), None)
    if match and fault.__cause__:
        tracer = Tracer(match.snapshot(), compiled=False)
        for game in range(_TRIAL_GAMES):
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    tracer.play(game)
            except Fault as plainer:
                return _in_game(match, plainer, game, "python")
    return BotError(fault.message(" to compile", "Fix that, or run it uncompiled with --backend python."))


def _in_game(match: Match, fault: Fault, game: int, backend: str) -> BotError:
    if match.start:
        return BotError(fault.message(" in a rollout", f"To see it again, add --seed {match.seed} --backend python."))
    return BotError(fault.message(f" in game {game + 1:,}", f"Replay it: {_replay_call(match, game + 1, backend)}"))


def _replay_call(match: Match, game: int, backend: str) -> str:
    seated = [match.bots[bot] for bot in match.seats]
    specs = [bot.spec for bot in seated]
    changes = describe_changes(match.rules).split(", ") if describe_changes(match.rules) else []
    if match.deck.source and all(spec and "," not in spec for spec in specs):
        words = ["dosrollos", "replay", "--game", str(game), "--bots", ",".join(map(str, specs))]
        words += ["--players", str(match.players), "--seed", str(match.seed)]
        words += ["--seating", match.seating] * (match.seating != "balanced")
        words += ["--deck", match.deck.source] * (match.deck.source != "stand-in")
        words += [word for change in changes for word in ("--rule", change)]
        return shlex.join(words + ["--backend", "python"] * (backend == "python"))
    bots = ", ".join(repr(bot.spec) if bot.spec else f"<{bot.label}>" for bot in seated)
    deck = repr(match.deck.source) if match.deck.source else f"<{match.deck.name}>"
    rules = f", rules={dict(change.split('=') for change in changes)}" if changes else ""
    return (
        f"dosrollos_sim.replay({game}, bots=[{bots}], players={match.players}, seed={match.seed}, "
        f"seating={match.seating!r}, deck={deck}{rules}, backend={backend!r})"
    )
