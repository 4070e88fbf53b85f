"""Compiles the observations of many tables."""

from typing import Any

import numba

from dosrollos_sim.bots.compile.lazy_lists import table_linker
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.engine.backends.cpu_kernel import cpu_swaps
from dosrollos_sim.engine.backends.seated import OPTION, STAGE
from dosrollos_sim.environments.observing import allow, observation_size, observe, pass_action
from dosrollos_sim.jit.build import machine_code
from dosrollos_sim.jit.intrinsics import array_at
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.play import OVER
from dosrollos_sim.kernel.state import Setup


def _observe_tables(
    setup: Setup, games: Any, orders: Any, tables: int, most_actions: int, seats: Any, seen: Any, masks: Any
) -> int:
    """Writes what the learner at each table sees and may do."""
    cards, players = wide(setup.cards), wide(setup.players)
    games, orders = array_at(games, (tables,)), array_at(orders, (tables, OPTION + 1))
    observations = array_at(seen, (tables, observation_size(cards, players)))
    allowed = array_at(masks, (tables, pass_action(cards, players) + 1))
    for n in range(tables):
        observe(games[n], setup, seats[n], most_actions, observations[n])
        if orders[n, STAGE] == OVER:
            allowed[n, pass_action(cards, players)] = 1
        else:
            allow(games[n], setup, allowed[n])
    return 0


def compile_observer(build: Build) -> MachineCode:
    pointer, number = numba.types.CPointer, numba.int64
    game, setup = map(numba.from_dtype, build.layouts())
    inputs = setup, pointer(game), pointer(number), number, number, pointer(number)
    outputs = pointer(numba.float32), pointer(numba.int8)
    return machine_code(table_linker(cpu_swaps(build), False)(_observe_tables), (*inputs, *outputs))
