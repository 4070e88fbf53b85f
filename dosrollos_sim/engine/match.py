"""A match: all that decides its games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine import seating as seatings
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck, check_winnable, unseen_by_bots
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules, spell_changes
from dosrollos_sim.kernel.hooks import restore
from dosrollos_sim.kernel.luck.ledger import LuckyGame
from dosrollos_sim.kernel.luck.rolls import with_luck
from dosrollos_sim.kernel.records import capacity_for
from dosrollos_sim.kernel.setups import make_setup, new_game
from dosrollos_sim.kernel.state import MAX_PARAMS, MAX_SIDES, Game, Setup
from dosrollos_sim.kernel.streams import stream_keys
from dosrollos_sim.kernel.watchers.watcher import UNWATCHED, Watcher
from dosrollos_sim.reading.values import one_of, player_count
from dosrollos_sim.rulebooks.books import Rulebook
from dosrollos_sim.words import in_words

_PLAN_NOTHING = {"greedy", "leader-hunter", "underdog", "revenge"}  # of the shipped bots: these go by the table alone


@dataclass(frozen=True, eq=False)
class Match:
    bots: tuple[FrozenBot, ...]  # all different
    line_up: LineUp[int]  # by their places in `bots`
    deck: Deck
    rules: Rules
    seating: str
    seed: int
    watcher: Watcher = UNWATCHED
    start: Game | None = None  # a position to play on from, instead of a new game

    @property
    def seats(self) -> tuple[int, ...]:
        return self.line_up.seats

    @property
    def players(self) -> int:
        return len(self.seats)

    @property
    def labels(self) -> list[str]:
        return [bot.label for bot in self.bots]

    @property
    def sides(self) -> list[FrozenBot]:
        """Returns who makes each bot's steals and who its explosions, in the order of `choices.side_of`."""
        return [side for bot in self.bots for side in bot.sides]

    @property
    def policies(self) -> list[FrozenBot]:
        """Returns each side once: these are what is compiled and asked."""
        return list(dict.fromkeys(self.sides))

    @property
    def capacity(self) -> int:
        return capacity_for(len(self.deck))

    @property
    def schedule(self) -> np.ndarray:
        return seatings.schedule(self.line_up, self.seating)

    @property
    def cycle(self) -> np.ndarray:
        return seatings.cycle(self.line_up, self.seating)

    @property
    def deals_per_cycle(self) -> int:
        return self.schedule.shape[0]

    @property
    def games_per_deal(self) -> int:
        return self.schedule.shape[1]

    def deals_for(self, games: int) -> int:
        """Returns whole cycles that hold at least this many games."""
        return -(-games // (self.deals_per_cycle * self.games_per_deal)) * self.deals_per_cycle

    def independent_game(self, n: int) -> int:
        """Returns one game of the nth deal. Successive ones share no luck, and go through all the seatings."""
        return n * self.games_per_deal + n // self.deals_per_cycle % self.games_per_deal

    def seats_in(self, game: int) -> tuple[int, ...]:
        """Returns the bot in each seat in the game of this number, from 0."""
        cycle = self.schedule.reshape(-1, self.players)
        return tuple(cycle[game % len(cycle)].tolist())

    def seated_as(self, seats: Sequence[int]) -> "Match":
        """Returns the match with these of its bots in fixed seats."""
        return replace(self, line_up=LineUp(tuple(seats)), seating="fixed")

    def make_setup(self) -> Setup:
        setup = make_setup(self.deck, self.rules, self.players).copy()
        setup.deals_per_cycle, setup.games_per_deal = self.deals_per_cycle, self.games_per_deal
        setup.parties = self.players if self.games_per_deal == 1 else len(self.bots)
        setup.has_rulebook, setup.logs_misses = bool(self.rules.book), self.watcher.logs_misses
        setup.keys, setup.last_bot = stream_keys(self.seed), len(self.bots) - 1
        setup.reads_allies = any(not bot.version and bot.reads("allies") for bot in self.bots)
        setup.params, setup.arrays = self._params[0][:], self.arrays.ctypes.data
        return setup

    @property
    def arrays(self) -> np.ndarray:
        """Returns the bytes of all the parameters that are arrays."""
        return self._params[1]

    @cached_property
    def _params(self) -> tuple[list[float], np.ndarray]:
        own, data = {bot: [0.0] * MAX_PARAMS for bot in self.policies}, b""
        for bot in self.policies:
            for slot, value in enumerate(bot.params.values()):
                own[bot][slot] = len(data) if isinstance(value, np.ndarray) else float(value)
                if isinstance(value, np.ndarray):
                    data += value.tobytes() + bytes(-value.nbytes % 64)
        numbers = [number for side in self.sides for number in own[side]]
        numbers += [0.0] * (MAX_SIDES * MAX_PARAMS - len(numbers))
        space = np.zeros(len(data) + 128, np.uint8)
        aligned = space[-space.ctypes.data % 64 :]  # a vector that straddles two cache lines loads at half speed
        aligned[: len(data)] = np.frombuffer(data, np.uint8)
        return numbers, aligned

    def misfits(self) -> dict[str, str]:
        """Returns a sentence, by label, about each bot that was made for another game."""
        found: dict[str, str] = {}
        shipped = {bot.version.split()[0] for bot in self.policies if bot.version} - {"random"}
        if shipped and (unseen := unseen_by_bots(self.deck, self.rules, shipped == {"champion"})):
            found[""] = unseen
        if isinstance(book := self.rules.book, Rulebook):
            found[f"rulebook {book.label}"] = book.in_a_sentence()
            if book.replaced:
                for name in sorted(shipped - _PLAN_NOTHING):
                    found[f"the plans of {name}"] = f"The bot {name} plans by the sheet's rules, not by a rulebook's."
        for bot in self.policies:
            if game := bot.trained_for:
                differences = [
                    (game.deck != self.deck, f"the deck {game.deck.name} as it was then"),
                    (
                        game.rules != self.rules,
                        f"the rules {', '.join(spell_changes(game.rules)) or 'at their defaults'}",
                    ),
                    (game.players != self.players, f"{game.players} players"),
                ]
                if others := [words for differs, words in differences if differs]:
                    found[bot.label] = f"Bot {bot.label} was solved for {in_words(others)}, so it may play worse here."
        return found

    def make_start(self) -> Game:
        game = new_game(make_setup(self.deck, self.rules, self.players), self.watcher.record)
        if self.start:
            restore(game, self.start)
        if isinstance(game, LuckyGame):
            game.weighed_rolls, game.is_common = game.rolls, bool(self.watcher.detours)
        return game

    @property
    def cancels_luck(self) -> bool:
        return bool(self.watcher.luck)

    def cancelling_luck(self, wanted: bool = True) -> "Match":
        """Returns a match of the same games that, if wanted, also measures their luck.

        That is worked out for the sheet's rolls, and so would be biased under a rulebook.
        """
        is_new = wanted and not self.cancels_luck and not self.rules.book
        return replace(self, watcher=with_luck(self.watcher)) if is_new else self


def fill_table(named: Sequence[FrozenBot], players: object = None, take_turns: bool = True) -> LineUp[FrozenBot]:
    """Shares the seats among the names. One or two names mean four seats, as a duel has but one victim."""
    count = player_count(players) if players is not None else 4 if len(named) <= 2 else min(len(named), MAX_PLAYERS)
    if len(named) > count:
        fix = "name fewer" if len(named) > MAX_PLAYERS else "name fewer, or seat more players"
        raise InputError(f"{len(named)} bots do not fit {count} seats; {fix}.")
    return LineUp.cycling(named, count, take_turns)


def against(bot: FrozenBot, field: Sequence[FrozenBot], players: object, take_turns: bool = True) -> LineUp[FrozenBot]:
    """Gives the bot one seat, and shares the others among the field's names.

    The bot is counted apart from the field, even among its own kind.
    """
    count = player_count(max(4, len(field) + 1) if players is None else players)
    if len(field) >= count:
        raise InputError(f"{len(field)} opponents do not fit a table of {count}; name fewer, or seat more players.")
    others = LineUp.cycling(field, count - 1, take_turns)
    return LineUp((replace(bot) if bot in field else bot, *others.seats), others.in_turn)


def make_match(
    seated: LineUp[FrozenBot] | Sequence[FrozenBot],
    deck: Deck,
    rules: Rules,
    seed: int,
    seating: str = "balanced",
    watcher: Watcher = UNWATCHED,
) -> Match:
    line_up = seated if isinstance(seated, LineUp) else LineUp(tuple(seated))
    if one_of(seating, "seating", seatings.SEATINGS) == "fixed":  # then the order given is what was asked for
        line_up = LineUp(line_up.seats)
    if isinstance(rules.book, Rulebook):
        rules.book.check_plays(deck, rules)
    if not (isinstance(rules.book, Rulebook) and rules.book.replaced):  # which may give points, or end games otherwise
        check_winnable(deck, rules, len(line_up.seats))
    return Match(tuple(dict.fromkeys(line_up.seats)), line_up.numbered(), deck, rules, seating, seed, watcher)
