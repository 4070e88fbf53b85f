"""Reads an experiment: a declared grid of matches. Every mistake is found before any game is played."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dosrollos_sim.analysis.measures import MEASURES
from dosrollos_sim.bots import parameters
from dosrollos_sim.bots.bot import Bot, FrozenBot
from dosrollos_sim.bots.finding import bot_list, gather
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.rules import DEFAULTS, MAX_PLAYERS, MIN_PLAYERS, RULES, spell_changes, spell_value
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import read_deck
from dosrollos_sim.reading.rule_text import read_rules, read_targets, rules_at
from dosrollos_sim.reading.text_files import beside, read_toml

FORMAT_VERSION = 1
_MAX_CELLS = 2000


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
        if "bots" in grid:
            grid["bots"] = [
                [_bot_beside(path, bot) for bot in values.listed(one)] for one in _values(grid["bots"], "bots")
            ]
    return {"title": path.stem} | plan


def _bot_beside(path: Path, spec: object) -> object:
    file, found, params = str(spec).partition(".py")
    return f"{beside(path.resolve(), file + found)}{params}" if found else spec


def check_plan(plan: Mapping[str, Any]) -> None:
    values.known_keys(
        plan, "key", ("title", "question", "games", "seed", "seating", "measures", "targets", "pace", "grid")
    )
    values.known_keys(plan.get("grid", {}), "grid key", ("bots", "params", "players", "deck", "rules"))
    if "bots" not in plan.get("grid", {}):
        raise InputError('[grid] needs bots, such as bots = ["greedy,leader-hunter"].')
    for measure in values.listed(plan.get("measures", ())):
        values.one_of(measure, "measure", MEASURES)


def resolved(plan: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the plan with bots and decks in place of their names, so that it means the same in any folder."""
    grid = dict(plan["grid"])
    grid["bots"] = [list(map(FrozenBot.of, bot_list(bots))) for bots in _values(grid["bots"], "bots")]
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


def _axes(grid: Mapping[str, Any], line_ups: list[list[Bot]]) -> dict[tuple[str, ...], list[Any]]:
    axes: dict[tuple[str, ...], list[Any]] = {("bots",): line_ups}
    params = grid.get("params", {})
    values.known_keys(params, "bot under params", dict.fromkeys(bot.name for bots in line_ups for bot in bots))
    for name, keys in params.items():
        bot = next(bot for bots in line_ups for bot in bots if bot.name == name)
        values.known_keys(keys, f"parameter of {name}", bot.params)
        axes |= {("params", name, key): _values(given, key) for key, given in keys.items()}
    axes["players",] = [n if n is None else values.player_count(n) for n in _values(grid.get("players"), "players")]
    axes["deck",] = [read_deck(deck) for deck in _values(grid.get("deck"), "deck")]
    rules = grid.get("rules", {})
    if isinstance(rules, Mapping):  # each rule is an axis
        values.known_keys(rules, "rule", RULES)
        return axes | {("rules", name): _rule_values(given, name) for name, given in rules.items()}
    return axes | {("rules",): _values(rules, "rules")}


def _series(bot: FrozenBot, varied: set[tuple[str, ...]]) -> str:
    fixed = {key: value for key, value in bot.changes.items() if (bot.name, key) not in varied}
    return bot.label.replace(parameters.spell(bot.changes), parameters.spell(fixed))


def cells(plan: Mapping[str, Any], seed: int, take_turns: bool) -> list[Cell]:
    axes = _axes(plan["grid"], [bot_list(bots) for bots in _values(plan["grid"]["bots"], "bots")])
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
        line_up = (id(at["bots",]), *map(id, params.values()))
        if line_up not in frozen:
            bots = [
                bot.with_params(**{key: v for (name, key), v in params.items() if name == bot.name})
                for bot in at["bots",]
            ]
            frozen[line_up] = gather(bots)
        seated = fill_table(frozen[line_up], at["players",], take_turns)
        rules = read_rules(at.get(("rules",), changes), at["deck",].edition_rules)
        match = make_match(
            seated, at["deck",], rules_at(rules, targets, len(seated.seats)), seed, plan.get("seating", "balanced")
        )
        labels = {"bots": ", ".join(map(str, at["bots",])), **{".".join(key): value for key, value in params.items()}}
        labels |= {"players": match.players, "deck": match.deck.name}
        for name in changes:
            value = getattr(rules, name)
            labels[name] = spell_value(value) if isinstance(value, tuple) else value
        if ("rules",) in at:
            labels["rules"] = ", ".join(spell_changes(rules)) or "default"
        found.append(Cell(labels, match, [_series(bot, varied) for bot in match.bots]))
    read_targets(targets, [cell.match.players for cell in found])
    return found
