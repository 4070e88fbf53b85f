"""Plays an experiment's grid, and reports each measure and how it changes from the first cell."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.analysis.intervals import Estimate, Measure, batch_change, batch_estimate, pooled
from dosrollos_sim.analysis.rates import Rates, per_finished
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.errors import InputError
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Chart, Report, Section
from dosrollos_sim.studies import grid
from dosrollos_sim.studies.session import Delivery, Session, batched, tallies
from dosrollos_sim.studies.study import Study

# By measure: its title, its unit and the unit of a change in it.
_WORDS = {
    "gap": ("The first bot's lead over the second", "points", "points"),
    "win_rate": ("Win rate", "rate", "points"),
    "seat_gap": ("The first seat's lead over the last", "points", "points"),
    "mean_rolls": ("Rolls in a finished game", "number", "change"),
    "unfinished": ("Unfinished games", "rate", "points"),
}
_UNIT_NAMES = {"points": "points", "rate": "%", "number": "rolls", "change": "rolls"}


@dataclass(frozen=True)
class _Reading:
    bot: str
    measure: Measure
    estimate: Estimate


def experiment(
    plan: str | os.PathLike | Mapping[str, Any],
    games: float | str | None = None,
    *,
    seed: int | None = None,
    **delivery: Unpack[Delivery],
) -> Study:
    """Plays the grid of a TOML file, or of a dict with the same keys. The tidy table is `results`.

    `games` (for each cell) and `seed` override the plan's own.
    """
    source = "" if isinstance(plan, Mapping) else f"{plan}: "
    plan = plan if isinstance(plan, Mapping) else grid.read_experiment(options.path(plan, "a plan that is not a dict"))
    try:
        grid.check_plan(plan)
        count = options.game_count(plan.get("games", 10**6) if games is None else games)
        seed = options.seed_or_fresh(plan.get("seed") if seed is None else seed)
        cells = list(grid.cells(plan, seed))
    except InputError as error:
        raise InputError(f"{source}{error}") from None
    decks = list({cell.match.deck.name: cell.match.deck for cell in cells}.values())
    settings = {"plan": grid.resolved(plan), "games": count, "seed": seed}
    with Session("run", settings, **delivery) as session:
        jobs = [batched(cell.match, count) for cell in cells]
        session.play([job for batches in jobs for job in batches])
        results = pd.DataFrame(_rows(cells, [tallies(batches) for batches in jobs]))
        rules = {cell.match.rules for cell in cells}
        about = [str(plan["question"])] if "question" in plan else []
        about += [f"{text.plural(len(cells), 'cell')} of at least {text.plural(count, 'game')} each, on common deals."]
        about += [text.conditions(decks, rules.pop() if len(rules) == 1 else None, seed)]
        return session.finish(Study(_report(plan, cells, results, about), session.record()))


def _readings(cell: grid.Cell, batches: list[Tally]) -> dict[tuple[str, int], _Reading]:
    seats, whole = cell.match.seats, pooled(batches)

    def reading(bot: str, estimate: Callable[[Rates], Estimate]) -> _Reading:
        return _Reading(bot, lambda tally: estimate(Rates(tally, seats)).value, estimate(Rates(whole, seats)))

    names = [bot.label for bot in cell.match.bots]
    readings = {("win_rate", n): reading(name, partial(Rates.of, bot=n)) for n, name in enumerate(names)}
    if len(names) > 1:
        readings["gap", 0] = reading(f"{names[0]} over {names[1]}", lambda rates: rates.gap(0, 1))
    readings["seat_gap", 0] = reading("", Rates.seat_gap)
    rolls = partial(per_finished, name="rolls")
    readings["mean_rolls", 0] = _Reading("", rolls, batch_estimate(rolls, batches))
    readings["unfinished", 0] = reading("", Rates.unfinished)
    return readings


def _rows(cells: list[grid.Cell], played: list[list[Tally]]) -> Iterator[dict[str, Any]]:
    base = _readings(cells[0], played[0])
    for cell, batches in zip(cells, played, strict=True):
        games = sum(batch.games for batch in batches)
        for key, reading in _readings(cell, batches).items():
            change = Estimate(*[math.nan] * 4)
            if key in base and cell is not cells[0]:
                change = batch_change(base[key].measure, played[0], reading.measure, batches)
            row = cell.labels | {"games": games, "measure": key[0], "bot": reading.bot}
            yield row | reading.estimate.columns("value") | change.columns("change")


def _report(plan: Mapping[str, Any], cells: list[grid.Cell], results: pd.DataFrame, about: list[str]) -> Report:
    varying = [axis for axis in cells[0].labels if results[axis].nunique() > 1] or ["bots"]
    numeric = [axis for axis in varying if results[axis].dtype.kind in "if"]
    along = max(numeric, key=lambda axis: results[axis].nunique()) if numeric else None

    def spell(axes: list[str]) -> list[str]:
        parts = [[str(v) if isinstance(v, str) else f"{axis}={str(v).lower()}" for v in results[axis]] for axis in axes]
        return ["; ".join(row) for row in zip(*parts, strict=True)] or [""] * len(results)

    results.insert(0, "cell", spell(varying))
    rest = spell([axis for axis in varying if axis != along])
    bots = results["bot"].where(results["measure"] == "win_rate", "")
    view = results.assign(
        series=["; ".join(filter(None, pair)) for pair in zip(rest if along else [""] * len(rest), bots, strict=True)]
    )
    present = set(results["measure"])
    wanted = [m for m in options.listed(plan.get("measures", ("gap", "seat_gap", "mean_rolls"))) if m in present] or [
        "win_rate"
    ]
    sections, finding = [], []
    for measure in wanted:
        title, unit, change_unit = _WORDS[measure]
        rows = results[results["measure"] == measure]
        if measure == "gap" and results["bots"].nunique() == 1:
            title = "The lead of " + " over ".join(cells[0].labels["bots"].split(", ")[:2])
        finding.append(_finding(title, unit, rows))
        units = {
            "cell": "text",
            **({"bot": "text"} if measure == "win_rate" else {}),
            "value": unit,
            "change": change_unit,
        }
        zero = 0 if unit == "points" else None
        kind, x = ("lines", along) if along else ("intervals", "cell")
        chart = Chart(kind, x, "value", unit, _UNIT_NAMES[unit], series="series", reference=zero)
        note = "The change is from the first cell, measured on the same deals."
        sections.append(Section(measure, title, "results", units, note, chart, {"measure": measure}))
        if len(cells) > 1:
            chart = Chart(
                kind, x, "change", change_unit, f"change in {_UNIT_NAMES[change_unit]}", series="series", reference=0
            )
            heading = f"{title}: change from {results['cell'].iloc[0]}"
            sections.append(Section(f"{measure}_change", heading, "results", chart=chart, where={"measure": measure}))
    return Report(str(plan.get("title", "Experiment")), finding, about, {"results": view}, sections)


def _finding(title: str, unit: str, rows: pd.DataFrame) -> str:
    known = rows.dropna(subset="value").sort_values("value")
    if known.empty:
        return f"{title}: no game finished."

    def spell(row: pd.Series) -> str:
        where = f"{row['cell']}; {row['bot']}" if row["measure"] == "win_rate" else row["cell"]
        estimate = text.with_interval(row[["value", "value_low", "value_high"]].tolist(), unit)
        return f"{estimate}{' points' * (unit == 'points')} at [{where}]"

    if len(known) == 1:
        return f"{title}: {spell(known.iloc[0])}."
    return f"{title}: least, {spell(known.iloc[0])}; most, {spell(known.iloc[-1])}."
