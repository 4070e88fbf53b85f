"""A row for each game of a match."""

import numpy as np
import pandas as pd

from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.studies.match.rows import Rows


class GameRows(Rows):
    def part(self, first: int, chunk: Chunk, names: pd.Index) -> pd.DataFrame:
        match, rows = self.match, chunk.rows
        games, unfinished = first + np.arange(len(rows)), rows[:, 0] == NOBODY
        seats = self.seats_in(games)
        winners = np.where(unfinished, -1, seats[np.arange(len(rows)), rows[:, 0] % NOBODY])
        columns = {
            "game": games + 1,
            "deal": games // match.games_per_deal + 1,
            **{f"bot_{seat + 1}": pd.Categorical.from_codes(seats[:, seat], names) for seat in range(match.players)},
            "winner_seat": pd.arrays.IntegerArray(rows[:, 0] + 1, unfinished),
            "winner": pd.Categorical.from_codes(winners, names),
            **{name: rows[:, column] for column, name in enumerate(("rolls", "steals", "explosions"), 1)},
            **{f"score_{seat + 1}": rows[:, 4 + seat] for seat in range(match.players)},
        }
        return pd.DataFrame(columns)
