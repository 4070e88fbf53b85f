"""Compiles the kernel for the CPU. It reaches bots through pointers, so one build serves every line-up.

A processor cannot guess what a game will need next, and pays for each wrong guess. So a thread keeps
many deals going, each in a lane, and takes one stage for all the lanes that wait for it.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from dosrollos_sim.bots.compile.lazy_lists import table_linker
from dosrollos_sim.engine.backends.answers import remembering
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.jit.build import machine_code
from dosrollos_sim.jit.intrinsics import address_of, array_at, call_chooser, is_set, lanes_at, one_per_lane, restorer
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel import hooks, play
from dosrollos_sim.kernel.bits import either, lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import bot_in, side_of
from dosrollos_sim.kernel.deals import DEAL_WORDS, LANES, NONE_YET, all_games, begin, next_game, tally_game
from dosrollos_sim.kernel.forks import copy_game, part, shared_choice
from dosrollos_sim.kernel.play import ACT, OVER, ROLL, THROW, WIN, act_on, settle
from dosrollos_sim.kernel.state import MAX_SIDES, Game, Setup
from dosrollos_sim.kernel.watchers.options_log import RatedGame
from dosrollos_sim.kernel.watchers.watcher import Watcher

# Further stages. A choice is made at _CHOICE + 2 * who chooses + whether it is a steal; 0 stands for several bots.
_IDLE, _CHOICE = WIN + 1, WIN + 2
_ROLLS_PER_ROUND = 4  # so that the rarer stages find enough lanes waiting


def call_bot(game: Game, setup: Setup, bot: int, ratings: int) -> int:
    side = side_of(game, bot)
    setup.asking = game.deal * MAX_SIDES + side + 1
    option = call_chooser(setup.chooser[side], game, setup, side, ratings)
    setup.asking = 0
    return option


def _ask(game: Game, setup: Setup, bot: int) -> int:
    return call_bot(game, setup, bot, 0)


def _ask_for_ratings(game: RatedGame, setup: Setup, bot: int) -> int:
    return call_bot(game, setup, bot, address_of(game.ratings))


def _in_each_lane(stage: Callable[[Game, Setup], int]) -> Callable[..., None]:
    def take(games: np.ndarray, setup: Setup, stages: np.ndarray, lanes: int) -> None:
        while lanes:
            stages[lowest(lanes)] = stage(games[lowest(lanes)], setup)
            lanes = without_lowest(lanes)

    return take


def _by_bot_and_action(game: Game, setup: Setup) -> int:
    chooser = either(without_lowest(game.sharers), 0, 1 + bot_in(game.seating, game.me))
    return _CHOICE + 2 * chooser + (game.steals_left > 0)


_throw, _roll, _win, _act, _sort = map(_in_each_lane, (play.throw, play.roll, play.win, play.act, _by_bot_and_action))


def _act_or_fork(
    games: np.ndarray,
    setup: Setup,
    stages: np.ndarray,
    lanes: int,
    cycle: np.ndarray,
    forks: np.ndarray,
    forked: np.ndarray,
) -> None:
    while lanes:
        lane, lanes = lowest(lanes), without_lowest(lanes)
        option, parting = shared_choice(games[lane], setup, cycle)
        if parting:
            part(games[lane], forks[wide(forked[lane]) * LANES + lane], cycle, parting)
            forked[lane] += 1
        stages[lane] = act_on(games[lane], setup, option)


def _play_round(
    games: np.ndarray, setup: Setup, stages: np.ndarray, cycle: np.ndarray, forks: np.ndarray, forked: np.ndarray
) -> None:
    for _ in range(_ROLLS_PER_ROUND):
        throwing = lanes_at(stages, THROW)  # found first, so that throwing need not wait for the rolls
        _roll(games, setup, stages, lanes_at(stages, ROLL))
        _throw(games, setup, stages, throwing)
    _win(games, setup, stages, lanes_at(stages, WIN))
    acting, stage = lanes_at(stages, ACT), _CHOICE
    _sort(games, setup, stages, acting)
    while acting:
        lanes = lanes_at(stages, stage)
        if stage < _CHOICE + 2:
            _act_or_fork(games, setup, stages, lanes, cycle, forks, forked)
        else:
            _act(games, setup, stages, lanes)
        acting, stage = acting & ~lanes, stage + 1


def _deal_player(watcher: Watcher) -> Callable[..., int]:
    counts_length = sum(watcher.all_sizes.values())
    shares, row_width = watcher.shares_openings, watcher.row_width

    def play_deals(
        start: Game,
        setup: Setup,
        seatings: Any,
        first: int,
        count: int,
        tally: Any,
        rows: Any,
        row_count: int,
        stop: Any,
        spare_games: np.ndarray,
        used: int,
    ) -> int:
        """Each of the `used` lanes takes the next deal when it has finished one."""
        cycle = array_at(seatings, (setup.deals_per_cycle * DEAL_WORDS,))
        counts, table = array_at(tally, (counts_length,)), array_at(rows, (row_count, row_width))
        games, stages = one_per_lane(start), one_per_lane(np.uint8(0))
        deal_in, progress = one_per_lane(first), one_per_lane(NONE_YET)  # a deal is counted from the chunk's first
        # Each lane has a stack of the games that have parted from its own and wait to be played on.
        forks, forked = array_at(spare_games, ((MAX_PLAYERS - 1) * LANES,)), one_per_lane(np.uint8(0))
        for lane in range(LANES):
            deal_in[lane], progress[lane], stages[lane], forked[lane] = lane, NONE_YET, _IDLE, 0
        ready, next_deal = -1 if used == LANES else (1 << used) - 1, used
        while not is_set(stop):
            while ready:
                lane, ready = lowest(ready), without_lowest(ready)
                game, at, so_far = games[lane], deal_in[lane], progress[lane]
                if stages[lane] == OVER:
                    so_far = tally_game(game, game, setup, cycle, at, so_far, counts, table)
                    deal_is_done = so_far.over == 0
                    at, next_deal = either(deal_is_done, next_deal, at), next_deal + deal_is_done
                    deal_in[lane], progress[lane] = at, so_far
                stages[lane] = _IDLE
                if forked[lane]:
                    forked[lane] -= 1
                    copy_game(game, forks[wide(forked[lane]) * LANES + lane])
                    stages[lane] = ACT
                elif at < count:
                    sharers = all_games(setup) if shares and not setup.reads_allies else next_game(so_far)
                    begin(game, start, setup, cycle, first + at, sharers)
                    stages[lane] = settle(game, setup)
            if lanes_at(stages, _IDLE) == -1:
                break
            _play_round(games, setup, stages, cycle, forks, forked)
            ready = lanes_at(stages, OVER)
        return 0

    return play_deals


def cpu_swaps(build: Build) -> dict[Any, Any]:
    return swaps_for(build) | {hooks.ask: _ask_for_ratings if build.watcher.wants_ratings else remembering(_ask)}


def compile_kernel(build: Build) -> MachineCode:
    watcher = build.watcher
    number, numbers, rows = numba.int64, numba.types.CPointer(numba.int64), numba.types.CPointer(numba.int32)
    game, setup = map(numba.from_dtype, build.layouts())
    kernel = table_linker(cpu_swaps(build), watcher.checked)(_deal_player(watcher))
    games = numba.types.CPointer(game)
    return machine_code(kernel, (game, setup, numbers, number, number, numbers, rows, number, numbers, games, number))


def swaps_for(build: Build) -> dict[Any, Any]:
    watcher, house = build.watcher, build.house
    return watcher.swaps | {hooks.restore: restorer(watcher.record), hooks.has_house_rules: lambda: house}
