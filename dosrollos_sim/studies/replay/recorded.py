"""Reviews games that were really played, from their files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.engine.recordings import Files, read_recordings
from dosrollos_sim.engine.runner import Compute
from dosrollos_sim.game.deck import unseen_by_bots
from dosrollos_sim.reading import values
from dosrollos_sim.reading.game_files import game_text, parse_game
from dosrollos_sim.reading.spelling import plain
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.formats import typed
from dosrollos_sim.runs.session import Out, Session
from dosrollos_sim.runs.study import RowConditions, Study
from dosrollos_sim.studies.conditions import conditions
from dosrollos_sim.studies.replay.hindsight import COLUMNS, LUCK_PARTS, Hindsight
from dosrollos_sim.words import one_game_in, plural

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


def review(
    files: Files, *, seed: int = 0, out: Out = None, plots: bool = True, progress: bool | None = None
) -> GameReview:
    """Reviews the games in some files or folders: the chances, turning points, mistakes, and luck against skill.

    Tables: `players`, over all the games, and `luck`, `choices`, `turning_points` and `chances` for each.
    """
    games, left_out = read_recordings(files)
    _spell_alike(games.values())
    seed = values.seed_or_fresh(seed)
    settings = {"games": {name: game_text(game.record) for name, game in games.items()}, "seed": seed}
    with Session(GameReview, settings, out, plots, Compute(progress=progress)) as session:
        seen = {}
        with session.engine.progress(len(games)) as bar:
            for name, game in games.items():
                seen[name] = Hindsight(game, seed)
                if bar is not None:
                    bar.update()
        session.games = len(games)
        return session.finish(_report(seen, left_out, seed))


def _spell_alike(games: Iterable[Follower]) -> None:
    """Gives a person one name in all the games, however it is cased or accented."""
    first: dict[str, str] = {}
    for game in games:
        game.record = replace(game.record, names=tuple(first.setdefault(plain(one), one) for one in game.record.names))


def _report(seen: dict[str, Hindsight], left_out: list[str], seed: int) -> Report:
    tables = {
        table: pd.DataFrame(
            [{"game": name} | row for name, one in seen.items() for row in one.tables[table]],
            columns=["game", *columns],
        )
        for table, columns in COLUMNS.items()
    }
    by_player = tables["luck"].groupby("player", sort=False)
    players = by_player.agg(games=("game", "size"), wins=("won", "sum"), choices=("choices", "sum"))
    players = players.join(by_player["mistakes"].sum()).join(by_player[LUCK_PARTS].mean()).reset_index()
    first, each = next(iter(seen.values())), {"game": "text"} if len(seen) > 1 else {}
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
            table="turning_points",
            units=each | {"step": "count", "what": "text", "player": "text", "before": "rate", "after": "rate"},
            brief=len(seen) == 1,
        ),
        Section(
            name="choices",
            title="Mistakes",
            table="choices",
            where={"mistake": True},
            units=each | {"player": "text", "picked": "text", "best": "text", "cost": "pp"},
            note="A move is a mistake only if fresh rollouts show another to be clearly better.",
        ),
        Section(
            name="players",
            title="Luck against skill, in chance to win" + (", for the mean game" if each else ""),
            table="players",
            units={"player": "text", "games": "count", "wins": "count", "mistakes": "count", "start": "rate"}
            | dict.fromkeys(LUCK_PARTS[1:-1], "pp")
            | {"result": "rate"},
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
