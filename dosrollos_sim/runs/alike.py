"""Finds the entrants that chose alike. Each has a row of its own, and without a word that would pass for a tie."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import Engine, Job
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.engine.work import Games
from dosrollos_sim.words import a_few

Pair = frozenset[str]  # of labels

_DUELS = (100, 10_000)  # games; most bots that differ at all do so in the first few


def among(jobs: Sequence[Job]) -> list[list[str]]:
    """Returns groups of labels. Each group's bots were compared on the same deals, and never chose differently.

    Two bots are compared where they trade seats at a table of their own, or sit in turn in the same company.
    """
    alike, parted = set[Pair](), set[Pair]()
    by_company: dict[object, dict[str, bytes]] = defaultdict(dict)
    for job in jobs:
        match = job.match
        if job.done and isinstance(job.work, Games):
            if len({bot.identity for bot in match.bots}) == len(match.bots) == 2 and match.games_per_deal > 1:
                (parted if job.tally.total("split_deals") else alike).add(frozenset(match.labels))
            game = match.deck, match.rules, match.seed, match.seating, match.line_up, match.watcher.name
            by_company[game, job.first, job.done, *match.labels[1:]][match.labels[0]] = job.counts.tobytes()
    for counts in by_company.values():
        first_with = {count: label for label, count in reversed(counts.items())}
        alike |= {frozenset((label, first_with[count])) for label, count in counts.items()}
    for counts in by_company.values():
        parted |= {pair for pair in alike if pair <= counts.keys() and len({counts[label] for label in pair}) > 1}
    return _groups(alike - parted, [label for job in jobs for label in job.match.labels])


def at_one_table(match: Match, pairs: Iterable[tuple[int, int]], games: int, engine: Engine) -> list[list[str]]:
    """A table of several bots does not show which of them parted, so each of these pairs plays some deals by itself."""
    alike = set[Pair]()
    for pair in pairs:
        line_up = LineUp.cycling([0, 1], match.players)
        duel = replace(match, bots=tuple(match.bots[n] for n in pair), line_up=line_up, seating="balanced")
        for size in _DUELS:
            engine.run([job := Job.of(duel, min(size, games))])
            if job.tally.total("split_deals"):
                break
        else:
            alike.add(frozenset(duel.labels))
    return _groups(alike, match.labels)


def _groups(pairs: set[Pair], labels: Sequence[str]) -> list[list[str]]:
    groups: list[list[str]] = []
    paired = set(itertools.chain(*(pair for pair in pairs if len(pair) == 2)))
    for label in dict.fromkeys(label for label in labels if label in paired):
        if group := next((group for group in groups if frozenset((group[0], label)) in pairs), None):
            group.append(label)
        else:
            groups.append([label])
    return [group for group in groups if len(group) > 1]


def in_a_sentence(labels: Sequence[str]) -> str:
    return f"{a_few(labels)} chose alike wherever they were compared, so this run cannot tell them apart."
