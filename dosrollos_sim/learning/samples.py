"""The states that training learns from. A watcher in the kernel logs them, through the inputs that the bot uses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.network import Network
from dosrollos_sim.bots.weights import NETWORK_1, NETWORK_2, network_of
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.luck.ledger import FINE_UNIT, LuckyGame, luck_in
from dosrollos_sim.kernel.luck.rolls import with_luck
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, is_action_due
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher, floats_at, new_rows
from dosrollos_sim.learning.gradients import chances
from dosrollos_sim.learning.network_1 import features as features_1
from dosrollos_sim.learning.network_2 import features as features_2

_DEAL, _LUCK = -2, -1  # a log has a row for each seat: its inputs, then these


class Samples(NamedTuple):
    inputs: np.ndarray  # [state, seat, input]
    targets: np.ndarray  # [state, seat]: chances to win, which leave the rest to nobody


@dataclass(frozen=True)
class Sampler:
    """Makes the samples for one version of the network."""

    network: Network
    write_inputs: Callable[[Game, Setup, np.ndarray, int], None]
    learner: int  # the input that marks the seat of a reply
    trace: float  # the λ of TD(λ)
    cancels_luck: bool

    @cached_property
    def watcher(self) -> Watcher:
        write_inputs, width = self.write_inputs, self.network.sizes[0] + 2

        @out_of_line
        def log_state(game: LuckyGame, setup: Setup) -> None:
            players = wide(setup.players)
            rows = floats_at(new_rows(setup, players, width), players * width)
            write_inputs(game, setup, rows, width)
            for seat in range(players):
                rows[(seat + 1) * width + _DEAL] = game.deal
                rows[(seat + 1) * width + _LUCK] = game.luck[seat] * players / FINE_UNIT

        def note(game: LuckyGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
            # Where the rules refill late, a bot judges a row that still has its gaps, so those states count too.
            acted = (event == events.STOLE or event == events.EXPLODED) and not is_action_due(game)
            if (event == events.SETTLED or (acted and game.gaps != 0)) and winner_of(game, setup) == NOBODY:
                log_state(game, setup)

        name = f"game for training on {self.network.sizes[0]} inputs"
        return with_luck(Watcher(name, note=note, log_width=width, shares_openings=False))

    def inputs_of(self, game: Game, setup: Setup) -> np.ndarray:
        """Works out the inputs as [seat, input], uncompiled."""
        rows = np.zeros((setup.players, self.network.sizes[0]), np.float32)
        self.write_inputs(game, setup, rows.reshape(-1), rows.shape[1])
        return rows

    def samples(self, chunk: Chunk, first: int, players: int, learner: int | None, weights: np.ndarray) -> Samples:
        """Takes a chunk with one game to a deal. A state's target is its TD(λ) return, less the luck on the way."""
        log = chunk.log.reshape(-1, players, self.watcher.log_width)
        states = log[:, :, :_DEAL].astype(np.float32)
        if learner is not None:
            states[:, learner, self.learner] = 1
        games = log[:, 0, _DEAL].astype(np.int64) - first
        luck = log[:, :, _LUCK].astype(np.float32) if self.cancels_luck else np.zeros(log.shape[:2], np.float32)
        values, order = chances(weights, states), np.argsort(games, kind="stable")
        lengths = np.bincount(games, minlength=len(chunk.rows))
        ends, targets = lengths.cumsum(), np.empty_like(values)
        playing: np.ndarray = np.arange(len(lengths))
        ahead = (chunk.rows[:, :1] == np.arange(players)).astype(np.float32)
        if self.cancels_luck:
            ahead -= luck_in(chunk.rows)[:, :players].astype(np.float32)
        for back in range(1, lengths.max() + 1):  # all games step back from their ends together
            going = lengths[playing] >= back
            playing, ahead = playing[going], ahead[going]
            at = order[ends[playing] - back]
            targets[at] = ahead + luck[at]
            ahead = self.trace * ahead + (1 - self.trace) * (values[at] - luck[at])
        return Samples(states, targets)


_SAMPLERS = (
    Sampler(NETWORK_1, features_1.write_inputs, features_1.LEARNER, trace=0.5, cancels_luck=False),
    Sampler(NETWORK_2, features_2.write_inputs, features_2.LEARNER, trace=0.5, cancels_luck=True),
)


def sampler_for(weights: np.ndarray) -> Sampler:
    return next(sampler for sampler in _SAMPLERS if sampler.network == network_of(weights))
