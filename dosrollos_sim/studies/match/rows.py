"""Rows from a match's games. They are played again from the seed, so a run need not keep them."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from dosrollos_sim.bots.options_frame import games_in, options_frame
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Compute, Engine, Job
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.work import Games
from dosrollos_sim.errors import BotError, InputError
from dosrollos_sim.files import check_new, replacing
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.watchers.options_log import FIELDS, OPTIONS_LOG
from dosrollos_sim.kernel.watchers.watcher import UNWATCHED
from dosrollos_sim.reading import values
from dosrollos_sim.report.text import spreadsheet_safe

_MAX_BYTES = 5e9  # of a DataFrame
_TELLING_GAMES = 1000  # enough to tell how large all the rows will be


def check_target(path: str | os.PathLike, folder_to_come: str | None = None) -> Path:
    path = values.path(path, "the file")
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"rows go to a .csv or a .parquet file, not to {path}.")
    if path.parent.exists() or folder_to_come is None or path.parent != Path(folder_to_come):
        check_new(path)
    return path


def _as_in_csv(part: pd.DataFrame) -> pd.DataFrame:
    """Spells True and False as pandas does."""
    words, switches = pd.Index(["False", "True"]), part.select_dtypes(bool).columns
    return part.assign(**{name: pd.Categorical.from_codes(part[name].to_numpy(np.int8), words) for name in switches})


def check_same_games(counts: np.ndarray, tally: Tally, played_on: str, backend: str) -> None:
    """Takes the counts of games that were played again. If those are all of the run's, they must be its own."""
    if counts[0] != tally.deals or np.array_equal(counts[: len(tally.without_luck)], tally.without_luck):
        return
    if (played_on == "cuda") != (backend == "cuda"):
        raise InputError(
            "played again, a few of these games came out otherwise, as a GPU and a CPU can round a rating's "
            "last bit differently; use the back end that played the run."
        )
    raise BotError("played again, these games came out otherwise; a bot must keep no state and draw no random numbers.")


class Rows:
    """A subclass says what rows a chunk of games gives."""

    watcher = UNWATCHED

    def __init__(
        self, match: Match, tally: Tally | None, compute: Compute, games: int = 0, played_on: str = ""
    ) -> None:
        """`tally` is that of the run, which all its games must add up to. `played_on` was its back end."""
        self._played_on = played_on
        self.match, self._tally, self._compute = self.watched(match), tally, compute
        self.games = games or (tally.games if tally else 0)

    def watched(self, match: Match) -> Match:
        return replace(match, watcher=self.watcher)

    def part(self, first: int, chunk: Chunk, names: pd.Index) -> pd.DataFrame:
        """Returns the rows of a chunk whose first game has this number, from 0. `names` are the bots'."""
        raise NotImplementedError

    def seats_in(self, games: np.ndarray) -> np.ndarray:
        cycle = self.match.schedule.reshape(-1, self.match.players)
        return cycle[games % len(cycle)]

    def frame(self) -> pd.DataFrame:
        parts: list[pd.DataFrame] = []
        size = row_bytes = 0

        def keep(part: pd.DataFrame) -> None:
            nonlocal size, row_bytes
            parts.append(part)
            row_bytes = row_bytes or sum(getattr(kind, "itemsize", 1) for kind in part.dtypes)
            size, games = size + len(part) * row_bytes, part["game"].iloc[-1] if len(part) else 0
            if size > _MAX_BYTES or (games > _TELLING_GAMES and size / games * self.games > _MAX_BYTES):
                raise InputError(
                    f"the rows of {self.games:,} games are too many for memory; stream them to a file instead."
                )

        self.stream(keep)
        return pd.concat(parts, ignore_index=True)

    def save(self, path: str | os.PathLike) -> None:
        import pyarrow

        path = check_target(path)
        is_csv, writers = path.suffix.lower() == ".csv", list[Any]()
        with replacing(path) as temporary, ExitStack() as stack:
            file = stack.enter_context(temporary.open("wb"))

            def write(part: pd.DataFrame) -> None:
                table = pyarrow.Table.from_pandas(
                    _as_in_csv(part) if is_csv else part, preserve_index=False, nthreads=1
                )
                if not writers:
                    writers.append(stack.enter_context(self._writer(file, table.schema, is_csv)))
                writers[0].write_table(table)

            self.stream(write, spreadsheet_safe if is_csv else str)

    def _writer(self, file: BinaryIO, schema: Any, is_csv: bool) -> Any:
        from pyarrow import csv, parquet

        if not is_csv:
            return parquet.ParquetWriter(file, schema)
        file.write((",".join(schema.names) + "\n").encode())
        quoting = "needed" if set('",\n') & set("".join(self.match.labels)) else "none"
        return csv.CSVWriter(file, schema, write_options=csv.WriteOptions(include_header=False, quoting_style=quoting))

    def stream(self, take: Callable[[pd.DataFrame], object], spell: Callable[[str], str] = str) -> None:
        names, per_deal = pd.Index([spell(bot.label) for bot in self.match.bots]), self.match.games_per_deal
        job = Job(Games(self.match, want_rows=True), -(-self.games // per_deal))
        job.on_chunk = lambda deals, chunk: take(self.part(deals * per_deal, chunk, names))
        with Engine(self._compute) as engine:
            engine.run([job])
        if self._tally:
            check_same_games(job.counts, self._tally, self._played_on, self._compute.backend)


class DecisionRows(Rows):
    """Has a row for each option of each choice."""

    watcher = OPTIONS_LOG

    def part(self, first: int, chunk: Chunk, names: pd.Index) -> pd.DataFrame:
        games = games_in(chunk.log, self.match.games_per_deal)
        order = np.argsort((games - first).astype(np.min_scalar_type(len(chunk.rows))), kind="stable")
        order = order[games[order] < self.games]
        return self.options(games[order], chunk.log.take(order, axis=0), chunk.rows[games[order] - first, 0], names)

    def options(self, games: np.ndarray, log: np.ndarray, winners: np.ndarray, names: pd.Index) -> pd.DataFrame:
        bots = pd.Categorical(names, names.unique())  # a bot may sit alone among its own kind
        me, rating, picked = (log[:, FIELDS.index(name)] for name in ("me", "rating", "picked"))
        return options_frame(
            log,
            self.match.make_setup(),
            self.match.deck,
            bots[self.seats_in(games)[np.arange(len(games)), me.astype(int)]],
            rating=rating.copy(),
            picked=picked == 1,
            winner_seat=pd.arrays.IntegerArray(winners + 1, winners == NOBODY),
            won=winners == me,
        )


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
