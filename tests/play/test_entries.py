"""Putting a game's entries right, and joining one midway, through the server's routes."""

import itertools
from pathlib import Path

import pytest

import dosrollos_sim as dr
from dosrollos_sim.play import shelf as shelves
from dosrollos_sim.play.server import make_app
from dosrollos_sim.play.shelf import Shelf

IDS = map(str, itertools.count())


class Table:
    def __init__(self, lines):
        self.shelf, self.file = Shelf(Path("data"), None, None), Path("data/games/typed.txt")
        self.file.write_text(lines.replace("; ", "\n"))
        self.client, self.path = (
            make_app(self.shelf, ["localhost"]).test_client(),
            f"/api/games/{shelves.id_of(self.file)}",
        )

    def get(self, more=""):
        while (response := self.client.get(self.path + more)).status_code == 202:
            pass
        return response.json

    def tap(self, kind, **parts):
        tap = {"id": next(IDS), "revision": self.get()["revision"], "kind": kind} | parts
        return self.client.post(self.path, json=tap).json

    @property
    def steps(self):
        return "; ".join(self.file.read_text().partition("\n\n")[2].splitlines())


def test_an_action_passes_to_the_corrected_winner_and_undo_and_redo_go_through_corrections():
    table = Table("players: Ana, Luis, Eva; Eva holds 3; up 8 bolt, 4, 5; Ana wins 8; up 6; Ana steals 3 from Eva")
    table.tap("wins", at=4, seat=1, total=8)
    assert table.steps.endswith("Luis wins 8; up 6; Luis steals 3 from Eva")
    waiting = table.tap("remove", at=0)["game"]["waiting"]
    assert (waiting["words"], waiting["count"]) == ("Luis steals the 3 worth 15 from Eva.", 1)
    table.tap("holds", seat=2, card="3")
    assert table.steps == (mended := "Eva holds 3; up 8 bolt; up 4; up 5; Luis wins 8; up 6; Luis steals 3 from Eva")
    for _ in range(3):
        table.tap("undo")
    assert table.steps.endswith("Ana steals 3 from Eva")
    assert table.tap("undo")["said"] == "Undid: Ana steals the 3 worth 15 from Eva."
    for _ in range(4):
        table.tap("redo")
    assert table.steps == mended
    assert "nothing to redo" in table.tap("redo")["error"]


def test_a_forgotten_win_is_added_and_no_later_entry_is_lost():
    table = Table("players: Ana, Luis; up 7, 5, 9; Ana wins 7; up 6; Luis wins 9; up 4")
    assert table.tap("wins", at=5, inserts=True, seat=0, total=6)["game"]["waiting"]["count"] == 2
    table.tap("cancel", at=5)
    table.tap("wins", at=5, inserts=True, seat=0, total=5)
    table.tap("up", card="3")
    assert table.steps.endswith("up 6; Ana wins 5; up 3; Luis wins 9; up 4")


def test_a_tap_that_comes_again_after_another_devices_says_so():
    table = Table("players: Ana, Luis")
    table.tap("up", card="7", id="mine")
    table.tap("up", card="5")
    assert table.tap("up", card="7", id="mine")["outcome"] == "overtaken"
    assert table.steps == "up 7; up 5"


def test_a_tap_counts_once_across_a_restart_and_again_if_its_save_was_cut_short(monkeypatch):
    table, write = Table("players: Ana, Luis"), shelves.write_atomically
    tap = {"id": "one", "revision": table.get()["revision"], "kind": "up", "card": "7"}

    def only_the_journal(path, content):
        if path.suffix == ".txt":
            raise OSError(28, "No space left on device")
        write(path, content)

    with monkeypatch.context() as disk_full:
        disk_full.setattr(shelves, "write_atomically", only_the_journal)
        assert table.client.post(table.path, json=tap).status_code == 503
    for _ in range(2):
        restarted = make_app(Shelf(Path("data"), None, None), ["localhost"]).test_client()
        assert restarted.post(table.path, json=tap).json["outcome"] == "counted"
    assert table.steps == "up 7"


def test_undo_does_not_bring_back_what_was_there_before_an_edit_by_hand():
    table = Table("players: Ana, Luis")
    table.tap("up", card="7")
    table.file.write_text("players: Ana, Luis\nup 4, 5")
    table.tap("undo")
    assert table.steps == "up 4"


@pytest.mark.parametrize(("rule", "row"), [("target=100", "4, 5, 6"), ("refill_before_actions=false", "4, 5")])
def test_a_joined_steal_has_the_chances_of_that_position(rule, row):
    hands = "Ana holds 8 bolt; Luis holds 3, 11; Eva holds 7"
    table = Table(f"players: Ana, Luis, Eva; rule: {rule}; {hands}; Ana is to steal on roll 2; up {row}")
    cards = [*row.split(", "), "-"][:3]
    position = dr.Position(held=[["8 bolt"], [3, 11], [7]], row=cards, steals=1, roll=2, rules=dict([rule.split("=")]))
    table.get("/hint")
    chances = [player["chance"]["value"] for player in table.get()["players"]]
    assert chances == pytest.approx(list(dr.odds(position, bots="expert", seed=1).chances["win_chance"][:3]), abs=0.012)


def test_the_roll_is_asked_for_only_where_the_advice_depends_on_it():
    plain = Table("players: Ana, Luis, Eva; Luis holds 3; Eva holds 7; Ana is to steal; up 4, 5, 6")
    assert plain.get("/hint?sharp=1")["rolls"] == []
    # With a roll to come, 95 points win with any card of the row. With none, Luis must be stopped first.
    hands = "Ana holds 2, 3, 3, 4, 8 bolt, 7; Luis holds 4, 10, 10, 5, 5, 9, 9, 6, 8, 7; Eva holds 2"
    close = Table(f"players: Ana, Luis, Eva; {hands}; Ana is to steal; up 6, 7, 8")
    rolls, advice = close.get("/hint?sharp=1")["rolls"], set()
    assert [roll["words"] for roll in rolls] == ["The first", "The second"]
    for roll in rolls:
        close.tap("on roll", at=roll["at"], roll=roll["roll"])
        hint = close.get("/hint?sharp=1")
        assert hint["rolls"] == []
        advice.add(hint["headline"])
    assert len(advice) == 2


def test_a_dangling_link_hides_no_game():
    table = Table("players: Ana, Luis")
    Path("data/games/gone.txt").symlink_to("nowhere.txt")
    assert [game["names"] for game in table.client.get("/api/games").json["games"]] == [["Ana", "Luis"]]


def test_an_uploaded_edition_reads_no_file_of_this_computer():
    client = Table("players: Ana, Luis").client
    Path("mine.csv").write_text("number,points,count\n7,9,30")
    edition = f'cards = "{Path("mine.csv").resolve()}"'.encode()
    answer = client.post(
        f"/api/box/upload?ending=toml&edition={len(edition)}", data=edition, mimetype="application/octet-stream"
    )
    assert answer.json == {"wants": "mine.csv", "sheets": []}


def test_a_name_cannot_put_back_a_symbol():
    cards = [{"number": 2, "points": 9, "symbols": [], "count": 30, "name": "Ojos de serpiente"}]
    answer = Table("players: Ana, Luis").client.post("/api/box", json={"revision": "", "cards": cards})
    assert "stands for a symbol that it lacks" in answer.json["error"]
