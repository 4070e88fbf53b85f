"""How Python plays: it turns a position into the kernel's `Game`, tries moves in one, and steps through one."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.position import Move, Tableau, rolls_made
from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.jit.link import unchanged
from dosrollos_sim.kernel.choices import NO_OPTION, legal_options
from dosrollos_sim.kernel.dice import lengthen_turn
from dosrollos_sim.kernel.play import OVER, act_on, carry_out, give, play_on, settle, winner_of
from dosrollos_sim.kernel.row import lay
from dosrollos_sim.kernel.setups import new_game
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, is_action_due

_MOST_ENDINGS = 1000  # of one roll, to try


class State:
    """A game that stands at a choice, or is over. `link` may give the kernel's functions other hooks."""

    def __init__(self, game: Game, setup: Setup, link: Callable[[Any], Any] = unchanged) -> None:
        self.game, self._setup = game, setup
        self._play_on, self._act_on = link(play_on), link(act_on)
        self.is_over = self._play_on(game, setup, link(settle)(game, setup)) == OVER

    @property
    def options(self) -> list[int]:
        return legal_options(self.game, self._setup)

    @property
    def winner(self) -> int:
        return winner_of(self.game, self._setup)

    def apply(self, option: int) -> None:
        """Picks the option, and plays on to the next choice."""
        self.is_over = self._play_on(self.game, self._setup, self._act_on(self.game, self._setup, option)) == OVER


def move_of(game: Game, setup: Setup, option: int) -> Move:
    return Move(game.owner[option] + 1, setup.deck_cards[option]) if game.steals_left else Move(option + 1)


def distinct_moves(game: Game, setup: Setup) -> dict[Move, int]:
    """Returns one option for each legal move: a victim's copies of a card are one move."""
    return {move_of(game, setup, option): option for option in legal_options(game, setup)}


def game_of(position: Tableau, setup: Setup) -> Game:
    free: dict[Card, list[int]] = defaultdict(list)
    for index, card in enumerate(position.deck.cards):
        free[card].append(index)
    game = new_game(setup)
    for seat, cards in enumerate(position.held):
        game.me = seat
        for card in cards:
            give(game, setup, free[card].pop())
    for place, face_up in enumerate(position.row):
        if face_up:
            lay(game, setup, place, free[face_up].pop())
            game.gaps &= ~(1 << place)
    under = [free[card].pop() for card in position.under]
    shuffled = [index for indexes in free.values() for index in indexes]
    game.seam, game.bottom = len(shuffled), len(shuffled) + len(under)
    game.pile[: game.bottom] = shuffled + under
    game.me, game.rolls = position.roller - 1, rolls_made(position)
    game.steals_left, game.explosions_left = position.steals, position.explosions
    game.clear_at = game.rolls - position.misses + setup.patience
    if position.extra_rolls:
        roll = game.rolls if position.is_action_due else game.rolls + 1
        lengthen_turn(game, setup, roll, position.extra_rolls)
    for name in ("last_robbed_by", "last_exploded_by"):
        getattr(game, name)[: position.players] = (seat - 1 if seat else NOBODY for seat in getattr(position, name))
    for points, given in ((game.stolen_points, position.stolen), (game.exploded_points, position.exploded)):
        for taker, row in enumerate(given):
            points[MAX_PLAYERS * taker : MAX_PLAYERS * taker + len(row)] = row
    # Until a match seats its own, each seat but the roller's allies has another bot.
    game.seating = sum((game.me if n + 1 in position.allies else n) << 4 * n for n in range(MAX_PLAYERS))
    return game


def after(game: Game, setup: Setup, option: int) -> Game:
    """Returns a copy in which the choice that was due has been made. No card is drawn, so no luck is spent."""
    game = game.copy()
    carry_out(game, setup, option)
    return game


def certain_winner(game: Game, setup: Setup) -> int:
    """Returns who wins on this roll whatever is done with any actions that are due, or NOBODY."""
    winners, games = set[int](), [game]
    for _ in range(_MOST_ENDINGS):
        game = games.pop()
        winner = winner_of(game, setup)
        if winner == game.me or not is_action_due(game):  # no action can harm the roller
            winners.add(winner)
        else:
            games += [after(game, setup, option) for option in legal_options(game, setup)[::-1] or [NO_OPTION]]
        if len(winners) > 1 or NOBODY in winners:
            break
        if not games:
            return winner
    return NOBODY


def best_options(ratings: dict[int, float]) -> list[int]:
    top = max(ratings.values(), default=0)
    return [option for option, rating in ratings.items() if rating == top]


def is_over(game: Game, setup: Setup) -> bool:
    """Tells whether someone has won. While an action is due, who leads can still change."""
    return not is_action_due(game) and winner_of(game, setup) != NOBODY
