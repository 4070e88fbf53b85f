"""Users' code other than bots, such as a measure or a rulebook.

A run copies it, and knows it again, as it does a bot.
"""

from dataclasses import dataclass

from dosrollos_sim.bots.frozen import UNSEEN
from dosrollos_sim.jit.copies import Copy
from dosrollos_sim.jit.digests import Digest


@dataclass(frozen=True, eq=False)
class Program:
    label: str
    origin: str | None  # what to name to get it again; None if it has no file
    copy: Copy

    @property
    def digest(self) -> Digest:
        """That of a copy that is not whole is like no other."""
        return self.copy.digest or Digest(*[f"{UNSEEN}{self.copy.token}"] * 3)

    def __str__(self) -> str:
        return self.label
