"""Searches for the deck nearest to a given one that meets a designer's goals."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import UNKNOWN
from dosrollos_sim.analysis.measures import DECK_MEASURES, MEASURES, Measure, Reading
from dosrollos_sim.analysis.pace import DEFAULT_PACE, Pace, read_pace
from dosrollos_sim.bots.finding import BotLike, gather
from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.runner import BATCHES, STRIDE, Compute, Scheduler
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules, changed
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import CardLike
from dosrollos_sim.reading.deck_files import DeckLike, edition_text, read_game_of
from dosrollos_sim.reading.deck_records import DeckRecord
from dosrollos_sim.reading.rule_text import RulesLike, TargetsLike, read_rules, read_targets, rules_at
from dosrollos_sim.reading.values import Count, Sizes
from dosrollos_sim.report import text
from dosrollos_sim.report.decks import deck_text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.formats import RunRecord, jsonable, typed
from dosrollos_sim.runs.session import Out, Session
from dosrollos_sim.studies.conditions import GameSettings, StudyOfAGame
from dosrollos_sim.studies.decks import verdict
from dosrollos_sim.studies.decks.edits import CHANGES, Edited, locked_cards, possible_edits, symbol_floors
from dosrollos_sim.studies.decks.search import Goal, Search
from dosrollos_sim.studies.trials import Trial
from dosrollos_sim.words import in_words, plural

_ROUNDS = 8
_ROLLS_IN_A_ROUND = 1.3e9  # which two cores play in some ten seconds
_CHECK = 10.0  # times a trial's games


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


def design(
    deck: DeckLike = None,
    goals: Mapping[str, tuple[float | None, float | None] | str] | None = None,
    *,
    players: Sizes = 4,
    change: str | Iterable[str] = ("counts", "points"),
    lock: Iterable[CardLike] = (),
    games: Count | None = None,
    bot: BotLike = "greedy",
    rules: RulesLike = None,
    targets: TargetsLike = None,
    pace: float | None = DEFAULT_PACE,
    seed: int | None = None,
    cancel_luck: bool = True,
    out: Out = None,
    plots: bool = True,
    backend: BackendName = "cpu",
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool | None = None,
) -> Design:
    """Proposes the nearest deck with as many cards whose measures lie within `goals`, as in {"minutes": (10, 12)}.

    The goals must hold at each of `players`. docs/studies.md lists what else `change` may name. `lock` takes numbers,
    symbols or cards to leave as they are. `games` are for each edit that is tried.
    Tables: `goals` and `moved`, on fresh games, and `history`.
    """
    (cards, rules), sizes = read_game_of(deck, rules), values.player_counts(players)
    by_size, seconds = read_targets(targets, sizes), Pace.of(read_pace(pace))
    if len(sizes) == 1:  # then the proposal can carry the target
        rules, by_size = rules_at(rules, by_size, sizes[0]), {}
    aims, player, seed = _goals(goals, sizes), gather([bot])[0], values.seed_or_fresh(seed)
    allowed = [values.one_of(name, "change", CHANGES) for name in values.listed(change)]
    if targets and "target" in allowed:
        raise InputError("targets fix the target, so the search cannot change it; leave out one of the two.")
    locked = locked_cards([lock] if isinstance(lock, str | int | Card) else lock, cards)
    edits, count = possible_edits(cards, rules, allowed, locked), None if games is None else values.game_count(games)
    settings = {
        "deck": cards,
        "goals": {aim.measure.name: [aim.low, aim.high] for aim in aims},
        "players": sizes,
        "change": allowed,
    }
    settings |= {
        "lock": sorted(map(str, locked)),
        "games": count,
        "bot": player,
        "rules": rules,
        "targets": by_size or None,
        "pace": seconds.roll,
        "seed": seed,
        "cancel_luck": values.switch(cancel_luck, "cancel_luck"),
    }

    def edited(amounts: np.ndarray) -> Edited:
        one = Edited(cards, rules, sizes[-1], edits, amounts)
        if one.dropped_symbols and "drop-symbols" not in allowed:
            raise InputError("every symbol stays on a card.")
        return one

    def trials(one: Edited, measures: list[Measure], games: float, deals: int) -> dict[int, Trial]:
        matches = {
            size: make_match([player] * size, one.deck, rules_at(one.rules, by_size, size), seed, "fixed")
            for size in sizes
        }
        return {
            size: Trial(match, measures, math.ceil(games), seconds, deals * BATCHES * STRIDE, cancel_luck)
            for size, match in matches.items()
        }

    def measure(candidates: list[np.ndarray], deals: int, scale: float) -> list[list[Reading] | None]:
        played: list[dict[int, Trial]] = []
        for amounts in candidates:
            try:
                played.append(trials(edited(amounts), [aim.measure for aim in aims], scale * (count or 0), deals))
            except InputError:  # such as a deck with too few points to win
                played.append({})
        session.run([job for one in played for trial in one.values() for job in trial.jobs])
        return [[one[aim.players].reading(aim.measure) for aim in aims] if one else None for one in played]

    unchanged = np.zeros(len(edits), int)
    pilot = trials(edited(unchanged), [aim.measure for aim in aims], 1000, 0)
    with Session(Design, settings, out, plots, Compute(backend, threads, scheduler, progress)) as session:
        session.check_free(["deck.csv", "edition.toml"])
        session.run([job for trial in pilot.values() for job in trial.jobs])
        if count is None:
            rolls = (
                sum(
                    job.tally.total("rolls") + 200 * job.tally.unfinished
                    for trial in pilot.values()
                    for job in trial.jobs
                )
                / 1000
            )
            count = round(max(5000, min(400_000, _ROLLS_IN_A_ROUND / rolls / (len(edits) + 5))))
        floors = () if "drop-symbols" in allowed else symbol_floors(cards, edits)
        search, visited = Search(edits, aims, measure, floors), []
        with session.engine.progress(_ROUNDS + 1, "rounds") as bar:
            for step in search.rounds(_ROUNDS):
                visited.append(step)
                if bar is not None:
                    bar.update()
            best = min(visited, key=lambda step: step[1])[0]
            old, new = (
                trials(edited(one), [*DECK_MEASURES.values()], _CHECK * count, 2 * _ROUNDS + 2)
                for one in (unchanged, best)
            )
            session.run([job for trial in (*old.values(), *new.values()) for job in trial.jobs])
        before, after = ([one[aim.players].reading(aim.measure) for aim in aims] for one in (old, new))
        history = [
            {"round": n, "distance": search.distance(amounts), "score": score}
            for n, (amounts, score) in enumerate(visited)
        ]
        tables, proposal = {"goals": _check(aims, before, after), "history": pd.DataFrame(history)}, edited(best)
        tables["moved"] = _moved(old, new, {aim.measure.name for aim in aims})
        about = [
            f"Played by {player.label}. Minutes allow {seconds}.",
            f"Once saved, the proposal is {_files(cards, rules, proposal.rules)[0]}."
            + (" Give it the same targets, which no file holds." if by_size else ""),
            text.conditions([cards], rules, seed, by_size),
        ]
        report = _report(cards, proposal, sorted(locked), tables, about)
        return session.finish(
            report, proposed_deck=DeckRecord.of(proposal.deck), proposed_rules=jsonable(proposal.rules._asdict())
        )


def _goals(goals: object, sizes: list[int]) -> list[Goal]:
    if not goals:
        raise InputError("give at least one goal, such as --goal median_rolls=75:85.")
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


def _moved(old: dict[int, Trial], new: dict[int, Trial], goals: set[str]) -> pd.DataFrame:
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
            cells=side_effects if side_effects[1:] else [],
            lines=[] if side_effects[1:] else ["Nothing that would be noticed."],
        ),
        *([Section(name="locks", title="Locked", lines=list(map(deck.describe, locked)))] if locked else []),
        Section(
            name="history",
            title="The search",
            table="history",
            note="A card added or removed counts 1, and so does changing one card's points by a third of the mean.",
            chart=Chart(kind="lines", x="round", y="distance", unit="number", y_label="distance from the given deck"),
        ),
    ]
    return Report(title=f"A proposal from {deck.name}", finding=finding, about=about, tables=tables, sections=sections)
