"""The rule sheet of Dos Rollos, as a program: one function for each step.

`--rule book=sheet` plays this file. A rulebook of your own defines any of these steps anew, and may call these.
A step starts another through the game, as in `game.take(card)`, so that a rulebook's own is used if it has one.
docs/rulebooks.md lists all that a `game` can do.
"""

from typing import Any

Game = Any  # the verbs of rulebooks/verbs.py
Card = Any


def turn(game: Game) -> None:
    """A turn is two rolls of both dice."""
    while game.can_roll():
        first, second = game.roll()
        game.win(first + second)


def win(game: Game, total: int) -> None:
    """The roller wins each card of the row with that number, or the whole row if one of them is an ojos."""
    matched = game.matching(total)
    if not matched:
        return
    won = game.row if any(card.sweeps for card in matched) else matched
    for card in won:
        game.take(card)
    if game.rules.refill_before_actions:
        refill(game)
    acting = won if game.rules.swept_cards_act else matched
    game.act(sum(card.steals for card in acting), sum(card.explosions for card in acting))
    refill(game)


def take(game: Game, card: Card) -> None:
    """The roller keeps a card that is won or stolen, unless it is a stack card."""
    if card.goes_under:
        game.put_under(card, won=True)
    else:
        game.give(card, game.me)


def steal(game: Game) -> None:
    """The roller takes any card of an opponent's that has no hand."""
    card = game.pick_card(game.stealable)
    if card is not None:
        game.take(card)


def explode(game: Game) -> None:
    """An opponent's cards join the pile, and the whole pile is shuffled."""
    victim = game.pick_seat([seat for seat in game.opponents if game.explodable(seat)])
    if victim is not None:
        for card in game.explodable(victim):
            game.put_under(card)
        game.shuffle()


def winner(game: Game) -> int | None:
    """Whoever has the target wins, as soon as a roll has been played out."""
    if game.score[game.me] >= game.rules.target:
        return game.me
    for seat in game.opponents:
        if game.score[seat] >= game.rules.target:
            return seat
    return None


def refill(game: Game) -> None:
    """Fills the row from the left, while the pile lasts. This is a helper, and no step."""
    while game.turn_up():
        pass
