import numpy as np

worth = np.vectorize(lambda points: 2 * points)


def steal(table, victim, card):
    return float(worth(card.points))


def explode(table, victim):
    return table.score[victim]
