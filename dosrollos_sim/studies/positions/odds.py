"""Everyone's chance to win from a position."""

import copy
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import share, share_in_clusters
from dosrollos_sim.bots.finding import BotsLike, gather
from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.positions import game_of
from dosrollos_sim.engine.runner import STRIDE, Compute, Job, Scheduler, tallies
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.effects import can_be_kept
from dosrollos_sim.game.position import Tableau, cards_out, check_reachable, seat_name
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.reading import values
from dosrollos_sim.reading.position_files import Position, PositionLike, read_position
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.session import Out, Session
from dosrollos_sim.studies.conditions import StudyOfAPosition
from dosrollos_sim.words import in_words

_HOLDINGS = 400  # tried where only the scores are given
_ATTEMPTS = 3000


class Odds(StudyOfAPosition, kind="odds"):
    chances: pd.DataFrame


def odds(
    position: PositionLike,
    *,
    bots: BotsLike = "master",
    rollouts: Count = 200_000,
    seed: int | None = None,
    out: Out = None,
    plots: bool = True,
    backend: BackendName = "cpu",
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool | None = None,
) -> Odds:
    """Returns each seat's chance to win, with or without an action due. The table is `chances`.

    `bots` fill the seats in order and play each game on. Where the position gives only scores, as
    `Position(scores=[60, 45, 30])` does, the chances are averaged over cards that add up to them.
    """
    position = read_position(position)
    check_reachable(position)
    named, count = gather(bots), values.game_count(rollouts, "rollouts")
    match = make_match(
        fill_table(named, position.players), position.deck, position.rules, values.seed_or_fresh(seed), "fixed"
    )
    random = np.random.default_rng(match.seed)
    dealt = (
        [_with_cards(position, random) for _ in range(max(30, min(_HOLDINGS, count)))]
        if any(position.unlisted)
        else [position]
    )
    setup, each = match.make_setup(), -(-count // len(dealt))
    jobs = [Job.of(replace(match, start=game_of(one, setup)), each, n * STRIDE) for n, one in enumerate(dealt)]
    settings = {"position": position.to_toml(), "bots": named, "rollouts": count, "seed": match.seed}
    with Session(Odds, settings, out, plots, Compute(backend, threads, scheduler, progress)) as session:
        session.run(jobs)
        return session.finish(_report(position, match, _chances(position, tallies(jobs)), len(dealt)))


def _with_cards(position: Position, random: np.random.Generator) -> Tableau:
    """Deals each seat cards at random until they reach its score, and keeps the first deal that does so exactly."""
    free = [
        card for card in (Counter(position.deck.cards) - Counter(cards_out(position))).elements() if can_be_kept(card)
    ]
    for _ in range(20):
        held: dict[int, tuple[Card, ...]] = dict.fromkeys(range(position.players), ())
        left = np.arange(len(free))
        for seat in random.permutation(position.players).tolist():
            cards = _adding_up(position.unlisted[seat], np.array([free[n].points for n in left], int), random)
            if cards is None:
                break
            held[seat], left = tuple(free[n] for n in left[cards]), np.delete(left, cards)
        else:
            filled = copy.copy(position)
            filled.held, filled.unlisted = tuple(held.values()), (0,) * position.players
            return filled
    raise InputError(
        f"no cards of {position.deck.name} were found that give {seat_name(position, seat + 1)} its "
        f"{position.scores[seat]} points beside the others'; check the scores, or list the cards in held."
    )


def _adding_up(score: int, points: np.ndarray, random: np.random.Generator) -> np.ndarray | None:
    if not score:
        return np.zeros(0, int)
    for tries in (30, _ATTEMPTS):
        orders = random.permuted(np.tile(np.arange(len(points)), (tries, 1)), axis=1)
        for attempt, last in np.argwhere(points[orders].cumsum(axis=1) == score)[:1]:
            return orders[attempt, : last + 1]
    return None


def _chances(position: Position, played: list[Tally]) -> pd.DataFrame:
    games, rows = np.array([tally.games for tally in played]), []
    for seat in [*range(position.players), NOBODY]:
        wins = np.array([tally["seat_wins"][seat] for tally in played])
        chance = share_in_clusters(wins, games) if len(played) > 1 else share(wins[0], games[0])
        if seat != NOBODY:
            rows.append(
                {
                    "seat": seat + 1,
                    "player": seat_name(position, seat + 1),
                    "score": position.scores[seat],
                    **chance.columns("win_chance"),
                }
            )
        elif wins.any():
            rows.append({"seat": None, "player": "nobody", "score": None, **chance.columns("win_chance")})
    return pd.DataFrame(rows)


def _report(position: Position, match: Match, chances: pd.DataFrame, holdings: int) -> Report:
    ranked = [
        f"{row['player']} {text.with_interval(text.estimate_in(row, 'win_chance'), 'rate')}"
        for _, row in chances.sort_values("win_chance", ascending=False).iterrows()
    ]
    finding = [f"Chances to win: {in_words(ranked)}."]
    if holdings > 1:
        finding.append(
            f"Only the scores were given, so these are averaged over {holdings} sets of cards that add up to them."
        )
    sections = [
        Section(
            name="chances",
            title="Chance to win",
            table="chances",
            units={"player": "text", "score": "count", "win_chance": "rate"},
            chart=Chart(kind="intervals", x="player", y="win_chance", unit="rate", y_label="chance to win, in %"),
        ),
        Section(name="position", title="The position", lines=str(position).splitlines()),
    ]
    about = [
        f"Played on by {in_words(match.labels)}.",
        text.conditions([match.deck], match.rules, match.seed),
    ]
    return Report(
        title="Odds", finding=finding, about=about, tables={"chances": chances}, sections=sections, answer_first=True
    )
