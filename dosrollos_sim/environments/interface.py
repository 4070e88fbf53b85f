"""What the two environments share: their spaces, and where `reset` starts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.positions import game_of
from dosrollos_sim.environments.observing import observation_size, pass_action
from dosrollos_sim.errors import InputError, needs_extra, shown
from dosrollos_sim.kernel.setups import make_setup
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.reading import values
from dosrollos_sim.reading.position_files import read_position

try:
    from gymnasium import spaces
except ImportError:
    raise needs_extra("the environment", "env") from None


def action_space(match: Match) -> spaces.Discrete:
    return spaces.Discrete(pass_action(len(match.deck), match.players) + 1)


def observation_space(match: Match) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (observation_size(len(match.deck), match.players),), np.float32),
        action_mask=spaces.Box(0, 1, (int(action_space(match).n),), np.int8),
    )


def start_in(options: Mapping[str, Any] | None, match: Match) -> Game | None:
    """Returns the game at the position that the options of `reset` give, if they give one."""
    if not isinstance(options, Mapping | None):
        raise InputError(f'options must be a dict, as in {{"position": position}}, not {shown(options)}.')
    if not options or options == {"options": 1}:  # which PettingZoo's own test of an environment passes
        return None
    values.known_keys(options, "option", ["position"])
    position = read_position(options["position"])
    for what, same in {
        "deck": position.deck == match.deck,
        "rules": position.rules == match.rules,
        "players": position.players == match.players,
    }.items():
        if not same:
            raise InputError(f"the position and the environment differ in their {what}; give both the same.")
    if any(position.unlisted):
        raise InputError("a game cannot start from scores alone; give the position each seat's cards, in held.")
    return game_of(position, make_setup(match.deck, match.rules, match.players))
