"""The types of the arguments that the studies share. docs/library.md describes them."""

from collections.abc import Iterable
from typing import Any

from dosrollos_sim.bots.finding import BotLike, BotsLike
from dosrollos_sim.engine.backends import BackendName, LocalBackendName
from dosrollos_sim.engine.seating import SeatingName
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.position_files import PositionLike
from dosrollos_sim.reading.rule_text import RulesLike, TargetsLike
from dosrollos_sim.runs.session import Out

Count = float | str  # such as 1000, 1e6 or "2.5M"
Sizes = int | Iterable[int] | str  # of tables
Scheduler = Any  # an address, "local" or a distributed.Client

__all__ = [
    "BackendName",
    "BotLike",
    "BotsLike",
    "Count",
    "DeckLike",
    "LocalBackendName",
    "Out",
    "PositionLike",
    "RulesLike",
    "Scheduler",
    "SeatingName",
    "Sizes",
    "TargetsLike",
]
