"""What an agent sees and may do. One environment runs this as Python, and the other compiles it."""

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import held_by, options_in, words
from dosrollos_sim.kernel.dice import rolls_left_in
from dosrollos_sim.kernel.pile import card_under, under_size
from dosrollos_sim.kernel.row import filled_places
from dosrollos_sim.kernel.state import Game, Setup


def observation_size(cards: int, players: int) -> int:
    return 3 * players + 3 + cards * (players + 2)


def pass_action(cards: int, players: int) -> int:
    """The actions are a steal of each card, an explosion of each seat from the agent's own, and last this one."""
    return cards + players


def _seats_on(seat: int, me: int, players: int) -> int:
    return seat - me if seat >= me else seat - me + players


def observe(game: Game, setup: Setup, me: int, most_actions: int, seen: np.ndarray) -> None:
    """Fills in `seen`, which starts as zeros."""
    players, rolls_per_turn = wide(setup.players), wide(setup.rules.rolls_per_turn)
    first_card, width = 3 * players + 3, players + 2
    for seat in range(players):
        column = _seats_on(seat, me, players)
        seen[column] = min(1.0, game.score[seat] / (2 * setup.rules.target))
        for word in range(words(setup)):
            cards = held_by(game, seat, word)
            while cards:
                seen[first_card + (64 * word + lowest(cards)) * width + column] = 1
                cards = without_lowest(cards)
    seen[players + _seats_on(wide(game.me) % MAX_PLAYERS, me, players)] = 1
    seen[2 * players + _seats_on(0, me, players)] = 1
    seen[3 * players] = game.steals_left / most_actions
    seen[3 * players + 1] = game.explosions_left / most_actions
    seen[3 * players + 2] = min(1.0, rolls_left_in(game, rolls_per_turn) / rolls_per_turn)
    places = filled_places(game, setup)
    while places:
        seen[first_card + wide(game.row[lowest(places)]) * width + players] = 1
        places = without_lowest(places)
    for depth in range(under_size(game)):
        seen[first_card + card_under(game, depth) * width + players + 1] = 1 / (1 + depth)


def allow(game: Game, setup: Setup, mask: np.ndarray) -> None:
    """Marks the actions of the choice that is due in `mask`, which starts as zeros."""
    for word in range(words(setup)):
        options = options_in(game, setup, word)
        while options:
            option = 64 * word + lowest(options)
            if not game.steals_left:
                option = wide(setup.cards) + _seats_on(option, wide(game.me), wide(setup.players))
            mask[option] = 1
            options = without_lowest(options)


def options_of(actions: np.ndarray, me: np.ndarray | int, cards: int, players: int) -> np.ndarray:
    """Returns the kernel's option for each action: a card, or a victim's seat."""
    return np.where(actions < cards, actions, (actions - cards + me) % players)
