"""Compiles the kernel that stops each game at the choices of some bots, and goes on when it has the answers."""

from collections.abc import Callable
from typing import Any

import numba

from dosrollos_sim.bots.compile.lazy_lists import table_linker
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.engine.backends.cpu_kernel import cpu_swaps
from dosrollos_sim.engine.backends.seated import BEGIN, COUNT, LISTED, NUMBER, OPTION, RATED, STAGE
from dosrollos_sim.jit.build import machine_code
from dosrollos_sim.jit.intrinsics import array_at
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel import hooks, play
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.choices import best_option, bot_in, side_of
from dosrollos_sim.kernel.deals import DEAL_WORDS, NONE_YET, begin, tally_game
from dosrollos_sim.kernel.hooks import DONE
from dosrollos_sim.kernel.play import ACT, OVER
from dosrollos_sim.kernel.records import CAPACITY
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers.options_log import (
    WIDTH,
    option_count,
    write_options,
)
from dosrollos_sim.kernel.watchers.watcher import floats_at


def _rating_of_card(game: Game, setup: Setup, ratings: int, victim: int, card: int) -> float:
    return floats_at(ratings, CAPACITY)[card]


def _rating_of_victim(game: Game, setup: Setup, ratings: int, victim: int) -> float:
    return floats_at(ratings, CAPACITY)[victim]


def _take_pick(game: Game, aside: Game, setup: Setup, option: int) -> int:
    return play.act_on(game, setup, option)


def _take_result(game: Game, aside: Game, setup: Setup) -> int:
    return DONE


def _play_on(game: Game, aside: Game, setup: Setup, stage: int, option: int, paused: int) -> int:
    """Plays until the game is over, or one of the `paused` sides has a choice. `option` answers one that is due."""
    answered = stage == ACT
    if stage == BEGIN:
        stage = play.settle(game, setup)
    while stage != DONE:
        while answered or play.play_on(game, setup, stage) != OVER:
            bot = bot_in(game.seating, game.me)
            if not answered and paused >> side_of(game, bot) & 1:
                return ACT
            option = option if answered else hooks.ask(game, setup, bot)
            stage, answered = hooks.take_pick(game, aside, setup, option), False
        stage = hooks.take_result(game, aside, setup)
    return OVER


def _table_player(build: Build) -> Callable[..., int]:
    counts_length, capacity = sum(build.watcher.all_sizes.values()), build.capacity
    row_width, has_detours = build.watcher.row_width, bool(build.watcher.detours)

    def play_tables(
        start: Game,
        setup: Setup,
        seatings: Any,
        first_game: Any,
        first_order: Any,
        tables: int,
        paused: int,
        listed: int,
        ratings: int,
        options: int,
        room: int,
        tally: Any,
        rows: Any,
        row_count: int,
    ) -> int:
        """Does what each table's order says. Returns the rows that it wrote to `options`, for the `listed` sides."""
        cycle = array_at(seatings, (setup.deals_per_cycle * DEAL_WORDS,))
        games, orders = (
            array_at(first_game, (2 * tables if has_detours else tables,)),
            array_at(first_order, (tables, OPTION + 1)),
        )
        counts, table = array_at(tally, (counts_length,)), array_at(rows, (row_count, row_width))
        per_deal, written, so_far = wide(setup.games_per_deal), 0, NONE_YET
        for n in range(tables):
            game, stage, option = games[n], orders[n, STAGE], orders[n, OPTION]
            if stage == COUNT:
                so_far = tally_game(game, games[n - n % per_deal], setup, cycle, n // per_deal, so_far, counts, table)
            elif stage >= BEGIN and written + capacity <= room:
                if stage == BEGIN:
                    begin(game, start, setup, cycle, orders[n, NUMBER] // per_deal, 1 << orders[n, NUMBER] % per_deal)
                elif stage == RATED:
                    option = best_option(game, setup, ratings + 8 * capacity * n)
                aside = games[tables + n if has_detours else n]
                orders[n, STAGE] = _play_on(game, aside, setup, BEGIN if stage == BEGIN else ACT, option, paused)
                if orders[n, STAGE] == OVER:
                    orders[n, OPTION] = play.winner_of(game, setup)
                elif listed >> side_of(game, bot_in(game.seating, game.me)) & 1:
                    orders[n, STAGE], orders[n, OPTION] = LISTED, option_count(game, setup)
                    write_options(game, setup, floats_at(options + 8 * WIDTH * written, orders[n, OPTION] * WIDTH))
                    written += orders[n, OPTION]
        return written

    return play_tables


def compile_pausing_kernel(build: Build) -> MachineCode:
    number, numbers, rows = numba.int64, numba.types.CPointer(numba.int64), numba.types.CPointer(numba.int32)
    game, setup = map(numba.from_dtype, build.layouts())
    swaps = {hooks.rate_steal: _rating_of_card, hooks.rate_explosion: _rating_of_victim}
    swaps |= {hooks.take_pick: _take_pick, hooks.take_result: _take_result}
    kernel = table_linker(swaps | cpu_swaps(build), build.watcher.checked)(_table_player(build))
    arguments = (game, setup, numbers, numba.types.CPointer(game), numbers, *[number] * 6, numbers, rows, number)
    return machine_code(kernel, arguments)
