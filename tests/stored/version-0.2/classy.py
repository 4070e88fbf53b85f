from collections import namedtuple

Lean = namedtuple("Lean", "towards")


def prepare(table):
    return Lean(0.1)


def steal(table, victim, card):
    return card.points + table.prepared.towards * max(c.points for c in table.held[victim])


def explode(table, victim):
    return table.score[victim]
