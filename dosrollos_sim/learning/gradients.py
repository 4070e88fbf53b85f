"""The network on many states at once: its chances, the gradient of its loss, and Adam's step."""

from dataclasses import dataclass

import numpy as np

from dosrollos_sim.bots.network import POOLING, Network, PooledNetwork
from dosrollos_sim.bots.weights import network_of

_BLOCK = 512  # states whose layers fit a core's cache


def first_weights(network: Network, random: np.random.Generator) -> np.ndarray:
    weights = np.zeros(network.length, np.float32)
    for layer in (layers := network.layers(weights)):
        layer[1:] = random.normal(0, len(layer) ** -0.5, layer[1:].shape)
    layers[-1][0] = 6  # most games are won by somebody
    return weights


def _over_seats(values: np.ndarray, states: int) -> np.ndarray:
    return np.einsum("ijk->ik", values.reshape(states, -1, values.shape[1])) * np.float32(POOLING)


def _add_to_each_seat(values: np.ndarray, by_state: np.ndarray) -> None:
    by_seat = values.reshape(len(by_state), -1, values.shape[1])
    by_seat += by_state[:, np.newaxis]


def _forward(layers: list[np.ndarray], states: np.ndarray) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Returns each layer's inputs, then the log of each seat's chance, as [seat, state], and of nobody's.

    A layer's last rows are for a seat's own inputs. Any between those and the biases are for the seats' sum.
    """
    flowing = [states.reshape(-1, states.shape[2])]
    for layer in layers:
        own = flowing[-1].shape[1]
        values = flowing[-1] @ layer[-own:]
        if len(pooled := layer[1:-own]):
            _add_to_each_seat(values, _over_seats(flowing[-1], len(states)) @ pooled + layer[0])
        else:
            values += layer[0]
        flowing.append(values if layer is layers[-1] else np.maximum(values, 0, out=values))
    scores = flowing.pop().reshape(states.shape[:2]).T.copy()
    top = np.maximum(scores.max(axis=0), 0)
    total = top + np.log(np.exp(scores - top).sum(axis=0) + np.exp(-top))
    return flowing, scores - total, -total


def chances(weights: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Takes [state, seat, input], and returns each seat's chance to win."""
    layers = network_of(weights).layers(weights)
    blocks = (states[at : at + _BLOCK] for at in range(0, len(states), _BLOCK))
    return np.concatenate([np.exp(_forward(layers, block)[1]).T for block in blocks])


def loss_and_gradient(weights: np.ndarray, states: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Returns the cross-entropy of the network's chances with the targets, summed over the states."""
    network, gradient = network_of(weights), np.empty_like(weights)
    layers = network.layers(weights)
    flowing, logs, log_of_nobody = _forward(layers, states)
    wanted = targets.T
    loss = -float((wanted * logs).sum() + ((1 - wanted.sum(axis=0)) * log_of_nobody).sum())
    slopes = (np.exp(logs) - wanted).T.reshape(-1, 1)
    ones = np.ones(len(slopes), weights.dtype)
    for layer, its_gradient, values in reversed(list(zip(layers, network.layers(gradient), flowing, strict=True))):
        own, later = values.shape[1], slopes
        its_gradient[0], its_gradient[-own:] = ones @ slopes, values.T @ slopes
        if layer is not layers[0]:
            slopes = slopes * layer[1:, 0] if layer is layers[-1] else slopes @ layer[-own:].T
            if len(pooled := layer[1:-own]):
                by_state = _over_seats(later, len(states))
                its_gradient[1:-own] = _over_seats(values, len(states)).T @ by_state / np.float32(POOLING)
                _add_to_each_seat(slopes, by_state @ pooled.T)
            slopes *= values > 0
    return loss, gradient


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """Brings all its singular values near 1, by the Newton-Schulz steps of Muon (Keller Jordan and others, 2024)."""
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    for _ in range(5):
        square = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * square @ square - 4.775 * square)
    return matrix


@dataclass
class Adam:
    weights: np.ndarray
    mean: np.ndarray
    square: np.ndarray
    steps: int = 0

    def step(self, gradient: np.ndarray, rate: float) -> None:
        """Makes new arrays, as other threads may still be playing by the old weights."""
        self.steps += 1
        gradient = gradient + np.float32(1e-15)  # a dead unit's moments would fade into slow, subnormal numbers
        self.mean = 0.9 * self.mean + 0.1 * gradient
        self.square = 0.999 * self.square + 0.001 * gradient * gradient
        scale = rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        change, network = scale * self.mean / (np.sqrt(self.square) + 1e-8), network_of(self.weights)
        if isinstance(network, PooledNetwork):  # its inputs are much alike, and this learns their small differences
            for layer, mean in zip(network.layers(change)[:-1], network.layers(self.mean), strict=False):
                layer[:] = _orthogonal(mean) * (0.2 * rate * len(layer) ** 0.5)
        self.weights = self.weights - change
