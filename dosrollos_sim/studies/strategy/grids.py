"""Reads an experiment: a declared grid of matches. Every mistake is found before any game is played."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.measures import MEASURES
from dosrollos_sim.bots import parameters
from dosrollos_sim.bots.bot import Bot, JoinedBot
from dosrollos_sim.bots.finding import bot_list, sides_in
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.programs import Program
from dosrollos_sim.bots.roster import Roster
from dosrollos_sim.engine.match import Match, against, fill_table, make_match
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import BOOK, DEFAULTS, MAX_PLAYERS, MIN_PLAYERS, RULES, Rules, spell_changes, spell_value
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import read_deck
from dosrollos_sim.reading.rule_text import read_targets, rules_at
from dosrollos_sim.reading.text_files import beside, read_toml
from dosrollos_sim.rulebooks.books import Rulebook, read_rules_and_book
from dosrollos_sim.studies.own_measures import is_own, read_function
from dosrollos_sim.words import own_label

FORMAT_VERSION = 1
_MAX_CELLS = 2000
_SIDES = ("steal", "explode")
_BOT_AXES = ("bots", *_SIDES, "against")

Axis = tuple[str, ...]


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
        rules = grid.get("rules")
        for some in rules if isinstance(rules, list) else [rules]:
            if isinstance(some, dict) and BOOK in some:
                books = some[BOOK]
                some[BOOK] = (
                    [_file_beside(path, one) for one in books] if isinstance(books, list) else _file_beside(path, books)
                )
    if "measures" in plan:
        plan["measures"] = [_file_beside(path, measure) for measure in values.listed(plan["measures"])]
    return {"title": path.stem} | plan


def _file_beside(path: Path, spec: object) -> object:
    """Takes anything that may begin with the name of a Python file."""
    return (
        re.sub(r"^.*?\.py", lambda file: str(beside(path.resolve(), file[0])), spec) if isinstance(spec, str) else spec
    )


def _bot_beside(path: Path, spec: object) -> object:
    if not isinstance(spec, str):
        return spec
    sides = sides_in(spec, path.resolve().parent)
    return "+".join(str(_file_beside(path, side)) for side in sides)


def check_plan(plan: Mapping[str, Any]) -> None:
    values.known_keys(
        plan, "key", ("title", "question", "games", "seed", "seating", "measures", "targets", "pace", "grid")
    )
    values.known_keys(plan.get("grid", {}), "grid key", (*_BOT_AXES, "params", "players", "deck", "rules"))
    grid = plan.get("grid", {})
    if ("bots" in grid) == bool(grid.keys() & _SIDES):
        raise InputError('[grid] needs bots, such as bots = ["greedy,leader-hunter"], or else steal and explode.')


def _read_measure(measure: object) -> str | Program:
    return read_function(measure) if is_own(measure) else values.one_of(measure, "measure", MEASURES)


def _values(given: object, axis: str) -> list[Any]:
    """Any sequence, such as a range, an array or a column, stands for the list of its items."""
    is_one = isinstance(given, str | bytes | Mapping | pd.DataFrame | Rules) or not isinstance(given, Iterable)
    several = [given] if is_one or getattr(given, "ndim", 1) == 0 else list(cast(Iterable[Any], given))
    if isinstance(given, set | frozenset):
        raise InputError(f"the grid's {axis} is a set, which has no order; give a list.")
    if not several:
        raise InputError(f"the grid's {axis} is an empty list; give a value or leave it out.")
    return [one.item() if isinstance(one, np.generic) else one for one in several]


def _rule_values(given: object, name: str) -> list[Any]:
    several = _values(given, name)
    if name == BOOK:
        return [one[BOOK] for one in _with_books_read([{BOOK: book} for book in several])]
    # For a rule that has a number for each seat, a sequence of numbers is one value.
    is_by_seat = isinstance(DEFAULTS[name], tuple) and all(isinstance(one, int | float) for one in several)
    return [several] if is_by_seat else several


def _with_books_read(rule_sets: list[Any]) -> list[Any]:
    """Reads each rulebook once, and gives it a label of its own."""
    read, labels = [], list[str]()
    for rules in rule_sets:
        if isinstance(rules, Mapping) and BOOK in rules:
            book = read_rules_and_book({BOOK: rules[BOOK]}).book
            if isinstance(book, Rulebook):
                labels.append(own_label(book.label, labels))
                book = replace(book, label=labels[-1])
            rules = {**rules, BOOK: book}
        read.append(rules)
    return read


def _bot_axes(grid: Mapping[str, Any]) -> dict[str, list[list[Bot]]]:
    """Each item is a list of bots. One side, or the field, of a cross is greedy unless it is given."""
    if grid.keys() & _SIDES:
        grid = dict.fromkeys(_BOT_AXES[1:], "greedy") | dict(grid)
    axes = {axis: list(map(bot_list, _values(grid[axis], axis))) for axis in _BOT_AXES if axis in grid}
    if "against" in axes:
        for axis in axes.keys() - {"against"}:  # each of these bots sits alone
            axes[axis] = [[bot] for bots in axes[axis] for bot in bots]
    return axes


def _with_params(bot: Bot, params: dict[Axis, Any]) -> Bot:
    """Leaves alone a parameter that the bot's name has set."""
    if isinstance(bot, JoinedBot):
        return _with_params(bot.thief, params) + _with_params(bot.bomber, params)
    own = {key: value for (name, key), value in params.items() if name == bot.name and key not in bot.parts.given}
    return bot.with_params(**own)


def _own_names(decks: list[Deck]) -> list[Deck]:
    """Files of one name are told apart by their folders, and other decks by a number."""
    names, found = [deck.name for deck in decks], list[Deck]()
    for deck in decks:
        is_file = deck.source and Path(deck.source).name == deck.name and Path(deck.source).is_absolute()
        has_namesake = names.count(deck.name) > 1
        name = f"{Path(str(deck.source)).parent.name}/{deck.name}" if is_file and has_namesake else deck.name
        found.append(replace(deck, name=own_label(name, [one.name for one in found])))
    return found


def _series(bot: FrozenBot, varied: set[Axis]) -> str:
    if bot.joined:
        return "+".join(_series(side, varied) for side in bot.joined)
    fixed = {key: value for key, value in bot.changes.items() if (bot.name, key) not in varied}
    return bot.label.replace(parameters.spell(bot.changes), parameters.spell(fixed))


class Grid:
    """Reads each axis once, so that the cells and the stored plan are of the same bots, decks and values."""

    def __init__(self, plan: Mapping[str, Any]) -> None:
        self._plan, self._roster, grid = plan, Roster(), plan["grid"]
        self._bots = _bot_axes(grid)
        named = plan.get("measures", ())
        self.measures = list(map(_read_measure, [named] if callable(named) else values.listed(named)))
        self._params = self._param_axes(grid.get("params", {}))
        self._players = [n if n is None else values.player_count(n) for n in _values(grid.get("players"), "players")]
        self._decks = _own_names([read_deck(deck) for deck in _values(grid.get("deck"), "deck")])
        rules = grid.get("rules", {})
        if isinstance(rules, Mapping):  # each rule is an axis
            values.known_keys(rules, "rule", (*RULES, BOOK))
            self._rules: dict[Axis, list[Any]] = {("rules", name): _rule_values(rules[name], name) for name in rules}
        else:
            self._rules = {("rules",): _with_books_read(_values(rules, "rules"))}

    def _sides(self, name: str | None = None) -> list[Bot]:
        sides = (side for items in self._bots.values() for bots in items for bot in bots for side in bot.sides)
        return [side for side in sides if name in (None, side.name)]

    def _param_axes(self, params: Any) -> dict[Axis, list[Any]]:
        values.known_keys(params, "bot under params", dict.fromkeys(side.name for side in self._sides()))
        axes: dict[Axis, list[Any]] = {}
        for name, keys in params.items():
            values.known_keys(keys, f"parameter of {name}", self._sides(name)[-1].params)
            axes |= {(name, key): _values(given, key) for key, given in keys.items()}
        return axes

    @property
    def pinned(self) -> list[Axis]:
        """Returns the swept parameters that some bot's name has set."""
        return [axis for axis in self._params if any(axis[1] in side.parts.given for side in self._sides(axis[0]))]

    def stored_plan(self) -> dict[str, Any]:
        """Returns the plan with bots and decks in place of their names, so that it means the same in any folder."""
        grid: dict[str, Any] = dict(self._plan["grid"]) | {"deck": self._decks}
        grid |= {axis: [list(map(self._roster.freeze, bots)) for bots in items] for axis, items in self._bots.items()}
        if "players" in grid:
            grid["players"] = _as_given(grid["players"], self._players)
        if "params" in grid:
            grid["params"] = {
                name: {key: _as_given(given, self._params[name, key]) for key, given in keys.items()}
                for name, keys in grid["params"].items()
            }
        if isinstance(grid.get("rules"), Mapping):
            grid["rules"] = {name: _as_given(one, self._rules["rules", name]) for name, one in grid["rules"].items()}
            if BOOK in grid["rules"]:
                grid["rules"][BOOK] = self._rules["rules", BOOK]
        elif "rules" in grid:
            grid["rules"] = grid["rules"] if isinstance(grid["rules"], Rules) else self._rules["rules",]
        kinds = int | float | list | tuple | dict
        plan = {key: one if isinstance(one, kinds) else str(one) for key, one in self._plan.items()} | {"grid": grid}
        return plan | {"measures": self.measures} if any(isinstance(one, Program) for one in self.measures) else plan

    def cells(self, seed: int, take_turns: bool) -> list[Cell]:
        axes: dict[Axis, Sequence[Any]] = {(axis,): items for axis, items in self._bots.items()}
        axes |= {("params", *axis): given for axis, given in self._params.items()}
        axes |= {("players",): self._players, ("deck",): self._decks, **self._rules}
        if (size := math.prod(map(len, axes.values()))) > _MAX_CELLS:
            raise InputError(f"the grid has {size:,} cells, and the limit is {_MAX_CELLS:,}; split it.")
        for name, key in self.pinned:
            if all(key in side.parts.given for side in self._sides(name)):
                raise InputError(
                    f"every {name} here sets {key} in its name, so the sweep would change nothing; name one plainly."
                )
        targets = read_targets(self._plan.get("targets"), range(MIN_PLAYERS, MAX_PLAYERS + 1))
        if targets and ("rules", "target") in axes:
            raise InputError("targets would replace the grid's rules.target; give one or the other.")
        combinations = (dict(zip(axes, one, strict=True)) for one in itertools.product(*axes.values()))
        found = [self._cell(at, seed, targets, take_turns) for at in combinations]
        read_targets(targets, [cell.match.players for cell in found])
        return found

    def _cell(self, at: dict[Axis, Any], seed: int, targets: dict[int, int], take_turns: bool) -> Cell:
        params = {axis[1:]: value for axis, value in at.items() if axis[0] == "params"}
        changes = {axis[1]: value for axis, value in at.items() if axis[0] == "rules" and len(axis) == 2}
        named = {axis: at[axis,] for axis in _BOT_AXES if (axis,) in at}

        def gathered(some: list[Bot]) -> list[FrozenBot]:
            return self._roster.gather([_with_params(bot, params) for bot in some])

        bots, players = gathered(named.get("bots") or [named["steal"][0] + named["explode"][0]]), at["players",]
        if "against" in named:
            seated = against(bots[0], gathered(named["against"]), players)
        else:
            seated = fill_table(bots, players, take_turns)
        rules = read_rules_and_book(at.get(("rules",), changes), at["deck",].edition_rules)
        its_rules, seating = rules_at(rules, targets, len(seated.seats)), self._plan.get("seating", "balanced")
        match = make_match(seated, at["deck",], its_rules, seed, seating)

        labels: dict[str, Any] = {axis: ", ".join(map(self._label, some)) for axis, some in named.items()}
        for axis, value in params.items():  # an array goes by its place on the axis
            place = next(n for n, one in enumerate(self._params[axis], 1) if one is value)
            labels[".".join(axis)] = f"array {place}" if np.ndim(value) else value
        labels |= {"players": match.players, "deck": match.deck.name}
        for name in changes:
            value = getattr(rules, name)
            labels[name] = spell_value(value) if isinstance(value, tuple) else value
            if name == BOOK:
                labels[name] = str(value or "none")
        if ("rules",) in at:
            labels["rules"] = ", ".join(spell_changes(rules)) or "default"
        varied = {axis for axis, given in self._params.items() if len(given) > 1}
        return Cell(labels, match, [_series(bot, varied) for bot in match.bots])

    def _label(self, bot: Bot) -> str:
        """A name that holds a swept parameter at its default says so, which a bot's own label would not."""
        held = {key: bot.params[key] for name, key in self.pinned if name == bot.name and key in bot.parts.given}
        label = self._roster.freeze(bot).label
        return label + parameters.spell({key: value for key, value in held.items() if key not in bot.changes})


def _as_given(given: object, items: list[Any]) -> object:
    """Returns an axis as it is stored. Only a plain value or list can be read a second time."""
    return given if isinstance(given, str | int | float | list | tuple | Mapping | None) else items
