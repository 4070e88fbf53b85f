"""The mean of a user's own numbers, one for each game, kept as whole numbers so that tallies still add exactly.

A number is cut into digits of 24 bits, from 2**96 down to 2**-120, and each digit has a sum of its own. So a mean does
not depend on how the games were cut into chunks, and a checkpoint stores it like any count.
"""

import math

import numpy as np

from dosrollos_sim.analysis.measures import Context, Measure, Method, Needs, ratio
from dosrollos_sim.engine.tally import Tally

_DIGITS = 2.0 ** np.arange(96, -121, -24)
LARGEST = 2.0**120
_COUNTED, _NOT_ZERO, _POSITIVE = range(3)  # two counts of games, then the digits above 0, then those below
_NEGATIVE = _POSITIVE + len(_DIGITS)
SIZE = _NEGATIVE + len(_DIGITS)


def counts_of(numbers: np.ndarray) -> np.ndarray:
    """A NaN does not count."""
    numbers = numbers[~np.isnan(numbers)]
    sums = [len(numbers), np.count_nonzero(numbers)]
    for rest in (numbers[numbers > 0], -numbers[numbers < 0]):
        for digit in _DIGITS:
            whole, rest = np.divmod(rest, digit)
            sums.append(whole.astype(np.int64).sum())
    return np.array(sums, np.int64)


def counted(tally: Tally, count: str) -> int:
    return int(tally[count][_COUNTED])


def own_measure(name: str, count: str) -> Measure:
    """`count` names its part of a tally."""

    def sums(tally: Tally) -> tuple[float, float]:
        above, below = tally[count][_POSITIVE:_NEGATIVE], tally[count][_NEGATIVE:]
        return math.fsum((above - below) * _DIGITS), math.fsum((above + below) * _DIGITS)

    def mean(tally: Tally, context: Context) -> float:
        return ratio(sums(tally)[0], counted(tally, count))

    def step(tally: Tally, context: Context) -> float:
        """What was never seen is taken to be a deal of numbers like the others that are not 0, or else of ones."""
        usual = sums(tally)[1] / tally[count][_NOT_ZERO] if tally[count][_NOT_ZERO] else 1.0
        return usual * ratio(tally.games / tally.deals, counted(tally, count))

    method = Method(Needs.OWN_FUNCTIONS, mean, step)
    return Measure(name=name, title=name, meaning="A measure of your own.", unit="number", trifle=0, method=method)
