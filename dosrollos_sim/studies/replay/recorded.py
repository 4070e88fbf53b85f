"""Reviews games that were really played, from their files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import UNKNOWN
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.engine.recordings import Files, read_recordings
from dosrollos_sim.game.deck import unseen_by_bots
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.reading import values
from dosrollos_sim.reading.game_files import game_text, parse_game
from dosrollos_sim.reading.spelling import plain
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.formats import typed
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.runs.study import RowConditions, Study
from dosrollos_sim.studies.conditions import conditions
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.studies.positions.table_talk import say_verdict, the_move, the_step
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.replay.review import LUCK_PARTS, Review
from dosrollos_sim.words import one_game_in, plural, with_verb

_TURNING_POINTS, _LEAST_TURN = 3, 0.05
_GRAPHS = 6  # at most, of the first games


class GameReview(Study, kind="review"):
    players: pd.DataFrame
    luck: pd.DataFrame
    choices: pd.DataFrame
    turning_points: pd.DataFrame
    chances: pd.DataFrame

    def _conditions(self, row: dict[str, Any]) -> RowConditions:
        if "game" not in row:
            return RowConditions("", "", None)
        record = parse_game(typed(self._record.settings.get("games"), dict[str, str])[row["game"]], Path(row["game"]))
        return conditions(record.deck.name, record.rules, len(record.names))


@public(without=("backend", "threads", "scheduler"))
def review(files: Files, *, seed: int = 0, **how: Unpack[Computing]) -> GameReview:
    """Reviews recorded games: the chances, turning points, mistakes, and luck against skill.

    Tables: `players`, over all the games, and `luck`, `choices`, `turning_points` and `chances` for each.

    files: a game's file, a folder of them, or a list of those.
    seed: fixes the rollouts.

    >>> open("game.txt", "w").writelines(["players: Ana, Luis\\n", "up 7, 8, 4\\n", "Luis wins 7\\n"])
    >>> dr.review("game.txt").chances
    """
    games, left_out = read_recordings(files)
    _spell_alike(games.values())
    seed = values.seed_or_fresh(seed)
    settings = {"games": {name: game_text(game.record) for name, game in games.items()}, "seed": seed}
    with Session(GameReview, settings, how) as session:
        seen = {name: Hindsight(game, seed) for name, game in session.engine.counting(games.items(), len(games))}
        session.games = len(games)
        return session.finish(_report(seen, left_out, seed))


class Hindsight:
    """Puts one game's review into tables and words. A `step` counts the wins, steals and explosions."""

    def __init__(self, game: Follower, seed: int = 0) -> None:
        self.record, self._names, self._game = game.record, game.record.names, game
        self._coach = Coach(self.record.deck, self.record.rules, len(self._names), seed)
        self._coach.prepare()
        first, *rest = game.moments
        self.moments = moments = [first, *(one for one in rest if "miss" not in one.step.kind or one is rest[-1])]
        stations = [*((one.after, one.timings) for one in moments[:-1]), (moments[-1].after, game.timings)]
        self._review = Review(self._coach, moments, stations)
        self._is_over = game.due == "over" or game.winner != NOBODY
        last_words = "The round ends." if self._is_over else "No card is won."
        self._words = ["The start.", *(the_step(one, self.record) or last_words for one in moments[1:])]
        choices = self._choices()
        self.tables = {
            "luck": self._luck(choices),
            "choices": choices,
            "turning_points": self._turns(),
            "chances": self._chances(),
        }
        self.finding = [self._outcome(), self._skill(choices[choices["mistake"]])]

    def _chances(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"step": step, "what": self._words[step], "player": name} | estimate.columns("chance")
            for step, estimates in enumerate(self._review.estimates)
            for name, estimate in zip(self._names, estimates, strict=True)
        )

    def _choices(self) -> pd.DataFrame:
        rows = []
        for step, verdict in self._review.verdicts.items():
            game, moves = self.moments[step].before, [the_move(move, self._names) for move in verdict[:2]]
            if len(self._coach.moves(game)) > 1:
                why = say_verdict(self._coach, game, verdict, self._names).why
                rows.append(
                    (step, self._names[game.me], *moves, verdict.best != verdict.picked, *verdict.cost[:3], why)
                )
        columns = ["step", "player", "picked", "best", "mistake", *UNKNOWN.columns("cost"), "why"]
        return pd.DataFrame(rows, columns=columns).astype({"mistake": bool})

    def _turns(self) -> pd.DataFrame:
        chances, rows = self._review.chances, []
        swings = np.abs(np.diff(chances, axis=0))[
            : -1 if self._game.winner != NOBODY else None
        ]  # the last win is no news
        for n in sorted(np.argsort(-swings.max(axis=1))[:_TURNING_POINTS].tolist()):
            if swings[n, seat := swings[n].argmax()] >= _LEAST_TURN:
                rows.append((n + 1, self._words[n + 1], self._names[seat], *chances[n : n + 2, seat]))
        return pd.DataFrame(rows, columns=["step", "what", "player", "before", "after"])

    def _luck(self, choices: pd.DataFrame) -> pd.DataFrame:
        mistakes = [choices["mistake"][choices["player"] == name] for name in self._names]
        about = {"player": self._names, "won": np.arange(len(self._names)) == self._game.winner}
        counts = {"choices": list(map(len, mistakes)), "mistakes": [int(some.sum()) for some in mistakes]}
        return pd.DataFrame(about | counts).join(self._review.luck(self._review.chances[-1]).reset_index(drop=True))

    def _outcome(self) -> str:
        winner, chances = self._game.winner, self._review.chances
        if winner != NOBODY:
            score = f" with {self._game.game.score[winner]}" if self._game.due == "over" else ""
            return f"{self._names[winner]} won{score}, from a chance as low as {chances[:, winner].min():.0%}."
        if self._is_over:
            return "The game ended with no winner."
        leader = with_verb(self._names[chances[-1].argmax()], "has")
        return f"The game is not over. {leader} the best chance, {chances[-1].max():.0%}."

    def _skill(self, mistakes: pd.DataFrame) -> str:
        if mistakes.empty:
            return "Nobody made a clear mistake, so it was all luck."
        worst = mistakes.nlargest(1, "cost").iloc[0]
        cost = one_game_in(worst["cost"])
        return f"{worst['player']} made the worst mistake, to {worst['picked']}. It cost about {cost}."


def _spell_alike(games: Iterable[Follower]) -> None:
    """Gives a person one name in all the games, however it is cased or accented."""
    first: dict[str, str] = {}
    for game in games:
        game.record = replace(game.record, names=tuple(first.setdefault(plain(one), one) for one in game.record.names))


def _report(seen: dict[str, Hindsight], left_out: list[str], seed: int) -> Report:
    first, each = next(iter(seen.values())), {"game": "text"} if len(seen) > 1 else {}
    tables = {
        table: pd.DataFrame(
            [{"game": name} | row for name, one in seen.items() for row in one.tables[table].to_dict("records")],
            columns=["game", *frame.columns],
        )
        for table, frame in first.tables.items()
    }
    by_player = tables["luck"].groupby("player", sort=False)
    players = by_player.agg(games=("game", "size"), wins=("won", "sum"), choices=("choices", "sum"))
    players = players.join(by_player["mistakes"].sum()).join(by_player[list(LUCK_PARTS)].mean()).reset_index()
    sections = [
        Section(
            name=f"chances-{n}",
            title=f"The chances to win in {name}",
            table="chances",
            where={"game": name},
            chart=Chart(
                kind="lines",
                x="step",
                y="chance",
                unit="rate",
                series="player",
                y_label="chance to win, %",
                x_label="step: each win, steal or explosion",
            ),
        )
        for n, name in enumerate(list(seen)[:_GRAPHS], 1)
    ]
    sections += [
        Section(
            name="turning_points",
            title="Turning points",
            units=each | {"step": "count", "what": "text", "player": "text", "before": "rate", "after": "rate"},
            brief=len(seen) == 1,
        ),
        Section(
            name="choices",
            title="Mistakes",
            where={"mistake": True},
            units=each | {"player": "text", "picked": "text", "best": "text", "cost": "pp"},
            note="A move is a mistake only if fresh rollouts show another to be clearly better.",
        ),
        Section(
            name="players",
            title="Luck against skill, in chance to win" + (", for the mean game" if each else ""),
            units={"player": "text", "games": "count", "wins": "count", "mistakes": "count"} | LUCK_PARTS,
            note="Luck is whatever the mistakes do not explain. The result of an unfinished game is its last chance.",
        ),
    ]
    records = [one.record for one in seen.values()]
    decks, rules = list(dict.fromkeys(one.deck for one in records)), {one.rules for one in records}
    return Report(
        title="Review",
        finding=[*(first.finding if len(seen) == 1 else _over_all(players, len(seen))), *left_out],
        about=[
            " ".join(
                dict.fromkeys(
                    ["Chances are by rollouts of expert.", *(unseen_by_bots(one.deck, one.rules) for one in records)]
                )
            ).strip(),
            text.conditions(decks, rules.pop() if len(rules) == 1 else None, seed),
        ],
        tables={"players": players, **tables},
        sections=sections,
        answer_first=True,
    )


def _over_all(players: pd.DataFrame, games: int) -> Sequence[str]:
    most, mistakes = players.nlargest(1, "wins").iloc[0], int(players["mistakes"].sum())
    wins = f"nobody won more than {most['player']}, with {most['wins']}" if most["wins"] else "nobody has won yet"
    lines = [f"In {plural(games, 'game')}, {wins}."]
    lines.append(f"Clear mistakes: {mistakes} in {plural(int(players['choices'].sum()), 'choice')}.")
    if mistakes:
        worst = players.nsmallest(1, "own_choices").iloc[0]
        lines.append(f"They cost {worst['player']} the most, about {one_game_in(-worst['own_choices'])}.")
    return lines
