"""Takes the move after which its estimated chance of winning is highest."""

from collections import namedtuple

# Fitted to rollouts by `python experiments/fit_expert.py`. Distances are counted in cards of average worth.
PARAMS = {
    "near": 5.0,  # how steeply strength rises in the last few cards,
    "far": 1.7,  # and how steeply before that
    "turn": 0.66,  # cards lost by waiting a whole round for the dice
    "shield": 1.6,  # how much more it hurts to lose protected points
    "exposure": 0.68,  # the strength that it loses by leading while an explosiva lies in the row
}

Prepared = namedtuple("Prepared", "scale rivals first second threat")


def strength(table, scale, seat, score):
    """Falls with the cards that a seat still needs. A chance of winning is a share of all strengths."""
    per_point, per_turn = scale
    turns = seat - table.me
    turns += table.players * (turns < (table.rolls_left == 0))
    cards = max(0, table.rules.target - score) * per_point + turns * per_turn
    slow = (cards + table.params.far) * (cards + table.params.far)
    return 1 / ((cards + table.params.near) * slow * slow)


def prepare(table):
    """What is the same whatever the move."""
    scale = (len(table.deck) - table.totals.stack) / table.totals.keepable_points, table.params.turn / table.players
    threat = False
    for card in table.row:
        threat |= card.explosiva
    threat &= table.players > 2  # in a duel, it is the victim whether it leads or not
    rivals, first, second = 0.0, 0, 0
    for turns in range(1, table.players):
        seat = table.me - turns  # below 0, it counts back from the last seat
        score = table.score[seat]
        rivals += strength(table, scale, seat, score)
        first, second = max(first, score), max(second, min(first, score))
    return Prepared(scale, rivals, first, second, threat)


def chance(table, gained, rivals, top_rival):
    score = table.score[table.me] + gained
    exposed = table.prepared.threat & (score >= top_rival)
    own = strength(table, table.prepared.scale, table.me, score) * (1 - min(0.9, table.params.exposure) * exposed)
    return 1.0 if score >= table.rules.target else own / (own + rivals)


def loss(table, seat, before, after):
    return strength(table, table.prepared.scale, seat, before) - strength(table, table.prepared.scale, seat, after)


def steal(table, victim, card):
    _, rivals, first, second, _ = table.prepared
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
    _, rivals, first, second, _ = table.prepared
    before, protected = table.score[victim], table.protected[victim]
    after = protected * table.rules.hand_blocks_explosion
    # Points that could never have been stolen count as more; scaled so that no rival falls below nothing.
    sturdy = (1 + table.params.shield * (protected - after) / max(1, before)) / (1 + table.params.shield)
    harm = loss(table, victim, before, after) * sturdy
    return chance(table, 0, rivals - harm, max(after, second if before == first else first))
