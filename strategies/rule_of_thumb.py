"""The five rules of docs/strategy.md, which a person can follow at the table."""


def best_other(table, victim):
    """The highest score but for the victim's and its own."""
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


def steal(table, victim, card):
    target, theirs, others = table.rules.target, table.score[victim], best_other(table, victim)
    mine, left = table.score[table.me] + card.points, theirs - card.points
    if mine >= target:
        return 1e9
    worth = 1.0 * card.points
    if table.explosions_left:
        if left >= others:
            worth *= 0.75
    elif explosiva_in_row(table) and mine >= max(left, others):
        worth *= 0.75
    elif theirs >= 0.7 * target:
        worth *= 1.5
    return worth + theirs / (1000 * target)  # only enough to break a tie


def explode(table, victim):
    return table.score[victim]
