"""Reads an experiment: a declared grid of matches. Every mistake is found before any game is played."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dosrollos_sim import options
from dosrollos_sim.bots.bot import Bot, Player
from dosrollos_sim.bots.finding import bot_list, gather
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck_files import read_deck
from dosrollos_sim.game.rules import Rules, describe_changes, make_rules, player_count
from dosrollos_sim.game.toml_files import beside, read_toml

FORMAT_VERSION = 1
MEASURES = ("gap", "win_rate", "seat_gap", "mean_rolls", "unfinished")
_MAX_CELLS = 2000


@dataclass(frozen=True)
class Cell:
    labels: dict[str, Any]  # by axis
    match: Match


def read_experiment(path: Path) -> dict[str, Any]:
    """The file's keys, with the bots and decks that lie beside it given by their whole paths."""
    plan = read_toml(path, "an experiment", FORMAT_VERSION)
    grid = plan.get("grid")
    if isinstance(grid, dict):
        if "deck" in grid:
            grid["deck"] = [beside(path.resolve(), deck) for deck in _values(grid["deck"], "deck")]
        if "bots" in grid:
            grid["bots"] = [
                [_bot_beside(path, bot) for bot in options.listed(one)] for one in _values(grid["bots"], "bots")
            ]
    return {"title": path.stem} | plan


def _bot_beside(path: Path, spec: Any) -> Any:
    file, found, params = str(spec).partition(".py")
    return beside(path.resolve(), file + found) + params if found else spec


def check_plan(plan: Mapping[str, Any]) -> None:
    options.known_keys(plan, "key", ("title", "question", "games", "seed", "seating", "measures", "grid"))
    options.known_keys(plan.get("grid", {}), "grid key", ("bots", "params", "players", "deck", "rules"))
    if "bots" not in plan.get("grid", {}):
        raise InputError('[grid] needs bots, such as bots = ["greedy,leader-hunter"].')
    for measure in options.listed(plan.get("measures", ())):
        options.one_of(measure, "measure", MEASURES)


def resolved(plan: Mapping[str, Any]) -> dict[str, Any]:
    """With bots and decks in place of their names, so that it means the same in any folder."""
    grid = dict(plan["grid"])
    grid["bots"] = [list(map(Player.of, bot_list(bots))) for bots in _values(grid["bots"], "bots")]
    grid["deck"] = [read_deck(deck) for deck in _values(grid.get("deck"), "deck")]
    return {
        key: value if isinstance(value, int | float | list | tuple) else str(value) for key, value in plan.items()
    } | {"grid": grid}


def _values(given: Any, axis: str) -> list[Any]:
    values = list(given) if isinstance(given, list | range | np.ndarray) or type(given) is tuple else [given]
    if not values:
        raise InputError(f"the grid's {axis} is an empty list; give a value or leave it out.")
    return values


def _axes(grid: Mapping[str, Any], line_ups: list[list[Bot]]) -> dict[tuple[str, ...], list[Any]]:
    axes: dict[tuple[str, ...], list[Any]] = {("bots",): line_ups}
    params = grid.get("params", {})
    options.known_keys(params, "bot under params", dict.fromkeys(bot.name for bots in line_ups for bot in bots))
    for name, keys in params.items():
        bot = next(bot for bots in line_ups for bot in bots if bot.name == name)
        options.known_keys(keys, f"parameter of {name}", bot.params)
        axes |= {("params", name, key): _values(values, key) for key, values in keys.items()}
    axes["players",] = [n if n is None else player_count(n) for n in _values(grid.get("players"), "players")]
    axes["deck",] = [read_deck(deck) for deck in _values(grid.get("deck"), "deck")]
    rules = grid.get("rules", {})
    if isinstance(rules, Mapping):  # each rule is an axis
        options.known_keys(rules, "rule", Rules._fields)
        return axes | {("rules", name): _values(values, name) for name, values in rules.items()}
    return axes | {("rules",): [make_rules(one) for one in _values(rules, "rules")]}


def cells(plan: Mapping[str, Any], seed: int) -> Iterator[Cell]:
    axes = _axes(plan["grid"], [bot_list(bots) for bots in _values(plan["grid"]["bots"], "bots")])
    if (size := math.prod(map(len, axes.values()))) > _MAX_CELLS:
        raise InputError(f"the grid has {size:,} cells, and the limit is {_MAX_CELLS:,}; split it.")
    for values in itertools.product(*axes.values()):
        at = dict(zip(axes, values, strict=True))
        params = {axis[1:]: value for axis, value in at.items() if axis[0] == "params"}
        changed = {axis[1]: value for axis, value in at.items() if axis[0] == "rules" and axis[1:]}
        bots = [
            bot.with_params(**{key: v for (name, key), v in params.items() if name == bot.name}) for bot in at["bots",]
        ]
        rules = at.get(("rules",)) or make_rules(changed)
        match = make_match(
            fill_table(gather(bots), at["players",]), at["deck",], rules, seed, plan.get("seating", "balanced")
        )
        labels = {"bots": ", ".join(map(str, at["bots",])), **{".".join(key): value for key, value in params.items()}}
        labels |= {"players": match.players, "deck": match.deck.name} | {name: getattr(rules, name) for name in changed}
        yield Cell(labels | ({"rules": describe_changes(rules) or "default"} if ("rules",) in at else {}), match)
