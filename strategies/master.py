"""Plays by a value network that was trained on many decks, table sizes and rules."""

from pathlib import Path

from dosrollos_sim.bots.weights import read_weights
from dosrollos_sim.learning.network_1.policy import explode, prepare, steal

VERSION = 1

__all__ = ["explode", "prepare", "steal"]

# Trained by `python -m dosrollos_sim.learning.master`. A solve's folder is this bot with other weights.
PARAMS, _ = read_weights(Path(__file__).with_name("master.json"))
