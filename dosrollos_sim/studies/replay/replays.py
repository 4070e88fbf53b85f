"""One game of a match, played again to be looked at."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.finding import BotsLike
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends import LocalBackendName
from dosrollos_sim.engine.diagnosis import make_tracer
from dosrollos_sim.engine.match import Match, fill_table
from dosrollos_sim.engine.moments import KNOWN
from dosrollos_sim.engine.positions import after
from dosrollos_sim.engine.seating import SeatingName
from dosrollos_sim.engine.trace import Trace
from dosrollos_sim.errors import BotError, InputError
from dosrollos_sim.game.position import move_columns
from dosrollos_sim.kernel.state import NOBODY, Game
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.position_files import Position
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.replay.review import LUCK_PARTS, Review, evenly_spaced, judge_for
from dosrollos_sim.studies.replay.story import Story, rated_moves
from dosrollos_sim.words import in_words

log = logging.getLogger("dosrollos_sim")


_MOST_ROLLS_JUDGED = 500  # in a longer game, only so many of the rolls that won a card are


@public()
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
    """Returns one game of the match that `simulate` plays with these arguments.

    game: its number, from 1.
    seed: that of the match.

    >>> print(dr.replay(17, bots="greedy,leader-hunter", seed=1))
    """
    if seed is None:
        raise InputError("a replay needs the run's seed; give it, or name the run's folder.")
    seated = fill_table(gather(bots), players)
    match = Conditions.read(deck, rules, seed, False, takes_a_book=True).match(seated, seating)
    return tell(match, values.whole_number(game, "game", 1, 2**62), backend)


def tell(match: Match, number: int, backend: str, doubts: Sequence[str] = ()) -> "Replay":
    """`doubts` are those that the run had about its bots."""
    tracer = make_tracer(match, backend)
    try:
        trace = tracer.play(number - 1)
    except Fault as fault:
        story = str(Replay(match, number, tracer.latest, []))
        if not match.rules.book:
            story += f"\n\n{position_of(tracer.latest.game, tracer.setup, match.deck, match.rules)}"
        raise FailedGame(fault.message(f" in game {number:,}"), story) from fault.__cause__
    cautions = [
        f"This replay cannot be trusted to be the game that the run played. {doubt}"
        for doubt in dict.fromkeys([*doubts, *tracer.checks.doubts])
    ]
    for caution in cautions:
        log.warning(caution)
    return Replay(match, number, trace, cautions)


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
        self.winner = None if trace.winner is None or trace.winner == NOBODY else trace.winner + 1
        self.rolls, self._setup = trace.game.rolls, match.make_setup()
        self.has_review = not match.rules.book

    def _check_is_by_the_sheet(self) -> None:
        if not self.has_review:
            raise InputError("chances, costs and positions know only the sheet's rules, and this game has a rulebook.")

    def __str__(self) -> str:
        seats = ", ".join(f"{seat} {name}" for seat, name in enumerate(self.bots, 1))
        heading = [*self._cautions, f"Game {self.game:,}. Seats: {seats}.", self._conditions(), ""]
        return "\n".join(map(text.printable, [*heading, *Story(self._match, self._trace).lines()]))

    __repr__ = __str__

    @property
    def scores(self) -> pd.DataFrame:
        """Returns each seat's score after each roll."""
        return self._by_roll({event.roll: event.scores for event in self._trace.events})

    def _by_roll(self, rows: Mapping[int, Any]) -> pd.DataFrame:
        frame = pd.DataFrame(list(rows.values()), list(rows), pd.RangeIndex(1, len(self.bots) + 1, name="seat"))
        return frame.reindex(pd.RangeIndex(self.rolls + 1, name="roll"), method="ffill")

    @property
    def choices(self) -> pd.DataFrame:
        """Returns each option of each choice, with its rating."""
        rows = [
            (n, choice.before.rolls, choice.step.seat + 1, str(move), rating, picked, *move_columns(move).values())
            for n, choice in enumerate(self._trace.choices, 1)
            for move, rating, picked in rated_moves(choice, self._setup)
        ]
        return pd.DataFrame(rows, columns=["choice", "roll", "seat", "move", "rating", "picked", *move_columns(None)])

    @cached_property
    def _stations(self) -> list[Game]:
        """Returns the game after each roll but the last. A miss changes the chances too, as it passes the dice on."""
        states, stations = self._trace.states, list[Game]()
        if self.rolls > _MOST_ROLLS_JUDGED:
            return evenly_spaced(states, _MOST_ROLLS_JUDGED)
        for state, until in zip(states, [*(one.rolls for one in states[1:]), self.rolls], strict=True):
            for roll in range(state.rolls, until):
                stations.append(state.copy())
                stations[-1].rolls = roll
        return stations

    @cached_property
    def _review(self) -> Review:
        self._check_is_by_the_sheet()
        judge = judge_for(self._match, self._trace.states, self._trace.seats)
        return Review(judge, self._trace.choices, ((game, KNOWN) for game in self._stations))

    @property
    def chances(self) -> pd.DataFrame:
        """Returns each seat's chance after each roll, by `champion`'s network or, where that is off, rollouts."""
        judged = {game.rolls: chances for game, chances in zip(self._stations, self._review.chances, strict=True)}
        return self._by_roll(judged | {self.rolls: np.eye(NOBODY + 1)[self._trace.winner, : len(self.bots)]})

    @property
    def costs(self) -> pd.DataFrame:
        """Returns, for each choice, the chance to win that it gave up against the best move."""
        rows = []
        for n, (picked, best, cost, _) in self._review.verdicts.items():
            game, seat = self._trace.choices[n].before, self._trace.choices[n].step.seat
            chance = self._review.judge.chances(after(game, self._setup, self._trace.choices[n].option))[seat].value
            row = n + 1, game.rolls, seat + 1, str(picked), str(best), chance, 0.0 if best == picked else cost.value
            rows.append((*row, *move_columns(picked).values(), *move_columns(best).values()))
        columns = ["choice", "roll", "seat", "picked", "best", "win_chance", "cost"]
        return pd.DataFrame(rows, columns=[*columns, *move_columns(None, "picked_"), *move_columns(None, "best_")])

    @property
    def luck(self) -> pd.DataFrame:
        """Returns, for each seat, its first chance to win and the three parts that take it from there to its result."""
        return self._review.luck(self.chances.iloc[-1].to_numpy())

    @property
    def review(self) -> str:
        """Returns `costs` and `luck`, as text."""
        verdicts, deck = self._review.verdicts.values(), self._match.deck
        best = ["the same" if one.best == one.picked else one.best.in_words(deck) for one in verdicts]
        costs = self.costs.assign(picked=[one.picked.in_words(deck) for one in verdicts], best=best)
        units = {"choice": "count", "seat": "count", "picked": "text", "best": "text", "cost": "pp"}
        luck = text.table_text(self.luck.reset_index(), {"seat": "text"} | LUCK_PARTS)
        blocks = (
            [f"What each choice cost its player, against the best\n{text.table_text(costs, units)}"] if best else []
        )
        return "\n\n".join(
            [*blocks, f"From each seat's first chance to win to its result\n{luck}", text.printable(self._caveat())]
        )

    def _caveat(self) -> str:
        judge, advise = self._review.judge, "`dosrollos advise` measures one choice."
        if isinstance(judge, Coach):
            source = f"The network is off in this game, so these come from rollouts by {in_words(judge.match.labels)}"
            return f"{source}, and a cost too small to show counts as none. {advise}"
        source = (
            f"These are estimates for good play by the network of {judge.bot.label}, whose chances rollouts bear out."
        )
        graded = [bot.label for bot in self._match.bots if bot.identity == judge.bot.identity]
        warnings = [f"{name} is graded by its own network, which cannot see its mistakes." for name in graded]
        return " ".join([source, *warnings, advise])

    def position(self, choice: int | str) -> Position:
        """Returns the table just before this choice, counted from 1."""
        self._check_is_by_the_sheet()
        if not self._trace.choices:
            raise InputError("nobody had a choice to make in this game; try another.")
        game = self._trace.choices[values.whole_number(choice, "choice", 1, len(self._trace.choices)) - 1].before
        return position_of(game, self._setup, self._match.deck, self._match.rules)

    def plot(self, name: Literal["scores", "chances"] | None = None, *, ax: Any = None) -> Any:
        """Draws the scores or the chances to win; by default, one above the other. Returns a new Figure, or `ax`."""
        return self._plot_report(name).plot("game", ax)

    def _plot_report(self, name: str | None) -> Report:
        panels = {
            "scores": (f"Score; the target is {self._match.rules.target}", "number"),
            "chances": ("Estimated chance to win", "rate"),
        }
        parts, name = [], name or (None if self.has_review else "scores")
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
        section = Section(name="game", title=title, chart=chart)
        about = [" ".join([*self._cautions, self._conditions()])]
        return Report(title=title, finding=[], about=about, tables={"game": pd.concat(parts)}, sections=[section])

    def _conditions(self) -> str:
        return text.conditions([self._match.deck], self._match.rules, self._match.seed)


def picture_of(game: Replay) -> bytes:
    return game._plot_report(None).pictures()["game"]
