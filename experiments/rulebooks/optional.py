"""A steal or an explosion may be declined. A bot declines by rating every option below 0."""


def steal(game):
    card = game.pick_card(game.stealable, optional=True)
    if card is not None:
        game.take(card)


def explode(game):
    victim = game.pick_seat([seat for seat in game.opponents if game.explodable(seat)], optional=True)
    if victim is not None:
        for card in game.explodable(victim):
            game.put_under(card)
        game.shuffle()
