"""Reads a rulebook: a file, or some functions, that replace steps of `sheet.py`."""

import ast
import inspect
import linecache
import os
import symtable
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dosrollos_sim import sheet
from dosrollos_sim.bots.faults import at_function
from dosrollos_sim.bots.finding import run_file
from dosrollos_sim.bots.programs import Program
from dosrollos_sim.errors import InputError, shown, suggest
from dosrollos_sim.game.cards import EFFECTS, effects_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules, changed, with_book
from dosrollos_sim.jit.copies import Copy
from dosrollos_sim.reading.rule_text import RulesLike, read_rules, without_book
from dosrollos_sim.words import in_words

Steps = dict[str, Callable[..., Any]]

SHEET = "sheet"
STEPS: Steps = {
    one.__name__: one for one in (sheet.turn, sheet.win, sheet.take, sheet.steal, sheet.explode, sheet.winner)
}
# What the sheet's steps and the game's verbs play. Any other rule or effect, also a new one, is refused.
PLAYED_RULES = (
    "target rolls_per_turn hand_blocks_explosion swept_cards_act refill_before_actions max_rolls row_size "
    "head_start book"
).split()
PLAYED_EFFECTS = "steals explosions sweeps goes_under unstealable unexplodable".split()


@dataclass(frozen=True, eq=False)
class Rulebook(Program):
    """Its copy holds the steps that it replaces, by name."""

    @property
    def replaced(self) -> list[str]:
        return [name for name in STEPS if name in self.copy.value]

    @property
    def identity(self) -> tuple[str, str]:
        return self.label, self.digest.of_build

    def in_a_sentence(self) -> str:
        steps = f"the sheet's {'steps' if len(self.replaced) > 1 else 'step'} {in_words(self.replaced or [''])}"
        return (
            f"The rulebook {self.label} replaces {steps if self.replaced else 'no step'}, "
            "and its luck is not cancelled."
        )

    def check_plays(self, deck: Deck, rules: Rules) -> None:
        if others := [name for name in changed(rules) if name not in PLAYED_RULES]:
            raise InputError(f"a rulebook does not play the rule {others[0]}; leave it out, or write it as a step.")
        for card in set(deck.cards):
            effects = effects_of(card, rules)
            if others := [name for name in EFFECTS if name not in PLAYED_EFFECTS and getattr(effects, name)]:
                raise InputError(f"a rulebook does not play the effect {others[0]}, which '{card}' has; take it off.")


def read_rules_and_book(changes: RulesLike, edition: Mapping[str, Any] | None = None) -> Rules:
    """Only a study that plays a rulebook reads its rules so. `read_rules` refuses one."""
    others, book = without_book(changes)
    is_none = book is None or (isinstance(book, str) and book.strip().lower() == "none")
    return with_book(read_rules(others, edition), None if is_none else read_book(book))


def read_book(given: object) -> Rulebook:
    """Takes "sheet", a file, a function, several functions, or a dict of them by the step that each replaces."""
    if isinstance(given, Rulebook):
        return given
    if isinstance(given, str | os.PathLike):
        name = os.fspath(given).strip()
        return Rulebook(SHEET, SHEET, Copy({})) if name.lower() == SHEET else _read_file(name)
    functions = [given] if callable(given) else given
    if isinstance(functions, Iterable) and not isinstance(functions, Mapping):
        functions = {getattr(one, "__name__", shown(one)): one for one in functions}
    if not isinstance(functions, Mapping) or not functions:
        raise InputError(f"a rulebook is a .py file, some functions or 'sheet', not {shown(given)}.")
    if unknown := [str(name) for name in functions if name not in STEPS]:
        raise InputError(f"a rulebook has no step {shown(unknown[0])}; {suggest(unknown[0], STEPS)}")
    names = [getattr(function, "__name__", "<lambda>") for function in functions.values()]
    label = "+".join(
        f"own {step}" if name in (step, "<lambda>") else name for step, name in zip(functions, names, strict=True)
    )
    return _book(label, None, dict(functions))


def _read_file(name: str) -> Rulebook:
    places = (Path(os.path.expanduser(name) + ending) for ending in ("", ".py"))
    path = next((place.resolve() for place in places if place.is_file()), None)
    if path is None:
        raise InputError(f"there is no rulebook {shown(name)}; name a .py file, or sheet.")
    members = run_file(path, f"the rulebook {path.stem}")
    source = "".join(linecache.getlines(str(path)))
    used = _globals_read(symtable.symtable(source, path.name, "exec"))
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name not in STEPS and node.name not in used:
            what = f"the function {node.name} of {path.name}, line {node.lineno}, replaces no step and is never called"
            raise InputError(f"{what}; {suggest(node.name, STEPS)}")
    steps = {step: members[step] for step in STEPS if members.get(step, STEPS[step]) is not STEPS[step]}
    if not steps:
        raise InputError(f"{path.name} replaces no step; define any of {in_words(list(STEPS), 'or')} in it.")
    return _book(os.fsencode(path.stem).decode(errors="replace"), str(path), steps)


def _globals_read(scope: symtable.SymbolTable) -> set[str]:
    """A function's calls of itself do not count."""
    own = {one.get_name() for one in scope.get_symbols() if one.is_referenced() and one.is_global()}
    return own.union(*(_globals_read(inner) - {inner.get_name()} for inner in scope.get_children()))


def _book(label: str, origin: str | None, steps: Steps) -> Rulebook:
    for name, function in steps.items():
        wanted = list(inspect.signature(STEPS[name]).parameters)
        try:
            inspect.signature(function).bind(*wanted)
        except (TypeError, ValueError):
            where = at_function(function) if callable(function) else ""
            raise InputError(
                f"the step {name} must be a function {name}({', '.join(wanted)}).\n  {where}".rstrip()
            ) from None
        if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
            raise InputError(f"the step {name} would never run; make it a plain function, with no yield or async.")
    return Rulebook(label, origin, Copy({name: steps[name] for name in STEPS if name in steps}))
