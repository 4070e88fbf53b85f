"""The one record of what happened in a game, simulated or real: a moment for each step, with its timings.

Timings say which roll a recorded win was, where that is not told.

If the row is hit with chance p, a win that comes n misses later has the weight (1 - p)**n. So a turn's first and
second rolls weigh 1 to 1 - p. A followed game stands at the earliest roll, and the others are kept beside it.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from dosrollos_sim.bots.lists import CARDS_HELD
from dosrollos_sim.game.cards import Card, effects_of, totals_of
from dosrollos_sim.game.steps import Step
from dosrollos_sim.kernel.choices import NO_OPTION
from dosrollos_sim.kernel.dice import lengthen_turn, rolls_left_in, seat_at
from dosrollos_sim.kernel.house import sole_leader
from dosrollos_sim.kernel.row import row_of, winning_throws
from dosrollos_sim.kernel.state import NOBODY, Game, Setup


class Timing(NamedTuple):
    weight: float
    later: int = 0  # rolls, than the game as it stands
    long_turn: int = 0  # see kernel/dice.py


Timings = tuple[Timing, ...]
KNOWN: Timings = (Timing(1.0),)


class Moment(NamedTuple):
    """Holds a step, with the game before it, and after it and the cards that it turned up."""

    step: Step
    before: Game
    after: Game
    option: int = NO_OPTION  # of a steal or an explosion
    timings: Timings = KNOWN  # of the latest roll
    ratings: Mapping[int, float] = {}  # by option, if a bot chose

    def matched(self, setup: Setup) -> list[Card]:
        """Returns the cards of the row whose number was rolled."""
        return [card for card in row_of(self.before, setup) if card and self.step.total in totals_of(card)]

    def sweeps(self, setup: Setup) -> bool:
        return any(effects_of(card, setup.rules).sweeps for card in self.matched(setup))

    def lost(self, setup: Setup, seat: int) -> list[Card]:
        """Returns the cards that the seat held before and holds no more, whatever took them."""
        before, after = (Counter(CARDS_HELD(game, setup, seat)) for game in (self.before, self.after))
        return list((before - after).elements())


def timed(game: Game, timing: Timing) -> Game:
    """Returns the game as it would stand with this timing."""
    game = game.copy()
    game.rolls, game.clear_at = game.rolls + timing.later, game.clear_at + timing.later
    game.long_turn = max(game.long_turn, timing.long_turn)
    return game


def hit_chance(game: Game, setup: Setup) -> float:
    return winning_throws(game, setup).bit_count() / 36


def last_roll(game: Game, setup: Setup) -> int:
    """Returns the roll at which the game ends, unless a score changes first."""
    rules = setup.rules
    if not rules.equal_turns or sole_leader(game, setup) == NOBODY:
        return rules.max_rolls
    return min(rules.max_rolls, game.rolls + rolls_left_in(game, setup.players * rules.rolls_per_turn))


def next_roll_of(seat: int, game: Game, setup: Setup, timings: Timings, only_next: bool) -> tuple[Game, Timings] | None:
    """Finds the rolls of the seat that could come next, after misses alone; None if the game would end first.

    Returns the game at the earliest of them, and the timings of all. `only_next` leaves out a turn's later rolls.
    """
    turn, miss = setup.rules.rolls_per_turn, max(1 / 36, 1 - hit_chance(game, setup))
    found: dict[int, list[tuple[float, Game]]] = {}  # by the rolls that are then left in the turn
    for timing in timings:
        before = timed(game, timing)
        turn_ends = before.rolls + rolls_left_in(before, turn)
        rolls = range(before.rolls + 1, min(turn_ends + setup.players * turn, last_roll(before, setup)) + 1)
        for roll in [roll for roll in rolls if seat_at(before, setup, roll) == seat][: 1 if only_next else None]:
            # A roll of a later turn also stands for the same roll of every round after it.
            rounds = 1 if roll <= turn_ends or only_next else 1 / (1 - miss ** (setup.players * turn))
            then = before.copy()
            then.rolls = roll
            lengthen_turn(then, setup, roll, 0)
            weight = timing.weight * miss ** (roll - before.rolls - 1) * rounds
            found.setdefault(rolls_left_in(then, turn), []).append((max(weight, 1e-300), then))
    if not found:
        return None
    cases = [(sum(w for w, _ in alike), min((one for _, one in alike), key=_rolls)) for alike in found.values()]
    first, whole = min((one for _, one in cases), key=_rolls), sum(weight for weight, _ in cases)
    return first, tuple(Timing(weight / whole, one.rolls - first.rolls, one.long_turn) for weight, one in cases)


def _rolls(game: Game) -> int:
    return game.rolls
