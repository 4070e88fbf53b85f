"""Hits the player who rolls next, since their points count soonest."""

VERSION = 1


def turns_away(table, seat):
    return (seat - table.me) % table.players


def steal(table, victim, card):
    return card.points - 10_000 * turns_away(table, victim)


def explode(table, victim):
    return -turns_away(table, victim)
