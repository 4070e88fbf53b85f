"""Steals the best card of whoever is behind; explodes the lowest score."""

VERSION = 1


def steal(table, victim, card):
    return card.points - 10_000 * table.score[victim]


def explode(table, victim):
    return -table.score[victim]
