"""The luck of a stretch of rolls: those from one change of the table up to the next.

Give every outcome of a roll a worth to each seat, fixed before the roll. Luck is the worth of what was rolled, less
the mean over all 36 throws, so its mean is 0 whatever the rules do next. A miss is worth 0 here, and a win is worth
the guessed chances after it, less their mean over the rollers and the row's numbers. Whole rounds of misses then
cancel, and a stretch needs only who had more than their share of its rolls.
"""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel import hooks
from dosrollos_sim.kernel.bits import count, either, only_lowest, scale, times, wide
from dosrollos_sim.kernel.deals import all_games
from dosrollos_sim.kernel.dice import seat_at
from dosrollos_sim.kernel.hooks import has_house_rules
from dosrollos_sim.kernel.house import most_places
from dosrollos_sim.kernel.luck import guess, ledger
from dosrollos_sim.kernel.luck.guess import aim_by, as_a_victim, of_the_victim, part_of, strength_with
from dosrollos_sim.kernel.luck.ledger import FINE_UNIT, LuckyGame
from dosrollos_sim.kernel.row import filled_places, outcome_of, winning_throws
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.vectors import (
    Vector,
    add_whole,
    larger,
    seat_numbers,
    smaller,
    spread,
    top,
    total,
    vector_of,
    with_seat,
)
from dosrollos_sim.kernel.watchers.watcher import Watcher

_TOTALS = 11


def weigh_luck(game: LuckyGame, setup: Setup, won: int) -> None:
    """Fills `hooks.weigh_luck`. Until the games of a deal part, each bot has every seat's luck, which adds up to 0."""
    since, game.weighed_rolls = game.weighed_rolls, game.rolls
    if (setup.games_per_deal == 1 or game.sharers != all_games(setup)) and not game.is_common:
        rolls = _rolls_by_seat(game, setup, game.rolls) - _rolls_by_seat(game, setup, since)
        add_whole(game.luck, _luck(game, setup, won, rolls) * (spread(FINE_UNIT) / setup.players))


def _rolls_by_seat(game: Game, setup: Setup, rolls: int) -> Vector:
    """Returns each seat's part of the first so many rolls, less whole rounds. See dice.py for extra rolls."""
    turn, behind = setup.rules.rolls_per_turn, 0
    if has_house_rules():
        rolls -= wide(game.extra_rolls)
        behind = max(0, wide(game.long_turn) - 1 - rolls)
    in_round = scale(times(rolls + behind, setup.round_step), wide(setup.players) * turn)
    by_seat = smaller(larger(in_round - seat_numbers() * turn, 0), turn)
    return by_seat - with_seat(spread(0), seat_at(game, setup, 1), behind) if has_house_rules() else by_seat


def _prize(game: Game, setup: Setup, places: int) -> int:
    prize = whole_row = 0
    for place in range(most_places()):
        prize += either(places >> place & 1, setup.prize[game.row[place]], 0)
        whole_row += either(filled_places(game, setup) >> place & 1, setup.prize[game.row[place]], 0)
    return either(part_of(prize, guess.SWEEPS), whole_row, prize)


class _Stakes(NamedTuple):
    """Holds, by seat, what can be won and lost on the table as it stands. Losses are in strength, and negative."""

    needed: Vector  # points
    strength: Vector
    stolen: Vector  # the points that a steal brings
    robbed: Vector  # the loss by being robbed,
    exploded: Vector  # and by being exploded
    thief: guess.Aim
    bomber: guess.Aim


def _stakes(game: Game, setup: Setup) -> _Stakes:
    score = vector_of(game.score)
    needed = setup.rules.target - score
    strength, loot = strength_with(setup, needed), guess.loot_of(game, setup)
    robbed = strength_with(setup, needed + loot) - strength
    exploded = strength_with(setup, setup.rules.target) - strength
    # Thieves like big cards, and bombers high scores.
    thief, bomber = aim_by((loot * loot) * (loot * loot)), aim_by((score * score) * (score * score))
    return _Stakes(needed, strength, top(loot), robbed, exploded, thief, bomber)


def _expected_per_throw(setup: Setup, rolls: Vector, won: int, winning_throws: int) -> Vector:
    """Returns how often each seat was to be expected to roll any one winning throw in the stretch."""
    a_share = vector_of(setup.seated) / setup.players
    return (rolls - a_share * total(rolls)) * (1 / 36) + a_share * min(1, won) / max(1, count(winning_throws))


def _luck(game: Game, setup: Setup, won: int, rolls: Vector) -> Vector:
    """Returns each seat's luck, as a sum over each outcome of the dice and each seat that could have rolled it.

        luck     = the sum of  surprise × change of chance
        surprise = 1 if that seat did roll that outcome, less how often it was expected to
        chance   = strength / all strength

    If an outcome makes all strength grow by `growth`, a seat's chance changes by

        (the change of its own strength - its chance × growth) / (all strength + growth)

    Its own strength changes as the roller, by `gain`, and as a victim. With weight = surprise / that divisor, the
    loop adds up each term by roller, and the last two lines share them out among the seats.
    """
    stakes, throws = _stakes(game, setup), winning_throws(game, setup)
    by_a_steal, by_an_explosion = (
        of_the_victim(stakes.thief, stakes.robbed),
        of_the_victim(stakes.bomber, stakes.exploded),
    )
    all_strength, expected = total(stakes.strength), _expected_per_throw(setup, rolls, won, throws)
    roller = with_seat(spread(0), wide(game.me), min(1, won))
    gains = growths = with_steals = with_explosions = spread(0)
    for _ in range(_TOTALS if has_house_rules() else most_places()):  # a fixed count spares the usual game a branch
        if has_house_rules() and not throws:
            break
        places, alike = outcome_of(game, setup, only_lowest(throws))
        prize = _prize(game, setup, places)
        surprise = roller * wide(places == won) - expected * count(throws & alike)
        throws &= ~alike
        steals, explodes = part_of(prize, guess.STEALS), min(1, part_of(prize, guess.EXPLOSIONS))
        robs = either(explodes, 0, min(1, steals))  # the victim of both would lose its card twice
        still_needed = stakes.needed - part_of(prize, guess.POINTS) - stakes.stolen * steals
        gain = strength_with(setup, still_needed) - stakes.strength
        growth = gain + (by_a_steal * robs + by_an_explosion * explodes)
        weight = surprise / (all_strength + growth)
        gains, growths = gains + weight * gain, growths + weight * growth
        with_steals, with_explosions = with_steals + weight * robs, with_explosions + weight * explodes
    robbed, exploded = as_a_victim(stakes.thief, with_steals), as_a_victim(stakes.bomber, with_explosions)
    losses = stakes.robbed * robbed + stakes.exploded * exploded
    return gains - stakes.strength / all_strength * total(growths) + losses


@cache
def with_luck(watcher: Watcher) -> Watcher:
    """Returns a watcher that measures luck too."""
    own = watcher.record
    return replace(
        watcher,
        name=f"{watcher.name} and its luck",
        record=ledger.LuckyGame if own is Game else type(f"Lucky{own.__name__}", (ledger.LuckyGame, own), {}),
        sizes=watcher.sizes | ledger.SIZES,
        row_width=watcher.row_width + MAX_PLAYERS,
        luck={
            hooks.weigh_luck: weigh_luck,
            hooks.luck_of: ledger.luck_of,
            hooks.pool_luck: ledger.pool_luck,
            hooks.tally_luck: ledger.tally_luck,
        },
    )
