"""The door to the studies that rank bots. Each format has a file of its own."""

from typing import Unpack

import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.bots.finding import BotsLike, available_bots
from dosrollos_sim.bots.roster import Roster
from dosrollos_sim.errors import InputError
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike, TargetsLike
from dosrollos_sim.reading.values import Count, Sizes
from dosrollos_sim.runs.session import Computing, Session, takes_turns
from dosrollos_sim.studies.conditions import Conditions, StudyOfAGame
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.strategy.cross import Cross
from dosrollos_sim.studies.strategy.formats import Format
from dosrollos_sim.studies.strategy.population import Population
from dosrollos_sim.studies.strategy.race import Race
from dosrollos_sim.studies.strategy.round_robin import RoundRobin


class Tournament(StudyOfAGame, kind="tournament"):
    ranking: pd.DataFrame
    invasions: pd.DataFrame
    defences: pd.DataFrame
    win_rates: pd.DataFrame
    pairings: pd.DataFrame
    effects: pd.DataFrame
    payoffs: pd.DataFrame
    population: pd.DataFrame
    equilibria: pd.DataFrame


@public(resumes=Tournament)
def tournament(
    bots: BotsLike | None = None,
    games: Count | None = None,
    *,
    against: BotsLike | None = None,
    steal: BotsLike | None = None,
    explode: BotsLike | None = None,
    population: bool = False,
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
    population: whether to play every way to fill a table, and ask who would survive in a population of the bots. The
        tables are then `population`, `equilibria` and `payoffs`.
    players: one table size or several.

    >>> dr.tournament("greedy,leader-hunter,random", games=3000).ranking
    """
    count, sizes = None if games is None else values.game_count(games), values.player_counts(players)
    game, roster = Conditions.read(deck, rules, seed, cancel_luck, targets, sizes, takes_a_book=True), Roster()
    field = None if against is None else roster.gather(against)
    settings = game.settings(games=count, players=sizes, targets=game.targets or None)
    played: Format
    if population := values.switch(population, "population"):
        if field or steal is not None or explode is not None:
            raise InputError("a population is made of bots alone; leave out against, steal and explode.")
        settings["population"] = True
    if steal is not None or explode is not None:
        if bots is not None:
            raise InputError("steal and explode name the bots of a cross; leave out bots.")
        played = cross = Cross(steal, explode, field or roster.gather("greedy"), roster, sizes, game, count)
        settings |= cross.settings
    else:
        entrants = list(dict.fromkeys(roster.gather(list(available_bots()) if bots is None else bots)))
        if len(entrants) < 2:
            raise InputError("a tournament needs at least two different bots.")
        settings |= {"bots": entrants, "against": field}
        if population:
            played = Population(entrants, sizes, game, count)
        elif field:
            played = Race(
                entrants, field, sizes, game, count or game.plain_worth(defaults.TOURNAMENT.most), takes_turns(how)
            )
        else:
            played = RoundRobin(entrants, sizes, game, count)
    with Session(Tournament, settings, how) as session:
        session.play(played.jobs, played.rounds())
        return session.finish(played.report())
