"""A card that would take the roller past the target goes under the pile. It still acts."""

from dosrollos_sim import sheet


def take(game, card):
    if game.score[game.me] + card.points > game.rules.target:
        game.put_under(card)
    else:
        sheet.take(game, card)
