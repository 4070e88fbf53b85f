"""Each seat's chance to win at any moment of one game, as a network estimates it."""

from collections.abc import Iterable

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.finding import stored_bot
from dosrollos_sim.bots.uncompiled import UncompiledChooser
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.positions import after
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.setups import make_setup
from dosrollos_sim.kernel.state import NOBODY, Game
from dosrollos_sim.learning.gradients import chances
from dosrollos_sim.learning.samples import inputs_of


class Judge:
    """Judges by `master`, or by a bot of the match that was solved for this very game."""

    def __init__(self, match: Match) -> None:
        game = (match.deck, match.rules, match.players)
        solved = (bot for bot in match.bots if bot.trained_for == game and not bot.params["reply"])
        self.bot = next(solved, None) or FrozenBot.of(stored_bot("master"))
        self._setup, self._chooser = make_setup(*game), UncompiledChooser(self.bot)

    def chances(self, game: Game) -> np.ndarray:
        """Returns the chances after any actions that are due have been made as the network would make them."""
        while game.steals_left or game.explosions_left:
            game = after(game, self._setup, self._chooser(game, self._setup, 0))
        if (winner := winner_of(game, self._setup)) != NOBODY:
            return np.eye(self._setup.players)[winner]
        return chances(self.bot.params["weights"], inputs_of(game, self._setup)[np.newaxis])[0].astype(float)

    def after_each(self, game: Game, options: Iterable[int]) -> dict[int, np.ndarray]:
        return {option: self.chances(after(game, self._setup, option)) for option in options}
