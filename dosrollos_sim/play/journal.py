"""What is kept beside a game's file: the taps that have counted, and the versions that Undo and Redo bring back."""

from msgspec import Struct

_MOST_TAPS, _MOST_VERSIONS = 200, 30


class Version(Struct, frozen=True):
    """Holds two texts in the format of a game's file."""

    game: str
    waiting: str = ""  # the steps that stopped holding after a correction, and are taken as soon as they hold


class Journal(Struct):
    taps: dict[str, str] = {}  # by id, oldest first: what the page was told of each
    waiting: str = ""
    undo: list[Version] = []
    redo: list[Version] = []
    before: str = ""  # hashes of the game's file, around the latest tap
    after: str = ""

    def note(self, tap: str, said: str) -> None:
        self.taps = dict([*self.taps.items(), (tap, said)][-_MOST_TAPS:])
        del self.undo[:-_MOST_VERSIONS], self.redo[:-_MOST_VERSIONS]

    def fitting(self, game: str) -> "Journal":
        """Takes the hash of the game's file, which may have been edited by hand or missed its last save."""
        if game == self.after:
            return self
        return Journal(dict(list(self.taps.items())[: -1 if game == self.before else None]))
