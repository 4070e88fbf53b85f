"""The functions that `jit.link` replaces when it builds a kernel. Here, each does what uncompiled code needs."""

from collections.abc import Callable

import numpy as np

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
    """Compiled, this is a block copy that skips the scratch fields."""
    vars(game).update(vars(start.copy()))


def add(tally: np.ndarray, index: int, amount: int) -> None:
    """On a GPU, where threads share a tally, this is an atomic addition."""
    tally[index] += amount


def note(game: Game, setup: Setup, event: np.int64, first: int, second: int) -> None:
    """Tells a watcher of one of `events`. With no watcher, it compiles to nothing."""


def tally_watched(game: Game, setup: Setup, winner: int, tally: np.ndarray) -> None:
    """Lets a watcher add its counts at the end of a game."""


OUT_OF_LINE = "out_of_line"


def out_of_line(function: Callable[..., None]) -> Callable[..., None]:
    """Marks a large function, which is then compiled once and not into each place that calls it."""
    setattr(function, OUT_OF_LINE, True)
    return function
