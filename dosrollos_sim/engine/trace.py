"""Plays single games of a match through the uncompiled kernel, and keeps their moments."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from dosrollos_sim.bots.choosers import CompiledChooser, UncompiledChooser
from dosrollos_sim.engine import vetting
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
from dosrollos_sim.kernel.dice import each_roll
from dosrollos_sim.kernel.state import Game, Setup, is_action_due
from dosrollos_sim.kernel.watchers import events


@dataclass
class Trace:
    seats: list[int]  # the bot in each
    game: Game  # as it ended or, if a bot failed, as it stood then
    moments: list[Moment]  # the first is the dealing of the row
    dice: list[tuple[int, int]] = field(default_factory=list)  # of each roll up to the last moment
    winner: int | None = None  # once it has ended

    @property
    def choices(self) -> list[Moment]:
        return [moment for moment in self.moments if moment.option != NO_OPTION]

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
        self._link, self.checks = Linker(swaps={hooks.note: self._note}), Checks()

    def __reduce__(self) -> tuple[object, ...]:
        return made_again(Tracer, self.match, self.compiled)

    def __deepcopy__(self, memo: object) -> "Tracer":
        return self  # the games that it plays on are kept by its callers

    def play(self, number: int) -> Trace:
        """Returns the match's game of this number, counted from 0."""
        return self.follow(self.begin(number), list(self.match.seats_in(number)))

    def follow(self, game: Game, seats: list[int]) -> Trace:
        """Plays a game on to its end. If a bot fails, `latest` holds it as far as it got."""
        self.latest = trace = Trace(seats, game, [Moment(Step("rolls"), game.copy(), game)])
        self._dice = each_roll(game.dice_stream)
        state = State(game, self.setup, self._link)
        while not state.is_over:
            self._end_moment()
            option = self.pick(seats[game.me], game)
            victim, card = move_of(game, self.setup, option)
            step = Step("steals" if card else "explodes", game.me, card, victim - 1)
            self._begin_moment(step, option, self._choosers[side_of(game, seats[game.me])].ratings)
            state.apply(option)
        trace.winner = state.winner
        return trace

    def begin(self, number: int, start: Game | None = None) -> Game:
        game, (deal, n) = Game(self.match.capacity), divmod(number, self.match.games_per_deal)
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

    def _note(self, game: Game, setup: Setup, event: np.int64, first: int, second: int) -> None:
        dice = self.latest.dice
        if event == events.SETTLED:
            self._end_moment()
        elif event in (events.ROLLED, events.CLEARED) and len(dice) < game.rolls:
            dice += itertools.islice(self._dice, game.rolls - len(dice))
            kind: Kind = "wins" if event == events.ROLLED else "clears"
            self._begin_moment(Step(kind, game.me, total=sum(dice[-1]), roll=game.rolls))
