"""The game for reinforcement learning."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from dosrollos_sim.bots.finding import BotLike, BotsLike
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends import LocalBackendName
from dosrollos_sim.engine.match import against, make_match
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, read_game_of
from dosrollos_sim.reading.rule_text import RulesLike


def env(
    players: int = 4,
    *,
    deck: DeckLike = None,
    rules: RulesLike = None,
    bots: Mapping[int, BotLike] | None = None,
    backend: LocalBackendName = "cpu",
    render_mode: Literal["ansi", "human"] | None = None,
) -> Any:
    """Returns a PettingZoo AEC environment, from the extra `env`. An agent acts at each of its steals and explosions.

    players: the seats, 2 to 8.
    deck: as for `simulate`.
    rules: as for `simulate`.
    bots: the bot of each seat that has one, counted from 1. The others are the agents `seat_1` and so on.
    backend: "python" runs those bots uncompiled.
    render_mode: "ansi" returns the table as text, and "human" prints it at each step.

    >>> dr.env(3, bots={2: "greedy", 3: "random"}).reset(seed=1)
    """
    from dosrollos_sim.environments.agents import RENDER_MODES, DosRollosEnv

    count = values.player_count(players)
    if not isinstance(bots, Mapping | None):
        raise InputError(f'bots must give the bot of each seat that has one, as in {{2: "greedy"}}, not {shown(bots)}.')
    by_seat = _by_seat(bots or {}, count)
    if len(by_seat) == count:
        raise InputError("every seat has a bot, which leaves no agent; use simulate, or free a seat.")
    stand_in = replace(next(iter(by_seat.values()), None) or gather(["random"])[0])  # for the agents; never asked
    table = [by_seat.get(seat, stand_in) for seat in range(count)]
    match = make_match(table, *read_game_of(deck, rules), values.seed_or_fresh(None), "fixed")
    mode = None if render_mode is None else values.one_of(render_mode, "render_mode", RENDER_MODES)
    return DosRollosEnv(match, [seat for seat in range(count) if seat not in by_seat], backend, mode)


def vector_env(
    count: int,
    *,
    players: int = 4,
    deck: DeckLike = None,
    rules: RulesLike = None,
    bots: BotsLike | Mapping[int, BotLike] = "greedy",
) -> Any:
    """Returns a Gymnasium `VectorEnv` of `count` tables, each with one learner among bots, from the extra `env`.

    count: the tables.
    players: the seats at each, 2 to 8.
    deck: as for `simulate`.
    rules: as for `simulate`.
    bots: the others. The learner then takes each seat of each deal in turn. Given by seat, as in
        {1: "greedy", 3: "expert"}, they leave it the one seat that is free.

    >>> seen, info = dr.vector_env(64, bots="greedy").reset(seed=1)
    """
    from dosrollos_sim.environments.vector import DosRollosVectorEnv

    tables, size = values.whole_number(count, "count", 1, 2**18), values.player_count(players)
    (learner,) = gather(["random"])  # which only holds the learner's place, and is never asked
    if isinstance(bots, Mapping):
        by_seat = _by_seat(bots, size)
        if len(by_seat) != size - 1:
            raise InputError(f"the learner takes one seat, so bots must fill {size - 1}, not {len(by_seat)}.")
        line_up, seating = LineUp(tuple(by_seat.get(seat, learner) for seat in range(size))), "fixed"
    else:
        line_up, seating = against(learner, gather(bots), size), "balanced"
    match = make_match(line_up, *read_game_of(deck, rules), values.seed_or_fresh(None), seating)
    return DosRollosVectorEnv(match, match.bots.index(learner), tables)


def _by_seat(bots: Mapping[int, BotLike], players: int) -> dict[int, FrozenBot]:
    seats = [values.whole_number(seat, "a bot's seat", 1, players) - 1 for seat in bots]
    return dict(zip(seats, gather(list(bots.values())) if bots else (), strict=True))
