"""Who sits where in each game of each deal."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, Literal, TypeVar, get_args

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.deals import DEAL_WORDS

# Raise this with any change to a schedule, and say in runs/releases.py how a stored run keeps its own.
SCHEDULE_VERSION = 2
SeatingName = Literal["balanced", "rotated", "fixed"]
SEATINGS = get_args(SeatingName)

Seating = tuple[int, ...]
B = TypeVar("B")  # a bot, or its number


@dataclass(frozen=True)
class LineUp(Generic[B]):
    """Says who plays. Two names at three seats have the `seats` A, B, A, and hold them `in_turn`: 1.5 each."""

    seats: tuple[B, ...]  # in the order given
    in_turn: tuple[B, ...] = ()  # the names that do not fill their seats evenly

    @classmethod
    def cycling(cls, names: Sequence[B], seats: int, take_turns: bool = True) -> "LineUp[B]":
        """Fills so many seats with the names, and gives every name an equal share."""
        in_order = tuple(names[seat % len(names)] for seat in range(seats))
        is_even = all(in_order.count(name) * len(names) == names.count(name) * seats for name in names)
        return cls(in_order, tuple(names) if take_turns and not is_even else ())

    @property
    def settled(self) -> list[B]:
        """Returns the bot in each seat that nobody takes turns at."""
        return [bot for bot in self.seats if bot not in self.in_turn]

    def share(self, bot: B) -> float:
        """Returns the mean number of seats that the bot holds."""
        if bot not in self.in_turn:
            return self.seats.count(bot)
        return (len(self.seats) - len(self.settled)) * self.in_turn.count(bot) / len(self.in_turn)

    def numbered(self) -> "LineUp[int]":
        """Numbers the bots from 0, in the order of their first seats."""
        number = list(dict.fromkeys(self.seats)).index
        return LineUp(tuple(map(number, self.seats)), tuple(map(number, self.in_turn)))


@lru_cache(maxsize=64)
def schedule(line_up: LineUp[int], seating: str) -> np.ndarray:
    """Returns one cycle of deals, as [deal, game, seat] -> bot.

    Balanced, a bot has each seat as often as any other seat within a deal, and every distinct seating
    comes equally often within the cycle. Rotated, the table only turns, so neighbours stay neighbours.
    """
    if seating == "fixed":
        return np.array([[line_up.seats]])
    if seating == "rotated":
        return _rotated(line_up)
    if not line_up.in_turn:
        return _balanced([line_up.seats])
    # Each name is seated as if it were another bot, so that one that is given twice gets two shares.
    bot_of_name = [*line_up.settled, *line_up.in_turn]
    settled, names = range(len(line_up.settled)), range(len(line_up.settled), len(bot_of_name))
    each, extra = divmod(len(line_up.seats) - len(settled), len(names))
    tables = [(*settled, *tuple(names) * each, *lucky) for lucky in itertools.combinations(names, extra)]
    return np.array(bot_of_name)[_balanced(tables)]


def _rotated(line_up: LineUp[int]) -> np.ndarray:
    """Names that take turns each begin the order in one deal."""
    names, players = line_up.in_turn, len(line_up.seats)
    orders = [LineUp.cycling(names[n:] + names[:n], players).seats for n in range(len(names))] or [line_up.seats]
    deals = [[order[-step:] + order[:-step] for step in range(players)] for order in orders]
    return np.array(deals if names else [list(dict.fromkeys(deals[0]))])


def _balanced(tables: Sequence[Seating]) -> np.ndarray:
    shares = Counter(itertools.chain(*tables))
    if len(set(shares.values())) == 1:
        # Equal shares: bots trade places, which takes fewer games a deal and pairs them more tightly.
        def moved(order: Seating, step: int) -> Seating:
            return tuple((bot + step) % len(shares) for bot in order)

        steps = len(shares)
    else:

        def moved(order: Seating, step: int) -> Seating:
            return order[-step:] + order[:-step]

        steps = len(tables[0])
    orders = dict.fromkeys(order for table in tables for order in itertools.permutations(table))
    deals = [[moved(order, step) for step in range(steps)] for order in orders]
    # A seating that turns into itself would count double, unless every seating starts a deal of its own.
    if all(len(set(deal)) == steps for deal in deals):
        firsts: dict[Seating, list[Seating]] = {}
        for deal in deals:
            firsts.setdefault(min(deal), deal)
        deals = list(firsts.values())
    return np.array(deals)


@lru_cache(maxsize=64)
def cycle(line_up: LineUp[int], seating: str) -> np.ndarray:
    """Returns the schedule as the kernel reads it; see `DEAL_WORDS`."""
    bots = schedule(line_up, seating).astype(np.uint64)
    games, players = (np.arange(n, dtype=np.uint64) for n in bots.shape[1:])
    words = np.zeros((len(bots), DEAL_WORDS), np.uint64)
    words[:, : len(games)] = (bots << 4 * players).sum(axis=2)
    words[:, MAX_PLAYERS : MAX_PLAYERS + len(players)] = (np.uint64(1) << 8 * bots + games[:, np.newaxis]).sum(axis=1)
    return words.ravel().view(np.int64)
