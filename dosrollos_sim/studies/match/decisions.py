"""A row for each option of each choice in a match's games."""

import numpy as np
import pandas as pd

from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROW_SIZE
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.watchers.options_log import FIELDS, OPTIONS_LOG, SEAT_FIELDS
from dosrollos_sim.studies.match.rows import Rows


class DecisionRows(Rows):
    watcher = OPTIONS_LOG

    def part(self, first: int, chunk: Chunk, names: pd.Index) -> pd.DataFrame:
        match = self.match
        games = chunk.log[:, 0].astype(np.int64) * match.games_per_deal + np.log2(chunk.log[:, 1]).astype(np.int64)
        order = np.argsort(games, kind="stable")
        order = order[games[order] < self.games]
        with np.errstate(invalid="ignore"):  # a rating may be infinite, and empty seats hold anything
            numbers = np.ascontiguousarray(chunk.log.astype(np.int32)[order].T)
        games, logged = games[order], dict(zip(FIELDS, numbers, strict=False))
        me, winners, per_turn = logged["me"], chunk.rows[games - first, 0], match.rules.rolls_per_turn
        by_seat = numbers[len(FIELDS) : -MAX_ROW_SIZE].reshape(MAX_PLAYERS, len(SEAT_FIELDS), -1 if len(games) else 0)
        each = np.arange(len(games))
        columns = {
            "game": games + 1,
            "choice": logged["choice"],
            "seat": me + 1,
            "bot": pd.Categorical.from_codes(self.seats_in(games)[each, me], names),
            "action": pd.Categorical.from_codes(logged["stealing"], pd.Index(["explode", "steal"])),
            "victim": logged["victim"] + 1,
            **self._card_columns(logged["card"], ""),
            "rating": chunk.log[order, FIELDS.index("rating")],
            "picked": logged["picked"] == 1,
            "winner_seat": pd.arrays.IntegerArray(winners + 1, winners == NOBODY),
            "won": winners == me,
            "roll": logged["rolls"],
            "rolls_left": -logged["rolls"] % per_turn,
            **{name: logged[name] for name in ("steals_left", "explosions_left", "pile")},
            "own_score": by_seat[me, 0, each],
            "victim_score": by_seat[logged["victim"], 0, each],
        }
        for n, name in enumerate(SEAT_FIELDS):
            columns |= {f"{name}_{seat + 1}": by_seat[seat, n] for seat in range(match.players)}
        for place in range(match.rules.row_size):
            columns |= self._card_columns(numbers[place - MAX_ROW_SIZE], f"row_{place + 1}_")
        return pd.DataFrame(columns, copy=False)

    def _card_columns(self, indexes: np.ndarray, prefix: str) -> dict[str, np.ndarray]:
        """All are 0 where there is no card, which the index -1 stands for."""
        fields = np.array([*self.match.deck.cards, Card(0, 0)], np.int16).T
        return {prefix + name: field[indexes] for name, field in zip(Card._fields, fields, strict=True)}
