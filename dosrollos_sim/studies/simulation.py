"""The main job: one match."""

import logging
from typing import Unpack

from dosrollos_sim import options
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.finding import BotsLike, bot_list, gather
from dosrollos_sim.engine.match import fill_table, make_match
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck_files import DeckLike, read_deck
from dosrollos_sim.game.rules import RulesLike, make_rules
from dosrollos_sim.studies.result import FILES, Result
from dosrollos_sim.studies.session import Delivery, Session

log = logging.getLogger("dosrollos_sim")


def simulate(
    bots: BotsLike = "greedy,leader-hunter",
    games: float | str | None = None,
    *,
    players: int | None = None,
    seating: str = "balanced",
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    precision: float | None = None,
    **delivery: Unpack[Delivery],
) -> Result:
    """Plays a match and returns its win rates. Nothing is written unless `out` names a folder.

    `games` defaults to a million. With `precision`, play stops once every bot's 95% interval is within
    that many percentage points, and `games` is only a cap. Ctrl-C returns the finished part, marked
    `partial`. Also takes `out`, `plots`, `backend`, `threads`, `scheduler` and `progress`.
    """
    if precision is not None and not 0 < (precision := options.real_number(precision, "precision")) < 100:
        raise InputError(f"precision is in percentage points, and must be above 0 and below 100, not {precision:g}.")
    count = options.game_count((options.MAX_GAMES if precision else 10**6) if games is None else games)
    loaded = bot_list(bots)
    named = gather(loaded)
    match = make_match(
        fill_table(named, players), read_deck(deck), make_rules(rules), options.seed_or_fresh(seed), seating
    )
    job = Job.of(match, count)
    if precision:
        job.enough = lambda tally: Rates(tally, match.seats).within(precision / 100)
    settings = {"bots": named, "games": count, "precision": precision, "players": match.players, "seating": seating}
    settings |= {"deck": match.deck, "rules": match.rules, "seed": match.seed}
    aliases = {str(bot): one.label for bot, one in zip(loaded, named, strict=True) if bot.name != one.name}
    with Session("simulate", settings, **delivery) as session:
        session.check_free(FILES)
        try:
            session.play([job])
        except KeyboardInterrupt:
            if not job.done:
                raise
            log.warning("Stopped after %s games; the result is partial.", f"{job.tally.games:,}")
        extras = {"partial": not job.finished, "aliases": list(aliases.items()), "tallies": [job.tally.to_json()]}
        return session.finish(Result(session.record() | extras, match.snapshot()))
