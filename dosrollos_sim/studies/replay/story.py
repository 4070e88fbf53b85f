"""One simulated game in words, roll by roll, from its events."""

import itertools
from collections import deque
from collections.abc import Iterator
from functools import partial

from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.moments import Moment
from dosrollos_sim.engine.positions import move_of
from dosrollos_sim.engine.trace import Event, Trace
from dosrollos_sim.game.cards import Card, effects_of
from dosrollos_sim.game.position import Move
from dosrollos_sim.kernel.choices import NO_OPTION
from dosrollos_sim.kernel.state import NOBODY, Setup
from dosrollos_sim.kernel.watchers.event_log import NONE
from dosrollos_sim.words import capitalised, in_words, plural

_INDENT = " " * 8
_IN_THE_ROLLS_LINE = ("miss", "win", "clear", "up")


def rated_moves(choice: Moment, setup: Setup) -> list[tuple[Move, float, bool]]:
    """Returns each move with its rating and whether it was picked, best first."""
    picked = None if choice.option == NO_OPTION else move_of(choice.before, setup, choice.option)
    ratings = dict[Move, float]()
    for option, rating in choice.ratings.items():  # copies of a card can differ in their random numbers
        move = move_of(choice.before, setup, option)
        ratings[move] = max(rating, ratings.get(move, rating))
    return sorted(
        ((move, rating, move == picked) for move, rating in ratings.items()), key=lambda one: (-one[1], not one[2])
    )


class Story:
    def __init__(self, match: Match, trace: Trace) -> None:
        self._deck, self._rules, self._setup, self._trace = match.deck, match.rules, match.make_setup(), trace
        self._bots = [match.bots[bot].label for bot in trace.seats]

    def ending(self) -> str:
        winner, game = self._trace.winner, self._trace.game
        if winner is None or winner == NOBODY:
            return f"nobody wins within {plural(game.rolls, 'roll')}, so the game is unfinished"
        return f"seat {winner + 1} ({self._bots[winner]}) wins with {game.score[winner]} on roll {game.rolls:,}"

    def lines(self) -> Iterator[str]:
        self._row: list[Card | None] = [None] * self._rules.row_size
        self._roller = 0
        self._choices = deque(enumerate(zip(self._trace.events_before, self._trace.choices, strict=True), 1))
        numbered = list(enumerate(self._trace.events))
        while numbered and numbered[-1][1].kind == "miss":
            numbered.pop()
        for roll, events in itertools.groupby(numbered, key=lambda one: one[1].roll):
            yield from self._roll(roll, list(events))
        yield from self._choices_before(len(self._trace.events))
        if self._trace.winner is not None:  # else a bot failed
            if (rolls := self._trace.game.rolls) > (told := numbered[-1][1].roll):
                yield f"Rolls {told + 1:,} to {rolls:,} change no score."
            yield capitalised(self.ending()) + "."

    def _card(self, index: int) -> str:
        return f"[{self._deck.describe(self._deck.cards[index])}]"

    def _spelt_row(self) -> str:
        return " ".join(f"[{self._deck.describe(card)}]" if card else "empty" for card in self._row)

    def _roll(self, roll: int, numbered: list[tuple[int, Event]]) -> Iterator[str]:
        events = [event for _, event in numbered]
        if roll:
            yield from self._skipped_before(events[0].seat)
            yield self._rolls_line(events)
        for place, event in numbered:
            if event.place != NONE:
                self._row[event.place] = self._deck.cards[event.card] if event.kind == "up" else None
            if event.kind not in _IN_THE_ROLLS_LINE:
                yield from self._event(place, event)
            else:
                yield from self._choices_before(place)
        if not roll:
            yield f"The row is dealt: {self._spelt_row()}."
        elif any(event.kind not in ("miss", "extra_rolls") for event in events):
            yield f"{_INDENT}Scores: {' '.join(map(str, events[-1].scores))}. Row: {self._spelt_row()}."

    def _skipped_before(self, seat: int) -> Iterator[str]:
        """Only a rulebook can skip a turn."""
        for later in range(1, (seat - self._roller) % len(self._bots)):
            yield f"{_INDENT}Seat {(self._roller + later) % len(self._bots) + 1} makes no roll."
        self._roller = seat

    def _rolls_line(self, events: list[Event]) -> str:
        first, won = events[0], [event for event in events if event.kind == "win"]
        rolled = f"{first.roll:>4}  Seat {first.seat + 1} rolls {first.die_1}+{first.die_2}={first.die_1 + first.die_2}"
        cleared = [self._card(event.card) for event in events if event.kind == "clear"]
        is_whole = len(cleared or won) == sum(card is not None for card in self._row)
        goes = "the row goes" if is_whole else f"{in_words(cleared or [''])} {'goes' if len(cleared) == 1 else 'go'}"
        if not won:
            missed = "no card is won, and" if self._rules.book else "no match, so"
            return f"{rolled}: {missed} {goes} under the pile." if cleared else f"{rolled}: no match."
        sweeps = is_whole and any(effects_of(self._deck.cards[event.card], self._rules).sweeps for event in won)
        cards = in_words([self._card(event.card) + self._where_it_goes(event) for event in won])
        rest = f" {capitalised(goes)} under the pile." if cleared else ""
        return f"{rolled} and wins {'the whole row: ' if sweeps else ''}{cards}.{rest}"

    def _where_it_goes(self, event: Event) -> str:
        if event.receiver == NONE:
            return " (it goes under the pile)"
        return "" if event.receiver == event.seat else f" (it goes to seat {event.receiver + 1})"

    def _event(self, place: int, event: Event) -> Iterator[str]:
        """A steal or an explosion is told in one line with the choice that led to it."""
        words, is_chosen = self._in_words(event), False
        for number, choice in self._take_choices(place):
            picked = event.card if event.kind == "steal" else event.victim
            if choice.option == picked and choice.step.kind == f"{event.kind}s":
                is_chosen = True
                yield from self._choice(number, choice, words)
            else:
                yield from self._choice(number, choice)
        if not is_chosen:
            subject = f"Seat {event.seat + 1} " if event.kind in ("steal", "explode") else ""
            yield f"{_INDENT}{subject}{words}."

    def _in_words(self, event: Event) -> str:
        card, victim, receiver = self._card(event.card), event.victim + 1, event.receiver + 1
        shield = "" if event.card == NONE else "only a shield, of "
        no_steal, no_explosion = "There is no card to steal", "There is nobody to explode"
        if self._rules.book:
            no_steal, no_explosion = "No card is stolen", "Nobody is exploded"
        return {
            "steal": f"steals {card}{self._where_it_goes(event)} from seat {victim}",
            "explode": f"explodes seat {victim}, who loses {shield}{plural(event.amount, 'point')}",
            "steal_lapses": no_steal,
            "explosion_lapses": no_explosion,
            "extra_rolls": f"The turn gets {plural(event.amount, 'more roll')}",
            "give": f"Seat {receiver} gets {card} from seat {victim}",
            "lose": f"Seat {victim} loses {card}",
            "points": (
                f"Seat {receiver} {'gains' if event.amount > 0 else 'loses'} {plural(abs(event.amount), 'point')}"
            ),
            "shuffle": "The pile is shuffled",
        }[event.kind]

    def _take_choices(self, place: int) -> Iterator[tuple[int, Moment]]:
        """Yields those that were made before the event at this place, and have not been told."""
        while self._choices and self._choices[0][1][0] <= place:
            number, (_, choice) = self._choices.popleft()
            yield number, choice

    def _choices_before(self, place: int) -> Iterator[str]:
        for number, choice in self._take_choices(place):
            yield from self._choice(number, choice)

    def _choice(self, number: int, choice: Moment, action: str = "") -> Iterator[str]:
        in_words_of = partial(Move.in_words, deck=self._deck) if action or not self._rules.book else self._as_a_pick
        if not action and choice.option == NO_OPTION:
            action = "declines"
        elif not action:
            action = f"picks {self._card(choice.option) if choice.step.card else f'seat {choice.option + 1}'}"
        yield f"{_INDENT}Choice {number}: {self._bots[choice.step.seat]} {action}. Its ratings:"
        for move, rating, picked in rated_moves(choice, self._setup):
            yield f"{_INDENT}{'*' if picked else ' '} {rating:>12.9g}  {in_words_of(move)}"

    def _as_a_pick(self, move: Move) -> str:
        """A rulebook may ask for a card or a seat for any purpose."""
        if move.card is None:
            return f"seat {move.victim}"
        holder = "" if move.victim == self._roller + 1 else f" of seat {move.victim}"
        return f"[{self._deck.describe(move.card)}]{holder}"
