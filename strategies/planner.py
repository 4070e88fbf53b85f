"""Looks ahead to a pending explosion: robbing the player it is about to blow up hurts nobody."""

VERSION = 1

PARAMS = {"harm": 0.3}  # what a point taken from the best rival is worth, beside a point gained


def best_rival(table, victim, points):
    """Returns the highest score left standing once the steal, and any explosion, are done."""
    first = second = 0
    for seat in range(table.players):
        if seat != table.me:
            score = table.score[seat] - (points if seat == victim else 0)
            first, second = max(first, score), max(second, min(first, score))
    return second if table.explosions_left else first


def steal(table, victim, card):
    if table.score[table.me] + card.points >= table.rules.target:
        return 1e9
    return card.points - table.params.harm * best_rival(table, victim, card.points)


def explode(table, victim):
    return table.score[victim]
