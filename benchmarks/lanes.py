"""A trial of rolling the dice of several games in vector registers, which the product does not do.

Every lane rolls one roll in a loop that LLVM vectorises. Lanes that hit then take the kernel's own
steps one by one, since cards and bots need gathers and calls. Default rules, and dice of its own.
"""

import time
from typing import Any

import numba
import numpy as np

from dosrollos_sim.bots.native import native_chooser
from dosrollos_sim.engine import seating
from dosrollos_sim.engine.cpu_build import ask_by_pointer
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit.build import kernel_linker
from dosrollos_sim.kernel.choices import ask
from dosrollos_sim.kernel.deals import begin
from dosrollos_sim.kernel.play import ACT, act, refill, win_places
from dosrollos_sim.kernel.state import LEFT, MIDDLE, NUMBER_MASK, NUMBER_SHIFT, RIGHT, Game, Setup, pack

LANES = 32
u32 = np.uint32


def roll_all(counters: Any, numbers: Any, hits: Any, rolls: Any) -> None:
    for lane in range(LANES):
        # A 32-bit hash, as vector units have no wide multiplication.
        word = counters[lane] = u32(counters[lane] + u32(0x9E3779B9))
        word = u32(u32(word ^ word >> u32(16)) * u32(0x21F0AAAD))
        word = u32(u32(word ^ word >> u32(15)) * u32(0x735A2D97))
        total = u32(u32(u32(word >> u32(16)) * u32(6)) >> u32(16)) + u32(
            u32(u32(word & u32(0xFFFF)) * u32(6)) >> u32(16)
        )
        total, row = u32(total + u32(2)), numbers[lane]
        left, middle, right = (
            u32(row & u32(15)) == total,
            u32(row >> u32(4) & u32(15)) == total,
            u32(row >> u32(8)) == total,
        )
        hits[lane] = u32(left) | u32(middle) << u32(1) | u32(right) << u32(2)
        rolls[lane] += u32(1)


def numbers_of(game: Game) -> int:
    row = game.row >> NUMBER_SHIFT
    return row >> LEFT & NUMBER_MASK | (row >> MIDDLE & NUMBER_MASK) << 4 | (row >> RIGHT & NUMBER_MASK) << 8


def settle(game: Game, setup: Setup, hit: int) -> None:
    stage = win_places(game, setup, (hit & 1) << LEFT | (hit >> 1 & 1) << MIDDLE | (hit >> 2) << RIGHT)
    while stage == ACT:
        stage = act(game, setup)


def play_in_lanes(games: Any, starts: Any, setups: Any, seats: int, count: int, lanes: Any) -> float:
    """Returns the mean length of a game, as a check that whole games were played."""
    start, setup = starts[0], setups[0]
    counters, numbers, hits, rolls, queue = lanes[0], lanes[1], lanes[2], lanes[3], lanes[4]
    for lane in range(LANES):
        begin(games[lane], start, setup, lane, seats)
        refill(games[lane], setup)
        numbers[lane] = numbers_of(games[lane])
    finished = length = 0
    while finished < count:
        roll_all(counters, numbers, hits, rolls)
        waiting = 0
        for lane in range(LANES):
            queue[waiting & (LANES - 1)] = lane
            waiting += hits[lane] != 0
        for lane in queue[:waiting]:
            game = games[lane]
            game.rolls = rolls[lane]
            settle(game, setup, np.int64(hits[lane]))  # type: ignore[arg-type]
            if game.score[game.me] >= setup.target:
                finished, length, rolls[lane] = finished + 1, length + game.rolls, 0
                begin(game, start, setup, LANES + finished, seats)
                refill(game, setup)
            numbers[lane] = numbers_of(game)
    return length / finished


class Lanes:
    def __init__(self, match: Match) -> None:
        linked = kernel_linker({ask: ask_by_pointer})(play_in_lanes)
        self._play = numba.njit(lambda *arguments: linked(*arguments))
        setup = match.make_setup()
        setup.chooser[: len(match.bots)] = (native_chooser(bot).address for bot in match.bots)
        start = pack(match.make_start())
        self._inputs = start.repeat(LANES), start, pack(setup), int(seating.packed(match.schedule)[0])
        self.games_per_second(1000)
        code = self._play.inspect_llvm(self._play.signatures[0])
        assert any(f"mul <{width} x i32>" in code for width in (4, 8, 16)), "the rolls were not vectorised"

    def games_per_second(self, games: int) -> float:
        lanes = np.zeros((5, LANES), u32)
        lanes[0] = np.random.default_rng(1).integers(2**32, size=LANES)
        began = time.perf_counter()
        assert 100 < self._play(*self._inputs, games, lanes) < 120
        return games / (time.perf_counter() - began)
