"""A small neural network's forward pass. `compile.forward_pass` compiles it to vector instructions.

Both forms add the same float32 products in the same order, so they agree to the last bit on any machine.
"""

import itertools
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Network:
    """It has layers of these sizes, from inputs to one output, with ReLU between.

    All but the last are multiples of 8.
    """

    sizes: tuple[int, ...]

    @property
    def length(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(self.sizes))

    def layers(self, weights: np.ndarray) -> list[np.ndarray]:
        """Views of the flat weights. A layer has a row of biases, then a row for each input."""
        shapes = [(inputs + 1, outputs) for inputs, outputs in itertools.pairwise(self.sizes)]
        parts = np.split(weights, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def __call__(self, weights: np.ndarray, inputs: tuple[float, ...]) -> float:
        values = np.array(inputs, np.float32)
        for depth, layer in enumerate(self.layers(weights)):
            factors = np.concatenate([np.ones(1, np.float32), np.maximum(values, 0) if depth else values])
            products = factors[:, np.newaxis] * layer
            # Two sums, so that a processor need not wait for each addition. Unlike `sum`, `cumsum` adds in order.
            values = np.cumsum(products[::2], axis=0)[-1] + np.cumsum(products[1::2], axis=0)[-1]
        return float(values[0])
