"""The data folder: the box, a file for each game, and the score at puzzles. Nothing is kept only in memory."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock

from dosrollos_sim.errors import InputError
from dosrollos_sim.files import write_atomically
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.game.steps import GameRecord
from dosrollos_sim.reading.deck_files import edition_text, read_deck
from dosrollos_sim.reading.game_files import game_files_in, game_text, read_game
from dosrollos_sim.reading.rule_text import RulesLike, read_rules
from dosrollos_sim.reading.text_files import read_bytes
from dosrollos_sim.report.decks import deck_text

MAX_GAMES = 5000


class Score(msgspec.Struct):
    asked: int = 0
    right: int = 0
    streak: int = 0


class Saved(NamedTuple):
    record: GameRecord
    revision: str
    path: Path


class Shelf:
    def __init__(self, folder: Path, deck: Deck | None, rules: RulesLike) -> None:
        """`deck` stands in for the folder's own box, until a box is saved."""
        self.folder, self._changes, self._deck = folder, rules, deck
        self.games, self._score_file = folder / "games", folder / "puzzles.json"
        check_winnable(self.readable_deck, self.rules)
        self.games.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes a change wait for any other, from this server or another on the same folder."""
        with FileLock(self.folder / ".lock"):
            yield

    @property
    def box_file(self) -> Path:
        """An edition needs a file that can hold its symbols and rules."""
        return self.folder / ("box.toml" if (self.folder / "box.toml").exists() else "box.csv")

    @property
    def deck(self) -> Deck:
        return self._deck or read_deck(self.box_file if self.box_file.exists() else None)

    @property
    def readable_deck(self) -> Deck:
        """Returns the stand-in while the box's file is damaged, so that a box can still be entered."""
        try:
            return self.deck
        except InputError:
            return read_deck()

    @property
    def rules(self) -> Rules:
        return read_rules(self._changes, self.readable_deck.edition_rules)

    def save_box(self, deck: Deck) -> None:
        check_winnable(deck, self.rules)
        is_edition = deck.edition_rules is not None
        text = edition_text(deck, read_rules(deck.edition_rules)) if is_edition else deck_text(deck)
        with self.locked():
            old, new = self.box_file, self.folder / ("box.toml" if is_edition else "box.csv")
            for file in {old, new}:
                if file.exists():
                    write_atomically(file.with_stem("box-before"), file.read_bytes())
            write_atomically(new, text)
            if old != new:
                old.unlink(missing_ok=True)
            self._deck = None

    def _files(self) -> dict[str, Path]:
        """A browser knows a game by a hash of its file's name, and so can name no path."""
        return {game_id(path): path for path in game_files_in(self.games)}

    def newest_first(self) -> list[Path]:
        return sorted(self._files().values(), key=lambda path: path.stat().st_mtime_ns, reverse=True)

    def path_of(self, game: str) -> Path:
        if (path := self._files().get(game)) is None:
            raise InputError("there is no such game; pick one from the start page.")
        return path

    def open(self, game: str) -> Saved:
        path = self.path_of(game)
        revision = revision_of(path)  # first, so that it is never newer than the record
        return Saved(read_game(path), revision, path)

    def add(self, record: GameRecord) -> str:
        stem = re.sub(r"\D", "-", datetime.now().isoformat(timespec="seconds"))
        with self.locked():
            if len(self._files()) >= MAX_GAMES:
                raise InputError(f"the folder has {MAX_GAMES:,} games, which is the limit; move some out of it.")
            paths = (self.games / f"{stem}{f'-{n}' if n > 1 else ''}.txt" for n in range(1, MAX_GAMES + 1))
            self.save(path := next(path for path in paths if not path.exists()), record)
        return game_id(path)

    def save(self, path: Path, record: GameRecord) -> None:
        write_atomically(path, game_text(record))

    @property
    def score(self) -> Score:
        if not self._score_file.exists():
            return Score()
        try:
            return msgspec.json.decode(read_bytes(self._score_file, "a score"), type=Score)
        except msgspec.DecodeError:
            raise InputError(f"{self._score_file} is damaged; delete it to start the score again.") from None

    def save_score(self, score: Score) -> None:
        write_atomically(self._score_file, msgspec.json.encode(score))


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def game_id(path: Path) -> str:
    return _short_hash(path.name.encode(errors="surrogateescape"))


def revision_of(path: Path) -> str:
    """Changes with every save, even one that brings back an earlier text."""
    return _short_hash(read_bytes(path, "a game") + str(path.stat().st_mtime_ns).encode())
