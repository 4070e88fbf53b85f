"""The file of a learned bot: plain JSON, so that a bot from someone else runs no code of theirs."""

import json
from collections.abc import Sized
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from dosrollos_sim.bots.bot import TrainedFor
from dosrollos_sim.bots.network import Network, PooledNetwork
from dosrollos_sim.errors import InputError
from dosrollos_sim.reading.deck_files import SHIPPED_DECKS, DeckRecord
from dosrollos_sim.reading.rule_text import read_rules
from dosrollos_sim.reading.text_files import parse_json, read_bytes

FILE = "weights.json"
NETWORK_1, NETWORK_2 = Network((48, 32, 16, 1)), PooledNetwork((72, 48, 32, 1))
# A file's format version stands for these sizes, and for the inputs in that network's folder of learning/.
NETWORKS = {1: NETWORK_1, 2: NETWORK_2}
_VERSIONS_BY_LENGTH = {network.length: version for version, network in NETWORKS.items()}


def version_of(weights: Sized) -> int | None:
    return _VERSIONS_BY_LENGTH.get(len(weights))


def network_of(weights: Sized) -> Network:
    return NETWORKS[_VERSIONS_BY_LENGTH[len(weights)]]


class _Version(msgspec.Struct):
    format_version: int


class _Game(msgspec.Struct):
    deck: DeckRecord
    rules: dict[str, Any]
    players: int


class _Weights(_Version):
    trained_for: _Game | None  # None: for any game
    reply: bool  # whether it was trained among other bots rather than copies of itself
    weights: list[float]


def weights_json(weights: np.ndarray, reply: bool, trained_for: TrainedFor | None) -> bytes:
    game = trained_for and _Game(DeckRecord.of(trained_for.deck), trained_for.rules._asdict(), trained_for.players)
    if game and game.deck.source not in SHIPPED_DECKS:
        game.deck.source = None  # the file is for sharing, and a path would tell of its owner
    shortest = [float(str(weight)) for weight in weights.astype(np.float32)]
    # Unlike msgspec's own, this JSON can hold a file's name that is not valid text.
    fields = msgspec.to_builtins(_Weights(_VERSIONS_BY_LENGTH[len(weights)], game, reply, shortest))
    return json.dumps(fields, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def read_weights(path: Path) -> tuple[dict[str, Any], TrainedFor | None]:
    """Returns the parameters of a bot that plays by these weights, and what they were trained for."""
    data = parse_json(read_bytes(path, "a bot's weights"))
    try:
        if msgspec.convert(data, _Version).format_version > max(NETWORKS):
            raise InputError(f"{path} was written by a later dosrollos-sim; upgrade to read it.")
        stored = msgspec.convert(data, _Weights)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{path} is damaged ({error}); restore it from a copy, or solve again.") from None
    length = NETWORKS[max(1, stored.format_version)].length
    if len(stored.weights) != length or not np.abs(stored.weights).max() < 1e6:
        raise InputError(f"{path} is damaged (it needs {length:,} weights); restore it, or solve again.")
    game = stored.trained_for
    conditions = TrainedFor(game.deck.as_deck(), read_rules(game.rules), game.players) if game else None
    return {"weights": np.array(stored.weights, np.float32), "reply": stored.reply}, conditions
