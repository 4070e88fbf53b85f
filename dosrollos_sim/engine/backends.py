"""The ways to play a chunk of deals. For one seed they all give the same counts."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.native import native_chooser
from dosrollos_sim.bots.python import PythonChooser
from dosrollos_sim.engine import seating
from dosrollos_sim.engine.match import Match, Variant
from dosrollos_sim.engine.tally import no_counts
from dosrollos_sim.errors import InputError
from dosrollos_sim.jit import native
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.kernel import choices, deals
from dosrollos_sim.kernel.play import play
from dosrollos_sim.kernel.state import Game, Setup, pack

BACKENDS = ("cpu", "python", "cuda")


class Chunk(NamedTuple):
    counts: np.ndarray  # the first is the number of deals
    rows: np.ndarray


class DealFailed(Exception):
    """A bot went wrong in this deal. Compiled code knows no more; playing the deal again finds out."""

    def __init__(self, deal: int, fault: Fault | None = None, game_in_deal: int = 0) -> None:
        super().__init__(deal, fault, game_in_deal)
        self.deal, self.fault, self.game_in_deal = deal, fault, game_in_deal


class Backend(Protocol):
    def prepare(self, matches: Sequence[Match]) -> None:
        """Compiles all that these need."""

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        """May return early, with a chunk that is of no use, once `stop[0]` is set."""


def empty_chunk(match: Match, count: int, want_rows: bool) -> Chunk:
    return Chunk(no_counts(), np.empty((count * match.games_per_deal * want_rows, deals.ROW_WIDTH), np.int32))


class Asker:
    """The uncompiled kernel's way to reach bots."""

    def __init__(self, choosers: Sequence[PythonChooser]) -> None:
        self.choosers = choosers

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        return self.choosers[bot](game, setup, bot)


class Python:
    def prepare(self, matches: Sequence[Match]) -> None:
        pass

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        asker = Asker([PythonChooser(bot) for bot in match.bots])
        play_game, tally_game = Linker(swaps={choices.ask: asker, **match.variant.swaps})((play, deals.tally_game))
        chunk, counts = empty_chunk(match, count, want_rows), no_counts().tolist()
        game, start, setup = match.variant.record(), match.make_start(), match.make_setup()
        cycle = seating.packed(match.schedule).tolist()
        earlier = (0, 0, 0)
        for number in range(count * match.games_per_deal):
            at, n = divmod(number, match.games_per_deal)
            deals.begin_nth(game, start, setup, cycle, first + at, n)
            try:
                play_game(game, setup)
            except Fault as fault:
                raise DealFailed(first + at, fault, n) from None
            _, earlier = tally_game(game, setup, at, n, earlier, counts, chunk.rows)
        return Chunk(np.array(counts, np.int64), chunk.rows)


def native_kernel(variant: Variant) -> native.Native:
    def build() -> native.MachineCode:
        from dosrollos_sim.engine.cpu_build import compile_kernel

        return compile_kernel(variant)

    return native.load("the game", ("kernel", variant.name), build)


class Cpu:
    def __init__(self) -> None:
        self._ready: WeakKeyDictionary[Match, tuple[native.Native, list[np.ndarray]]] = WeakKeyDictionary()

    def prepare(self, matches: Sequence[Match]) -> None:
        for bot in {bot.build: bot for match in matches for bot in match.bots}.values():
            native_chooser(bot)
        for variant in {match.variant.name: match.variant for match in matches}.values():
            native_kernel(variant)

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        if match not in self._ready:
            setup = match.make_setup()
            setup.chooser[: len(match.bots)] = (native_chooser(bot).address for bot in match.bots)
            inputs = [pack(match.make_start()), pack(setup), seating.packed(match.schedule)]
            self._ready[match] = native_kernel(match.variant), inputs
        kernel, inputs = self._ready[match]
        for lanes in (deals.LANES, 1):  # if a bot fails, one lane alone finds the first deal in which it does
            counts, rows = chunk = empty_chunk(match, count, want_rows)
            if kernel.call(*inputs, first, count, counts, rows, len(rows), stop, lanes) is not None:
                return chunk
        raise DealFailed(first + int(counts[deals.DEALS]))


@cache
def backend_named(name: str) -> Backend:
    if name != "cuda":
        return Cpu() if name == "cpu" else Python()
    import importlib.util

    if importlib.util.find_spec("numba_cuda") is None:
        raise InputError("the cuda back end needs the extra 'cuda'; in the checkout, run pip install '.[cuda]'.")
    from dosrollos_sim.engine.cuda import Cuda

    return Cuda()
