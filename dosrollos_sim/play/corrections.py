"""A correction to a followed game.

It goes through each later entry, and changes the game only once all of them hold.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.steps import SETTING, GameRecord, Step
from dosrollos_sim.play.journal import Asks

_ROLLS = ("wins", "misses", "one miss", "clears")  # each says what the dice did next
_TURNS = SETTING[1:]


class Correction(NamedTuple):
    done: tuple[Step, ...]  # the game as corrected so far
    later: tuple[Step, ...]  # the entries still to go through; the person is asked about the first
    asks: Asks = ""  # what the person came to do, until that is entered; else the first does not hold

    def replaces(self, kind: str) -> bool:
        """Tells whether a step of this kind would take the place of the first later entry, or go before it."""
        own = self.later[0].kind
        is_alike = kind == own or any(kind in kinds and own in kinds for kinds in (_ROLLS, _TURNS))
        return is_alike and self.asks != "insertion"

    def admits(self, kind: str) -> bool:
        """Besides a replacement, it takes only what the game cannot go on without, or the win that is being added."""
        if self.replaces(kind):
            return True
        if self.later[0].kind in SETTING:
            return False
        return kind in ("up", "steals", "explodes") or (kind == "wins" and self.asks == "insertion")


class State(NamedTuple):
    record: GameRecord  # which is whole, and is what the file holds
    correction: Correction | None = None

    @property
    def shown(self) -> GameRecord:
        return self.record.with_steps(*self.correction.done) if self.correction else self.record


def begin(record: GameRecord, place: int, asks: Asks) -> State:
    """Opens a correction that asks for a replacement of the step at this place, or for a win before it."""
    game, (entry, *later) = Follower(record.with_steps(*record.steps[:place])), record.steps[place:]
    # A typed steal may stand before the refill, and is put after it, where the table asks for it.
    while entry.kind in ("steals", "explodes") and game.due == "up" and later and later[0].kind == "up":
        game.take(later.pop(0))
    return State(record, Correction(game.record.steps, (entry, *later), asks))


def go_through(record: GameRecord, game: Follower, later: Sequence[Step]) -> State:
    """Takes the later steps for as long as they hold. If all do, the correction is over."""
    for n, step in enumerate(later):
        if refusal_of(game, step):
            return State(record, Correction(game.record.steps, tuple(later[n:])))
    return State(game.record)


def enter(record: GameRecord, correction: Correction, game: Follower, step: Step) -> State:
    """`game` has followed the correction so far. The step takes the time of the entry that it is next to."""
    first, *rest = correction.later
    if not correction.admits(step.kind):
        raise InputError("a correction is open; finish it or cancel it first.")
    if correction.replaces(step.kind):
        game.take(step._replace(entry=first.entry, seconds=first.seconds))
        return go_through(record, game, rest)
    game.take(step._replace(seconds=first.seconds))
    if correction.asks == "replacement":  # which is still to come
        return State(record, correction._replace(done=game.record.steps))
    return go_through(record, game, correction.later)


def refusal_of(game: Follower, step: Step) -> str:
    """Takes the step, or returns why not."""
    if step.kind == "wins" and step.roll:
        step = _in_a_later_round(step, game)
        with suppress(InputError):
            game.take(step)
            return ""
        step = step._replace(roll=None)  # the win itself may still hold
    try:
        game.take(step)
    except InputError as error:
        return str(error)
    return ""


def _in_a_later_round(win: Step, game: Follower) -> Step:
    """A win's roll counts from the game's start, so an earlier change can use it up. Its place in the turn stays."""
    assert win.roll
    per_round = game.setup.players * game.record.rules.rolls_per_turn
    rounds = max(0, (game.game.rolls - win.roll) // per_round + 1)
    return win._replace(roll=win.roll + rounds * per_round)
