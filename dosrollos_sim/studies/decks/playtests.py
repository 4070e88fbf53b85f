"""What recorded games say of the pace, and where they fall among simulated ones."""

import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.effects import totals_of
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.row import EMPTY, card_in
from dosrollos_sim.reading import values
from dosrollos_sim.reading.game_files import read_game
from dosrollos_sim.reading.rule_text import rules_at
from dosrollos_sim.report.layout import Section
from dosrollos_sim.words import plural

Playtest = dict[str, Any]  # as a run stores it
PlaytestsLike = str | os.PathLike | list[Playtest] | None

_LONGEST_WAIT = 600  # seconds; a longer one is taken for a break


def read_playtests(
    folder: PlaytestsLike, editions: Sequence[tuple[Deck, Rules]], targets: dict[int, int]
) -> list[Playtest]:
    """Reads the games that were played with real dice. The table's data folder will do, or its folder of games."""
    if folder is None or isinstance(folder, list):
        return folder or []
    place = values.path(folder, "playtests")
    if not place.is_dir():
        raise InputError(f"{place} is no folder; name the one that `dosrollos play` keeps its games in.")
    games = {
        path.stem: Follower(read_game(path), path)
        for path in sorted([*place.glob("*.txt"), *place.glob("games/*.txt")])
    }
    found = [
        _playtest(name, game, [(deck, rules_at(rules, targets, len(game.record.names))) for deck, rules in editions])
        for name, game in games.items()
        if game.record.seed is None and game.moments[1:]
    ]
    if not found:
        raise InputError(f"{place} has no game that was played with real dice; record some with `dosrollos play`.")
    return found


def _playtest(name: str, game: Follower, editions: Sequence[tuple[Deck, Rules]]) -> Playtest:
    """Misses are not recorded, so each wait counts as the rolls that its row takes on average."""
    record, rolls, timed_rolls, seconds = game.record, 0.0, 0.0, 0
    since = max((step.seconds or 0 for step in record.steps[: record.steps.index(game.moments[1].step)]), default=0)
    for step, before, _, _ in game.moments:
        if step.kind in ("wins", "clears"):
            row = (card_in(before, game.setup, place) for place in range(record.rules.row_size))
            totals = {total for card in row if card != EMPTY for total in totals_of(record.deck.cards[card])}
            hit = sum(6 - abs(7 - total) for total in totals) / 36
            rolls += (wait := (1 - (1 - hit) ** game.setup.patience) / hit)
            if step.seconds is not None and 0 <= step.seconds - since <= _LONGEST_WAIT:
                timed_rolls, seconds = timed_rolls + wait, seconds + step.seconds - since
            since = -_LONGEST_WAIT - 1 if step.seconds is None else step.seconds
    is_whole = game.due == "over" and all(step.kind != "holds" for step in record.steps)
    edition = next((deck.name for deck, rules in editions if (deck, rules) == (record.deck, record.rules)), "")
    about = {"game": name, "players": len(record.names), "edition": edition if is_whole else ""}
    return about | {"rolls": rolls, "timed_rolls": timed_rolls, "seconds": seconds}


def pace_of(playtests: list[Playtest]) -> float | None:
    seconds = sum(game["seconds"] for game in playtests)
    return seconds / sum(game["timed_rolls"] for game in playtests) if seconds else None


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


def playtests_in_words(table: pd.DataFrame, gave_pace: bool) -> str:
    whole = table.dropna(subset="longer_than")
    pace = (
        f"The pace is that of {plural(int((table['minutes'] > 0).sum()), 'real game')}."
        if gave_pace
        else "The pace is not from the real games."
    )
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
    table="playtests",
    units={"game": "text", "players": "count", "minutes": "number", "rolls": "count", "longer_than": "rate"},
    note="Misses are not recorded, so the rolls are what each row takes on average. 'Longer than' is the share of "
    "simulated games that were shorter. It is left out for a game that was joined, unfinished or of another edition.",
)
