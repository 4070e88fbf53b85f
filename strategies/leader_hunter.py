"""Steals the best card of whoever is ahead; explodes the highest score."""

VERSION = 1


def steal(table, victim, card):
    return 10_000 * table.score[victim] + card.points


def explode(table, victim):
    return table.score[victim]
