"""A bot's machine code, from the cache or the compiler."""

from functools import partial

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.uncompiled import UncompiledChooser
from dosrollos_sim.bots.watchdog import watching
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.machine_code import MachineCode, Raised
from dosrollos_sim.kernel.choices import legal_options
from dosrollos_sim.kernel.records import CAPACITY, capacity_for, capacity_in_words, pack
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.threads import in_background, result_of


def _compile(bot: FrozenBot, capacity: int) -> MachineCode:
    from dosrollos_sim.bots.compile.chooser import compile_chooser

    try:
        return compile_chooser(bot, capacity)
    except Fault as fault:
        return MachineCode(b"", [], refusal=f"{fault.what}: {fault.where}".removesuffix(": "))


def bot_piece(bot: FrozenBot, capacity: int) -> loading.Piece:
    what = f"the bot {bot.name}{capacity_in_words(capacity)}"
    return loading.Piece(what, ("bot", bot.build, capacity), partial(_compile, bot.snapshot(), capacity))


class CompiledChooser(UncompiledChooser):
    """Lets the uncompiled kernel ask a compiled bot, so that a replay shows the very ratings of the run."""

    def __init__(self, bot: FrozenBot, setup: Setup, deck: Deck, rules: Rules) -> None:
        super().__init__(bot, setup, deck, rules)
        self._capacity = capacity_for(len(deck))
        (self._code,) = loading.load([bot_piece(bot, self._capacity)])
        self._packed = pack(setup, self._capacity)

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        try:
            return self.ask_machine_code(game, bot)
        except Raised:  # as in a run, Python then gives the answer, or the fault with its line
            return super().__call__(game, setup, bot)

    def ask_machine_code(self, game: Game, bot: int) -> int:
        ratings = np.zeros(CAPACITY)
        arguments = pack(game, self._capacity), self._packed, bot, ratings
        with watching(lambda: (self.bot.label, None)):
            picked = result_of(in_background(lambda: self._code.call(*arguments)))  # where Ctrl-C need not wait
        self.ratings = {option: float(ratings[option]) for option in legal_options(game, self._setup)}
        return picked
