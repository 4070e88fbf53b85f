"""A bot that follows any set of the crib sheet's rules of thumb. With none, it chooses at random."""

from dosrollos_sim.bots.table import Table
from dosrollos_sim.game.cards import Card

LATE = 0.7  # of the target


def steal(table: Table, victim: int, card: Card) -> float:
    follows, late = table.params, LATE * table.rules.target
    mine, theirs = table.score[table.me] + card.points, table.score[victim]
    if not follows.biggest:
        return 0.0
    if mine >= table.rules.target:
        return 1e9
    top_card, top_score, top_rival, bolt, explosiva = 0, mine, theirs - card.points, False, False
    for seat in range(table.players):
        top_card, top_score = max(top_card, table.biggest[seat]), max(top_score, table.score[seat])
        if seat != table.me and seat != victim:
            top_rival = max(top_rival, table.score[seat])
    for face_up in table.row:
        bolt, explosiva = bolt or face_up.bolt, explosiva or face_up.explosiva
    worth = 1.0 * card.points
    if follows.bait and bolt and top_score < late and card.points == top_card > table.biggest[table.me]:
        worth *= 0.5
    if follows.duck and explosiva and mine >= top_rival:
        worth *= 0.75
    if follows.close and theirs >= late:
        worth *= 1.5
    return worth + follows.ties * theirs / (1000 * table.rules.target)


def explode(table: Table, victim: int) -> float:
    return 1.0 * table.params.explode * table.score[victim]
