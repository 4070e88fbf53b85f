"""Puts the choices of a match to two bots, and measures what each different pick gains.

The first bot plays on. Wherever the second would pick otherwise, a copy of the game makes that pick and is played to
its end, on the same dice, with the second bot in the seat:

    the first bot's game ────┬──────────┬────── wins c         gain 1 = b - a
                             │          └────── wins b         gain 2 = c - b
                             └───────────────── wins a

After the first bot's own pick, the second would play alike up to the next fork. So the next fork's result is also
the worth of that pick, and a game's gains add up to exactly c - a: the first bot's result less the second's.
This is the performance difference lemma.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self, cast

import numpy as np

from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.backends.cpu import Cpu, sides_in_python
from dosrollos_sim.engine.backends.seated import CLASH, DIFFER, HAS_MOVES, OPTION, STAGE, CompiledBotFailed
from dosrollos_sim.engine.backends.tables import Tables
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.work import Work
from dosrollos_sim.game.rules import MAX_ROW_SIZE
from dosrollos_sim.kernel.luck.ledger import FINE_UNIT, UNIT
from dosrollos_sim.kernel.play import ACT
from dosrollos_sim.kernel.watchers.options_log import CARD, FIELDS, SEAT_FIELDS, WIDTH

GROUPS = {
    "all": ("all",),
    "action": ("steal", "explode"),
    "phase": ("early", "middle", "late"),
    "standing": ("leading", "in between", "last"),
    "winning_move": ("at hand", "none"),
    "bolt_in_row": ("yes", "no"),
    "explosiva_in_row": ("yes", "no"),
}
PHASES = (0.5, 0.75)  # the highest score, as a share of the target, at which the middle and the late game begin
CLUSTERS = 1024  # deals are counted in so many, by their remainder
_FIRSTS = np.cumsum([0, *map(len, GROUPS.values())])
_GAMES_AT_ONCE = 4096
# A log's row is one of options_log.py for the first bot's pick, and then these.
SECOND_VICTIM, SECOND_CARD, WINNER, GAIN = range(WIDTH, WIDTH + 4)


class Counts(NamedTuple):
    deals: int
    agreement: np.ndarray  # by cluster, then steals and explosions: choices with several moves, that differ, that clash
    choices: np.ndarray  # by group
    gains: np.ndarray  # a whole win is UNIT
    squares: np.ndarray  # of each deal's gain

    @classmethod
    def of(cls, counts: np.ndarray) -> Self:
        agreement, by_group = np.split(counts[1:], [6 * CLUSTERS])
        return cls(int(counts[0]), agreement.reshape(CLUSTERS, 2, 3), *by_group.reshape(3, -1))


def groups_of(rows: np.ndarray, match: Match) -> np.ndarray:
    """Returns, for each row and each key of `GROUPS`, the place of its group."""
    setup, each, me = match.make_setup(), np.arange(len(rows)), rows[:, FIELDS.index("me")].astype(int)
    by_seat = rows[:, len(FIELDS) :][:, : len(SEAT_FIELDS) * match.players].reshape(len(rows), match.players, -1)
    scores, loot = (by_seat[:, :, SEAT_FIELDS.index(name)].T.copy() for name in ("score", "biggest"))
    own, top, stealing = scores[me, each], scores.max(axis=0), rows[:, CARD] >= 0
    loot[me, each] = 0
    row = rows[:, WIDTH - MAX_ROW_SIZE : WIDTH].T.astype(int)  # the index -1 stands for an empty place
    return np.column_stack(
        [
            0 * me,
            ~stealing,
            np.searchsorted(np.multiply(PHASES, match.rules.target), top, "right"),
            np.where(own == top, 0, 1 + (own == scores.min(axis=0))),
            ~stealing | (own + loot.max(axis=0) < match.rules.target),
            *(~np.array([*effect, 0], bool)[row].any(axis=0) for effect in (setup.steals, setup.explosions)),
        ]
    )


@dataclass(frozen=True, eq=False)
class Differences(Work):
    """The two bots are the match's first and its last. Gains are measured if the last has no seat.

    Otherwise only their agreement is counted, at everyone's choices in one game of each deal.
    """

    match: Match
    want_rows: bool = False

    @property
    def matches(self) -> tuple[Match, ...]:
        return (self.match,)

    @property
    def second(self) -> int:
        return len(self.match.bots) - 1

    @property
    def has_gains(self) -> bool:
        return self.second not in self.match.seats

    @property
    def games_per_deal(self) -> int:
        return self.match.games_per_deal if self.has_gains else 1

    @property
    def logs(self) -> bool:
        return self.want_rows

    @property
    def max_deals(self) -> int:
        return 2**40

    def snapshot(self) -> "Differences":
        return replace(self, match=self.match.snapshot())

    def games_of(self, deals: np.ndarray) -> np.ndarray:
        if not self.has_gains:
            return self.match.independent_game(deals)  # type: ignore[arg-type, return-value]
        return (deals[:, np.newaxis] * self.games_per_deal + np.arange(self.games_per_deal)).ravel()

    def play(self, backend: str, first: int, count: int, stop: np.ndarray) -> Chunk:
        sides = self.match.sides
        if backend == "python":
            return self._play(range(len(sides)), first, count, stop)
        try:
            if not (in_python := sides_in_python(self.match)):
                return self._play((), first, count, stop)
            work = partial(self._play, in_python, first)
            return cast(Cpu, backend_named("cpu")).interpreters.call(partial(work, count, stop), partial(work, 1, stop))
        except CompiledBotFailed as failure:  # as Python, the bot tells of its fault, or else plays so from now on
            chunk = self._play([n for n, side in enumerate(sides) if not side.version], first, count, stop)
            vetting.stop_compiling(sides[failure.side], failure.raised)
            return chunk

    def _play(self, in_python: Collection[int], first: int, count: int, stop: np.ndarray) -> Chunk:
        at_once = min(count, _GAMES_AT_ONCE // self.games_per_deal)
        held = [0] if self.has_gains else [0, self.second]
        tables, forks = (Tables(self.match, at_once * self.games_per_deal, in_python, some) for some in (held, ()))
        if self.match.cancels_luck:  # luck before a game's first fork drops out of every gain
            tables.seated.start["is_common"] = 1
        counts, logs = np.zeros(1 + 6 * CLUSTERS + 3 * _FIRSTS[-1], np.int64), [np.empty((0, GAIN + 1))]
        for start in range(first, first + count, at_once):
            if not stop[0]:
                logs += self._lot(
                    tables, forks, np.arange(start, min(start + at_once, first + count)), Counts.of(counts), stop
                )
        counts[0] = count
        return Chunk(counts, counts[:0], np.concatenate(logs))

    def _lot(
        self, tables: Tables, forks: Tables, deals: np.ndarray, counts: Counts, stop: np.ndarray
    ) -> list[np.ndarray]:
        """Plays some deals and adds them to the counts. Returns their rows, if those are wanted."""
        numbers, rounds = self.games_of(deals), []
        tables.begin(slice(len(numbers)), numbers)
        while tables.play_on(stop) and len(waiting := np.flatnonzero(tables.orders[:, STAGE] == ACT)):
            answers, rows = tables.compare(waiting, (0, self.second))
            _count_agreement(
                counts, deals[waiting // self.games_per_deal], tables.games["steals_left"][waiting] == 0, answers[:, 2]
            )
            parting = answers[:, 0] != answers[:, 1]
            if self.has_gains and len(rows):
                rounds.append(self._fork(tables, forks, waiting[parting], answers[parting, 1], rows, stop))
            is_seconds = self._seats(numbers[waiting])[np.arange(len(waiting)), tables.games["me"][waiting]] != 0
            tables.pick(waiting, np.where(is_seconds, answers[:, 1], answers[:, 0]))
        ahead = self._results(tables, len(numbers), self._seats(numbers).argmin(axis=1))
        by_deal = np.zeros(len(deals) * _FIRSTS[-1])
        for at, groups, results, rows in reversed(rounds):
            gains, ahead[at] = ahead[at] - results, results
            cells = (at // self.games_per_deal * _FIRSTS[-1])[:, np.newaxis] + groups
            by_deal += np.bincount(cells.ravel(), np.repeat(gains, len(GROUPS)), len(by_deal))
            counts.choices[:] += np.bincount(groups.ravel(), minlength=_FIRSTS[-1])
            if self.want_rows:
                rows[:, WINNER], rows[:, GAIN] = tables.orders[at, OPTION], gains / UNIT
        gains = by_deal.reshape(len(deals), -1).astype(np.int64)
        counts.gains[:] += gains.sum(axis=0)
        counts.squares[:] += (gains * gains).sum(axis=0)
        return [one.rows for one in rounds]

    def _seats(self, numbers: np.ndarray) -> np.ndarray:
        cycle = self.match.schedule.reshape(-1, self.match.players)
        return cycle[numbers % len(cycle)]

    def _fork(
        self, tables: Tables, forks: Tables, at: np.ndarray, picks: np.ndarray, rows: np.ndarray, stop: np.ndarray
    ) -> "_Forked":
        if self.match.cancels_luck:
            tables.games["is_common"][at] = 0
        log = np.empty((len(at) if self.want_rows else 0, GAIN + 1))
        if self.want_rows:
            stealing = rows[:, CARD] >= 0
            log[:, :WIDTH], log[:, SECOND_CARD] = rows, np.where(stealing, picks, -1)
            log[:, SECOND_VICTIM] = np.where(stealing, tables.games["owner"][at, picks], picks)
        forks.pick(forks.take_over(tables, at, self.second), picks)
        forks.play_on(stop)
        results = self._results(forks, len(at), tables.games["me"][at])
        return _Forked(at, groups_of(rows, self.match) + _FIRSTS[:-1], results, log)

    def _results(self, tables: Tables, count: int, seats: np.ndarray) -> np.ndarray:
        """Returns these seats' wins at the first so many tables, less any luck that was measured."""
        results = UNIT * (tables.orders[:count, OPTION] == seats)
        if self.match.cancels_luck:
            luck = tables.games["luck"][:count]
            own = self.match.players * luck[np.arange(count), seats] - luck.sum(axis=1)  # as in `ledger.pool_luck`
            results -= np.rint(own * (UNIT / FINE_UNIT)).astype(np.int64)
        return results


class _Forked(NamedTuple):
    tables: np.ndarray
    groups: np.ndarray  # by their places among all
    results: np.ndarray  # with the second bot's pick
    rows: np.ndarray


def _count_agreement(counts: Counts, deals: np.ndarray, exploding: np.ndarray, found: np.ndarray) -> None:
    cells = deals % CLUSTERS * 2 + exploding
    for n, flag in enumerate((HAS_MOVES, DIFFER, CLASH)):
        counts.agreement[:, :, n] += np.bincount(cells[found & flag != 0], minlength=2 * CLUSTERS).reshape(-1, 2)
