"""What would a bot do here, and where do two bots disagree?"""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.analysis.intervals import Estimate, bounded_mean
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.finding import BotLike, gather
from dosrollos_sim.engine.backends import DealFailed
from dosrollos_sim.engine.diagnosis import explain_failed_deal
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.positions import Move, distinct_moves, game_of, move_of, position_of
from dosrollos_sim.engine.trace import Trace, Tracer
from dosrollos_sim.errors import BotError, InputError
from dosrollos_sim.game.deck_files import DeckLike, read_deck
from dosrollos_sim.game.position import Position
from dosrollos_sim.game.position_files import parse_position, read_position
from dosrollos_sim.game.rules import RulesLike, make_rules
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Report, Section
from dosrollos_sim.studies.replay import make_tracer
from dosrollos_sim.studies.session import Out, Session
from dosrollos_sim.studies.study import Study


def ask(bot: BotLike, position: Position | str | PathLike, *, backend: str = "cpu") -> pd.DataFrame:
    """The bot's rating of each legal move, best first, and the `chance` that it picks each."""
    position = read_position(position)
    match = make_match(gather([bot]) * position.players, position.deck, position.rules, 0, "fixed")
    tracer = make_tracer(match, backend)
    game = game_of(position, tracer.setup)
    with _failing_at(tracer, game):
        ratings = tracer.ratings(0, game)
    best = [move_of(game, match.deck, option) for option in _best(ratings)]
    rows = [
        (str(move), move.victim, move.card and str(move.card), ratings[option], best.count(move) / len(best))
        for move, option in distinct_moves(game, match.deck, ratings).items()
    ]
    frame = pd.DataFrame(rows, columns=["move", "victim", "card", "rating", "chance"])
    return frame.sort_values("rating", ascending=False, kind="stable", ignore_index=True)


def _best(ratings: dict[int, float]) -> list[int]:
    top = max(ratings.values(), default=0)
    return [option for option, rating in ratings.items() if rating == top]


@contextmanager
def _failing_at(tracer: Tracer, game: Game) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        position = position_of(game, tracer.setup, tracer.match.deck, tracer.match.rules)
        raise BotError(fault.message(advice=str(position))) from fault.__cause__


def traced(tracer: Tracer, number: int, backend: str) -> Trace:
    try:
        return tracer.play(number)
    except Fault as fault:
        deal, n = divmod(number, tracer.match.games_per_deal)
        raise explain_failed_deal(tracer.match, DealFailed(deal, fault, n), backend) from None  # type: ignore[misc]


class Comparison(Study):
    """Also has the examples as `positions`."""

    @property
    def positions(self) -> list[Position]:
        return [parse_position(toml) for toml in self.examples["position"]]

    def _other_files(self, pictures: dict[str, bytes]) -> dict[str, str]:
        examples = {f"example-{n}.toml": toml for n, toml in enumerate(self.examples["position"], 1)}
        return super()._other_files(pictures) | examples


def compare(
    first: BotLike,
    second: BotLike,
    *,
    games: float | str = 1000,
    examples: int = 3,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    backend: str = "cpu",
    out: Out = None,
    progress: bool | None = None,
) -> Comparison:
    """Puts every choice of some games between two bots to both, and counts where their best moves differ."""
    named = gather([first, second])
    if named[0] is named[1]:
        raise InputError(f"both are {named[0].label}, in code and parameters, so they never disagree; name two bots.")
    count, wanted = options.whole_number(games, "games", 1, 10**7), options.whole_number(examples, "examples", 0, 100)
    match = make_match(fill_table(named, players), read_deck(deck), make_rules(rules), options.seed_or_fresh(seed))
    settings = {"bots": named, "games": count, "players": match.players, "deck": match.deck, "rules": match.rules}
    with Session("compare", settings | {"seed": match.seed}, out=out, backend=backend, progress=progress) as session:
        tracer = make_tracer(match, backend)
        # By game and kind of action: real choices, those with different best moves, those with none in common.
        counts = np.zeros((count, 2, 3), np.int32)
        found: list[tuple[Any, ...]] = []
        with session.engine.progress(count) as bar:
            for n in range(count):
                number = match.independent_game(n)
                for choice in traced(tracer, number, backend).choices:
                    if len(distinct_moves(choice.game, match.deck, choice.ratings)) > 1:
                        a, b = (_best_moves(tracer, bot, choice.game) for bot in (0, 1))
                        counts[n, int(not choice.game.steals_left)] += (1, a != b, not a & b)
                        if a != b and sum(example[0] == bool(a & b) for example in found) < wanted:
                            toml = position_of(choice.game, tracer.setup, match.deck, match.rules).to_toml()
                            found.append(
                                (bool(a & b), number + 1, *(" or ".join(sorted(map(str, m))) for m in (a, b)), toml)
                            )
                if bar is not None:
                    bar.update()
        clearest = [(n, *example[1:]) for n, example in enumerate(sorted(found)[:wanted], 1)]
        return session.finish(Comparison(_report(match, counts, clearest), session.record() | {"games": count}))


def _best_moves(tracer: Tracer, bot: int, game: Game) -> set[Move]:
    with _failing_at(tracer, game):
        return {move_of(game, tracer.match.deck, option) for option in _best(tracer.ratings(bot, game))}


def _share(part: np.ndarray, whole: np.ndarray, name: str) -> dict[str, float]:
    """A share of choices. Those of one game are alike, so they count as fewer (Kish's effective size)."""
    if not whole.any():
        return Estimate(*[np.nan] * 4).columns(name)
    n, share = int(whole.sum()), part.sum() / max(1, whole.sum())
    spread = float(((part - share * whole) ** 2).sum())
    size = max(1, min(n, round(share * (1 - share) * n * n / spread) if spread else n))
    return bounded_mean(share * size, share * size, size, (0, 1)).columns(name)


def _example(match: Match, number: int, game: int, first: str, second: str, toml: str) -> Section:
    picks = (f"  {bot.label} would {moves}." for bot, moves in zip(match.bots, (first, second), strict=True))
    lines = [*str(parse_position(toml)).splitlines(), *picks]
    return Section(f"example-{number}", f"Example {number}, from game {game:,}", "examples", lines=lines)


def _report(match: Match, counts: np.ndarray, examples: list[tuple[Any, ...]]) -> Report:
    kinds = {"all": counts.sum(axis=1), "steals": counts[:, 0], "explosions": counts[:, 1]}
    rows = [
        {
            "kind": kind,
            "choices": int(c[:, 0].sum()),
            **_share(c[:, 1], c[:, 0], "differ"),
            **_share(c[:, 2], c[:, 0], "clash"),
        }
        for kind, c in kinds.items()
    ]
    names = text.in_words([bot.label for bot in match.bots])
    differ, clash = (text.number(rows[0][key], "rate") for key in ("differ", "clash"))
    finding = f"{names} differ on {differ} of choices with more than one move, and on {clash} they share no best move."
    if not counts.any():
        finding = "No choice with more than one move came up, so there is nothing to compare; try more games."
    tables = {
        "disagreement": pd.DataFrame(rows).set_index("kind"),
        "examples": pd.DataFrame(examples, columns=["example", "game", "first", "second", "position"]),
    }
    note = "Differ: their sets of best moves are not the same. Clash: the sets have no move in common."
    sections = [
        Section(
            "disagreement",
            "How often",
            "disagreement",
            {"kind": "text", "choices": "count", "differ": "rate", "clash": "rate"},
            note,
        ),
        *(_example(match, *example) for example in examples),
    ]
    about = [
        f"{text.plural(len(counts), 'game')} at {match.players} seats.",
        text.conditions([match.deck], match.rules, match.seed),
    ]
    return Report(f"Where {names} disagree", [finding], about, tables, sections)
