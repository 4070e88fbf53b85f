"""Plays uncompiled, and each game whole, so that a bot can print or stop in a debugger."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np

from dosrollos_sim.bots.choosers import Sample, UncompiledChooser
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.turns import turn
from dosrollos_sim.engine.backends.chunks import Chunk, DealFailed, with_room_to_log
from dosrollos_sim.engine.backends.referee import Referee
from dosrollos_sim.engine.backends.tables import play_paused
from dosrollos_sim.engine.match import Match
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.kernel import deals, hooks
from dosrollos_sim.kernel.choices import NO_OPTION, side_of
from dosrollos_sim.kernel.play import play, winner_of
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.rulebooks.moves import declared_winner


class _Asker:
    def __init__(self, match: Match) -> None:
        self._choosers = [UncompiledChooser(bot, match.make_setup(), match.deck, match.rules) for bot in match.sides]
        self._setup, self._wants_ratings = match.make_setup(), match.watcher.wants_ratings

    def __call__(self, game: Game, setup: Setup, bot: int) -> int:
        chooser = self._choosers[side := side_of(game, bot)]
        picked = chooser(game, setup, side)
        if self._wants_ratings:
            for option, rating in chooser.ratings.items():
                vars(game)["ratings"][option] = rating
        return picked

    def choose(self, game: Game, bot: int, is_optional: bool) -> int:
        """Serves a rulebook, under which a bot may decline."""
        picked = self(game, self._setup, bot)
        return NO_OPTION if is_optional and self._choosers[side_of(game, bot)].ratings[picked] < 0 else picked

    def take_samples(self) -> tuple[tuple[int, Sample], ...]:
        return tuple(sample for side, chooser in enumerate(self._choosers) for sample in chooser.take_samples(side))


class Python:
    def prepare(self, matches: Sequence[Match]) -> dict[str, str]:
        return {}

    def release(self) -> None:
        pass

    def play(self, match: Match, first: int, count: int, want_rows: bool, stop: np.ndarray) -> Chunk:
        if match.watcher.detours:
            return play_paused(match, range(len(match.sides)), first, count, want_rows, stop)
        asker = _Asker(match)
        link = Linker(swaps={hooks.ask: asker, **match.watcher.swaps})
        play_game, tally_game = link((play, deals.tally_game))
        if match.rules.book:
            play_game = Referee(match, match.watcher.swaps, asker.choose).play_checked
            tally_game = Linker(swaps={winner_of: declared_winner, **match.watcher.swaps})(deals.tally_game)
        game, start = match.watcher.record(match.capacity), match.make_start()
        cycle = match.cycle.astype(np.uint64).astype(object)  # Python's own integers

        def fill(chunk: Chunk) -> int:
            setup, counts, so_far = match.make_setup(), chunk.counts.tolist(), deals.NONE_YET
            setup.log, setup.log_room = chunk.log.ctypes.data, len(chunk.log)
            for number in range(count * match.games_per_deal):
                if stop[0]:
                    break
                at, n = divmod(number, match.games_per_deal)
                deals.begin(game, start, setup, cycle, first + at, 1 << n)
                try:
                    play_game(game, setup)
                except Fault as fault:
                    raise DealFailed(first + at, fault, n) from None
                so_far = tally_game(game, game, setup, cycle, at, so_far, counts, chunk.rows)
            chunk.counts[:] = counts
            return setup.logged

        with turn() if match.rules.book else nullcontext():
            return with_room_to_log(match, count, want_rows, fill)._replace(samples=asker.take_samples())
