"""Tells one game, roll by roll."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.finding import BotsLike, gather
from dosrollos_sim.engine.diagnosis import explain_compile_fault
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.positions import distinct_moves, move_of, position_of
from dosrollos_sim.engine.trace import Choice, Event, Trace, Tracer
from dosrollos_sim.errors import BotError, InputError
from dosrollos_sim.game.deck_files import DeckLike, read_deck
from dosrollos_sim.game.position import Position
from dosrollos_sim.game.rules import ROW_PLACES, RulesLike, make_rules
from dosrollos_sim.kernel import events
from dosrollos_sim.kernel.state import FACE_BITS, NOBODY
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Chart, Report, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LOCAL_BACKENDS = ("cpu", "python")


def replay(
    game: int,
    *,
    bots: BotsLike,
    seed: int,
    players: int | None = None,
    seating: str = "balanced",
    deck: DeckLike = None,
    rules: RulesLike = None,
    backend: str = "cpu",
) -> "Replay":
    """The game of this number, from 1, in the match that `simulate` plays with these arguments."""
    if seed is None:
        raise InputError("a replay needs the run's seed; give it, or name the run's folder.")
    seated = fill_table(gather(bots), players)
    match = make_match(seated, read_deck(deck), make_rules(rules), options.seed_or_fresh(seed), seating)
    return tell(match, options.whole_number(game, "game", 1, 2**62), backend)


def make_tracer(match: Match, backend: str) -> Tracer:
    try:
        return Tracer(match, compiled=options.one_of(backend, "backend", LOCAL_BACKENDS) == "cpu")
    except Fault as fault:
        raise explain_compile_fault([match], fault) from None


def tell(match: Match, number: int, backend: str) -> "Replay":
    tracer = make_tracer(match, backend)
    try:
        return Replay(match, number, tracer.play(number - 1))
    except Fault as fault:
        so_far = Replay(match, number, tracer.latest)
        story = f"{so_far}\n\n{so_far.position(len(tracer.latest.choices))}"
        raise FailedGame(fault.message(f" in game {number:,}"), story) from fault.__cause__


class FailedGame(BotError):
    """With the story up to the choice at which the bot failed."""

    def __init__(self, message: str, story: str) -> None:
        super().__init__(message)
        self.story = story


class Replay:
    """One game. Print it for the story; `scores` and `choices` are DataFrames."""

    def __init__(self, match: Match, number: int, trace: Trace) -> None:
        self._match, self.game, self._trace = match, number, trace
        self.bots = [match.bots[bot].label for bot in trace.seats]
        self.winner = trace.winner + 1 if 0 <= trace.winner < NOBODY else None
        self.rolls = trace.rolls
        self._lines = list(self._story())

    def __str__(self) -> str:
        return "\n".join(map(text.printable, self._lines))

    __repr__ = __str__

    @property
    def scores(self) -> pd.DataFrame:
        """Each seat's score after each roll."""
        settled = {event.rolls: event.scores for event in self._trace.events if event.kind == events.SETTLED}
        seats = pd.RangeIndex(1, len(self.bots) + 1, name="seat")
        frame = pd.DataFrame(list(settled.values()), list(settled), seats)
        return frame.reindex(pd.RangeIndex(self.rolls + 1, name="roll"), method="ffill")

    @property
    def choices(self) -> pd.DataFrame:
        """Each option of each choice, with its rating."""
        rows = [
            (n, choice.game.rolls, choice.game.me + 1, move, rating, picked)
            for n, choice in enumerate(self._trace.choices, 1)
            for move, rating, picked in self._options(choice)
        ]
        return pd.DataFrame(rows, columns=["choice", "roll", "seat", "move", "rating", "picked"])

    def position(self, choice: int) -> Position:
        """The table just before this choice, counted from 1."""
        if not self._trace.choices:
            raise InputError("nobody had a choice to make in this game; try another.")
        game = self._trace.choices[options.whole_number(choice, "choice", 1, len(self._trace.choices)) - 1].game
        return position_of(game, self._match.make_setup(), self._match.deck, self._match.rules)

    def plot(self) -> "Figure":
        scores = self.scores.rename(columns=lambda seat: f"seat {seat}: {self.bots[seat - 1]}")
        frame = scores.reset_index().melt("roll", var_name="seat", value_name="score")
        target = self._match.rules.target
        chart = Chart("steps", "roll", "score", "number", "score; dashed: the target", series="seat", reference=target)
        section = Section("scores", f"Game {self.game:,}: {self._ending()}", "scores", chart=chart)
        return Report("", [], [self._conditions()], {"scores": frame}, [section]).plot("scores")

    def _conditions(self) -> str:
        return text.conditions([self._match.deck], self._match.rules, self._match.seed)

    def _ending(self) -> str:
        if self.winner is None:
            return f"nobody wins within {text.plural(self.rolls, 'roll')}, so the game is unfinished"
        score = self._trace.events[-1].scores[self.winner - 1]
        return f"seat {self.winner} ({self.bots[self.winner - 1]}) wins with {score} on roll {self.rolls:,}"

    def _options(self, choice: Choice) -> list[tuple[str, float, bool]]:
        deck = self._match.deck
        picked = move_of(choice.game, deck, choice.picked)
        moves = distinct_moves(choice.game, deck, choice.ratings)
        rated = [(str(move), choice.ratings[option], move == picked) for move, option in moves.items()]
        return sorted(rated, key=lambda option: (-option[1], not option[2]))

    def _story(self) -> Iterator[str]:
        seats = ", ".join(f"{seat} {name}" for seat, name in enumerate(self.bots, 1))
        yield from (f"Game {self.game:,}. Seats: {seats}.", self._conditions(), "")
        row, choices, told = ["empty"] * ROW_PLACES, enumerate(self._trace.choices, 1), 0
        for rolls, group in itertools.groupby(self._trace.events, lambda event: event.rolls):
            happened = list(group)
            for roll in range(told + 1, rolls):
                yield f"{self._roll(roll)}: no match."
            told = rolls
            if rolls:
                yield f"{self._roll(rolls)} and wins {self._winnings(happened)}."
            for event in happened:
                if event.kind in (events.WON, events.TURNED_UP):
                    row[event.first // FACE_BITS] = "empty" if event.kind == events.WON else self._card(event.second)
                yield from self._event(event, row, choices)
        if self._trace.rolls:  # else a bot failed
            if self.rolls > told:
                yield f"Rolls {told + 1:,} to {self.rolls:,} change no score."
            yield self._ending()[0].upper() + self._ending()[1:] + "."

    def _card(self, index: int) -> str:
        return f"[{self._match.deck.cards[index]}]"

    def _roll(self, roll: int) -> str:
        a, b = next(self._trace.dice)
        seat = (roll - 1) // self._match.rules.rolls_per_turn % len(self.bots) + 1
        return f"{roll:>4}  Seat {seat} rolls {a}+{b}={a + b}"

    def _winnings(self, happened: list[Event]) -> str:
        won = [event.second for event in happened if event.kind == events.WON]
        cards = self._match.deck.cards
        names = [self._card(index) + " (it goes under the pile)" * cards[index].stack for index in won]
        return "the whole row: " * any(cards[index].ojos for index in won) + text.in_words(names)

    def _event(self, event: Event, row: list[str], choices: Iterator[tuple[int, Choice]]) -> Iterator[str]:
        indent = " " * 8
        if event.kind in (events.STOLE, events.EXPLODED):
            n, choice = next(choices)
            verb = f"steals {self._card(event.second)} from" if event.kind == events.STOLE else "explodes"
            yield f"{indent}Choice {n}: {self.bots[event.me]} {verb} seat {event.first + 1}. Its ratings:"
            yield from (
                f"{indent}{'*' if picked else ' '} {rating:>12.9g}  {move}"
                for move, rating, picked in self._options(choice)
            )
        elif event.kind == events.STEAL_LAPSED:
            yield f"{indent}There is no card to steal."
        elif event.kind == events.EXPLOSION_LAPSED:
            yield f"{indent}There is nobody to explode."
        elif event.kind == events.SETTLED and event.rolls:
            yield f"{indent}Scores: {' '.join(map(str, event.scores))}. Row: {' '.join(row)}."
        elif event.kind == events.SETTLED:
            yield f"The row is dealt: {' '.join(row)}. A card is shown as [number:points symbols]."
