"""One-step regret: the win chance that a bot gives up, one choice at a time."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.analysis.intervals import Estimate, mean_of
from dosrollos_sim.analysis.rollouts import Chances
from dosrollos_sim.bots.finding import BotLike, BotsLike, gather
from dosrollos_sim.engine.match import Match, against, make_match
from dosrollos_sim.engine.positions import Move, after, distinct_moves, move_of
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.game.deck_files import DeckLike, read_deck
from dosrollos_sim.game.rules import RulesLike, make_rules
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Chart, Report, Section
from dosrollos_sim.studies.advice import rollout_job
from dosrollos_sim.studies.inspection import traced
from dosrollos_sim.studies.replay import make_tracer
from dosrollos_sim.studies.session import STRIDE, Delivery, Session
from dosrollos_sim.studies.study import Study

_FINALISTS = 3
_GAMES_AT_ONCE = 50


@dataclass
class Decision:
    """A choice with more than one move, as it came up in a game."""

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


def decisions(tracer: Tracer, games: range, backend: str) -> Iterator[Decision]:
    """Those of the match's first bot, from one game of each deal so that the games are independent."""
    match = tracer.match
    for n in games:
        number = match.independent_game(n)
        trace = traced(tracer, number, backend)
        seated = replace(match, seats=tuple(trace.seats), seating="fixed")
        for choice in trace.choices:
            moves = distinct_moves(choice.game, match.deck, choice.ratings)
            if choice.bot == 0 and len(moves) > 1:
                yield Decision(number, seated, choice.game, move_of(choice.game, match.deck, choice.picked), moves)


def regret(
    bot: BotLike,
    opponents: BotsLike = "greedy",
    *,
    games: float | str = 1000,
    rollouts: float | str = 10_000,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    **delivery: Unpack[Delivery],
) -> Study:
    """Estimates the win chance that the bot gives up per game by single choices. Tables: `mistakes`, `decisions`.

    Each of its choices in `games` games is played on with `rollouts` rollouts to pick a better move,
    and with as many fresh ones to value it. The estimate errs low, and is no distance from perfect play.
    """
    hero, field = gather([bot])[0], gather(opponents)
    count, depth = options.whole_number(games, "games", 30, 10**6), options.game_count(rollouts, "rollouts")
    match = make_match(against(hero, field, players), read_deck(deck), make_rules(rules), options.seed_or_fresh(seed))
    settings = {"bot": hero, "opponents": field, "games": count, "rollouts": depth, "players": match.players}
    with Session(
        "regret", settings | {"deck": match.deck, "rules": match.rules, "seed": match.seed}, **delivery
    ) as session:
        backend = "python" if session.engine.backend == "python" else "cpu"
        tracer = make_tracer(match, backend)
        rows: list[tuple[Any, ...]] = []
        firsts = itertools.count(STRIDE, depth)  # no two sets of rollouts share a deal, nor any with the games
        session.engine.prepare([match])
        with session.engine.progress(count) as bar:
            for start in range(0, count, _GAMES_AT_ONCE):
                some = range(start, min(count, start + _GAMES_AT_ONCE))
                rows += _judge(session, list(decisions(tracer, some, backend)), depth, firsts)
                if bar is not None:
                    bar.update(len(some))
        table = pd.DataFrame(rows, columns=["game", "roll", "picked", "better", "mistake", "regret"])
        others = text.in_words(list(dict.fromkeys(one.label for one in field)))
        about = [
            f"{len(table):,} choices in {count:,} games against {others} at "
            f"{match.players} seats; {depth:,} rollouts a move."
        ]
        report = _report(hero.label, table, count, [*about, text.conditions([match.deck], match.rules, match.seed)])
        return session.finish(Study(report, session.record()))


def _judge(session: Session, found: list[Decision], depth: int, firsts: Iterator[int]) -> Iterator[tuple[Any, ...]]:
    def play(pairs: list[tuple[Decision, list[Move]]], count: int) -> list[Chances]:
        jobs = [decision.rollouts(moves, count, next(firsts)) for decision, moves in pairs]
        session.run(jobs)
        return [Chances(job.counts) for job in jobs]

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
            yield one.number + 1, one.game.rolls, str(one.picked), "", "", 0.0
    for (one, (better, picked)), chances in zip(challenged, play(challenged, depth), strict=True):
        yield one.number + 1, one.game.rolls, str(picked), str(better), _kind(one, better), chances.gap(0, 1).value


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


def _per_game(rows: pd.DataFrame, games: int) -> Estimate:
    sums = rows.groupby("game")["regret"].sum().to_numpy(float)
    return mean_of(np.pad(sums, (0, games - len(sums))))


def _report(name: str, table: pd.DataFrame, games: int, about: list[str]) -> Report:
    wrong = table[table["mistake"] != ""]
    kinds = sorted(wrong.groupby("mistake"), key=lambda item: -item[1]["regret"].sum())
    mistakes = pd.DataFrame(
        {"mistake": kind, "times": len(rows), **_per_game(rows, games).columns("regret")}
        for kind, rows in [("all", wrong), *kinds]
    )
    if len(wrong):
        finding = [
            f"By single choices, {name} gives up a win chance of {text.points(_per_game(wrong, games))} per game."
        ]
        finding.append(f"Its costliest kind of mistake: {kinds[0][0]!s}.")
    elif table.empty:
        finding = [f"{name} never had a choice of more than one move."]
    else:
        finding = [f"These rollouts found no better move than any that {name} made."]
    finding.append(
        "This errs low, as a gain too small for the rollouts to find is missed; it is no distance from perfect play."
    )
    section = Section(
        "mistakes",
        f"What {name} gives up, per game",
        "mistakes",
        {"mistake": "text", "times": "count", "regret": "points"},
        "One set of rollouts picks the better move and another values it, so noise is not counted as regret.",
        Chart("intervals", "mistake", "regret", "points", "win chance given up per game, in points", reference=0),
    )
    tables = {"mistakes": mistakes, "decisions": table.sort_values(["game", "roll"], ignore_index=True)}
    return Report(f"The regret of {name}", finding, about, tables, [section])
