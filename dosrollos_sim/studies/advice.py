"""The best move in a position, by playing on from each."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import Any, Unpack

import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.analysis.intervals import Estimate
from dosrollos_sim.analysis.rollouts import Chances
from dosrollos_sim.bots.finding import BotsLike, gather
from dosrollos_sim.bots.table import CARDS_HELD
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.positions import Move, after, distinct_moves, game_of
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.engine.work import Rollouts
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.position import Position, check_reachable
from dosrollos_sim.game.position_files import read_position
from dosrollos_sim.kernel.choices import NO_OPTION, legal_options
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Chart, Report, Section
from dosrollos_sim.studies.session import Delivery, Session
from dosrollos_sim.studies.study import Study

_ROLLOUTS, _ROLLOUTS_IN_ALL = 500_000, 20_000_000
_MAX_CHOICES = 4000


def rollout_job(match: Match, starts: Iterable[Game], seat: int, rollouts: int, first: int = 0) -> Job:
    return Job(Rollouts(tuple(replace(match, start=start) for start in starts), seat), rollouts, first)


def advise(
    position: Position | str | PathLike,
    *,
    bots: BotsLike = "expert",
    rollouts: float | str | None = None,
    seed: int | None = None,
    **delivery: Unpack[Delivery],
) -> Study:
    """Ranks every distinct way to make the steals and explosions that are due. The table is `choices`.

    `bots` fill the seats in order and play each game on. `rollouts` are for each choice; the default is
    half a million, or fewer where there are over 40 choices.
    """
    position = read_position(position)
    check_reachable(position)
    named = gather(bots)
    seated = fill_table(named, position.players)
    match = make_match(seated, position.deck, position.rules, options.seed_or_fresh(seed), "fixed")
    outcomes = _outcomes(match, game_of(position, match.make_setup()))
    count = options.game_count(
        min(_ROLLOUTS, _ROLLOUTS_IN_ALL // len(outcomes)) if rollouts is None else rollouts, "rollouts"
    )
    settings = {"position": position.to_toml(), "bots": named, "rollouts": count, "seed": match.seed}
    with Session("advise", settings, **delivery) as session:
        job = rollout_job(match, outcomes.values(), position.roller - 1, count)
        session.run([job])
        players = ", ".join(bot.label for bot in (match.bots if len(match.bots) == 1 else seated))
        about = [
            *(line.strip() for line in str(position).splitlines()),
            f"{text.plural(count, 'rollout')} for each choice, on the same dice, played by {players}.",
            text.conditions([match.deck], match.rules, match.seed),
        ]
        names = [", then ".join(map(str, moves)) or "nothing: there is no victim" for moves in outcomes]
        return session.finish(Study(_report(names, Chances(job.counts), position.roller, about), session.record()))


def _outcomes(match: Match, game: Game) -> dict[tuple[Move, ...], Game]:
    """Each distinct way through all the actions that are due. No card turns up between them, so they are one choice."""
    setup = match.make_setup()
    outcomes: dict[tuple[Move, ...], Game] = {(): game}
    for _ in range(game.steals_left + game.explosions_left):
        distinct: dict[Any, tuple[tuple[Move, ...], Game]] = {}
        for moves, before in outcomes.items():
            legal = distinct_moves(before, match.deck, legal_options(before, setup))
            steps = [((*moves, move), option) for move, option in legal.items()] or [(moves, NO_OPTION)]
            for path, option in steps:
                now = after(before, setup, option)
                held = tuple(CARDS_HELD(now, setup, seat) for seat in range(match.players))
                distinct.setdefault((held, *now.last_robbed_by, *now.last_exploded_by), (path, now))
            if len(distinct) > _MAX_CHOICES:
                raise InputError(
                    f"this position has over {_MAX_CHOICES:,} choices; make one steal yourself and ask again."
                )
        outcomes = dict(distinct.values())
    return outcomes


def _report(names: list[str], chances: Chances, seat: int, about: list[str]) -> Report:
    order = chances.best_first()
    # The best is picked from the same rollouts, so any pair might have come up.
    pairs = len(order) * (len(order) - 1) // 2
    rows = []
    for rank, index in enumerate(order, 1):
        gap = chances.gap(index, order[0], pairs) if rank > 1 else Estimate(0, 0, 0, 0)
        verdict = "best" if rank == 1 else "worse" if gap.sign else "too close to call"
        rows.append(
            {
                "rank": rank,
                "choice": names[index],
                **chances.of(index).columns("win_chance"),
                **gap.columns("gap"),
                "verdict": verdict,
            }
        )
    choices = pd.DataFrame(rows)
    best, chance = names[order[0]], text.number(chances.of(order[0]).value, "rate")
    close = list(choices["choice"][choices["verdict"] == "too close to call"])
    if len(order) == 1:
        finding = f"The only choice is: {best}. Seat {seat} then wins {chance} of games."
    elif close:
        most = 100 * choices["gap_high"][1:].max()
        others = close[0] if len(close) == 1 else f"{len(close)} others"
        finding = (
            f"Too close to call between {best} (wins {chance}) and {others}; "
            f"taking the first gives up at most {most:.2f} points."
        )
    else:
        finding = (
            f"Best: {best}. It wins {chance} of games, ahead of the next choice by "
            f"{text.points(chances.gap(order[0], order[1], pairs))}."
        )
    units = {"rank": "count", "choice": "text", "win_chance": "rate", "gap": "points", "verdict": "text"}
    chart = Chart(
        "intervals",
        "choice",
        "gap",
        "points",
        "win chance less that of the best choice, in points",
        reference=0,
        top=20,
    )
    note = "The gap is to the best choice, on the same dice. The intervals of all gaps hold together."
    section = Section("choices", "The choices, best first", "choices", units, note, chart)
    return Report(f"Advice for seat {seat}", [finding], about, {"choices": choices}, [section])
