"""A game as people record it: who plays, and each step that changed the table."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules

Setting = Literal["holds", "rolls", "to steal", "to explode"]  # these set the table of a game that is joined midway
SETTING = get_args(Setting)
# "misses" passes over all rolls up to a given one, and "one miss" over the next of a seat.
# "now holds" gives a seat a card from the pile in the middle of a game, as one that was overlooked.
Kind = Literal[Setting, "up", "wins", "steals", "explodes", "misses", "one miss", "clears", "has won", "now holds"]


TITLED = "# title: "  # begins the comment that names a game


class Step(NamedTuple):
    """Seats count from 0."""

    kind: Kind
    seat: int = 0
    card: Card | None = None
    victim: int = 0
    total: int = 0  # of the dice that win
    roll: int | None = None  # which of the game's rolls wins, gave the action, or is the last to miss, if that is known
    seconds: int | None = None  # since the game started
    line: int = 0  # of its file
    entry: str = ""  # its lasting id at the table


@dataclass(frozen=True)
class GameRecord:
    names: tuple[str, ...]
    bots: tuple[str, ...]  # by seat: a shipped bot's name, or nothing for a person
    deck: Deck
    rules: Rules
    started: datetime | None = None
    seed: int | None = None  # of the dice and the cards, if the program threw and dealt them
    steps: tuple[Step, ...] = ()
    comments: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return next((line.removeprefix(TITLED) for line in self.comments if line.startswith(TITLED)), "")

    def with_steps(self, *steps: Step) -> "GameRecord":
        return replace(self, steps=steps)
