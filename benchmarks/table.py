"""Times the browser table's requests through a whole game, against a real server."""

import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from typing import Any
from urllib.request import Request, urlopen


def seconds_by_request(games: int) -> dict[str, list[float]]:
    command = [sys.executable, "-m", "dosrollos_sim.cli", "play", "--no-browser", "--port", "0", "--data", "table"]
    seconds, luck = defaultdict[str, list[float]](list), random.Random(1)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        link = server.stdout.readline().split()[-1]

        def ask(what: str, path: str, body: object = None) -> Any:
            data, began = json.dumps(body).encode() if body else None, time.perf_counter()
            with urlopen(Request(f"{link}api/{path}", data, {"Content-Type": "application/json"})) as response:
                answer = json.load(response)
            seconds[what].append(time.perf_counter() - began)
            return answer

        try:
            for _ in range(games):
                new_game = {"id": str(luck.random()), "players": [{"name": name} for name in "ABCD"]}
                game = "games/" + ask("other", "games", new_game)["id"]
                while not (view := ask("other", game))["ready"]:
                    time.sleep(0.2)
                while view["due"] != "over":
                    if view["moves"]:
                        ask("First advice", f"{game}/hint")
                        move = ask("Sharper advice", f"{game}/hint?sharp=1")["best"]
                    else:
                        left = [card for card in view["kinds"] if card["count"]]
                        card = luck.choice(left if view["due"] == "up" else list(filter(None, view["row"])))
                        move = {"seat": luck.randrange(4), "card": card["text"], "total": card["number"]}
                    ask("A request that does no work", "about")
                    tap = {"id": str(luck.random()), "revision": view["revision"], "kind": view["due"]}
                    view = ask("A tap", game, tap | move)["game"]
        finally:
            server.kill()
    del seconds["other"]
    return seconds
