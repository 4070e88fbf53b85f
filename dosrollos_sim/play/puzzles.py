"""Finds positions to practise on: most where the obvious move is clearly wrong, and some where it is clearly right."""

import random
from functools import lru_cache
from typing import NamedTuple

from dosrollos_sim.bots.finding import gather
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.errors import InputError
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.studies.positions.coach import GLANCE, Coach, Verdict

SHARE_OF_TRAPS = 0.7
CLEAR = 0.005  # the least gap in the chance to win that makes a puzzle
_MOST_GAMES, _MOST_LOOKS, _MOST_ROLLS = 40, 25, 1000
_NAMES = ("North", "East", "South", "West", "Hill", "Lake", "Wood")


class Puzzle(NamedTuple):
    game: Game
    names: list[str]
    is_trap: bool
    verdict: Verdict  # of a wrong move, which in a trap is the obvious one


@lru_cache(maxsize=16)
def find_puzzle(coach: Coach, number: int) -> Puzzle:
    """Where a search finds none of the kind that is due, one of the other kind will do."""
    game, luck = coach.match, random.Random(hashed("puzzle", number))
    rules = game.rules._replace(max_rolls=min(game.rules.max_rolls, _MOST_ROLLS))
    tracer = Tracer(make_match(gather(["greedy"] * game.players), game.deck, rules, number, "fixed"), compiled=False)
    wants_trap, spare, looks = luck.random() < SHARE_OF_TRAPS, None, 0
    for n in range(_MOST_GAMES):
        choices = [
            choice.before
            for choice in tracer.play(n).choices
            if len(coach.moves(choice.before)) > 2 or not choice.before.steals_left
        ]
        for position in luck.sample(choices, min(2, len(choices))):
            found, looks = _puzzle_in(coach, position, wants_trap if spare else None), looks + 1
            if found and found.is_trap == wants_trap:
                return found
            spare = spare or found
        if looks >= _MOST_LOOKS:
            break
    if spare is None:
        raise InputError("no position came up in which one move is clearly best; try another number of players.")
    return spare


def _puzzle_in(coach: Coach, position: Game, wants_trap: bool | None) -> Puzzle | None:
    game = position.copy()
    game.throws, game.matching = 0, [0] * len(game.matching)  # the dice that were still in hand are not to be used
    hint, obvious = coach.hint(game, GLANCE), coach.obvious(game)
    if hint.rival is None or hint.wins:
        return None
    is_trap = hint.ranked[obvious].behind.value > CLEAR
    if wants_trap not in (None, is_trap) or (not is_trap and hint.best != obvious):
        return None
    verdict = coach.compare(game, obvious if is_trap else hint.rival, hint.best)
    names = list(_NAMES[: coach.match.players - 1])
    names.insert(game.me, "You")
    return Puzzle(game, names, is_trap, verdict) if verdict.cost.low > CLEAR else None
