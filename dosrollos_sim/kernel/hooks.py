"""The functions that `jit.link` replaces when it builds a kernel. Here, each does what uncompiled code needs."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from dosrollos_sim.kernel.records import scratch_fields
from dosrollos_sim.kernel.state import Game, Setup


def ask(game: Game, setup: Setup, bot: int) -> int:
    """Has a bot run `choices.best_option`. Each back end has its own way to reach the bot."""
    raise NotImplementedError


def rate_steal(game: Game, setup: Setup, view: object, victim: int, card: int) -> float:
    """Calls the bot's `steal`."""
    raise NotImplementedError


def rate_explosion(game: Game, setup: Setup, view: object, victim: int) -> float:
    """Calls the bot's `explode`."""
    raise NotImplementedError


def has_house_rules() -> bool:
    """It is false in the build for games without them, from which the compiler then drops all that they need."""
    return True


def restore(game: Game, start: Game) -> None:
    """Copies all but the scratch fields. Compiled, it is a block copy."""
    scratch = {name: vars(game)[name] for name in scratch_fields(type(game)) if name in vars(game)}  # type: ignore[arg-type]
    vars(game).update(vars(start.copy()), **scratch)


def add(tally: np.ndarray, index: int, amount: int) -> None:
    """On a GPU, where threads share a tally, this is an atomic addition."""
    tally[index] += amount


def note(game: Game, setup: Setup, event: np.int64, first: int, second: int) -> None:
    """Tells a watcher of one of `events`. With no watcher, it compiles to nothing."""


def tally_watched(game: Game, setup: Setup, winner: int, tally: np.ndarray) -> None:
    """Lets a watcher add its counts at the end of a game."""


DONE = -1


def take_pick(game: Game, aside: Game, setup: Setup, option: int) -> int:
    """In the kernel that pauses, makes a pick and returns the next stage. A watcher's detour may put the game aside."""
    raise NotImplementedError


def take_result(game: Game, aside: Game, setup: Setup) -> int:
    """Is called there when a game is over. Returns DONE or, after a detour, the stage at which the real one goes on."""
    raise NotImplementedError


def luck_of(game: Game, setup: Setup, seat: int) -> int:
    """Returns the seat's luck so far, if that is measured."""
    return 0


def weigh_luck(game: Game, setup: Setup, won: int) -> None:
    """Tells of rolls that have all missed, but for a last one that matches the places `won`, if any. See luck/."""


def pool_luck(game: Game, keeper: Game, setup: Setup, seating: int, is_first: bool) -> None:
    """Adds a finished game's luck to that of its deal, which `keeper` holds."""


def tally_luck(keeper: Game, setup: Setup, winners: int, tally: np.ndarray, rows: np.ndarray, at: int) -> None:
    """Counts the luck of a finished deal."""


T = TypeVar("T")
OUT_OF_LINE = "out_of_line"


def out_of_line(function: Callable[..., T]) -> Callable[..., T]:
    """Marks a large function, which is then compiled once and not into each place that calls it."""
    setattr(function, OUT_OF_LINE, True)
    return function
