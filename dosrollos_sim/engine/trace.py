"""Plays single games through the uncompiled kernel, and keeps all that happens."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.compiled import CompiledChooser
from dosrollos_sim.bots.uncompiled import UncompiledChooser
from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit.link import Linker, made_again
from dosrollos_sim.kernel import choices, hooks
from dosrollos_sim.kernel.deals import begin
from dosrollos_sim.kernel.play import play
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.watchers import events


@dataclass
class Choice:
    game: Game  # as it stood before
    bot: int
    ratings: dict[int, float]  # by card or victim
    picked: int = choices.NO_OPTION


class Event(NamedTuple):
    kind: int
    rolls: int
    me: int
    first: int
    second: int
    scores: tuple[int, ...]


@dataclass
class Trace:
    seats: list[int]  # the bot in each
    dice_stream: int  # as the game began
    events: list[Event] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    states: list[Game] = field(default_factory=list)  # after each roll that won a card, if the tracer keeps them
    winner: int = NOBODY
    rolls: int = 0


class Tracer:
    """With `compiled`, the bots that choose are the very machine code that a run uses."""

    def __init__(self, match: Match, compiled: bool) -> None:
        self.match, self.setup, self._start = match, match.make_setup(), match.make_start()
        self.compiled, self._cycle = compiled, match.cycle.astype(np.uint64).astype(object)  # Python's own integers
        if compiled:
            vetting.vet([match])
        self.in_python = [bot for bot in match.bots if not compiled or vetting.reason_for_python(bot, match)]
        kinds = (UncompiledChooser if bot in self.in_python else CompiledChooser for bot in match.bots)
        self._choosers = [
            kind(bot, self.setup, match.deck, match.rules) for kind, bot in zip(kinds, match.bots, strict=True)
        ]
        self._play = Linker(swaps={hooks.ask: self._ask, hooks.note: self._note})(play)
        self.keeps_states = False
        self.latest = Trace([], 0)  # as far as it got, if a bot failed

    def __reduce__(self) -> tuple[object, ...]:
        return made_again(Tracer, self.match, self.compiled)

    def __deepcopy__(self, memo: object) -> "Tracer":
        return self  # the games that it plays on are kept by its callers

    def play(self, number: int) -> Trace:
        """Returns the match's game of this number, counted from 0."""
        game = self.begin(number)
        self.latest = trace = Trace(list(self.match.seats_in(number)), game.dice_stream)
        trace.winner = self.play_on(game)
        trace.rolls = game.rolls
        return trace

    def begin(self, number: int, start: Game | None = None) -> Game:
        game, (deal, n) = Game(self.match.capacity), divmod(number, self.match.games_per_deal)
        begin(game, start or self._start, self.setup, self._cycle, deal, 1 << n)
        return game

    def play_on(self, game: Game) -> int:
        return self._play(game, self.setup)

    def ratings(self, bot: int, game: Game) -> dict[int, float]:
        """Returns what any of the bots makes of the choice that is due."""
        self.pick(bot, game)
        return self._choosers[bot].ratings

    def pick(self, bot: int, game: Game) -> int:
        return self._choosers[bot](game, self.setup, bot)

    def _ask(self, game: Game, setup: Setup, bot: int) -> int:
        if not choices.has_option(game, setup):
            return choices.NO_OPTION
        choice = Choice(game.copy(), bot, {})
        self.latest.choices.append(choice)
        picked = self._choosers[bot](game, setup, bot)
        choice.ratings = self._choosers[bot].ratings
        return picked

    def _note(self, game: Game, setup: Setup, kind: np.int64, first: int, second: int) -> None:
        self.latest.events.append(
            Event(int(kind), game.rolls, game.me, first, second, tuple(game.score[: setup.players]))
        )
        if kind == events.SETTLED and self.keeps_states:
            self.latest.states.append(game.copy())
        if kind in (events.STOLE, events.EXPLODED):
            self.latest.choices[-1].picked = second if kind == events.STOLE else first
