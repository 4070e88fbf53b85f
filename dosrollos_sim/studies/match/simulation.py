"""The main job: one match."""

import json
import logging

from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.finding import BotsLike, bot_list, gather
from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.match import fill_table, make_match
from dosrollos_sim.engine.runner import Compute, Job, Scheduler
from dosrollos_sim.engine.seating import SeatingName
from dosrollos_sim.errors import InputError
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, read_game_of
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.runs.formats import checksum_of
from dosrollos_sim.runs.session import Out, Session, takes_turns
from dosrollos_sim.runs.study import resumes
from dosrollos_sim.studies.match.report import FILES
from dosrollos_sim.studies.match.result import Result

log = logging.getLogger("dosrollos_sim")

DEFAULT_GAMES = 1_000_000
DEFAULT_MARGIN = 0.05  # percentage points


def _percentage_points(value: object, what: str) -> float:
    number = values.real_number(value, what)
    if not 0 < number < 100:
        raise InputError(f"{what} is in percentage points, and must be above 0 and below 100, not {number:g}.")
    return number


@resumes(Result)
def simulate(
    bots: BotsLike = "greedy,leader-hunter",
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
    out: Out = None,
    plots: bool = True,
    backend: BackendName = "cpu",
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool | None = None,
) -> Result:
    """Plays a match and returns its win rates. Nothing is written unless `out` names a folder.

    `games` defaults to a million. It is only a cap if one of these ends the run:
    - `precision`: when every bot's 95% interval is within that many percentage points;
    - `until_decided`: when one of two bots is known to be better, or the two to be within that many
      percentage points of each other. True stands for 0.05.

    `cancel_luck` takes each game's measured luck off the rates. By default it does so only with one of those two.

    Ctrl-C returns the finished part, marked `partial`.
    """
    precision = None if precision is None else _percentage_points(precision, "precision")
    margin = None
    if until_decided is not None and until_decided is not False:
        margin = _percentage_points(
            DEFAULT_MARGIN if until_decided is True else until_decided, "the margin of until_decided"
        )
    if precision and margin:
        raise InputError("precision and until_decided each say when to stop; give one of them.")
    count = values.game_count((values.MAX_GAMES if precision or margin else DEFAULT_GAMES) if games is None else games)
    loaded = bot_list(bots)
    named = gather(loaded)
    line_up = fill_table(named, players, takes_turns(out))
    match = make_match(line_up, *read_game_of(deck, rules), values.seed_or_fresh(seed), seating)
    cancel_luck = bool(precision or margin) if cancel_luck is None else values.switch(cancel_luck, "cancel_luck")
    job = Job.of(match.cancelling_luck(cancel_luck), count)
    if precision:
        job.enough = lambda tally: Rates(tally, match.line_up).within(precision / 100)
    elif margin and len(match.bots) != 2:
        raise InputError(f"until_decided compares two different bots, not {len(match.bots)}; name two.")
    elif margin:
        job.enough = lambda tally: Rates(tally, match.line_up, any_time=True).decided(margin / 100)
    settings = {"bots": named, "games": count, "precision": precision, "players": match.players, "seating": seating}
    settings |= {"deck": match.deck, "rules": match.rules, "seed": match.seed, "until_decided": margin}
    settings |= {"cancel_luck": cancel_luck}
    aliases = {str(bot): one.label for bot, one in zip(loaded, named, strict=True) if bot.name != one.name}
    with Session(
        Result, settings, out, plots, Compute(backend, threads, scheduler, progress), extendable=("games", "precision")
    ) as session:
        session.check_free(FILES)
        try:
            session.play([job])
        except KeyboardInterrupt:
            if not job.done:
                raise
            log.warning("Stopped after %s games; the result is partial.", f"{job.tally.games:,}")
        stored = [job.tally.to_stored()]
        record = session.record(
            partial=not job.finished,
            aliases=list(aliases.items()),
            tallies=stored,
            checksum=checksum_of(json.dumps(stored)),
        )
        return session.save(Result(record, job.match.snapshot()))
