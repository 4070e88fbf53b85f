"""How a run's settings are stored, and how they are checked against today's bots and decks."""

import json
import math
import os
import platform
from pathlib import Path
from typing import Any

import numpy as np

from dosrollos_sim.bots.bot import Bot, Player
from dosrollos_sim.bots.finding import stored_bot
from dosrollos_sim.engine.seating import SCHEDULE_VERSION
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck, deck_from_json, deck_to_json
from dosrollos_sim.game.deck_files import read_deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.streams import STREAMS_VERSION
from dosrollos_sim.version import VERSION

FORMAT_VERSION = 1
_PYTHON = "-".join([platform.python_implementation(), *platform.python_version_tuple()[:2]])


def header(kind: str) -> dict[str, Any]:
    versions = {"package": VERSION, "streams": STREAMS_VERSION, "schedule": SCHEDULE_VERSION}
    return {"format_version": FORMAT_VERSION, "kind": kind, "versions": versions}


def encode(value: Any) -> Any:
    """As plain JSON values. What is undefined, such as the mean length of no games, becomes null."""
    if isinstance(value, Player):
        hashes = {"source_hash": value.source_hash, "code_hash": value.code_hash, "python": _PYTHON}
        return {"bot": value.label, "origin": value.origin, "params": value.params, "changes": value.changes, **hashes}
    if isinstance(value, Deck):
        return deck_to_json(value)
    if isinstance(value, Rules):
        return value._asdict()
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [encode(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(record: dict[str, Any]) -> str:
    """A top-level key to a line: easy to read, without a line for each count."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in encode(record).items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Name a run's folder or its result.json.") from None
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or not isinstance(record.get("format_version"), int) or "kind" not in record:
        raise InputError(f"{path} is damaged or is not a dosrollos-sim result; name a run's folder or its result.json.")
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later dosrollos-sim; upgrade to read it.")
    return record


def _is_bot(value: Any) -> bool:
    return isinstance(value, dict) and "code_hash" in value and "origin" in value


def _is_deck(value: Any) -> bool:
    return isinstance(value, dict) and "cards" in value and "stand_in" in value


def decode(value: Any, reread_decks: bool) -> Any:
    """Stored settings as arguments. Bots are loaded anew, and decks too if asked, so that a change shows."""
    if _is_bot(value):
        return _reload(value)
    if _is_deck(value):
        on_disk = (
            reread_decks and value["source"] and os.path.isabs(value["source"]) and os.path.isfile(value["source"])
        )
        return read_deck(value["source"]) if on_disk else deck_from_json(value)
    if isinstance(value, dict):
        return {key: decode(item, reread_decks) for key, item in value.items()}
    return [decode(item, reread_decks) for item in value] if isinstance(value, list) else value


def _reload(stored: dict[str, Any]) -> Bot:
    origin, name = stored["origin"], stored["bot"]
    if origin is None:
        raise InputError(f"bot {name} has no file; in Python, pass the run's bots again as bots=[...].")
    if os.path.isabs(origin) and not os.path.isfile(origin):
        raise InputError(f"bot {name} is no longer at {origin}; put it back, or name the run's bots again with --bots.")
    return stored_bot(origin).with_params(**stored["changes"])


def check_versions(record: dict[str, Any]) -> None:
    then, now = record["versions"], header("")["versions"]
    for key, what in (("streams", "random streams have"), ("schedule", "seating schedule has")):
        if then[key] != now[key]:
            raise InputError(
                f"the {what} changed since this run; to play its games, use dosrollos-sim {then['package']}."
            )


def check_same(then: Any, now: Any, what: str = "") -> None:
    """Refuses by name the first setting that differs. Both are encoded."""
    change = None
    if _is_bot(then) and _is_bot(now):
        # Bytecode is blind to comments but differs between Pythons; source text is the reverse.
        key = "code_hash" if then["python"] == now["python"] else "source_hash"
        if then[key] != now[key] or then["params"] != now["params"]:
            change = f"bot {then['bot']} has changed" + f" to {now['bot']}" * (now["bot"] != then["bot"])
    elif _is_deck(then) and _is_deck(now):
        if then["cards"] != now["cards"]:
            change = f"deck {then['name']} has changed" + f" to {now['name']}" * (now["name"] != then["name"])
    elif isinstance(then, dict) and isinstance(now, dict) and then.keys() == now.keys():
        for key in then:
            check_same(then[key], now[key], f"rule {key}" if what == "rules" else key)
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for old, new in zip(then, now, strict=True):
            check_same(old, new, what)
    elif then != now:
        simple = not isinstance(then, list | dict)
        change = f"{what} has changed" + f" from {then} to {now}" * simple
    if change:
        raise InputError(
            f"{change} since this run, so its games would not be the same; restore it, or start a new run."
        )
