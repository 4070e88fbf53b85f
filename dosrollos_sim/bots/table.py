"""The table as a bot sees it: all that is public, and no way back to the game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dosrollos_sim.bots import lists
from dosrollos_sim.bots.tuples import AsNamed, Replacer
from dosrollos_sim.game.cards import Card, Effects, effects_of
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.dice import rolls_left_in
from dosrollos_sim.kernel.state import Game, Setup, Totals
from dosrollos_sim.kernel.streams import random_for_bot

if TYPE_CHECKING:
    from dosrollos_sim.reading.position_files import Position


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
    stolen: np.ndarray
    exploded: np.ndarray
    allies: np.ndarray

    def effects(self, card: Card) -> Effects:
        """Returns what a card does, by all its symbols."""
        return effects_of(card, self.rules)

    def position(self) -> "Position":
        """Returns the table as a `Position`. A bot that calls this plays as Python."""
        raise TypeError("this copy of the table has no position; ask the table that the bot was handed")


@dataclass(frozen=True)
class OnTheGame:
    """Lets a shipped bot call `function(game, setup, *arguments)`, which is compiled as the kernel is.

    That function must read only what is public. As an object, this is not copied along with the bot.
    """

    function: Callable[..., float]

    def __call__(self, table: Any, arguments: tuple[object, ...]) -> float:
        if not hasattr(table, "kernels_records"):
            raise TypeError("this copy of the table has no game behind it; pass on the table that the bot was handed")
        return self.function(*table.kernels_records(), *arguments)


_as_totals, _as_rules = AsNamed(Totals), AsNamed(Rules)
with_params, with_prepared, _with_option_random = Replacer("params"), Replacer("prepared"), Replacer("option_random")


def _me(game: Game, setup: Setup) -> int:
    return wide(game.me) & 7


def _rolls_left(game: Game, setup: Setup) -> int:
    return rolls_left_in(game, setup.rules.rolls_per_turn)


def _stealing(game: Game, setup: Setup) -> bool:
    return game.steals_left > 0


def _steals_left(game: Game, setup: Setup) -> int:
    return wide(game.steals_left) - _stealing(game, setup)


def _explosions_left(game: Game, setup: Setup) -> int:
    return wide(game.explosions_left) - (not _stealing(game, setup))


def table_of(game: Game, setup: Setup) -> Table:
    """Returns what every bot would see. Compiled, a bot pays only for the fields that it reads."""
    return Table(
        me=_me(game, setup),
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
        rolls_left=_rolls_left(game, setup),
        steals_left=_steals_left(game, setup),
        explosions_left=_explosions_left(game, setup),
        last_robbed_by=lists.ROBBERS(game, setup, 0),
        last_exploded_by=lists.EXPLODERS(game, setup, 0),
        params=None,
        prepared=None,
        stealing=_stealing(game, setup),
        choice_random=random_for_bot(game, 0),
        option_random=0.0,
        stolen=lists.STOLEN(game, setup, 0),
        exploded=lists.EXPLODED(game, setup, 0),
        allies=lists.ALLIES(game, setup, 0),
    )


# For Python, which reads a field only when a bot asks for it. One that is left out here costs a whole `table_of`.
READERS: dict[str, Callable[[Game, Setup], object]] = {
    **{read.__name__[1:]: read for read in (_me, _rolls_left, _stealing, _steals_left, _explosions_left)},
    **{one.name: partial(one, seat=0) for one in lists.LISTINGS if one.name in Table._fields},
    "rolls": lambda game, setup: game.rolls,
    "choice_random": lambda game, setup: random_for_bot(game, 0),
}


def for_option(table: Table, game: Game, option: int) -> Table:
    return _with_option_random(table, random_for_bot(game, option + 1))
