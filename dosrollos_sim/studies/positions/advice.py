"""The best move in a position, by playing on from each."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import UNKNOWN, difference, share
from dosrollos_sim.analysis.rates import WORTH
from dosrollos_sim.bots.finding import BotsLike
from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.engine.match import Match, make_match
from dosrollos_sim.engine.positions import game_of, is_over
from dosrollos_sim.engine.runner import STRIDE, Job, tallies
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.work import MOST_WITH_LUCK
from dosrollos_sim.game.position import Move, check_choice_is_due, move_columns
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.watchers.sequels import SEQUELS, watching
from dosrollos_sim.reading import values
from dosrollos_sim.reading.position_files import Position, PositionLike, read_position
from dosrollos_sim.reading.values import Count
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.studies.conditions import StudyOfAPosition
from dosrollos_sim.studies.positions.advice_report import advice_report
from dosrollos_sim.studies.positions.coach import NetworkJudge
from dosrollos_sim.studies.positions.ranking import (
    FEWEST_ROLLOUTS,
    NO_GAP,
    Alternatives,
    Rated,
    Round,
    measure,
    rank,
    worth_of,
)
from dosrollos_sim.studies.positions.ways import Way, affordable, match_at, ways_to_act
from dosrollos_sim.studies.public import public

_HEAT_IN_ALL, _FINAL_IN_ALL = 5_000_000, 8_000_000  # plain rollouts, however many ways there are
_SEQUELS = 200_000  # rollouts that count what follows a move; no luck is taken off those counts
_COMPANIES = ("greedy", "leader-hunter")  # other ways in which the rivals may play
_TRIED_IN_COMPANY = _ALWAYS_RATED = 12  # of the best ways


class Advice(StudyOfAPosition, kind="advise"):
    choices: pd.DataFrame
    reasons: pd.DataFrame
    company: pd.DataFrame


@public()
def advise(
    position: PositionLike,
    *,
    bots: BotsLike = defaults.ADVISE.bots,
    rollouts: Count | None = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Advice:
    """Ranks every distinct way to make the steals and explosions that are due, up to 4,000, and says why.

    Tables: `choices`, `reasons`, and `company`, which has the best among rivals who play otherwise.

    bots: they fill the seats in order, and play each game on.
    rollouts: for each choice. By default all get a first heat, and those close to the best ten times as many more.

    >>> table = dr.Position(held=[["8 bolt"], [3, 11], [7]], row=[4, 6, 9], steals=1)
    >>> dr.advise(table, rollouts=1000).choices
    """
    position = read_position(position)
    check_choice_is_due(position)
    match, settings = match_at(position, bots, seed)
    ways = ways_to_act(match, game_of(position, match.make_setup()))
    match = match.cancelling_luck(values.switch(cancel_luck, "cancel_luck") and len(ways) <= MOST_WITH_LUCK)
    count = None if rollouts is None else values.game_count(rollouts, "rollouts")
    with Session(Advice, settings | {"rollouts": count, "cancel_luck": match.cancels_luck}, how) as session:
        watched, companies = replace(match, watcher=SEQUELS), _companies(match, position.roller - 1)
        session.engine.prepare([match, watched, *companies.values()])
        effort = 1.0 if count else affordable(_SEQUELS, replace(match, start=ways[0].game)) / _SEQUELS
        budget = [Round(count)] if count else _default_budget(effort / (WORTH if match.cancels_luck else 1))
        (ranked,) = rank(session.run, [Alternatives(match, [way.game for way in ways])], budget)
        ways, ranks_by_worth = [ways[one.place] for one in ranked], dict[object, list[int]]()
        for place, way in enumerate(ways, 1):
            ranks_by_worth.setdefault(worth_of(way.game, match), []).append(place)
        # Of ways that differ only in which equal card they take, the best stands for all.
        leaders = {ranks[0]: ways[ranks[0] - 1].game for ranks in ranks_by_worth.values()}
        starts = [watching(game, match.make_setup()) for game in list(leaders.values())[:2]]
        sequels = min(count or _SEQUELS, math.ceil(effort * _SEQUELS))
        session.run(jobs := [Job.of(replace(watched, start=start), sequels, 3 * STRIDE) for start in starts])
        in_company = Round(min(budget[0].each, defaults.ADVISE.heat))
        tables = {
            "choices": _choices(position, ways, ranked).assign(champion_chance=_by_champion(match, ways, ranked)),
            "reasons": _reasons(position, leaders, tallies(jobs)),
            "company": _in_company(session, companies if len(leaders) > 1 else {}, leaders, in_company),
        }
        wins = is_over(leaders[1], match.make_setup()) and ranked[0].chance.value == 1
        return session.finish(advice_report(position, match, tables, next(iter(ranks_by_worth.values())), wins))


def _default_budget(scale: float) -> list[Round]:
    plain = (defaults.ADVISE.heat, _HEAT_IN_ALL), (defaults.ADVISE.final, _FINAL_IN_ALL)
    return [Round(max(FEWEST_ROLLOUTS, int(scale * each)), int(scale * in_all)) for each, in_all in plain]


def _companies(match: Match, seat: int) -> dict[str, Match]:
    """Returns the match with each other kind of rival. The roller plays on as before."""
    own, found = match.bots[match.seats[seat]], {}
    for name in _COMPANIES:
        rival = shipped_bot(name)
        if any(match.bots[bot].identity != rival.identity for n, bot in enumerate(match.seats) if n != seat):
            seated = [own if n == seat else rival for n in range(match.players)]
            found[name] = make_match(seated, match.deck, match.rules, match.seed, "fixed", match.watcher)
    return found


def _in_company(session: Session, companies: dict[str, Match], leaders: dict[int, Game], budget: Round) -> pd.DataFrame:
    """Finds the best way among each kind of rival, and its lead there over the way that was ranked first."""
    ranks, rows = list(leaders)[:_TRIED_IN_COMPANY], []
    all_alternatives = [Alternatives(match, [leaders[place] for place in ranks]) for match in companies.values()]
    for name, chances in zip(companies, measure(session.run, all_alternatives, budget), strict=True):
        best = chances.best_first()[0]
        lead = chances.gap(best, 0, len(companies) * (len(ranks) - 1))
        rows.append({"rivals": name, "rank": ranks[best], **lead.columns("lead")})
    return pd.DataFrame(rows, columns=["rivals", "rank", *UNKNOWN.columns("lead")])


def _by_champion(match: Match, ways: list[Way], ranked: list[Rated]) -> list[float]:
    """Returns the network's word on the best ways. It has no noise, so it can part those that rollouts cannot."""
    judge = NetworkJudge(match)
    return [
        math.nan if n >= _ALWAYS_RATED and one.is_worse else judge.chances(way.game)[way.game.me].value
        for n, (way, one) in enumerate(zip(ways, ranked, strict=True))
    ]


def _choices(position: Position, ways: list[Way], ranked: list[Rated]) -> pd.DataFrame:
    def spell(moves: tuple[Move, ...], one: Callable[[Move], str] = str) -> str:
        return ", then ".join(map(one, moves)) or "nothing: there is no victim"

    rows = []
    for place, (way, (_, chance, behind, is_worse, rollouts)) in enumerate(zip(ways, ranked, strict=True), 1):
        gap = difference(NO_GAP, behind)
        row = {"rank": place, "choice": spell(way.moves), **chance.columns("win_chance"), **gap.columns("gap")}
        row["verdict"] = "best" if place == 1 else "worse" if is_worse else "too close to call"
        row["words"] = spell(way.moves, lambda move: move.in_words(position.deck, position.names))
        row |= {"equivalents": "; ".join(dict.fromkeys(map(spell, way.equivalents))), "rollouts": rollouts}
        for n in range(position.steals + position.explosions):
            row |= move_columns(way.moves[n] if n < len(way.moves) else None, f"move_{n + 1}_")
        rows.append(row)
    return pd.DataFrame(rows)


def _reasons(position: Position, leaders: dict[int, Game], sequels: list[Tally]) -> pd.DataFrame:
    rows = []
    for (place, game), tally in zip(leaders.items(), sequels, strict=False):
        row: dict[str, Any] = {"rank": place} | {f"score_{n + 1}": game.score[n] for n in range(position.players)}
        for name in SEQUELS.sizes:
            row |= share(tally.total(name), tally.games).columns(name)
        for seat in range(position.players):
            row |= share(tally["seat_wins"][seat], tally.games).columns(f"wins_{seat + 1}")
        rows.append(row)
    return pd.DataFrame(rows)
