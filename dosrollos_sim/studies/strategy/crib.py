"""Measures which rules of thumb pay in one game, for a sheet that a person can follow at the table."""

import math
from collections.abc import Callable, Sequence

import pandas as pd

from dosrollos_sim.analysis.intervals import Resampled
from dosrollos_sim.analysis.rates import first_bots_rate
from dosrollos_sim.bots.bot import Bot, FrozenBot
from dosrollos_sim.bots.finding import gather
from dosrollos_sim.bots.table import Table
from dosrollos_sim.engine.match import against, make_match
from dosrollos_sim.engine.runner import Job, batched, tallies
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.report.layout import Section
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.words import one_game_in

LATE = 0.7  # of the target


def steal(table: Table, victim: int, card: Card) -> float:
    """Follows any set of the rules of thumb. With none, it chooses at random."""
    follows, late = table.params, LATE * table.rules.target
    mine, theirs = table.score[table.me] + card.points, table.score[victim]
    if not follows.biggest:
        return 0.0
    if mine >= table.rules.target:
        return 1e9
    top_card, top_score, top_rival, bolt, explosiva = 0, mine, theirs - card.points, False, False
    for seat in range(table.players):
        top_card, top_score = max(top_card, table.biggest[seat]), max(top_score, table.score[seat])
        if seat != table.me and seat != victim:
            top_rival = max(top_rival, table.score[seat])
    for face_up in table.row:
        bolt, explosiva = bolt or face_up.bolt, explosiva or face_up.explosiva
    worth = 1.0 * card.points
    if follows.bait and bolt and top_score < late and card.points == top_card > table.biggest[table.me]:
        worth *= 0.5
    if follows.duck and explosiva and mine >= top_rival:
        worth *= 0.75
    if follows.close and theirs >= late:
        worth *= 1.5
    return worth + follows.ties * theirs / (1000 * table.rules.target)


def explode(table: Table, victim: int) -> float:
    return 1.0 * table.params.explode * table.score[victim]


GAMES = 250_000  # for each rule, where games are of the usual length
FINE_POINT = 0.001  # a rule that gains less is set apart on the sheet

# In the order in which they are tried. The keys are the bot's parameters.
RULES_OF_THUMB = {
    "biggest": "Steal the card that is worth most.",
    "explode": "Explode the highest score.",
    "ties": "Between cards of equal worth, rob the higher score.",
    "close": "Hit whoever is close: count a card half as much again if its owner has {late} or more.",
    "bait": "Beware of bait: while all scores would stay under {late} and a bolt lies in the row, count the biggest "
    "card that can be stolen as half its points, unless you already hold one as big.",
    "duck": "Do not lead into an explosion: while the explosiva lies in the row, take a quarter off a card that would "
    "leave nobody ahead of you.",
}


def following(rules: Sequence[str]) -> Bot:
    params = {name: int(name in rules) for name in RULES_OF_THUMB}
    return Bot("crib", steal=steal, explode=explode, params=params)


def measure_crib(
    run: Callable[[list[Job]], object],
    deck: Deck,
    rules: Rules,
    players: int,
    games: int = GAMES,
    seed: int = 0,
    cancel_luck: bool = True,
) -> pd.DataFrame:
    """Adds each rule to those that have paid so far, alone among `greedy`, and keeps it if it clearly gains."""
    games, field = Coach(deck, rules, players).affordable(games), gather("greedy")

    def win_rate(followed: Sequence[str]) -> Resampled:
        seated = against(FrozenBot.of(following(followed)), field, players)
        match = make_match(seated, deck, rules, seed).cancelling_luck(cancel_luck)
        run(jobs := batched(match, games))
        return first_bots_rate(tallies(jobs), match.line_up)

    kept, so_far, rows = list[str](), win_rate([]), []
    for name, words in RULES_OF_THUMB.items():
        with_it = win_rate([*kept, name])
        gain = with_it.change_from(so_far, len(RULES_OF_THUMB))
        if gain.sign > 0:
            kept, so_far = [*kept, name], with_it
        rule = words.format(late=math.ceil(LATE * rules.target))
        rows.append({"name": name, "rule": rule, "pays": gain.sign > 0} | gain.columns("gain"))
    return pd.DataFrame(rows)


def worth_in_words(gain: float) -> str:
    return f"It wins about {one_game_in(gain)} more."


NONE_PAYS = "No rule of thumb was shown to pay here."
METHOD = (
    "Each rule was added to those above it that pay, and played alone among players who take the biggest card and "
    "explode the highest score. The first two are measured against choosing at random."
)


def crib_section() -> Section:
    units = {"rule": "text", "gain": "pp"}
    return Section(
        name="crib",
        title="Rules of thumb that pay",
        where={"pays": True},
        units=units,
        note=METHOD,
        brief=False,
    )


def crib_lines(crib: pd.DataFrame) -> list[str]:
    paying = crib[crib["pays"]]
    lines = [f"{rule} {worth_in_words(gain)}" for rule, gain in zip(paying["rule"], paying["gain"], strict=True)]
    return (
        ["Rules of thumb that pay here:", *(f"{n}. {line}" for n, line in enumerate(lines, 1))]
        if lines
        else [NONE_PAYS]
    )
