"""All that keeps the runs of earlier releases working. No other module knows what those did differently.

A stored field that they lacked needs nothing here: it has a default in its record.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np

from dosrollos_sim.bots.bot import FrozenBot
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Engine, Job
from dosrollos_sim.engine.vetting import reason_for_python
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.jit import cache
from dosrollos_sim.jit.fingerprint import Fingerprint
from dosrollos_sim.reading.deck_files import read_deck
from dosrollos_sim.runs.formats import (
    HASHING_VERSION,
    READING_VERSION,
    WATCHERS_VERSION,
    BotRecord,
    RunRecord,
    Versions,
)
from dosrollos_sim.words import in_words

log = logging.getLogger("dosrollos_sim")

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


class _FingerprintOf02(Fingerprint):
    def behaviour_of(self, value: object) -> Iterator[str]:
        yield from ()


def same_code(then: BotRecord, now: FrozenBot, by_source: bool) -> bool:
    """Tells whether a stored bot has today's code, going by its source or else by its bytecode."""
    stored = then.source_hash if by_source else then.code_hash
    if then.hashing == HASHING_VERSION:
        return stored == (now.stored_source_hash if by_source else now.stored_code_hash)
    if stored == _FingerprintOf02(by_source).of(now.functions):
        return True
    if now.version:
        return now.version == _VERSION_OF_HASH.get(then.source_hash[:16])
    return _borrows(now)  # then `check_games` decides


def _borrows(bot: FrozenBot) -> bool:
    """Up to 0.2, the hash of such a bot took in our own code as it was then."""
    return not bot.version and bot.code_hash != bot.stored_code_hash


def _needs_proof(bot: FrozenBot, match: Match, record: RunRecord) -> bool:
    """Version 0.2 could compile a bot wrongly if it has a set, or if we now leave it to Python."""
    was_compiled = not bot.version and bot.exact_arithmetic and record.backend != "python"
    has_set = any(part.startswith("BUILD_SET") for part in Fingerprint().parts(bot.functions, []))
    return _borrows(bot) or (was_compiled and (has_set or bool(reason_for_python(bot, match))))


def check_games(jobs: Sequence[Job], record: RunRecord, engine: Engine) -> None:
    """Refuses a bot whose hash cannot vouch for its play, unless one of its stored jobs comes out the same."""
    versions, proven = record.versions, set[FrozenBot]()
    for job in sorted(jobs, key=lambda job: job.done) if versions.package.startswith(("0.1.", "0.2.")) else ():
        doubted = [bot for bot in job.match.bots if bot not in proven and _needs_proof(bot, job.match, record)]
        key = cache.key_of("proven", job.counts.tobytes(), record.seed, [bot.identity for bot in doubted])
        if doubted and job.done and cache.fetch(key) is None:
            names = in_words([bot.label for bot in doubted])
            log.info("Playing %s games again, to check that %s still plays them alike.", f"{job.tally.games:,}", names)
            engine.run([again := Job(job.work, job.done, job.first)])
            if not np.array_equal(again.counts, job.counts):
                raise InputError(
                    f"bot {names} does not play as it did in this run of version {versions.package}: it has changed, "
                    "or that version compiled it wrongly. Restore it, or start a new run."
                )
            cache.store(key, b"")
        proven.update(doubted if job.done else ())


def as_played_then(match: Match, versions: Versions) -> Match:
    """Version 0.1 compiled users' bots with numba's arithmetic, in which integers wrap."""
    if versions.reading > 1:
        return match
    return replace(match, bots=tuple(replace(bot, exact_arithmetic=bool(bot.version)) for bot in match.bots))


def with_later_settings(record: RunRecord) -> RunRecord:
    """Up to 0.2, no run cancelled luck, and none said so."""
    return msgspec.structs.replace(record, settings={"cancel_luck": False} | record.settings)


def lacks_counts(match: Match, versions: Versions) -> bool:
    """Tells whether the match's watcher has gained counts since, so that its games must be played again."""
    return versions.watchers < WATCHERS_VERSION and bool(match.watcher.sizes)


def deck_as_read_then(stored: Deck, file: str, versions: Versions) -> Deck:
    """Reads the file again. An older run keeps its cards if only today's reading of their symbols differs."""
    if versions.reading == READING_VERSION:
        return read_deck(file)
    with suppress(InputError):
        deck = read_deck(file)
        then, now = (sorted((card.number, card.points) for card in one.cards) for one in (stored, deck))
        if deck == stored or then != now:
            return deck
    log.warning("%s reads otherwise now than when this run began; the run keeps its own cards.", stored.name)
    return stored


def unit_now(stored: str) -> str:
    """Version 0.1 called percentage points 'points'."""
    return "pp" if stored == "points" else stored
