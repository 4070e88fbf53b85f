"""Finds the moments of real games at which the scores were about the ones given.

Cards that were dealt at random to fit the scores would mislead: by then, a real row is clogged with rare numbers.
"""

import copy
import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dosrollos_sim.bots.positions import cards_and_wrongs
from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.engine.backends.cpu import sides_in_python
from dosrollos_sim.engine.backends.tables import Tables, views_of
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.runner import STRIDE, Engine, Job
from dosrollos_sim.engine.work import Games
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import can_be_kept
from dosrollos_sim.game.position import Tableau, inconsistencies, rolls_made
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.watchers.visits import FIELDS, VISITS

log = logging.getLogger("dosrollos_sim")
_FEWEST_GAMES, _MOST_GAMES = 30, 5000  # to take moments from
_ROLLOUTS_A_GAME, _SEARCHED_A_GAME = 200, 1000
_FIRST_GAMES = 500
_LONG_WAIT = 20  # rolls
_NEAR_ENOUGH, NEAR = 0.01, 0.05  # of the target: the search ends at the first, and does not settle for over the second


class Visit(NamedTuple):
    deal: int
    visits: int  # how often that player was about to make that roll while the table stood so
    position: Tableau


def moments_near(position: Tableau, match: Match, engine: Engine, rollouts: int) -> tuple[list[Visit], int]:
    """Returns them, and the number of games that were searched."""
    sums = 1  # a bit for each total that some cards add up to
    for card in filter(can_be_kept, match.deck.cards):
        sums |= sums << card.points
    if odd := [points for points in position.unlisted if not sums >> points & 1]:
        raise InputError(f"no cards of {match.deck.name} were found that add up to {odd[0]}; check the scores.")
    log.info("Searching played games for those scores.")
    match = _quick_to_play(match)
    stretches, searched = _nearest_stretches(position, match, engine, rollouts)
    setup, moments = match.make_setup(), []
    for since, alike in stretches.groupby("since"):
        games = _played_until(match, int(str(since)), alike["deal"].to_numpy(), engine)
        for game, deal, visits, distance in zip(games, alike["deal"], alike["visits"], alike["distance"], strict=True):
            filled = _filled_in(position, cards_and_wrongs(game, setup))
            # It is another game only if a bot reads max_rolls.
            if np.abs(np.subtract(filled.scores, position.scores)).max() == distance and not any(
                inconsistencies(filled)
            ):
                moments.append(Visit(deal, visits, filled))
    moments.sort(key=lambda moment: moment.deal)
    if len({moment.deal for moment in moments}) < 2:
        raise InputError(f"none of {searched:,} games came to such a position; list the cards in held instead.")
    return moments, searched


def _quick_to_play(match: Match) -> Match:
    """`expert` searches in place of `champion`. It comes to much the same tables, and many times sooner."""
    slow, quick = (shipped_bot(name) for name in ("champion", "expert"))
    return replace(match, bots=tuple(quick if bot.identity == slow.identity else bot for bot in match.bots))


def _played_until(match: Match, rolls: int, deals: np.ndarray, engine: Engine) -> list[Game]:
    cut_short = replace(match, rules=match.rules._replace(max_rolls=rolls))
    in_python = range(len(match.sides)) if engine.backend == "python" else sides_in_python(match)
    tables = Tables(cut_short, len(deals), in_python)
    tables.begin(slice(None), deals)
    tables.play_on()
    return list(views_of(tables.games))


def _filled_in(position: Tableau, seen: dict[str, Any]) -> Tableau:
    """Whatever the position gives beside the scores is kept."""
    filled = copy.copy(position)
    filled.unlisted = (0,) * position.players
    for name, value in seen.items():
        if not any(getattr(position, name)) and not (name == "under" and any(position.row)):
            setattr(filled, name, value)
    return filled


def _stretches(position: Tableau, match: Match, engine: Engine, deals: range, reach: int) -> pd.DataFrame:
    watched = replace(match, watcher=VISITS)
    start, logs = watched.make_start(), []
    vars(start).update(reach=reach, wanted_roll=rolls_made(position) % (match.players * match.rules.rolls_per_turn))
    vars(start)["wanted"][: match.players] = position.scores
    job = Job(Games(replace(watched, start=start)), len(deals), STRIDE + deals.start)
    job.on_chunk = lambda _, chunk: logs.append(chunk.log.astype(np.int64))
    engine.run([job])
    return pd.DataFrame(np.concatenate(logs), columns=FIELDS)


def _nearest_stretches(position: Tableau, match: Match, engine: Engine, rollouts: int) -> tuple[pd.DataFrame, int]:
    """Plays ever more games, and asks of each lot only for what comes as near as the nearest so far."""
    wanted = min(_MOST_GAMES, max(_FEWEST_GAMES, rollouts // _ROLLOUTS_A_GAME))
    most_games = _SEARCHED_A_GAME * wanted
    target, searched, reach = match.rules.target, _FIRST_GAMES, 2**40
    found = _stretches(position, match, engine, range(searched), reach)
    while True:
        nearest = found.groupby("deal")["distance"].min().sort_values()
        if len(nearest) >= _FEWEST_GAMES:
            enough = nearest.iloc[wanted - 1] if len(nearest) >= wanted else reach
            reach = int(min(enough, max(NEAR * target, nearest.iloc[_FEWEST_GAMES - 1])))
        found = found[found["distance"] <= reach]
        if searched >= most_games or (reach <= _NEAR_ENOUGH * target and len(nearest) >= wanted):
            kept = found["deal"].isin(np.unique(found["deal"])[:wanted])
            return found[kept].sort_values(["deal", "since"]), searched
        deals, rules = range(searched, min(3 * searched, most_games)), match.rules
        if found["deal"].nunique() >= _FEWEST_GAMES:  # then games need not go on far past the latest such moment
            horizon = 2 * (int(found["since"].max()) + match.players * rules.rolls_per_turn) + _LONG_WAIT
            rules = rules._replace(max_rolls=min(rules.max_rolls, horizon))
        found, searched = (
            pd.concat([found, _stretches(position, replace(match, rules=rules), engine, deals, reach)]),
            deals.stop,
        )
