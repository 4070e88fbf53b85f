"""An explosion takes cards from the biggest down, those without a hand first, until half the points are gone."""


def explode(game):
    victim = game.pick_seat([seat for seat in game.opponents if game.explodable(seat)])
    if victim is not None:
        before = game.score[victim]
        for card in sorted(game.explodable(victim), key=lambda card: (-card.points, card.hand)):
            game.put_under(card)
            if 2 * game.score[victim] <= before:
                break
        game.shuffle()
