"""A row for each thing that happened in a match's games."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.event_frames import events_frame
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Compute
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.errors import InputError
from dosrollos_sim.kernel.watchers.event_log import EVENT_LOG
from dosrollos_sim.kernel.watchers.watcher import Watcher
from dosrollos_sim.learning.network_2.chances import event_log_with_chances
from dosrollos_sim.reading import values
from dosrollos_sim.studies.match.rows import Rows

log = logging.getLogger("dosrollos_sim")

_BANDS = 5  # of chances, in each of which the wins are counted
_TOLERANCE = 0.03  # between a band's mean chance and its share of wins, beyond the noise
_MOST_JUDGED = 50_000  # games


@cache
def _judged_by_champion() -> Watcher:
    return event_log_with_chances(np.asarray(shipped_bot("champion").params["weights"]))


def logging_events(match: Match, misses: object = False, chances: object = False) -> Match:
    """Returns a match of the same games that logs their events."""
    watcher = _judged_by_champion() if values.switch(chances, "chances") else EVENT_LOG
    if watcher is not EVENT_LOG and match.rules.book:
        raise InputError("the network that gives chances knows only the sheet's rules, not a rulebook; leave them out.")
    return replace(match, watcher=replace(watcher, logs_misses=values.switch(misses, "misses")))


class EventRows(Rows):
    def __init__(
        self, match: Match, tally: Tally, compute: Compute, games: int, played_on: str, misses: object, chances: object
    ) -> None:
        self.watcher = logging_events(match, misses, chances).watcher
        self._calibration = Calibration()
        super().__init__(match, tally, compute, games, played_on)

    def part(self, first: int, chunk: Chunk, names: pd.Index) -> pd.DataFrame:
        events = events_frame(self.match, first // self.match.games_per_deal, chunk, names)
        if "chance_1" in events and first < _MOST_JUDGED:
            self._calibration.add(events)
        return events if first + len(chunk.rows) <= self.games else events[events["game"] <= self.games]

    def stream(self, take: Callable[[pd.DataFrame], object], spell: Callable[[str], str] = str) -> None:
        super().stream(take, spell)
        if doubt := self._calibration.doubt():
            log.warning(doubt)


class Calibration:
    """Compares the chances with how the games really ended. The network has seen only good players, and some decks."""

    def __init__(self) -> None:
        self._by_deal: list[np.ndarray] = []  # each as [figure, deal, band]; the figures are rows, chances and wins

    def add(self, events: pd.DataFrame) -> None:
        chances = events.filter(regex=r"^chance_\d").to_numpy()
        wins = events["winner_seat"].fillna(0).to_numpy()[:, np.newaxis] == np.arange(1, chances.shape[1] + 1)
        deals = events["deal"].to_numpy() - events["deal"].iloc[0]
        cells = (deals[:, np.newaxis] * _BANDS + np.minimum(chances * _BANDS, _BANDS - 1).astype(int)).ravel()
        sums = [
            np.bincount(cells, weights, (deals[-1] + 1) * _BANDS) for weights in (None, chances.ravel(), wins.ravel())
        ]
        self._by_deal.append(np.reshape(sums, (3, -1, _BANDS)))

    def doubt(self) -> str:
        if not self._by_deal:
            return ""
        rows, chances, wins = np.concatenate(self._by_deal, axis=1)
        size = np.maximum(rows.sum(axis=0), 1)
        said, came = chances.sum(axis=0) / size, wins.sum(axis=0) / size
        noise = np.sqrt(np.maximum(np.square(wins - chances).sum(axis=0), np.square(rows).sum(axis=0) / 4)) / size
        excess = np.abs(came - said) - _TOLERANCE - 3 * noise
        if excess.max() <= 0:
            return ""
        worst = excess.argmax()
        return (
            f"The chances are off in these games: seats that were given {said[worst]:.0%} won {came[worst]:.0%} of "
            "the time. The network expects careful players, and cards like those that it has seen."
        )
