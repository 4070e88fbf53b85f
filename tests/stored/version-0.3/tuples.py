def steal(table, victim, card):
    return (table.effects(card).shields, card.points, table.score[victim])


def explode(table, victim):
    return table.score[victim]
