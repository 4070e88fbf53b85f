"""Words what a `solve` has learnt."""

import pandas as pd

from dosrollos_sim.learning.training import Lesson
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies.strategy.crib import crib_lines, crib_section
from dosrollos_sim.words import in_words, plural


def solution_report(lesson: Lesson, seed: int, trained: int, tables: dict[str, pd.DataFrame]) -> Report:
    how = f"as a reply to {lesson.field.label}" if lesson.field else "by self-play"
    first = tables["check"]["field"].iloc[0]
    sections = [
        crib_section(),
        Section(
            name="check",
            title="Alone at a table, on games that training never saw",
            units={
                "field": "text",
                "games": "count",
                "win_rate": "rate",
                "edge": "pp",
                "master_edge": "pp",
                "gain": "pp",
                "gain_over_champion": "pp",
            },
            note="An edge is the win rate less the fair rate. The gain is over master. All met the same deals.",
        ),
        Section(
            name="regret",
            title="What rollouts find that it gives up, per game, among its own kind",
            units={"bot": "text", "games": "count", "rollouts": "count", "regret": "pp"},
            note="A reply by the same network shares its blind spots, and rollouts do not. So few rollouts find only "
            "large mistakes; `dosrollos regret` with its default sizes finds more.",
        ),
        Section(
            name="curve",
            title=f"The learning curve, alone among {first}",
            note="Training starts from weights that already play well. All points are measured on the same deals.",
            chart=Chart(
                kind="lines",
                x="games",
                y="edge",
                unit="pp",
                y_label="edge over the fair rate, pp",
                x_label="games learnt from",
            ),
        ),
        Section(
            name="habits",
            title="How often it makes a move that greedy would not",
            units={"action": "text", "situation": "text", "choices": "count", "unlike_greedy": "rate"},
            note="Of the choices whose options differ in worth: "
            "a card other than the biggest, or a victim other than the highest score.",
        ),
    ]
    about = [
        f"Learnt from {plural(trained, 'game')} at {lesson.players} seats, {how}.",
        text.conditions([lesson.deck], lesson.rules, seed),
    ]
    finding = [
        *_warning(tables["check"]),  # first, as it must not be missed
        *crib_lines(tables["crib"]),
        *_strength(tables["check"], lesson.field is not None),
        _regret(tables["regret"].iloc[0]),
        *_habits(tables["habits"]),
    ]
    return Report(title=f"A bot for {lesson.deck.name}", finding=finding, about=about, tables=tables, sections=sections)


def _warning(check: pd.DataFrame) -> list[str]:
    for rival, column in (("master", "gain_high"), ("champion", "gain_over_champion_high")):
        if worse := check["field"][check[column] < 0].tolist():
            return [f"It plays worse than {rival} among {in_words(worse)}, so use {rival}, or train for more games."]
    return []


def _regret(row: pd.Series) -> str:
    found = text.percentage_points(text.estimate_in(row, "regret"))
    if row["regret_low"] <= 0:
        bound = text.at_most(row["regret_high"])
        return f"Among its own kind, rollouts showed no loss by {row['bot']}; they allow for up to {bound} a game."
    return f"By single choices among its own kind, {row['bot']} gives up {found} a game. This errs low."


def _strength(check: pd.DataFrame, reply: bool) -> list[str]:
    lines = []
    for _, row in check.iterrows():
        edge, gain = (text.estimate_in(row, column) for column in ("edge", "gain"))
        lines.append(
            f"Alone among {row['field']}, it is {_verdict(*edge)} they are: its edge is {text.percentage_points(edge)}."
            f" There it is {_verdict(*gain)} master, with a gain of {text.percentage_points(gain)}."
        )
    if reply:
        lines.append(f"Its edge among {check['field'].iloc[0]} is a lower bound on how far that bot can be exploited.")
    return lines


def _verdict(value: float, low: float, high: float) -> str:
    return "better than" if low > 0 else "worse than" if high < 0 else "not shown to be better than"


def _habits(habits: pd.DataFrame) -> list[str]:
    def rate(row: pd.Series) -> str:
        return text.with_interval(text.estimate_in(row, "unlike_greedy"), "rate")

    steals, explosions, lines = habits.iloc[0], habits.iloc[-1], []
    if steals["choices"]:
        lines.append(f"Unlike greedy, it passes up the biggest card in {rate(steals)} of its steals.")
    situations = habits.iloc[1:-1]
    for _, row in (
        situations[situations["unlike_greedy_low"] > steals["unlike_greedy_high"]]
        .nlargest(2, "unlike_greedy")
        .iterrows()
    ):
        lines.append(f"It does so more often {row['situation']}: in {rate(row)}.")
    if explosions["choices"]:
        lines.append(f"It explodes someone other than the highest score in {rate(explosions)} of its explosions.")
    return lines
