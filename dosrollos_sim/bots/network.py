"""A small neural network's forward pass. `compile.forward_pass` compiles it to vector instructions.

Both forms add the same float32 products in the same order, so they agree to the last bit on any machine.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS

POOLING = 0.25  # scales a sum over the seats


@dataclass(frozen=True)
class Network:
    """It has layers of these sizes, from inputs to one output, with ReLU between.

    All but the last are multiples of 16.
    """

    sizes: tuple[int, ...]

    @property
    def shapes(self) -> list[tuple[int, int]]:
        return [(inputs + 1, outputs) for inputs, outputs in itertools.pairwise(self.sizes)]

    @property
    def length(self) -> int:
        return sum(rows * columns for rows, columns in self.shapes)

    def layers(self, weights: np.ndarray) -> list[np.ndarray]:
        """Views of the flat weights. A layer has a row of biases, then a row for each input."""
        ends = itertools.accumulate(rows * columns for rows, columns in self.shapes)
        return [
            weights[end - math.prod(shape) : end].reshape(shape) for end, shape in zip(ends, self.shapes, strict=True)
        ]

    def __call__(self, weights: np.ndarray, inputs: tuple[float, ...]) -> float:
        values = np.array(inputs, np.float32)
        for depth, layer in enumerate(self.layers(weights)):
            factors = np.concatenate([np.ones(1, np.float32), np.maximum(values, 0) if depth else values])
            products = factors[:, np.newaxis] * layer
            # Two sums, so that a processor need not wait for each addition. Unlike `sum`, `cumsum` adds in order.
            values = np.cumsum(products[::2], axis=0)[-1] + np.cumsum(products[1::2], axis=0)[-1]
        return float(values[0])


@dataclass(frozen=True)
class PooledNetwork(Network):
    """It scores all seats at once, by two hidden layers. The second also sees the sum of the first over the seats."""

    @property
    def shapes(self) -> list[tuple[int, int]]:
        inputs, first, second, outputs = self.sizes
        return [(1 + inputs, first), (1 + 2 * first, second), (1 + second, outputs)]

    def __call__(self, weights: np.ndarray, inputs: tuple[np.ndarray, ...], players: int) -> np.ndarray:  # type: ignore[override]
        """Takes a vector for each input, and returns one of scores."""
        (first, second, last), scores = self.layers(weights), np.zeros(MAX_PLAYERS, np.float32)
        hidden = np.maximum(_added_in_order(first[0], np.array(inputs).T[:players], first[1:]), 0)
        pooled, own = np.split(second[1:], 2)
        shared = _added_in_order(second[0], np.cumsum(hidden, axis=0)[-1:] * np.float32(POOLING), pooled)
        products = np.maximum(_added_in_order(shared[0], hidden, own), 0) * last[1:, 0]
        while products.shape[1] > 1:
            products = np.add(*np.split(products, 2, axis=1))
        scores[:players] = products[:, 0] + last[0]
        return scores


def _added_in_order(start: np.ndarray, factors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    products = factors[:, :, np.newaxis] * rows
    products[:, 0] += start
    return np.cumsum(products, axis=1)[:, -1]
