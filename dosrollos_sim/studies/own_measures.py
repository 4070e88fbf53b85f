"""Plays games for users' own measures: functions that take the events of whole games, and give each game a number."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim.analysis import own_measures
from dosrollos_sim.analysis.measures import Measure
from dosrollos_sim.bots.faults import at_function, describe_exception
from dosrollos_sim.bots.finding import run_file
from dosrollos_sim.bots.programs import Program
from dosrollos_sim.bots.turns import turn
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.event_frames import events_frame
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Compute, Engine, Job
from dosrollos_sim.engine.work import Games
from dosrollos_sim.errors import BotError, InputError, shown, suggest
from dosrollos_sim.jit.copies import Copy
from dosrollos_sim.words import own_label

MeasureLike = Callable[[pd.DataFrame], pd.Series | pd.DataFrame] | str | os.PathLike

IN_A_FILE = re.compile(r"(.+\.py)(?::(.*))?", re.DOTALL)
_FIRST_GAMES = 200  # which show what columns a function gives
_MOST_GAMES = 5000  # that a function is handed at once
_TRIED_ALONE = 12  # deals
_EVERY_GAME = ".reindex(events['game'].unique()).fillna(0)"


def is_own(measure: object) -> bool:
    return not isinstance(measure, str) or IN_A_FILE.fullmatch(measure) is not None


def read_function(measure: object) -> Program:
    """Takes a function, or `file.py:function`."""
    if callable(measure):
        return Program(getattr(measure, "__name__", "measure").strip("<>"), None, Copy(measure))
    found = IN_A_FILE.fullmatch(os.fspath(measure).strip()) if isinstance(measure, str | os.PathLike) else None
    if not found or not found[2]:
        raise InputError(f"a measure of your own is one function, or mine.py:function, not {shown(measure)}.")
    path, name = Path(found[1]).expanduser().resolve(), found[2].strip()
    if not path.is_file():
        raise InputError(f"there is no file {shown(found[1])} of measures; check the path.")
    members = run_file(path, f"the file {path.name}")
    if not callable(members.get(name)):
        functions = [key for key, value in members.items() if callable(value)]
        raise InputError(f"{path.name} has no function {shown(name)}; {suggest(name, functions)}")
    return Program(name, f"{path}:{name}", Copy(members[name]))


def _refusal(function: Program, what: str, where: str = "") -> BotError:
    return BotError(f"the measure {function.label} {what}\n  {where or at_function(function.copy.value)}".rstrip())


def _numbers_by(function: Program, events: pd.DataFrame) -> pd.DataFrame:
    """Returns what the function gives, checked, with a row for each game in order."""
    games = pd.Index(events["game"].unique())
    try:
        with turn():
            given = function.copy.instance_for("measuring").value(events.copy())
    except (Exception, SystemExit) as error:
        where, what = describe_exception(error)
        if "chance_" in what and "chance_1" not in events:
            what += "; events have chances only in result.measure(function, chances=True)"
        raise _refusal(function, f"failed: {what}", where) from error
    if not isinstance(given, pd.Series | pd.DataFrame):
        wanted = "a Series or a DataFrame with a row for each game, as events.groupby('game') gives"
        raise _refusal(function, f"returned {'nothing' if given is None else shown(given)}; it must return {wanted}.")
    frame = given.to_frame(function.label) if isinstance(given, pd.Series) else given
    if frame.index.nlevels > 1 or not frame.index.is_unique or not frame.index.isin(games).all():
        raise _refusal(function, "must return one row for each game, with the game's number as its index.")
    if len(frame) < len(games):
        fix = f"End it with {_EVERY_GAME} if they count as 0, or without fillna if they do not count."
        raise _refusal(
            function, f"left out {len(games) - len(frame):,} of {len(games):,} games, which would bias its mean. {fix}"
        )
    try:
        numbers = frame.reindex(games).astype(float).rename(columns=str)
    except (TypeError, ValueError):
        raise _refusal(function, "must return numbers, or True and False.") from None
    if (numbers.abs() >= own_measures.LARGEST).any(axis=None):
        raise _refusal(function, "gave a game an infinite number; give NaN where a game does not count.")
    if not numbers.columns.is_unique or numbers.columns.nlevels > 1:
        raise _refusal(function, "must give each of its columns one name of its own.")
    return numbers


@dataclass(frozen=True, eq=False)
class OwnMeasures(Games):
    """Hands each chunk's events to the functions, wherever it is played, and adds their numbers to its counts."""

    functions: tuple[Program, ...] = ()
    columns: tuple[tuple[str, ...], ...] = ()  # that each function gives

    @classmethod
    def of(cls, logging: Match, functions: Sequence[Program], backend: str) -> "OwnMeasures":
        """Takes a match that logs its events, and tries the functions on its first games."""
        parts, names = list[pd.DataFrame](), pd.Index(logging.labels)
        job = Job(Games(logging, want_rows=True), max(2, _FIRST_GAMES // logging.games_per_deal))
        job.on_chunk = lambda deals, chunk: parts.append(events_frame(logging, deals, chunk, names, wide=True))
        with Engine(Compute(backend, progress=False), quiet=True) as engine:
            engine.run([job])
        events = pd.concat(parts, ignore_index=True)
        columns = tuple(_columns_of(function, events) for function in functions)
        sizes = {f"own {n}": own_measures.SIZE for n in range(sum(map(len, columns)))}
        return cls(replace(logging, watcher=replace(logging.watcher, sizes=sizes)), True, tuple(functions), columns)

    def measures(self, taken: Collection[str] = ()) -> dict[str, Measure]:
        """Returns each by the name of its count. None gets a name that is `taken`."""
        names: list[str] = []
        for column in (column for columns in self.columns for column in columns):
            names.append(own_label(f"own {column}" if column in taken else column, names))
        counts = zip(self.match.watcher.sizes, names, strict=True)
        return {count: own_measures.own_measure(name, count) for count, name in counts}

    @property
    def programs(self) -> list[Program]:
        return [*super().programs, *self.functions]

    @property
    def max_deals(self) -> int:
        return max(1, _MOST_GAMES // self.match.games_per_deal)

    def play(self, backend: str, first: int, count: int, stop: np.ndarray) -> Chunk:
        chunk = super().play(backend, first, count, stop)
        if stop[0]:
            return chunk
        events, counts = events_frame(self.match, first, chunk, pd.Index(self.match.labels), wide=True), list[Any]()
        for function, columns in zip(self.functions, self.columns, strict=True):
            numbers = _numbers_by(function, events)
            _check_columns(function, numbers, columns)
            counts += [own_measures.counts_of(numbers[column].to_numpy()) for column in columns]
        chunk.counts[-own_measures.SIZE * len(counts) :] = np.concatenate(counts)
        return chunk._replace(rows=chunk.rows[:0].copy(), log=chunk.log[:0].copy(), logged_bytes=chunk.log.nbytes)


def _check_columns(function: Program, numbers: pd.DataFrame, columns: Sequence[str]) -> None:
    """Nothing tells whether a column that is missing should be 0 or NaN."""
    if set(numbers.columns) != set(columns) or numbers.empty:
        names = list(dict.fromkeys([*columns, *numbers.columns]))
        fix = f"Name them all, as with .reindex(columns={names}, fill_value=0)."
        raise _refusal(function, f"gives some games other columns than others, or none. {fix}")


def _columns_of(function: Program, events: pd.DataFrame) -> tuple[str, ...]:
    """A function sees one deal or thousands at a time, so no game's number may depend on which others those are."""
    whole, deals = _numbers_by(function, events), events["deal"].unique()
    columns = tuple(whole.columns)
    for some in (*deals[:_TRIED_ALONE, np.newaxis], deals[len(deals) // 2 :]):
        part = _numbers_by(function, events[events["deal"].isin(some)].reset_index(drop=True))
        _check_columns(function, part, columns)
        if not np.allclose(part[list(columns)], whole.loc[part.index], rtol=1e-9, atol=1e-12, equal_nan=True):
            fix = "Work it out from the game's own events, give reindex a fill_value, and draw no random numbers."
            raise _refusal(function, f"gives a game another number when it is handed other games with it. {fix}")
    return columns


def doubt_about(name: str, counted: int, games: int) -> str:
    """pandas makes NaN of a game that one of two Series lacks, which is easily overlooked."""
    return (
        f"The measure {name} counts only {counted:,} of {games:,} games, as it gave the others NaN. "
        "If those should count as 0, add .fillna(0)."
    )
