"""The game as a PettingZoo environment, on the uncompiled kernel."""

from typing import Any, cast

import numpy as np

from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.engine.diagnosis import failing_at, make_tracer
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.positions import State
from dosrollos_sim.environments import interface
from dosrollos_sim.environments.observing import allow, observation_size, observe, options_of, pass_action
from dosrollos_sim.errors import InputError, needs_extra
from dosrollos_sim.game.cards import most_actions
from dosrollos_sim.kernel.state import NOBODY, Game
from dosrollos_sim.kernel.streams import stream_keys
from dosrollos_sim.reading import values
from dosrollos_sim.reading.position_files import Position

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
except ImportError:
    raise needs_extra("the environment", "env") from None

RENDER_MODES = ["ansi", "human"]


class DosRollosEnv(AECEnv):
    """docs/research.md describes its actions, observations and rewards."""

    metadata = {"name": "dos_rollos_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, match: Match, agent_seats: list[int], backend: str, render_mode: str | None) -> None:
        super().__init__()
        self.render_mode = render_mode
        self._seats = {f"seat_{seat + 1}": seat for seat in agent_seats}
        self.possible_agents = list(self._seats)
        self._tracer = make_tracer(match, backend if len(agent_seats) < match.players else "python")
        self._games, self._begun = 0, cast(State | None, None)
        self._keys, self._most_actions = stream_keys(match.seed), most_actions(match.deck.cards, match.rules)
        self.action_spaces = {agent: interface.action_space(match) for agent in self._seats}
        self.observation_spaces = {agent: interface.observation_space(match) for agent in self._seats}

    @property
    def _match(self) -> Match:
        return self._tracer.match

    @property
    def _state(self) -> State:
        if self._begun is None:
            raise InputError("no game has begun; call reset first.")
        return self._begun

    @property
    def _game(self) -> Game:
        return self._state.game

    def last(self, observe: bool = True) -> Any:
        self._check_running()
        return super().last(observe)

    def _check_running(self) -> None:
        if self._state.is_over and not self.agents:
            raise InputError("the game is over and every agent has left it; call reset.")

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begins the seed's first game or, without a seed, the next game. The one option is a `position`."""
        start = interface.start_in(options, self._match)
        if seed is not None:
            self._keys, self._games = stream_keys(values.seed_or_fresh(seed)), 0
        self._tracer.setup.keys = self._keys  # copies of an environment share its tracer
        self._begun, self._games = State(self._tracer.begin(self._games, start), self._tracer.setup), self._games + 1
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]
        self._play_bots()

    def _play_bots(self) -> None:
        """Plays until an agent has a choice, or the game is over."""
        state, game = self._state, self._game
        while not state.is_over and game.me not in self._seats.values():
            with failing_at(self._tracer, game):
                state.apply(self._tracer.pick(self._match.seats[game.me], game))
        if not state.is_over:
            self.agent_selection = f"seat_{game.me + 1}"

    def _mask(self, seat: int) -> np.ndarray:
        mask = np.zeros(pass_action(len(self._match.deck), self._match.players) + 1, np.int8)
        if self._state.is_over:
            mask[-1] = 1
        elif seat == self._game.me:
            allow(self._game, self._tracer.setup, mask)
        return mask

    def step(self, action: int | None) -> None:
        self._check_running()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        legal = np.flatnonzero(self._mask(self._seats[agent])).tolist()
        picked = np.asarray(action)  # a network's answer comes in an array
        if picked.size != 1 or picked.item() not in legal:
            raise InputError(f"action {action} is not legal now; pick one whose action_mask is 1.")
        self._cumulative_rewards[agent] = 0.0
        if not self._state.is_over:
            option = options_of(picked, self._game.me, len(self._match.deck), self._match.players)
            self._state.apply(int(option.item()))
            self._play_bots()
        if self._state.is_over:
            winner = self._state.winner
            self.rewards = {name: float(seat == winner) for name, seat in self._seats.items()}
            (self.truncations if winner == NOBODY else self.terminations).update(dict.fromkeys(self.agents, True))
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        seen = np.zeros(observation_size(len(self._match.deck), self._match.players), np.float32)
        observe(self._game, self._tracer.setup, self._seats[agent], self._most_actions, seen)
        return {"observation": seen, "action_mask": self._mask(self._seats[agent])}

    def position(self) -> Position:
        """Returns the table now, while an agent has a choice."""
        if self._state.is_over:
            raise InputError("the game is over, so it has no position; call reset.")
        return position_of(self._game, self._tracer.setup, self._match.deck, self._match.rules)

    def render(self) -> str | None:
        over = self._state.is_over
        shown = f"The game is over. Scores: {self._game.score[: self._match.players]}" if over else str(self.position())
        if self.render_mode != "human":
            return shown
        print(shown)
        return None

    def close(self) -> None:
        pass
