"""One game at the table, through the server's routes and with no browser."""

import itertools
from pathlib import Path

from dosrollos_sim.play.server import make_app
from dosrollos_sim.play.shelf import Shelf, id_of, revision_of

IDS = (f"test-{n}" for n in itertools.count())


class Table:
    def __init__(self, lines=None, file=Path("data/games/typed.txt")):
        self.shelf, self.file = Shelf(Path("data"), None, None), file
        if lines:
            self.file.write_text(lines.replace("; ", "\n"))
        self.client = make_app(self.shelf, ["localhost"]).test_client()
        self.path = f"/api/games/{id_of(self.file)}"

    def get(self, more=""):
        while (response := self.client.get(self.path + more)).status_code == 202:
            pass
        return response.json

    def tap(self, kind, **parts):
        tap = {"id": next(IDS), "revision": revision_of(self.file), "kind": kind} | parts
        return self.client.post(self.path, json=tap).json

    def make(self, offer):
        return self.tap(**{key: value for key, value in offer.items() if key != "then"})

    def entry(self, beginning):
        return next(entry["entry"] for entry in self.get()["log"] if entry["words"].startswith(beginning))

    @property
    def steps(self):
        return "; ".join(self.file.read_text().partition("\n\n")[2].splitlines())
