"""Takes the move after which its estimated chance of winning is highest."""

from collections import namedtuple

VERSION = 1

# Fitted to rollouts by `python experiments/fit_expert.py`. Distances are counted in cards of average worth.
PARAMS = {
    "near": 2.1,  # how steeply strength rises in the last few cards,
    "far": 14.0,  # and how steeply before that
    "turn": 0.65,  # cards lost by waiting a whole round for the dice
    "shield": 0.92,  # how much more it hurts to lose protected points
    "exposure": 0.32,  # the strength that it loses by leading while an explosiva lies in the row
    "bait": 6.5,  # how strongly a bolt in the row puts it off the table's biggest card, which the next thief takes,
    "fade": 1.2,  # and how fast that fades as the game nears its end
}

Prepared = namedtuple("Prepared", "rivals first second own per_point per_turn exposure bait bait_lost")


def distance(table, seat, per_point, per_turn):
    """Returns the cards that a seat still needs, with its wait for the dice counted in."""
    turns = seat - table.me
    turns += table.players * (turns < (table.rolls_left == 0))
    return (table.rules.target - table.score[seat]) * per_point + turns * per_turn


def weakness(table, cards):
    """Strength is its inverse, and a chance is a share of all strength."""
    slow = (cards + table.params.far) * (cards + table.params.far)
    return (cards + table.params.near) * slow * slow


def prepare(table):
    """Returns what is the same whatever the move."""
    per_point = (len(table.deck) - table.totals.stack) / table.totals.keepable_points
    per_turn, per_target = table.params.turn / table.players, 1 / table.rules.target
    explosiva, bolts = False, 0
    for card in table.row:
        explosiva, bolts = explosiva | card.explosiva, bolts + card.bolt
    rivals, first, second = 0.0, 0, 0
    bait = table.biggest[table.me] + 1  # a card no bigger than one of its own draws no more thieves
    for turns in range(1, table.players):
        seat = table.me - turns  # below 0, it counts back from the last seat
        score = table.score[seat]
        rivals += 1 / weakness(table, distance(table, seat, per_point, per_turn))
        first, second, bait = max(first, score), max(second, min(first, score)), max(bait, table.biggest[seat])
    early = max(0.0, 1 - table.params.fade * per_target * max(first, table.score[table.me] + bait))
    crowd = table.players > 2  # in a duel, it is the victim whatever it does
    bait_lost = table.params.bait / table.players * (bait * bolts * crowd) * per_point * early
    exposure = min(0.9, table.params.exposure) * (explosiva & crowd)
    own = distance(table, table.me, per_point, per_turn)
    return Prepared(rivals, first, second, own, per_point, per_turn, exposure, bait, bait_lost)


def chance(table, gained, rivals, top_rival):
    known, score = table.prepared, table.score[table.me] + gained
    if score >= table.rules.target:
        return 1.0
    cards = known.own - gained * known.per_point + (known.bait_lost if gained == known.bait else 0.0)
    safe = 1 - known.exposure if score >= top_rival else 1.0
    return safe / (safe + rivals * weakness(table, cards))


def loss(table, seat, points):
    """Returns the strength that a seat loses with these points."""
    cards = distance(table, seat, table.prepared.per_point, table.prepared.per_turn)
    was, becomes = weakness(table, cards), weakness(table, cards + points * table.prepared.per_point)
    return (becomes - was) / (was * becomes)


def steal(table, victim, card):
    rivals, first, second = table.prepared[:3]
    before = table.score[victim]
    after, harm = before - card.points, loss(table, victim, card.points)
    if not table.explosions_left:
        return chance(table, card.points, rivals - harm, max(after, second if before == first else first))
    # It will blow up whoever is ahead once the steal is made.
    blown, top, runner_up = victim, after, 0
    for seat in range(table.players):
        score = table.score[seat] * ((seat != table.me) & (seat != victim))
        blown, top, runner_up = seat if score > top else blown, max(top, score), max(runner_up, min(top, score))
    harm = loss(table, blown, table.score[blown]) + (0.0 if blown == victim else harm)
    return chance(table, card.points, rivals - harm, runner_up)


def explode(table, victim):
    rivals, first, second = table.prepared[:3]
    before, protected = table.score[victim], table.protected[victim]
    after = protected * table.rules.hand_blocks_explosion
    # Points that could never have been stolen count as more; scaled so that no rival falls below nothing.
    sturdy = (1 + table.params.shield * (protected - after) / max(1, before)) / (1 + table.params.shield)
    harm = loss(table, victim, before - after) * sturdy
    return chance(table, 0, rivals - harm, max(after, second if before == first else first))
