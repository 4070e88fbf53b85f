"""What the kernel tells a watcher. With no watcher, `note` compiles to nothing."""

import numpy as np

from dosrollos_sim.kernel.state import Game, Setup

# numpy integers, because numba would compile a watcher once for each plain one.
(
    TURNED_UP,  # place, card
    ROLLED,  # the places whose number came up
    WON,  # place, card
    STOLE,  # victim, card
    STEAL_LAPSED,
    EXPLODED,  # victim
    EXPLOSION_LAPSED,
    SETTLED,  # all steps but the check for a winner are done
) = np.arange(8)


def note(game: Game, setup: Setup, event: np.int64, first: int, second: int) -> None:
    """Replaced at link time by a watcher's own."""
