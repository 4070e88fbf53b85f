"""The rules of Dos Rollos, a function a step. The numbers are those of docs/rules.md.

Each stage returns the stage that the game then waits for, so that a back end can take turns between games.
"""

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel import events
from dosrollos_sim.kernel.bits import count, either, lowest, through_lowest, unlikely, wide, without_lowest
from dosrollos_sim.kernel.choices import NO_OPTION, bot_in, close_choice, held_by
from dosrollos_sim.kernel.dice import seat_of_roll, throw_dice
from dosrollos_sim.kernel.hooks import ask, has_house_rules, note
from dosrollos_sim.kernel.house import row_size, sole_leader, whole_row
from dosrollos_sim.kernel.pile import draw, draw_shuffled, pile_size, put_under_if, shuffle_whole_pile, shuffled_size
from dosrollos_sim.kernel.state import (
    BOLT,
    EXPLOSIVA,
    FACE_BITS,
    FACE_MASK,
    FOURTH,
    INDEX_MASK,
    LEFT,
    MIDDLE,
    NOBODY,
    NUMBER_MASK,
    NUMBER_SHIFT,
    OJOS,
    RIGHT,
    STACK,
    Game,
    Setup,
)

ROLL, OVER, WIN_ONE, WIN, THROW, ACT = range(6)  # the stages, numbered so that choosing between them is cheap


def play(game: Game, setup: Setup) -> int:
    """Plays to the end and returns the winner's seat, or NOBODY.

    It starts at step 4, so a game can begin at any choice. A new one has an empty row, which step 6 deals.
    """
    stages = {ROLL: roll, THROW: throw, WIN_ONE: win_one, WIN: win, ACT: act}
    stage = settle(game, setup)
    while stage != OVER:
        stage = stages[stage](game, setup)
    return winner_of(game, setup)


def roll(game: Game, setup: Setup) -> int:
    """Rolls on until a total matches the row, or the throws in hand run out."""
    left, middle, right = _throws_for(game, LEFT), _throws_for(game, MIDDLE), _throws_for(game, RIGHT)
    fourth = _throws_for(game, FOURTH) if has_house_rules() else 0
    hits = (left | middle | right | fourth) & game.throws
    rolled = through_lowest(hits)  # with no hit, all
    hit = hits & rolled
    rolls = game.rolls + count(game.throws & rolled)
    if unlikely(rolls > _last_roll(game, setup)):
        return _skip_to_the_end(game, setup)
    game.rolls, game.throws, game.hit = rolls, game.throws & ~rolled, hit
    game.place = either(left & hit, LEFT, either(middle & hit, MIDDLE, RIGHT))
    maybe_more = left & middle | (left | middle) & right | fourth | game.throws_of[2]  # 2 is the ojos' number
    return either(hit, either(maybe_more & hit, WIN, WIN_ONE), THROW)


def _throws_for(game: Game, place: int) -> int:
    return game.throws_of[game.row >> (place + NUMBER_SHIFT) & NUMBER_MASK]


def throw(game: Game, setup: Setup) -> int:
    """Takes 64 more throws in hand."""
    if unlikely(_is_dead(game, setup)):
        return _skip_to_the_end(game, setup)
    throw_dice(game)
    return ROLL


def _has_equal_turns(setup: Setup) -> bool:
    return has_house_rules() and setup.rules.equal_turns


def _last_roll(game: Game, setup: Setup) -> int:
    return wide(game.last_roll) if _has_equal_turns(setup) else setup.rules.max_rolls


def _skip_to_the_end(game: Game, setup: Setup) -> int:
    """No score changes before the last roll."""
    game.rolls = _last_roll(game, setup)
    return OVER


def _is_dead(game: Game, setup: Setup) -> bool:
    """Whether no score can ever change again: all that is left, if anything, is stack cards that do nothing."""
    if shuffled_size(game) or whole_row(setup) & ~game.gaps & ~(game.row >> STACK):
        return False
    return not game.row or not setup.stack_cards_act


def win(game: Game, setup: Setup) -> int:
    """The roller wins each card whose number is the total."""
    matched = 0
    for place in range(0, row_size(setup) * FACE_BITS, FACE_BITS):
        matched |= either(_throws_for(game, place) & game.hit, 1 << place, 0)
    return win_places(game, setup, matched)


def win_places(game: Game, setup: Setup, matched: int) -> int:
    """Steps 1 to 3. An ojos among the matches sweeps the row."""
    won = either(game.row >> OJOS & matched, whole_row(setup) & ~game.gaps, matched)  # 1
    acting = either(setup.rules.swept_cards_act, won, matched)
    _claim(game, setup, matched, count(game.row >> BOLT & acting), count(game.row >> EXPLOSIVA & acting))
    if _can_refill_at_once(game, setup, game.steals_left | game.explosions_left):
        while won:
            _keep_and_refill(game, setup, lowest(won))  # 2, 3
            won = without_lowest(won)
        return _stage_due(game, setup)
    keep(game, setup, won)  # 2
    if setup.rules.refill_before_actions:
        refill(game, setup)  # 3
    return settle(game, setup)


def win_one(game: Game, setup: Setup) -> int:
    """`win` for the usual roll, which matches a single card and no ojos."""
    place = wide(game.place)
    face = game.row >> place
    if unlikely(not _can_refill_at_once(game, setup, face & (1 << BOLT | 1 << EXPLOSIVA))):
        return WIN
    _claim(game, setup, 1 << place, face >> BOLT & 1, face >> EXPLOSIVA & 1)
    _keep_and_refill(game, setup, place)
    return _stage_due(game, setup)


def _claim(game: Game, setup: Setup, matched: int, steals: int, explosions: int) -> None:
    """The dice have come round to the roller, whose actions fall due."""
    game.me, game.steals_left, game.explosions_left = seat_of_roll(setup, game.rolls - 1), steals, explosions
    note(game, setup, events.ROLLED, matched, 0)


def _can_refill_at_once(game: Game, setup: Setup, actions: int) -> bool:
    """Steps 2 and 3 can be done card by card while the shuffled part could fill the whole row.

    Then there was no gap before, and no card that goes under the pile now could be drawn now.
    With no actions due, step 6 would follow at once, so it does not matter if the rules skip step 3.
    """
    return shuffled_size(game) >= row_size(setup) and (setup.rules.refill_before_actions or not actions)


def _keep_and_refill(game: Game, setup: Setup, place: int) -> None:
    card = draw_shuffled(game)
    _keep_card(game, setup, place)
    _turn_up(game, setup, place, card)


def act(game: Game, setup: Setup) -> int:
    """The roller's bot chooses, and the action is made."""
    return act_on(game, setup, ask(game, setup, bot_in(game.seating, game.me)))


def act_on(game: Game, setup: Setup, option: int) -> int:
    note(game, setup, events.CHOSE, option, 0)
    close_choice(game, setup, option)
    carry_out(game, setup, option)
    return settle(game, setup)


def carry_out(game: Game, setup: Setup, option: int) -> None:
    """Makes the next action that is due. Steals come first."""
    if game.steals_left:
        steal(game, setup, option)  # 4
    else:
        explode(game, setup, option)  # 5


def settle(game: Game, setup: Setup) -> int:
    """Ends the roll in hand, unless an action is still due."""
    if unlikely(game.gaps) and not game.steals_left | game.explosions_left:
        refill(game, setup)  # 6
    return _stage_due(game, setup)


def _stage_due(game: Game, setup: Setup) -> int:
    actions = game.steals_left | game.explosions_left
    if not actions:
        note(game, setup, events.SETTLED, 0, 0)
        if _has_equal_turns(setup):
            _plan_the_end(game, setup)
    return either(actions, ACT, either(winner_of(game, setup) == NOBODY, ROLL, OVER))  # 7


def _plan_the_end(game: Game, setup: Setup) -> None:
    """With equal turns, whoever alone leads with the target wins when the round ends."""
    game.last_roll = setup.rules.max_rolls
    if sole_leader(game, setup) != NOBODY:
        game.last_roll = min(setup.rules.max_rolls, game.rolls + _rolls_left_in_round(game, setup))


def _rolls_left_in_round(game: Game, setup: Setup) -> int:
    return -game.rolls % (wide(setup.players) * setup.rules.rolls_per_turn)


def winner_of(game: Game, setup: Setup) -> int:
    if _has_equal_turns(setup):
        return NOBODY if _rolls_left_in_round(game, setup) else sole_leader(game, setup)
    me = game.me & (MAX_PLAYERS - 1)
    return either(game.score[me] >= setup.rules.target, me, NOBODY)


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


def _keep_card(game: Game, setup: Setup, place: int) -> None:
    """A stack card goes under the pile, and any other to the roller."""
    face = game.row >> place
    card = face & INDEX_MASK
    game.row &= ~(FACE_MASK << place)
    put_under_if(game, card, face >> STACK & 1)
    give(game, setup, card)
    note(game, setup, events.WON, place, card)


def _turn_up(game: Game, setup: Setup, place: int, card: int) -> None:
    game.row |= wide(setup.face[card]) << place
    note(game, setup, events.TURNED_UP, place, card)


def give(game: Game, setup: Setup, card: int) -> None:
    """Lays a card before the roller. A stack card adds nothing, which spares the caller a branch."""
    me = game.me & (MAX_PLAYERS - 1)
    game.held[(card >> 6) * MAX_PLAYERS + me] |= setup.kept_bit[card]
    game.score[me] += setup.kept_points[card]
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
    card &= len(game.pile) - 1  # masks tell the compiler that an index is not negative
    victim = game.owner[card] & (MAX_PLAYERS - 1)
    take(game, setup, victim, card)
    give(game, setup, card)
    game.last_robbed_by[victim] = game.me
    game.steals += 1
    note(game, setup, events.STOLE, victim, card)


def explode(game: Game, setup: Setup, victim: int) -> None:
    """Step 5, for one explosiva."""
    game.explosions_left -= 1
    if victim == NO_OPTION:
        note(game, setup, events.EXPLOSION_LAPSED, 0, 0)
        return
    victim &= MAX_PLAYERS - 1
    for word in range(setup.words):
        cards = held_by(game, victim, word) & setup.explodable[word]
        while cards:
            card = word * 64 + lowest(cards)
            take(game, setup, victim, card)
            put_under_if(game, card, 1)
            cards = without_lowest(cards)
    shuffle_whole_pile(game)
    game.last_exploded_by[victim] = game.me
    game.explosions += 1
    note(game, setup, events.EXPLODED, victim, 0)
