"""Plays by a value network that reads what cards do, so it also plays editions well."""

from pathlib import Path

from dosrollos_sim.bots.weights import read_weights
from dosrollos_sim.learning.network_2.policy import explode, steal

VERSION = 1

__all__ = ["explode", "steal"]

# Trained by `python -m dosrollos_sim.learning.champion`. A solve's folder is this bot with other weights.
PARAMS, _ = read_weights(Path(__file__).with_name("champion.json"))
