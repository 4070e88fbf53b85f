def steal(table, victim, card):
    return card.points


def explode(table, victim):
    return table.score[victim]
