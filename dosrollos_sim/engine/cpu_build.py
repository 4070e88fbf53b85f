"""Compiles the kernel for the CPU. It reaches bots through pointers, so one build serves every line-up."""

from typing import Any

import numba

from dosrollos_sim.engine.match import Variant
from dosrollos_sim.jit.build import kernel_linker, machine_code
from dosrollos_sim.jit.intrinsics import array_at, call_chooser, is_set, on_stack
from dosrollos_sim.jit.native import MachineCode
from dosrollos_sim.kernel import choices
from dosrollos_sim.kernel.deals import ROW_WIDTH, play_deal
from dosrollos_sim.kernel.state import Game, Setup, layout
from dosrollos_sim.kernel.tally import LENGTH


def ask_by_pointer(game: Game, setup: Setup, bot: int) -> int:
    return call_chooser(setup.chooser[bot], game, setup, bot)


def _play_deals(
    start: Game, setup: Setup, seatings: Any, first: int, count: int, tally: Any, rows: Any, row_count: int, stop: Any
) -> int:
    """Returns how many deals it played before `stop` was set."""
    game = on_stack(start)
    cycle = array_at(seatings, (setup.deals_per_cycle * setup.games_per_deal,))
    counts, table = array_at(tally, (LENGTH,)), array_at(rows, (row_count, ROW_WIDTH))
    for n in range(count):
        if is_set(stop):
            return n
        play_deal(game, start, setup, cycle, first + n, counts, table, n * setup.games_per_deal)
    return count


def compile_kernel(variant: Variant) -> MachineCode:
    number, words, rows = numba.int64, numba.types.CPointer(numba.int64), numba.types.CPointer(numba.int32)
    game, setup = numba.from_dtype(layout(variant.record)), numba.from_dtype(layout(Setup))
    kernel = kernel_linker({choices.ask: ask_by_pointer, **variant.swaps}, variant.checked)(_play_deals)
    return machine_code(kernel, (game, setup, words, number, number, words, rows, number, words))
