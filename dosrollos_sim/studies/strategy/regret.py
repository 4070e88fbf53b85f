"""One-step regret: the win chance that a bot gives up, one choice at a time."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import Estimate, mean_of_rare
from dosrollos_sim.bots.finding import BotLike, BotsLike
from dosrollos_sim.bots.roster import Roster, names_of
from dosrollos_sim.engine.diagnosis import make_tracer, traced
from dosrollos_sim.engine.match import Match, against, make_match
from dosrollos_sim.engine.positions import after, distinct_moves, move_of
from dosrollos_sim.engine.runner import STRIDE
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.game.position import Move, move_columns
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.studies.conditions import Conditions, StudyOfAGame
from dosrollos_sim.studies.positions.ranking import Alternatives, Round, measure, rank
from dosrollos_sim.studies.public import public

_GAMES_AT_ONCE = 50
LARGE_MISTAKE = 0.1  # of win chance; a small sample may hold none this large


class Regret(StudyOfAGame, kind="regret"):
    mistakes: pd.DataFrame
    decisions: pd.DataFrame


class Decision(NamedTuple):
    """Holds a choice with more than one move, as it came up in a game."""

    number: int  # of the game, from 0
    game: Game
    moves: list[Move]  # the one picked is the first
    alternatives: Alternatives  # with the seats of that game


def decisions(tracer: Tracer, games: range, cancel_luck: bool, firsts: Iterator[int]) -> Iterator[Decision]:
    """Yields the decisions of the match's first bot, from one game of each deal so that the games are independent."""
    match, setup = tracer.match, tracer.setup
    for number in map(match.independent_game, games):
        trace = traced(tracer, number)
        seated = match.seated_as(trace.seats).cancelling_luck(cancel_luck)
        for choice in trace.choices:
            game = choice.before
            moves = {move_of(game, setup, choice.option): choice.option} | distinct_moves(game, setup)
            if trace.seats[game.me] == 0 and len(moves) > 1:
                alternatives = Alternatives(
                    seated, [after(game, setup, option) for option in moves.values()], next(firsts)
                )
                yield Decision(number, game, list(moves), alternatives)


@public()
def regret(
    bot: BotLike,
    opponents: BotsLike = defaults.REGRET.opponents,
    *,
    games: Count = defaults.REGRET.games,
    rollouts: Count = defaults.REGRET.rollouts,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Regret:
    """Estimates the win chance that a bot gives up per game by single choices. Tables: `mistakes`, `decisions`.

    The estimate errs low, and is no distance from perfect play.

    bot: the one to judge, alone among the opponents.
    opponents: the bots that share the other seats.
    games: those whose choices are judged, 30 or more.
    rollouts: for a move. A heat has a third as many, and a close call twice as many.

    >>> dr.regret("leader-hunter", games=30, rollouts=300).mistakes
    """
    roster, game = Roster(), Conditions.read(deck, rules, seed, cancel_luck)
    hero, field = roster.gather([bot])[0], roster.gather(opponents)
    count, depth = values.whole_number(games, "games", 30, 10**6), values.game_count(rollouts, "rollouts")
    match = make_match(against(hero, field, players), game.deck, game.rules, game.seed)
    settings = game.settings(bot=hero, opponents=field, games=count, rollouts=depth, players=match.players)
    with Session(Regret, settings, how) as session:
        table = judged_choices(session, match, count, depth, game.cancel_luck)
        played = f"{len(table):,} choices in {count:,} games against {names_of(field)} at {match.players} seats"
        tables = {"mistakes": _mistakes(table, count), "decisions": table}
        return session.finish(_report(hero.label, tables, [f"{played}; {depth:,} rollouts a move.", str(game)]))


def judged_choices(session: Session, match: Match, games: int, rollouts: int, cancel_luck: bool) -> pd.DataFrame:
    """Returns a row for each choice of the match's first bot."""
    session.engine.prepare([match])
    tracer, rows = make_tracer(match, session.engine.local_backend), list[dict[str, Any]]()
    budget = [Round(-(-rollouts // 3)), Round(2 * rollouts)]
    firsts = itertools.count(STRIDE, 2 * rollouts)  # no two sets of rollouts share a deal, nor any with the games
    starts = range(0, games, _GAMES_AT_ONCE)
    for start in session.engine.counting(starts, len(starts), "lots of games"):
        found = list(decisions(tracer, range(games)[start : start + _GAMES_AT_ONCE], cancel_luck, firsts))
        ranked = rank(session.run, [one.alternatives for one in found], budget)
        # Fresh rollouts value each better move, so that luck in finding it is not counted as regret.
        better = {n: some[0].place for n, some in enumerate(ranked) if any(r.is_worse and not r.place for r in some)}
        pairs = [
            (one := found[n].alternatives)._replace(games=[one.games[place], one.games[0]])
            for n, place in better.items()
        ]
        leads = dict(
            zip(better, (one.gap(0, 1).value for one in measure(session.run, pairs, Round(rollouts))), strict=True)
        )
        rows += [
            _row(one, one.moves[better[n]] if n in better else None, leads.get(n, 0.0)) for n, one in enumerate(found)
        ]
    columns = ["game", "roll", "picked", "better", "mistake", "regret"]
    return pd.DataFrame(rows, columns=[*columns, *move_columns(None, "picked_"), *move_columns(None, "better_")])


def _row(decision: Decision, better: Move | None, regret: float) -> dict[str, Any]:
    picked = decision.moves[0]
    row = {"game": decision.number + 1, "roll": decision.game.rolls, "picked": str(picked), "better": str(better or "")}
    row |= {"mistake": _kind(decision, better) if better else "", "regret": regret}
    return row | move_columns(picked, "picked_") | move_columns(better, "better_")


def _kind(decision: Decision, better: Move) -> str:
    game, picked = decision.game, decision.moves[0]
    ahead = game.score[better.victim - 1] - game.score[picked.victim - 1]
    if not better.card or not picked.card:
        if ahead > 0:
            return "exploded a lower score than it should have"
        return (
            "exploded the higher score, not the greater threat" if ahead else "exploded the wrong one of equal scores"
        )
    if picked.card.points < decision.alternatives.match.rules.target - game.score[game.me] <= better.card.points:
        return "missed a steal that wins the game"
    if game.explosions_left and better.victim != picked.victim:
        return "robbed the wrong player before an explosion"
    if better.card.points > picked.card.points:
        return "passed up a bigger card"
    if ahead > 0:
        return "should have robbed a player further ahead"
    if better.card.points < picked.card.points:
        return "should have taken a smaller card, which draws fewer thieves"
    if better.victim != picked.victim:
        return "took an equal card from the wrong player"
    return "took the wrong one of a player's equal cards"


def regret_per_game(rows: pd.DataFrame, games: int) -> Estimate:
    sums = rows.groupby("game")["regret"].sum().to_numpy(float)
    return mean_of_rare(np.pad(sums, (0, games - len(sums))), LARGE_MISTAKE)


def _mistakes(decisions: pd.DataFrame, games: int) -> pd.DataFrame:
    wrong = decisions[decisions["mistake"] != ""]
    kinds = sorted(wrong.groupby("mistake"), key=lambda item: -item[1]["regret"].sum())
    return pd.DataFrame(
        {"mistake": kind, "times": len(rows), **regret_per_game(rows, games).columns("regret")}
        for kind, rows in [("all", wrong), *kinds]
    )


def _report(name: str, tables: dict[str, pd.DataFrame], about: list[str]) -> Report:
    mistakes = tables["mistakes"]
    if len(mistakes) > 1:
        total, worst = text.percentage_points(text.estimate_in(mistakes.iloc[0], "regret")), mistakes.iloc[1]
        finding = [f"By single choices, {name} gives up a win chance of {total} per game."]
        if worst["regret_low"] > 0:
            finding.append(f"In these games, its costliest kind of mistake: {worst['mistake']}.")
    elif tables["decisions"].empty:
        finding = [f"{name} never had a choice of more than one move."]
    else:
        finding = [f"These rollouts found no better move than any that {name} made."]
    finding.append(
        "This errs low, as a gain too small for the rollouts to find is missed; it is no distance from perfect play."
    )
    section = Section(
        name="mistakes",
        title=f"What {name} gives up, per game",
        units={"mistake": "text", "times": "count", "regret": "pp"},
        note="One set of rollouts picks the better move and another values it, so noise is not counted as regret.",
        chart=Chart(
            kind="intervals",
            x="mistake",
            y="regret",
            unit="pp",
            y_label="win chance given up per game, pp",
        ),
    )
    return Report(title=f"The regret of {name}", finding=finding, about=about, tables=tables, sections=[section])
