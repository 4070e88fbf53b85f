"""Logs each seat's chance to win by the network, among a game's events."""

import hashlib
import math

import numpy as np

from dosrollos_sim.bots.weights import NETWORK_2
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.state import NOBODY, Setup
from dosrollos_sim.kernel.vectors import in_seat
from dosrollos_sim.kernel.watchers.event_log import (
    CHANCE_UNIT,
    CHANCES,
    LENGTH,
    NONE,
    SCORES,
    LoggedGame,
    event_log,
    log_event,
)
from dosrollos_sim.kernel.watchers.watcher import Watcher, half_words_at
from dosrollos_sim.learning.network_2.features import inputs


def event_log_with_chances(weights: np.ndarray) -> Watcher:
    """The weights are compiled in, so the build is named after them."""

    @out_of_line
    def log_chances(game: LoggedGame, setup: Setup) -> None:
        row = half_words_at(log_event(game, setup, CHANCES, NONE, NONE, NONE, 0), LENGTH)
        players, winner = wide(setup.players), winner_of(game, setup)
        if winner != NOBODY or game.rolls >= setup.rules.max_rolls:
            for seat in range(players):
                row[SCORES + seat] = CHANCE_UNIT if seat == winner else 0
            return
        scores, total = NETWORK_2(weights, inputs(game, setup, -1), players), 1.0
        for seat in range(players):
            total += math.exp(min(500.0, in_seat(scores, seat)))
        for seat in range(players):
            row[SCORES + seat] = int(CHANCE_UNIT * math.exp(min(500.0, in_seat(scores, seat))) / total)

    network = hashlib.sha256(weights.tobytes()).hexdigest()[:12]
    return event_log(f"game that logs its events, with the chances of network {network}", log_chances)
