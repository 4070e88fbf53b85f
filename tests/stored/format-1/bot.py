"""Uses each part of the bot interface."""

PARAMS = {"lean": 0.01}


def prepare(table):
    return table.score[table.me] + len(table.row) + len(table.pile) + len(table.under) + table.totals.bolt


def steal(table, victim, card):
    return card.points + table.params.lean * (table.prepared + table.protected[victim] + len(table.held[victim]))


def explode(table, victim):
    return table.score[victim] + (table.last_robbed_by[table.me] == victim)
