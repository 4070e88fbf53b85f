"""A match: all that decides its games."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dosrollos_sim import options
from dosrollos_sim.bots.bot import Player
from dosrollos_sim.engine import seating as seatings
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules, player_count
from dosrollos_sim.kernel import deals, events, flow
from dosrollos_sim.kernel.setting import make_setup, new_game
from dosrollos_sim.kernel.state import MAX_PARAMS, Game, Setup
from dosrollos_sim.kernel.streams import stream_keys


@dataclass(frozen=True, eq=False)
class Variant:
    """A build of the kernel: the game's record, and the hooks that a watcher replaces."""

    name: str
    record: type[Game] = Game
    swaps: dict[object, object] = field(default_factory=dict)
    checked: bool = False  # check every index


PLAIN = Variant("plain")
FLOW = Variant("flow", flow.FlowGame, {events.note: flow.note_flow, deals.tally_watched: flow.tally_flow})


@dataclass(frozen=True, eq=False)
class Match:
    bots: tuple[Player, ...]  # all different
    seats: tuple[int, ...]  # which of them sits in each seat, as given
    deck: Deck
    rules: Rules
    seating: str
    seed: int
    variant: Variant = PLAIN
    start: Game | None = None  # a position to play on from, instead of a new game

    @property
    def players(self) -> int:
        return len(self.seats)

    @property
    def schedule(self) -> np.ndarray:
        return seatings.schedule(self.seats, self.seating)

    @property
    def deals_per_cycle(self) -> int:
        return self.schedule.shape[0]

    @property
    def games_per_deal(self) -> int:
        return self.schedule.shape[1]

    def deals_for(self, games: int) -> int:
        """Whole cycles that hold at least this many games."""
        return -(-games // (self.deals_per_cycle * self.games_per_deal)) * self.deals_per_cycle

    def independent_game(self, n: int) -> int:
        """One game of the nth deal. Successive ones share no luck, and go through all the seatings."""
        return n * self.games_per_deal + n // self.deals_per_cycle % self.games_per_deal

    def make_setup(self) -> Setup:
        setup = make_setup(self.deck, self.rules, self.players).copy()
        setup.deals_per_cycle, setup.games_per_deal = self.deals_per_cycle, self.games_per_deal
        setup.keys = stream_keys(self.seed)
        for index, bot in enumerate(self.bots):
            setup.params[index * MAX_PARAMS : index * MAX_PARAMS + len(bot.params)] = map(float, bot.params.values())
        return setup

    def make_start(self) -> Game:
        return self.start or new_game(self.deck, self.variant.record)

    def snapshot(self) -> "Match":
        """Without the user's live functions, so that it can be kept or sent to another machine."""
        return replace(self, bots=tuple(bot.snapshot() for bot in self.bots))


def fill_table(named: Sequence[Player], players: object = None) -> list[Player]:
    """A player for each seat: the names cycle. One or two names mean four seats, as a duel has but one victim."""
    count = player_count(players) if players is not None else 4 if len(named) <= 2 else min(len(named), MAX_PLAYERS)
    if len(named) > count:
        fix = "name fewer" if len(named) > MAX_PLAYERS else "name fewer or raise players"
        raise InputError(f"{len(named)} bots do not fit {count} seats; {fix}.")
    return [named[seat % len(named)] for seat in range(count)]


def against(bot: Player, field: Sequence[Player], players: object) -> list[Player]:
    """The bot in one seat, and the field's names cycling through the others."""
    count = player_count(max(4, len(field) + 1) if players is None else players)
    if len(field) >= count:
        raise InputError(f"{len(field)} opponents do not fit {count - 1} seats; name fewer or raise players.")
    return [bot] + [field[seat % len(field)] for seat in range(count - 1)]


def make_match(
    seated: Sequence[Player], deck: Deck, rules: Rules, seed: int, seating: str = "balanced", variant: Variant = PLAIN
) -> Match:
    check_winnable(deck, rules.target)
    bots = tuple(dict.fromkeys(seated))
    seats = tuple(bots.index(player) for player in seated)
    return Match(bots, seats, deck, rules, options.one_of(seating, "seating", seatings.SEATINGS), seed, variant)
