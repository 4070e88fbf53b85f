import json
import os
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from dosrollos_sim import Card, Deck, simulate
from dosrollos_sim.bots.finding import shipped_folder

ROOT = Path(__file__).parent.parent
VERSION_0_1, VERSION_0_2 = ROOT / "tests/stored/format-1", ROOT / "tests/stored/version-0.2"
VERSION_0_3, VERSION_0_4 = ROOT / "tests/stored/version-0.3", ROOT / "tests/stored/version-0.4"
EDITION = ROOT / "experiments/editions/second.toml"
SHIPPED = sorted(path.stem.replace("_", "-") for path in shipped_folder().glob("[!_]*.py"))
COMMAND = [sys.executable, "-m", "dosrollos_sim.cli"]


def card(text):
    """From '7:5 bolt hand'."""
    face, *symbols = text.split()
    return Card(*map(int, face.split(":")), **dict.fromkeys(symbols, True))


def deck_of(*cards):
    return Deck(tuple(map(card, cards)), "test deck")


def counts(result):
    return json.loads(result.to_json())["tallies"]


def dosrollos(*words, env=None, **how):
    env = os.environ | (env or {})
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, env=env, timeout=600, **how)


def start(*words):
    return subprocess.Popen([*COMMAND, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


@contextmanager
def serving(*words):
    """Yields the process of a `dosrollos play`, and its link."""
    with start(
        "play", "--no-browser", "--data", "data", *words, *([] if "--port" in words else ["--port", 0])
    ) as server:
        try:
            line = server.stdout.readline()
            assert line, server.stderr.read()
            yield server, line.split()[-1]
        finally:
            server.kill()


def has_progress(folder):
    checkpoint = Path(folder, "checkpoint.json")
    return checkpoint.exists() and any(json.loads(checkpoint.read_text())["tallies"])


def write_bot(name, steal="return card.points", explode="return table.score[victim]", top=""):
    """`steal` starts on line 3 if `top` is one line."""
    body = [textwrap.indent(code, "    ") for code in (steal, explode)]
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{top}\ndef steal(table, victim, card):\n{body[0]}\ndef explode(table, victim):\n{body[1]}\n")
    return str(path)


FLOOR = 0.89


def coverage(estimates, truth):
    """An estimate that is not given at all claims nothing."""
    held = [low - 1e-12 <= truth <= high + 1e-12 for value, low, high, *_ in estimates if value == value]
    assert len(held) >= 0.5 * len(estimates)
    return np.mean(held)


def stopped(*arguments, **keywords):
    """Returns the finished part of a match that is interrupted."""
    with pytest.raises(KeyboardInterrupt) as stop:
        simulate(*arguments, **keywords)
    return stop.value.result
