"""A watcher's rows of numbers. They go to memory that the back end provides, and that grows if it was too small."""

import ctypes

import numpy as np

from dosrollos_sim.kernel.state import Setup


def floats_at(address: int, length: int) -> np.ndarray:
    return np.ctypeslib.as_array((ctypes.c_double * length).from_address(address))


def new_rows(setup: Setup, rows: int, width: int) -> int:
    """Returns the address of room for some more. Once the log is full, they are counted and written over the first."""
    first = setup.logged if setup.logged + rows <= setup.log_room else 0
    setup.logged += rows
    return setup.log + 8 * first * width


def write_at(floats: np.ndarray, first: int, numbers: tuple[float, ...]) -> None:
    floats[first : first + len(numbers)] = numbers
