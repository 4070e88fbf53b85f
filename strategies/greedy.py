"""Steals the card worth most; explodes the highest score."""

VERSION = 1


def steal(table, victim, card):
    return card.points


def explode(table, victim):
    return table.score[victim]
