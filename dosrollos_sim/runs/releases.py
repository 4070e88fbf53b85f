"""All that opens the runs of earlier releases. No other module knows what those did differently.

A stored field that they lacked needs nothing here: it has a default in its record.
"""

import msgspec

from dosrollos_sim.bots.frozen import UNSEEN, FrozenBot
from dosrollos_sim.bots.network import Network
from dosrollos_sim.bots.weights import NETWORK_1
from dosrollos_sim.engine.match import Match
from dosrollos_sim.errors import InputError
from dosrollos_sim.kernel.watchers import flow
from dosrollos_sim.report.layout import Section
from dosrollos_sim.runs.formats import HASHING_VERSION, WATCHERS_VERSION, BotRecord, RunRecord, Versions
from dosrollos_sim.runs.old_hashes import old_hash

# Up to 0.2, a shipped or solved bot was known by the hash of its source.
_VERSION_OF_HASH = {
    "72ccb64a978ca6a4": "expert 1",
    "0e90ec4f79fe8af3": "greedy 1",
    "306246b5220fc06a": "leader-hunter 1",
    "752b02ab500679b3": "master 1",
    "dab7afce130b8727": "next-up 1",
    "cb48a0d5915ae425": "planner 1",
    "01181a6eff6fbe58": "random 1",
    "e403ca067ec83778": "revenge 1",
    "8a72be5cd4d1f44f": "rule-of-thumb 1",
    "efa86ff44dbc7cc2": "underdog 1",
}


def same_code(then: BotRecord, now: FrozenBot, by_source: bool) -> bool:
    """Tells whether a stored bot has today's code, going by its source or else by its bytecode."""
    if then.sides or now.joined:
        pairs = zip(then.sides or [then, then], now.sides, strict=False)
        return all(same_code(*pair, by_source) for pair in pairs)
    stored = then.source_hash if by_source else then.code_hash
    if stored.startswith(UNSEEN):
        raise _cannot_vouch(f"bot {then.bot} could not be copied whole, so nothing can vouch that it")
    if then.hashing == HASHING_VERSION:
        return stored == (now.digest.of_source if by_source else now.digest.of_bytecode)
    if then.hashing == 2:
        if (hashed := old_hash(now, by_source)) is None:
            raise _cannot_vouch(
                f"this run is from before version 0.5, which could not see all of bot {then.bot}, nor vouch that it"
            )
        return stored == hashed
    if then.source_hash[:16] not in _VERSION_OF_HASH:
        raise _cannot_vouch(f"this run is from before version 0.3, which cannot vouch that bot {then.bot}")
    return now.version == _VERSION_OF_HASH[then.source_hash[:16]]


def _cannot_vouch(cause: str) -> InputError:
    return InputError(f"{cause} still plays as it did; start a new run. Its results still open.")


def swept_every_namesake(versions: Versions) -> bool:
    """Up to 0.4, a sweep also changed a parameter that a bot's name had set."""
    return [int(part) for part in versions.package.split(".")[:2]] < [0, 5]


def takes_turns(versions: Versions) -> bool:
    """Up to 0.3, the first names kept any extra seats."""
    return versions.schedule > 1


def keeps_its_cards(versions: Versions) -> bool:
    """The file of a run begun before 0.4 may be read otherwise today, so it says nothing of whether it was edited."""
    return versions.schedule == 1


def default_rounds(versions: Versions, network: Network) -> int | None:
    """Up to 0.3, a `solve` of no given size had more rounds."""
    return None if versions.schedule > 1 else 900 if network == NETWORK_1 else 300


def with_later_settings(record: RunRecord) -> RunRecord:
    """Up to 0.2, no run cancelled luck, and none said so."""
    return msgspec.structs.replace(record, settings={"cancel_luck": False} | record.settings)


def lacks_counts(match: Match, versions: Versions) -> bool:
    """Tells whether the match's watcher has gained counts since, so that its games must be played again."""
    return versions.watchers < WATCHERS_VERSION and flow.SIZES.keys() <= match.watcher.sizes.keys()


def section_now(stored: Section) -> Section:
    """Version 0.1 called percentage points 'points'."""
    units, chart = {column: unit.replace("points", "pp") for column, unit in stored.units.items()}, stored.chart
    chart = chart and msgspec.structs.replace(chart, unit=chart.unit.replace("points", "pp"))
    return msgspec.structs.replace(stored, units=units, chart=chart)
