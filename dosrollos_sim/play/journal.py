"""What is kept beside a game's file: its entries' ids, the taps that counted, Undo, Redo and any correction."""

import itertools
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

_MOST_TAPS = 200
Asks = Literal["", "replacement", "insertion"]


class Line(NamedTuple):
    """Holds a part of a game's file: an entry or, with no id, all the headings."""

    entry: str
    text: str


class OpenCorrection(Struct, frozen=True):
    """See `corrections.Correction`."""

    done: list[Line]
    later: list[Line]
    asks: Asks = ""


class Change(Struct, frozen=True):
    """Turns one version of a game into another. Most keep all but a few lines, so a whole game's Undo stays small."""

    kept: int  # of the first lines
    rest: list[Line]
    correction: OpenCorrection | None = None


class Version(NamedTuple):
    lines: list[Line]
    correction: OpenCorrection | None = None

    def change_to(self, other: "Version") -> Change:
        pairs = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(self.lines, other.lines, strict=False))
        kept = len(list(pairs))
        return Change(kept, other.lines[kept:], other.correction)

    def after(self, change: Change) -> "Version":
        return Version(self.lines[: change.kept] + change.rest, change.correction)


class Journal(Struct):
    format_version: int = 2
    taps: dict[str, str] = {}  # by id, oldest first: what the page was told of each
    entries: list[str] = []  # the id of each step in the file
    correction: OpenCorrection | None = None
    undo: list[Change] = []
    redo: list[Change] = []
    before: str = ""  # hashes of the game's file, around the latest tap
    after: str = ""

    def note(self, tap: str, said: str) -> None:
        self.taps = dict([*self.taps.items(), (tap, said)][-_MOST_TAPS:])

    def fitting(self, game: str) -> "Journal":
        """Takes the hash of the game's file, which may have been edited by hand or missed its last save."""
        if game == self.after:
            return self
        return Journal(taps=dict(list(self.taps.items())[: -1 if game == self.before else None]))


def lines_of(text: str, entries: list[str]) -> list[Line]:
    """Takes a game as `game_text` writes it."""
    headings, _, steps = text.partition("\n\n")
    return [Line("", headings), *map(Line, entries, steps.splitlines())]


def text_of(lines: list[Line]) -> str:
    return f"{lines[0].text}\n\n" + "".join(f"{line.text}\n" for line in lines[1:])


class _VersionOfFormat1(Struct):
    game: str
    waiting: str = ""  # a game's text, with the steps that stopped holding after a correction


class _JournalOfFormat1(Struct):
    taps: dict[str, str] = {}
    waiting: str = ""
    undo: list[_VersionOfFormat1] = []
    redo: list[_VersionOfFormat1] = []
    before: str = ""
    after: str = ""


def read_journal(data: bytes, game: str) -> Journal:
    """Takes the text of the game's file too. Entries that waited in format 1 become an open correction."""
    if "format_version" in msgspec.json.decode(data, type=dict):
        return msgspec.json.decode(data, type=Journal)

    def numbered(text: str, prefix: str) -> list[Line]:
        return lines_of(text, [f"{prefix}{n}" for n in range(text.count("\n"))])

    def whole(version: _VersionOfFormat1) -> Change:
        lines, later = numbered(version.game, "old-"), numbered(version.waiting, "waiting-")[1:]
        return Change(0, lines, OpenCorrection(lines[1:], later) if later else None)

    old = msgspec.json.decode(data, type=_JournalOfFormat1)
    now = whole(_VersionOfFormat1(game, old.waiting))
    return Journal(
        taps=old.taps,
        entries=[line.entry for line in now.rest[1:]],
        correction=now.correction,
        undo=list(map(whole, old.undo)),
        redo=list(map(whole, old.redo)),
        before=old.before,
        after=old.after,
    )
