"""Looks back on one recorded game with the coach."""

from typing import Any

import numpy as np

from dosrollos_sim.engine.following import Follower, Moment
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.studies.positions.table_talk import say_verdict, the_move, the_step
from dosrollos_sim.words import one_game_in, with_verb

LUCK_PARTS = ["start", "own_choices", "others_choices", "luck", "result"]
COLUMNS = {
    "luck": ["player", "won", "choices", "mistakes", *LUCK_PARTS],
    "choices": ["step", "player", "picked", "best", "mistake", "cost", "cost_low", "cost_high", "why"],
    "turning_points": ["step", "what", "player", "before", "after"],
    "chances": ["step", "what", "player", "chance", "chance_low", "chance_high"],
}
_TURNING_POINTS, _LEAST_TURN = 3, 0.05


class Hindsight:
    """Holds the rows of each table. A `step` counts the wins, steals and explosions."""

    def __init__(self, game: Follower, seed: int = 0) -> None:
        self.record, self._names, self._winner = game.record, game.record.names, game.winner
        self._coach = Coach(self.record.deck, self.record.rules, len(self._names), seed)
        self._coach.prepare()
        self._winning_score = (
            f" with {game.game.score[game.winner]}" if game.due == "over" and game.winner != NOBODY else ""
        )
        self.tables: dict[str, list[dict[str, Any]]] = {name: [] for name in COLUMNS}
        self._shifts = np.zeros((len(self._names),) * 2)  # by who chose, then by whose chance it moved
        first, *rest = game.moments
        is_over = game.due == "over" or game.winner != NOBODY
        moments = [first, *(one for one in rest if "miss" not in one.step.kind or one is rest[-1])]
        moments[-1] = moments[-1]._replace(timings=game.timings)
        last_words = "The round ends." if is_over else "No card is won."
        words = ["The start.", *(the_step(one, self.record) or last_words for one in moments[1:])]
        chances = np.array([self._chances(step, words[step], moment) for step, moment in enumerate(moments)])
        for step, moment in enumerate(moments):
            if moment.step.kind in ("steals", "explodes") and len(self._coach.moves(moment.before)) > 1:
                self._judge(step, moment)
        self._find_turns(chances, words)
        self._split_luck(chances[0], chances[-1])
        self.finding = [self._outcome(is_over, chances), self._skill()]

    def _chances(self, step: int, what: str, moment: Moment) -> list[float]:
        estimates = self._coach.chances(moment.after, moment.timings)
        for name, estimate in zip(self._names, estimates, strict=True):
            self.tables["chances"].append({"step": step, "what": what, "player": name} | estimate.columns("chance"))
        return [estimate.value for estimate in estimates]

    def _judge(self, step: int, moment: Moment) -> None:
        verdict, me = self._coach.verdict(moment.before, moment.option, timings=moment.timings), moment.step.seat
        self._shifts[me] += verdict.shifts
        row = {"step": step, "player": self._names[me], "mistake": verdict.best != verdict.picked}
        row |= {"picked": the_move(verdict.picked, self._names), "best": the_move(verdict.best, self._names)}
        why = say_verdict(self._coach, moment.before, verdict, self._names).why
        self.tables["choices"].append(row | verdict.cost.columns("cost") | {"why": why})

    def _find_turns(self, chances: np.ndarray, words: list[str]) -> None:
        swings = np.diff(chances, axis=0)[: -1 if self._winner != NOBODY else None]  # the last win is no news
        for n in sorted(np.argsort(-np.abs(swings).max(axis=1))[:_TURNING_POINTS].tolist()):
            seat = int(np.abs(swings[n]).argmax())
            if abs(swings[n, seat]) >= _LEAST_TURN:
                turn = n + 1, words[n + 1], self._names[seat], *chances[n : n + 2, seat].tolist()
                self.tables["turning_points"].append(dict(zip(COLUMNS["turning_points"], turn, strict=True)))

    def _split_luck(self, start: np.ndarray, result: np.ndarray) -> None:
        own, by_all = self._shifts.diagonal(), self._shifts.sum(axis=0)
        parts = np.column_stack([start, own, by_all - own, result - start - by_all, result]).tolist()
        for seat, name in enumerate(self._names):
            mistakes = [row["mistake"] for row in self.tables["choices"] if row["player"] == name]
            row = name, seat == self._winner, len(mistakes), sum(mistakes), *parts[seat]
            self.tables["luck"].append(dict(zip(COLUMNS["luck"], row, strict=True)))

    def _outcome(self, is_over: bool, chances: np.ndarray) -> str:
        if self._winner != NOBODY:
            name, low = self._names[self._winner], chances[:, self._winner].min()
            return f"{name} won{self._winning_score}, from a chance as low as {low:.0%}."
        if is_over:
            return "The game ended with no winner."
        leader = int(chances[-1].argmax())
        return (
            f"The game is not over. {with_verb(self._names[leader], 'has')} the best chance, {chances[-1, leader]:.0%}."
        )

    def _skill(self) -> str:
        mistakes = [row for row in self.tables["choices"] if row["mistake"]]
        if not mistakes:
            return "Nobody made a clear mistake, so it was all luck."
        worst = max(mistakes, key=lambda row: row["cost"])
        cost = one_game_in(worst["cost"])
        return f"{worst['player']} made the worst mistake, to {worst['picked']}. It cost about {cost}."
