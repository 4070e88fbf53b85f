"""What the network is told about one seat, between two rolls. Each input is scaled to about ±1.

Points are counted in targets or in cards of average worth, so that one network can serve every deck.
"""

from typing import NamedTuple

import numpy as np

from dosrollos_sim.bots.table import Table, table_of
from dosrollos_sim.bots.tuples import for_each_seat, with_item
from dosrollos_sim.kernel.state import Game, Setup
from dosrollos_sim.kernel.watchers.watcher import write_at
from dosrollos_sim.learning.network_1.seats import EMPTY, Pile, Seats, biggest, read_seats, second_biggest

LEARNER = 17  # the input that marks the seat of a reply


class Prize(NamedTuple):
    """Holds what one total of the dice wins from the row."""

    chance: float
    points: int
    steals: int


class Scene(NamedTuple):
    """Holds all that no steal or explosion changes."""

    players: int
    target: int
    per_target: float
    per_card: float
    per_turn: int
    next_roller: int
    rolls_used: int  # of the next roller's turn
    prizes: tuple[Prize, ...]  # always four
    match: float  # the chance that the next roll wins a card
    points: float  # that it is expected to win, in cards
    steals: float
    explosions: float
    bolts: float  # in the row
    ojos: float
    row_worth: float
    per_top_card: float
    hand_share: float
    equal_turns: float


class Standings(NamedTuple):
    """Holds the three highest scores and the two seats with the biggest stealable cards."""

    first: int
    second: int
    third: int
    leader: int
    runner_up: int
    total: int
    top_loot: int
    next_loot: int
    top_copies: int  # how many cards are as big as the biggest
    one_roll: list[float]  # by seat: the chance to win on the next roll that it makes, with this row


def scene_of(table: Table) -> Scene:
    per_card = (len(table.deck) - table.totals.stack) / max(1, table.totals.keepable_points)
    nothing = Prize(0.0, 0, 0)
    prizes: tuple[Prize, ...] = (nothing, nothing, nothing, nothing)
    seen, place, ojos, bolts, worth = 0, 0, False, 0, 0
    match = points = steals = explosions = 0.0
    for card in table.row:
        ojos, bolts, worth = ojos or card.ojos, bolts + card.bolt, worth + (0 if card.stack else card.points)
    for card in table.row:
        if not seen >> card.number & 1:
            seen |= 1 << card.number
            chance, won, robs = (6 - abs(7 - card.number)) / 36, 0, 0
            for other in table.row:
                if other.number == card.number or (ojos and card.number == 2):
                    acts = other.number == card.number or table.rules.swept_cards_act
                    won, robs = won + (0 if other.stack else other.points), robs + (acts and other.bolt)
                    explosions += chance * (acts and other.explosiva)
            prizes, place = with_item(prizes, place, Prize(chance, won, robs)), place + 1
            match, points, steals = match + chance, points + chance * won * per_card, steals + chance * robs
    turns, rolls_used = divmod(table.rolls, table.rules.rolls_per_turn)
    return Scene(
        table.players,
        table.rules.target,
        1 / table.rules.target,
        per_card,
        table.rules.rolls_per_turn,
        turns % table.players,
        rolls_used,
        prizes,
        match,
        points,
        steals,
        explosions,
        1.0 * bolts,
        1.0 * ojos,
        worth * per_card,
        1 / max(1, table.deck[-1].points),
        table.totals.hand / len(table.deck),
        1.0 * table.rules.equal_turns,
    )


def standings_of(scene: Scene, seats: Seats, one_roll: list[float]) -> Standings:
    """Fills in `one_roll`."""
    first = second = third = -1
    leader = runner_up = total = top_loot = next_loot = 0
    for n in range(scene.players):
        score, loot = seats[n].score, biggest(seats[n].loot)
        runner_up = leader if score > first else n if score > second else runner_up
        leader = n if score > first else leader
        first, second, third = max(first, score), max(second, min(first, score)), max(third, min(second, score))
        total, top_loot, next_loot = total + score, max(top_loot, loot), max(next_loot, min(top_loot, loot))
    copies = 0
    for n in range(scene.players):
        own = biggest(seats[n].loot)
        copies += (own == top_loot) + (second_biggest(seats[n].loot) == top_loot)
        chance, needed = 0.0, scene.target - seats[n].score
        loot = next_loot if own == top_loot else top_loot  # the biggest card that it could steal
        for prize in scene.prizes:
            chance += prize.chance * (prize.points + prize.steals * loot >= needed)
        one_roll[n] = chance
    return Standings(first, second, max(0, third), leader, runner_up, total, top_loot, next_loot, copies, one_roll)


def _turns_away(scene: Scene, seat: int) -> int:
    turns = seat - scene.next_roller
    return turns + scene.players if turns < 0 else turns


def _wait(scene: Scene, seat: int) -> float:
    """Returns the rounds until its next roll. A turn that is half used counts as if it lay in the past."""
    return (_turns_away(scene, seat) - scene.rolls_used / scene.per_turn) / scene.players


def _nearness(scene: Scene, score: int) -> float:
    return 1 / (1 + max(0, scene.target - score) * scene.per_card)


def _within_one(value: float) -> float:
    return max(-1.0, min(1.0, value))


def inputs(scene: Scene, seats: Seats, pile: Pile, standings: Standings, n: int, learner: bool) -> tuple[float, ...]:
    own, per_card, per_target = seats[n], scene.per_card, scene.per_target
    leads, turns = n == standings.leader, _turns_away(scene, n)
    rival, rival_score = (standings.runner_up, standings.second) if leads else (standings.leader, standings.first)
    second_rival = standings.third if leads or n == standings.runner_up else standings.second
    loot, second_loot = biggest(own.loot), second_biggest(own.loot)
    rivals_loot = standings.next_loot if loot == standings.top_loot else standings.top_loot
    top_cards_held = (loot == standings.top_loot) + (second_loot == standings.top_loot)
    bait = top_cards_held / standings.top_copies * (loot > 0)  # the chance that a greedy thief comes to this seat
    ahead = 1.0 if own.score > rival_score else 0.5 if own.score == rival_score else 0.0
    beaten_to_it = others = 0.0
    for other in range(scene.players):
        beaten_to_it += standings.one_roll[other] * (_turns_away(scene, other) < turns)
        others += standings.one_roll[other] * (other != n)
    per_pile_card, per_rival = 1 / (pile.cards + 1), 1 / (scene.players - 1)
    itself = (
        2 * own.score * per_target - 1,  # how far it has come,
        3 * _nearness(scene, own.score) - 1,  # how near it is to winning,
        min(3.0, 0.2 * (scene.target - own.score) * per_card) - 1,  # the cards that it needs,
        2 * _nearness(scene, own.score + rivals_loot) - 1,  # and how near one steal would bring it
        1.0 * (own.score >= scene.target),
        3 * own.safe * per_target,  # what no thief can take,
        2 * own.blast * per_target - 1,  # and what an explosion would
        min(3.0, 0.7 * loot * per_card) - 1,  # its two best cards, as thieves see them
        min(3.0, 0.7 * second_loot * per_card) - 0.5,
        2 * loot * scene.per_top_card - 1,
        2 * bait,
        _within_one((loot - rivals_loot) * per_card),
        1.0 * (loot >= standings.next_loot and loot > 0),
        1.0 * (second_loot >= rivals_loot and second_loot > 0),
        2 * _wait(scene, n) - 1,  # when it rolls
        1.0 * (turns == 0),
        5 * standings.one_roll[n],
        1.0 * learner,
    )
    rivals = (
        2 * rival_score * per_target - 1,  # the best rival,
        3 * _nearness(scene, rival_score) - 1,
        2 * second_rival * per_target - 1,  # the next best,
        2 * (standings.total - own.score) * per_rival * per_target - 1,  # and their mean
        2 * ahead - 1,
        _within_one(0.5 * (own.score - rival_score) * per_card),
        _within_one(0.5 * (own.score - second_rival) * per_card),
        min(3.0, 0.7 * rivals_loot * per_card) - 1,
        min(3.0, 0.7 * biggest(seats[rival].loot) * per_card) - 1,
        2 * _wait(scene, rival) - 1,
        4 * beaten_to_it,  # the chance that a rival wins with one roll: before this seat rolls,
        3 * others,  # and at all
    )
    threats = (
        min(3.0, 6 * scene.steals * bait * loot * per_card),  # what the next roll may take by a steal,
        30 * scene.explosions * ahead * own.blast * per_target,  # and by an explosion
    )
    row_and_pile = (
        6 * scene.match - 1,
        min(3.0, 5 * scene.points) - 1,
        10 * scene.steals,
        20 * scene.explosions,
        0.7 * scene.bolts,
        scene.ojos * min(3.0, 0.3 * scene.row_worth),
        min(3.0, 15 * pile.explosivas * per_pile_card) - 0.7,
        5 * pile.bolts * per_pile_card - 1,
        min(3.0, pile.points * per_pile_card * per_card) - 1,
        2 / (1 + pile.points * per_target) - 0.5,  # how close the cards are to running out
    )
    game = (
        4 / scene.players - 1,
        min(3.0, 0.1 * scene.target * per_card) - 1,
        4 * scene.hand_share - 0.5,
        2 / scene.per_turn - 1,
        scene.equal_turns,
        scene.equal_turns * (1.0 if n >= scene.next_roller else -1.0),  # whether it still rolls in this round
    )
    return itself + rivals + threats + row_and_pile + game


def write_inputs(game: Game, setup: Setup, rows: np.ndarray, width: int) -> None:
    table = table_of(game, setup)
    scene, seats = scene_of(table), for_each_seat(EMPTY)
    pile = read_seats(table, seats)
    standings = standings_of(scene, seats, for_each_seat(0.0))
    for seat in range(table.players):
        write_at(rows, seat * width, inputs(scene, seats, pile, standings, seat, False))
