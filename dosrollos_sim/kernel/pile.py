"""The draw pile: a shuffled part, and under it a queue of known cards."""

from dosrollos_sim.kernel.bits import scale, wide
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import ahead, word_at


def pile_size(game: Game) -> int:
    return wide(game.shuffled) + wide(game.under_size)


def under_slot(game: Game, depth: int) -> int:
    return (wide(game.under_top) + depth) & (len(game.under) - 1)


def draw_shuffled(game: Game) -> int:
    """Nothing is shuffled in advance: a uniform pick is exactly the top card of a shuffled pile."""
    size, last = wide(game.shuffled), len(game.pile) - 1
    picked = scale(word_at(game.card_stream, 0), size) & last
    card = wide(game.pile[picked])
    game.pile[picked] = game.pile[(size - 1) & last]
    game.shuffled = size - 1
    game.card_stream = ahead(game.card_stream, 1)
    return card


def draw(game: Game) -> int:
    if game.shuffled:
        return draw_shuffled(game)
    card = wide(game.under[game.under_top])
    game.under_top = under_slot(game, 1)
    game.under_size -= 1
    return card


def put_under(game: Game, card: int, really: int) -> None:
    """With `really` 0, writes to a free slot and changes nothing, which spares the caller a branch."""
    game.under[under_slot(game, game.under_size)] = card
    game.under_size += really


def shuffle_in(game: Game, card: int) -> None:
    game.pile[game.shuffled] = card
    game.shuffled += 1


def shuffle_whole_pile(game: Game) -> None:
    while game.under_size:
        game.under_size -= 1
        shuffle_in(game, game.under[under_slot(game, game.under_size)])
