"""Words and lays out the balance of a deck, or of two editions."""

import itertools
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd
from msgspec.structs import replace

from dosrollos_sim.analysis.measures import DECK_MEASURES, Measure, Pace
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies.decks import playtests, verdict
from dosrollos_sim.words import in_words


class Edition(NamedTuple):
    deck: Deck
    rules: Rules


def _cell(row: pd.Series, column: str, unit: str) -> str:
    return text.with_interval(text.estimate_in(row, column), unit)


def _heading(measure: Measure) -> str:
    return f"{measure.title}, pp" if measure.unit == "pp" else measure.title


def usual_size(sizes: Iterable[int]) -> int:
    """Returns the table size that the verdict and the sections on cards and symbols are about."""
    return min(sorted(sizes), key=lambda size: abs(size - 4))


class _Page:
    def __init__(self, editions: list[Edition], tables: dict[str, pd.DataFrame]) -> None:
        self.editions, self.tables, self.names = editions, tables, [edition.deck.name for edition in editions]
        self.sizes = list(dict.fromkeys(tables["summary"]["players"].tolist()))
        self.usual = usual_size(self.sizes)
        self.zero = [measure for name, measure in DECK_MEASURES.items() if (tables["summary"][name] == 0).all()]
        self.shown = [measure for measure in DECK_MEASURES.values() if measure not in self.zero]

    def rows(self, table: str, **where: object) -> pd.DataFrame:
        frame = self.tables[table]
        return frame[(frame[list(where)] == pd.Series(where)).all(axis=1)] if len(frame) else frame

    def summary(self, deck: str, size: int) -> pd.Series:
        return self.rows("summary", deck=deck, players=size).iloc[0]

    def difference(self, measure: Measure, size: int) -> pd.Series:
        return self.rows("differences", name=measure.name, players=size).iloc[0]

    def verdict_on(self, measure: Measure) -> str:
        _, low, high = text.estimate_in(self.difference(measure, self.usual), "difference")
        if max(-low, high) < measure.trifle:
            return "about the same"
        return "higher" if low > 0 else "lower" if high < 0 else "too close to call"

    def comparison(self) -> list[str]:
        """Judges the second edition against the first."""
        old, new = (self.summary(name, self.usual) for name in self.names)
        clear = [one.name for one in self.shown if self.verdict_on(one) in ("higher", "lower")]
        moved = verdict.moved({name: (old[name], new[name]) for name in clear})
        how = (
            f"differs from {self.names[0]}: {moved}"
            if moved
            else f"was not shown to play noticeably otherwise than {self.names[0]}"
        )
        return [
            f"With {self.usual} players, {self.names[1]} {how}.",
            *verdict.what_changed(*self.editions[0], *self.editions[1]),
        ]

    def finding(self, name: str, pace: Pace) -> list[str]:
        row, summary = self.summary(name, self.usual), self.rows("summary", deck=name)
        stuck = [
            f"{text.number(one['unfinished'], 'rate', 1)} with {one['players']} players"
            for _, one in summary[summary["unfinished"] > 0.001].iterrows()
        ]
        warning = [f"Some games of {name} cannot finish: {in_words(stuck)}."] if stuck else []
        own = {table: self.rows(table, deck=name, players=self.usual) for table in ("cards", "numbers", "seats")}
        if row["unfinished"] == 1:
            return [f"{name}: no game with {self.usual} players finished.", *warning]
        return [*warning, *verdict.answers(row, pace, **own)]

    def symbols_in_words(self, name: str) -> list[str]:
        """Says what each symbol does to the game, from how the game plays without it."""
        whole, lines = self.summary(name, self.usual), []
        for _, row in self.rows("symbols", deck=name, players=self.usual).iterrows():
            clear = [one.name for one in self.shown if verdict.is_noticeable(one, *text.estimate_in(row, one.name)[1:])]
            moved = verdict.moved({one: (whole[one], whole[one] + row[one]) for one in clear})
            lines.append(f"Without {row['without']}, {moved or 'nothing was shown to change noticeably'}.")
        return lines

    def editions_sections(self) -> list[Section]:
        cells = [["measure", *self.names, "difference", "verdict"]]
        for measure in self.shown:
            figures = [_cell(self.summary(name, self.usual), measure.name, measure.unit) for name in self.names]
            change = _cell(self.difference(measure, self.usual), "difference", measure.change_unit)
            cells.append([_heading(measure), *figures, change, self.verdict_on(measure)])
        copies = [Counter(edition.deck.cards) for edition in self.editions]
        lists = [["card", *self.names, "change"]]
        for card in sorted(copies[0] | copies[1]):
            deck = self.editions[0 if card not in self.editions[1].deck.card_names else 1].deck
            change = f"{copies[1][card] - copies[0][card]:+}" if copies[0][card] != copies[1][card] else ""
            lists.append([deck.describe(card), *(str(some[card]) for some in copies), change])
        lists.append(["all cards", *(str(some.total()) for some in copies), ""])
        note = (
            "The difference is the second less the first, on the same dice; "
            "that of two percentages is in percentage points. Its intervals hold together."
        )
        return [
            Section(name="differences", title=f"The two editions, with {self.usual} players", cells=cells, note=note),
            Section(name="card_lists", title="The card lists", cells=lists, brief=False),
        ]

    def sizes_section(self) -> Section:
        cells, two = [["measure", *(f"{size} players" for size in self.sizes)]], len(self.names) > 1
        for measure, name in itertools.product(self.shown, self.names):
            figures = (_cell(self.summary(name, size), measure.name, measure.unit) for size in self.sizes)
            cells.append([f"{_heading(measure)}: {name}" if two else _heading(measure), *figures])
        lines = (
            [f"Zero in every game played: {in_words([measure.title.lower() for measure in self.zero])}."]
            if self.zero
            else []
        )
        return Section(
            name="measures",
            title="By table size",
            where={"name": [measure.name for measure in self.shown if measure.name != "mean_rolls"]},
            cells=cells,
            lines=lines,
            chart=Chart(
                kind="lines",
                x="players",
                y="value",
                unit="",
                series="deck",
                panel="title",
                same_scale=False,
                small=True,
            )
            if len(self.sizes) > 1
            else None,
            brief=not two,
        )

    def card_sections(self, n: int, name: str) -> list[Section]:
        where, suffix = {"deck": name, "players": self.usual}, f"_{n}" if n > 1 else ""
        cells = [["card", "copies", "seen", "won", "stolen", "rolls in the row", "effect, pp", "outlier"]]
        for _, row in self.rows("cards", **where).iterrows():
            counts = (text.number(row[column], "number") for column in ("seen", "won", "stolen"))
            cells.append(
                [
                    row["words"],
                    str(row["count"]),
                    *counts,
                    text.number(row["rolls_in_row"], "number", 1),
                    _cell(row, "effect", "pp"),
                    row["outlier"],
                ]
            )
        note = (
            "Seen, won and stolen are times a game, for one copy. The effect is on the roller's chance to win: rolling "
            "the card's number while it lies in the row, against rolling anything else. "
            "An outlier is parted from the rest by a wide gap."
        )
        chart = Chart(kind="intervals", x="words", y="effect", unit="pp", y_label="effect, pp", small=True)
        sections = [
            Section(
                name=f"cards{suffix}",
                title=f"Each card of {name}, with {self.usual} players",
                table="cards",
                where=where,
                cells=cells,
                note=note,
                chart=chart,
                brief=False,
            )
        ]
        removed = self.rows("symbols", **where)
        if len(removed):
            cells = [["change in", *(f"no {symbol}" for symbol in removed["without"])]]
            for measure in self.shown:
                heading = f"{measure.title}, pp" if measure.change_unit == "pp" else measure.title
                cells.append(
                    [heading, *(_cell(row, measure.name, measure.change_unit) for _, row in removed.iterrows())]
                )
            note = (
                "Each figure is the change when the symbol is rubbed off all its cards, on the same deals. "
                "symbols.csv has the other table sizes, by default from fewer games."
            )
            sections.append(
                Section(
                    name=f"symbols{suffix}",
                    title=f"What each symbol does to {name}, with {self.usual} players",
                    lines=self.symbols_in_words(name),
                    cells=cells,
                    note=note,
                    brief=False,
                )
            )
        return sections


def balance_report(
    editions: list[Edition],
    tables: dict[str, pd.DataFrame],
    effort: str,
    seed: int,
    targets: dict[int, int],
    timing: playtests.FittedPace,
) -> Report:
    page, decks = _Page(editions, tables), [edition.deck for edition in editions]
    finding = page.finding(page.names[-1], timing.pace)
    sections = [page.sizes_section()]
    if len(editions) > 1:
        finding[:0] = [*page.comparison(), f"The rest is about {page.names[1]}."]
        sections[:0] = page.editions_sections()
    for n, name in enumerate(page.names, 1):
        sections += page.card_sections(n, name)
    clog = Chart(
        kind="lines",
        x="number",
        y="rolls_in_row",
        unit="number",
        y_label="rolls that a card waits",
        series="deck",
        trifle=1.0,
        small=True,
    )
    title = f"Which numbers clog the row, with {page.usual} players"
    sections.append(Section(name="numbers", title=title, where={"players": page.usual}, chart=clog, brief=False))
    meanings = [["measure", "meaning"], *([measure.title, measure.meaning] for measure in DECK_MEASURES.values())]
    sections.append(Section(name="meanings", title="What the measures mean", cells=meanings, brief=False))
    if len(editions) > 1:
        lines = page.finding(page.names[0], timing.pace)
        sections.insert(0, Section(name="first", title=f"The verdict on {page.names[0]}", lines=lines, brief=False))
    if len(tables["playtests"]):
        finding.append(playtests.playtests_in_words(tables["playtests"], timing))
        sections.insert(0, playtests.SECTION)
    chart = Chart(
        kind="lines", x="minutes", y="over", unit="rate", y_label="games that are over, %", series="deck", small=True
    )
    title = f"How long a game of {page.usual} takes"
    sections.insert(-1, Section(name="lengths", title=title, where={"players": page.usual}, chart=chart))
    tables["verdict"] = verdict.judged(page.rows("summary", players=page.usual))
    chart = Chart(kind="yardsticks", x="deck", y="value", unit="", panel="title", same_scale=False, small=True)
    picture = Section(name="verdict", title=f"The verdict, with {page.usual} players", chart=chart)
    same_rules = editions[0].rules == editions[-1].rules
    conditions = text.conditions(decks, editions[0].rules if same_rules else None, seed, targets)
    if not same_rules:
        conditions = " ".join(
            [*(f"For {deck.name} ({text.rules_in_words(rules)})" for deck, rules in editions), conditions]
        )
    return Report(
        title=", against ".join(reversed(page.names)),
        finding=finding,
        about=[effort, conditions],
        tables=tables,
        sections=[picture, *(replace(section, folded=True) for section in sections)],
        answer_first=True,
    )
