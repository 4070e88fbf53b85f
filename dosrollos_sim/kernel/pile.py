"""The draw pile, in one array: the shuffled part from its start, and the known cards under it from its end.

The slots between them are free, one for each card that is held or in the row.
"""

from dosrollos_sim.kernel.bits import scale, wide
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import ahead, word_at


def pile_size(game: Game) -> int:
    return wide(game.shuffled) + wide(game.under)


def under_slot(game: Game, depth: int) -> int:
    return ~wide(depth) & (len(game.pile) - 1)


def free_slot(game: Game, n: int) -> int:
    return (wide(game.shuffled) + n) & (len(game.pile) - 1)


def draw_shuffled(game: Game) -> int:
    """Nothing is shuffled in advance: a uniform pick is exactly the top card of a shuffled pile."""
    picked = scale(word_at(game.card_stream, 0), game.shuffled) & (len(game.pile) - 1)
    card = wide(game.pile[picked])
    game.pile[picked] = game.pile[free_slot(game, -1)]
    game.shuffled -= 1
    game.card_stream = ahead(game.card_stream, 1)
    return card


def draw(game: Game) -> int:
    if game.shuffled:
        return draw_shuffled(game)
    card = wide(game.pile[under_slot(game, 0)])
    game.under -= 1
    for depth in range(wide(game.under)):
        game.pile[under_slot(game, depth)] = game.pile[under_slot(game, depth + 1)]
    return card


def put_under(game: Game, card: int, really: int) -> None:
    """With `really` 0, writes to a free slot and changes nothing, which spares the caller a branch."""
    game.pile[under_slot(game, game.under)] = card
    game.under += really


def shuffle_in(game: Game, card: int) -> None:
    game.pile[free_slot(game, 0)] = card
    game.shuffled += 1


def shuffle_whole_pile(game: Game) -> None:
    while game.under:
        game.under -= 1
        shuffle_in(game, game.pile[under_slot(game, game.under)])
