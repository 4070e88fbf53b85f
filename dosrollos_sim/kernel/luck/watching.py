"""Makes any watcher measure luck too."""

from dataclasses import replace
from functools import cache

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel import hooks
from dosrollos_sim.kernel.luck import ledger, rolls
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.watchers.watcher import Watcher


@cache
def with_luck(watcher: Watcher) -> Watcher:
    own = watcher.record
    return replace(
        watcher,
        name=f"{watcher.name} and its luck",
        record=ledger.LuckyGame if own is Game else type(f"Lucky{own.__name__}", (ledger.LuckyGame, own), {}),
        sizes=watcher.sizes | ledger.SIZES,
        row_width=watcher.row_width + MAX_PLAYERS,
        luck={
            hooks.weigh_luck: rolls.weigh_luck,
            hooks.pool_luck: ledger.pool_luck,
            hooks.tally_luck: ledger.tally_luck,
        },
    )
