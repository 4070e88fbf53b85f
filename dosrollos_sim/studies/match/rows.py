"""Rows from a match's games. They are played again from the seed, so a run need not keep them."""

import importlib.util
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Compute, Engine, Job
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.work import Games
from dosrollos_sim.errors import BotError, InputError, needs_extra
from dosrollos_sim.files import check_new, replacing
from dosrollos_sim.kernel.watchers.watcher import UNWATCHED
from dosrollos_sim.reading import values
from dosrollos_sim.report.text import spreadsheet_safe

_MAX_IN_MEMORY = 50_000_000


def check_target(path: str | os.PathLike, folder_to_come: str | None = None) -> Path:
    path = values.path(path, "the file")
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"rows go to a .csv or a .parquet file, not to {path}.")
    if path.suffix.lower() == ".parquet" and importlib.util.find_spec("pyarrow") is None:
        raise needs_extra("Parquet", "parquet")
    if path.parent.exists() or folder_to_come is None or path.parent != Path(folder_to_come):
        check_new(path)
    return path


class Rows:
    """A subclass says what rows a chunk of games gives."""

    watcher = UNWATCHED

    def __init__(self, match: Match, tally: Tally | None, compute: Compute, games: int = 0) -> None:
        """`tally` is that of the run, which all its games must add up to."""
        self.match, self._tally, self._compute = replace(match, watcher=self.watcher), tally, compute
        self.games = games or (tally.games if tally else 0)

    def size(self) -> int:
        """Returns the rough size, in rows as wide as a game's."""
        raise NotImplementedError

    def part(self, first: int, chunk: Chunk, names: pd.Index) -> pd.DataFrame:
        """Returns the rows of a chunk whose first game has this number, from 0. `names` are the bots'."""
        raise NotImplementedError

    def seats_in(self, games: np.ndarray) -> np.ndarray:
        cycle = self.match.schedule.reshape(-1, self.match.players)
        return cycle[games % len(cycle)]

    def frame(self) -> pd.DataFrame:
        if self.size() > _MAX_IN_MEMORY:
            raise InputError(
                f"the rows of {self.games:,} games are too many for memory; stream them to a file instead."
            )
        parts: list[pd.DataFrame] = []
        self._stream(parts.append, str)
        return pd.concat(parts, ignore_index=True)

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

        with ExitStack() as stack:
            writers: list[pyarrow.parquet.ParquetWriter] = []

            def write(part: pd.DataFrame) -> None:
                table = pyarrow.Table.from_pandas(part, preserve_index=False)
                if not writers:
                    writers.append(stack.enter_context(pyarrow.parquet.ParquetWriter(path, table.schema)))
                writers[0].write_table(table)

            self._stream(write, str)

    def _stream(self, take: Callable[[pd.DataFrame], object], spell: Callable[[str], str]) -> None:
        names, per_deal = pd.Index([spell(bot.label) for bot in self.match.bots]), self.match.games_per_deal
        job = Job(Games(self.match, want_rows=True), -(-self.games // per_deal))
        job.on_chunk = lambda deals, chunk: take(self.part(deals * per_deal, chunk, names))
        with Engine(self._compute) as engine:
            engine.run([job])
        if self._tally and job.done == self._tally.deals and not np.array_equal(job.counts, self._tally.counts):
            raise BotError(
                "played again, these games came out otherwise; a bot must keep no state and draw no random numbers."
            )
