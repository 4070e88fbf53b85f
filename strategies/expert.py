"""Takes the move after which its estimated chance of winning is highest."""

from collections import namedtuple

# Fitted to rollouts by `python experiments/fit_expert.py`. Distances are counted in cards of average worth.
PARAMS = {
    "near": 1.5,  # how steeply strength rises in the last few cards
    "far": 8.0,  # and how steeply before that,
    "far_players": 0.0,  # which flattens with each player
    "far_blast": 1.0,  # and with the share of explosivas
    "turn": 0.5,  # cards lost by waiting a whole round for the dice
    "shield": 0.05,  # cards gained for each protected card
    "reach": 1.0,  # the worth of a winning card lying in the row,
    "reach_wait": 0.5,  # and how much of that is lost by waiting
    "bolt": 1.0,  # cards that a bolt in the row is expected to bring
    "exposure": 0.05,  # what being the leader costs, from explosivas in the deck
    "exposure_row": 0.1,  # and from one in the row
    "margin": 2.0,  # the lead over which that cost sets in
    "stall": 10.0,  # how far off it is that the cards run out, for each time that the deck could fill every hand
}

Outlook = namedtuple("Outlook", "per_point far exposure row")


def weight(table, far, cards):
    """The strength of someone this many cards from the target. A win chance is a share of all strengths."""
    cards = max(cards, 0.0)
    slow = (cards + far) * (cards + far)
    return 1 / ((cards + table.params.near) * slow * slow)


def strength(table, outlook, seat, score, protected):
    params, need = table.params, table.rules.target - score
    turns = seat - table.me
    wait = (turns + table.players * (turns < 0 or (turns == 0 and table.rolls_left == 0))) * (1 / table.players)
    (a, a_ways), (b, b_ways), (c, c_ways) = outlook.row
    winning_ways = (a_ways if a >= need else 0.0) + (b_ways if b >= need else 0.0) + (c_ways if c >= need else 0.0)
    cards = (need - params.shield * protected) * outlook.per_point + params.turn * wait
    return weight(table, outlook.far, cards) * (1 + winning_ways * (1 - params.reach_wait * wait))


def look(table):
    """What is the same whatever the move."""
    params, totals = table.params, table.totals
    average = totals.keepable_points / (len(table.deck) - totals.stack)
    explosivas = 20 * totals.explosiva / len(table.deck)
    a = b = c = (0.0, 0.0)
    in_row = False
    for card in table.row:
        worth = card.points * (not card.stack) + card.bolt * params.bolt * average
        a, b, c = (worth, params.reach * (6 - abs(7 - card.number)) / 18), a, b
        in_row |= card.explosiva
    far = max(0.5, params.far + params.far_players * (table.players - 4) + params.far_blast * explosivas)
    exposure = min(0.9, params.exposure * explosivas + params.exposure_row * in_row)
    return Outlook(1 / average, far, exposure, (a, b, c))


def prepare(table):
    outlook = look(table)
    supply = table.totals.keepable_points / (table.players * table.rules.target)
    stall = weight(table, outlook.far, table.params.stall * supply * supply)
    rivals, first, second = stall, 0, 0
    for seat in range(table.players):
        score = table.score[seat] * (seat != table.me)
        rivals += strength(table, outlook, seat, score, 0) * (seat != table.me)
        first, second = max(first, score), max(second, min(first, score))
    return outlook, stall, rivals, first, second, table.protected[table.me]


def chance(table, gained, rivals, top_rival):
    outlook, protected = table.prepared[0], table.prepared[5]
    score = table.score[table.me] + gained
    if score >= table.rules.target:
        return 1.0
    lead = min(1.0, max(0.0, 0.5 + (score - top_rival) * (outlook.per_point / table.params.margin)))
    own = strength(table, outlook, table.me, score, protected) * (1 - outlook.exposure * lead)
    return own / (own + rivals)


def chance_after_explosion(table, blown, robbed, points):
    outlook, rivals, top_rival = table.prepared[0], table.prepared[1], 0
    for seat in range(table.players):
        if seat != table.me:
            score, protected = table.score[seat] - points * (seat == robbed), table.protected[seat]
            if seat == blown:
                score = protected = protected * table.rules.hand_blocks_explosion
            rivals += strength(table, outlook, seat, score, protected)
            top_rival = max(top_rival, score)
    return chance(table, points, rivals, top_rival)


def steal(table, victim, card):
    outlook, _, rivals, first, second, _ = table.prepared
    before = table.score[victim]
    after = before - card.points
    if table.explosions_left:
        # It will blow up whoever is ahead once the steal is made.
        blown, top = victim, after
        for seat in range(table.players):
            if seat != table.me and seat != victim and table.score[seat] > top:
                blown, top = seat, table.score[seat]
        return chance_after_explosion(table, blown, victim, card.points)
    # Only the victim's strength changes. Rivals' protected points are left out here, for speed.
    rivals += strength(table, outlook, victim, after, 0) - strength(table, outlook, victim, before, 0)
    return chance(table, card.points, rivals, max(after, second if before == first else first))


def explode(table, victim):
    return chance_after_explosion(table, victim, victim, 0)
