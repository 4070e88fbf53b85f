"""Where do two bots disagree?"""

from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import share_in_clusters
from dosrollos_sim.bots.finding import BotLike, gather
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.engine.diagnosis import failing_at, make_tracer, traced
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.positions import best_options, distinct_moves, move_of
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.position import Move, move_columns
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, read_game_of
from dosrollos_sim.reading.position_files import Position, parse_position
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.studies.conditions import StudyOfAGame
from dosrollos_sim.studies.public import public
from dosrollos_sim.words import in_words


class Comparison(StudyOfAGame, kind="compare"):
    disagreement: pd.DataFrame
    examples: pd.DataFrame

    @property
    def positions(self) -> list[Position]:
        return [parse_position(toml) for toml in self.examples["position"]]

    def _own_files(self) -> dict[str, str | bytes]:
        return {f"example-{n}.toml": toml for n, toml in enumerate(self.examples["position"], 1)}


class _Example(NamedTuple):
    overlap: bool  # whether the two have a best move in common, which makes a poorer example
    game: int
    moves: tuple[list[Move], list[Move]]
    position: Position


@public(without=("plots", "threads", "scheduler"))
def compare(
    first: BotLike,
    second: BotLike,
    *,
    games: Count = defaults.COMPARE.games,
    examples: int = defaults.COMPARE.examples,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    **how: Unpack[Computing],
) -> Comparison:
    """Puts every choice of some games between two bots to both, and counts where their best moves differ.

    first: a bot.
    second: another.
    games: to look through.
    examples: positions to show.

    >>> dr.compare("greedy", "leader-hunter", games=20).disagreement
    """
    named = gather([first, second])
    if named[0] is named[1]:
        raise InputError(f"both are {named[0].label}, in code and parameters, so they never disagree; name two bots.")
    count, wanted = values.whole_number(games, "games", 1, 10**7), values.whole_number(examples, "examples", 0, 100)
    match = make_match(fill_table(named, players), *read_game_of(deck, rules), values.seed_or_fresh(seed))
    settings = {"bots": named, "games": count, "players": match.players, "deck": match.deck, "rules": match.rules}
    with Session(Comparison, settings | {"seed": match.seed}, how) as session:
        session.engine.prepare([match])
        tracer = make_tracer(match, session.engine.backend)
        # By game and kind of action: real choices, those with different best moves, those with none in common.
        counts = np.zeros((count, 2, 3), np.int32)
        found: dict[bool, dict[int, _Example]] = {False: {}, True: {}}  # at most one of each sort from a game
        with session.engine.progress(count) as bar:
            for n in range(count):
                number = match.independent_game(n)
                for choice in traced(tracer, number).choices:
                    if len(distinct_moves(choice.before, tracer.setup)) > 1:
                        a, b = (_best_moves(tracer, bot, choice.before) for bot in (0, 1))
                        counts[n, 0 if choice.before.steals_left else 1] += (1, a != b, not a & b)
                        if a != b and len(alike := found[bool(a & b)]) < wanted and n not in alike:
                            position = position_of(choice.before, tracer.setup, match.deck, match.rules)
                            alike[n] = _Example(
                                bool(a & b), number + 1, (sorted(a, key=str), sorted(b, key=str)), position
                            )
                if bar is not None:
                    bar.update()
        clearest = [*found[False].values(), *found[True].values()][:wanted]
        session.games = count
        return session.finish(_report(match, _tables(counts, clearest), clearest))


def _best_moves(tracer: Tracer, bot: int, game: Game) -> set[Move]:
    with failing_at(tracer, game):
        return {move_of(game, tracer.setup, option) for option in best_options(tracer.ratings(bot, game))}


def _tables(counts: np.ndarray, examples: list[_Example]) -> dict[str, pd.DataFrame]:
    kinds = {"all": counts.sum(axis=1), "steals": counts[:, 0], "explosions": counts[:, 1]}
    shares = [
        {"kind": kind, "choices": int(games[:, 0].sum())}
        | share_in_clusters(games[:, 1], games[:, 0]).columns("differ")
        | share_in_clusters(games[:, 2], games[:, 0]).columns("clash")
        for kind, games in kinds.items()
    ]
    rows = [
        {"example": n, "game": game, "first": " or ".join(map(str, a)), "second": " or ".join(map(str, b))}
        | {"position": position.to_toml()}
        | move_columns(a[0], "first_")
        | move_columns(b[0], "second_")
        for n, (_, game, (a, b), position) in enumerate(examples, 1)
    ]
    columns = [
        "example",
        "game",
        "first",
        "second",
        "position",
        *move_columns(None, "first_"),
        *move_columns(None, "second_"),
    ]
    return {"disagreement": pd.DataFrame(shares).set_index("kind"), "examples": pd.DataFrame(rows, columns=columns)}


def _report(match: Match, tables: dict[str, pd.DataFrame], examples: list[_Example]) -> Report:
    names, overall = in_words(match.labels), tables["disagreement"].iloc[0]
    differ, clash = (text.with_interval(text.estimate_in(overall, key), "rate") for key in ("differ", "clash"))
    finding = f"{names} differ on {differ} of choices with more than one move, and on {clash} they share no best move."
    if not overall["choices"].item():
        finding = "No choice with more than one move came up, so there is nothing to compare; try more games."
    sections = [
        Section(
            name="disagreement",
            title="How often",
            units={"kind": "text", "choices": "count", "differ": "rate", "clash": "rate"},
            note="Differ: their sets of best moves are not the same. Clash: the sets have no move in common.",
        )
    ]
    for n, example in enumerate(examples, 1):
        lines = str(example.position).splitlines()
        for bot, moves in zip(match.bots, example.moves, strict=True):
            lines.append(f"  {bot.label} would {' or '.join(move.in_words(match.deck) for move in moves)}.")
        sections.append(Section(name=f"example-{n}", title=f"Example {n}, from game {example.game:,}", lines=lines))
    about = [f"At {match.players} seats.", text.conditions([match.deck], match.rules, match.seed)]
    return Report(title=f"Where {names} disagree", finding=[finding], about=about, tables=tables, sections=sections)
