"""The draw pile, in a ring.

    ... drawn | shuffled, in no order | known: stack cards, oldest first | free ...
              top                     seam                               bottom

The three only grow, and wrap when they index the ring.
"""

from dosrollos_sim.kernel.bits import scale, wide
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.kernel.streams import ahead, word_at


def pile_size(game: Game) -> int:
    return wide(game.bottom) - wide(game.top)


def shuffled_size(game: Game) -> int:
    return wide(game.seam) - wide(game.top)


def under_size(game: Game) -> int:
    return wide(game.bottom) - wide(game.seam)


def _slot(game: Game, position: int) -> int:
    return position & (len(game.pile) - 1)


def card_under(game: Game, depth: int) -> int:
    return wide(game.pile[_slot(game, wide(game.seam) + depth)])


def draw_shuffled(game: Game) -> int:
    """Nothing is shuffled in advance: a uniform pick is exactly the top card of a shuffled pile."""
    top, stream = wide(game.top), game.card_stream
    slot = _slot(game, top + scale(word_at(stream, 0), shuffled_size(game)))
    card = wide(game.pile[slot])
    game.pile[slot] = game.pile[_slot(game, top)]
    game.top, game.card_stream = top + 1, ahead(stream, 1)
    return card


def draw(game: Game) -> int:
    """Draws a shuffled card or, when those run out, the first that was put under them."""
    game.seam = max(wide(game.seam), wide(game.top) + 1)
    return draw_shuffled(game)


def put_under_if(game: Game, card: int, goes_under: int) -> None:
    """With `goes_under` 0, it writes to a free slot and changes nothing, which spares the caller a branch."""
    bottom = wide(game.bottom)
    game.pile[_slot(game, bottom)] = card
    game.bottom = bottom + goes_under


def shuffle_whole_pile(game: Game) -> None:
    game.seam = game.bottom


def could_come_next(game: Game) -> list[int]:
    """Returns the cards that `draw` may give, for uncompiled code."""
    return [game.pile[_slot(game, game.top + n)] for n in range(shuffled_size(game) or min(1, pile_size(game)))]


def draw_known(game: Game, card: int) -> int:
    """Draws one of `could_come_next`, as when a real card is turned up."""
    game.pile[_slot(game, game.top + could_come_next(game).index(card))] = game.pile[_slot(game, game.top)]
    game.top += 1
    game.seam = max(game.seam, game.top)
    return card
