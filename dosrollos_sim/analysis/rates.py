"""Win rates by bot and by seat, and the gaps between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import Estimate, contrast
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.tally import SIDE


@dataclass(frozen=True)
class Rates:
    tally: Tally
    seats: Sequence[int]  # the bot in each seat

    def weights(self, bot: int) -> np.ndarray:
        """Those under which `contrast` is this bot's win rate."""
        return np.eye(SIDE)[bot] / self.seats.count(bot)

    def edge_weights(self, bot: int) -> np.ndarray:
        return self.weights(bot) - (np.arange(SIDE) != NOBODY) / len(self.seats)

    @property
    def fair(self) -> float:
        return self.tally.finished / self.tally.games / len(self.seats)

    def of(self, bot: int) -> Estimate:
        return contrast(self.tally, "wins", self.weights(bot))

    def gap(self, bot: int, other: int, comparisons: int = 1) -> Estimate:
        return contrast(self.tally, "wins", self.weights(bot) - self.weights(other), comparisons)

    def edge(self, bot: int, comparisons: int = 1) -> Estimate:
        """The bot's win rate less the fair rate."""
        return contrast(self.tally, "wins", self.edge_weights(bot), comparisons)

    def of_seat(self, seat: int) -> Estimate:
        return contrast(self.tally, "seat_wins", np.eye(SIDE)[seat])

    def seat_gap(self) -> Estimate:
        """The first seat's win rate less the last's."""
        return contrast(self.tally, "seat_wins", np.eye(SIDE)[0] - np.eye(SIDE)[len(self.seats) - 1])

    def unfinished(self) -> Estimate:
        return contrast(self.tally, "wins", np.eye(SIDE)[NOBODY])

    def within(self, margin: float) -> bool:
        estimates = (self.of(bot) for bot in set(self.seats))
        return all(max(rate.high - rate.value, rate.value - rate.low) <= margin for rate in estimates)

    def by_bot(self, names: Sequence[str]) -> pd.DataFrame:
        rows = [(self.seats.count(bot), self.tally["wins"][bot], *self.of(bot)[:3]) for bot in range(len(names))]
        return pd.DataFrame(rows, pd.Index(names, name="name"), ["seats", "wins", "win_rate", "ci_low", "ci_high"])

    def by_seat(self) -> pd.DataFrame:
        rows = [(self.tally["seat_wins"][seat], *self.of_seat(seat)[:3]) for seat in range(len(self.seats))]
        return pd.DataFrame(
            rows, pd.RangeIndex(1, len(rows) + 1, name="seat"), ["wins", "win_rate", "ci_low", "ci_high"]
        )


def per_finished(tally: Tally, name: str) -> float:
    return tally.total(name) / tally.finished if tally.finished else math.nan


def length_table(tally: Tally) -> pd.DataFrame:
    shortest, longest, games = tally.lengths()
    return pd.DataFrame({"rolls_from": shortest, "rolls_to": longest, "games": games})
