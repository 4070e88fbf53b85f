"""Writes down a state's inputs."""

import numpy as np

from dosrollos_sim.bots.table import table_of
from dosrollos_sim.bots.tuples import for_each_seat
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers.logs import write_at
from dosrollos_sim.learning.network_1.features import inputs, scene_of, standings_of
from dosrollos_sim.learning.network_1.seats import EMPTY, read_seats


def write_inputs(game: Game, setup: Setup, rows: np.ndarray, width: int) -> None:
    table = table_of(game, setup)
    scene, seats = scene_of(table), for_each_seat(EMPTY)
    pile = read_seats(table, seats)
    standings = standings_of(scene, seats, for_each_seat(0.0))
    for seat in range(table.players):
        write_at(rows, seat * width, inputs(scene, seats, pile, standings, seat, False))
