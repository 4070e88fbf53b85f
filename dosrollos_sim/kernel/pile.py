"""The draw pile: a shuffled part, and under it the known cards in order."""

from dosrollos_sim.kernel.bits import scale, wide
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import ahead, word_at


def pile_slot(game: Game, depth: int) -> int:
    return (wide(game.top) + depth) & (len(game.pile) - 1)


def draw(game: Game) -> int:
    """Takes the top card.

    Nothing is shuffled in advance: a uniform pick from the shuffled part is exactly the top card of a
    shuffled pile. Once that part is used up the pick is depth 0, the first known card.
    """
    shuffled = wide(game.shuffled)
    top, picked = pile_slot(game, 0), pile_slot(game, scale(word_at(game.card_stream, 0), shuffled))
    card = wide(game.pile[picked])
    game.pile[picked] = game.pile[top]
    game.card_stream = ahead(game.card_stream, 1)
    game.top = pile_slot(game, 1)
    game.pile_size -= 1
    game.shuffled = max(shuffled - 1, 0)
    return card


def put_under(game: Game, card: int, really: int) -> None:
    """With `really` 0, writes to a free slot and changes nothing, which spares the caller a branch."""
    game.pile[pile_slot(game, game.pile_size)] = card
    game.pile_size += really


def shuffle(game: Game) -> None:
    game.shuffled = game.pile_size
