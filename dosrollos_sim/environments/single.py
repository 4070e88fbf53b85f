"""The game as a Gymnasium environment with one learner."""

import logging
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from dosrollos_sim.bots.finding import BotLike, BotsLike
from dosrollos_sim.environments.making import vector_env
from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import player_count

log = logging.getLogger("dosrollos_sim")

_FORFEITED = (
    "An action that is not legal has forfeited a game. A learner that ignores the mask forfeits nearly all; "
    'have it pick among action_masks() or info["action_mask"]. This is said only once.'
)


class _Actions(gymnasium.spaces.Discrete):
    def sample(self, mask: np.ndarray | None = None, probability: np.ndarray | None = None) -> np.int64:
        """Gymnasium wants a mask of int8, but `action_masks` gives truth values, as learners want."""
        return super().sample(None if mask is None else np.asarray(mask, np.int8), probability)


class LearnersTable(gymnasium.Env):
    """It is one table of `vector_env`, whose arguments it takes. docs/research.md describes it."""

    def __init__(
        self,
        players: int = 4,
        *,
        bots: BotsLike | Mapping[int, BotLike] = "greedy",
        deck: DeckLike = None,
        rules: RulesLike = None,
        render_mode: None = None,
    ) -> None:
        self._tables = vector_env(1, players=players, bots=bots, deck=deck, rules=rules)
        self._players = player_count(players)
        self.action_space = _Actions(self._tables.single_action_space.n)
        self.observation_space = self._tables.single_observation_space["observation"]
        self._seen: dict[str, np.ndarray] = {}  # empty while no game is going
        self._has_begun = self._has_forfeited = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self._seen, info = self._tables.reset(seed=seed, options=options)
        for _ in range(0 if seed is None else seed % self._players):  # so that a seed for each game tries every seat
            self._seen, info = self._tables.reset(options=options)
        super().reset(seed=seed)
        self._has_begun = True
        self._info = {key: int(info[key][0]) for key in ("deal", "seat")}
        return self._seen["observation"][0], self._info | {"action_mask": self._seen["action_mask"][0]}

    def action_masks(self) -> np.ndarray:
        """After a game's end only the pass is marked, since a vector of tables asks for a mask before it resets."""
        if not self._has_begun:
            raise InputError("no game is going; call reset.")
        if not self._seen:
            return np.arange(self.action_space.n) == self.action_space.n - 1
        return self._seen["action_mask"][0] == 1

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """An action that is not legal forfeits the game, since Gymnasium's tools try any."""
        seen, reward, won_or_lost, unfinished = self._seen, [0.0], [True], [False]
        if np.size(action) != 1 or np.asarray(action).dtype.kind not in "iu":
            raise InputError(f"an action is one whole number, not {shown(action)}.")
        if not self._seen:
            raise InputError("no game is going; call reset.")
        is_legal = action in np.flatnonzero(self.action_masks())
        if is_legal:
            seen, reward, won_or_lost, unfinished, _ = self._tables.step(np.array([action], np.int64).ravel())
        elif not self._has_forfeited:
            self._has_forfeited = True
            log.warning(_FORFEITED)
        self._seen = {} if won_or_lost[0] or unfinished[0] else seen
        info = self._info | {"action_mask": seen["action_mask"][0].copy(), "forfeited": not is_legal}
        return seen["observation"][0].copy(), float(reward[0]), bool(won_or_lost[0]), bool(unfinished[0]), info
