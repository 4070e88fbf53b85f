"""Answers at the speed of a table: everyone's chance, the best move, and what a move cost."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dosrollos_sim.analysis.intervals import UNKNOWN, Estimate
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.choosers import UncompiledChooser
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.match import Match, make_match
from dosrollos_sim.engine.moments import KNOWN, Timings, timed
from dosrollos_sim.engine.positions import after, distinct_moves, is_over, move_of
from dosrollos_sim.engine.runner import STRIDE, Job, play_here, tallies
from dosrollos_sim.engine.tally import Tally, pooled
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.setups import make_setup
from dosrollos_sim.kernel.state import Game, is_action_due
from dosrollos_sim.kernel.watchers.sequels import SEQUELS, watching
from dosrollos_sim.learning import gradients
from dosrollos_sim.learning.samples import sampler_for
from dosrollos_sim.studies.positions.ranking import (
    FEWEST_ROLLOUTS,
    NO_GAP,
    Alternatives,
    Rated,
    Round,
    measure,
    rank,
    shares,
    worth_of,
)
from dosrollos_sim.studies.positions.ways import PATIENCE, slowness

# Rollouts in all for one answer, where games are of the usual length. Longer games get fewer.
CHANCES, GLANCE, QUICK, SHARP, _SEQUELS = 5000, 20_000, 80_000, 600_000, 30_000


class Hint(NamedTuple):
    ranked: dict[Move, Rated]  # best first
    rival: Move | None  # the best of the moves that do more than take an equal card from the same player
    wins: bool  # whether the best move ends the game

    @property
    def best(self) -> Move:
        return next(iter(self.ranked))


class Verdict(NamedTuple):
    picked: Move
    best: Move  # the one picked, unless another is clearly better
    cost: Estimate
    shifts: np.ndarray  # what the pick did to each seat's chance, against the best


class NetworkJudge:
    """Judges by `champion`, or by one of some bots that was solved for this very game."""

    def __init__(self, match: Match, bots: Iterable[FrozenBot] = ()) -> None:
        game = (match.deck, match.rules, match.players)
        solved = (bot for bot in bots if bot.trained_for == game and not bot.params["reply"])
        self.bot, self.setup = next(solved, None) or shipped_bot("champion"), make_setup(*game)
        self._chooser = UncompiledChooser(self.bot, self.setup, match.deck, match.rules)

    def chances(self, game: Game, timings: Timings = KNOWN) -> list[Estimate]:
        """Returns each seat's, once any actions that are due have been made as the network would make them."""
        while is_action_due(game):
            game = after(game, self.setup, self._chooser(game, self.setup, 0))
        weights = self.bot.params["weights"]
        if is_over(game, self.setup):
            found = np.eye(self.setup.players)[winner_of(game, self.setup)]
        else:
            found = gradients.chances(weights, sampler_for(weights).inputs_of(game, self.setup)[np.newaxis])[0]
        return [UNKNOWN._replace(value=value) for value in found.tolist()]

    def verdict(self, game: Game, option: int, timings: Timings = KNOWN) -> Verdict:
        picked = move_of(game, self.setup, option)
        moves = {picked: option} | distinct_moves(game, self.setup)
        judged = {move: values_of(self.chances(after(game, self.setup, one))) for move, one in moves.items()}
        best = max(judged, key=lambda move: round(judged[move][game.me], 6))
        shifts = judged[picked] - judged[best]
        return Verdict(picked, best, UNKNOWN._replace(value=abs(shifts[game.me])), shifts)


def values_of(estimates: Iterable[Estimate]) -> np.ndarray:
    return np.array([estimate.value for estimate in estimates])


class Coach:
    """Judges by rollouts with luck cancelled, by default of `expert`. The same question always gets the same answer."""

    def __init__(
        self, deck: Deck, rules: Rules, players: int, seed: int = 0, seated: Sequence[FrozenBot] = (), share: float = 1
    ) -> None:
        """Each move that is judged gets this `share` of the usual rollouts."""
        self._share = share
        self._plain = make_match(seated or [shipped_bot("expert")] * players, deck, rules, seed, "fixed")
        self.match, self.setup = self._plain.cancelling_luck(), self._plain.make_setup()
        self._network = NetworkJudge(self.match)

    def prepare(self) -> None:
        backend_named("cpu").prepare([self._plain, self.match, replace(self._plain, watcher=SEQUELS)])

    @cached_property
    def _slowness(self) -> float:
        return slowness(self._plain)

    def affordable(self, rollouts: float) -> int:
        return max(FEWEST_ROLLOUTS, int(rollouts / self._slowness))

    def _round(self, in_all: int) -> Round:
        return Round(rollouts := self.affordable(in_all * self._share), rollouts)

    def moves(self, game: Game) -> dict[Move, int]:
        return distinct_moves(game, self.setup)

    def after(self, game: Game, move: Move) -> Game:
        return after(game, self.setup, self.moves(game)[move])

    def obvious(self, game: Game) -> list[Move]:
        """Returns the biggest cards, or the explosions of the highest score. That from the highest score is first."""
        sizes = {move: move.card.points if move.card else game.score[move.victim - 1] for move in self.moves(game)}
        biggest = (move for move, size in sizes.items() if size == max(sizes.values()))
        return sorted(biggest, key=lambda move: -game.score[move.victim - 1])

    def depends_on_the_roll(self, game: Game, best: Move, timings: Timings) -> bool:
        """Tells whether another move is clearly better on one of the rolls that it could be."""
        if len(timings) == 1:
            return False
        known = ((one._replace(weight=1.0),) for one in timings)
        return any(self.hint(game, QUICK, one).ranked[best].is_worse for one in known)

    def chances(self, game: Game, timings: Timings = KNOWN, rollouts: int = 0) -> list[Estimate]:
        count = self.affordable(rollouts) if rollouts else min(CHANCES, self.affordable(PATIENCE * CHANCES))
        parts = shares(timings, count)
        jobs = [Job.of(replace(self.match, start=timed(game, timing)), *deals) for timing, *deals in parts]
        play_here(jobs)
        rates = Rates(pooled(tallies(jobs)), self.match.line_up)
        return [rates.of_seat(seat) for seat in range(self.match.players)]

    def hint(self, game: Game, rollouts: int = QUICK, timings: Timings = KNOWN) -> Hint:
        """With more than the quick number of rollouts, the moves that those leave in doubt get them all."""
        moves = list(self.moves(game))
        games = [self.after(game, move) for move in moves]

        def appeal(n: int) -> tuple[float, int]:
            return self._network.chances(games[n])[game.me].value, games[n].score[game.me]

        budget = [self._round(count) for count in sorted({min(rollouts, QUICK), rollouts})]
        (ranked,) = rank(play_here, [Alternatives(self.match, games, STRIDE, timings, appeal)], budget)
        best = games[ranked[0].place]
        rivals = (
            moves[one.place] for one in ranked if worth_of(games[one.place], self.match) != worth_of(best, self.match)
        )
        wins = is_over(best, self.setup) and ranked[0].chance.value == 1
        return Hint({moves[one.place]: one for one in ranked}, next(rivals, None), wins)

    def verdict(self, game: Game, option: int, timings: Timings = KNOWN) -> Verdict:
        """A mistake is clearly worse in the quick hint, so no move that a hint called as good as the best is one.

        The player knew which roll it was, so it must also be clearly worse for each roll that it could be.
        """
        picked, hints = move_of(game, self.setup, option), []
        for some in dict.fromkeys([timings, *((one._replace(weight=1.0),) for one in timings)]):
            if len(self.moves(game)) == 1 or not (hint := self.hint(game, QUICK, some)).ranked[picked].is_worse:
                return self.compare(game, picked, picked)
            hints.append(hint)
        return self.compare(game, picked, hints[0].best, QUICK, timings)

    def compare(self, game: Game, picked: Move, best: Move, rollouts: int = QUICK, timings: Timings = KNOWN) -> Verdict:
        """Measures the best move's lead on fresh dice. Unless it is clear there too, the pick is no mistake."""
        no_mistake = Verdict(picked, picked, NO_GAP, np.zeros(self.match.players))
        if best == picked:
            return no_mistake
        games = [self.after(game, move) for move in (picked, best)]
        (chances,) = measure(play_here, [Alternatives(self.match, games, STRIDE, timings)], self._round(rollouts))
        if (cost := chances.gap(1, 0)).sign <= 0:
            return no_mistake._replace(cost=cost)
        ours, theirs = (values_of(self.chances(one, timings, math.ceil(rollouts * self._share / 4))) for one in games)
        return Verdict(picked, best, cost, np.where(np.arange(len(ours)) == game.me, -cost.value, ours - theirs))

    def sequels(self, game: Game, move: Move) -> Tally:
        """Counts what befalls the player after a move."""
        match = replace(self._plain, watcher=SEQUELS, start=watching(self.after(game, move), self.setup))
        play_here([job := Job.of(match, self.affordable(_SEQUELS), 4 * STRIDE)])
        return job.tally
