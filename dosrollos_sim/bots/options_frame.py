"""Turns logged options into the columns that `decisions` exports and that a bot's `rate` is handed."""

import numpy as np
import pandas as pd

from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROW_SIZE
from dosrollos_sim.kernel.state import Setup
from dosrollos_sim.kernel.watchers.options_log import FIELDS, SEAT_FIELDS

_BLOCK = 512  # rows that fit a core's cache while they are turned into columns
_ACTIONS = pd.CategoricalDtype(["explode", "steal"])


def games_in(log: np.ndarray, games_per_deal: int) -> np.ndarray:
    """Returns the number of each row's game, from 0."""
    return log[:, 0].astype(np.int64) * games_per_deal + np.log2(np.maximum(log[:, 1], 1)).astype(np.int64)


def options_frame(
    log: np.ndarray, setup: Setup, deck: Deck, bots: object, wide: bool = False, **outcome: object
) -> pd.DataFrame:
    """`outcome` holds the further columns that are known only once the games are over.

    With `wide`, all numbers have 64 bits, so that a bot's arithmetic does not overflow.
    """
    with np.errstate(invalid="ignore"):  # a rating may be infinite, and empty seats hold anything
        numbers = np.empty(log.T.shape, np.int64 if wide else np.int32)
        for first in range(0, len(log), _BLOCK):
            numbers[:, first : first + _BLOCK] = log[first : first + _BLOCK].T
    logged, each = dict(zip(FIELDS, numbers, strict=False)), np.arange(len(log))
    by_seat = numbers[len(FIELDS) : -MAX_ROW_SIZE].reshape(MAX_PLAYERS, len(SEAT_FIELDS), len(log))
    names = [*Card._fields, *(f"has_{symbol.name}" for symbol in deck.own_symbols)]
    rows = [[*card, *(one in card.own_symbols for one in deck.own_symbols)] for card in (*deck.cards, Card(0, 0))]
    cards = np.array(rows, np.int64 if wide else np.int16).T  # the index -1 stands for no card

    def card_columns(indexes: np.ndarray, prefix: str) -> dict[str, np.ndarray]:
        return dict(zip((prefix + name for name in names), cards.take(indexes, axis=1), strict=True))

    columns = {
        "game": games_in(log, setup.games_per_deal) + 1,
        "choice": logged["choice"],
        "seat": logged["me"] + 1,
        "bot": bots,
        "action": pd.Categorical.from_codes(logged["stealing"], dtype=_ACTIONS),
        "victim": logged["victim"] + 1,
        **card_columns(logged["card"], ""),
        **outcome,
        "roll": logged["rolls"],
        **{name: logged[name] for name in ("rolls_left", "steals_left", "explosions_left", "pile")},
        "own_score": by_seat[logged["me"], 0, each],
        "victim_score": by_seat[logged["victim"], 0, each],
    }
    for n, name in enumerate(SEAT_FIELDS):
        columns |= {f"{name}_{seat + 1}": by_seat[seat, n] for seat in range(setup.players)}
    for place in range(setup.rules.row_size):
        columns |= card_columns(numbers[place - MAX_ROW_SIZE], f"row_{place + 1}_")
    columns |= {name: logged[name] for name in ("stolen_by_victim", "exploded_by_victim", "ally")}
    return pd.DataFrame(columns, copy=False)
