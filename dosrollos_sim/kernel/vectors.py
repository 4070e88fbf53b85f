"""Vectors: a float32 for each seat, which a processor adds, multiplies or divides in one instruction.

Uncompiled they are numpy arrays, and `jit.vectors` gives each function and operator its instruction. Both forms take
the same steps in the same order, so they agree to the last bit. A plain number stands for itself in every seat.
"""

from collections.abc import Sequence

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS

Vector = np.ndarray
Numbers = Vector | float

SEATS = np.arange(MAX_PLAYERS)
PARTNERS = [SEATS ^ distance for distance in (1, 2, 4)]  # three rounds of pairing bring all seats together


def vector_of(by_seat: Sequence[float]) -> Vector:
    """Reads a record's field."""
    return np.array(by_seat, np.float32)


def spread(number: Numbers) -> Vector:
    return np.full(MAX_PLAYERS, number, np.float32)


def seat_numbers() -> Vector:
    return SEATS.astype(np.float32)


def in_seat(vector: Vector, seat: int) -> float:
    return float(vector[seat])


def with_seat(vector: Vector, seat: int, number: float) -> Vector:
    return np.where(seat == SEATS, np.float32(number), vector)


def larger(a: Numbers, b: Numbers) -> Vector:
    return np.maximum(spread(a), spread(b))


def smaller(a: Numbers, b: Numbers) -> Vector:
    return np.minimum(spread(a), spread(b))


def at_least(a: Numbers, b: Numbers) -> Vector:
    """Returns 1 where it is so, and else 0."""
    return (spread(a) >= spread(b)).astype(np.float32)


def total(vector: Vector) -> Vector:
    """Returns the sum over the seats, in every seat."""
    for partner in PARTNERS:
        vector = vector + vector[partner]
    return vector


def top(vector: Vector) -> Vector:
    """Returns the largest, in every seat."""
    return spread(vector.max())


def add_whole(by_seat: list[int], vector: Vector) -> None:
    """Adds the whole part of each number, which must fit 32 bits, to a record's field."""
    by_seat[:] = (before + int(number) for before, number in zip(by_seat, vector.tolist(), strict=True))
