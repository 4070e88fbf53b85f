"""A Monte Carlo strategy simulator for the dice-and-card game Dos Rollos.

    >>> result = dosrollos_sim.simulate(bots=["greedy", "leader-hunter"], games=1e6)
    >>> result.win_rates

The names in __init__.pyi are the public interface; docs/library.md describes them. Submodules are not.
"""

import lazy_loader

# Each is imported on first use, so that `--help` does not wait for numpy and pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
