"""Every bot against every other: as a lone invader, and at mixed tables."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.finding import BotsLike, available_bots
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import Roster, names_of
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.match import against as alone_among
from dosrollos_sim.engine.runner import STRIDE, Job
from dosrollos_sim.engine.seating import LineUp
from dosrollos_sim.errors import InputError
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike, TargetsLike
from dosrollos_sim.reading.values import Count, Sizes
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.session import Computing, Session, takes_turns
from dosrollos_sim.studies import stopping
from dosrollos_sim.studies.conditions import Conditions, StudyOfAGame
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.stopping import Question
from dosrollos_sim.studies.strategy import mixed_tables, race
from dosrollos_sim.studies.strategy.cross import Cross
from dosrollos_sim.words import a_few


class Tournament(StudyOfAGame, kind="tournament"):
    ranking: pd.DataFrame
    invasions: pd.DataFrame
    defences: pd.DataFrame
    win_rates: pd.DataFrame
    pairings: pd.DataFrame
    effects: pd.DataFrame


@public(resumes=Tournament)
def tournament(
    bots: BotsLike | None = None,
    games: Count | None = None,
    *,
    against: BotsLike | None = None,
    steal: BotsLike | None = None,
    explode: BotsLike | None = None,
    players: Sizes = defaults.TOURNAMENT.players,
    deck: DeckLike = None,
    rules: RulesLike = None,
    targets: TargetsLike = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Tournament:
    """Ranks bots at each table size. Tables: `ranking`, `invasions`, `defences`, `win_rates`.

    bots: by default, all that there are.
    games: for each invasion. The mixed tables of one size share as many for each bot. By default, each match plays
        until its result is clear, and 300,000 games at most.
    against: a field. Each bot then plays alone among it until it is clearly behind, and there are no invasions.
    steal: some bots' ways to steal. In place of `bots`, each is paired with each way to explode, and plays alone
        among the field. The tables are then `pairings` and `effects`.
    explode: some bots' ways to explode. Of these three, any that is left out is greedy.
    players: one table size or several.

    >>> dr.tournament("greedy,leader-hunter,random", games=3000).ranking
    """
    count, sizes = (
        values.game_count(defaults.TOURNAMENT.most if games is None else games),
        values.player_counts(players),
    )
    game = Conditions.read(deck, rules, seed, cancel_luck, targets, sizes)
    roster, given = Roster(), None if games is None else count
    field = None if against is None else roster.gather(against)
    if steal is not None or explode is not None:
        if bots is not None:
            raise InputError("steal and explode name the bots of a cross; leave out bots.")
        pairs = Cross(steal, explode, field or roster.gather("greedy"), roster, sizes, game, count)
        settings = game.settings(**pairs.settings, games=given, players=sizes, targets=game.targets or None)
        with Session(Tournament, settings, how) as crossing:
            crossing.play(pairs.jobs, None if given else stopping.rounds(pairs.questions))
            return crossing.finish(pairs.report())
    entrants = list(dict.fromkeys(roster.gather(list(available_bots()) if bots is None else bots)))
    if len(entrants) < 2:
        raise InputError("a tournament needs at least two different bots.")
    settings = game.settings(bots=entrants, games=given, players=sizes, targets=game.targets or None, against=field)
    session = Session(Tournament, settings, how)
    about = [f"{len(entrants)} bots. A bot's edge is its win rate less the fair rate.", str(game)]
    if field:
        line_ups = ([alone_among(bot, field, size, takes_turns(how)) for bot in entrants] for size in sizes)
        return _against(
            session, [race.Race(list(map(game.match, some)), count) for some in line_ups], names_of(field), about
        )

    firsts = itertools.count(0, STRIDE)

    def job(seated: Sequence[FrozenBot], games: int) -> Job:
        return Job.of(game.match(LineUp(tuple(seated))), games, next(firsts))

    invasions, mixed = {}, {}
    for size in sizes:
        invasions[size] = [job([a] + [b] * (size - 1), count) for a, b in itertools.permutations(entrants, 2)]
        for invasion in () if given else invasions[size]:  # on the same deals, a field's openings are asked for once
            invasion.first = 0
        tables = mixed_tables.tables_for(len(entrants), size, game.seed, game.cancel_luck)
        mixed[size] = [job([entrants[n] for n in table], -(-count * len(entrants) // len(tables))) for table in tables]
    labels, all_invasions = [bot.label for bot in entrants], [job for size in sizes for job in invasions[size]]
    questions = [Question([one], partial(_is_clear, one, len(all_invasions))) for one in all_invasions]
    questions += [Question(mixed[size], partial(mixed_tables.is_settled, labels, mixed[size])) for size in sizes]
    with session:
        jobs = [job for size in sizes for job in invasions[size] + mixed[size]]
        session.play(jobs, None if given else stopping.rounds(questions))
        ranking = pd.concat([mixed_tables.ranking(labels, mixed[size]) for size in sizes], ignore_index=True)
        invaded = _invasions(all_invasions)
        tables_played = _win_rates([(job.match, Rates(job.tally, job.match.line_up)) for job in jobs])
        frames = {"ranking": ranking, "invasions": invaded, "defences": _defences(invaded), "win_rates": tables_played}
        return session.finish(_report(frames, about))


def _is_clear(invasion: Job, comparisons: int) -> bool:
    return stopping.is_clear(Rates(invasion.tally, invasion.match.line_up, comparisons).edge(0))


def _against(session: Session[Tournament], races: list[race.Race], field: str, about: list[str]) -> Tournament:
    with session:
        session.play([job for one in races for job in one.jobs], (jobs for one in races for jobs in one.rounds()))
        ranking = pd.concat([one.ranking() for one in races], ignore_index=True)
        played = [(match, one.rates(bot)) for one in races for bot, match in enumerate(one.matches)]
        tables = {"ranking": ranking, "win_rates": _win_rates(played)}
        finding = list(race.finding(ranking, field))
        return session.finish(
            Report(title="Tournament", finding=finding, about=about, tables=tables, sections=[race.SECTION])
        )


def _win_rates(played: list[tuple[Match, Rates]]) -> pd.DataFrame:
    """Returns a row for each bot at each table. A win rate is that of one of the bot's seats."""
    return pd.DataFrame(
        {"players": match.players, "table": table, "bot": label, "seats": match.line_up.share(bot)}
        | {"games": rates.tally.games}
        | rates.of(bot).columns("win_rate")
        for table, (match, rates) in enumerate(played, 1)
        for bot, label in enumerate(match.labels)
    )


def _invasions(jobs: list[Job]) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for job in jobs:
        rates, (invader, field) = Rates(job.tally, job.match.line_up, len(jobs)), job.match.bots
        row = {"players": job.match.players, "invader": invader.label, "field": field.label, "games": job.tally.games}
        rows.append(row | {"win_rate": rates.of(0).value} | rates.edge(0).columns("edge"))
    return pd.DataFrame(rows)


def _defences(invasions: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (
            size,
            bot,
            ", ".join(cells["invader"][cells["edge_low"] > 0]),
            not (cells["edge_low"] > 0).any(),
            cells["edge_high"].max(),
        )
        for (size, bot), cells in invasions.groupby(["players", "field"], sort=False)
    ]
    frame = pd.DataFrame(rows, columns=["players", "bot", "invaded_by", "holds", "invaders_gain_at_most"])
    return frame.sort_values(["players", "invaders_gain_at_most"], ignore_index=True)


def _report(tables: dict[str, pd.DataFrame], about: list[str]) -> Report:
    ranking, defences, finding = tables["ranking"], tables["defences"], []
    for size, rows in ranking.groupby("players"):
        best = list(rows["bot"][rows["rank"] == 1])
        safe = list(defences["bot"][(defences["players"] == size) & defences["holds"]])
        top = f"{best[0]} is best" if len(best) == 1 else f"{a_few(best)} share first place, too close to call"
        whom = "any of them" if len(safe) > 1 and set(safe) == set(best) else a_few(safe or [""], "or")
        holds = f"no bot was shown to invade {whom}" if safe else "every bot can be invaded"
        finding.append(f"At {size} seats, {top}; {holds}.")
    axis = text.EDGE_AXIS
    sections = [
        Section(
            name="ranking",
            title="Ranking at mixed tables",
            units={"players": "count", "rank": "count", "bot": "text", "edge": "pp"},
            note="A rank is one plus the number of bots that are significantly better. Intervals and ranks are "
            "corrected (Bonferroni) for all the comparisons at one table size.",
            chart=Chart(
                kind="intervals",
                x="bot",
                y="edge",
                unit="pp",
                y_label=axis,
                panel="players",
            ),
        ),
        Section(
            name="invasions",
            title=f"A lone invader's {axis}",
            units={"players": "count", "invader": "text", "field": "text", "win_rate": "rate", "edge": "pp"},
            note="Blue: the invader gains. In brackets: too close to call. The intervals of all cells hold together.",
            chart=Chart(
                kind="heat",
                x="field",
                y="edge",
                unit="pp",
                y_label="the invader",
                x_label="all other seats",
                series="invader",
                panel="players",
            ),
            brief=False,
        ),
        Section(
            name="defences",
            title="Which tables can be invaded",
            units={"players": "count", "bot": "text", "invaders_gain_at_most": "pp", "invaded_by": "text"},
            note="The gain is the highest upper bound of any invader's edge against a table of this bot.",
        ),
    ]
    return Report(title="Tournament", finding=finding, about=about, tables=tables, sections=sections)
