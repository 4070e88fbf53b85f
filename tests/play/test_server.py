"""The guards of `dosrollos play`, against servers that these tests start, and what its requests may ask."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from helpers import dosrollos, serving

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.play import game_routes, server
from dosrollos_sim.play.shelf import Shelf
from dosrollos_sim.play.web import NotReady
from dosrollos_sim.threads import in_background

PLAYERS = {"id": "new", "players": [{"name": "Ana"}, {"name": "Luis"}]}


def ask(link, path="", body=None, **headers):
    where = urlsplit(link)
    connection = HTTPConnection("127.0.0.1", where.port, timeout=120)
    headers = {"Content-Type": "application/json"} | {key.replace("_", "-"): value for key, value in headers.items()}
    data = body if isinstance(body, bytes | None) else json.dumps(body)
    connection.request("GET" if body is None else "POST", where.path + path, data, headers)
    with connection.getresponse() as response:
        text = response.read().decode()
        return response.status, json.loads(text) if text.startswith("{") else text


def test_the_guards():
    with serving() as (_, link):
        assert ask(link)[0] == ask(link, "api/games", PLAYERS, Origin=link.rstrip("/"))[0] == 200
        for path, body, headers, status in [
            ("", None, {"Host": "elsewhere.example"}, 400),
            ("api/games", None, {"Host": "elsewhere.example"}, 400),
            ("api/games", None, {"Sec_Fetch_Site": "cross-site"}, 403),
            ("api/games", PLAYERS, {"Origin": "http://127.0.0.1:1"}, 403),
            ("api/games", PLAYERS, {"Content_Type": "text/plain"}, 415),
            ("api/games", PLAYERS | {"deck": "box.csv"}, {}, 400),
            ("api/games", PLAYERS | {"players": [{"name": "A"}, {"name": "B", "strength": "bot.py"}]}, {}, 400),
            ("api/games", PLAYERS | {"players": [{"name": "A"}, {"name": "B\x1b[2J"}]}, {}, 400),
            ("api/games", PLAYERS | {"players": [{"name": "Ana"}, {"name": "ANA"}]}, {}, 400),
            ("", None, {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}, 200),
            ("", None, {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"}, 403),
            ("api/games", None, {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}, 403),
            ("api/games", b"{", {}, 400),
            ("api/games/box.csv/file", None, {}, 400),
            ("static/../shelf.py", None, {}, 404),
            ("api/box/upload?ending=py", b"x", {}, 400),
            ("api/box/upload?ending=csv", bytes(2_000_001), {}, 413),
            ("api/crib?players=99", None, {}, 400),
        ]:
            assert ask(link, path, body, **headers)[0] == status, (path, headers)
        assert len(list(Path("data/games").iterdir())) == 1
        taken = dosrollos("play", "--no-browser", "--data", "data", "--port", urlsplit(link).port)
        assert taken.returncode == 2
        assert "choose another with --port" in taken.stderr


def test_of_simultaneous_taps_one_counts():
    with serving() as (_, link):
        game = f"api/games/{ask(link, 'api/games', PLAYERS)[1]['id']}"
        tap = {"revision": ask(link, game)[1]["revision"], "kind": "up", "card": "7"}
        with ThreadPoolExecutor(6) as pool:
            outcomes = sorted(pool.map(lambda n: ask(link, game, tap | {"id": str(n)})[1]["outcome"], range(6)))
        assert outcomes == ["counted"] + ["stale"] * 5
        assert ask(link, f"{game}/file")[1].count("up 7") == 1


def test_only_a_phones_table_leaves_this_machine_and_it_needs_the_secret(monkeypatch):
    asked, listen = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda address: asked.append(address[0]) or listen(("127.0.0.1", 0)))
    monkeypatch.setattr(server, "_home_address", lambda: "192.168.1.7")
    shelf = Shelf(Path("data"), None, Rules())
    _, table = server.Server(shelf, 0, False), server.Server(shelf, 0, True)
    assert asked == ["127.0.0.1", "0.0.0.0"]
    in_background(table.run)
    home, secret = urlsplit(table.phone_link)[1:3]
    assert home.startswith("192.168.1.7:")
    assert len(secret) > 20
    for path in ("", "api/about", "static/main.js"):
        assert ask(table.link, path, Host=home)[0] == 200
        assert ask(table.link, path, Host="elsewhere.example")[0] == 400
        assert ask(table.link.replace(secret, "/"), path)[0] == ask(table.link.replace(secret, "/x/"), path)[0] == 403


def test_while_it_compiles_it_says_so_and_takes_input(monkeypatch):
    def compiling(*_):
        raise NotReady

    monkeypatch.setattr(game_routes, "coach_for", compiling)
    client = server.make_app(Shelf(Path("data"), None, Rules()), ["localhost"]).test_client()
    game = f"/api/games/{client.post('/api/games', json=PLAYERS).json['id']}"
    tap = {"id": "tap", "revision": client.get(game).json["revision"], "kind": "up", "card": "7"}
    view = client.post(game, json=tap).json["game"]
    assert not view["ready"]
    assert view["row"][0]["number"] == 7
    assert client.get(f"{game}/review").json["waiting"]


def test_a_damaged_game_is_listed_with_its_line_and_hides_no_other():
    client = server.make_app(Shelf(Path("data"), None, Rules()), ["localhost"]).test_client()
    client.post("/api/games", json=PLAYERS)
    Path("data/games/typed.txt").write_text("players: Ana, Luis\nup 7, 8, 9\nAna wins 5")
    summaries = sorted(game["summary"] for game in client.get("/api/games").json["games"])
    assert summaries == ["Not finished.", "typed.txt, line 3: the row has no 5; it has 7, 8 and 9."]
    with pytest.raises(InputError, match="nobody can reach"):
        Shelf(Path("data"), None, Rules(target=5000))


def test_a_damaged_box_can_be_entered_again():
    Path("data").mkdir()
    Path("data/box.csv").write_text("number,points\n13,5")
    client = server.make_app(Shelf(Path("data"), None, None), ["localhost"]).test_client()
    assert "row 2" in client.get("/api/about").json["trouble"]
    assert "row 2" in client.post("/api/games", json=PLAYERS).json["error"]
    box = client.get("/api/box").json
    client.post("/api/box", json={"revision": box["revision"], "cards": box["contents"]["cards"]})
    assert client.post("/api/games", json=PLAYERS).json["id"]
    assert "13,5" in next(Path("data/boxes").iterdir()).read_text()
