"""The kernel as a GPU runs it: a game to a thread, each played whole."""

from collections.abc import Callable, Sequence
from typing import Any

import numba
from numba import cuda

from dosrollos_sim.bots.compile.chooser import link_chooser
from dosrollos_sim.bots.compile.lazy_lists import table_linker
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.engine.backends.cpu_kernel import swaps_for
from dosrollos_sim.kernel import deals, hooks, play
from dosrollos_sim.kernel.bits import either
from dosrollos_sim.kernel.choices import side_of
from dosrollos_sim.kernel.play import ACT, OVER, ROLL, THROW, WIN
from dosrollos_sim.kernel.state import Game, Setup

BLOCK = 64
IDLE = 2**62
BANK_BYTES = 8  # of shared memory, which has room for the games of a small deck
_SHARED_BYTES = 48 * 1024
_WHOLE_WARP = 0xFFFFFFFF

_EXPLODE, _DONE = WIN + 1, WIN + 2  # further stages; here, ACT is a steal
_URGENCY = {ROLL: 10, THROW: 20, WIN: 12, ACT: 8, _EXPLODE: 18, OVER: 22}  # of one waiting lane
_URGENCIES = sum(urgency << 8 * stage for stage, urgency in _URGENCY.items())


def _add_atomically(counts: Any, index: int, amount: int) -> None:
    cuda.atomic.add(counts, index, numba.int64(amount))


def _by_action(game: Game, stage: int) -> int:
    return either((stage == ACT) & (game.steals_left == 0), _EXPLODE, stage)


def _elect(stage: int) -> int:
    """Returns the stage that the warp takes next: the one that its lanes need most.

    A warp runs one stage at a time, so a steal made by one lane costs as much as one made by all 32.
    Lanes therefore wait for company, and wait less for the rarer stages. Games do not notice the order.
    """
    elected, most = _DONE, 0
    for candidate in range(_DONE):
        urgency = cuda.popc(cuda.ballot_sync(_WHOLE_WARP, stage == candidate)) * (_URGENCIES >> 8 * candidate & 0xFF)
        elected, most = either(urgency > most, candidate, elected), max(most, urgency)
    return elected


def _asker(choosers: Sequence[Any], kind: int = 0) -> Any:
    """Returns a chain of tests for the bot's kind, as a GPU inlines what a CPU calls through a pointer."""
    own = choosers[kind]
    if kind == len(choosers) - 1:
        return lambda game, setup, bot: own(game, setup, side_of(game, bot), 0)
    other = _asker(choosers, kind + 1)

    def ask(game: Game, setup: Setup, bot: int) -> int:
        side = side_of(game, bot)
        return own(game, setup, side, 0) if setup.chooser[side] == kind else other(game, setup, bot)

    return ask


def _begin_next(game: Game, start: Game, setup: Setup, cycle: Any, deal: int, so_far: deals.SoFar) -> int:
    deals.begin(game, start, setup, cycle, deal, deals.next_game(so_far))
    return play.settle(game, setup)


def device_linker(swaps: dict[Any, Any]) -> Callable[[Any], Any]:
    return table_linker(swaps | {hooks.add: _add_atomically})


def make_kernel(bots: Sequence[FrozenBot], build: Build) -> tuple[Any, tuple[Any, ...]]:
    """Returns the kernel as a plain function, and the types of its arguments."""
    choosers = [link_chooser(bot, build.capacity) for bot in bots]
    swaps = {hooks.ask: _asker(choosers), **{chooser: chooser for chooser in choosers}}
    link = device_linker(swaps | swaps_for(build))
    roll, throw, win, act, elect = map(link, (play.roll, play.throw, play.win, play.act, _elect))
    by_action, begin_next, tally_game = map(link, (_by_action, _begin_next, deals.tally_game))
    record, _ = build.layouts(BANK_BYTES)
    kind, block, shared = numba.from_dtype(record), BLOCK, BLOCK * record.itemsize <= _SHARED_BYTES

    def kernel(
        starts: Any, setups: Any, cycle: Any, first: int, count: int, tallies: Any, rows: Any, working: Any
    ) -> None:
        if shared:
            game = cuda.shared.array(block, kind, alignment=8)[cuda.threadIdx.x]
        else:
            game = cuda.local.array(1, kind, alignment=8)[0]
        start, setup, counts = starts[0], setups[0], tallies[cuda.blockIdx.x % len(tallies)]
        thread = at = cuda.grid(1)
        so_far, stage, begun = deals.NONE_YET, OVER, False
        while True:
            elected = elect(stage)
            if elected == _DONE:
                return
            if stage != elected:
                continue
            if stage == ROLL:
                stage = roll(game, setup)
            elif stage == THROW:
                stage = throw(game, setup)
            elif stage == WIN:
                stage = win(game, setup)
            elif stage != OVER:
                stage = act(game, setup)
            else:
                if begun:
                    so_far = tally_game(game, game, setup, cycle, at, so_far, counts, rows)
                    at += 0 if so_far.over else cuda.gridsize(1)
                working[thread] = at if at < count else IDLE  # a bot that raises ends its thread, and this tells where
                stage, begun = _DONE, True
                if at < count:
                    stage = begin_next(game, start, setup, cycle, first + at, so_far)
            stage = by_action(game, stage)

    words, number = numba.int64[::1], numba.int64
    records = (numba.from_dtype(dtype)[::1] for dtype in build.layouts(BANK_BYTES))
    return kernel, (*records, words, number, number, numba.int64[:, ::1], numba.int32[:, ::1], words)


def add_up(tallies: Any, working: Any, total: Any) -> None:
    """Adds up the blocks' tallies and clears them. The last of `total` gets the first deal left unfinished."""
    index = cuda.grid(1)
    for column in range(index, tallies.shape[1], cuda.gridsize(1)):
        total[column] = 0
        for row in range(tallies.shape[0]):
            total[column] += tallies[row, column]
            tallies[row, column] = 0
    for thread in range(index, len(working), cuda.gridsize(1)):
        if working[thread] != IDLE:
            cuda.atomic.min(total, len(total) - 1, working[thread])
