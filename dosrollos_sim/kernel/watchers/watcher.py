"""What a watcher declares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from dosrollos_sim.kernel import counts, hooks
from dosrollos_sim.kernel.state import Game


@dataclass(frozen=True, eq=False)
class Watcher:
    """Follows games from inside the kernel, which is built anew for each watcher. flow.py is an example."""

    name: str
    record: type[Game] = Game  # a subclass holds what it remembers during a game
    note: Callable[..., None] = hooks.note
    tally: Callable[..., None] = hooks.tally_watched
    sizes: dict[str, int] = field(default_factory=dict)  # of its own counts
    log_width: int = 0  # of the rows that it writes to `setup.log`, if any
    wants_ratings: bool = False  # if so, its record has the field `ratings`, and the bots fill it
    shares_openings: bool = True  # false if it logs, or keeps what it needs in scratch fields; see forks.py
    checked: bool = False  # whether to check every index, for tests
    row_width: int = counts.ROW_WIDTH
    luck: dict[Any, Any] = field(default_factory=dict)  # the hooks that measure it, if any; see luck/watching.py

    @property
    def all_sizes(self) -> dict[str, int]:
        return counts.SIZES | self.sizes

    @property
    def swaps(self) -> dict[Any, Any]:
        return {hooks.note: self.note, hooks.tally_watched: self.tally} | self.luck


UNWATCHED = Watcher("game")
