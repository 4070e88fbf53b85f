"""What a kernel is compiled for. Matches that agree in it share one, whatever their decks, rules and seats."""

from typing import NamedTuple, Self

from dosrollos_sim.engine.match import Match
from dosrollos_sim.kernel.house import needs_house_build
from dosrollos_sim.kernel.records import capacity_in_words
from dosrollos_sim.kernel.watchers.watcher import Watcher


class Build(NamedTuple):
    watcher: Watcher
    house: bool
    capacity: int

    @classmethod
    def of(cls, match: Match) -> Self:
        return cls(match.watcher, needs_house_build(match.deck, match.rules), match.capacity)

    @property
    def name(self) -> str:
        """It tells builds apart, also when a watcher has been sent to another process."""
        return f"the {self.watcher.name}{' with house rules' if self.house else ''}{capacity_in_words(self.capacity)}"
