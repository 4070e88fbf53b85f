def from_my_seat(values, me):
    return values[me:] + values[:me]


def steal(table, victim, card):
    return -abs(card.points - from_my_seat(table.biggest, 1)[0])


def explode(table, victim):
    return table.score[victim]
