"""The main job: one match."""

import itertools
import json
from typing import Unpack

from dosrollos_sim import defaults
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.finding import BotsLike, bot_list
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import fill_table
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.engine.seating import SeatingName
from dosrollos_sim.errors import InputError
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.runs import alike
from dosrollos_sim.runs.formats import checksum_of
from dosrollos_sim.runs.session import Computing, Session, Stopped, takes_turns
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.match.report import FILES
from dosrollos_sim.studies.match.result import Result
from dosrollos_sim.studies.public import public


def _percentage_points(value: object, what: str) -> float:
    number = values.real_number(value, what)
    if not 0 < number < 100:
        raise InputError(f"{what} is in percentage points, and must be above 0 and below 100, not {number:g}.")
    return number


@public(resumes=Result)
def simulate(
    bots: BotsLike = defaults.SIMULATE.bots,
    games: Count | None = None,
    *,
    players: int | None = None,
    seating: SeatingName = "balanced",
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    cancel_luck: bool | None = None,
    precision: float | None = None,
    until_decided: float | bool | None = None,
    **how: Unpack[Computing],
) -> Result:
    """Plays a match and returns its win rates. After Ctrl-C, the finished part is the exception's `result`.

    games: by default a million. With `precision` or `until_decided` it is only a cap.
    cancel_luck: whether each game's measured luck is taken off the rates; by default, only with one of those two.
    precision: play until every bot's 95% interval is within so many percentage points.
    until_decided: play until one of two bots is known to be better, or the two to be within so many percentage
        points of each other. True stands for 0.05.

    >>> dr.simulate(["greedy", "leader-hunter"], games=1e4, seed=1).win_rates
    """
    precision = None if precision is None else _percentage_points(precision, "precision")
    margin = None
    if until_decided is not None and until_decided is not False:
        given = defaults.SIMULATE.margin if until_decided is True else until_decided
        margin = _percentage_points(given, "the margin of until_decided")
    if precision and margin:
        raise InputError("precision and until_decided each say when to stop; give one of them.")
    stops_itself = bool(precision or margin)
    count = values.game_count(
        (values.MAX_GAMES if stops_itself else defaults.SIMULATE.games) if games is None else games
    )
    named = gather(loaded := bot_list(bots))
    game = Conditions.read(deck, rules, seed, stops_itself if cancel_luck is None else cancel_luck, takes_a_book=True)
    job = Job.of(match := game.match(fill_table(named, players, takes_turns(how)), seating), count)
    if precision:
        job.enough = lambda tally: Rates(tally, match.line_up).within(precision / 100)
    elif margin and len(match.bots) != 2:
        raise InputError(f"until_decided compares two different bots, not {len(match.bots)}; name two.")
    elif margin:
        job.enough = lambda tally: Rates(tally, match.line_up, any_time=True).decided(margin / 100)
    settings = game.settings(bots=named, games=count, precision=precision, until_decided=margin, players=match.players)
    aliases = {str(bot): one.label for bot, one in zip(loaded, named, strict=True) if bot.name != one.name}
    with Session(Result, settings | {"seating": seating}, how, ("games", "precision"), match) as session:
        session.check_free(FILES)

        def result() -> Result:
            stored = [job.tally.to_stored()]
            record = session.record(
                partial=not job.finished,
                aliases=list(aliases.items()),
                alike=session.alike,
                tallies=stored,
                checksum=checksum_of(json.dumps(stored)),
            )
            return session.save(Result(record))

        try:
            session.play([job])
            if len(match.bots) > 2 or match.games_per_deal == 1:
                session.alike = alike.at_one_table(match, _may_be_twins(job), job.tally.games, session.engine)
        except KeyboardInterrupt:
            raise Stopped(result() if job.done else None) from None
        return result()


def _may_be_twins(job: Job) -> list[tuple[int, int]]:
    """Returns the pairs of bots, one of them the user's own, that the match has not told apart."""
    bots, rates, is_fixed = job.match.bots, Rates(job.tally, job.match.line_up), job.match.games_per_deal == 1
    pairs = itertools.combinations(range(len(bots)), 2)
    own = [(a, b) for a, b in pairs if not (bots[a].version and bots[b].version)]
    return [pair for pair in own if is_fixed or not rates.gap(*pair).sign]
