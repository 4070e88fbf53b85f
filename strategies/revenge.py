"""Pays back whoever last robbed or exploded it, and is greedy otherwise."""

VERSION = 1

PARAMS = {"grudge": 20.0}  # what paying back one wrong is worth, in points


def wrongs(table, seat):
    return (table.last_robbed_by[table.me] == seat) + (table.last_exploded_by[table.me] == seat)


def steal(table, victim, card):
    return card.points + table.params.grudge * wrongs(table, victim)


def explode(table, victim):
    return table.score[victim] + table.params.grudge * wrongs(table, victim)
