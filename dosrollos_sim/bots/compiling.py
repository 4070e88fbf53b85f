"""Compiles a bot together with the loop over its options, so that asking it costs one call a choice."""

import warnings
from types import FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from dosrollos_sim.bots import lazy
from dosrollos_sim.bots.bot import Player, params_class
from dosrollos_sim.bots.faults import Fault, at_function, describe_compile_error
from dosrollos_sim.bots.table import card_at, table_of
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.jit.build import bot_linker, kernel_linker, machine_code
from dosrollos_sim.jit.intrinsics import as_rating, put_float
from dosrollos_sim.jit.link import RecursiveFunction, all_names, global_names
from dosrollos_sim.jit.native import MachineCode
from dosrollos_sim.kernel import choices
from dosrollos_sim.kernel.state import MAX_PARAMS, Game, Setup, layout

_NEEDS_PYTHON = ("print", "breakpoint", "input", "open")
_shared = kernel_linker(lazy.SWAPS, allocates=True)  # the table may carry an array from `prepare`


def _params_reader(player: Player) -> Any:
    """Reads the values from the setup at run time, so that other values need no other code."""
    reads = (
        f"{type(value).__name__}(setup.params[bot % {MAX_PLAYERS} * {MAX_PARAMS} + {n}])"
        for n, value in enumerate(player.params.values())
    )
    space = {"Params": params_class(tuple(player.params)), "__name__": __name__}
    return eval(f"lambda setup, bot: Params({', '.join(reads)})", space)


def _linked(player: Player) -> list[Any]:
    link = bot_linker()
    if not all(isinstance(function, FunctionType | None) for function in player.frozen):
        raise Fault(player.label, "only a def or a lambda can be compiled; wrap the method or partial in one", "")
    try:
        functions = [link(function) for function in player.frozen]
    except RecursiveFunction as error:
        raise Fault(player.label, "compiled bots cannot recurse; write a loop", at_function(error.args[0])) from None
    for function in link.functions:
        if trouble := _uncompilable(function):
            raise Fault(player.label, trouble, at_function(function))
    return functions


def _uncompilable(function: FunctionType) -> str:
    for name in global_names(function.__code__):
        value = function.__globals__.get(name)
        if name in _NEEDS_PYTHON and value is None:
            return f"{name}() does not work in a compiled bot"
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or ""
        if home.startswith(("random", "numpy.random")) or (value is np and "random" in all_names(function.__code__)):
            return "it draws random numbers, so no seed could repeat its games; equal ratings already pick at random"
    return ""


def link_chooser(player: Player) -> Any:
    """`chooser(game, setup, bot, ratings)` runs `best_option` for this bot, on a CPU or a GPU.

    Unless `ratings` is 0, it is the address of an array that gets the rating of each option.
    """
    steal, explode, prepare = _linked(player)
    read_params = _params_reader(player)

    def rate_steal(game: Game, setup: Setup, view: Any, victim: int, card: int) -> float:
        return _shown(view[1], card, steal(view[0], victim, card_at(game, setup, 0, card)))

    def rate_explosion(game: Game, setup: Setup, view: Any, victim: int) -> float:
        return _shown(view[1], victim, explode(view[0], victim))

    def plain(game: Game, setup: Setup, bot: int, ratings: int) -> int:
        return choices.best_option(game, setup, (table_of(game, setup, read_params(setup, bot), None), ratings))

    def preparing(game: Game, setup: Setup, bot: int, ratings: int) -> int:
        if not choices.has_option(game, setup):
            return choices.NO_OPTION
        params = read_params(setup, bot)
        prepared = prepare(table_of(game, setup, params, None))
        return choices.best_option(game, setup, (table_of(game, setup, params, prepared), ratings))

    # What is the same for every bot is linked once, so that numba compiles it once.
    common = (table_of, card_at, choices.may_steal, choices.may_explode, choices.has_option, choices.consider)
    done = {function: _shared(function) for function in common} | {f: f for f in (steal, explode, prepare) if f}
    swaps = {choices.rate_steal: rate_steal, choices.rate_explosion: rate_explosion, **done}
    return kernel_linker(swaps, allocates=True)(preparing if prepare else plain)


def _shown(ratings: int, option: int, rating: Any) -> float:
    number = as_rating(rating)
    if ratings:
        put_float(ratings, option, number)
    return number


def compile_chooser(player: Player) -> MachineCode:
    arguments = (numba.from_dtype(layout(Game)), numba.from_dtype(layout(Setup)), numba.int64, numba.int64)
    chooser = link_chooser(player)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return machine_code(chooser, arguments)
    except Exception as error:  # numba raises many kinds, not only its own
        raise compile_fault(player, error) from error


def compile_fault(player: Player, error: Exception) -> Fault:
    where, what = describe_compile_error(error, tuple(player.params))
    return Fault(player.label, what, where or at_function(player.frozen.steal))
