"""Does each job that is named, with nothing compiled yet, and prints what must be the same on every platform."""

import json
import os
import runpy
import sys
import tempfile
import threading
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch


def command(line):
    """Runs in this process, since an emulated one cannot always start another."""
    with patch("sys.argv", ["dosrollos", *line.split()]), redirect_stdout(sys.stderr), suppress(SystemExit):
        runpy.run_module("dosrollos_sim.cli", run_name="__main__")


def tallies(folder):
    result = json.loads(Path(folder, "result.json").read_text())
    return [bot["wins"] for bot in result["bots"]], result["checksum"], sorted(os.listdir(folder))


def match():
    command("simulate --games 1e6 --bots greedy,leader-hunter --seed 1 --out match")
    return tallies("match")


def python_bot():
    steal = "def steal(table, victim, card):\n    return card.points, table.score[victim], 'text does not compile'\n"
    Path("mine.py").write_text(steal + "def explode(table, victim):\n    return table.score[victim]\n")
    command("simulate --games 1e5 --bots mine.py,champion --seed 1 --threads 2 --no-plots --out python")
    return tallies("python")


def resume():
    command("simulate --games 1e4 --players 3 --seed 2 --cancel-luck --no-plots --out resumed")
    command("resume resumed --games 1e5 --no-plots")
    return tallies("resumed")


def table():
    """Saves a game again and again while another thread reads it, as the page's poll does."""
    from dosrollos_sim.play.server import make_app
    from dosrollos_sim.play.shelf import Shelf

    app, done, failures = make_app(Shelf(Path("data"), None, None), ["localhost"]), threading.Event(), set()
    client = app.test_client()
    new_game = {"id": "new", "players": [{"name": "A"}, {"name": "Ñ"}]}
    path = "/api/games/" + client.post("/api/games", json=new_game).json["id"]

    def poll():
        while not done.is_set():
            failures.add(app.test_client().get(f"{path}?since=old").json.get("error"))

    view = client.get(path).json
    (poller := threading.Thread(target=poll, daemon=True)).start()
    for n, tap in enumerate([{"kind": "up", "card": "7"}, {"kind": "undo"}] * 50 + [{"kind": "up", "card": "9"}]):
        view = client.post(path, json=tap | {"id": str(n), "revision": view["revision"]}).json["game"]
    done.set()
    poller.join()
    return [card and card["text"] for card in view["row"]], failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ["DOSROLLOS_CACHE"] = str(Path(folder, "cache"))
        for job in sys.argv[1:]:
            print(job, globals()[job](), flush=True)
