"""Compiles a bot together with the loop over its options, so that asking it costs one call a choice."""

from collections.abc import Sequence
from functools import cache, partial
from types import FunctionType
from typing import Any

import numba

from dosrollos_sim import sheet
from dosrollos_sim.bots import faults
from dosrollos_sim.bots.compile import everyday, lazy_lists
from dosrollos_sim.bots.compile.allowed import Seen
from dosrollos_sim.bots.compile.lazy_lists import table_linker
from dosrollos_sim.bots.compile.ratings import as_number, new_scratch
from dosrollos_sim.bots.compile.structures import compiled_form, params_reader
from dosrollos_sim.bots.compile.users_code import users_code
from dosrollos_sim.bots.faults import Fault, at_function, uncompilable
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.lists import LISTINGS, card_at
from dosrollos_sim.bots.parameters import kind_of, params_class
from dosrollos_sim.bots.table import OnTheGame, for_option, table_of, with_params, with_prepared
from dosrollos_sim.jit.build import machine_code, own_code
from dosrollos_sim.jit.link import Linker, RecursiveFunction, all_names
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel import choices, hooks
from dosrollos_sim.kernel.records import layout
from dosrollos_sim.kernel.state import MAX_PARAMS, MAX_SIDES, Game, Setup
from dosrollos_sim.threads import without_warnings


def _arguments(bot: FrozenBot, capacity: int) -> tuple[Any, ...]:
    records = (layout(record, capacity, remembers=bot.remembers) for record in (Game, Setup))
    return (*map(numba.from_dtype, records), numba.int64, numba.int64)


@cache
def _scaffolding() -> dict[Any, Any]:
    """What is the same for every bot is linked once, so that numba compiles it once."""
    link = table_linker({}, allocates=True)  # the table may carry an array
    shared = (table_of, for_option, card_at, as_number, *choices.SAME_FOR_ALL_BOTS)
    return {function: link(function) for function in shared}


def _constant(value: Any) -> Any:
    return lazy_lists.on_the_game(value) if isinstance(value, OnTheGame) else compiled_form(everyday.constant(value))


def linked_users_code(
    label: str, functions: Sequence[Any], what: str, is_shipped: bool = False
) -> tuple[list[Any], list[FunctionType]]:
    """Returns the functions, ready to compile, and the originals of all that they reach. `what` names one of them."""
    as_users = partial(users_code, seen=None if is_shipped else Seen(label))

    def wrap(function: FunctionType) -> Any:
        if faults.is_users(function.__code__.co_filename):
            return as_users(everyday.rewritten(function, as_users))
        return own_code(everyday.rewritten(function, own_code) if function.__module__ == sheet.__name__ else function)

    for function in functions:
        if not isinstance(function, FunctionType | None):
            raise Fault(label, f"{what} compiles only if it is a plain function", at_function(function))
    link = Linker(wrap, convert=_constant)
    try:
        return [link(function) for function in functions], link.functions
    except RecursiveFunction as error:
        raise Fault(label, "recursion does not compile", at_function(error.args[0])) from None


def _linked(bot: FrozenBot) -> tuple[list[Any], list[FunctionType]]:
    if bot.is_model:
        raise Fault(bot.label, "only a plain steal and explode compile", at_function(bot.functions.steal))
    return linked_users_code(bot.label, bot.functions, "a bot's steal or explode", bool(bot.version))


def _chooser(bot: FrozenBot, functions: list[Any], whole_lists: list[Any]) -> Any:
    steal, explode, prepare = functions
    read_params = params_reader(params_class(tuple(bot.params)), tuple(map(kind_of, bot.params.values())))

    def rate_steal(game: Game, setup: Setup, view: Any, victim: int, card: int) -> float:
        return as_number(view[1], card, steal(for_option(view[0], game, card), victim, card_at(game, setup, 0, card)))

    def rate_explosion(game: Game, setup: Setup, view: Any, victim: int) -> float:
        return as_number(view[1], victim, explode(for_option(view[0], game, victim), victim))

    def plain(game: Game, setup: Setup, side: int, ratings: int) -> int:
        params = read_params(setup.params, side % MAX_SIDES * MAX_PARAMS, setup.arrays)
        return choices.best_option(game, setup, (with_params(table_of(game, setup), params), new_scratch(ratings)))

    def preparing(game: Game, setup: Setup, side: int, ratings: int) -> int:
        if not choices.has_option(game, setup):
            return choices.NO_OPTION
        params = read_params(setup.params, side % MAX_SIDES * MAX_PARAMS, setup.arrays)
        table = with_params(table_of(game, setup), params)
        return choices.best_option(game, setup, (with_prepared(table, prepare(table)), new_scratch(ratings)))

    swaps = {hooks.rate_steal: rate_steal, hooks.rate_explosion: rate_explosion, **_scaffolding()}
    swaps |= {function: function for function in functions if function}
    if whole_lists:
        whole = {listing: lazy_lists.whole(listing) for listing in whole_lists}
        swaps[table_of] = table_linker(whole, allocates=True)(table_of)
    return table_linker(swaps, allocates=True)(preparing if prepare else plain)


def link_chooser(bot: FrozenBot, capacity: int) -> Any:
    """`chooser(game, setup, side, ratings)` runs `best_option` for this bot, on a CPU or a GPU.

    Unless `ratings` is 0, it is the address of an array that gets the rating of each option.
    """
    _, originals = _linked(bot)
    for function in originals:
        if trouble := uncompilable(function):
            raise Fault(bot.label, *trouble)
    names = {name for function in originals for name in all_names(function.__code__)}
    read = [listing for listing in LISTINGS if listing.name in names]
    # The first way that compiles is taken. Lazy lists are the fastest, but can only be indexed and looped over.
    ways, errors = [[], read] if read else [[]], []
    for whole_lists in ways:
        try:
            with without_warnings():
                chooser = _chooser(bot, _linked(bot)[0], whole_lists)
                chooser.compile(numba.int64(*_arguments(bot, capacity)))
            return chooser
        except Exception as error:  # numba raises many kinds, not only its own
            errors.append(error)
    raise errors[-1] if isinstance(errors[-1], Fault) else compile_fault(bot, errors[-1])


def compile_chooser(bot: FrozenBot, capacity: int) -> MachineCode:
    return machine_code(link_chooser(bot, capacity), _arguments(bot, capacity))


def compile_fault(bot: FrozenBot, error: Exception) -> Fault:
    return Fault(
        bot.label, "this does not compile", faults.line_of_compile_error(error) or at_function(bot.functions.steal)
    )
