"""Searches for the deck nearest to a given one that meets a designer's goals."""

import itertools
import math
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Unpack, cast

import numpy as np
import pandas as pd

from dosrollos_sim import defaults, errors
from dosrollos_sim.analysis.intervals import UNKNOWN
from dosrollos_sim.analysis.measures import DECK_MEASURES, DEFAULT_PACE, MEASURES, Measure, Pace, Reading, read_pace
from dosrollos_sim.bots.finding import BotLike
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.runner import BATCHES, STRIDE, Job, tallies
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules, changed
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import CardLike
from dosrollos_sim.reading.deck_files import DeckLike, DeckRecord, edition_text
from dosrollos_sim.reading.rule_text import RulesLike, TargetsLike, read_rules, rules_at
from dosrollos_sim.reading.values import Count, Sizes
from dosrollos_sim.report import text
from dosrollos_sim.report.decks import deck_text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.formats import RunRecord, jsonable, typed
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.studies.conditions import Conditions, GameSettings, StudyOfAGame
from dosrollos_sim.studies.decks import verdict
from dosrollos_sim.studies.decks.edits import CHANGES, Edit, Edited, locked_cards, possible_edits, symbol_floors
from dosrollos_sim.studies.decks.search import Goal, Search
from dosrollos_sim.studies.measured_match import MeasuredMatch
from dosrollos_sim.studies.public import public
from dosrollos_sim.words import in_words, plural

_ROUNDS = 8
_ROLLS_IN_A_ROUND = 1.3e9  # which two cores play in some ten seconds
_CHECK = 10.0  # times a candidate's games


class DesignRecord(RunRecord, kw_only=True):
    proposed_deck: DeckRecord
    proposed_rules: dict[str, Any]


class Design(StudyOfAGame, kind="design"):
    """A design also has the proposal as `deck` and `rules`, and what changed as `changes`."""

    goals: pd.DataFrame
    history: pd.DataFrame
    moved: pd.DataFrame
    _record: DesignRecord

    @property
    def deck(self) -> Deck:
        """It carries any rules that differ from the usual ones, so it plays as proposed wherever it is passed."""
        deck, rules = self._record.proposed_deck.as_deck(), changed(self.rules)
        return replace(deck, edition_rules=rules) if rules else deck

    @property
    def rules(self) -> Rules:
        return read_rules(self._record.proposed_rules)

    @property
    def changes(self) -> list[str]:
        return next(section.lines for section in self._report.sections if section.name == "changes")

    def _own_files(self) -> dict[str, str | bytes]:
        given = typed(self._record.settings, GameSettings)
        texts = {"edition.toml": edition_text(self.deck, self.rules), "deck.csv": deck_text(self.deck)}
        return {
            **{name: texts[name] for name in _files(given.deck.as_deck(), read_rules(given.rules), self.rules)},
            "changes.txt": "".join(text.printable(line) + "\n" for line in self.changes),
        }


def _files(deck: Deck, given: Rules, proposed: Rules) -> list[str]:
    """Names the files that hold a proposal. A spreadsheet has no rules, so it would not hold one that changes them."""
    if deck.edition_rules is not None or proposed != given:
        return ["edition.toml"]
    return ["edition.toml", "deck.csv"] if changed(proposed) else ["deck.csv"]


@public()
def design(
    deck: DeckLike = None,
    goals: Mapping[str, tuple[float | None, float | None] | str] | None = None,
    *,
    players: Sizes = defaults.DESIGN.players,
    change: str | Iterable[str] = defaults.DESIGN.change,
    lock: Iterable[CardLike] = (),
    games: Count | None = None,
    bot: BotLike = defaults.DESIGN.bot,
    rules: RulesLike = None,
    targets: TargetsLike = None,
    pace: float | None = DEFAULT_PACE,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Design:
    """Proposes the nearest deck of as many cards that meets some goals. Tables: `goals`, `moved`, `history`.

    goals: a range for some measures, as in {"minutes": (10, 12)}.
    players: the table sizes at which the goals must hold.
    change: what the search may change; docs/studies.md lists the words.
    lock: numbers, symbols or cards to leave as they are.
    games: for each edit that is tried; by default as many as take about two minutes in all.
    bot: who plays, in every seat.
    pace: the seconds that a roll takes.

    >>> dr.design("stand-in", {"mean_rolls": (80, 90)}, change="target", games=200).changes
    """
    sizes = values.player_counts(players)
    game = Conditions.read(deck, rules, seed, cancel_luck, targets, sizes)
    if len(sizes) == 1:  # then the proposal can carry the target
        game = replace(game, rules=rules_at(game.rules, game.targets, sizes[0]), targets={})
    aims, player, seconds = _goals(goals, sizes), gather([bot])[0], Pace.of(read_pace(pace))
    allowed = [values.one_of(name, "change", CHANGES) for name in values.listed(change)]
    if targets and "target" in allowed:
        raise InputError("targets fix the target, so the search cannot change it; leave out one of the two.")
    locked = locked_cards([lock] if isinstance(lock, str | int | Card) else lock, game.deck)
    edits, count = (
        possible_edits(game.deck, game.rules, allowed, locked),
        None if games is None else values.game_count(games),
    )
    settings = game.settings(players=sizes, change=allowed, games=count, bot=player, targets=game.targets or None)
    settings |= {"goals": {aim.measure.name: [aim.low, aim.high] for aim in aims}, "lock": sorted(map(str, locked))}
    with Session(Design, settings | {"pace": seconds.roll}, how) as session:
        session.check_free(["deck.csv", "edition.toml"])
        workshop = _Workshop(session, game, player, seconds, aims, edits, "drop-symbols" in allowed)
        workshop.choose_size(count)
        best, history = workshop.search()
        tables, proposal = workshop.check(best) | {"history": history}, workshop.edited(best)
        saved = f"Once saved, the proposal is {_files(game.deck, game.rules, proposal.rules)[0]}."
        saved += " Give it the same targets, which no file holds." if game.targets else ""
        about = [f"Played by {player.label}. Minutes allow {seconds}.", saved, str(game)]
        stored = {"proposed_deck": DeckRecord.of(proposal.deck), "proposed_rules": jsonable(proposal.rules._asdict())}
        return session.finish(_report(game.deck, proposal, sorted(locked), tables, about), **stored)


@dataclass
class _Workshop:
    """Plays the games of one design. A candidate is an amount for each of the edits."""

    session: Session
    game: Conditions
    player: FrozenBot
    pace: Pace
    goals: list[Goal]
    edits: list[Edit]
    may_drop_symbols: bool
    games: int = 1000  # for each candidate

    @property
    def _unchanged(self) -> np.ndarray:
        return np.zeros(len(self.edits), int)

    def edited(self, amounts: np.ndarray) -> Edited:
        one = Edited(self.game.deck, self.game.rules, max(goal.players for goal in self.goals), self.edits, amounts)
        if one.dropped_symbols and not self.may_drop_symbols:
            raise InputError("every symbol stays on a card.")
        return one

    def _matches(
        self, amounts: np.ndarray, deals: int, scale: float, measures: Collection[Measure] = ()
    ) -> dict[int, MeasuredMatch]:
        """Returns one for each table size, by default for the goals' measures."""
        one, measures = self.edited(amounts), measures or [goal.measure for goal in self.goals]
        game, games = (
            replace(self.game, deck=one.deck, rules=one.rules, cancel_luck=False),
            math.ceil(scale * self.games),
        )
        matches = {goal.players: game.match(LineUp((self.player,) * goal.players), "fixed") for goal in self.goals}
        first, cancel_luck = deals * BATCHES * STRIDE, self.game.cancel_luck
        return {
            size: MeasuredMatch(match, measures, games, self.pace, first, cancel_luck)
            for size, match in matches.items()
        }

    def _play(self, candidates: Iterable[dict[int, MeasuredMatch]]) -> list[Job]:
        self.session.run(jobs := [job for one in candidates for one_match in one.values() for job in one_match.jobs])
        return jobs

    def _readings(self, measured: dict[int, MeasuredMatch]) -> list[Reading]:
        return [measured[goal.players].reading(goal.measure) for goal in self.goals]

    def choose_size(self, games: int | None) -> None:
        """Unless it is given, a pilot tells how many games a round has time for."""
        pilot = tallies(self._play([self._matches(self._unchanged, 0, 1)]))
        rolls = sum(tally.total("rolls") + 200 * tally.unfinished for tally in pilot) / self.games
        self.games = games or round(max(5000, min(400_000, _ROLLS_IN_A_ROUND / rolls / (len(self.edits) + 5))))

    def _measure(self, candidates: list[np.ndarray], deals: int, scale: float) -> list[list[Reading] | None]:
        played: dict[int, dict[int, MeasuredMatch]] = {}
        for n, amounts in enumerate(candidates):
            with suppress(InputError):  # such as a deck with too few points to win
                played[n] = self._matches(amounts, deals, scale)
        self._play(played.values())
        return [self._readings(played[n]) if n in played else None for n in range(len(candidates))]

    def search(self) -> tuple[np.ndarray, pd.DataFrame]:
        """Returns the best candidate, and the history."""
        floors = () if self.may_drop_symbols else symbol_floors(self.game.deck, self.edits)
        search = Search(self.edits, self.goals, self._measure, floors)
        visited = list(self.session.engine.counting(search.rounds(_ROUNDS), _ROUNDS + 1, "rounds"))
        history = [(n, search.distance(amounts), score) for n, (amounts, score) in enumerate(visited)]
        return min(visited, key=lambda step: step[1])[0], pd.DataFrame(history, columns=["round", "distance", "score"])

    def check(self, best: np.ndarray) -> dict[str, pd.DataFrame]:
        """Measures everything, before and after, on fresh games."""
        old, new = (
            self._matches(one, 2 * _ROUNDS + 2, _CHECK, DECK_MEASURES.values()) for one in (self._unchanged, best)
        )
        self._play([old, new])
        goals = _check(self.goals, self._readings(old), self._readings(new))
        return {"goals": goals, "moved": _moved(old, new, {goal.measure.name for goal in self.goals})}


def _goals(goals: object, sizes: list[int]) -> list[Goal]:
    if not goals:
        example = "--goal median_rolls=75:85" if errors.in_a_command else 'goals={"median_rolls": (75, 85)}'
        raise InputError(f"give at least one goal, such as {example}.")
    values.known_keys(goals, "measure", DECK_MEASURES)
    found = []
    for name, ends in cast(Mapping[str, Any], goals).items():
        measure, (low, high) = DECK_MEASURES[name], values.number_range(ends, name)
        if measure.unit in ("rate", "pp") and any(1 < abs(end) < math.inf for end in (low, high)):
            raise InputError(f"{name} is a fraction, so 78% is written 0.78; scale its goal.")
        found += [Goal(measure, size, low, high) for size in sizes]
    return found


def _check(goals: list[Goal], before: list[Reading], after: list[Reading]) -> pd.DataFrame:
    rows = []
    for goal, old, new in zip(goals, before, after, strict=True):
        estimate = new.estimate(len(goals))
        outcome = "too close to call" if estimate.low <= goal.high and estimate.high >= goal.low else "not met"
        if goal.low <= estimate.low and estimate.high <= goal.high:
            outcome = "met"
        row = {"measure": goal.measure.name, "players": goal.players, "low": goal.low, "high": goal.high}
        rows.append(row | old.estimate().columns("before") | estimate.columns("after") | {"verdict": outcome})
    return pd.DataFrame(rows)


def _moved(old: dict[int, MeasuredMatch], new: dict[int, MeasuredMatch], goals: set[str]) -> pd.DataFrame:
    """Measures all that no goal watched."""
    rows = []
    for size, (name, measure) in itertools.product(old, DECK_MEASURES.items()):
        before, after = old[size].reading(measure), new[size].reading(measure)
        change = after.change_from(before, len(DECK_MEASURES))
        row = {"measure": name, "players": size, "before": before.estimate().value, "after": after.estimate().value}
        if name not in goals:
            rows.append(row | change.columns("change") | {"noticeable": verdict.is_noticeable(measure, *change[1:3])})
    columns = ["measure", "players", "before", "after", *UNKNOWN.columns("change"), "noticeable"]
    return pd.DataFrame(rows, columns=columns).astype({"noticeable": bool})


def _report(
    deck: Deck, proposal: Edited, locked: list[Card], tables: dict[str, pd.DataFrame], about: list[str]
) -> Report:
    changes, moved = proposal.in_words(), tables["moved"]
    goals, cells = tables["goals"], [["measure", "players", "goal", "before", "after", "verdict"]]
    for _, row in goals.iterrows():
        unit = MEASURES[row["measure"]].unit
        low, high = (text.number(row[end], unit) for end in ("low", "high"))
        span = (
            f"at most {high}"
            if math.isinf(row["low"])
            else f"at least {low}"
            if math.isinf(row["high"])
            else f"{low} to {high}"
        )
        figures = (text.with_interval(text.estimate_in(row, column), unit) for column in ("before", "after"))
        cells.append(
            [row["measure"] + (", pp" if unit == "pp" else ""), str(row["players"]), span, *figures, row["verdict"]]
        )
    subject = f"With {plural(len(changes), 'change')}, {deck.name}" if changes else f"Unchanged, {deck.name}"
    finding = [f"{subject} meets every goal."] if (goals["verdict"] == "met").all() else []
    for outcome, words in (("not met", "does not meet"), ("too close to call", "is on the edge of")):
        if len(rows := goals[goals["verdict"] == outcome]):
            names = [f"{name} with {size} players" for name, size in zip(rows["measure"], rows["players"], strict=True)]
            finding.append(f"{subject} {words} the goal for {in_words(names)}.")
    if (goals["verdict"] == "not met").any():
        finding.append(
            "That is as near as the search came. "
            "Widen the goal, or let it change more, such as the target or the house rules."
        )
    side_effects = [["measure", "players", "before", "after", "change"]]
    for size, rows in moved[moved["noticeable"]].groupby("players"):
        if words := verdict.moved({row["measure"]: (row["before"], row["after"]) for _, row in rows.iterrows()}):
            finding.append(f"With {size} players, also {words}.")
        for _, row in rows.iterrows():
            one = MEASURES[row["measure"]]
            figures = (verdict.roughly(row[column], one) for column in ("before", "after"))
            change = text.with_interval(text.estimate_in(row, "change"), one.change_unit)
            side_effects.append([one.title, str(size), *figures, change])
    if proposal.dropped_symbols:
        finding.append(f"No longer on any card: {in_words(proposal.dropped_symbols)}.")
    sections = [
        Section(
            name="goals",
            title="The goals, on games that the search never saw",
            cells=cells,
            note="The intervals under 'after' hold together.",
        ),
        Section(name="changes", title="The changes", lines=changes),
        Section(
            name="moved",
            title="What else moved",
            cells=side_effects if len(side_effects) > 1 else [],
            lines=[] if len(side_effects) > 1 else ["Nothing that would be noticed."],
        ),
        *([Section(name="locks", title="Locked", lines=list(map(deck.describe, locked)))] if locked else []),
        Section(
            name="history",
            title="The search",
            note="A card added or removed counts 1, and so does changing one card's points by a third of the mean.",
            chart=Chart(kind="lines", x="round", y="distance", unit="number", y_label="distance from the given deck"),
        ),
    ]
    return Report(title=f"A proposal from {deck.name}", finding=finding, about=about, tables=tables, sections=sections)
