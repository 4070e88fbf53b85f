"""Turns a chunk's log of events into the columns that `events` exports and that a user's measure is handed."""

from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.game.cards import SYMBOLS, Card
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.watchers import event_log
from dosrollos_sim.kernel.watchers.event_log import CHANCE_UNIT, DEAL, DEAL_MASK, FIELDS, KIND, KINDS, NONE, NTH, SCORES

_EVENTS = pd.CategoricalDtype(list(KINDS))
_BLOCK = 4096  # rows that fit a core's cache while they are turned into columns


def events_frame(match: Match, first_deal: int, chunk: Chunk, names: pd.Index, wide: bool = False) -> pd.DataFrame:
    """`names` are the bots'. With `wide`, all numbers have 64 bits, so that a user's arithmetic does not overflow."""
    small, medium, large = (np.int64,) * 3 if wide else (np.int8, np.int16, np.int32)
    scores = {f"score_{seat + 1}": SCORES + seat for seat in range(match.players)}
    kinds: dict[str, type] = dict.fromkeys(("seat", "die_1", "die_2", "victim", "receiver"), small)
    kinds |= {"kind": np.int8, "card": np.intp} | dict.fromkeys(("roll", "amount", *scores), large)
    places = {name: place for place, name in enumerate(FIELDS)} | scores
    rows = chunk.log.view(np.int32)
    games, order = _in_order(rows, first_deal, match)
    chances: dict[str, np.ndarray] = {}
    if (rows[:, KIND] == event_log.CHANCES).any():
        is_judged = rows[:, KIND].take(order) == event_log.CHANCES
        judged, rows_for_each = rows.take(order[is_judged], axis=0), np.diff(np.flatnonzero(is_judged), prepend=-1) - 1
        for seat in range(match.players):
            shares = (judged[:, SCORES + seat] / CHANCE_UNIT).astype(float if wide else np.float32)
            chances[f"chance_{seat + 1}"] = np.repeat(shares, rows_for_each)
        games, order = games[~is_judged], order[~is_judged]
    logged: dict[str, np.ndarray] = {name: np.empty(len(order), kind) for name, kind in kinds.items()}
    for first in range(0, len(order), _BLOCK):
        block = rows.take(order[first : first + _BLOCK], axis=0)
        for name, column in logged.items():
            column[first : first + _BLOCK] = block[:, places[name]]
    _check_against_the_tally(logged["kind"], Tally.of(chunk.counts))

    numbers = first_deal * match.games_per_deal + np.arange(len(chunk.rows))
    counter = np.int64 if wide or numbers[-1] >= 2**31 - 1 else np.int32
    events_in = np.bincount(games, minlength=len(numbers))
    cycle = match.schedule.reshape(-1, match.players)
    bots = pd.Categorical(names, names.unique())  # a bot may sit alone among its own kind
    seated = bots.codes[cycle[numbers % len(cycle)]].ravel()

    def for_each_event(by_game: np.ndarray, kind: type) -> np.ndarray:
        return np.repeat(by_game.astype(kind), events_in)

    def seats(from_0: np.ndarray, none: int = NONE) -> pd.arrays.IntegerArray:
        return pd.arrays.IntegerArray(from_0 + 1, from_0 == none)

    card = _card_columns(match, logged["card"], medium, large)
    is_about_points = (logged["kind"] == event_log.EXPLODE) | (logged["kind"] == event_log.POINTS)
    np.copyto(card["points"], logged["amount"], where=is_about_points)
    columns: dict[str, Any] = {
        "game": for_each_event(numbers + 1, counter),
        "deal": for_each_event(numbers // match.games_per_deal + 1, counter),
        "roll": logged["roll"],
        "seat": logged["seat"] + 1,
        "bot": pd.Categorical.from_codes(
            seated.take(games * match.players + logged["seat"]), dtype=bots.dtype, validate=False
        ),
        "event": pd.Categorical.from_codes(logged["kind"], dtype=_EVENTS, validate=False),
        "die_1": logged["die_1"],
        "die_2": logged["die_2"],
        **card,
        "victim": seats(logged["victim"]),
        "receiver": seats(logged["receiver"]),
        "extra_rolls": np.where(logged["kind"] == event_log.EXTRA_ROLLS, logged["amount"], 0).astype(medium),
        **{name: logged[name] for name in scores},
        **chances,
        "winner_seat": seats(for_each_event(chunk.rows[:, 0], small), NOBODY),
    }
    return pd.DataFrame(columns, copy=False)


def _in_order(rows: np.ndarray, first_deal: int, match: Match) -> tuple[np.ndarray, np.ndarray]:
    """Games are played side by side. Returns each event's game, from the chunk's first, and its row in the log."""
    deals = (rows[:, DEAL] - (first_deal & DEAL_MASK)) & DEAL_MASK
    games = deals * match.games_per_deal + rows[:, NTH]
    order = np.argsort(games.astype(np.min_scalar_type(games.max())), kind="stable")  # a narrow type sorts faster
    return games.take(order), order


def _card_columns(match: Match, indexes: np.ndarray, medium: type, large: type) -> dict[str, np.ndarray]:
    cards = [*match.deck.cards, Card(0, 0)]  # the last stands for NONE
    fields: dict[str, np.ndarray] = {
        "number": np.array([card.number for card in cards], medium),
        "points": np.array([card.points for card in cards], large),
        **{symbol: np.array([getattr(card, symbol) for card in cards], bool) for symbol in SYMBOLS},
        **{f"has_{one.name}": np.array([one in card.own_symbols for card in cards]) for one in match.deck.own_symbols},
    }
    return {name: field.take(indexes) for name, field in fields.items()}


def _check_against_the_tally(kinds: np.ndarray, tally: Tally) -> None:
    for kind, name in ((event_log.STEAL, "steals"), (event_log.EXPLODE, "explosions")):
        if np.count_nonzero(kinds == kind) != tally.total(name):
            raise AssertionError(f"the events do not have as many {name} as the tally of their games")
