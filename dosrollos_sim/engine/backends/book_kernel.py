"""Compiles a rulebook, with the loop that plays its games one after another."""

from collections.abc import Callable
from typing import Any

import numba

from dosrollos_sim.bots import faults
from dosrollos_sim.bots.compile.chooser import linked_users_code
from dosrollos_sim.bots.compile.lazy_lists import table_linker
from dosrollos_sim.bots.faults import Fault, at_function
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.engine.backends.cpu_kernel import call_bot, swaps_for
from dosrollos_sim.jit.build import machine_code
from dosrollos_sim.jit.intrinsics import address_of, array_at, is_set
from dosrollos_sim.jit.machine_code import MachineCode
from dosrollos_sim.kernel import play
from dosrollos_sim.kernel.choices import NO_OPTION
from dosrollos_sim.kernel.deals import DEAL_WORDS, NONE_YET, begin, tally_game
from dosrollos_sim.kernel.records import layout
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers.options_log import RatedGame
from dosrollos_sim.rulebooks import compiled, moves, verbs
from dosrollos_sim.rulebooks.books import STEPS, Rulebook
from dosrollos_sim.rulebooks.moves import Pad, Progress
from dosrollos_sim.rulebooks.verbs import play_by_the_book


def _ask(game: Game, setup: Setup, pad: Pad, bot: int, is_optional: bool) -> int:
    option = call_bot(game, setup, bot, address_of(pad.ratings) if is_optional else 0)
    return NO_OPTION if is_optional and pad.ratings[option] < 0 else option


def _ask_for_ratings(game: RatedGame, setup: Setup, pad: Pad, bot: int, is_optional: bool) -> int:
    option = call_bot(game, setup, bot, address_of(game.ratings))
    return NO_OPTION if is_optional and game.ratings[option] < 0 else option


def _deal_player(build: Build, handed: Any) -> Callable[..., int]:
    counts_length, row_width = sum(build.watcher.all_sizes.values()), build.watcher.row_width

    def play_deals(
        start: Game,
        setup: Setup,
        game: Game,
        pad: Pad,
        seatings: Any,
        first: int,
        count: int,
        tally: Any,
        rows: Any,
        row_count: int,
        stop: Any,
    ) -> int:
        cycle = array_at(seatings, (setup.deals_per_cycle * DEAL_WORDS,))
        counts, table = array_at(tally, (counts_length,)), array_at(rows, (row_count, row_width))
        for at in range(count):
            so_far = NONE_YET
            for n in range(setup.games_per_deal):
                begin(game, start, setup, cycle, first + at, 1 << n)
                play_by_the_book(handed(game, setup, pad))
                so_far = tally_game(game, game, setup, cycle, at, so_far, counts, table)
            if is_set(stop):
                break
        return 0

    return play_deals


def compile_book(book: Rulebook, build: Build) -> MachineCode:
    """Returns code with a `refusal` if the rulebook does not compile."""
    own = book.copy.value
    try:
        steps, originals = linked_users_code(book.label, list((STEPS | own).values()), "a step")
        for function in originals:
            if trouble := faults.uncompilable(function):
                raise Fault(book.label, *trouble)
        return _compile(dict(zip(STEPS.values(), steps, strict=True)), "winner" in own, build)
    except Fault as fault:
        return MachineCode(b"", [], refusal=f"{fault.what}: {fault.where}".removesuffix(": "))
    except Exception as error:  # numba raises many kinds, not only its own
        if not own:
            raise
        where = faults.line_of_compile_error(error) or at_function(next(iter(own.values())))
        return MachineCode(b"", [], refusal=f"this does not compile: {where}")


def _compile(steps: dict[Any, Any], has_own_winner: bool, build: Build) -> MachineCode:
    layouts = (*build.layouts(), layout(Progress, build.capacity), layout(Pad, build.capacity))
    records = game, setup, _, pad = tuple(map(numba.from_dtype, layouts))
    swaps = swaps_for(build) | compiled.SWAPS | steps
    swaps |= {
        moves.ask_bot: _ask_for_ratings if build.watcher.wants_ratings else _ask,
        verbs.has_own_winner: lambda: has_own_winner,
        play.winner_of: moves.declared_winner,
    }
    link, kind = table_linker(swaps, allocates=True), compiled.GameType(records)
    kind.verbs.update({name: link(getattr(member, "fget", member)) for name, member in verbs.MEMBERS.items()})
    number, numbers, rows = numba.int64, numba.types.CPointer(numba.int64), numba.types.CPointer(numba.int32)
    arguments = (game, setup, game, pad, numbers, number, number, numbers, rows, number, numbers)
    return machine_code(link(_deal_player(build, kind.constructor())), arguments)
