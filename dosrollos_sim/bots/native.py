"""A bot's machine code, from the cache or the compiler."""

import numpy as np

from dosrollos_sim.bots.bot import Player
from dosrollos_sim.bots.faults import Fault, at_function
from dosrollos_sim.bots.python import PythonChooser
from dosrollos_sim.jit import native
from dosrollos_sim.kernel.choices import legal_options
from dosrollos_sim.kernel.state import CAPACITY, Game, Setup, pack


def native_chooser(player: Player) -> native.Native:
    def build() -> native.MachineCode:
        from dosrollos_sim.bots.compiling import compile_chooser

        return compile_chooser(player)

    return native.load(f"the bot {player.name}", ("bot", player.build), build)


class NativeChooser(PythonChooser):
    """Lets the uncompiled kernel ask a compiled bot, so that a replay shows the very ratings of the run."""

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self._code = native_chooser(player)
        self._packed: tuple[Setup, np.ndarray] | None = None

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        if self._packed is None or self._packed[0] is not setup:
            self._packed = setup, pack(setup)
        ratings = np.zeros(CAPACITY)
        picked = self._code.call(pack(game), self._packed[1], bot, ratings)
        if picked is None:
            super().__call__(game, setup, bot)  # uncompiled, the same fault comes with its line
            frozen = self.player.frozen
            what = "compiled, it raises or returns NaN, though uncompiled it does not; look for an integer overflow"
            raise Fault(self.player.label, what, at_function(frozen.steal if game.steals_left else frozen.explode))
        self.ratings = {option: float(ratings[option]) for option in legal_options(game, setup)}
        return picked
