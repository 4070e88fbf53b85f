"""Putting a game's entries right, and joining one midway, through the server's routes."""

import random
import re
import shutil
from pathlib import Path

import pytest
from helpers import VERSION_0_4
from tables import Table

import dosrollos_sim as dr
from dosrollos_sim.play import shelf as shelves
from dosrollos_sim.play.server import make_app
from dosrollos_sim.play.shelf import Shelf


def test_an_action_is_never_made_for_a_player_who_did_not_make_it():
    table = Table("players: Ana, Luis, Eva; Eva holds 3; up 8 bolt, 4, 5; Ana wins 8; up 6; Ana steals 3 from Eva")
    table.tap("correct", entry=table.entry("Ana wins"))
    whole = table.steps
    view = table.tap("wins", seat=1, total=8)["game"]
    assert view["correction"]["headline"] == "This no longer holds: Ana steals the 3 worth 15 from Eva."
    assert table.steps == whole
    table.tap("steals", seat=2, card="3")
    assert table.steps.endswith("Luis wins 8; up 6; Luis steals 3 from Eva")
    assert table.tap("undo")["said"] == "Undid: a correction."
    assert table.steps == whole
    table.tap("redo")
    assert table.steps.endswith("Luis steals 3 from Eva")
    assert "nothing to redo" in table.tap("redo")["error"]


def test_a_steal_of_a_bolt_that_was_never_won_does_not_wait_for_the_next_bolt():
    table = Table("players: Ana, Luis, Eva; Eva holds 3; up 8 bolt, 4, 5; Ana wins 8; up 6; Ana steals 3 from Eva")
    table.tap("correct", entry=table.entry("The 8"))
    view = table.tap("up", card="8:8")["game"]
    assert {tap["kind"] for tap in view["open"]} == {"leave out", "cancel"}
    assert "A correction is open" in table.tap("wins", seat=1, total=4)["error"]
    table.tap("leave out")
    assert table.steps == "Eva holds 3; up 8; up 4; up 5; Ana wins 8; up 6"


def test_a_good_entry_is_not_offered_to_be_left_out_where_something_is_missing():
    wins = "Ana wins 8; up 6; Ana steals 3 from Eva; Eva wins 4; up 9"
    table = Table(f"players: Ana, Eva; Eva holds 3; up 8 bolt, 4, 5; {wins}")
    view = table.tap("remove", entry=table.entry("Ana steals"))["game"]
    assert view["correction"]["headline"] == "A steal is missing before this: Eva wins the 4."
    assert {tap["kind"] for tap in view["open"]} == {"steals", "leave all out", "cancel"}
    assert table.client.get("/api/games").json["games"][0]["summary"] == "Not finished. A correction is open."
    assert table.tap("leave all out")["said"] == "Left out 2 entries. The correction is saved."


def test_a_forgotten_win_is_added_and_the_file_is_whole_until_then():
    table = Table("players: Ana, Luis; up 7, 5, 9; Ana wins 7; up 6; Luis wins 9; up 4")
    table.tap("insert", entry=table.entry("Luis wins"))
    whole = table.steps
    table.tap("wins", seat=0, total=6)
    assert table.client.get(f"{table.path}/file").text.endswith("Luis wins 9\nup 4\n")
    assert table.get("/review")["chances"][-1]["what"].startswith("Luis wins")
    table.tap("cancel")
    assert (table.steps, table.get()["correction"]) == (whole, None)
    table.tap("insert", entry=table.entry("Luis wins"))
    table.tap("wins", seat=0, total=5)
    table.tap("up", card="3")
    assert table.steps.endswith("up 6; Ana wins 5; up 3; Luis wins 9; up 4")


def test_taps_that_were_made_on_one_screen_each_find_their_entry():
    table = Table("players: Ana, Luis; Ana holds 5, 5, 3; Luis holds 4, 6")
    first, _, three, _, six = (entry["entry"] for entry in table.get()["log"])
    table.tap("remove", entry=three)
    table.tap("remove", entry=six)
    table.tap("put back", entry=first)
    assert "no longer in the game" in table.tap("put back", entry=first)["error"]
    assert table.steps == "Ana holds 5; Luis holds 4"


def test_changing_a_joined_table_sets_what_is_due():
    table = Table("players: Ana, Luis, Eva; Luis holds 3, 4; Eva holds 7; up 4, 5, 6")
    for kind, seat in [("to steal", 0), ("to explode", 1), ("to steal", 0), ("to steal", 0)]:
        view = table.tap(kind, seat=seat)["game"]
    assert view["action"] == "Ana has 1 steal to make."
    assert table.tap("to steal", seat=0, more=True)["game"]["action"] == "Ana has 2 steals to make."


def test_a_card_that_is_added_to_a_hand_is_held_now():
    table = Table("players: Ana, Luis; Luis holds 3; up 12, 4, 5; Ana wins 12; up 6; Ana explodes Luis")
    view = table.tap("now holds", seat=1, card="11")["game"]
    assert [card["number"] for card in view["players"][1]["cards"]] == [11]
    assert table.steps.endswith("Ana explodes Luis; Luis now holds 11")
    assert len(dr.review(table.file).luck) == 2


def test_the_roll_of_a_win_does_not_block_a_correction_before_it():
    wins = "Ana wins 7; up 6; Luis wins 6; up 4; Eva wins 9 on roll 6; up 3"
    table = Table(f"players: Ana, Luis, Eva; up 7, 5, 9; {wins}")
    table.tap("correct", entry=table.entry("Ana wins"))
    assert table.tap("wins", seat=2, total=7)["game"]["correction"] is None
    assert table.steps.endswith("Eva wins 7; up 6; Luis wins 6; up 4; Eva wins 9 on roll 12; up 3")


def test_undo_and_redo_reach_through_a_whole_game():
    table, luck = Table("players: Ana, Luis, Eva, Pepe"), random.Random(1)
    while (view := table.get())["due"] != "over":
        table.make(luck.choice([tap for tap in view["open"] if tap["kind"] == view["due"]]))
    whole, taps = table.steps, len(view["log"])
    assert taps > 40
    for _ in range(taps):
        table.tap("undo")
    assert (table.steps, table.get()["undos"]) == ("", 0)
    for _ in range(taps):
        table.tap("redo")
    assert table.steps == whole


def test_entries_that_waited_in_version_0_4_open_as_a_correction():
    shutil.copytree(VERSION_0_4 / "table", "data")
    table = Table(file=next(Path("data/games").iterdir()))
    assert "Luis steals the 7" in table.get()["correction"]["headline"]
    table.tap("leave out")
    assert re.sub(" @[^;]*", "", table.steps).endswith("Marta wins 4; up 9")


@pytest.mark.parametrize("name", ["Game 2", "Ana has", "Ana wins", "up", "rule", "seat 2", "12"])
def test_any_name_that_is_accepted_survives_in_the_file(name):
    client = Table("players: Ana, Luis").client
    game = client.post("/api/games", json={"id": "new", "players": [{"name": name}, {"name": "Ana"}]}).json
    if "error" in game:
        assert name in game["error"]
        assert "data" not in game["error"]
        return
    table = Table(file=next(path for path in Path("data/games").iterdir() if path.name != "typed.txt"))
    for card in ("7", "5", "9"):
        table.tap("up", card=card)
    view = table.tap("wins", seat=0, total=7)["game"]
    assert [(player["name"], player["score"]) for player in view["players"]] == [(name, 5), ("Ana", 0)]


def test_an_action_that_finds_no_victim_is_said_to_lapse():
    alone = Table("players: Ana, Luis; up 8 bolt, 4, 5; Ana wins 8; up 6").get()["log"][-2]["words"]
    assert alone.endswith("There is no card to steal.")
    joined = Table("players: Ana, Luis; Ana is to steal; up 8, 4, 5").get()["log"][0]["words"]
    assert joined == "Ana is to steal. But there is no card to steal."
    robbed = Table("players: Ana, Luis; Luis holds 3; up 8 bolt, 4, 5; Ana wins 8; up 6").get()["log"][-2]["words"]
    assert robbed == "Ana wins the 8, for 8 points."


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
        close.tap("on roll", entry=roll["entry"], roll=roll["roll"])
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
