"""How the arguments of a run are stored, and how they are checked against today's bots and decks."""

import logging
import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np

from dosrollos_sim.bots import weights
from dosrollos_sim.bots.bot import Bot, FrozenBot
from dosrollos_sim.bots.finding import stored_bot
from dosrollos_sim.bots.parameters import comparable
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import DEFAULTS, Rules, spell_value
from dosrollos_sim.reading.deck_files import read_deck
from dosrollos_sim.reading.deck_records import DeckRecord
from dosrollos_sim.runs.formats import READING_VERSION, BotRecord, jsonable, typed

log = logging.getLogger("dosrollos_sim")

_PYTHON = "-".join([platform.python_implementation(), *platform.python_version_tuple()[:2]])
_RULES_KEYS = ("rules", "other_rules")


def encode(value: Any) -> Any:
    """As JSON's own values."""
    if isinstance(value, FrozenBot):
        params = {key: comparable(param) for key, param in value.params.items()}
        value = BotRecord(
            value.label, value.origin, params, jsonable(value.changes), value.source_hash, value.code_hash, _PYTHON
        )
    elif isinstance(value, Deck):
        value = DeckRecord.of(value)
    elif isinstance(value, Rules):
        value = value._asdict()
    elif isinstance(value, dict):
        return {str(key): encode(item) for key, item in value.items()}
    elif isinstance(value, list | tuple | range | np.ndarray):
        return [encode(item) for item in value]
    return jsonable(value)


def _is_bot(value: Any) -> bool:
    return isinstance(value, dict) and ("code_hash" in value or "source_hash" in value)


def _is_deck(value: Any) -> bool:
    return isinstance(value, dict) and ("stand_in" in value or "cards" in value)


def decode(value: Any, folder: Path | None, reading: int = READING_VERSION) -> Any:
    """Stored settings as arguments. Bots and decks are read anew, so that a change shows."""
    if _is_bot(value):
        return _reload(typed(value, BotRecord), folder)
    if _is_deck(value):
        return _reread(typed(value, DeckRecord).as_deck(), reading)
    if isinstance(value, dict):
        return {key: decode(item, folder, reading) for key, item in value.items()}
    return [decode(item, folder, reading) for item in value] if isinstance(value, list) else value


def _reread(stored: Deck, reading: int) -> Deck:
    """A run keeps its cards where the file may be the same, and only today's reading of it differs."""
    if not (stored.source and os.path.isabs(stored.source) and os.path.isfile(stored.source)):
        return stored
    if reading == READING_VERSION:
        return read_deck(stored.source)
    with suppress(InputError):
        deck = read_deck(stored.source)
        then, now = (sorted((card.number, card.points) for card in one.cards) for one in (stored, deck))
        if deck == stored or then != now:
            return deck
    log.warning("%s reads otherwise now than when this run began; the run keeps its own cards.", stored.name)
    return stored


def _places(origin: str, folder: Path | None) -> Iterator[Path]:
    """Where a bot's file was, then where it would be if a folder that holds both it and the run was moved."""
    parts = (PurePosixPath if origin.startswith("/") else PureWindowsPath)(origin).parts
    yield Path(origin)
    for above in folder.resolve().parents if folder else ():
        yield from (above.joinpath(*parts[start:]) for start in range(1, len(parts)))


def _reload(stored: BotRecord, folder: Path | None) -> Bot:
    if stored.origin is None:
        raise InputError(f"bot {stored.bot} has no file; in Python, pass the run's bots again as bots=[...].")
    if not {"/", "\\"} & set(stored.origin):
        return stored_bot(stored.origin).with_params(**stored.changes)
    found = []
    for path in _places(stored.origin, folder):
        if os.path.isfile(path) or os.path.isfile(path / weights.FILE):
            found.append(stored_bot(str(path)).with_params(**stored.changes))
            if not _bot_changed(stored, typed(encode(FrozenBot.of(found[-1])), BotRecord)):
                return found[-1]
    if not found:
        raise InputError(
            f"bot {stored.bot} is no longer at {stored.origin}; put it back, or name the run's bots again with --bots."
        )
    return found[0]  # which the check of the settings then refuses by name


def _bot_changed(then: BotRecord, now: BotRecord) -> bool:
    # Bytecode is blind to comments but differs between Pythons; source text is the reverse.
    same_code = then.code_hash == now.code_hash if then.python == now.python else then.source_hash == now.source_hash
    return not same_code or then.params != now.params


def _change(then: Any, now: Any, what: str) -> str | None:
    if _is_bot(then) and _is_bot(now):
        old, new = typed(then, BotRecord), typed(now, BotRecord)
        return _renamed("bot", old.bot, new.bot) if _bot_changed(old, new) else None
    if _is_deck(then) and _is_deck(now):
        before, after = (typed(one, DeckRecord).as_deck() for one in (then, now))
        return _renamed("deck", before.name, after.name) if before != after else None
    if isinstance(then, dict) and isinstance(now, dict):
        if what in _RULES_KEYS:  # a run from before a rule existed played by its default
            then, now = (encode(DEFAULTS) | one for one in (then, now))
        pairs = [(then.get(key), now.get(key), f"rule {key}" if what in _RULES_KEYS else key) for key in then | now]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = [(old, new, what) for old, new in zip(then, now, strict=True)]
    elif then == now:
        return None
    elif any(isinstance(one, list | dict | None) for one in (then, now)):
        return f"{what} has changed"
    else:
        return f"{what} has changed from {spell_value(then)} to {spell_value(now)}"
    return next(filter(None, (_change(*pair) for pair in pairs)), None)


def _renamed(what: str, then: str, now: str) -> str:
    return f"{what} {then} has changed" if then == now else f"{what} {then} has changed to {now}"


def check_same(then: Any, now: Any, what: str = "") -> None:
    """Refuses by name the first setting that differs. Both are encoded."""
    if change := _change(then, now, what):
        raise InputError(
            f"{change} since this run, so its games would not be the same; restore it, or start a new run."
        )
