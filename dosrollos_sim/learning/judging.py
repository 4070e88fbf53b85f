"""Judges each seat's chance to win at any moment of one game: by a network where it is right, else by rollouts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.bots.finding import shipped_bot
from dosrollos_sim.bots.uncompiled import UncompiledChooser
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.match import Match, make_match
from dosrollos_sim.engine.positions import after, is_over
from dosrollos_sim.kernel.play import winner_of
from dosrollos_sim.kernel.setups import make_setup
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.learning.gradients import chances
from dosrollos_sim.learning.samples import sampler_for

_CHECKED_MOMENTS = 40
_TOLERANCE = 0.04  # of a seat's chance, or of their sum, beyond the noise of the rollouts
_MOST_ROLLOUTS, _FEWEST_ROLLOUTS = 4000, 30
_WINS_IN_ALL = 6e7  # of cards, which bounds the time that a very long game takes


class NetworkJudge:
    """Judges by `champion`, or by a bot of the match that was solved for this very game."""

    def __init__(self, match: Match) -> None:
        game = (match.deck, match.rules, match.players)
        solved = (bot for bot in match.bots if bot.trained_for == game and not bot.params["reply"])
        self.bot = next(solved, None) or shipped_bot("champion")
        self._setup = make_setup(*game)
        self._chooser = UncompiledChooser(self.bot, self._setup, match.deck, match.rules)

    def chances(self, game: Game) -> np.ndarray:
        """Returns each seat's, once any actions that are due have been made as the network would make them."""
        while game.steals_left or game.explosions_left:
            game = after(game, self._setup, self._chooser(game, self._setup, 0))
        if is_over(game, self._setup):
            return np.eye(self._setup.players)[winner_of(game, self._setup)]
        weights = self.bot.params["weights"]
        return chances(weights, sampler_for(weights).inputs_of(game, self._setup)[np.newaxis])[0].astype(float)

    def after_each(self, game: Game, options: Sequence[int]) -> list[np.ndarray]:
        return [self.chances(after(game, self._setup, option)) for option in options]


class RolloutJudge:
    """Judges by playing on with these bots in the seats, always on the same dice."""

    def __init__(self, match: Match, seated: Sequence[FrozenBot], rollouts: int) -> None:
        self._match = make_match(seated, match.deck, match.rules, hashed("judge", match.seed), "fixed")
        self.labels, self.rollouts = self._match.labels, rollouts

    def rows(self, game: Game) -> np.ndarray:
        """Returns each rollout's winner, rolls, steals, explosions and scores."""
        match, never_stop = replace(self._match, start=game), np.zeros(1, np.int64)
        return backend_named("cpu").play(match, 0, self.rollouts, True, never_stop).rows

    def _shares(self, winners: np.ndarray) -> np.ndarray:
        return (winners[:, np.newaxis] == np.arange(self._match.players)).mean(axis=0)

    def chances(self, game: Game) -> np.ndarray:
        return self._shares(self.rows(game)[:, 0])

    def after_each(self, game: Game, options: Sequence[int]) -> list[np.ndarray]:
        """An option gets the chances of the first unless it clearly differs, so that noise is not called a mistake."""
        played = [self.rows(after(game, self._match.make_setup(), option))[:, 0] for option in options]
        gains = [(winners == game.me).astype(int) - (played[0] == game.me) for winners in played]
        is_clear = [abs(gain.sum()) > 3 * np.sqrt(np.count_nonzero(gain)) for gain in gains]
        return [self._shares(winners if clear else played[0]) for winners, clear in zip(played, is_clear, strict=True)]


Judge = NetworkJudge | RolloutJudge


def evenly_spaced(games: Sequence[Game], most: int) -> Iterable[Game]:
    return (games[n] for n in np.unique(np.linspace(0, len(games) - 1, most).round().astype(int)))


def judge_for(match: Match, moments: Sequence[Game], questions: int, seats: Sequence[int]) -> Judge:
    """Takes the network unless rollouts show it to be off at some of these moments of a game.

    The rollouts that then take over are by the game's own bots, in these `seats`, with `expert` for a user's.
    `questions` is about how many positions will be judged.
    """
    network, expert = NetworkJudge(match), shipped_bot("expert")
    experts = [expert] * match.players
    actions = RolloutJudge(match, experts, _FEWEST_ROLLOUTS).rows(moments[0])[:, 2:4].sum(axis=1).mean()
    wins_a_game = max(len(moments), actions)

    def affordable(seated: list[FrozenBot], positions: int) -> RolloutJudge:
        rollouts = np.clip(_WINS_IN_ALL / wins_a_game / positions, _FEWEST_ROLLOUTS, _MOST_ROLLOUTS)
        return RolloutJudge(match, seated, int(rollouts))

    checker = affordable(experts, _CHECKED_MOMENTS)
    for game in evenly_spaced(moments, _CHECKED_MOMENTS):
        guess, truth = (np.append(one, one.sum()) for one in (network.chances(game), checker.chances(game)))
        noise = np.sqrt(np.abs(truth * (1 - truth)) / checker.rollouts)
        if (np.abs(guess - truth) > _TOLERANCE + 3 * noise).any():
            return affordable([match.bots[n] if match.bots[n].version else expert for n in seats], questions)
    return network
