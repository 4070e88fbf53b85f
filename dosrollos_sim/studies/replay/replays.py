"""One game of a match, played again to be looked at."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from dosrollos_sim.analysis.moves import move_columns
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.finding import BotsLike, gather
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.engine.backends import LocalBackendName
from dosrollos_sim.engine.consistency import habit_of
from dosrollos_sim.engine.diagnosis import make_tracer
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.seating import SeatingName
from dosrollos_sim.engine.trace import Trace
from dosrollos_sim.errors import BotError, InputError
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, read_game_of
from dosrollos_sim.reading.position_files import Position
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies.replay.review import Review
from dosrollos_sim.studies.replay.story import Story, rated_moves

log = logging.getLogger("dosrollos_sim")


def replay(
    game: int,
    *,
    bots: BotsLike,
    seed: int,
    players: int | None = None,
    seating: SeatingName = "balanced",
    deck: DeckLike = None,
    rules: RulesLike = None,
    backend: LocalBackendName = "cpu",
) -> "Replay":
    """Returns the game of this number, from 1, in the match that `simulate` plays with these arguments."""
    if seed is None:
        raise InputError("a replay needs the run's seed; give it, or name the run's folder.")
    seated = fill_table(gather(bots), players)
    match = make_match(seated, *read_game_of(deck, rules), values.seed_or_fresh(seed), seating)
    return tell(match, values.whole_number(game, "game", 1, 2**62), backend)


def tell(match: Match, number: int, backend: str, doubts: Sequence[str] = ()) -> "Replay":
    """`doubts` are those that the run had about its bots."""
    tracer = make_tracer(match, backend)
    tracer.keeps_states = True
    try:
        trace = tracer.play(number - 1)
    except Fault as fault:
        so_far = Replay(match, number, tracer.latest, [])
        story = f"{so_far}\n\n{so_far.position(len(tracer.latest.choices))}"
        raise FailedGame(fault.message(f" in game {number:,}"), story) from fault.__cause__
    habits = (f"Bot {bot.label} {habit.words}" for bot in tracer.in_python if (habit := habit_of(bot, match)))
    cautions = [
        f"This replay cannot be trusted to be the game that the run played. {doubt}"
        for doubt in dict.fromkeys([*doubts, *habits])
    ]
    for caution in cautions:
        log.warning(caution)
    return Replay(match.snapshot(), number, trace, cautions)


class FailedGame(BotError):
    """Carries the story up to the choice at which the bot failed."""

    def __init__(self, message: str, story: str = "") -> None:
        super().__init__(message)
        self.story = story


class Replay:
    """A replay is one game. Print it for the story, and print `review` for its luck and skill."""

    def __init__(self, match: Match, number: int, trace: Trace, cautions: list[str]) -> None:
        self._match, self.game, self._trace, self._cautions = match, number, trace, cautions
        self.bots = [match.bots[bot].label for bot in trace.seats]
        self.winner = None if trace.winner == NOBODY else trace.winner + 1
        self.rolls = trace.rolls

    def __str__(self) -> str:
        seats = ", ".join(f"{seat} {name}" for seat, name in enumerate(self.bots, 1))
        heading = [*self._cautions, f"Game {self.game:,}. Seats: {seats}.", self._conditions(), ""]
        return "\n".join(map(text.printable, [*heading, *Story(self._match, self._trace).lines()]))

    __repr__ = __str__

    @property
    def scores(self) -> pd.DataFrame:
        """Returns each seat's score after each roll."""
        settled = {event.rolls: event.scores for event in self._trace.events if event.kind == events.SETTLED}
        seats = pd.RangeIndex(1, len(self.bots) + 1, name="seat")
        frame = pd.DataFrame(list(settled.values()), list(settled), seats)
        return frame.reindex(pd.RangeIndex(self.rolls + 1, name="roll"), method="ffill")

    @property
    def choices(self) -> pd.DataFrame:
        """Returns each option of each choice, with its rating."""
        rows = [
            (n, choice.game.rolls, choice.game.me + 1, str(move), rating, picked, *move_columns(move).values())
            for n, choice in enumerate(self._trace.choices, 1)
            for move, rating, picked in rated_moves(choice, self._match.deck)
        ]
        return pd.DataFrame(rows, columns=["choice", "roll", "seat", "move", "rating", "picked", *move_columns(None)])

    @cached_property
    def _review(self) -> Review:
        return Review(self._match, self._trace)

    @property
    def chances(self) -> pd.DataFrame:
        """Returns each seat's chance after each roll, by `champion`'s network or, where that is off, rollouts."""
        return self._review.chances

    @property
    def costs(self) -> pd.DataFrame:
        """Returns, for each choice, the chance to win that it gave up against the best move."""
        return self._review.costs

    @property
    def luck(self) -> pd.DataFrame:
        """Returns, for each seat, its first chance to win and the three parts that take it from there to its result."""
        return self._review.luck

    @property
    def review(self) -> str:
        """Returns `costs` and `luck`, as text."""
        return str(self._review)

    def position(self, choice: int | str) -> Position:
        """Returns the table just before this choice, counted from 1."""
        if not self._trace.choices:
            raise InputError("nobody had a choice to make in this game; try another.")
        game = self._trace.choices[values.whole_number(choice, "choice", 1, len(self._trace.choices)) - 1].game
        return position_of(game, self._match.make_setup(), self._match.deck, self._match.rules)

    def plot(self, name: Literal["scores", "chances"] | None = None, *, ax: Any = None) -> Any:
        """Draws the scores or the chances to win; by default, one above the other. Returns a new Figure, or `ax`."""
        return self._plot_report(name).plot("game", ax)

    def _plot_report(self, name: str | None) -> Report:
        panels = {
            "scores": (f"Score; the target is {self._match.rules.target}", "number"),
            "chances": ("Estimated chance to win", "rate"),
        }
        parts = []
        for table in [values.one_of(name, "plot", panels)] if name else panels:
            named = getattr(self, table).rename(columns=lambda seat: f"seat {seat}: {self.bots[seat - 1]}")
            parts.append(
                named.reset_index().melt("roll", var_name="seat").assign(panel=panels[table][0], unit=panels[table][1])
            )
        label = panels[name][0] if name else ""
        chart = Chart(
            kind="steps", x="roll", y="value", unit="", y_label=label, series="seat", panel="panel", same_scale=False
        )
        title = f"Game {self.game:,}: {Story(self._match, self._trace).ending()}"
        section = Section(name="game", title=title, table="game", chart=chart)
        about = [" ".join([*self._cautions, self._conditions()])]
        return Report(title=title, finding=[], about=about, tables={"game": pd.concat(parts)}, sections=[section])

    def _conditions(self) -> str:
        return text.conditions([self._match.deck], self._match.rules, self._match.seed)


def picture_of(game: Replay) -> bytes:
    return game._plot_report(None).pictures()["game"]
