"""One game in words, roll by roll."""

import itertools
from collections.abc import Iterator

from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.positions import distinct_moves, move_of
from dosrollos_sim.engine.trace import Choice, Event, Trace
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.effects import can_be_kept, effects_of
from dosrollos_sim.game.position import Move
from dosrollos_sim.kernel.dice import each_roll
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.turns import lengthen_turn, seat_at
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.words import capitalised, in_words, plural

_INDENT = " " * 8


def rated_moves(choice: Choice, deck: Deck) -> list[tuple[Move, float, bool]]:
    """Returns each move with its rating and whether it was picked, best first."""
    picked = move_of(choice.game, deck, choice.picked)
    # Copies of a card can differ in their random numbers, so the one that stands for them is the best rated.
    moves = distinct_moves(choice.game, deck, sorted(choice.ratings, key=choice.ratings.__getitem__))
    order = distinct_moves(choice.game, deck, choice.ratings)
    rated = [(move, choice.ratings[moves[move]], move == picked) for move in order]
    return sorted(rated, key=lambda option: (-option[1], not option[2]))


class Story:
    def __init__(self, match: Match, trace: Trace) -> None:
        self._deck, self._rules, self._trace = match.deck, match.rules, trace
        self._bots = [match.bots[bot].label for bot in trace.seats]
        self._dice, self._choices = each_roll(trace.dice_stream), enumerate(trace.choices, 1)
        self._setup, self._turns = match.make_setup(), match.make_start().copy()  # which follows only extra rolls
        self._row = ["empty"] * match.rules.row_size

    def ending(self) -> str:
        winner, rolls = self._trace.winner, self._trace.rolls
        if winner == NOBODY:
            return f"nobody wins within {plural(rolls, 'roll')}, so the game is unfinished"
        score = self._trace.events[-1].scores[winner]
        return f"seat {winner + 1} ({self._bots[winner]}) wins with {score} on roll {rolls:,}"

    def lines(self) -> Iterator[str]:
        told = 0
        for rolls, group in itertools.groupby(self._trace.events, lambda event: event.rolls):
            happened = list(group)
            for roll in range(told + 1, rolls):
                yield f"{self._roll(roll)}: no match."
            told = rolls
            if happened[0].kind == events.CLEARED:
                yield f"{self._roll(rolls)}: no match, so the row goes under the pile."
            elif rolls:
                yield f"{self._roll(rolls)} and wins {self._winnings(happened)}."
            for event in happened:
                yield from self._event(event)
        if self._trace.rolls:  # else a bot failed
            if self._trace.rolls > told:
                yield f"Rolls {told + 1:,} to {self._trace.rolls:,} change no score."
            yield capitalised(self.ending()) + "."

    def _card(self, index: int) -> str:
        return f"[{self._deck.describe(self._deck.cards[index])}]"

    def _roll(self, roll: int) -> str:
        a, b = next(self._dice)
        seat = seat_at(self._turns, self._setup, roll) + 1
        return f"{roll:>4}  Seat {seat} rolls {a}+{b}={a + b}"

    def _winnings(self, happened: list[Event]) -> str:
        won, cards = [event.second for event in happened if event.kind == events.WON], self._deck.cards
        names = in_words([self._card(n) + ("" if can_be_kept(cards[n]) else " (it goes under the pile)") for n in won])
        return f"the whole row: {names}" if any(effects_of(cards[n], self._rules).sweeps for n in won) else names

    def _event(self, event: Event) -> Iterator[str]:
        if event.kind in (events.WON, events.CLEARED, events.TURNED_UP):
            self._row[event.first] = self._card(event.second) if event.kind == events.TURNED_UP else "empty"
        elif event.kind == events.EXTRA_ROLLS:
            lengthen_turn(self._turns, self._setup, event.rolls, event.first)
            yield f"{_INDENT}The turn gets {plural(event.first, 'more roll')}."
        elif event.kind in (events.STOLE, events.EXPLODED):
            n, choice = next(self._choices)
            shield = ", who loses only a shield" if event.kind == events.EXPLODED and event.second else ""
            verb = f"steals {self._card(event.second)} from" if event.kind == events.STOLE else "explodes"
            yield f"{_INDENT}Choice {n}: {self._bots[event.me]} {verb} seat {event.first + 1}{shield}. Its ratings:"
            for move, rating, picked in rated_moves(choice, self._deck):
                yield f"{_INDENT}{'*' if picked else ' '} {rating:>12.9g}  {move.in_words(self._deck)}"
        elif event.kind == events.STEAL_LAPSED:
            yield f"{_INDENT}There is no card to steal."
        elif event.kind == events.EXPLOSION_LAPSED:
            yield f"{_INDENT}There is nobody to explode."
        elif event.kind == events.SETTLED and event.rolls:
            yield f"{_INDENT}Scores: {' '.join(map(str, event.scores))}. Row: {' '.join(self._row)}."
        elif event.kind == events.SETTLED:
            yield f"The row is dealt: {' '.join(self._row)}."
