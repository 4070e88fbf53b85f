"""Answers at the speed of a table: everyone's chance, the best move, and what a move cost. All are by rollouts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dosrollos_sim.analysis.intervals import Estimate
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.analysis.rollouts import Chances
from dosrollos_sim.bots.finding import shipped_bot
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.match import Match, make_match
from dosrollos_sim.engine.positions import after, distinct_moves, is_over, move_of
from dosrollos_sim.engine.runner import STRIDE, Job
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.timings import KNOWN, Timings, timed
from dosrollos_sim.engine.work import Rollouts
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.choices import legal_options
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.watchers.sequels import SEQUELS, watching
from dosrollos_sim.learning.judging import NetworkJudge
from dosrollos_sim.studies.positions.ways import FEWEST_ROLLOUTS, slowness, worth_of

# Rollouts in all for one answer, where games are of the usual length. Longer games get fewer.
CHANCES, GLANCE, QUICK, SHARP, _SEQUELS = 5000, 20_000, 80_000, 600_000, 30_000
_CONTENDERS = 5
NO_GAP = Estimate(0, 0, 0, 0)


class Rated(NamedTuple):
    move: Move
    chance: Estimate  # of the player who makes it
    behind: Estimate  # the best move


class Hint(NamedTuple):
    ranked: list[Rated]  # best first
    rival: Rated | None  # the best of the moves that do more than take an equal card from the same player
    wins: bool  # whether the best move ends the game


class Verdict(NamedTuple):
    picked: Move
    best: Move  # the one picked, unless another is clearly better
    cost: Estimate
    shifts: np.ndarray  # what the pick did to each seat's chance, against the best


class Coach:
    """`expert` plays every game on, and luck is cancelled. The same question always gets the same answer."""

    def __init__(self, deck: Deck, rules: Rules, players: int, seed: int = 0) -> None:
        self.match = make_match([shipped_bot("expert")] * players, deck, rules, seed, "fixed")
        self.setup = self.match.make_setup()
        self._network = NetworkJudge(self.match)

    @cached_property
    def _lucky(self) -> Match:
        return self.match.cancelling_luck()

    def prepare(self) -> None:
        backend_named("cpu").prepare([self.match, self._lucky, replace(self.match, watcher=SEQUELS)])

    def _play(self, match: Match, rollouts: int, round: int, timings: Timings = KNOWN) -> Chunk:
        """Each round has dice of its own, and each timing its share of the rollouts."""
        ends = np.rint(np.cumsum([0, *(timing.weight for timing in timings)]) * rollouts).astype(int).tolist()
        parts = [
            backend_named("cpu").play(
                replace(match, start=match.start and timed(match.start, timing)),
                round * STRIDE + first,
                end - first,
                True,
                np.zeros(1, np.int64),
            )
            for timing, first, end in zip(timings, ends, ends[1:], strict=False)
            if end > first
        ]
        counts, rows, logs = zip(*parts, strict=True)
        return Chunk(np.sum(counts, axis=0), np.concatenate(rows), logs[0])

    @cached_property
    def _slowness(self) -> float:
        return slowness(self.match)

    def affordable(self, rollouts: float) -> int:
        return max(FEWEST_ROLLOUTS, int(rollouts / self._slowness))

    def _rates(self, played: Chunk) -> Rates:
        return Rates(Tally.of(played.counts, self._lucky.watcher.all_sizes), self.match.line_up)

    def _after_each(
        self, game: Game, moves: Sequence[Move], rollouts: int, round: int, timings: Timings
    ) -> tuple[Chances, list[Rates]]:
        """Returns the mover's chances after each move, and everybody's."""
        each, first = self.affordable(rollouts / len(moves)), round * STRIDE
        work = Rollouts(tuple(replace(self._lucky, start=self.after(game, move)) for move in moves), game.me)
        played = [self._play(match, each, round, timings) for match in work.matches]
        job = Job(work, each, first, work.counted(played, first, each).counts)
        return Chances(job), list(map(self._rates, played))

    def moves(self, game: Game) -> dict[Move, int]:
        return distinct_moves(game, self.match.deck, legal_options(game, self.setup))

    def obvious(self, game: Game) -> Move:
        """Returns the biggest card, from the highest score; or an explosion of the highest score."""
        return max(
            self.moves(game), key=lambda move: (move.card.points if move.card else 0, game.score[move.victim - 1])
        )

    def after(self, game: Game, move: Move) -> Game:
        return after(game, self.setup, self.moves(game)[move])

    def chances(self, game: Game, timings: Timings = KNOWN) -> list[Estimate]:
        rates = self._rates(self._play(replace(self._lucky, start=game), self.affordable(CHANCES), 0, timings))
        return [rates.of_seat(seat) for seat in range(self.match.players)]

    def _ranked(
        self, game: Game, moves: Sequence[Move], rollouts: int, round: int, timings: Timings = KNOWN
    ) -> list[Rated]:
        chances, _ = self._after_each(game, moves, rollouts, round, timings)
        order = chances.best_first()
        pairs = len(moves) * (len(moves) - 1) // 2  # the best is picked from the same rollouts
        # Of the moves that rollouts cannot tell from their best, `champion` picks; where it is alike, the bigger card.
        close = [n for n in order if not chances.gap(order[0], n, pairs).sign][:_CONTENDERS]
        best = max(close, key=lambda n: self._appeal(game, moves[n])) if len(close) > 1 else order[0]
        return [
            Rated(moves[n], chances.of(n), NO_GAP if n == best else chances.gap(best, n, pairs))
            for n in dict.fromkeys([best, *order])
        ]

    def _appeal(self, game: Game, move: Move) -> tuple[float, int]:
        return self._network.chances(self.after(game, move))[game.me], move.card.points if move.card else 0

    def _rival(self, game: Game, ranked: list[Rated]) -> Rated | None:
        worths = (worth_of(self.after(game, one.move), self.match) for one in ranked)
        best = next(worths)
        return next((one for one, worth in zip(ranked[1:], worths, strict=True) if worth != best), None)

    def hint(self, game: Game, rollouts: int = QUICK, timings: Timings = KNOWN) -> Hint:
        """With more than the quick number of rollouts, the contenders get those, on fresh dice."""
        ranked = self._ranked(game, list(self.moves(game)), min(rollouts, QUICK), 1, timings)
        wins = is_over(self.after(game, ranked[0].move), self.setup) and ranked[0].chance.value == 1
        if rollouts > QUICK and not wins and (rival := self._rival(game, ranked)):
            close = [one.move for one in ranked[:_CONTENDERS] if one.behind.sign <= 0]
            contenders = list(dict.fromkeys([*close, rival.move]))
            others = [one for one in ranked if one.move not in contenders]
            ranked = self._ranked(game, contenders, rollouts, 2, timings) + others
        return Hint(ranked, self._rival(game, ranked), wins)

    def verdict(self, game: Game, option: int, rollouts: int = QUICK, timings: Timings = KNOWN) -> Verdict:
        """The player knew which roll it was, so a move is a mistake only if it is one for each that it could be."""
        likeliest_first, verdicts = sorted(timings, reverse=True), []
        for timing in likeliest_first:
            verdicts.append(self._verdict(timed(game, timing), option, rollouts))
            if verdicts[-1].best == verdicts[-1].picked:
                return verdicts[-1]
        weights = np.array([timing.weight for timing in likeliest_first])
        cost, shifts = weights @ [one.cost for one in verdicts], weights @ [one.shifts for one in verdicts]
        return verdicts[0]._replace(cost=Estimate(*cost.tolist()), shifts=shifts)

    def _verdict(self, game: Game, option: int, rollouts: int) -> Verdict:
        """The best move is found first, and its lead is then measured on fresh dice."""
        picked, moves = move_of(game, self.match.deck, option), list(self.moves(game))
        best = picked if len(moves) == 1 else self._ranked(game, moves, rollouts, 1)[0].move
        return self.compare(game, picked, best, rollouts)

    def compare(self, game: Game, picked: Move, best: Move, rollouts: int = QUICK) -> Verdict:
        no_mistake = Verdict(picked, picked, NO_GAP, np.zeros(self.match.players))
        if best == picked:
            return no_mistake
        chances, (ours, theirs) = self._after_each(game, [picked, best], rollouts, 3, KNOWN)
        cost = chances.gap(1, 0)
        shifts = np.array([ours.of_seat(seat).value - theirs.of_seat(seat).value for seat in range(self.match.players)])
        return Verdict(picked, best, cost, shifts) if cost.sign > 0 else no_mistake._replace(cost=cost)

    def sequels(self, game: Game, move: Move) -> Tally:
        """Counts what befalls the player after a move."""
        match = replace(self.match, watcher=SEQUELS, start=watching(self.after(game, move), self.setup))
        return Tally.of(self._play(match, self.affordable(_SEQUELS), 4).counts, SEQUELS.all_sizes)
