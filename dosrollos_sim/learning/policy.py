"""Users' copies of `strategies/master.py` import these names from here."""

from dosrollos_sim.learning.network_1.policy import explode, prepare, steal

__all__ = ["explode", "prepare", "steal"]
