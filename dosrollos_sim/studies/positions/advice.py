"""The best move in a position, by playing on from each."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from dosrollos_sim.analysis import luck
from dosrollos_sim.analysis.intervals import UNKNOWN, Estimate, share
from dosrollos_sim.analysis.moves import move_columns
from dosrollos_sim.analysis.rollouts import Chances
from dosrollos_sim.bots.finding import BotsLike, gather, shipped_bot
from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.positions import game_of, is_over
from dosrollos_sim.engine.runner import STRIDE, Compute, Job, Scheduler, tallies
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.work import MOST_WITH_LUCK
from dosrollos_sim.game.position import Move, check_choice_is_due, check_reachable
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.watchers.sequels import SEQUELS, watching
from dosrollos_sim.learning.judging import NetworkJudge
from dosrollos_sim.reading import values
from dosrollos_sim.reading.position_files import Position, PositionLike, read_position
from dosrollos_sim.reading.values import Count
from dosrollos_sim.runs.session import Out, Session
from dosrollos_sim.studies.conditions import StudyOfAPosition
from dosrollos_sim.studies.positions.advice_report import advice_report
from dosrollos_sim.studies.positions.ways import FEWEST_ROLLOUTS, Way, affordable, rollout_job, ways_to_act, worth_of

HEAT = 100_000  # rollouts for each way to act,
FINAL = 1_000_000  # and for each that is close to the best,
_HEAT_IN_ALL, _FINAL_IN_ALL = 5_000_000, 8_000_000  # unless there are so many choices that they would pass these
_SEQUELS = 200_000  # rollouts that count what follows a move; no luck is taken off those counts
_COMPANIES = ("greedy", "leader-hunter")  # other ways in which the rivals may play
_TRIED_IN_COMPANY = _ALWAYS_RATED = 12  # of the best ways


class Advice(StudyOfAPosition, kind="advise"):
    choices: pd.DataFrame
    reasons: pd.DataFrame
    company: pd.DataFrame


class _Ranked(NamedTuple):
    way: Way
    chance: Estimate
    gap: Estimate  # to the best
    rollouts: int


def advise(
    position: PositionLike,
    *,
    bots: BotsLike = "expert",
    rollouts: Count | None = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    out: Out = None,
    plots: bool = True,
    backend: BackendName = "cpu",
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool | None = None,
) -> Advice:
    """Ranks every distinct way to make the steals and explosions that are due, up to 4,000, and says why.

    `bots` fill the seats in order and play each game on. `rollouts` are for each choice. By default, all
    get a first heat, and those that it leaves close to the best get ten times as many more.
    Tables: `choices`, `reasons`, and `company`, which has the best among rivals who play otherwise.
    """
    position = read_position(position)
    check_choice_is_due(position)
    check_reachable(position)
    named = gather(bots)
    match = make_match(
        fill_table(named, position.players), position.deck, position.rules, values.seed_or_fresh(seed), "fixed"
    )
    ways = ways_to_act(match, game_of(position, match.make_setup()))
    match = match.cancelling_luck(values.switch(cancel_luck, "cancel_luck") and len(ways) <= MOST_WITH_LUCK)
    count = None if rollouts is None else values.game_count(rollouts, "rollouts")
    settings = {"position": position.to_toml(), "bots": named, "rollouts": count, "seed": match.seed}
    settings |= {"cancel_luck": match.cancels_luck}
    with Session(Advice, settings, out, plots, Compute(backend, threads, scheduler, progress)) as session:
        watched = replace(match, watcher=SEQUELS)
        companies = _companies(match, position.roller - 1)
        session.engine.prepare([match, watched, *companies.values()])
        effort = 1.0 if count else affordable(HEAT, replace(match, start=ways[0].game)) / HEAT
        ranked = _rank(session, match, ways, position.roller - 1, count, effort)
        ranks_by_worth: dict[object, list[int]] = {}
        for rank, one in enumerate(ranked, 1):
            ranks_by_worth.setdefault(worth_of(one.way.game, match), []).append(rank)
        # Of ways that differ only in which equal card they take, the best stands for all.
        leaders = {ranks[0]: ranked[ranks[0] - 1].way.game for ranks in ranks_by_worth.values()}
        starts = [watching(game, match.make_setup()) for game in list(leaders.values())[:2]]
        sequels = min(count or _SEQUELS, math.ceil(effort * _SEQUELS))
        jobs = [Job.of(replace(watched, start=start), sequels, 2 * STRIDE) for start in starts]
        session.engine.run(jobs)
        session.games += sum(job.done for job in jobs)
        in_company = min(count or HEAT, _as_precise_as(effort * HEAT, match))
        tables = {
            "choices": _choices(position, ranked).assign(
                champion_chance=_by_champion(match, ranked, position.roller - 1)
            ),
            "reasons": _reasons(position, leaders, tallies(jobs)),
            "company": _in_company(session, companies if len(leaders) > 1 else {}, leaders, in_company),
        }
        wins = is_over(leaders[1], match.make_setup()) and ranked[0].chance.value == 1
        return session.finish(advice_report(position, match, tables, next(iter(ranks_by_worth.values())), wins))


def _as_precise_as(plain: float, match: Match) -> int:
    """Returns the rollouts that tell as much as this many plain ones."""
    return max(FEWEST_ROLLOUTS, int(plain // luck.WORTH if match.cancels_luck else plain))


def _companies(match: Match, seat: int) -> dict[str, Match]:
    """Returns the match with each other kind of rival. The roller plays on as before."""
    own, found = match.bots[match.seats[seat]], {}
    for name in _COMPANIES:
        rival = shipped_bot(name)
        if any(match.bots[bot].identity != rival.identity for n, bot in enumerate(match.seats) if n != seat):
            seated = [own if n == seat else rival for n in range(match.players)]
            found[name] = make_match(seated, match.deck, match.rules, match.seed, "fixed", match.watcher)
    return found


def _in_company(session: Session, companies: dict[str, Match], leaders: dict[int, Game], rollouts: int) -> pd.DataFrame:
    """Finds the best way among each kind of rival, and its lead there over the way that was ranked first."""
    ranks, rows = list(leaders)[:_TRIED_IN_COMPANY], []
    games = [leaders[rank] for rank in ranks]
    jobs = {name: rollout_job(match, games, games[0].me, rollouts, 3 * STRIDE) for name, match in companies.items()}
    session.run(list(jobs.values()))
    for name, job in jobs.items():
        chances = Chances(job)
        best = chances.best_first()[0]
        lead = chances.gap(best, 0, len(jobs) * (len(ranks) - 1)) if best else Estimate(0, 0, 0, 0)
        rows.append({"rivals": name, "rank": ranks[best], **lead.columns("lead")})
    return pd.DataFrame(rows, columns=["rivals", "rank", *UNKNOWN.columns("lead")])


def _rank(
    session: Session, match: Match, ways: list[Way], seat: int, rollouts: int | None, effort: float
) -> list[_Ranked]:
    def play(some: list[Way], count: int, first: int) -> Chances:
        job = rollout_job(match, (way.game for way in some), seat, count, first)
        session.run([job])
        return Chances(job)

    def ranked(some: list[Way], chances: Chances, best: int, rounds: int) -> list[_Ranked]:
        # The best is picked from the same rollouts, so any pair might have come up.
        pairs = rounds * len(some) * (len(some) - 1) // 2
        gaps = [Estimate(0, 0, 0, 0) if n == best else chances.gap(n, best, pairs) for n in range(len(some))]
        return [_Ranked(some[n], chances.of(n), gaps[n], chances.rollouts) for n in chances.best_first()]

    heat = play(ways, rollouts or _as_precise_as(effort * min(HEAT, _HEAT_IN_ALL // len(ways)), match), 0)
    first_round = ranked(ways, heat, heat.best_first()[0], 1 if rollouts else 2)
    close = [one.way for one in first_round if not one.gap.sign]
    if rollouts or len({worth_of(way.game, match) for way in close}) == 1:
        return first_round
    more = _as_precise_as(effort * min(FINAL, _FINAL_IN_ALL // len(close)), match)
    final = play(close, max(heat.rollouts, more), STRIDE)  # on fresh dice
    finalists = ranked(close, final, final.best_first()[0], 2)
    best = next(n for n, way in enumerate(ways) if way is finalists[0].way)
    return finalists + [one for one in ranked(ways, heat, best, 2) if not any(one.way is way for way in close)]


def _by_champion(match: Match, ranked: list[_Ranked], seat: int) -> list[float]:
    """Returns the network's word on the best ways. It has no noise, so it can part those that rollouts cannot."""
    judge = NetworkJudge(replace(match, bots=()))  # or a solved bot among them would be the judge
    return [
        judge.chances(one.way.game)[seat] if n < _ALWAYS_RATED or one.gap.high >= 0 else math.nan
        for n, one in enumerate(ranked)
    ]


def _choices(position: Position, ranked: list[_Ranked]) -> pd.DataFrame:
    def spell(moves: tuple[Move, ...], one: Callable[[Move], str] = str) -> str:
        return ", then ".join(map(one, moves)) or "nothing: there is no victim"

    rows = []
    for rank, (way, chance, gap, rollouts) in enumerate(ranked, 1):
        row = {"rank": rank, "choice": spell(way.moves), **chance.columns("win_chance"), **gap.columns("gap")}
        row["verdict"] = "best" if rank == 1 else "worse" if gap.high < 0 else "too close to call"
        row["words"] = spell(way.moves, lambda move: move.in_words(position.deck, position.names))
        row |= {"equivalents": "; ".join(dict.fromkeys(map(spell, way.equivalents))), "rollouts": rollouts}
        for n in range(position.steals + position.explosions):
            row |= move_columns(way.moves[n] if n < len(way.moves) else None, f"move_{n + 1}_")
        rows.append(row)
    return pd.DataFrame(rows)


def _reasons(position: Position, leaders: dict[int, Game], sequels: list[Tally]) -> pd.DataFrame:
    rows = []
    for (rank, game), tally in zip(leaders.items(), sequels, strict=False):
        row: dict[str, Any] = {"rank": rank} | {f"score_{n + 1}": game.score[n] for n in range(position.players)}
        for name in SEQUELS.sizes:
            row |= share(tally.total(name), tally.games).columns(name)
        for seat in range(position.players):
            row |= share(tally["seat_wins"][seat], tally.games).columns(f"wins_{seat + 1}")
        rows.append(row)
    return pd.DataFrame(rows)
