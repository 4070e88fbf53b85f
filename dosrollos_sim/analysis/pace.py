"""How long the parts of a game take at a real table."""

from typing import NamedTuple

from dosrollos_sim.errors import InputError
from dosrollos_sim.reading import values

DEFAULT_PACE = 8.0  # seconds for a roll, with taking any card that it wins


class Pace(NamedTuple):
    """Holds the seconds that each takes."""

    roll: float
    steal: float
    explosion: float
    clearing: float  # of the row, under clear_row_after

    @classmethod
    def of(cls, roll: float) -> "Pace":
        """Guesses the rest from a roll. A steal needs thought, and an explosion a shuffle too."""
        return cls(roll, 2 * roll, 4 * roll, 1.5 * roll)

    def seconds(self, *counts: float) -> float:
        """Takes the number of rolls, steals, explosions and clearings."""
        return sum(each * count for each, count in zip(self, counts, strict=True))

    def __str__(self) -> str:
        roll, steal, explosion, clearing = (f"{each:.{0 if each >= 10 else 1}f}".removesuffix(".0") for each in self)
        actions = f"{steal} for a steal, {explosion} for an explosion and {clearing} to clear the row"
        return f"{roll} seconds for a roll, {actions}"


def read_pace(pace: object) -> float:
    seconds = DEFAULT_PACE if pace is None else values.real_number(pace, "pace")
    if not 0 < seconds <= 3600:
        raise InputError(f"pace is the seconds that a roll takes, such as 8, not {seconds:g}.")
    return seconds
