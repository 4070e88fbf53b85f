"""Steals any card and explodes anyone: equal ratings are picked from at random."""

VERSION = 1


def steal(table, victim, card):
    return 0


def explode(table, victim):
    return 0
