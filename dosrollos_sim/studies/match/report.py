"""The tables of one match, and its report."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import msgspec
import pandas as pd
from msgspec import Struct

from dosrollos_sim.analysis.intervals import length_quantile
from dosrollos_sim.analysis.rates import Rates, length_table
from dosrollos_sim.engine.seating import SEATINGS, LineUp, schedule
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.luck.rolls import with_luck
from dosrollos_sim.kernel.watchers.watcher import UNWATCHED
from dosrollos_sim.reading.deck_files import DeckRecord
from dosrollos_sim.reading.rule_text import stored_rules
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs import alike, releases
from dosrollos_sim.runs.checkpoints import checked_tally
from dosrollos_sim.runs.formats import BotRecord, Damaged, Natural, RunRecord, typed
from dosrollos_sim.words import in_words, plural

FILES = [f"{name}.{kind}" for name in ("win_rates", "seats", "lengths", "gaps") for kind in ("csv", "png")]


class MatchSettings(Struct):
    bots: Annotated[list[BotRecord], msgspec.Meta(min_length=1)]
    games: Natural
    precision: float | None
    players: Annotated[int, msgspec.Meta(ge=2, le=8)]
    seating: str
    deck: DeckRecord
    rules: dict[str, Any]
    seed: Natural
    until_decided: float | None = None
    cancel_luck: bool = False


class MatchRecord(RunRecord, kw_only=True):
    partial: bool | None = None  # None in a checkpoint
    aliases: list[tuple[str, str]] | None = None
    alike: list[list[str]] = msgspec.field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    """Holds all that is known of a match from its record."""

    record: MatchRecord
    settings: MatchSettings
    tally: Tally
    deck: Deck
    rules: Rules
    line_up: LineUp[str]

    @classmethod
    def of(cls, record: MatchRecord) -> Self:
        settings = typed(record.settings, MatchSettings)
        if not record.tallies or record.partial is None or settings.seating not in SEATINGS:
            raise Damaged("it lacks its tallies, or part of its settings")
        take_turns = settings.seating != "fixed" and releases.takes_turns(record.versions)
        line_up = LineUp.cycling([bot.bot for bot in settings.bots], settings.players, take_turns)
        sizes = (with_luck(UNWATCHED) if settings.cancel_luck else UNWATCHED).all_sizes
        tally = checked_tally(record.tallies[0], schedule(line_up.numbered(), settings.seating).shape[1], sizes)
        if not tally.games or tally.games != record.games:
            raise Damaged("its games are not those of its tallies")
        return cls(record, settings, tally, settings.deck.as_deck(), stored_rules(settings.rules), line_up)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.line_up.seats))

    @cached_property
    def rates(self) -> Rates:
        return Rates(self.tally, self.line_up.numbered(), any_time=bool(self.settings.until_decided))

    @property
    def mean_rolls(self) -> float | None:
        return self.tally.total("rolls") / self.tally.finished if self.tally.finished else None

    def tables(self) -> dict[str, pd.DataFrame]:
        rates, names = self.rates, self.names
        return {
            "win_rates": rates.by_bot(names),
            "seats": rates.by_seat(),
            "lengths": length_table(self.tally),
            "gaps": rates.gaps(names),
        }


def match_report(outcome: Outcome) -> Report:
    tables, fair = outcome.tables(), outcome.rates.fair
    games = plural(outcome.tally.games, "game") + (" (partial)" if outcome.record.partial else "")
    axis = "win rate in %, with 95% interval; dashed: the fair rate"
    sections = [
        Section(
            name="win_rates",
            title=f"Win rate per seat held, {games}",
            units={
                "name": "text",
                "seats": "number" if outcome.line_up.in_turn else "count",
                "wins": "count",
                "win_rate": "rate",
            },
            lines=[f"The fair rate is {text.number(fair, 'rate')}. Brackets hold 95% intervals."],
            chart=Chart(kind="intervals", x="name", y="win_rate", unit="rate", y_label=axis, reference=fair),
        ),
        Section(
            name="seats",
            title=f"Wins by seat, {games}",
            units={"seat": "text", "wins": "count", "win_rate": "rate"},
            chart=Chart(
                kind="intervals", x="seat", y="win_rate", unit="rate", y_label=axis, x_label="seat", reference=fair
            ),
        ),
        Section(
            name="lengths",
            title=f"Length of finished games, {games}",
            lines=[_lengths(outcome)],
            chart=Chart(
                kind="histogram",
                x="rolls_from",
                y="games",
                unit="number",
                y_label="% of games at each length",
                x_label="rolls",
            ),
        ),
    ]
    finding = [_verdict(outcome, tables["gaps"])]
    if not _all_chose_alike(outcome):
        finding += map(alike.in_a_sentence, outcome.record.alike)
    about = [*_heading(outcome), text.conditions([outcome.deck], outcome.rules, outcome.record.seed)]
    return Report(
        title=f"Dos Rollos: {games}",
        finding=finding,
        about=about,
        tables=tables,
        sections=sections,
    )


def _lengths(outcome: Outcome) -> str:
    tally = outcome.tally
    unfinished = f"Unfinished games: {tally.unfinished:,}"
    if tally.unfinished:
        unfinished += f" ({text.number(tally.unfinished / tally.games, 'rate')})"
    if not tally.finished:
        return f"{unfinished}."
    median, long = (length_quantile(tally, level) for level in (0.5, 0.95))
    spread = f"median {median:.0f}; 95% within {long:.0f}"
    return f"A game takes {outcome.mean_rolls:.1f} rolls on average ({spread}). {unfinished}."


def _heading(outcome: Outcome) -> list[str]:
    settings, record = outcome.settings, outcome.record
    how = "filled one for each name" if len(settings.bots) == settings.players else "filled by repeating the names"
    if outcome.line_up.in_turn:
        how = "shared equally by these names, which take turns at the extra seats"
    ways = {
        "balanced": "moved round so that all meet the same luck",
        "rotated": "rotated, in that order",
        "fixed": "fixed",
    }
    moved = ways[settings.seating]
    names = ", ".join(outcome.line_up.in_turn or outcome.line_up.seats)
    lines = [f"{settings.players} seats, {how}: {names}; seats {moved}."]
    lines += [f"{alias} is the same bot as {name}, so they share a row." for alias, name in record.aliases or ()]
    if record.partial:
        lines.insert(0, "PARTIAL: stopped early; these are the games that were finished.")
    elif settings.precision:
        reached = "reached" if outcome.rates.within(settings.precision / 100) else "NOT reached within the cap on games"
        lines.append(f"Precision of ±{settings.precision:g} percentage points: {reached}.")
    elif settings.until_decided:
        ended = (
            "it was decided" if outcome.rates.decided(settings.until_decided / 100) else "the cap on games, NOT decided"
        )
        lines.append(f"Played until {ended}. The intervals are wider than usual, so as to hold wherever a run stops.")
    elif record.games > settings.games:
        lines.append(f"Rounded up from {plural(settings.games, 'game')}, so that every seating comes equally often.")
    if settings.cancel_luck:
        by_seat = " The rates by seat are plain counts." if outcome.tally.games > outcome.tally.deals else ""
        lines.append(text.LUCK_CANCELLED + by_seat)
    return [*lines, *record.misfits, *record.doubts]


def _all_chose_alike(outcome: Outcome) -> bool:
    return outcome.settings.seating != "fixed" and not outcome.tally.total("split_deals")


def _verdict(outcome: Outcome, gaps: pd.DataFrame) -> str:
    names, balanced, margin = outcome.names, outcome.settings.seating != "fixed", outcome.settings.until_decided
    if not outcome.tally.finished:
        return text.NONE_FINISHED
    if len(names) == 1:
        lead = text.percentage_points(outcome.rates.seat_gap())
        return f"Every seat played {names[0]}; the first seat's lead over the last is {lead}."
    if _all_chose_alike(outcome):
        return f"{in_words(names)} chose alike in every game, so this run cannot tell them apart."
    best, second, *gap = gaps.iloc[0]
    seats = "" if balanced else ", which includes the worth of their fixed seats"
    if gap[1] > 0:
        runner_up = f"{second}, the next best," if len(names) > 2 else second
        return f"{best} is ahead of {runner_up} by {text.percentage_points(gap)}{seats}."
    if margin and outcome.rates.decided(margin / 100):
        return f"{best} and {second} are within {margin:g} percentage points of each other{seats}."
    missed = text.at_most(max(gap[2], -gap[1]))
    return f"{best} and {second} are too close to call: this run could have missed a gap of up to {missed}{seats}."
