"""Writes down a state's inputs."""

import numpy as np

from dosrollos_sim.bots.weights import NETWORK_2
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.vectors import in_seat
from dosrollos_sim.learning.network_2.features import inputs

_INPUTS = NETWORK_2.sizes[0]


def write_inputs(game: Game, setup: Setup, rows: np.ndarray, width: int) -> None:
    by_input = inputs(game, setup, -1)
    for n in range(_INPUTS):
        for seat in range(wide(setup.players)):
            rows[seat * width + n] = in_seat(by_input[n], seat)
