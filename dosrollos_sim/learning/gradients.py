"""The network on many states at once: its chances, the gradient of its loss, and Adam's step."""

from dataclasses import dataclass

import numpy as np

from dosrollos_sim.bots.weights import NETWORK

_BLOCK = 512  # states whose layers fit a core's cache


def first_weights(random: np.random.Generator) -> np.ndarray:
    weights = np.zeros(NETWORK.length, np.float32)
    for layer in (layers := NETWORK.layers(weights)):
        layer[1:] = random.normal(0, len(layer) ** -0.5, layer[1:].shape)
    layers[-1][0] = 6  # most games are won by somebody
    return weights


def _forward(layers: list[np.ndarray], states: np.ndarray) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Returns each layer's inputs, then the log of each seat's chance, as [seat, state], and of nobody's."""
    flowing = [states.reshape(-1, states.shape[2])]
    for layer in layers:
        values = flowing[-1] @ layer[1:]
        values += layer[0]
        flowing.append(values if layer is layers[-1] else np.maximum(values, 0, out=values))
    scores = flowing.pop().reshape(states.shape[:2]).T.copy()
    top = np.maximum(scores.max(axis=0), 0)
    total = top + np.log(np.exp(scores - top).sum(axis=0) + np.exp(-top))
    return flowing, scores - total, -total


def chances(weights: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Takes [state, seat, input], and returns each seat's chance to win."""
    layers = NETWORK.layers(weights)
    blocks = (states[at : at + _BLOCK] for at in range(0, len(states), _BLOCK))
    return np.concatenate([np.exp(_forward(layers, block)[1]).T for block in blocks])


def loss_and_gradient(weights: np.ndarray, states: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Returns the cross-entropy of the network's chances with the targets, summed over the states."""
    layers, gradient = NETWORK.layers(weights), np.empty_like(weights)
    flowing, logs, log_of_nobody = _forward(layers, states)
    wanted = targets.T
    loss = -float((wanted * logs).sum() + ((1 - wanted.sum(axis=0)) * log_of_nobody).sum())
    slopes = (np.exp(logs) - wanted).T.reshape(-1, 1)
    ones = np.ones(len(slopes), weights.dtype)
    for layer, own, values in reversed(list(zip(layers, NETWORK.layers(gradient), flowing, strict=True))):
        own[0], own[1:] = ones @ slopes, values.T @ slopes
        if layer is not layers[0]:
            slopes = slopes * layer[1:, 0] if layer is layers[-1] else slopes @ layer[1:].T
            slopes *= values > 0
    return loss, gradient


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
        self.weights = self.weights - scale * self.mean / (np.sqrt(self.square) + 1e-8)
