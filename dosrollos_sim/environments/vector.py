"""The game as a Gymnasium vector environment, on the kernel that pauses."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dosrollos_sim.engine import vetting
from dosrollos_sim.engine.backends.chunks import Build, DealFailed
from dosrollos_sim.engine.backends.cpu import sides_in_python
from dosrollos_sim.engine.backends.seated import NUMBER, OPTION, STAGE, CompiledBotFailed
from dosrollos_sim.engine.backends.tables import Tables, pausing_piece
from dosrollos_sim.engine.checks import Checks
from dosrollos_sim.engine.match import Match
from dosrollos_sim.environments import interface
from dosrollos_sim.environments.observing import observation_size, options_of, pass_action
from dosrollos_sim.errors import BotError, InputError, needs_extra
from dosrollos_sim.game.cards import most_actions
from dosrollos_sim.jit import loading
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel.play import OVER
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.reading import values

try:
    from gymnasium import vector
except ImportError:
    raise needs_extra("the environment", "env") from None

log = logging.getLogger("dosrollos_sim")


Arrays = dict[str, np.ndarray]


def _compile(build: Build) -> MachineCode:
    from dosrollos_sim.environments.compiled_observer import compile_observer

    return compile_observer(build)


def _observer_piece(match: Match) -> loading.Piece:
    build = Build.of(match, pauses=True)
    return loading.Piece("the observations", ("observer", build.name), partial(_compile, build))


class DosRollosVectorEnv(vector.VectorEnv):
    """docs/research.md describes its actions, observations and rewards."""

    metadata = {"autoreset_mode": vector.AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, match: Match, learner: int, count: int) -> None:
        """`learner` is the place among the match's bots of the one that stands in for it."""
        self.num_envs, self._learner, self._seating, self._line_up = count, learner, match.seating, match.line_up
        self.single_action_space = interface.action_space(match)
        self.single_observation_space = interface.observation_space(match)
        self.action_space = vector.utils.batch_space(self.single_action_space, count)
        self.observation_space = vector.utils.batch_space(self.single_observation_space, count)
        self._most_actions = most_actions(match.deck.cards, match.rules)
        vetting.vet([match], [pausing_piece(match), _observer_piece(match)])
        for line in (*match.misfits().values(), *vetting.notices([match]).values()):
            log.warning(line)
        self._checks = Checks()
        self._seat(match)
        self._first_unplayed, self._masks = 0, np.zeros((0, 0), np.int8)

    def _seat(self, match: Match) -> None:
        self._tables = Tables(match, self.num_envs, sides_in_python(match), [self._learner])
        self._seat_by_game = (match.schedule == self._learner).argmax(axis=2).ravel()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, Arrays]:
        """Begins the seed's first games or, without a seed, the next. With a `position`, all games start there."""
        if isinstance(options, Mapping) and "reset_mask" in options:
            return self._reset_some(options["reset_mask"], is_alone=seed is None and len(options) == 1)
        super().reset(seed=None if seed is None else values.seed_or_fresh(seed))
        match = replace(self._tables.match, line_up=self._line_up, seating=self._seating)
        start = interface.start_in(options, match)
        if start and match.seating != "fixed":  # the learner takes the roller's seat
            match = match.seated_as(np.roll(match.seats, start.me).tolist())
        if seed is not None:
            match, self._first_unplayed = replace(match, seed=values.seed_or_fresh(seed)), 0
        elif len(self._masks):
            self._first_unplayed = int(self._tables.orders[:, NUMBER].max()) + 1
        if seed is not None or start or self._tables.match.start or not len(self._masks):
            self._seat(replace(match, start=start))
        self._tables.begin(slice(None), self._first_unplayed + np.arange(self.num_envs))
        self._ended = np.zeros(self.num_envs, np.bool_)
        observations, _ = self._play_on()
        return observations, self._info()

    def _reset_some(self, given: object, is_alone: bool) -> tuple[Arrays, Arrays]:
        """Each marked table begins its next game, and the others stay as they are."""
        marked, tables = np.asarray(given), self._tables
        if not len(self._masks) or not is_alone:
            raise InputError("a reset_mask goes on from a whole reset, and takes no seed or position; reset all first.")
        if marked.shape != (self.num_envs,) or marked.dtype != np.bool_:
            raise InputError(f"a reset_mask is an array of {self.num_envs:,} truth values, one for each table.")
        tables.begin(np.flatnonzero(marked), tables.orders[marked, NUMBER] + self.num_envs)
        self._ended &= ~marked
        return self._play_on()[0], self._info()

    def step(self, actions: np.ndarray) -> tuple[Arrays, np.ndarray, np.ndarray, np.ndarray, Arrays]:
        """A table whose game ended at the last step ignores its action, and begins its next game."""
        tables, match, actions = self._tables, self._tables.match, self._checked(actions)
        choosing, restarting = np.flatnonzero(tables.orders[:, STAGE] != OVER), np.flatnonzero(self._ended)
        tables.pick(choosing, options_of(actions[choosing], self._seats[choosing], len(match.deck), match.players))
        tables.begin(restarting, tables.orders[restarting, NUMBER] + self.num_envs)
        observations, winners = self._play_on()
        # A game without a choice for the learner takes one step too, its pass.
        self._ended = (winners >= 0) & ~self._ended
        rewards, unfinished = (self._ended & (winners == self._seats)).astype(np.float64), winners == NOBODY
        return observations, rewards, self._ended & ~unfinished, self._ended & unfinished, self._info()

    def _checked(self, given: object) -> np.ndarray:
        if not len(self._masks):
            raise InputError("no game has begun; call reset first.")
        actions = np.asarray(given)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(f"step takes {self.num_envs:,} whole numbers, an action for each table.")
        actions = actions.astype(np.int64, copy=False)
        within = actions.clip(0, self._masks.shape[1] - 1)
        legal = (self._masks[np.arange(self.num_envs), within] == 1) & (within == actions) | self._ended
        if not legal.all():
            table = legal.argmin()
            raise InputError(f"action {actions[table]} is not legal at table {table}; pick one whose action_mask is 1.")
        return actions

    def _play_on(self) -> tuple[Arrays, np.ndarray]:
        """Returns the observations, and each table's winner, or -1 while its game goes on."""
        tables, match, count = self._tables, self._tables.match, self.num_envs
        with self._telling_of_faults():
            tables.play_on()
            self._checks.rate_again(match, tables.take_samples())
        self._seats = self._seat_by_game[tables.orders[:, NUMBER] % len(self._seat_by_game)]
        sizes, winners = (
            (len(match.deck), match.players),
            np.where(tables.orders[:, STAGE] == OVER, tables.orders[:, OPTION], -1),
        )
        seen = np.zeros((count, observation_size(*sizes)), np.float32)
        self._masks = np.zeros((count, pass_action(*sizes) + 1), np.int8)
        (observer,) = loading.load([_observer_piece(match)])
        games = tables.seated.setup, tables.games, tables.orders, count
        observer.call(*games, self._most_actions, self._seats, seen, self._masks)
        return {"observation": seen, "action_mask": self._masks.copy()}, winners

    def _info(self) -> Arrays:
        numbers, everywhere = self._tables.orders[:, NUMBER], np.ones(self.num_envs, np.bool_)
        info = {"deal": numbers // self._tables.match.games_per_deal, "seat": self._seats + 1}
        return info | {f"_{key}": everywhere for key in info}

    @contextmanager
    def _telling_of_faults(self) -> Iterator[None]:
        masks, self._masks = self._masks, self._masks[:0]  # after a fault, the games cannot go on
        try:
            yield
        except DealFailed as failure:
            assert failure.fault
            raise BotError(failure.fault.message(advice="Mend it, and make the environment again.")) from None
        except CompiledBotFailed as failure:
            vetting.stop_compiling(bot := self._tables.match.sides[failure.side], failure.raised)
            raise BotError(f"bot {bot.label} failed as compiled code; call reset, and it plays as Python.") from None
        self._masks = masks
