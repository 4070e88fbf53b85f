"""Reads a position from TOML."""

import os
import tomllib
from typing import Any

from dosrollos_sim import options
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import make_card, split_card_text
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.deck_files import SHIPPED_DECKS, read_deck
from dosrollos_sim.game.position import FORMAT_VERSION, Position
from dosrollos_sim.game.spelling import read_symbols
from dosrollos_sim.game.toml_files import beside, read_toml

_KEYS = (
    "held",
    "row",
    "roller",
    "steals",
    "explosions",
    "roll",
    "round",
    "under",
    "last_robbed_by",
    "last_exploded_by",
)


def read_position(source: Position | str | os.PathLike) -> Position:
    """The position in a TOML file."""
    if isinstance(source, Position):
        return source
    path = options.path(source, "a position that is not a Position")
    stored = read_toml(path, "a position", FORMAT_VERSION)
    try:
        return _position(
            stored | {"deck": stored.get("deck") if "cards" in stored else beside(path, stored.get("deck"))}
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_position(toml: str) -> Position:
    """The reverse of `Position.to_toml`."""
    return _position({key: value for key, value in tomllib.loads(toml).items() if key != "format_version"})


def _position(stored: dict[str, Any]) -> Position:
    options.known_keys(stored, "key", (*_KEYS, "deck", "cards", "rules"))
    for key in ("held", "row"):
        if key not in stored:
            raise InputError(f"the key {key} is missing; `dosrollos advise --help` shows an example.")
    if "cards" in stored:
        parts = [split_card_text(card) for card in options.listed(stored.pop("cards"))]
        if any(points is None for _, points, _ in parts):
            raise InputError("each of cards needs its points, like '7:5 bolt'.")
        cards = tuple(make_card(number, points or 0, read_symbols(symbols)) for number, points, symbols in parts)
        name = str(stored["deck"] or "its own deck")
        stored["deck"] = Deck(cards, name, any(Deck(cards, name) == read_deck(shipped) for shipped in SHIPPED_DECKS))
    return Position(**stored)
