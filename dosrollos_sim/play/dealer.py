"""Throws the dice, turns up the cards and moves for the bots, in a game that is played on the screen."""

import random
from collections.abc import Iterator
from functools import cache

from dosrollos_sim.bots.choosers import UncompiledChooser
from dosrollos_sim.bots.finding import stored_bot
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.engine.positions import move_of
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import totals_of
from dosrollos_sim.game.steps import GameRecord, Step
from dosrollos_sim.kernel.dice import seat_at
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.reading import values

# The only bots that a browser can ask for.
STRENGTHS = {"beginner": "random", "casual": "greedy", "strong": "expert", "master": "master", "champion": "champion"}


@cache
def _bot(name: str) -> FrozenBot:
    return FrozenBot.of(stored_bot(values.one_of(name, "bot", STRENGTHS.values())))


def dice(record: GameRecord, roll: int) -> tuple[int, int]:
    """A roll's dice go by its number, so taking a move back buys no new luck."""
    throw = random.Random(hashed("dice", record.seed or 0) + roll).random()
    first, second = divmod(int(36 * throw), 6)
    return first + 1, second + 1


def begins_a_persons_turn(game: Follower, rolls: int) -> bool:
    seat = seat_at(game.game, game.setup, rolls + 1)
    return not game.record.bots[seat] and (not rolls or seat_at(game.game, game.setup, rolls) != seat)


def is_a_persons_choice(game: Follower) -> bool:
    return game.due in ("steals", "explodes") and not game.record.bots[game.roller]


def deal(game: Follower) -> Iterator[Step]:
    """Yields the cards that are to be turned up. Each must be taken before the next is asked for."""
    while game.due == "up":
        drawn = sum(step.kind == "up" for step in game.record.steps)
        luck, cards = random.Random(hashed("cards", game.record.seed or 0) + drawn), list(game.cards_left.elements())
        yield Step("up", card=cards[int(len(cards) * luck.random())])


def next_step(game: Follower) -> Step:
    """Returns a bot's move, or the rolls up to the next win or the next person's turn."""
    if game.due == "wins":
        return _rolls(game)
    if game.due not in ("steals", "explodes") or is_a_persons_choice(game):
        raise InputError("it is not for the dice or a bot to go on now.")
    record, state = game.record, game.game.copy()
    state.tie_stream = hashed("ties", record.seed or 0) + state.rolls
    chooser = UncompiledChooser(_bot(record.bots[state.me]), game.setup, record.deck, record.rules)
    move = move_of(state, game.setup, chooser(state, game.setup, 0))
    return Step(game.due, state.me, move.card, move.victim - 1)


def _rolls(game: Follower) -> Step:
    numbers, roll = {total for card in game.row if card for total in totals_of(card)}, game.game.rolls
    while True:
        roll += 1
        if (total := sum(dice(game.record, roll))) in numbers:
            return Step("wins", seat_at(game.game, game.setup, roll), total=total, roll=roll)
        if roll == game.game.clear_at:
            return Step("clears")
        if roll >= game.last_roll or begins_a_persons_turn(game, roll):
            return Step("misses", roll=roll)
