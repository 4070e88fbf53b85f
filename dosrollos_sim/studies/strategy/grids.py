"""Reads an experiment: a declared grid of matches. Every mistake is found before any game is played."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dosrollos_sim.analysis.measures import MEASURES
from dosrollos_sim.bots import parameters
from dosrollos_sim.bots.bot import Bot, FrozenBot, JoinedBot
from dosrollos_sim.bots.finding import bot_list, gather, sides_in
from dosrollos_sim.engine.match import Match, against, fill_table, make_match
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.rules import DEFAULTS, MAX_PLAYERS, MIN_PLAYERS, RULES, spell_changes, spell_value
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import read_deck
from dosrollos_sim.reading.rule_text import read_rules, read_targets, rules_at
from dosrollos_sim.reading.text_files import beside, read_toml

FORMAT_VERSION = 1
_MAX_CELLS = 2000
_SIDES = ("steal", "explode")
_BOT_AXES = ("bots", *_SIDES, "against")


@dataclass(frozen=True)
class Cell:
    labels: dict[str, Any]  # by axis
    match: Match
    series: list[str]  # the match's bots, each named alike whatever the value of a parameter that the grid varies


def read_experiment(path: Path) -> dict[str, Any]:
    """Returns the file's keys, with the bots and decks that lie beside it given by their whole paths."""
    plan = read_toml(path, "an experiment", FORMAT_VERSION)
    grid = plan.get("grid")
    if isinstance(grid, dict):
        if "deck" in grid:
            grid["deck"] = [beside(path.resolve(), deck) for deck in _values(grid["deck"], "deck")]
        for axis in grid.keys() & _BOT_AXES:
            items = values.listed(grid[axis]) if axis in _SIDES else _values(grid[axis], axis)
            grid[axis] = [[_bot_beside(path, bot) for bot in values.listed(one)] for one in items]
    return {"title": path.stem} | plan


def _bot_beside(path: Path, spec: object) -> object:
    if not isinstance(spec, str):
        return spec
    sides = sides_in(spec, path.resolve().parent)
    return "+".join(re.sub(r"^.*?\.py", lambda file: str(beside(path.resolve(), file[0])), side) for side in sides)


def check_plan(plan: Mapping[str, Any]) -> None:
    values.known_keys(
        plan, "key", ("title", "question", "games", "seed", "seating", "measures", "targets", "pace", "grid")
    )
    values.known_keys(plan.get("grid", {}), "grid key", (*_BOT_AXES, "params", "players", "deck", "rules"))
    grid = plan.get("grid", {})
    if ("bots" in grid) == bool(grid.keys() & _SIDES):
        raise InputError('[grid] needs bots, such as bots = ["greedy,leader-hunter"], or else steal and explode.')
    for measure in values.listed(plan.get("measures", ())):
        values.one_of(measure, "measure", MEASURES)


def resolved(plan: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the plan with bots and decks in place of their names, so that it means the same in any folder."""
    grid = dict(plan["grid"])
    for axis, items in _bot_axes(grid).items():
        grid[axis] = [list(map(FrozenBot.side, bots)) for bots in items]
    grid["deck"] = [read_deck(deck) for deck in _values(grid.get("deck"), "deck")]
    return {
        key: value if isinstance(value, int | float | list | tuple | dict) else str(value)
        for key, value in plan.items()
    } | {"grid": grid}


def _values(given: object, axis: str) -> list[Any]:
    several = list(given) if isinstance(given, list | range | np.ndarray) or type(given) is tuple else [given]
    if not several:
        raise InputError(f"the grid's {axis} is an empty list; give a value or leave it out.")
    return several


def _rule_values(given: object, name: str) -> list[Any]:
    several = _values(given, name)
    # For a rule that has a number for each seat, a plain list of numbers is one value.
    return [several] if isinstance(DEFAULTS[name], tuple) and all(isinstance(one, int) for one in several) else several


def _bot_axes(grid: Mapping[str, Any]) -> dict[str, list[list[Bot]]]:
    """Each item is a list of bots. One side, or the field, of a cross is greedy unless it is given."""
    if grid.keys() & _SIDES:
        grid = dict.fromkeys(_BOT_AXES[1:], "greedy") | dict(grid)
    axes = {axis: list(map(bot_list, _values(grid[axis], axis))) for axis in _BOT_AXES if axis in grid}
    for axis in axes.keys() - {"against"} if "against" in axes else ():  # each of these bots sits alone
        axes[axis] = [[bot] for bots in axes[axis] for bot in bots]
    return axes


def _sides_of(bots: Iterable[Bot]) -> list[Bot]:
    return [side for bot in bots for side in ((bot.thief, bot.bomber) if isinstance(bot, JoinedBot) else [bot])]


def _with_params(bot: Bot, params: dict[tuple[str, ...], Any]) -> Bot:
    if isinstance(bot, JoinedBot):
        return _with_params(bot.thief, params) + _with_params(bot.bomber, params)
    return bot.with_params(**{key: value for (name, key), value in params.items() if name == bot.name})


def _axes(grid: Mapping[str, Any]) -> dict[tuple[str, ...], list[Any]]:
    axes: dict[tuple[str, ...], list[Any]] = {(axis,): items for axis, items in _bot_axes(grid).items()}
    named = {bot.name: bot for items in axes.values() for bots in items for bot in _sides_of(bots)}
    params = grid.get("params", {})
    values.known_keys(params, "bot under params", named)
    for name, keys in params.items():
        values.known_keys(keys, f"parameter of {name}", named[name].params)
        axes |= {("params", name, key): _values(given, key) for key, given in keys.items()}
    axes["players",] = [n if n is None else values.player_count(n) for n in _values(grid.get("players"), "players")]
    axes["deck",] = [read_deck(deck) for deck in _values(grid.get("deck"), "deck")]
    rules = grid.get("rules", {})
    if isinstance(rules, Mapping):  # each rule is an axis
        values.known_keys(rules, "rule", RULES)
        return axes | {("rules", name): _rule_values(given, name) for name, given in rules.items()}
    return axes | {("rules",): _values(rules, "rules")}


def _series(bot: FrozenBot, varied: set[tuple[str, ...]]) -> str:
    if bot.joined:
        return "+".join(_series(side, varied) for side in bot.joined)
    fixed = {key: value for key, value in bot.changes.items() if (bot.name, key) not in varied}
    return bot.label.replace(parameters.spell(bot.changes), parameters.spell(fixed))


def cells(plan: Mapping[str, Any], seed: int, take_turns: bool) -> list[Cell]:
    axes = _axes(plan["grid"])
    if (size := math.prod(map(len, axes.values()))) > _MAX_CELLS:
        raise InputError(f"the grid has {size:,} cells, and the limit is {_MAX_CELLS:,}; split it.")
    targets = read_targets(plan.get("targets"), range(MIN_PLAYERS, MAX_PLAYERS + 1))
    if targets and ("rules", "target") in axes:
        raise InputError("targets would replace the grid's rules.target; give one or the other.")
    varied = {axis[1:] for axis, given in axes.items() if axis[0] == "params" and len(given) > 1}
    found, frozen = [], {}
    for combination in itertools.product(*axes.values()):
        at = dict(zip(axes, combination, strict=True))
        params = {axis[1:]: value for axis, value in at.items() if axis[0] == "params"}
        changes = {axis[1]: value for axis, value in at.items() if axis[0] == "rules" and axis[1:]}
        named = {axis: at[axis,] for axis in _BOT_AXES if (axis,) in at}
        if (key := tuple(map(id, [*named.values(), *params.values()]))) not in frozen:
            own = named.get("bots") or [named["steal"][0] + named["explode"][0]]
            frozen[key] = [
                gather([_with_params(bot, params) for bot in some]) for some in (own, named.get("against")) if some
            ]
        bots, *field = frozen[key]
        seated = against(bots[0], field[0], at["players",]) if field else fill_table(bots, at["players",], take_turns)
        rules = read_rules(at.get(("rules",), changes), at["deck",].edition_rules)
        match = make_match(
            seated, at["deck",], rules_at(rules, targets, len(seated.seats)), seed, plan.get("seating", "balanced")
        )
        labels: dict[str, Any] = {axis: ", ".join(map(str, some)) for axis, some in named.items()}
        labels |= {".".join(key): value for key, value in params.items()}
        labels |= {"players": match.players, "deck": match.deck.name}
        for name in changes:
            value = getattr(rules, name)
            labels[name] = spell_value(value) if isinstance(value, tuple) else value
        if ("rules",) in at:
            labels["rules"] = ", ".join(spell_changes(rules)) or "default"
        found.append(Cell(labels, match, [_series(bot, varied) for bot in match.bots]))
    read_targets(targets, [cell.match.players for cell in found])
    return found
