"""Measures which rules of thumb pay in one game, for a sheet that a person can follow at the table."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from dosrollos_sim.analysis.intervals import Resampled
from dosrollos_sim.bots.bot import Bot
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.bots.table import Table
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.game.cards import SYMBOLS, Card, effects_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import LATE, Rules
from dosrollos_sim.report.layout import Section
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.lone_bots import LoneBot
from dosrollos_sim.studies.positions.coach import Coach
from dosrollos_sim.words import one_game_in


def steal(table: Table, victim: int, card: Card) -> float:
    """Follows any set of the rules of thumb. With none, it chooses at random."""
    follows, late = table.params, LATE * table.rules.target
    mine, theirs = table.score[table.me] + card.points, table.score[victim]
    if follows.win and mine >= table.rules.target:
        return 1e9
    top_card, top_score, top_rival, bolt, explosiva = 0, mine, theirs - card.points, False, False
    for seat in range(table.players):
        top_card, top_score = max(top_card, table.biggest[seat]), max(top_score, table.score[seat])
        if seat != table.me and seat != victim:
            top_rival = max(top_rival, table.score[seat])
    for face_up in table.row:
        does = table.effects(face_up)
        bolt, explosiva = bolt or does.steals > 0, explosiva or does.explosions > 0
    worth = 1.0 * card.points if follows.biggest else 1.0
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


class Tip(NamedTuple):
    """Holds a rule of thumb in a child's words. A symbol's name in brackets stands for its picture."""

    when: str
    do: str
    example: str
    needs_sums: bool = False
    needs: str = "steal"  # the action that some card must give

    def worded(self, deck: Deck, rules: Rules) -> "Tip":
        pictures = {
            action: " or ".join(f"[{name}]" for name in names)
            for action, names in symbols_that_act(deck, rules).items()
        }
        parts = {"target": rules.target, "late": math.ceil(LATE * rules.target), **pictures}
        parts |= {f"a_{action}": f"{'an' if text[1:2] in 'aeiou' else 'a'} {text}" for action, text in pictures.items()}
        gap = min(10, rules.target)
        parts |= {"near": rules.target - gap, "gap": gap}
        parts["then"] = ": it wins if you still lead when the round ends" if rules.equal_turns else " and win"
        return self._replace(**{field: getattr(self, field).format(**parts) for field in ("when", "do", "example")})

    def __str__(self) -> str:
        """With no pictures, a symbol is named only where the sentence needs it."""
        return re.sub(r"(steal|explode) \[\w+\]( or \[\w+\])*|[][]", r"\1", f"{self.when}, {self.do}.")


def symbols_that_act(deck: Deck, rules: Rules) -> dict[str, list[str]]:
    """Returns the names of those on the deck's cards that give a steal, and of those that give an explosion."""
    on_cards = [name for name, cards in deck.symbol_counts.items() if cards]
    usual = {name: effects_of(Card(0, 0, **{name: True}), rules) for name in SYMBOLS}
    effects = usual | dict(deck.own_symbols)
    return {
        "steal": [name for name in on_cards if effects[name].steals],
        "explosion": [name for name in on_cards if effects[name].explosions],
    }


# In the order in which they are tried. The keys are the bot's parameters.
RULES_OF_THUMB = {
    "win": Tip(
        "When a steal {steal} can take you to {target}",
        "take that card{then}",
        "You have {near} points? Take a card worth {gap} or more.",
    ),
    "biggest": Tip("When you steal {steal}", "take the card with the most points", "15 points beat 10 points."),
    "explode": Tip(
        "When you explode {explosion}",
        "pick the player with the most points",
        "Ana has 40 and Luis 25: pick Ana.",
        needs="explosion",
    ),
    "ties": Tip(
        "When two cards are as good",
        "rob the player with more points",
        "Ana has 40 and Luis 25, and each has a card worth 15: take Ana's.",
    ),
    "close": Tip(
        "When a player has {late} or more",
        "count their cards half as much again",
        "Their card worth 10 counts as 15.",
        True,
    ),
    "bait": Tip(
        "When {a_steal} is in the row and all scores stay under {late}",
        "count the biggest card to steal as half, unless you have one as big",
        "A card worth 20 counts as 10, so take one worth 15. The next thief will want the bigger one.",
        True,
    ),
    "duck": Tip(
        "When {a_explosion} is in the row",
        "take a quarter off a card that would leave nobody ahead of you",
        "A card worth 20 that puts you first counts as 15.",
        True,
        needs="explosion",
    ),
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
    """Adds each rule to those that have paid so far, alone among `greedy`, and keeps it if it clearly gains.

    Taking a card that wins is always kept, so that no other rule can advise against it. A rule about an action that
    no card gives is left out.
    """
    games, field = Coach(deck, rules, players).affordable(games), gather("greedy")

    game = Conditions(deck, rules, seed, cancel_luck, {})

    def win_rate(followed: Sequence[str]) -> Resampled:
        alone = LoneBot(FrozenBot.of(following(followed)), field, players, game)
        run(alone.add_games(games))
        return alone.win_rate().resampled

    kept, so_far, rows = list[str](), win_rate([]), []
    for name, tip in RULES_OF_THUMB.items():
        if not symbols_that_act(deck, rules)[tip.needs]:
            continue
        with_it = win_rate([*kept, name])
        gain = with_it.change_from(so_far, len(RULES_OF_THUMB))
        if pays := gain.sign > 0 or name == "win":
            kept, so_far = [*kept, name], with_it
        rows.append({"name": name, "rule": str(tip.worded(deck, rules)), "pays": pays} | gain.columns("gain"))
    return pd.DataFrame(rows, columns=["name", "rule", "pays", "gain", "gain_low", "gain_high"]).astype({"pays": bool})


def worth_in_words(gain: float) -> str:
    return f"It wins about {one_game_in(gain)} more." if gain > 0 else ""


METHOD = (
    "Each rule was added to those above it that pay, and played alone among players who take the biggest card and "
    "explode the highest score. Where no rule applies, it chose at random."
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
    return ["Rules of thumb that pay here:", *(f"{n}. {line}".strip() for n, line in enumerate(lines, 1))]
