"""A Monte Carlo strategy simulator for the dice-and-card game Dos Rollos.

    >>> result = dosrollos_sim.simulate(bots=["greedy", "leader-hunter"], games=1e6)
    >>> result.win_rates

The names in `__all__` are the public interface; docs/library.md describes them. Submodules are not.
"""

import importlib
from typing import TYPE_CHECKING, Any

from dosrollos_sim.version import VERSION as __version__

# Imported on first use, so that `--help` does not wait for numpy and pandas.
if TYPE_CHECKING:
    from dosrollos_sim.bots.bot import Bot
    from dosrollos_sim.bots.finding import load_bot
    from dosrollos_sim.errors import BotError, DosRollosError, InputError
    from dosrollos_sim.game.cards import Card
    from dosrollos_sim.game.deck import Deck
    from dosrollos_sim.game.deck_files import read_deck
    from dosrollos_sim.game.position import Position
    from dosrollos_sim.game.position_files import read_position
    from dosrollos_sim.studies.advice import advise
    from dosrollos_sim.studies.balance import balance
    from dosrollos_sim.studies.experiment import experiment
    from dosrollos_sim.studies.inspection import ask, compare
    from dosrollos_sim.studies.regret import regret
    from dosrollos_sim.studies.reopening import load, resume
    from dosrollos_sim.studies.replay import Replay, replay
    from dosrollos_sim.studies.result import Result
    from dosrollos_sim.studies.robustness import robustness
    from dosrollos_sim.studies.simulation import simulate
    from dosrollos_sim.studies.study import Study
    from dosrollos_sim.studies.tournament import tournament
    from dosrollos_sim.studies.tuning import tune

_HOMES = {
    "Bot": "bots.bot",
    "BotError": "errors",
    "Card": "game.cards",
    "Deck": "game.deck",
    "DosRollosError": "errors",
    "InputError": "errors",
    "Position": "game.position",
    "Replay": "studies.replay",
    "Result": "studies.result",
    "Study": "studies.study",
    "advise": "studies.advice",
    "ask": "studies.inspection",
    "balance": "studies.balance",
    "compare": "studies.inspection",
    "experiment": "studies.experiment",
    "load": "studies.reopening",
    "load_bot": "bots.finding",
    "read_deck": "game.deck_files",
    "read_position": "game.position_files",
    "regret": "studies.regret",
    "replay": "studies.replay",
    "resume": "studies.reopening",
    "robustness": "studies.robustness",
    "simulate": "studies.simulation",
    "tournament": "studies.tournament",
    "tune": "studies.tuning",
}
__all__ = [*_HOMES, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
