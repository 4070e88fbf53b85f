def steal(table, victim, card):
    return -abs(card.points - (table.biggest[1:] + table.biggest[:1])[0])


def explode(table, victim):
    return table.score[victim]
