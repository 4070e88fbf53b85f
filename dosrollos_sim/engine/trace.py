"""Plays single games of a match through the uncompiled kernel, and keeps their events, and the game at each moment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.choosers import CompiledChooser, UncompiledChooser
from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.backends.referee import Referee
from dosrollos_sim.engine.checks import Checks
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.moments import KNOWN, Moment
from dosrollos_sim.engine.positions import State, move_of
from dosrollos_sim.game.steps import Kind, Step
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.jit.pickling import made_again
from dosrollos_sim.kernel import hooks
from dosrollos_sim.kernel.choices import NO_OPTION, side_of
from dosrollos_sim.kernel.deals import begin
from dosrollos_sim.kernel.state import Game, Setup, is_action_due
from dosrollos_sim.kernel.watchers import event_log, events
from dosrollos_sim.kernel.watchers.event_log import SCORES
from dosrollos_sim.kernel.watchers.watcher import half_words_at, new_rows


class Event(NamedTuple):
    """Holds a row of the kernel's log of events. Seats count from 0, and a card is its index in the deck."""

    roll: int
    seat: int
    die_1: int
    die_2: int
    kind: str
    card: int
    place: int
    victim: int
    receiver: int
    amount: int
    scores: list[int]


def events_in(rows: Iterable[Sequence[int]], players: int) -> list[Event]:
    logged = (dict(zip(event_log.FIELDS, row, strict=False), scores=list(row[SCORES:][:players])) for row in rows)
    events = (Event(*map(one.__getitem__, Event._fields)) for one in logged)  # type: ignore[arg-type]
    return [event._replace(kind=event_log.KINDS[int(event.kind)]) for event in events]


@dataclass
class Trace:
    seats: list[int]  # the bot in each
    game: Game  # as it ended or, if a bot failed, as it stood then
    moments: list[Moment]  # the first is the dealing of the row
    log: list[list[int]] = field(default_factory=list)  # the rows of its events
    events_before: list[int] = field(default_factory=list)  # how many there were, at each of the choices
    winner: int | None = None  # once it has ended

    @cached_property
    def events(self) -> list[Event]:
        return events_in(self.log, len(self.seats))

    @property
    def choices(self) -> list[Moment]:
        return [moment for moment in self.moments if moment.ratings]

    @property
    def states(self) -> list[Game]:
        """Returns the game after each roll that changed the table."""
        return [one.after for one in self.moments if not is_action_due(one.after)]


class Tracer:
    """With `compiled`, the bots that choose are the very machine code that a run uses."""

    def __init__(self, match: Match, compiled: bool) -> None:
        self.match, self.setup, self._start = match, match.make_setup(), match.make_start()
        self.compiled, self._cycle = compiled, match.cycle.astype(np.uint64).astype(object)  # Python's own integers
        if compiled:
            vetting.vet([match])
        in_python = [bot for bot in match.policies if not compiled or vetting.reason_for_python(bot, match)]
        kinds = {bot: UncompiledChooser if bot in in_python else CompiledChooser for bot in match.policies}
        choosers = {bot: kind(bot, self.setup, match.deck, match.rules) for bot, kind in kinds.items()}
        self._choosers = [choosers[side] for side in match.sides]
        self.setup.logs_misses, self.checks = True, Checks()
        self._log_event = Linker(swaps={new_rows: self._new_row, half_words_at: self._row_at})(event_log.EVENT_LOG.note)
        self._link = Linker(swaps={hooks.note: self._note})

    def __reduce__(self) -> tuple[object, ...]:
        return made_again(Tracer, self.match, self.compiled)

    def __deepcopy__(self, memo: object) -> "Tracer":
        return self  # the games that it plays on are kept by its callers

    def play(self, number: int) -> Trace:
        """Returns the match's game of this number, counted from 0. If a bot fails, `latest` holds it so far."""
        return self.follow(self.begin(number), list(self.match.seats_in(number)))

    def follow(self, game: Game, seats: list[int]) -> Trace:
        """Plays a game that has been begun, to its end."""
        self.latest = trace = Trace(seats, game, [Moment(Step("rolls"), game.copy(), game)])
        if self.match.rules.book:
            referee = Referee(self.match, {hooks.note: self._note}, self._choose)
            trace.winner = referee.play(game, self.setup)
            return trace
        state = State(game, self.setup, self._link)
        while not state.is_over:
            state.apply(self._choose(game, trace.seats[game.me]))
        trace.winner = state.winner
        return trace

    def _choose(self, game: Game, bot: int, is_optional: bool = False) -> int:
        self._end_moment()
        option, ratings = self.pick(bot, game), self._choosers[side_of(game, bot)].ratings
        victim, card = move_of(game, self.setup, option)
        option = NO_OPTION if is_optional and ratings[option] < 0 else option
        self._begin_moment(Step("steals" if card else "explodes", game.me, card, victim - 1), option, ratings)
        self.latest.events_before.append(len(self.latest.log))
        return option

    def begin(self, number: int, start: Game | None = None) -> Game:
        game, (deal, n) = event_log.LoggedGame(self.match.capacity), divmod(number, self.match.games_per_deal)
        begin(game, start or self._start, self.setup, self._cycle, deal, 1 << n)
        return game

    def ratings(self, bot: int, game: Game) -> dict[int, float]:
        """Returns what any of the bots makes of the choice that is due."""
        self.pick(bot, game)
        return self._choosers[side_of(game, bot)].ratings

    def pick(self, bot: int, game: Game) -> int:
        chooser = self._choosers[side := side_of(game, bot)]
        option = chooser(game, self.setup, side)
        self.checks.rate_again(self.match, chooser.take_samples(side))
        return option

    def _begin_moment(self, step: Step, option: int = NO_OPTION, ratings: dict[int, float] | None = None) -> None:
        moments = self.latest.moments
        moments.append(Moment(step, moments[-1].after, self.latest.game, option, KNOWN, ratings or {}))

    def _end_moment(self) -> None:
        self.latest.moments[-1] = self.latest.moments[-1]._replace(after=self.latest.game.copy())

    def _new_row(self, setup: Setup, rows: int, width: int) -> int:
        """Here the log is a list, and a row's place in it serves as its address."""
        self.latest.log.append([0] * event_log.LENGTH)
        return len(self.latest.log) - 1

    def _row_at(self, address: int, length: int) -> list[int]:
        return self.latest.log[address]

    def _note(self, game: event_log.LoggedGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
        is_a_new_roll = game.hit_or_missed < game.rolls
        self._log_event(game, setup, event, first, second)
        if event == events.SETTLED:
            self._end_moment()
        elif event in (events.ROLLED, events.CLEARED) and is_a_new_roll:
            kind: Kind = "wins" if event == events.ROLLED else "clears"
            self._begin_moment(Step(kind, game.me, total=game.die_1 + game.die_2, roll=game.rolls))
