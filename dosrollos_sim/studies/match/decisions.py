"""A row for each option of each choice in a match's games."""

import numpy as np
import pandas as pd

from dosrollos_sim.bots.options_frame import games_in, options_frame
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.watchers.options_log import FIELDS, OPTIONS_LOG
from dosrollos_sim.studies.match.rows import Rows


class DecisionRows(Rows):
    watcher = OPTIONS_LOG

    def part(self, first: int, chunk: Chunk, names: pd.Index) -> pd.DataFrame:
        games = games_in(chunk.log, self.match.games_per_deal)
        order = np.argsort(games, kind="stable")
        order = order[games[order] < self.games]
        games, log = games[order], chunk.log[order]
        me, rating, picked = (log[:, FIELDS.index(name)] for name in ("me", "rating", "picked"))
        winners = chunk.rows[games - first, 0]
        return options_frame(
            log,
            self.match.make_setup(),
            self.match.deck,
            pd.Categorical.from_codes(self.seats_in(games)[np.arange(len(games)), me.astype(int)], names),
            rating=rating.copy(),
            picked=picked == 1,
            winner_seat=pd.arrays.IntegerArray(winners + 1, winners == NOBODY),
            won=winners == me,
        )
