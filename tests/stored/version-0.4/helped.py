import aid
import numpy as np

PARAMS = {"scale": 1.0}
WAYS = np.array([0, 0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1])


def steal(table, victim, card):
    return table.params.scale * card.points + aid.lean(table.score[victim]) - WAYS[card.number] / 9


def explode(table, victim):
    return table.score[victim]
