"""The states that training learns from. A watcher in the kernel logs them, through the inputs that the bot uses."""

from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.table import table_of
from dosrollos_sim.bots.tuples import for_each_seat
from dosrollos_sim.bots.weights import NETWORK
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.logs import floats_at, new_rows, write_at
from dosrollos_sim.kernel.watchers.watcher import Watcher
from dosrollos_sim.learning.gradients import chances
from dosrollos_sim.learning.network_1.features import inputs, scene_of, standings_of
from dosrollos_sim.learning.network_1.seats import EMPTY, read_seats

INPUTS = NETWORK.sizes[0]
LEARNER = 17  # the input that marks the seat of a reply
_WIDTH = INPUTS + 1  # a row for each seat: its inputs, then the deal


def state_inputs(game: Game, setup: Setup, rows: np.ndarray) -> None:
    table = table_of(game, setup)
    scene, seats = scene_of(table), for_each_seat(EMPTY)
    pile = read_seats(table, seats)
    standings = standings_of(scene, seats, for_each_seat(0.0))
    for seat in range(table.players):
        write_at(rows, seat * _WIDTH, (*inputs(scene, seats, pile, standings, seat, False), 1.0 * game.deal))


@out_of_line
def _log_state(game: Game, setup: Setup) -> None:
    if winner_of(game, setup) == NOBODY:
        state_inputs(game, setup, floats_at(new_rows(setup, wide(setup.players), _WIDTH), wide(setup.players) * _WIDTH))


def _note(game: Game, setup: Setup, event: np.int64, first: int, second: int) -> None:
    # Where the rules refill late, a bot judges a row that still has its gaps, so those states count too.
    acted = (event == events.STOLE or event == events.EXPLODED) and not game.steals_left | game.explosions_left
    if event == events.SETTLED or (acted and game.gaps != 0):
        _log_state(game, setup)


SAMPLES = Watcher("game for training", note=_note, log_width=_WIDTH, shares_openings=False)


def inputs_of(game: Game, setup: Setup) -> np.ndarray:
    """Works out the inputs as [seat, input], uncompiled."""
    rows = np.zeros(setup.players * _WIDTH)
    state_inputs(game, setup, rows)
    return rows.reshape(-1, _WIDTH)[:, :INPUTS].astype(np.float32)


class Samples(NamedTuple):
    inputs: np.ndarray  # [state, seat, input]
    targets: np.ndarray  # [state, seat]: chances to win, which leave the rest to nobody


def samples_from(
    chunk: Chunk, first: int, players: int, learner: int | None, weights: np.ndarray, trace: float
) -> Samples:
    """Takes a chunk with one game to a deal. A state's target is its TD(λ) return, with `trace` as λ."""
    log = chunk.log.reshape(-1, players, _WIDTH)
    states = log[:, :, :INPUTS].astype(np.float32)
    if learner is not None:
        states[:, learner, LEARNER] = 1
    games = log[:, 0, INPUTS].astype(np.int64) - first
    values, order = chances(weights, states), np.argsort(games, kind="stable")
    lengths = np.bincount(games, minlength=len(chunk.rows))
    ends, targets = lengths.cumsum(), np.empty_like(values)
    playing: np.ndarray = np.arange(len(lengths))
    ahead = (chunk.rows[:, :1] == np.arange(players)).astype(np.float32)
    for back in range(1, lengths.max() + 1):  # all games step back from their ends together
        going = lengths[playing] >= back
        playing, ahead = playing[going], ahead[going]
        at = order[ends[playing] - back]
        targets[at] = ahead
        ahead = trace * ahead + (1 - trace) * values[at]
    return Samples(states, targets)
