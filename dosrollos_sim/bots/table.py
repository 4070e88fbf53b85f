"""The table as a bot sees it: all that is public, and no way back to the game."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dosrollos_sim.bots import lists
from dosrollos_sim.bots.tuples import AsNamed, Replacer
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.state import Game, Setup, Totals
from dosrollos_sim.kernel.streams import random_for_bot


class Table(NamedTuple):
    """Holds what a bot is given. Seats count from 0, and docs/bots.md describes each field."""

    me: int
    players: int
    score: np.ndarray
    protected: np.ndarray
    biggest: np.ndarray
    held: Sequence[Sequence[Card]]
    row: Sequence[Card]
    pile: Sequence[Card]
    under: Sequence[Card]
    deck: Sequence[Card]
    totals: Totals
    rules: Rules
    rolls: int
    rolls_left: int
    steals_left: int
    explosions_left: int
    last_robbed_by: np.ndarray
    last_exploded_by: np.ndarray
    params: Any
    prepared: Any
    stealing: bool
    choice_random: float
    option_random: float


_as_totals, _as_rules = AsNamed(Totals), AsNamed(Rules)
with_params, with_prepared, _with_option_random = Replacer("params"), Replacer("prepared"), Replacer("option_random")


def table_of(game: Game, setup: Setup) -> Table:
    """Returns what every bot would see. Compiled, a bot pays only for the fields that it reads."""
    per_turn, stealing = setup.rules.rolls_per_turn, game.steals_left > 0
    return Table(
        me=wide(game.me) & 7,
        players=wide(setup.players),
        score=lists.read_only(game.score[: setup.players]),
        protected=lists.PROTECTED(game, setup, 0),
        biggest=lists.BIGGEST(game, setup, 0),
        held=lists.HELD(game, setup, 0),
        row=lists.ROW(game, setup, 0),
        pile=lists.PILE(game, setup, 0),
        under=lists.UNDER(game, setup, 0),
        deck=lists.DECK(game, setup, 0),
        totals=_as_totals(setup.totals),
        rules=_as_rules(setup.rules),
        rolls=game.rolls,
        rolls_left=per_turn - 1 - (game.rolls + per_turn - 1) % per_turn,
        steals_left=wide(game.steals_left) - stealing,
        explosions_left=wide(game.explosions_left) - (not stealing),
        last_robbed_by=lists.ROBBERS(game, setup, 0),
        last_exploded_by=lists.EXPLODERS(game, setup, 0),
        params=None,
        prepared=None,
        stealing=stealing,
        choice_random=random_for_bot(game, 0),
        option_random=0.0,
    )


def for_option(table: Table, game: Game, option: int) -> Table:
    return _with_option_random(table, random_for_bot(game, option + 1))
