"""Plays a rulebook's games as Python, and checks that it keeps nothing from one game to the next."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from dosrollos_sim.bots.faults import Fault, at_function, describe_exception
from dosrollos_sim.bots.watchdog import watching_a_rulebook
from dosrollos_sim.engine.match import Match
from dosrollos_sim.errors import suggest
from dosrollos_sim.jit.copies import Instance
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.rulebooks import moves, verbs
from dosrollos_sim.rulebooks.books import STEPS, Rulebook
from dosrollos_sim.rulebooks.values import IllegalMove

Choose = Callable[[Game, int, bool], int]  # takes the game, the bot, and whether it may decline

_FIRST_CHECKED, _LATER_EVERY = 40, 20  # games of an instance that a fresh one plays again
_REMEMBERS = (
    "it plays a game otherwise when that is played again, so it keeps state between games or draws its own random "
    "numbers. Keep numbers in game.memory, and draw with game.random()"
)


class BookFault(Fault):
    subject = "rulebook"


class _Memory(np.ndarray):
    """It is an array of whole numbers, as when compiled. numpy would cut a fraction off in silence."""

    def __setitem__(self, index: Any, value: Any) -> None:
        if index is None or np.any(np.mod(value, 1)):
            raise IllegalMove("game.memory holds whole numbers, each at a whole number; count in halves or tenths")
        super().__setitem__(index, value)


def book_of(match: Match) -> Rulebook:
    assert isinstance(match.rules.book, Rulebook)
    return match.rules.book


class Referee:
    def __init__(
        self, match: Match, hooks: Mapping[Any, Any], choose: Choose, instance: Instance | None = None
    ) -> None:
        self._match, self._book, self._choose = match, book_of(match), choose
        self._instance = instance or self._book.copy.instance_for((match.deck, match.rules, match.players))
        self._picks: list[int] = []
        self._pad = moves.Pad(match.capacity)
        vars(self._pad)["memory"] = np.zeros(moves.MEMORY, np.int64).view(_Memory)
        # A partial is not copied by the linker, so a rulebook's own calls of the sheet stay as they are.
        steps = {STEPS[name]: partial(step) for name, step in (STEPS | self._instance.value).items()}
        link = Linker(swaps={**hooks, **steps, moves.ask_bot: self._ask})
        members = {
            name: property(link(member.fget)) if isinstance(member, property) else link(member)
            for name, member in verbs.MEMBERS.items()
        }
        self._handed = type("Game", (verbs.RulebookGame,), members | {"__slots__": ()})
        self._play = link(verbs.play_by_the_book)

    def _ask(self, game: Game, setup: Setup, pad: moves.Pad, bot: int, is_optional: bool) -> int:
        self._picks.append(self._choose(game, bot, is_optional))
        return self._picks[-1]

    def play(self, game: Game, setup: Setup) -> int:
        """Plays a game that has just been begun, and returns the winner's seat or NOBODY."""
        self._picks.clear()
        try:
            with watching_a_rulebook(lambda: (self._book.label, (game.deal, game.sharers, game.rolls, game.choices))):
                self._play(self._handed(game, setup, moves.Progress(self._match.capacity), self._pad))
        except Fault:
            raise
        except (Exception, SystemExit) as error:
            raise self._fault(error) from error
        return game.declared_winner

    def _fault(self, error: BaseException) -> BookFault:
        where, what = describe_exception(error)
        if isinstance(error, IllegalMove):
            what = str(error)
        elif isinstance(error, RecursionError):
            what = "it never ends, as a step starts itself; for the sheet's own step, call it as sheet.win(game, total)"
        elif isinstance(error, AttributeError) and isinstance(error.obj, verbs.RulebookGame) and error.name:
            what = f"the game has no {error.name!r}; {suggest(error.name, verbs.MEMBERS)}"
        elif isinstance(error, AttributeError) and "'Game' object" in str(error):
            what = "it writes to the game; change it through its verbs, and keep numbers in game.memory"
        return BookFault(self._book.label, what, where or self._first_line())

    def _first_line(self) -> str:
        return next(map(at_function, self._instance.value.values()), "")

    def play_checked(self, game: Game, setup: Setup) -> None:
        """Now and then, a fresh instance plays the game again with the same picks."""
        self._instance.calls += 1
        is_sampled = self._instance.calls <= _FIRST_CHECKED or self._instance.calls % _LATER_EVERY == 0
        again = game.copy() if is_sampled and self._instance.value else None
        self.play(game, setup)
        if again is not None and _outcome(game) != self._outcome_afresh(again, setup):
            raise BookFault(self._book.label, _REMEMBERS, self._first_line())

    def _outcome_afresh(self, game: Game, setup: Setup) -> object:
        fresh, picks = self._book.copy.new_instance(), iter(self._picks)
        for namespace in fresh.namespaces:
            vars(namespace).setdefault("print", lambda *_, **__: None)
        try:
            Referee(self._match, {}, lambda *_: next(picks), fresh).play(game, setup)
        except BookFault:
            return None
        return _outcome(game)


def _outcome(game: Game) -> object:
    return game.declared_winner, game.rolls, game.score, game.held, game.picks, game.card_stream
