"""The rules of Dos Rollos, a function a step. The numbers are those of docs/rules.md."""

from dosrollos_sim.game.rules import MAX_PLAYERS, ROW_PLACES
from dosrollos_sim.kernel import events
from dosrollos_sim.kernel.bits import count, either, lowest, through_lowest, unlikely, wide, without_lowest
from dosrollos_sim.kernel.choices import NO_OPTION, choose, held_by
from dosrollos_sim.kernel.dice import seat_of_roll, throw_dice
from dosrollos_sim.kernel.events import note
from dosrollos_sim.kernel.pile import draw, draw_shuffled, pile_size, put_under, shuffle_in, shuffle_whole_pile
from dosrollos_sim.kernel.state import (
    BOLT,
    EXPLOSIVA,
    FACE_MASK,
    INDEX_MASK,
    LEFT,
    MIDDLE,
    NOBODY,
    NUMBER_MASK,
    NUMBER_SHIFT,
    OJOS,
    RIGHT,
    STACK,
    WHOLE_ROW,
    Game,
    Setup,
)

PLAYING = -1


def play(game: Game, setup: Setup) -> int:
    """Plays to the end and returns the winner's seat, or NOBODY.

    It starts at step 4, so a game can begin at any choice. A new one has an empty row, which step 6 deals.
    """
    winner = PLAYING
    while winner == PLAYING:
        while game.steals_left or game.explosions_left:
            act(game, setup, choose(game, setup))
        winner = roll_on(game, setup)
    return winner


def act(game: Game, setup: Setup, option: int) -> None:
    """Makes the next action that is due. Steals come first."""
    if game.steals_left:
        steal(game, setup, option)  # 4
    else:
        explode(game, setup, option)  # 5


def roll_on(game: Game, setup: Setup) -> int:
    """Ends the roll in hand, then takes the next roll that wins a card as far as its actions."""
    refill(game, setup)  # 6
    note(game, setup, events.SETTLED, 0, 0)
    if game.score[game.me] >= setup.target:  # 7
        return wide(game.me)

    matched = roll_until_match(game, setup)
    if not matched:
        return NOBODY
    won = win(game, setup, matched)  # 1
    if setup.refill_before_actions and game.shuffled >= ROW_PLACES:
        keep_and_refill(game, setup, won)  # 2, 3
    else:
        keep(game, setup, won)  # 2
        if setup.refill_before_actions:
            refill(game, setup)  # 3
    return PLAYING


def _throws_matching(game: Game, place: int) -> int:
    return game.throws_of[game.row >> (place + NUMBER_SHIFT) & NUMBER_MASK] & game.throws


def _is_dead(game: Game, setup: Setup) -> bool:
    """Whether no score can ever change again: all that is left, if anything, is stack cards that do nothing."""
    if game.shuffled or WHOLE_ROW & ~game.gaps & ~(game.row >> STACK):
        return False
    return not game.row or not setup.stack_cards_act


def roll_until_match(game: Game, setup: Setup) -> int:
    """Rolls on, passing the dice round. Returns the places that match, or 0 if the game is unfinished."""
    while True:
        left, middle = _throws_matching(game, LEFT), _throws_matching(game, MIDDLE)
        right = _throws_matching(game, RIGHT)
        if left | middle | right:
            break
        game.rolls += count(game.throws)
        if game.rolls >= setup.max_rolls or _is_dead(game, setup):
            game.rolls = setup.max_rolls
            return 0
        throw_dice(game)

    rolled = through_lowest(left | middle | right)
    rolls = game.rolls + count(game.throws & rolled)
    if rolls > setup.max_rolls:
        game.rolls = setup.max_rolls
        return 0
    game.rolls, game.throws, game.me = rolls, game.throws & ~rolled, seat_of_roll(setup, rolls - 1)
    matched = (
        either(left & rolled, 1 << LEFT, 0)
        | either(middle & rolled, 1 << MIDDLE, 0)
        | either(right & rolled, 1 << RIGHT, 0)
    )
    note(game, setup, events.ROLLED, matched, 0)
    return matched


def win(game: Game, setup: Setup, matched: int) -> int:
    """Step 1: returns the places won, whose actions fall due. An ojos among the matches sweeps the row."""
    won = acting = matched
    if unlikely(game.row >> OJOS & matched):
        won = WHOLE_ROW & ~game.gaps
        acting = won if setup.swept_cards_act else matched
    game.steals_left = count(game.row >> BOLT & acting)
    game.explosions_left = count(game.row >> EXPLOSIVA & acting)
    return won


def keep(game: Game, setup: Setup, won: int) -> None:
    """Step 2."""
    game.gaps |= won
    while won:
        _keep_card(game, setup, lowest(won))
        won = without_lowest(won)


def refill(game: Game, setup: Setup) -> None:
    """Steps 3 and 6: fills the empty places, left to right, while the pile lasts."""
    while game.gaps and pile_size(game):
        _turn_up(game, setup, lowest(game.gaps), draw(game))
        game.gaps = without_lowest(game.gaps)


def keep_and_refill(game: Game, setup: Setup, won: int) -> None:
    """Steps 2 and 3 in one pass.

    Exact while the shuffled part can fill the whole row: then there was no gap before, and no card
    that goes under the pile now could be drawn now.
    """
    while True:
        card = draw_shuffled(game)
        _keep_card(game, setup, lowest(won))
        _turn_up(game, setup, lowest(won), card)
        won = without_lowest(won)
        if not won:
            return


def _keep_card(game: Game, setup: Setup, place: int) -> None:
    """A stack card goes under the pile, and any other to the roller."""
    face = game.row >> place
    card, stack = face & INDEX_MASK, face >> STACK & 1
    game.row &= ~(FACE_MASK << place)
    put_under(game, card, stack)
    give(game, setup, card, 1 - stack)
    note(game, setup, events.WON, place, card)


def _turn_up(game: Game, setup: Setup, place: int, card: int) -> None:
    game.row |= wide(setup.face[card]) << place
    note(game, setup, events.TURNED_UP, place, card)


def give(game: Game, setup: Setup, card: int, really: int) -> None:
    """Lays a card before the roller. With `really` 0, changes nothing, which spares the caller a branch."""
    me = game.me & (MAX_PLAYERS - 1)
    game.held[(card >> 6) * MAX_PLAYERS + me] |= really << (card & 63)
    game.score[me] += really * wide(setup.points[card])
    game.owner[card] = me


def take(game: Game, setup: Setup, victim: int, card: int) -> None:
    game.held[(card >> 6) * MAX_PLAYERS + victim] &= ~(1 << (card & 63))
    game.score[victim] -= setup.points[card]


def steal(game: Game, setup: Setup, card: int) -> None:
    """Step 4, for one bolt."""
    game.steals_left -= 1
    if card == NO_OPTION:
        note(game, setup, events.STEAL_LAPSED, 0, 0)
        return
    victim = wide(game.owner[card])
    take(game, setup, victim, card)
    give(game, setup, card, 1)
    game.last_robbed_by[victim] = game.me
    game.steals += 1
    note(game, setup, events.STOLE, victim, card)


def explode(game: Game, setup: Setup, victim: int) -> None:
    """Step 5, for one explosiva."""
    game.explosions_left -= 1
    if victim == NO_OPTION:
        note(game, setup, events.EXPLOSION_LAPSED, 0, 0)
        return
    for word in range(setup.words):
        cards = held_by(game, victim, word) & setup.explodable[word]
        while cards:
            card = word * 64 + lowest(cards)
            take(game, setup, victim, card)
            shuffle_in(game, card)
            cards = without_lowest(cards)
    shuffle_whole_pile(game)
    game.last_exploded_by[victim] = game.me
    game.explosions += 1
    note(game, setup, events.EXPLODED, victim, 0)
