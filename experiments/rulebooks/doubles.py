"""A double does not use up one of the turn's rolls."""


def turn(game):
    while game.can_roll():
        first, second = game.roll()
        if first == second:
            game.add_rolls(1)
        game.win(first + second)
