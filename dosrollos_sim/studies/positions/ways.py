"""The distinct ways to make all the actions that are due. No card turns up between them, so they are one choice."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dosrollos_sim.bots.finding import BotsLike
from dosrollos_sim.bots.lists import CARDS_HELD, UNDER
from dosrollos_sim.bots.roster import gather, shipped_bot
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import NEVER_STOP
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.positions import after, distinct_moves, is_over
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.position import Move, check_reachable
from dosrollos_sim.kernel.choices import NO_OPTION
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.reading import values
from dosrollos_sim.reading.position_files import Position
from dosrollos_sim.studies.positions.ranking import FEWEST_ROLLOUTS

MAX_WAYS = 4000
_USUAL_ROLLS, _USUAL_ACTIONS = 120, 12  # in a game
_ROLLS_A_CARD = 10  # a generous guess, for the rolls until the cards run out
PATIENCE = 4  # times the usual work


class Way(NamedTuple):
    moves: tuple[Move, ...]
    game: Game  # afterwards
    equivalents: tuple[tuple[Move, ...], ...] = ()  # other moves that come to the same


def _outcome(game: Game, setup: Setup, grudges: bool) -> object:
    """Games with the same outcome give everyone exactly the same chance.

    Even a held card's number counts, since an explosion can return it to the pile.
    """
    if is_over(game, setup):
        return winner_of(game, setup)
    cards = *(CARDS_HELD(game, setup, seat) for seat in range(setup.players)), UNDER(game, setup, 0)
    wrongs = *game.last_robbed_by, *game.last_exploded_by, *game.stolen_points, *game.exploded_points
    return (cards, wrongs) if grudges else cards


def ways_to_act(match: Match, game: Game) -> list[Way]:
    setup, ways = match.make_setup(), [Way((), game)]
    grudges = any(bot.remembers or bot.reads("last_robbed_by", "last_exploded_by", "position") for bot in match.bots)
    for _ in range(game.steals_left + game.explosions_left):
        distinct: dict[object, Way] = {}
        for moves, before, equivalents in ways:
            legal = distinct_moves(before, setup)
            steps: list[tuple[tuple[Move, ...], int]] = [((move,), option) for move, option in legal.items()]
            for step, option in steps or [((), NO_OPTION)]:
                way = Way(moves + step, after(before, setup, option), tuple(other + step for other in equivalents))
                first = distinct.setdefault(key := _outcome(way.game, setup, grudges), way)
                if first is not way and set(way.moves) != set(first.moves):
                    distinct[key] = first._replace(equivalents=(*first.equivalents, way.moves, *way.equivalents)[:50])
            if len(distinct) > MAX_WAYS:
                raise InputError(f"this position has over {MAX_WAYS:,} choices; make one steal yourself and ask again.")
        ways = list(distinct.values())
    return ways


def match_at(position: Position, bots: BotsLike, seed: object) -> tuple[Match, dict[str, Any]]:
    """Returns the match in which these bots play on from a position, and the settings that say so."""
    check_reachable(position)
    named, seed = gather(bots), values.seed_or_fresh(seed)
    match = make_match(fill_table(named, position.players), position.deck, position.rules, seed, "fixed")
    return match, {"position": position.to_toml(), "bots": named, "seed": seed}


def affordable(rollouts: int, match: Match) -> int:
    """Cuts a default number of rollouts where games are so long that it would take minutes."""
    return max(FEWEST_ROLLOUTS, min(rollouts, int(PATIENCE * rollouts / slowness(match))))


def slowness(match: Match) -> float:
    """Returns how many times the usual work it is to play one of the match's games on, judging by `expert`'s."""
    experts = make_match([shipped_bot("expert")] * match.players, match.deck, match.rules, 0, "fixed")
    cpu, start = backend_named("cpu"), match.start
    cpu.prepare([experts])
    rows = cpu.play(replace(experts, start=start), 0, FEWEST_ROLLOUTS, True, NEVER_STOP).rows
    rolls = rows[:, 1] - (start.rolls if start else 0)
    # Once the cards have run out, the kernel skips the rolls that are left.
    if not experts.make_setup().cards_under_act:
        rolls = np.where(rows[:, 0] == NOBODY, np.minimum(rolls, _ROLLS_A_CARD * len(match.deck)), rolls)
    return float(max(1, rolls.mean() / _USUAL_ROLLS, rows[:, 2:4].sum(axis=1).mean() / _USUAL_ACTIONS))
