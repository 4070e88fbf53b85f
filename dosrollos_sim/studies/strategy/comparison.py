"""Where do two bots disagree, and what does that gain?"""

import itertools
import os
from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import share_in_clusters
from dosrollos_sim.bots.finding import BotLike, BotsLike
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.roster import Roster, names_of
from dosrollos_sim.engine.backends import LOCAL_BACKENDS
from dosrollos_sim.engine.diagnosis import failing_at, make_tracer, traced
from dosrollos_sim.engine.match import Match, fill_table
from dosrollos_sim.engine.match import against as alone_among
from dosrollos_sim.engine.positions import best_options, move_of
from dosrollos_sim.engine.runner import Compute, Job, Scheduler
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.position import Move, move_columns
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.choices import with_bot_in
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.watchers.differences import CLUSTERS, DIFFERENCES
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.position_files import Position, parse_position
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs import settings as stored_settings
from dosrollos_sim.runs.formats import check_versions, typed
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.studies.conditions import Conditions, GameSettings, StudyOfAGame
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.strategy.gains import ChoiceRows, gains_in_words, gains_section, gains_table
from dosrollos_sim.words import in_words

_MOST_DEALS_SEARCHED = 200  # for examples, which are found by playing the games again in Python


class Comparison(StudyOfAGame, kind="compare"):
    """A comparison also has its examples as `positions` and, among a field, each differing choice as `choices()`."""

    gains: pd.DataFrame
    disagreement: pd.DataFrame
    examples: pd.DataFrame

    @property
    def positions(self) -> list[Position]:
        return [parse_position(toml) for toml in self.examples["position"]]

    def choices(
        self,
        games: Count | None = None,
        *,
        threads: int | None = None,
        scheduler: Scheduler = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """Returns a row for each choice at which the picks differ, in the first `games` games or in all."""
        return self._rows(games, Compute(self.backend, threads, scheduler, progress)).frame()

    def save_choices(
        self,
        path: str | os.PathLike,
        games: Count | None = None,
        *,
        threads: int | None = None,
        scheduler: Scheduler = None,
        progress: bool | None = None,
    ) -> None:
        """Streams `choices` to a .csv or .parquet file, in memory that does not grow with the games."""
        self._rows(games, Compute(self.backend, threads, scheduler, progress)).save(path)

    def _rows(self, games: Count | None, compute: Compute) -> ChoiceRows:
        if "gains" not in self.tables:
            raise InputError("a choice's gain is measured among a field; compare again, as with against='greedy'.")
        count = self.games if games is None else min(self.games, values.game_count(games))
        return ChoiceRows(self._match or self._stored_match(), None, compute, count)

    def _stored_match(self) -> Match:
        check_versions(self._record)
        stored, game = self._record.settings, typed(self._record.settings, GameSettings)
        then = [stored["bots"], stored["against"]]
        named, field = map(Roster().gather, stored_settings.decode(then, self.folder, self._record.versions))
        stored_settings.check_same(then, [named, field], "bots")
        conditions = Conditions.read(game.deck.as_deck(), game.rules, self.seed, stored["cancel_luck"])
        return _match_of(named, field, game.players, conditions)

    def _own_files(self) -> dict[str, str | bytes]:
        return {f"example-{n}.toml": toml for n, toml in enumerate(self.examples["position"], 1)}


class _Example(NamedTuple):
    game: int
    moves: list[list[Move]]  # each bot's best
    position: Position


@public()
def compare(
    first: BotLike,
    second: BotLike,
    *,
    against: BotsLike | None = None,
    games: Count | None = None,
    examples: int = defaults.COMPARE.examples,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Comparison:
    """Counts where two bots' best moves differ. Tables: `disagreement`, `examples` and, among a field, `gains`.

    first: a bot.
    second: another.
    against: a field. The first bot then sits alone among it, and its edge over the second is split by situation.
    games: by default a thousand, or a million among a field.
    examples: positions to show.
    backend: "cpu", or "python" to run the bots uncompiled.

    >>> dr.compare("leader-hunter", "greedy", against="greedy", games=2000).gains
    """
    roster = Roster()
    named, field = roster.gather([first, second]), None if against is None else roster.gather(against)
    if named[0] is named[1]:
        raise InputError(f"both are {named[0].label}, so they never disagree; name two bots.")
    values.one_of(how.get("backend", "cpu"), "backend", LOCAL_BACKENDS)
    count = values.game_count((defaults.COMPARE.many if field else defaults.COMPARE.few) if games is None else games)
    game = Conditions.read(deck, rules, seed, values.switch(cancel_luck, "cancel_luck") and bool(field))
    match, wanted = _match_of(named, field, players, game), values.whole_number(examples, "examples", 0, 100)
    settings = game.settings(bots=named, against=field, games=count, players=match.players, examples=wanted)
    with Session(Comparison, settings, how, match=match) as session:
        session.run([job := Job.of(match, count)])
        found = _examples(job.tally, make_tracer(match, session.engine.backend), wanted)
        if not _agreement_in(job.tally)[:, :, 1].any():
            session.alike = [[bot.label for bot in named]]
        return session.finish(_report(match, field, job.tally, found, str(game)))


def _match_of(named: list[FrozenBot], field: list[FrozenBot] | None, players: object, game: Conditions) -> Match:
    """Among a field, the second bot is one of the match's, but has no seat."""
    match = game.match(alone_among(named[0], field, players) if field else fill_table(named, players))
    if field and len(match.bots) == MAX_PLAYERS:
        raise InputError(f"the field may have {MAX_PLAYERS - 2} different bots at most; name fewer.")
    bots = (*match.bots, named[1]) if field else match.bots
    return replace(match, bots=bots, watcher=DIFFERENCES).cancelling_luck(game.cancel_luck)


def _agreement_in(tally: Tally) -> np.ndarray:
    return tally["agreement"].reshape(CLUSTERS, 2, 3)


def _examples(tally: Tally, tracer: Tracer, wanted: int) -> list[_Example]:
    """Looks for choices at which the two share no best move, and then for any at which they differ: one to a deal."""
    found: list[_Example] = []
    for clashing in (True, False):
        deals = np.flatnonzero(_agreement_in(tally)[:, :, 1 + clashing].sum(axis=1)).tolist()
        candidates = (_example_in(tracer, deal, clashing) for deal in deals[:_MOST_DEALS_SEARCHED])
        found += itertools.islice(filter(None, candidates), wanted - len(found))
    return found


def _example_in(tracer: Tracer, deal: int, clashing: bool) -> _Example | None:
    match = tracer.match
    pair = 0, len(match.bots) - 1
    for number in range(deal * match.games_per_deal, (deal + 1) * match.games_per_deal):
        trace = traced(tracer, number)
        for game in (one.before for one in trace.choices if trace.seats[one.step.seat] in pair):
            with failing_at(tracer, game):
                a, b = (
                    {move_of(game, tracer.setup, one) for one in best_options(tracer.ratings(bot, _with(bot, game)))}
                    for bot in pair
                )
            if a != b and a.isdisjoint(b) == clashing:
                position = position_of(_with(0, game), tracer.setup, match.deck, match.rules)
                return _Example(number + 1, [sorted(a, key=str), sorted(b, key=str)], position)
    return None


def _with(bot: int, game: Game) -> Game:
    """Returns the game with this bot in the chooser's seat, which decides who its allies are."""
    game = game.copy()
    game.seating = with_bot_in(game.seating, game.me, bot)
    return game


def _tables(agreement: np.ndarray, examples: list[_Example]) -> dict[str, pd.DataFrame]:
    kinds = {"all": agreement.sum(axis=1), "steals": agreement[:, 0], "explosions": agreement[:, 1]}
    shares = [
        {"kind": kind, "choices": int(clusters[:, 0].sum())}
        | share_in_clusters(clusters[:, 1], clusters[:, 0]).columns("differ")
        | share_in_clusters(clusters[:, 2], clusters[:, 0]).columns("clash")
        for kind, clusters in kinds.items()
    ]
    rows = [
        {"example": n, "game": game, "first": " or ".join(map(str, a)), "second": " or ".join(map(str, b))}
        | {"position": position.to_toml()}
        | move_columns(a[0], "first_")
        | move_columns(b[0], "second_")
        for n, (game, (a, b), position) in enumerate(examples, 1)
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


def _report(match: Match, field: list[FrozenBot] | None, tally: Tally, examples: list[_Example], game: str) -> Report:
    tables, labels = _tables(_agreement_in(tally), examples), (match.labels[0], match.labels[-1])
    names, overall = in_words(labels), tables["disagreement"].iloc[0]
    differ, clash = (text.with_interval(text.estimate_in(overall, key), "rate") for key in ("differ", "clash"))
    finding = [
        f"{names} differ on {differ} of choices with more than one move, and on {clash} they share no best move."
    ]
    if not overall["choices"].item():
        finding = ["No choice with more than one move came up, so there is nothing to compare; try more games."]
    note = "Differ: their sets of best moves are not the same. Clash: the sets have no move in common."
    units = {"kind": "text", "choices": "count", "differ": "rate", "clash": "rate"}
    sections = [Section(name="disagreement", title="How often they differ", units=units, note=note, folded=bool(field))]
    for n, example in enumerate(examples, 1):
        lines = str(example.position).splitlines()
        for label, moves in zip(labels, example.moves, strict=True):
            lines.append(f"  {label} would {' or '.join(move.in_words(match.deck) for move in moves)}.")
        title = f"Example {n}, from game {example.game:,}"
        sections.append(Section(name=f"example-{n}", title=title, lines=lines, folded=bool(field), brief=not field))
    if field:
        tables = {"gains": gains_table(tally, match)} | tables
        finding = gains_in_words(tables["gains"], *labels, f"Alone among {names_of(field)} at {match.players} seats")
        sections.insert(0, gains_section(*labels))
    title, about = f"Where {names} disagree", [f"At {match.players} seats.", game]
    return Report(title=title, finding=finding, about=about, tables=tables, sections=sections, answer_first=bool(field))
