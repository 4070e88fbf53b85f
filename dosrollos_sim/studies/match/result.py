"""The result of one match."""

import os
from typing import Any

import pandas as pd

from dosrollos_sim.bots.finding import BotsLike
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends import BackendName, LocalBackendName
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.runner import Compute, Scheduler
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.reading import values
from dosrollos_sim.reading.position_files import Position
from dosrollos_sim.reading.values import Count
from dosrollos_sim.rulebooks.books import read_rules_and_book
from dosrollos_sim.runs import releases
from dosrollos_sim.runs import settings as stored_settings
from dosrollos_sim.runs.formats import check_versions, jsonable
from dosrollos_sim.studies.conditions import StudyOfAGame
from dosrollos_sim.studies.match.event_rows import EventRows, logging_events
from dosrollos_sim.studies.match.measuring import measure_match
from dosrollos_sim.studies.match.report import MatchRecord, Outcome, match_report
from dosrollos_sim.studies.match.rows import DecisionRows, GameRows
from dosrollos_sim.studies.own_measures import MeasureLike
from dosrollos_sim.studies.replay.replays import Replay, tell


class Result(StudyOfAGame, kind="simulate"):
    """A result has a match's tables as DataFrames, and the way to any of its games.

    Its games are not kept but played again from the seed. For that, a loaded result needs `bots` again
    only if they have no file.
    """

    win_rates: pd.DataFrame
    seats: pd.DataFrame
    lengths: pd.DataFrame
    gaps: pd.DataFrame

    _has_page = False
    _record: MatchRecord

    def __init__(self, record: MatchRecord) -> None:
        """Its report is not stored, but follows from its tallies."""
        self._outcome = Outcome.of(record)
        super().__init__(record, match_report(self._outcome))

    @property
    def deck(self) -> Deck:
        return self._outcome.deck

    @property
    def rules(self) -> Rules:
        return self._outcome.rules

    @property
    def players(self) -> int:
        return self._outcome.settings.players

    @property
    def seating(self) -> str:
        return self._outcome.settings.seating

    @property
    def cancel_luck(self) -> bool:
        return self._outcome.settings.cancel_luck

    @property
    def partial(self) -> bool:
        return bool(self._record.partial)

    @property
    def unfinished(self) -> int:
        return self._outcome.tally.unfinished

    @property
    def fair_rate(self) -> float:
        return self._outcome.rates.fair

    @property
    def mean_rolls(self) -> float | None:
        """Returns the mean over finished games, or None if none finished."""
        return self._outcome.mean_rolls

    @property
    def mean_steals(self) -> float:
        return self._outcome.tally.total("steals") / self.games

    @property
    def mean_explosions(self) -> float:
        return self._outcome.tally.total("explosions") / self.games

    @property
    def bots(self) -> list[dict[str, Any]]:
        """Returns the rows of `win_rates`, each with the hash of the bot's source."""
        hashes = {bot.bot: bot.source_hash for bot in self._outcome.settings.bots}
        return [
            jsonable(row) | {"source_hash": hashes[row["name"]]}
            for row in self.win_rates.reset_index().to_dict("records")
        ]

    @property
    def aliases(self) -> list[list[str]]:
        """Returns each name that shares a row with another, and that other."""
        return jsonable(self._record.aliases or [])

    @property
    def tallies(self) -> list[dict[str, Any]]:
        return jsonable(self._record.tallies)

    def plot_win_rates(self, *, ax: Any = None) -> Any:
        return self.plot("win_rates", ax=ax)

    def plot_seats(self, *, ax: Any = None) -> Any:
        return self.plot("seats", ax=ax)

    def plot_lengths(self, *, ax: Any = None) -> Any:
        return self.plot("lengths", ax=ax)

    def replay(
        self, game: int | str, *, bots: BotsLike | None = None, backend: LocalBackendName | None = None
    ) -> Replay:
        """Returns the story of one game, counted from 1."""
        number = values.whole_number(game, "game", 1, self.games)
        return tell(self._same_match(bots), number, backend or self._local_backend, self._record.doubts)

    def position(self, game: int, choice: int, *, bots: BotsLike | None = None) -> Position:
        """Returns the table just before one of the `decisions`."""
        return self.replay(game, bots=bots).position(choice)

    def per_game(
        self,
        *,
        bots: BotsLike | None = None,
        backend: BackendName | None = None,
        threads: int | None = None,
        scheduler: Scheduler = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """Returns a row for each game."""
        compute = Compute(backend or self._local_backend, threads, scheduler, progress)
        return self._games(bots, compute).frame().set_index("game")

    def save_per_game(
        self,
        path: str | os.PathLike,
        *,
        bots: BotsLike | None = None,
        backend: BackendName | None = None,
        threads: int | None = None,
        scheduler: Scheduler = None,
        progress: bool | None = None,
    ) -> None:
        """Streams `per_game` to a .csv or .parquet file, in memory that does not grow with the games."""
        compute = Compute(backend or self._local_backend, threads, scheduler, progress)
        self._games(bots, compute).save(path)

    def decisions(
        self,
        games: Count | None = None,
        *,
        bots: BotsLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """Returns a row for each option of each choice, in the first `games` games or in all."""
        return self._decisions(games, bots, threads, progress).frame()

    def save_decisions(
        self,
        path: str | os.PathLike,
        games: Count | None = None,
        *,
        bots: BotsLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        """Streams `decisions` to a .csv or .parquet file, in memory that does not grow with the games."""
        self._decisions(games, bots, threads, progress).save(path)

    def events(
        self,
        games: Count | None = None,
        misses: bool = False,
        chances: bool = False,
        *,
        bots: BotsLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """Returns a row for each thing that happened, in the first `games` games or in all.

        `misses` adds the rolls that won nothing, and `chances` each seat's chance to win by `champion`'s network.
        """
        return self._events(games, misses, chances, bots, threads, progress).frame()

    def save_events(
        self,
        path: str | os.PathLike,
        games: Count | None = None,
        misses: bool = False,
        chances: bool = False,
        *,
        bots: BotsLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        """Streams `events` to a .csv or .parquet file, in memory that does not grow with the games."""
        self._events(games, misses, chances, bots, threads, progress).save(path)

    def measure(
        self,
        function: MeasureLike,
        games: Count | None = None,
        misses: bool = False,
        chances: bool = False,
        *,
        bots: BotsLike | None = None,
        threads: int | None = None,
        scheduler: Scheduler = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """Returns the mean of a measure of your own, with its interval, over the first `games` games or all.

        The function takes the `events` of some whole games. It returns a number for each, as a Series indexed by
        `game`, or a DataFrame of several. A game that gets NaN does not count, and `counted` says how many did.
        """
        logging = logging_events(self._same_match(bots), misses, chances)
        compute = Compute(self._local_backend, threads, scheduler, progress)
        return measure_match(logging, function, self._outcome.tally, self._first(games), compute, self.backend)

    def _first(self, games: Count | None) -> int:
        return self.games if games is None else min(self.games, values.game_count(games))

    def _events(
        self,
        games: Count | None,
        misses: bool,
        chances: bool,
        bots: BotsLike | None,
        threads: int | None,
        progress: bool | None,
    ) -> EventRows:
        match, compute = self._same_match(bots), Compute(self._local_backend, threads, None, progress)
        return EventRows(match, self._outcome.tally, compute, self._first(games), self.backend, misses, chances)

    def _games(self, bots: BotsLike | None, compute: Compute) -> GameRows:
        return GameRows(self._same_match(bots), self._outcome.tally, compute, played_on=self.backend)

    def _decisions(
        self, games: Count | None, bots: BotsLike | None, threads: int | None, progress: bool | None
    ) -> DecisionRows:
        compute = Compute(self._local_backend, threads, None, progress)
        return DecisionRows(self._same_match(bots), self._outcome.tally, compute, self._first(games), self.backend)

    @property
    def _local_backend(self) -> LocalBackendName:
        return "python" if self.backend == "python" else "cpu"

    def _same_match(self, bots: BotsLike | None) -> Match:
        if self._match and bots is None:
            return self._match
        check_versions(self._record)
        then = self._record.settings["bots"]
        named = gather(stored_settings.decode(then, self.folder, self._record.versions) if bots is None else bots)
        stored_settings.check_same(then, named, "bots")
        line_up = fill_table(named, self.players, releases.takes_turns(self._record.versions))
        stored = self._record.settings["rules"]
        rules = read_rules_and_book(stored_settings.decode(stored, self.folder, self._record.versions))
        stored_settings.check_same(stored, rules)
        return make_match(line_up, self.deck, rules, self.seed, self.seating)

    def _stored_fields(self) -> dict[str, Any]:
        """Begins with a summary for other programs, which `load` does not read."""
        summary = ("format_version", "kind", "games", "partial", "seed", "play_seconds", "unfinished", "fair_rate")
        summary += ("mean_rolls", "mean_steals", "mean_explosions", "bots", "players", "seating")  # type: ignore[assignment]
        tables = {"seats": self.seats.reset_index().to_dict("records"), "gaps": self.gaps.to_dict("records")}
        game = {"rules": self._record.settings["rules"], "deck": self._record.settings["deck"]}
        return (
            {key: getattr(self, key) for key in summary}
            | {"finding": self._report.finding}
            | tables
            | game
            | jsonable(self._record)
        )
