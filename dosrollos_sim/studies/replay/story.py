"""One simulated game in words, roll by roll."""

import itertools
from collections.abc import Iterator

from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.moments import Moment
from dosrollos_sim.engine.positions import move_of
from dosrollos_sim.engine.trace import Trace
from dosrollos_sim.game.cards import Card, can_be_kept, effects_of
from dosrollos_sim.game.position import Move
from dosrollos_sim.kernel.choices import NO_OPTION
from dosrollos_sim.kernel.dice import seat_at
from dosrollos_sim.kernel.row import row_of
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, is_action_due
from dosrollos_sim.words import capitalised, in_words, plural

_INDENT = " " * 8


def rated_moves(choice: Moment, setup: Setup) -> list[tuple[Move, float, bool]]:
    """Returns each move with its rating and whether it was picked, best first."""
    picked, ratings = move_of(choice.before, setup, choice.option), dict[Move, float]()
    for option, rating in choice.ratings.items():  # copies of a card can differ in their random numbers
        move = move_of(choice.before, setup, option)
        ratings[move] = max(rating, ratings.get(move, rating))
    return sorted(
        ((move, rating, move == picked) for move, rating in ratings.items()), key=lambda one: (-one[1], not one[2])
    )


class Story:
    def __init__(self, match: Match, trace: Trace) -> None:
        self._deck, self._rules, self._setup, self._trace = match.deck, match.rules, match.make_setup(), trace
        self._bots, self._choices = [match.bots[bot].label for bot in trace.seats], itertools.count(1)

    def ending(self) -> str:
        winner, game = self._trace.winner, self._trace.game
        if winner is None or winner == NOBODY:
            return f"nobody wins within {plural(game.rolls, 'roll')}, so the game is unfinished"
        return f"seat {winner + 1} ({self._bots[winner]}) wins with {game.score[winner]} on roll {game.rolls:,}"

    def lines(self) -> Iterator[str]:
        first, *moments = self._trace.moments
        yield f"The row is dealt: {self._row(first.after)}."
        for moment in moments:
            yield from self._rolls(moment) if moment.option == NO_OPTION else self._choice(moment)
            if not is_action_due(moment.after):
                scores = " ".join(map(str, moment.after.score[: len(self._bots)]))
                yield f"{_INDENT}Scores: {scores}. Row: {self._row(moment.after)}."
        if self._trace.winner is not None:  # else a bot failed
            if (rolls := self._trace.game.rolls) > (told := len(self._trace.dice)):
                yield f"Rolls {told + 1:,} to {rolls:,} change no score."
            yield capitalised(self.ending()) + "."

    def _card(self, card: Card | None) -> str:
        return f"[{self._deck.describe(card)}]" if card else "empty"

    def _row(self, game: Game) -> str:
        return " ".join(map(self._card, row_of(game, self._setup)))

    def _rolls(self, moment: Moment) -> Iterator[str]:
        """Tells the misses up to a win or a clearing of the row, and then that."""
        step, before, after = moment[:3]
        rolls = [
            f"{roll:>4}  Seat {seat_at(before, self._setup, roll) + 1} rolls {a}+{b}={a + b}"
            for roll, (a, b) in enumerate(self._trace.dice[before.rolls : step.roll], before.rolls + 1)
        ]
        yield from (f"{roll}: no match." for roll in rolls[:-1])
        if step.kind == "clears":
            yield f"{rolls[-1]}: no match, so the row goes under the pile."
            return
        matched, sweeps = moment.matched(self._setup), moment.sweeps(self._setup)
        won = list(filter(None, row_of(before, self._setup))) if sweeps else matched
        names = in_words(
            [self._card(card) + ("" if can_be_kept(card) else " (it goes under the pile)") for card in won]
        )
        yield f"{rolls[-1]} and wins {'the whole row: ' * sweeps}{names}."
        for seat in range(len(self._bots)):
            if lost := moment.lost(self._setup, seat):
                yield f"{_INDENT}Seat {seat + 1} loses {in_words(list(map(self._card, lost)))}."
        if extra_rolls := after.extra_rolls - before.extra_rolls:
            yield f"{_INDENT}The turn gets {plural(extra_rolls, 'more roll')}."
        acting = [effects_of(card, self._rules) for card in (won if self._rules.swept_cards_act else matched)]
        yield from self._lapses(sum(one.steals for one in acting), sum(one.explosions for one in acting), after)

    def _choice(self, moment: Moment) -> Iterator[str]:
        step, before, after = moment[:3]
        action, lost = (
            f"steals {self._card(step.card)} from seat {step.victim + 1}",
            moment.lost(self._setup, step.victim),
        )
        if step.kind == "explodes":
            shield = "only a shield, of " * any(effects_of(card, self._rules).shields for card in lost)
            action = (
                f"explodes seat {step.victim + 1}, who loses {shield}{plural(sum(c.points for c in lost), 'point')}"
            )
        yield f"{_INDENT}Choice {next(self._choices)}: {self._bots[step.seat]} {action}. Its ratings:"
        for move, rating, picked in rated_moves(moment, self._setup):
            yield f"{_INDENT}{'*' if picked else ' '} {rating:>12.9g}  {move.in_words(self._deck)}"
        stole = step.kind == "steals"
        yield from self._lapses(before.steals_left - stole, before.explosions_left - (not stole), after)

    def _lapses(self, steals: int, explosions: int, after: Game) -> list[str]:
        """Takes the actions that were still to come."""
        no_card, nobody = f"{_INDENT}There is no card to steal.", f"{_INDENT}There is nobody to explode."
        return [no_card] * (steals - after.steals_left) + [nobody] * (explosions - after.explosions_left)
