"""Plays single games through the uncompiled kernel, and keeps all that happens."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.native import NativeChooser
from dosrollos_sim.bots.python import PythonChooser
from dosrollos_sim.engine import seating
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.kernel import choices, events
from dosrollos_sim.kernel.deals import begin
from dosrollos_sim.kernel.dice import each_roll
from dosrollos_sim.kernel.play import play
from dosrollos_sim.kernel.state import NOBODY, Game, Setup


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
    dice: Iterator[tuple[int, int]]
    events: list[Event] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    winner: int = NOBODY
    rolls: int = 0


class Tracer:
    """With `compiled`, the bots that choose are the very machine code that a run uses."""

    def __init__(self, match: Match, compiled: bool) -> None:
        self.match, self.setup, self._start = match, match.make_setup(), match.make_start()
        self._choosers = [(NativeChooser if compiled else PythonChooser)(bot) for bot in match.bots]
        self._play = Linker(swaps={choices.ask: self._ask, events.note: self._note})(play)
        self.latest = Trace([], iter(()))  # as far as it got, if a bot failed

    def play(self, number: int) -> Trace:
        """The match's game of this number, counted from 0."""
        deal, n = divmod(number, self.match.games_per_deal)
        seats = self.match.schedule[deal % self.match.deals_per_cycle, n]
        game = Game()
        begin(game, self._start, self.setup, deal, int(seating.packed(seats[np.newaxis])[0]))
        self.latest = trace = Trace(seats.tolist(), each_roll(game.dice_stream))
        trace.winner = self.play_on(game)
        trace.rolls = game.rolls
        return trace

    def play_on(self, game: Game) -> int:
        return self._play(game, self.setup)

    def ratings(self, bot: int, game: Game) -> dict[int, float]:
        """What any of the bots makes of the choice that is due."""
        self._choosers[bot](game, self.setup, bot)
        return self._choosers[bot].ratings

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
        if kind in (events.STOLE, events.EXPLODED):
            self.latest.choices[-1].picked = second if kind == events.STOLE else first
