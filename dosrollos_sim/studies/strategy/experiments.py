"""Plays an experiment's grid, and reports each measure and how it changes within a table size."""

import itertools
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, Unpack

import pandas as pd
from msgspec.structs import replace

from dosrollos_sim.analysis.intervals import UNKNOWN
from dosrollos_sim.analysis.measures import MEASURES, Measure, Pace, Reading, read_pace
from dosrollos_sim.analysis.own_measures import counted
from dosrollos_sim.bots.programs import Program
from dosrollos_sim.bots.roster import sweep_columns
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.rules import MAX_PLAYERS, spell_changes, spell_value
from dosrollos_sim.reading import values
from dosrollos_sim.reading.rule_text import read_targets
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs import releases
from dosrollos_sim.runs.checkpoints import Resumed
from dosrollos_sim.runs.session import Computing, Session, takes_turns
from dosrollos_sim.runs.study import RowConditions, Study
from dosrollos_sim.studies.conditions import conditions, rules_in
from dosrollos_sim.studies.measured_match import MeasuredMatch
from dosrollos_sim.studies.own_measures import doubt_about
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.strategy import grids
from dosrollos_sim.words import in_words, own_label, plural

_ALWAYS = ("win_rate", "gap", "seat_gap", "mean_rolls", "unfinished")  # in `results`, whether or not they are plotted
_PLOTTED = ("gap", "seat_gap", "mean_rolls")
_AXES = {"pp": "percentage points", "rate": "%"}


class Experiment(Study, kind="run"):
    results: pd.DataFrame

    def _conditions(self, row: dict[str, Any]) -> RowConditions:
        if "rules" in row:  # the grid listed whole sets of rules, and the column spells them
            return RowConditions(row["deck"], row["rules"], row["players"])
        targets = read_targets(self._record.settings["plan"].get("targets"), range(MAX_PLAYERS + 1))
        return conditions(row["deck"], rules_in(row, {}, targets.get(row["players"])), row["players"])


@public(resumes=Experiment)
def experiment(
    plan: str | os.PathLike | Mapping[str, Any],
    games: Count | None = None,
    *,
    seed: int | None = None,
    cancel_luck: bool = False,
    **how: Unpack[Computing],
) -> Experiment:
    """Plays a declared grid of matches. The tidy table is `results`.

    plan: a TOML file, or a dict with the same keys.
    games: for each cell, in place of the plan's own.
    seed: in place of the plan's own.

    >>> dr.experiment({"grid": {"bots": ["greedy,random"], "players": [3, 4]}}, games=1000).results
    """
    source = "" if isinstance(plan, Mapping) else f"{plan}: "
    plan = plan if isinstance(plan, Mapping) else grids.read_experiment(values.path(plan, "a plan that is not a dict"))
    try:
        grids.check_plan(plan)
        count = values.game_count(plan.get("games", 10**6) if games is None else games)
        seed, pace = (
            values.seed_or_fresh(plan.get("seed") if seed is None else seed),
            Pace.of(read_pace(plan.get("pace"))),
        )
        grid = grids.Grid(plan)
        cells = grid.cells(seed, takes_turns(how))
        if isinstance(resumed := how.get("out"), Resumed):
            _check_resumable(grid, resumed)
        elif "gap" in grid.measures:
            _check_has_gaps(cells)
    except InputError as error:
        raise InputError(f"{source}{error}") from None
    functions = [one for one in grid.measures if isinstance(one, Program)]
    named = [one for one in grid.measures if isinstance(one, str)]
    if "measures" not in plan:
        named = ["edge"] if "against" in cells[0].labels else list(_PLOTTED)
    measures = [MEASURES[name] for name in dict.fromkeys([*_ALWAYS, *named])]
    cancel_luck = values.switch(cancel_luck, "cancel_luck")
    cancel_luck &= not all(cell.match.rules.book for cell in cells)
    measured = [MeasuredMatch(cell.match, measures, count, pace, cancel_luck=cancel_luck) for cell in cells]
    settings = {"plan": grid.stored_plan(), "games": count, "seed": seed, "cancel_luck": cancel_luck}
    with Session(Experiment, settings, how) as session:
        backend = session.engine.local_backend
        own = [one.add_own_measures(functions, count, backend) if functions else {} for one in measured]
        plotted = {name: MEASURES[name] for name in named} | {one.name: one for some in own for one in some.values()}
        session.play([job for one_match in measured for job in one_match.jobs])
        # Where only the table size varies, there is nothing to compare within one.
        by_size = len({cell.match.players for cell in cells}) < len(cells)
        results = pd.DataFrame(_rows(cells, measured, measures, own, by_size))
        rules, decks = {cell.match.rules for cell in cells}, {cell.match.deck.name: cell.match.deck for cell in cells}
        about = [str(plan["question"])] if "question" in plan else []
        about.append(f"{plural(len(cells), 'cell')} of at least {plural(count, 'game')} each, on common deals.")
        if "minutes" in plotted:
            about.append(f"Minutes allow {pace}.")
        if (
            cancel_luck
            and {"seat_gap", "seat_spread"} & set(plotted)
            and any(cell.match.games_per_deal > 1 for cell in cells)
        ):
            about.append("Where different bots are moved round the seats, one seat's lead is a plain count.")
        if len(rules) > 1 and (
            house := sorted({change.partition("=")[0] for one in rules for change in spell_changes(one, house=True)})
        ):
            about.append(f"House rules among these: {in_words(house)}.")
        about.append(text.conditions(list(decks.values()), rules.pop() if len(rules) == 1 else None, seed))
        return session.finish(_report(str(plan.get("title", "Experiment")), cells, results, plotted, by_size, about))


def _check_resumable(grid: grids.Grid, run: Resumed) -> None:
    if grid.pinned and releases.swept_every_namesake(run.record.versions):
        name, key = grid.pinned[0]
        raise InputError(f"this run's sweep also changed the {key} that a name of {name} had set; start it anew.")


def _check_has_gaps(cells: list[grids.Cell]) -> None:
    for cell in cells:
        if len(cell.match.bots) == 1:
            fix = 'Each item of bots is a whole line-up, as in bots = ["greedy,revenge"].'
            if "," in cell.labels.get("bots", ""):
                fix = "Its names are one bot there; leave out the value of the sweep that makes them so."
            raise InputError(f"a gap is between two bots, but one line-up has only {cell.match.labels[0]}. {fix}")


def _readings(one_match: MeasuredMatch, measures: list[Measure]) -> dict[tuple[str, int], tuple[str, Reading]]:
    """Returns the readings by measure and bot, each with the words for its column `bot`."""
    names = one_match.match.labels
    readings: dict[tuple[str, int], tuple[str, Reading]] = {}
    for measure in measures:
        pair = [" over ".join(names[:2])] if len(names) > 1 else []
        whose = {"win_rate": names, "gap": pair, "edge": names[:1]}.get(measure.name, [""])
        readings |= {(measure.name, bot): (words, one_match.reading(measure, bot)) for bot, words in enumerate(whose)}
    return readings


def _rows(
    cells: list[grids.Cell],
    measured: list[MeasuredMatch],
    measures: list[Measure],
    own: list[dict[str, Measure]],
    by_size: bool,
) -> Iterator[dict[str, Any]]:
    bases: dict[int, dict[tuple[str, int], tuple[str, Reading]]] = {}
    sweep = iter(sweep_columns([bot for cell in cells for bot in cell.match.bots]))
    for number, (cell, one_match) in enumerate(zip(cells, measured, strict=True)):
        bots = list(itertools.islice(sweep, len(cell.match.bots)))
        params = {key: value for bot in reversed(bots) for key, value in bot.items()}
        readings = _readings(one_match, [*measures, *own[number].values()])
        counts = {measure.name: count for count, measure in own[number].items()}
        base = bases.setdefault(cell.match.players if by_size else 0, readings)
        for key, (bot, reading) in readings.items():
            change = reading.change_from(base[key][1]) if key in base and base is not readings else UNKNOWN
            row = {"cell": number} | cell.labels | {"games": reading.whole.games, "measure": key[0], "bot": bot}
            row |= reading.estimate().columns("value") | change.columns("change")
            if counts:
                row["counted"] = counted(reading.whole, counts[key[0]]) if key[0] in counts else None
            row |= {"series": cell.series[key[1]] if key[0] == "win_rate" else ""}
            yield row | params | bots[key[1]] | ({} if bot else {"name": ""})


def _report(
    title: str,
    cells: list[grids.Cell],
    results: pd.DataFrame,
    plotted: dict[str, Measure],
    by_size: bool,
    about: list[str],
) -> Report:
    varying = [axis for axis in cells[0].labels if results[axis].nunique() > 1] or [*cells[0].labels][:1]
    numeric = [axis for axis in varying if results[axis].dtype.kind in "if"]
    along = max(numeric, key=lambda axis: results[axis].nunique()) if numeric else None

    def spell(axes: list[str]) -> list[str]:
        parts = [
            [v if axis in ("bots", "deck", "rules") else f"{axis}={_short(v)}" for v in results[axis]] for axis in axes
        ]
        return ["; ".join(row) for row in zip(*parts, strict=True)] or [""] * len(results)

    names: dict[int, str] = {}  # of the cells, by their numbers
    for number, name in zip(results["cell"], spell(varying), strict=True):
        if number not in names:
            names[number] = own_label(name, set(names.values()), longest=76)
    results["cell"] = results["cell"].map(names)
    rest = spell([axis for axis in varying if axis != along] if along else [])
    results["series"] = ["; ".join(filter(None, pair)) for pair in zip(rest, results["series"], strict=True)]
    base = "the first cell of its table size" if by_size and "players" in varying else results["cell"].iloc[0]
    sections, finding = list[Section](), []
    for measure in [one for name, one in plotted.items() if (results["measure"] == name).any()] or [
        MEASURES["win_rate"]
    ]:
        rows, heading = results[results["measure"] == measure.name], measure.title
        if measure.name == "gap" and "against" not in results and results["bots"].nunique() == 1:
            heading = "The lead of " + " over ".join(cells[0].labels["bots"].split(", ")[:2])
        finding.append(_finding(heading, measure.unit, rows))
        if measure.name not in MEASURES and rows["counted"].sum() < rows["games"].sum():
            finding.append(doubt_about(measure.name, int(rows["counted"].sum()), rows["games"].sum()))
        chart = Chart(
            kind="lines" if along else "intervals",
            x=along or "cell",
            y="value",
            unit=measure.unit,
            y_label=_AXES.get(measure.unit, measure.title.lower()),
            series="series",
            reference=0.0 if measure.unit == "pp" else None,
            trifle=float(measure.trifle),
        )
        units = {
            "cell": "text",
            **({"bot": "text"} if measure.name == "win_rate" else {}),
            "value": measure.unit,
            "change": measure.change_unit,
            **({} if measure.name in MEASURES else {"counted": "count"}),
        }
        # It names a file, and a user's column may be called anything.
        name = own_label(re.sub(r"\W", "_", measure.name.lower()), [one.name for one in sections])
        section = Section(name=name, title=heading, table="results", where={"measure": measure.name}, chart=chart)
        sections.append(replace(section, units=units, note=f"The change is from {base}, measured on the same deals."))
        if len(cells) > 1:
            label = f"change in {_AXES.get(measure.change_unit, measure.title.lower())}"
            chart = replace(chart, y="change", unit=measure.change_unit, y_label=label, reference=0.0)
            sections.append(
                replace(section, name=f"{name}_change", title=f"{heading}: change from {base}", chart=chart)
            )
    return Report(title=title, finding=finding, about=about, tables={"results": results}, sections=sections)


def _short(value: object) -> str:
    """Spells 0.30000000000000004, as `np.linspace` gives it, as 0.3."""
    return (
        value if isinstance(value, str) else spell_value(float(f"{value:.12g}") if isinstance(value, float) else value)
    )


def _finding(title: str, unit: str, rows: pd.DataFrame) -> str:
    known = rows.dropna(subset="value").sort_values("value")
    if known.empty:
        return f"{title}: no game finished, or none counted."

    def spell(row: pd.Series) -> str:
        where = f"{row['cell']}; {row['bot']}" if row["measure"] == "win_rate" else row["cell"]
        estimate = text.with_interval(text.estimate_in(row, "value"), unit)
        return f"{estimate}{' percentage points' if unit == 'pp' else ''} at [{where}]"

    if len(known) == 1:
        return f"{title}: {spell(known.iloc[0])}."
    return f"{title}: lowest estimate, {spell(known.iloc[0])}; highest, {spell(known.iloc[-1])}."
