"""The rules of docs/strategy.md, which a person can follow at the table."""


def top_rival(table, victim, points):
    """The highest score among the others once this steal is made, and whether it is the victim's."""
    others = 0
    for seat in range(table.players):
        if seat != table.me and seat != victim:
            others = max(others, table.score[seat])
    return table.score[victim] - points >= others


def steal(table, victim, card):
    target, score = table.rules.target, table.score[victim]
    if table.score[table.me] + card.points >= target:
        return 1e9
    worth = card.points
    if table.explosions_left and top_rival(table, victim, card.points):
        worth *= 0.5
    elif score >= 0.7 * target:
        worth *= 2
    return worth + score / (1000 * target)


def explode(table, victim):
    return table.score[victim]
