"""How the arguments of a run are stored, and how they are checked against today's bots and decks."""

import logging
import os
import platform
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np

from dosrollos_sim.bots import weights
from dosrollos_sim.bots.bot import Bot
from dosrollos_sim.bots.finding import stored_bot
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.parameters import comparable
from dosrollos_sim.bots.programs import Program
from dosrollos_sim.errors import InputError, option
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import DEFAULTS, Rules, spell_value
from dosrollos_sim.reading.deck_files import DeckRecord, read_deck
from dosrollos_sim.reading.text_files import file_and_sheet
from dosrollos_sim.runs import releases
from dosrollos_sim.runs.formats import HASHING_VERSION, BotRecord, ProgramRecord, Versions, jsonable, typed

log = logging.getLogger("dosrollos_sim")

_PYTHON = "-".join([platform.python_implementation(), *platform.python_version_tuple()[:2]])


def _opened(value: Any) -> Any:
    """Returns a collection as a dict or a list, and anything else as it is."""
    if isinstance(value, Rules):
        return value._asdict()
    if isinstance(value, dict):
        return {str(key): item for key, item in value.items()}
    return list(value) if isinstance(value, tuple | range | np.ndarray) else value


def _params_of(bot: FrozenBot) -> dict[str, bool | int | float | str]:
    return {key: comparable(param) for key, param in bot.params.items()}


def _record_of(bot: FrozenBot) -> BotRecord:
    code = bot.digest.of_source, bot.digest.of_bytecode, _PYTHON, bot.version, HASHING_VERSION
    sides = list(map(_record_of, bot.joined)) if bot.joined else None
    changes = {key: value for key, value in bot.params.items() if key in bot.changes or key in bot.given}
    return BotRecord(bot.label, bot.origin, _params_of(bot), jsonable(changes), *code, sides)


def encode(value: Any) -> Any:
    """Returns settings as JSON's own values."""
    value = _opened(value)
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, FrozenBot):
        value = _record_of(value)
    elif isinstance(value, Program):
        value = ProgramRecord(value.label, value.origin, value.digest.of_source, value.digest.of_bytecode, _PYTHON)
    return jsonable(DeckRecord.of(value) if isinstance(value, Deck) else value)


def _is_bot(value: object) -> bool:
    return isinstance(value, dict) and ("code_hash" in value or "source_hash" in value)


def _is_program(value: object) -> bool:
    return isinstance(value, dict) and "of_source" in value


def _is_deck(value: object) -> bool:
    return isinstance(value, dict) and ("stand_in" in value or "cards" in value)


def decode(value: Any, folder: Path | None, versions: Versions) -> Any:
    """Returns stored settings as arguments. Bots and decks are read anew, so that a change shows."""
    if _is_bot(value):
        return _reload(typed(value, BotRecord), folder)
    if _is_program(value):
        return _name_to_load(typed(value, ProgramRecord), folder)
    if _is_deck(value):
        deck = typed(value, DeckRecord).as_deck()
        has_file = deck.source and os.path.isabs(deck.source) and os.path.isfile(file_and_sheet(deck.source)[0])
        return read_deck(deck.source) if has_file and not releases.keeps_its_cards(versions) else deck
    if isinstance(value, dict):
        return {key: decode(item, folder, versions) for key, item in value.items()}
    return [decode(item, folder, versions) for item in value] if isinstance(value, list) else value


def _places(origin: str, folder: Path | None) -> Iterator[Path]:
    """Yields where a bot's file was, then where it would be if a folder that holds both it and the run was moved."""
    parts = (PurePosixPath if origin.startswith("/") else PureWindowsPath)(origin).parts
    yield Path(origin)
    if folder:
        for above in folder.resolve().parents:
            yield from (above.joinpath(*parts[start:]) for start in range(1, len(parts)))


def _reload(stored: BotRecord, folder: Path | None) -> Bot:
    if stored.sides:
        return _reload(stored.sides[0], folder) + _reload(stored.sides[-1], folder)
    if stored.origin is None:
        raise InputError(f"bot {stored.bot} has no file; in Python, pass the run's bots again as bots=[...].")
    if not {"/", "\\"} & set(stored.origin):
        return stored_bot(stored.origin).with_params(**stored.changes)
    found = []
    for path in _places(stored.origin, folder):
        if os.path.isfile(path) or os.path.isfile(path / weights.FILE):
            found.append(stored_bot(str(path)).with_params(**stored.changes))
            if not _bot_changed(stored, FrozenBot.of(found[-1])):
                return found[-1]
    if not found:
        raise InputError(
            f"bot {stored.bot} is no longer at {stored.origin}; put it back, "
            f"or name the run's bots again with {option('bots')}."
        )
    return found[0]  # which the check of the settings then refuses by name


def _name_to_load(stored: ProgramRecord, folder: Path | None) -> str:
    """The study loads it by that name, and the check of the settings then refuses it if it has changed."""
    if stored.origin is None:
        raise InputError(f"{stored.program} has no file, so this run cannot be played again; run it anew.")
    file, ending, function = stored.origin.rpartition(".py")
    if not ending:
        return stored.origin
    for path in _places(file + ending, folder):
        if os.path.isfile(path):
            return f"{path}{function}"
    raise InputError(f"{stored.program} is no longer at {file + ending}; put it back.")


def _program_changed(then: ProgramRecord, now: Program) -> bool:
    if then.python == _PYTHON:
        return then.of_bytecode != now.digest.of_bytecode
    return then.of_source != now.digest.of_source


def _bot_changed(then: BotRecord, now: FrozenBot) -> bool:
    # Bytecode is blind to comments but differs between Pythons; source text is the reverse.
    return then.params != _params_of(now) or not releases.same_code(then, now, by_source=then.python != _PYTHON)


def _change(then: object, now: object, what: str) -> str | None:
    if _is_bot(then) and isinstance(now, FrozenBot):
        old = typed(then, BotRecord)
        return _renamed("bot", old.bot, now.label) if _bot_changed(old, now) else None
    if _is_program(then) and isinstance(now, Program):
        earlier = typed(then, ProgramRecord)
        return _renamed("the code of", earlier.program, now.label) if _program_changed(earlier, now) else None
    if _is_deck(then) and isinstance(now, Deck):
        before = typed(then, DeckRecord).as_deck()
        return _renamed("deck", before.name, now.name) if before != now else None
    are_rules, now = isinstance(now, Rules), _opened(now)
    if isinstance(then, dict) and isinstance(now, dict):
        if are_rules:  # a run from before a rule existed played by its default
            then = encode(DEFAULTS) | then
        pairs = [(then.get(key), now.get(key), f"rule {key}" if are_rules else key) for key in then | now]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = [(old, new, what) for old, new in zip(then, now, strict=True)]
        if what == "bots" and all(map(_is_bot, then)):
            return next(filter(None, (_change(*pair) for pair in pairs)), None) or _change_of_rows(then, now)
    elif then == (now := encode(now)):
        return None
    elif any(isinstance(one, list | dict | None) for one in (then, now)):
        return f"{what} has changed"
    else:
        return f"{what} has changed from {spell_value(then)} to {spell_value(now)}"
    return next(filter(None, (_change(*pair) for pair in pairs)), None)


def _change_of_rows(then: list[Any], now: list[FrozenBot]) -> str | None:
    """The same code may be one entrant or two, and that decides who sits where."""
    before, after = [bot["bot"] for bot in then], [bot.label for bot in now]
    if list(map(before.index, before)) == list(map(after.index, after)):
        return None
    return "which of the bots are one and the same object has changed"


def _renamed(what: str, then: str, now: str) -> str:
    return f"{what} {then} has changed" if then == now else f"{what} {then} has changed to {now}"


def check_same(then: object, now: object, what: str = "") -> None:
    """Refuses by name the first setting that differs. Only `then` is encoded."""
    if change := _change(then, now, what):
        raise InputError(
            f"{change} since this run, so its results would not be the same; restore it, or start a new run."
        )
