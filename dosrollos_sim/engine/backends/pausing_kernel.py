"""Compiles the kernel that stops each game at the choices of some bots, and goes on when it has the answers."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from dosrollos_sim.bots.compile.lazy_lists import table_linker
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.engine.backends.cpu_kernel import call_bot, cpu_swaps
from dosrollos_sim.engine.backends.seated import (
    BEGIN,
    CLASH,
    COUNT,
    DIFFER,
    HAS_MOVES,
    LIST,
    LISTED,
    NUMBER,
    OPTION,
    RATED,
    STAGE,
)
from dosrollos_sim.jit.build import machine_code
from dosrollos_sim.jit.intrinsics import array_at
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel import hooks, play
from dosrollos_sim.kernel.bits import either, lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import best_option, bot_in, options_in, side_of, words
from dosrollos_sim.kernel.deals import DEAL_WORDS, NONE_YET, begin, tally_game
from dosrollos_sim.kernel.play import ACT, OVER
from dosrollos_sim.kernel.records import CAPACITY
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers.options_log import (
    RATING,
    WIDTH,
    option_count,
    write_option,
    write_options,
    write_table,
)
from dosrollos_sim.kernel.watchers.watcher import floats_at


def _rating_of_card(game: Game, setup: Setup, ratings: int, victim: int, card: int) -> float:
    return floats_at(ratings, CAPACITY)[card]


def _rating_of_victim(game: Game, setup: Setup, ratings: int, victim: int) -> float:
    return floats_at(ratings, CAPACITY)[victim]


def _play_on(game: Game, setup: Setup, stage: int, option: int, paused: int) -> int:
    """Plays until the game is over, or one of the `paused` sides has a choice. `option` answers one that is due."""
    answered = stage == ACT
    if stage == BEGIN:
        stage = play.settle(game, setup)
    while answered or play.play_on(game, setup, stage) != OVER:
        bot = bot_in(game.seating, game.me)
        if not answered and paused >> side_of(game, bot) & 1:
            return ACT
        stage, answered = play.act_on(game, setup, option if answered else hooks.ask(game, setup, bot)), False
    return OVER


def _table_player(build: Build) -> Callable[..., int]:
    counts_length, capacity = sum(build.watcher.all_sizes.values()), build.capacity
    row_width = build.watcher.row_width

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
        games, orders = array_at(first_game, (tables,)), array_at(first_order, (tables, OPTION + 1))
        counts, table = array_at(tally, (counts_length,)), array_at(rows, (row_count, row_width))
        per_deal, written, so_far = wide(setup.games_per_deal), 0, NONE_YET
        for n in range(tables):
            game, stage, option = games[n], orders[n, STAGE], orders[n, OPTION]
            if stage == COUNT:
                so_far = tally_game(game, games[n - n % per_deal], setup, cycle, n // per_deal, so_far, counts, table)
            elif BEGIN <= stage <= LIST and written + capacity <= room:
                if stage == BEGIN:
                    begin(game, start, setup, cycle, orders[n, NUMBER] // per_deal, 1 << orders[n, NUMBER] % per_deal)
                elif stage == RATED:
                    option = best_option(game, setup, ratings + 8 * capacity * n)
                if stage != LIST:
                    orders[n, STAGE] = _play_on(game, setup, BEGIN if stage == BEGIN else ACT, option, paused)
                if orders[n, STAGE] == OVER:
                    orders[n, OPTION] = play.winner_of(game, setup)
                elif stage == LIST or listed >> side_of(game, bot_in(game.seating, game.me)) & 1:
                    orders[n, STAGE], orders[n, OPTION] = LISTED, option_count(game, setup)
                    write_options(game, setup, floats_at(options + 8 * WIDTH * written, orders[n, OPTION] * WIDTH))
                    written += orders[n, OPTION]
        return written

    return play_tables


def _linker(build: Build) -> Linker:
    swaps = cpu_swaps(build) | {hooks.rate_steal: _rating_of_card, hooks.rate_explosion: _rating_of_victim}
    return table_linker(swaps, build.watcher.checked)


def _pick_by(game: Game, setup: Setup, bot: int, ratings: int) -> int:
    """A side without machine code has had its ratings filled in."""
    return (
        call_bot(game, setup, bot, ratings) if setup.chooser[side_of(game, bot)] else best_option(game, setup, ratings)
    )


def _agreement(game: Game, setup: Setup, first: np.ndarray, second: np.ndarray, picks: np.ndarray) -> int:
    """Compares two bots' sets of best moves. Copies of one card lie next to each other in the deck."""
    moves = found = shared = 0
    latest, firsts, seconds = -1, 0, 0  # a kind of card, and the victims from whom each bot would take it
    for word in range(words(setup)):
        options = options_in(game, setup, word)
        while options:
            option, options = 64 * word + lowest(options), without_lowest(options)
            kind, victim = (
                (wide(setup.first_copy[option]), wide(game.owner[option])) if game.steals_left else (0, option)
            )
            if kind != latest:
                found |= either(latest >= 0, HAS_MOVES, 0) | either(firsts != seconds, DIFFER, 0)
                latest, firsts, seconds = kind, 0, 0
            firsts |= either(first[option] == first[picks[0]], 1 << victim, 0)
            seconds |= either(second[option] == second[picks[1]], 1 << victim, 0)
            moves, shared = moves | 1 << victim, shared | firsts & seconds
    return (
        found
        | either(without_lowest(moves), HAS_MOVES, 0)
        | either(firsts != seconds, DIFFER, 0)
        | either(shared, 0, CLASH)
    )


def _compare_tables(
    setup: Setup, games: Any, waiting: Any, count: int, first: int, second: int, ratings: int, answers: Any, rows: int
) -> int:
    """Writes two bots' picks at each waiting table, and how they agree. Each pair that differs gets a row too."""
    found, room, written = array_at(answers, (count, 3)), 8 * len(setup.number), 0
    for n in range(count):
        game, own = array_at(games, (waiting[n] + 1,))[waiting[n]], ratings + 2 * room * n
        found[n, 0], found[n, 1] = _pick_by(game, setup, first, own), _pick_by(game, setup, second, own + room)
        firsts = floats_at(own, room // 8)
        found[n, 2] = _agreement(game, setup, firsts, floats_at(own + room, room // 8), found[n])
        if found[n, 0] != found[n, 1]:
            row, written = floats_at(rows + 8 * WIDTH * written, WIDTH), written + 1
            write_table(game, setup, row)
            write_option(game, row, 0, found[n, 0])
            row[RATING] = firsts[found[n, 0]]
    return written


def compile_comparer(build: Build) -> MachineCode:
    number, numbers, (game, setup) = (
        numba.int64,
        numba.types.CPointer(numba.int64),
        map(numba.from_dtype, build.layouts()),
    )
    arguments = (setup, numba.types.CPointer(game), numbers, *[number] * 4, numbers, number)
    return machine_code(_linker(build)(_compare_tables), arguments)


def compile_pausing_kernel(build: Build) -> MachineCode:
    number, numbers, rows = numba.int64, numba.types.CPointer(numba.int64), numba.types.CPointer(numba.int32)
    game, setup = map(numba.from_dtype, build.layouts())
    kernel = _linker(build)(_table_player(build))
    arguments = (game, setup, numbers, numba.types.CPointer(game), numbers, *[number] * 6, numbers, rows, number)
    return machine_code(kernel, arguments)
