"""Takes the move after which its estimated chance of winning is highest."""

from collections import namedtuple

# Fitted to rollouts by `python experiments/fit_expert.py`. Distances are counted in cards of average worth.
PARAMS = {
    "near": 2.2,  # how steeply strength rises in the last few cards,
    "far": 14.0,  # and how steeply before that
    "turn": 0.61,  # cards lost by waiting a whole round for the dice
    "shield": 0.92,  # how much more it hurts to lose protected points
    "exposure": 0.31,  # the strength that it loses by leading while an explosiva lies in the row
    "bait": 6.6,  # how strongly a bolt in the row puts it off the table's biggest card, which the next thief takes,
    "fade": 1.2,  # and how fast that fades as the game nears its end
}

Prepared = namedtuple("Prepared", "rivals first second scale exposure bait bait_lost")


def weakness(table, scale, seat, score):
    """Grows with the cards that a seat still needs. Strength is its inverse, and a chance a share of all strength."""
    per_point, per_turn = scale
    turns = seat - table.me
    turns += table.players * (turns < (table.rolls_left == 0))
    cards = max(0, table.rules.target - score) * per_point + turns * per_turn
    slow = (cards + table.params.far) * (cards + table.params.far)
    return (cards + table.params.near) * slow * slow


def prepare(table):
    """What is the same whatever the move."""
    scale = (len(table.deck) - table.totals.stack) / table.totals.keepable_points, table.params.turn / table.players
    explosiva, bolts = False, 0
    for card in table.row:
        explosiva, bolts = explosiva | card.explosiva, bolts + card.bolt
    rivals, first, second = 0.0, 0, 0
    bait = table.biggest[table.me] + 1  # a card no bigger than one of its own draws no more thieves
    for turns in range(1, table.players):
        seat = table.me - turns  # below 0, it counts back from the last seat
        score = table.score[seat]
        rivals += 1 / weakness(table, scale, seat, score)
        first, second, bait = max(first, score), max(second, min(first, score)), max(bait, table.biggest[seat])
    early = max(0.0, 1 - table.params.fade * max(first, table.score[table.me] + bait) / table.rules.target)
    crowd = table.players > 2  # in a duel, it is the victim whatever it does
    lost = table.params.bait * bait * bolts * crowd * early / table.players
    return Prepared(rivals, first, second, scale, min(0.9, table.params.exposure) * (explosiva & crowd), bait, lost)


def chance(table, gained, rivals, top_rival):
    score = table.score[table.me] + gained
    kept = score - table.prepared.bait_lost * (gained == table.prepared.bait)
    safe = 1 - table.prepared.exposure * (score >= top_rival)
    share = safe / (safe + rivals * weakness(table, table.prepared.scale, table.me, kept))
    return 1.0 if score >= table.rules.target else share


def loss(table, seat, before, after):
    """Of strength."""
    was, becomes = (
        weakness(table, table.prepared.scale, seat, before),
        weakness(table, table.prepared.scale, seat, after),
    )
    return (becomes - was) / (was * becomes)


def steal(table, victim, card):
    rivals, first, second = table.prepared[:3]
    before = table.score[victim]
    after, harm = before - card.points, loss(table, victim, before, before - card.points)
    if not table.explosions_left:
        return chance(table, card.points, rivals - harm, max(after, second if before == first else first))
    # It will blow up whoever is ahead once the steal is made.
    blown, top, runner_up = victim, after, 0
    for seat in range(table.players):
        score = table.score[seat] * ((seat != table.me) & (seat != victim))
        blown, top, runner_up = seat if score > top else blown, max(top, score), max(runner_up, min(top, score))
    return chance(table, card.points, rivals - harm - loss(table, blown, top, 0), runner_up)


def explode(table, victim):
    rivals, first, second = table.prepared[:3]
    before, protected = table.score[victim], table.protected[victim]
    after = protected * table.rules.hand_blocks_explosion
    # Points that could never have been stolen count as more; scaled so that no rival falls below nothing.
    sturdy = (1 + table.params.shield * (protected - after) / max(1, before)) / (1 + table.params.shield)
    harm = loss(table, victim, before, after) * sturdy
    return chance(table, 0, rivals - harm, max(after, second if before == first else first))
