"""The game for reinforcement learning."""

from collections.abc import Mapping
from typing import Any, Literal

from dosrollos_sim.bots.finding import BotLike, gather
from dosrollos_sim.engine.backends import LocalBackendName
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, read_deck
from dosrollos_sim.reading.rule_text import RulesLike, read_rules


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

    `bots` leaves some seats, counted from 1, to bots, as in {2: "greedy", 3: "expert"}. The others are the
    agents `seat_1` and so on.
    """
    from dosrollos_sim.environments.agents import RENDER_MODES, DosRollosEnv

    count = values.player_count(players)
    if not isinstance(bots, Mapping | None):
        raise InputError(f'bots must give the bot of each seat that has one, as in {{2: "greedy"}}, not {shown(bots)}.')
    seats = [values.whole_number(seat, "a bot's seat", 1, count) - 1 for seat in bots or {}]
    *seated, stand_in = gather([*(bots or {}).values(), next(iter((bots or {}).values()), "random")])
    if len(set(seats)) == count:
        raise InputError("every seat has a bot, which leaves no agent; use simulate, or free a seat.")
    table = [
        dict(zip(seats, seated, strict=True)).get(seat, stand_in) for seat in range(count)
    ]  # an agent's is never asked
    match = make_match(table, read_deck(deck), read_rules(rules), values.seed_or_fresh(None), "fixed")
    mode = None if render_mode is None else values.one_of(render_mode, "render_mode", RENDER_MODES)
    return DosRollosEnv(match, [seat for seat in range(count) if seat not in seats], backend, mode)
