"""The thief gives the victim the smallest card without a hand that the thief held before, if any."""


def steal(game):
    own = [card for card in game.held(game.me) if not card.hand]
    card = game.pick_card(game.stealable)
    if card is not None:
        victim = game.holder(card)
        game.take(card)
        if own:
            game.give(min(own, key=lambda one: one.points), victim)
