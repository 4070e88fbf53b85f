"""The data folder: the boxes, a file and a journal for each game, and the score. Nothing is kept only in memory."""

import hashlib
import itertools
import os
import re
import shutil
from collections.abc import Iterable, Iterator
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
from dosrollos_sim.play.journal import Journal, read_journal
from dosrollos_sim.reading.deck_files import edition_text, read_deck
from dosrollos_sim.reading.game_files import game_files_in, game_text, read_game
from dosrollos_sim.reading.rule_text import RulesLike, read_rules
from dosrollos_sim.reading.text_files import read_bytes
from dosrollos_sim.report.decks import deck_text

MAX_GAMES = 5000
_LATEST = 10  # games, among which a repeated request for a new one is looked for


class Score(msgspec.Struct):
    asked: int = 0
    right: int = 0
    streak: int = 0


class Saved(NamedTuple):
    record: GameRecord
    revision: str
    path: Path
    journal: Journal


class Shelf:
    def __init__(self, folder: Path, deck: Deck | None, rules: RulesLike) -> None:
        """`deck` stands in for the folder's own box, until a box is saved in its place."""
        self.folder, self._changes, self._given = folder, rules, deck
        self.games, self.deleted, self._boxes = folder / "games", folder / "deleted", folder / "boxes"
        self._score_file, self._replaced_file = folder / "puzzles.json", folder / "replaced-deck.txt"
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
    def given_deck(self) -> Deck | None:
        """Returns the deck that the table was started with, unless a saved box has replaced just that one."""
        if self._given and self._replaced_file.exists() and self.box_file.exists():
            return None if self._replaced_file.read_bytes() == _box_text(self._given).encode() else self._given
        return self._given

    @property
    def deck(self) -> Deck:
        return self.given_deck or read_deck(self.box_file if self.box_file.exists() else None)

    @property
    def readable_deck(self) -> Deck:
        """Returns the stand-in while the box's file is damaged, so that a box can still be entered."""
        try:
            return self.deck
        except InputError:
            return read_deck()

    @property
    def rules(self) -> Rules:
        return self.rules_with(self.readable_deck)

    def rules_with(self, deck: Deck) -> Rules:
        return read_rules(self._changes, deck.edition_rules)

    @property
    def box_revision(self) -> str:
        return revision_of(self.box_file) if self.box_file.exists() else ""

    def save_box(self, deck: Deck, revision: str) -> bool:
        """Returns false, and saves nothing, if another box has been saved since that revision."""
        check_winnable(deck, self.rules_with(deck))
        text, new = _box_text(deck), self.folder / ("box.csv" if deck.edition_rules is None else "box.toml")
        with self.locked():
            old = self.box_file
            if not old.exists() or old.read_bytes() != text.encode():
                if revision != self.box_revision:
                    return False
                for file in filter(Path.exists, {old, new}):
                    self._boxes.mkdir(exist_ok=True)
                    shutil.copy2(file, _unused(self._boxes, file.suffix))
                write_atomically(new, text)
                if old != new:
                    old.unlink(missing_ok=True)
            if self._given:
                write_atomically(self._replaced_file, _box_text(self._given))
        return True

    def other_boxes(self) -> list[Path]:
        """Returns, newest first, the saved boxes that are not in use."""
        saved = [*self._boxes.glob("[!.]*"), *self.folder.glob("box-*"), *([self.box_file] if self.given_deck else [])]
        return _newest_first(filter(Path.is_file, saved))

    def _files(self, folder: Path | None = None) -> dict[str, Path]:
        return {id_of(path): path for path in game_files_in(folder or self.games)}

    def newest_first(self, folder: Path | None = None) -> list[Path]:
        return _newest_first(self._files(folder).values())

    def path_of(self, game: str) -> Path:
        if (path := self._files().get(game)) is None:
            raise InputError("there is no such game; pick one from the start page.")
        return path

    def open(self, game: str) -> Saved:
        path = self.path_of(game)
        revision = revision_of(path)  # first, so that it is never newer than the record
        record, journal = read_game_by_name(path), self.journal(path)
        entries = journal.entries
        if len(entries) != len(record.steps):  # nothing was tapped since it was written, so its text gives lasting ids
            text = _short_hash(read_bytes(path, "a game"))
            entries = [f"{text}-{n}" for n in range(len(record.steps))]
        steps = (step._replace(entry=entry) for step, entry in zip(record.steps, entries, strict=True))
        return Saved(record.with_steps(*steps), revision, path, journal)

    def add(self, record: GameRecord, request: str) -> str:
        """A request that comes again gets the game that it made the first time."""
        with self.locked():
            games = self.newest_first()
            for path in games[:_LATEST]:
                if request in self.journal(path).taps:
                    return id_of(path)
            if len(games) >= MAX_GAMES:
                raise InputError(f"the folder has {MAX_GAMES:,} games, which is the limit; move some out of it.")
            path = _unused(self.games, ".txt", self.deleted)
            self.save(path, game_text(record), Journal(taps={request: ""}))
        return id_of(path)

    def move(self, game: str, source: Path, target: Path) -> None:
        """Deletes a game, or brings it back. One that has been moved already is left alone."""
        with self.locked():
            if path := self._files(source).get(game):
                target.mkdir(exist_ok=True)
                path.rename(_unused(target, ".txt") if (target / path.name).exists() else target / path.name)

    def _journal_file(self, game: Path) -> Path:
        return self.folder / "journals" / f"{id_of(game)}.json"

    def journal(self, game: Path) -> Journal:
        text = read_bytes(game, "a game")
        try:
            journal = read_journal(self._journal_file(game).read_bytes(), text.decode(errors="replace"))
        except (FileNotFoundError, msgspec.DecodeError):
            return Journal()
        return journal.fitting(_short_hash(text))

    def save(self, path: Path, text: str, journal: Journal) -> None:
        """The journal is written first, and knows the game's text before and after, in case only it is written."""
        journal.before = _short_hash(read_bytes(path, "a game")) if path.exists() else ""
        journal.after = _short_hash(text.encode(errors="replace"))
        self._journal_file(path).parent.mkdir(exist_ok=True)
        write_atomically(self._journal_file(path), msgspec.json.encode(journal))
        write_atomically(path, text)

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


def read_game_by_name(path: Path) -> GameRecord:
    """Its errors are shown on the page, where a path of this computer's would mean nothing."""
    try:
        return read_game(path)
    except InputError as error:
        raise InputError(str(error).replace(f"{path.parent}{os.sep}", "")) from None


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _box_text(deck: Deck) -> str:
    return deck_text(deck) if deck.edition_rules is None else edition_text(deck, read_rules(deck.edition_rules))


def _newest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def _unused(folder: Path, ending: str, *other_folders: Path) -> Path:
    """Returns a path that is named for the time."""
    stem = re.sub(r"\D", "-", datetime.now().isoformat(timespec="seconds"))
    names = (f"{stem}{f'-{n}' if n > 1 else ''}{ending}" for n in itertools.count(1))
    return folder / next(n for n in names if not any(os.path.lexists(one / n) for one in (folder, *other_folders)))


def id_of(path: Path) -> str:
    """A browser knows a file by a hash of its name, and so can name no path."""
    return _short_hash(path.name.encode(errors="surrogateescape"))


def revision_of(path: Path) -> str:
    """Changes with every save, even one that brings back an earlier text."""
    return _short_hash(read_bytes(path, "a game") + str(path.stat().st_mtime_ns).encode())
