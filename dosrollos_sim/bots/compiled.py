"""A bot's machine code, from the cache or the compiler."""

from functools import partial

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.faults import Fault, at_function, at_line
from dosrollos_sim.bots.uncompiled import UncompiledChooser
from dosrollos_sim.bots.watchdog import watching
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.machine_code import MachineCode, Raised
from dosrollos_sim.kernel.choices import legal_options
from dosrollos_sim.kernel.records import CAPACITY, capacity_in_words, pack
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.threads import in_background, result_of


def _compile(bot: FrozenBot, capacity: int) -> MachineCode:
    from dosrollos_sim.bots.compile.chooser import compile_chooser

    return compile_chooser(bot, capacity)


def bot_piece(bot: FrozenBot, capacity: int) -> loading.Piece:
    what = f"the bot {bot.name}{capacity_in_words(capacity)}"
    return loading.Piece(what, ("bot", bot.build, capacity), partial(_compile, bot.snapshot(), capacity))


class CompiledChooser(UncompiledChooser):
    """Lets the uncompiled kernel ask a compiled bot, so that a replay shows the very ratings of the run."""

    def __init__(self, bot: FrozenBot, capacity: int) -> None:
        super().__init__(bot)
        self._capacity = capacity
        (self._code,) = loading.load([bot_piece(bot, capacity)])
        self._packed: tuple[Setup, np.ndarray] | None = None

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        if self._packed is None or self._packed[0] is not setup:
            self._packed = setup, pack(setup, self._capacity)
        ratings = np.zeros(CAPACITY)
        arguments = pack(game, self._capacity), self._packed[1], bot, ratings
        try:
            with watching(lambda: (self.bot.label, None)):
                picked = result_of(in_background(lambda: self._code.call(*arguments)))  # where Ctrl-C need not wait
        except Raised:
            super().__call__(game, setup, bot)  # uncompiled, the same fault comes with its line
            raise self._fault_of_compiled_code(game, arguments) from None
        self.ratings = {option: float(ratings[option]) for option in legal_options(game, setup)}
        return picked

    def _fault_of_compiled_code(self, game: Game, arguments: tuple[np.ndarray | int, ...]) -> Fault:
        from dosrollos_sim.bots.compile.arithmetic import BEYOND_64_BITS

        try:
            # Cached code may be from before a line moved.
            loading.link_in(_compile(self.bot, self._capacity)).call(*arguments)
        except Raised as raised:
            if raised.args[:1] == (BEYOND_64_BITS,):
                what = "compiled, this number does not fit a 64-bit integer or a float"
                what += "; use floats, as in 2.0 ** n, or table.option_random in place of a hash"
                return Fault(self.bot.label, what, at_line(*raised.args[1:]))
        function = self.bot.functions.steal if game.steals_left else self.bot.functions.explode
        what = (
            "compiled, it raises or returns NaN, though uncompiled it does not; look for a division of arrays by zero"
        )
        return Fault(self.bot.label, what, at_function(function))
