"""The five rules of docs/strategy.md, which a person can follow at the table."""

VERSION = 1

LATE = 0.7  # of the target


def best_other(table, victim):
    """Returns the highest score but for the victim's and its own."""
    best = 0
    for seat in range(table.players):
        if seat != table.me and seat != victim:
            best = max(best, table.score[seat])
    return best


def explosiva_in_row(table):
    found = False
    for card in table.row:
        found |= card.explosiva
    return found


def is_bait(table, card):
    """Tells whether the next thief would come for this card."""
    bolt, top_score, top_card = False, 0, 0
    for other in table.row:
        bolt |= other.bolt
    for seat in range(table.players):
        top_score, top_card = max(top_score, table.score[seat]), max(top_card, table.biggest[seat])
    early = max(top_score, table.score[table.me] + card.points) < LATE * table.rules.target
    return bolt and early and card.points == top_card > table.biggest[table.me]


def steal(table, victim, card):
    target, theirs, others = table.rules.target, table.score[victim], best_other(table, victim)
    mine, left = table.score[table.me] + card.points, theirs - card.points
    if mine >= target:
        return 1e9
    if table.players == 2:
        return card.points
    worth = 1.0 * card.points
    if is_bait(table, card):
        worth *= 0.5
    if explosiva_in_row(table) and mine >= max(left, others):
        worth *= 0.75
    elif theirs >= LATE * target:
        worth *= 1.5
    return worth + theirs / (1000 * target)  # only enough to break a tie


def explode(table, victim):
    return table.score[victim]
