"""Compiles the kernel for the CPU. It reaches bots through pointers, so one build serves every line-up.

A processor cannot guess what a game will need next, and pays for each wrong guess. So a thread keeps
many games going, each in a lane, and takes one stage for all the lanes that wait for it.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from dosrollos_sim.engine.match import Variant
from dosrollos_sim.jit.build import kernel_linker, machine_code
from dosrollos_sim.jit.intrinsics import array_at, call_chooser, is_set, lanes_at, one_per_lane
from dosrollos_sim.jit.native import MachineCode
from dosrollos_sim.kernel import choices, play
from dosrollos_sim.kernel.bits import lowest, without_lowest
from dosrollos_sim.kernel.deals import LANES, ROW_WIDTH, begin_nth, tally_game
from dosrollos_sim.kernel.play import ACT, OVER, ROLL, THROW, WIN, WIN_ONE, settle
from dosrollos_sim.kernel.state import Game, Setup, layout
from dosrollos_sim.kernel.tally import LENGTH

_IDLE, _FIRST_BOT = ACT + 1, ACT + 2  # further stages
_ROLLS_PER_ROUND = 4  # so that the rarer stages find enough lanes waiting


def ask_by_pointer(game: Game, setup: Setup, bot: int) -> int:
    return call_chooser(setup.chooser[bot], game, setup, bot)


def _in_each_lane(stage: Callable[[Game, Setup], int]) -> Callable[..., None]:
    def take(games: Any, setup: Setup, stages: Any, lanes: int) -> None:
        while lanes:
            stages[lowest(lanes)] = stage(games[lowest(lanes)], setup)
            lanes = without_lowest(lanes)

    return take


def _by_bot_and_action(game: Game, setup: Setup) -> int:
    return _FIRST_BOT + 2 * choices.bot_in(game.seating, game.me) + (game.steals_left > 0)


_throw, _roll, _win_one, _win, _act, _sort = map(
    _in_each_lane, (play.throw, play.roll, play.win_one, play.win, play.act, _by_bot_and_action)
)


def _play_round(games: Any, setup: Setup, stages: Any) -> None:
    for _ in range(_ROLLS_PER_ROUND):
        _throw(games, setup, stages, lanes_at(stages, THROW))
        _roll(games, setup, stages, lanes_at(stages, ROLL))
        _win_one(games, setup, stages, lanes_at(stages, WIN_ONE))
    _win(games, setup, stages, lanes_at(stages, WIN))
    acting, stage = lanes_at(stages, ACT), _FIRST_BOT
    _sort(games, setup, stages, acting)
    while acting:
        lanes = lanes_at(stages, stage)
        _act(games, setup, stages, lanes)
        acting, stage = acting & ~lanes, stage + 1


def _play_deals(
    start: Game,
    setup: Setup,
    seatings: Any,
    first: int,
    count: int,
    tally: Any,
    rows: Any,
    row_count: int,
    stop: Any,
    used: int,
) -> int:
    """Each of the `used` lanes plays every `used`th deal."""
    cycle = array_at(seatings, (setup.deals_per_cycle * setup.games_per_deal,))
    counts, table = array_at(tally, (LENGTH,)), array_at(rows, (row_count, ROW_WIDTH))
    games, stages, progress = one_per_lane(start), one_per_lane(np.uint8(0)), one_per_lane((first, 0, 0, 0, 0))
    for lane in range(LANES):
        progress[lane], stages[lane] = (lane, 0, 0, 0, 0), _IDLE
    ready = -1 if used == LANES else (1 << used) - 1
    while not is_set(stop):
        while ready:
            lane, ready = lowest(ready), without_lowest(ready)
            game, (at, n), earlier = games[lane], progress[lane][:2], progress[lane][2:]
            if stages[lane] == OVER:
                n, earlier = tally_game(game, setup, at, n, earlier, counts, table)
                at += used * (n == 0)
                progress[lane] = (at, n, *earlier)
            stages[lane] = _IDLE
            if at < count:
                begin_nth(game, start, setup, cycle, first + at, n)
                stages[lane] = settle(game, setup)
        if lanes_at(stages, _IDLE) == -1:
            break
        _play_round(games, setup, stages)
        ready = lanes_at(stages, OVER)
    return 0


def compile_kernel(variant: Variant) -> MachineCode:
    number, words, rows = numba.int64, numba.types.CPointer(numba.int64), numba.types.CPointer(numba.int32)
    game, setup = numba.from_dtype(layout(variant.record)), numba.from_dtype(layout(Setup))
    kernel = kernel_linker({choices.ask: ask_by_pointer, **variant.swaps}, variant.checked)(_play_deals)
    return machine_code(kernel, (game, setup, words, number, number, words, rows, number, words, number))
