"""A row for each game of a match. The games are played again from the seed, so a run need not keep them."""

import importlib.util
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Compute, Engine, Job
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.work import Games
from dosrollos_sim.errors import BotError, InputError
from dosrollos_sim.files import check_new, replacing
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.report.text import spreadsheet_safe

_MAX_IN_MEMORY = 50_000_000


def check_target(path: str | os.PathLike, folder_to_come: str | None = None) -> Path:
    path = options.path(path, "the file")
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"a row per game goes to a .csv or a .parquet file, not to {path}.")
    if path.suffix.lower() == ".parquet" and importlib.util.find_spec("pyarrow") is None:
        raise InputError("Parquet needs the extra 'parquet'; in the checkout, run pip install '.[parquet]'.")
    if path.parent.exists() or folder_to_come is None or path.parent != Path(folder_to_come):
        check_new(path)
    return path


@dataclass(frozen=True)
class Rows:
    match: Match
    tally: Tally  # of the run that they must add up to
    compute: Compute

    def frame(self) -> pd.DataFrame:
        if self.tally.games > _MAX_IN_MEMORY:
            raise InputError(f"{self.tally.games:,} rows are too many for memory; stream them with save_per_game.")
        parts: list[pd.DataFrame] = []
        self._stream(parts.append, str)
        return pd.concat(parts).set_index("game")

    def save(self, path: str | os.PathLike) -> None:
        path = check_target(path)
        with replacing(path) as temporary:
            (self._to_csv if path.suffix.lower() == ".csv" else self._to_parquet)(temporary)

    def _to_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            self._stream(lambda part: part.to_csv(file, header=not file.tell(), index=False), spreadsheet_safe)

    def _to_parquet(self, path: Path) -> None:
        import pyarrow
        import pyarrow.parquet

        schema = pyarrow.Schema.from_pandas(self._part(0, np.zeros((1, 12), np.int32), str), preserve_index=False)
        with pyarrow.parquet.ParquetWriter(path, schema) as writer:
            self._stream(lambda part: writer.write_table(pyarrow.Table.from_pandas(part, schema, False)), str)

    def _stream(self, take: Callable[[pd.DataFrame], Any], spell: Callable[[str], str]) -> None:
        job = Job(Games(self.match, want_rows=True), self.tally.deals)
        job.on_rows = lambda deals, rows: take(self._part(deals * self.match.games_per_deal, rows, spell))
        with Engine(**self.compute) as engine:
            engine.run([job])
        if not np.array_equal(job.counts, self.tally.counts):
            raise BotError(
                "played again, these games came out otherwise; a bot must keep no state and draw no random numbers."
            )

    def _part(self, first: int, rows: np.ndarray, spell: Callable[[str], str]) -> pd.DataFrame:
        match, names = self.match, pd.Index([spell(bot.label) for bot in self.match.bots])
        games, cycle = first + np.arange(len(rows)), match.schedule.reshape(-1, match.players)
        seats, unfinished = cycle[games % len(cycle)], rows[:, 0] == NOBODY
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
