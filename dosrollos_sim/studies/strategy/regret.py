"""One-step regret: the win chance that a bot gives up, one choice at a time."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import Estimate, mean_of_rare
from dosrollos_sim.analysis.moves import move_columns
from dosrollos_sim.analysis.rollouts import Chances
from dosrollos_sim.bots.finding import BotLike, BotsLike, gather
from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.diagnosis import make_tracer, traced
from dosrollos_sim.engine.match import Match, against, make_match
from dosrollos_sim.engine.positions import after, distinct_moves, move_of
from dosrollos_sim.engine.runner import STRIDE, Compute, Job, Scheduler
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.game.position import Move
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, read_game_of
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.session import Out, Session
from dosrollos_sim.studies.conditions import StudyOfAGame
from dosrollos_sim.studies.positions.ways import rollout_job
from dosrollos_sim.words import in_words

_FINALISTS = 3
_GAMES_AT_ONCE = 50
LARGE_MISTAKE = 0.1  # of win chance; a small sample may hold none this large


class Regret(StudyOfAGame, kind="regret"):
    mistakes: pd.DataFrame
    decisions: pd.DataFrame


@dataclass
class Decision:
    """Holds a choice with more than one move, as it came up in a game."""

    number: int  # of the game, from 0
    match: Match  # with the seats of that game
    game: Game
    picked: Move
    options: dict[Move, int]

    def rollouts(self, moves: list[Move], count: int, first: int) -> Job:
        setup = self.match.make_setup()
        return rollout_job(
            self.match, (after(self.game, setup, self.options[m]) for m in moves), self.game.me, count, first
        )


def decisions(tracer: Tracer, games: range) -> Iterator[Decision]:
    """Yields the decisions of the match's first bot, from one game of each deal so that the games are independent."""
    match = tracer.match
    for n in games:
        number = match.independent_game(n)
        trace = traced(tracer, number)
        seated = match.seated_as(trace.seats)
        for choice in trace.choices:
            moves = distinct_moves(choice.game, match.deck, choice.ratings)
            if choice.bot == 0 and len(moves) > 1:
                yield Decision(number, seated, choice.game, move_of(choice.game, match.deck, choice.picked), moves)


def regret(
    bot: BotLike,
    opponents: BotsLike = "greedy",
    *,
    games: Count = 1000,
    rollouts: Count = 3000,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    out: Out = None,
    plots: bool = True,
    backend: BackendName = "cpu",
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool | None = None,
) -> Regret:
    """Estimates the win chance that the bot gives up per game by single choices. Tables: `mistakes`, `decisions`.

    Each of its choices in `games` games is played on with `rollouts` rollouts to pick a better move,
    and with as many fresh ones to value it. The estimate errs low, and is no distance from perfect play.
    """
    hero, field = gather([bot])[0], gather(opponents)
    count, depth = values.whole_number(games, "games", 30, 10**6), values.game_count(rollouts, "rollouts")
    match = make_match(against(hero, field, players), *read_game_of(deck, rules), values.seed_or_fresh(seed))
    cancel_luck = values.switch(cancel_luck, "cancel_luck")
    settings = {"bot": hero, "opponents": field, "games": count, "rollouts": depth, "players": match.players}
    with Session(
        Regret,
        settings | {"deck": match.deck, "rules": match.rules, "seed": match.seed, "cancel_luck": cancel_luck},
        out,
        plots,
        Compute(backend, threads, scheduler, progress),
    ) as session:
        table = judged_choices(session, match, count, depth, cancel_luck)
        others = in_words(list(dict.fromkeys(one.label for one in field)))
        about = [
            f"{len(table):,} choices in {count:,} games against {others} at "
            f"{match.players} seats; {depth:,} rollouts a move."
        ]
        tables = {
            "mistakes": _mistakes(table, count),
            "decisions": table.sort_values(["game", "roll"], ignore_index=True),
        }
        return session.finish(
            _report(hero.label, tables, [*about, text.conditions([match.deck], match.rules, match.seed)])
        )


def judged_choices(session: Session, match: Match, games: int, rollouts: int, cancel_luck: bool) -> pd.DataFrame:
    """Returns a row for each choice of the match's first bot."""
    session.engine.prepare([match])
    tracer = make_tracer(match, "python" if session.engine.backend == "python" else "cpu")
    rows: list[dict[str, Any]] = []
    firsts = itertools.count(STRIDE, rollouts)  # no two sets of rollouts share a deal, nor any with the games
    with session.engine.progress(games) as bar:
        for start in range(0, games, _GAMES_AT_ONCE):
            some = range(start, min(games, start + _GAMES_AT_ONCE))
            found = [replace(one, match=one.match.cancelling_luck(cancel_luck)) for one in decisions(tracer, some)]
            rows += _judge(session, found, rollouts, firsts)
            if bar is not None:
                bar.update(len(some))
    columns = ["game", "roll", "picked", "better", "mistake", "regret"]
    return pd.DataFrame(rows, columns=[*columns, *move_columns(None, "picked_"), *move_columns(None, "better_")])


def _judge(session: Session, found: list[Decision], depth: int, firsts: Iterator[int]) -> Iterator[dict[str, Any]]:
    def play(pairs: list[tuple[Decision, list[Move]]], count: int) -> list[Chances]:
        jobs = [decision.rollouts(moves, count, next(firsts)) for decision, moves in pairs]
        session.run(jobs)
        return [Chances(job) for job in jobs]

    # A short heat thins out the other moves; the final, with the bot's own first, picks one.
    entries = [(one, [move for move in one.options if move != one.picked]) for one in found]
    crowded = [entry for entry in entries if len(entry[1]) > _FINALISTS]
    for (_, moves), chances in zip(crowded, play(crowded, -(-depth // 6)), strict=True):
        moves[:] = [moves[index] for index in chances.best_first()[:_FINALISTS]]
    finals = [(one, [one.picked, *moves]) for one, moves in entries]
    challenged = []
    for (one, moves), chances in zip(finals, play(finals, depth), strict=True):
        best = chances.best_first()[0]
        lead = chances.gap(best, 0)
        if best and lead.value > lead.error:  # on less evidence, a change of move tends to lose
            challenged.append((one, [moves[best], one.picked]))
        else:
            yield _row(one, None, 0.0)
    for (one, (better, _)), chances in zip(challenged, play(challenged, depth), strict=True):
        yield _row(one, better, chances.gap(0, 1).value)


def _row(decision: Decision, better: Move | None, regret: float) -> dict[str, Any]:
    row = {
        "game": decision.number + 1,
        "roll": decision.game.rolls,
        "picked": str(decision.picked),
        "better": str(better or ""),
    }
    row |= {"mistake": _kind(decision, better) if better else "", "regret": regret}
    return row | move_columns(decision.picked, "picked_") | move_columns(better, "better_")


def _kind(decision: Decision, better: Move) -> str:
    game, picked = decision.game, decision.picked
    ahead = game.score[better.victim - 1] - game.score[picked.victim - 1]
    if not better.card or not picked.card:
        if ahead > 0:
            return "exploded a lower score than it should have"
        return (
            "exploded the higher score, not the greater threat" if ahead else "exploded the wrong one of equal scores"
        )
    if picked.card.points < decision.match.rules.target - game.score[game.me] <= better.card.points:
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
        table="mistakes",
        units={"mistake": "text", "times": "count", "regret": "pp"},
        note="One set of rollouts picks the better move and another values it, so noise is not counted as regret.",
        chart=Chart(
            kind="intervals",
            x="mistake",
            y="regret",
            unit="pp",
            y_label="win chance given up per game, pp",
            reference=0,
        ),
    )
    return Report(title=f"The regret of {name}", finding=finding, about=about, tables=tables, sections=[section])
