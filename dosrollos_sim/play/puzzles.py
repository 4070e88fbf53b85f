"""Finds positions to practise on: most where the obvious move is clearly wrong, and some where it is clearly right."""

import random
from functools import lru_cache
from typing import NamedTuple

from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.position import Move
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.studies.positions.coach import GLANCE, Coach, Verdict
from dosrollos_sim.studies.positions.table_talk import NO_ONE_REASON, Said, the_move, why
from dosrollos_sim.words import capitalised, one_game_in

SHARE_OF_TRAPS = 0.7
CLEAR = 0.005  # the least gap in the chance to win that makes a puzzle
_MOST_GAMES, _MOST_LOOKS, _MOST_ROLLS = 60, 40, 1000
_NAMES = ("North", "East", "South", "West", "Hill", "Lake", "Wood")


class Puzzle(NamedTuple):
    game: Game
    names: list[str]
    is_trap: bool
    verdict: Verdict  # of a wrong move: in a trap the best obvious one, and otherwise the best of the rest
    why: str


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
    is_trap = hint.best not in obvious
    wrong = next((move for move in hint.ranked if (move in obvious) == is_trap), None)
    if wants_trap not in (None, is_trap) or wrong is None or hint.ranked[wrong].behind.value < CLEAR:
        return None
    # Where several cards tie for the biggest, each must be wrong for it to be a trap.
    verdicts = [coach.compare(game, move, hint.best) for move in (obvious if is_trap else [wrong])]
    verdict, names = min(verdicts, key=lambda one: one.cost.low), list(_NAMES[: coach.match.players - 1])
    names.insert(game.me, "You")
    if verdict.cost.low <= CLEAR or (reason := why(coach, game, verdict.best, verdict.picked, names)) == NO_ONE_REASON:
        return None
    return Puzzle(game, names, is_trap, verdict, reason)


def judge(coach: Coach, puzzle: Puzzle, picked: Move) -> tuple[bool, Verdict, Said]:
    """Returns whether the move is right, its gap to the best move or the best move's lead, and what to say of it."""
    game, names, is_trap, shown, reason = puzzle
    best, obvious = shown.best, "taking the biggest card" if game.steals_left else "exploding the highest score"
    kind = f"It was a trap: {obvious} is worse." if is_trap else f"It was no trap: {obvious} is best."
    if picked == best:
        lead = f"That is about {one_game_in(shown.cost.value)} better than to {the_move(shown.picked, names)}."
        return True, shown, Said(f"You got it. {kind}", lead, reason)
    own = coach.compare(game, picked, best)
    if own.best == picked or own.cost.value <= CLEAR:
        margin = f"Your move is about as good as the best, to {the_move(best, names)}."
        return True, own._replace(best=best), Said("You got it.", margin)
    if not is_trap and picked in coach.obvious(game):
        kind = f"{capitalised(obvious)} is right, but there were several, and it matters which."
    elif is_trap and picked not in coach.obvious(game):
        kind = f"You were right that {obvious} is a trap, but another move is better still."
    margin = f"{capitalised(the_move(best, names))}: that is about {one_game_in(own.cost.value)} better than your move."
    return False, own, Said(f"You missed it. {kind}", margin, why(coach, game, best, picked, names))
