"""What recorded games say of the pace, and where they fall among simulated ones."""

import logging
import math
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.measures import Pace, read_pace
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.engine.moments import hit_chance
from dosrollos_sim.engine.recordings import read_recordings
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.game.steps import SETTING, Step
from dosrollos_sim.reading import values
from dosrollos_sim.reading.game_files import game_files_in
from dosrollos_sim.reading.rule_text import rules_at
from dosrollos_sim.report.layout import Section
from dosrollos_sim.words import in_words, plural

Playtest = dict[str, Any]  # as a run stores it
PlaytestsLike = str | os.PathLike | list[Playtest] | None

_LONGEST_WAIT = 600  # seconds; a longer one is taken for a break
_FEWEST_TIMED = 3
_ROLL, _PARTS = 0, {"steals": 1, "explodes": 2, "clears": 3}  # places in a `Pace`
log = logging.getLogger("dosrollos_sim")


class FittedPace(NamedTuple):
    pace: Pace
    fitted: list[str]  # the parts of it that are from real games


def read_playtests(
    folder: PlaytestsLike, editions: Sequence[tuple[Deck, Rules]], targets: dict[int, int]
) -> list[Playtest]:
    """Reads the games that were played with real dice. The table's data folder will do, or its folder of games."""
    if folder is None or isinstance(folder, list):
        return folder or []
    place = values.path(folder, "playtests")
    if not place.is_dir():
        raise InputError(f"{place} is no folder; name the one that `dosrollos play` keeps its games in.")
    folders = [one for one in (place, place / "games") if game_files_in(one)]
    games, left_out = read_recordings(folders) if folders else ({}, [])
    for line in left_out:
        log.warning(line)
    found = [
        _playtest(name, game, [(deck, rules_at(rules, targets, len(game.record.names))) for deck, rules in editions])
        for name, game in games.items()
        if game.record.seed is None and len(game.moments) > 1
    ]
    if not found:
        raise InputError(f"{place} has no game that was played with real dice; record some with `dosrollos play`.")
    return found


def _playtest(name: str, game: Follower, editions: Sequence[tuple[Deck, Rules]]) -> Playtest:
    """Misses are not recorded, so each wait counts as the rolls that its row takes on average."""
    record, rolls = game.record, 0.0
    counts, seconds, pending, since = np.zeros(4), np.zeros(4), np.zeros(4), None  # by the parts of a `Pace`
    for part, count, end in _stretches(game):
        rolls += count if part == _ROLL else 0
        pending[part] += count
        if end is None:
            continue
        if since is not None and 0 <= end - since <= _LONGEST_WAIT:
            # An action without a time of its own is taken to last as long as is usual.
            part = part if np.count_nonzero(pending) == 1 else _ROLL
            counts[part] += pending @ Pace.of(1) / Pace.of(1)[part]
            seconds[part] += end - since
        pending, since = np.zeros(4), end
    is_whole = game.due == "over" and all(
        step.kind == "rolls" or step.kind not in (*SETTING, "now holds") for step in record.steps
    )
    edition = next((deck.name for deck, rules in editions if (deck, rules) == (record.deck, record.rules)), "")
    about = {"game": name, "players": len(record.names), "edition": edition if is_whole else "", "rolls": rolls}
    actions = {"timed_actions": counts[1:].tolist(), "action_seconds": seconds[1:].tolist()}
    return about | {"timed_rolls": float(counts[_ROLL]), "seconds": float(seconds.sum())} | actions


def _stretches(game: Follower) -> Iterator[tuple[int, float, int | None]]:
    """Yields each wait and action: its part of a `Pace`, how many of those it was, and the second at which it ended."""
    turned_up: list[list[Step]] = [[]]  # each step, with the cards that it turned up
    for step in game.record.steps:
        if step.kind not in ("up", "now holds", *SETTING):
            turned_up.append([])
        turned_up[-1].append(step)
    for moment, steps in zip(game.moments, turned_up, strict=True):
        kind, end = moment.step.kind, max((one.seconds for one in steps if one.seconds is not None), default=None)
        if kind in ("wins", "clears"):
            hit = hit_chance(moment.before, game.setup)
            wait = (1 - (1 - hit) ** game.setup.patience) / hit
            yield _ROLL, wait, moment.step.seconds if kind == "clears" else end
        if kind in _PARTS:
            yield _PARTS[kind], 1, end
        elif moment is game.moments[0]:
            yield _ROLL, 0, end


def pace_of(playtests: list[Playtest], roll: float | None) -> FittedPace:
    """Fits each part of the pace that was timed often enough, and guesses the others. A given `roll` is kept."""
    counts, seconds = np.zeros(4), np.zeros(4)
    for game in playtests:
        actions = game.get("action_seconds", [0] * 3)
        counts += [game["timed_rolls"], *game.get("timed_actions", [0] * 3)]
        seconds += [game["seconds"] - sum(actions), *actions]
    means = zip(Pace._fields, (seconds / np.maximum(counts, 1)).tolist(), counts, strict=True)
    fitted = {part: mean for part, mean, count in means if mean > 0 and count >= _FEWEST_TIMED}
    if roll is not None and roll != fitted.get("roll"):
        fitted.pop("roll", None)
    return FittedPace(Pace.of(read_pace(fitted.get("roll", roll)))._replace(**fitted), list(fitted))


def placed(playtests: list[Playtest], simulated: dict[tuple[str, int], Tally]) -> pd.DataFrame:
    """Sets each whole game of an edition against the lengths of the simulated ones."""
    rows = []
    for game in playtests:
        row = {key: game[key] for key in ("game", "players", "rolls")} | {
            "deck": game["edition"],
            "minutes": game["seconds"] / 60,
        }
        if (tally := simulated.get((game["edition"], game["players"]))) and tally.finished:
            shortest, longest, games = tally.lengths()
            lengths = (shortest + longest) / 2
            mean = np.average(lengths, weights=games)
            row |= {"longer_than": games[lengths < game["rolls"]].sum() / games.sum(), "simulated_rolls": mean}
            row["spread"] = math.sqrt(np.average((lengths - mean) ** 2, weights=games)) / mean
        rows.append(row)
    columns = ["game", "deck", "players", "minutes", "rolls", "simulated_rolls", "longer_than", "spread"]
    return pd.DataFrame(rows, columns=columns)


def playtests_in_words(table: pd.DataFrame, timing: FittedPace) -> str:
    whole, pace = table.dropna(subset="longer_than"), "The pace is not from the real games."
    if timing.fitted:
        timed = plural(int((table["minutes"] > 0).sum()), "real game")
        pace = f"The times for {in_words([f'{part}s' for part in timing.fitted])} are those of {timed}."
    if whole.empty:
        return f"{pace} None is a whole game with these cards and rules, so their lengths are not compared."
    ratio, blur = (whole["rolls"] / whole["simulated_rolls"]).mean(), 2 * whole["spread"].mean() / math.sqrt(len(whole))
    subject = "The one whole game" if len(whole) == 1 else f"The {len(whole)} whole games"
    length = f"about {abs(ratio - 1):.0%} {'longer' if ratio > 1 else 'shorter'} than simulated ones"
    chance = "which chance alone would seldom give" if abs(ratio - 1) > blur else "which could well be chance"
    limit = f"can show only a difference in length of over {blur:.0%}" if blur < 0.5 else "say little of the length"
    return f"{pace} {subject} ran {length}, {chance}. So few games {limit}, and next to nothing of seats or skill."


SECTION = Section(
    name="playtests",
    title="The real games",
    units={"game": "text", "players": "count", "minutes": "number", "rolls": "count", "longer_than": "rate"},
    note="Misses are not recorded, so the rolls are what each row takes on average. 'Longer than' is the share of "
    "simulated games that were shorter. It is left out for a game that was joined, unfinished or of another edition.",
)
