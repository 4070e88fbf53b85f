"""The rules of Dos Rollos, a function a step. The numbers are those of docs/rules.md.

Steps 1 to 3 have two paths that must agree: `roll` takes the usual win one card at a time, which is faster, and
`win` takes any other. `_can_go_card_by_card` decides between them.

Each stage returns the stage that the game then waits for, so that a back end can take turns between games.
"""

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import (
    count,
    either,
    highest,
    lowest,
    only_lowest,
    through_lowest,
    unlikely,
    wide,
    without_lowest,
)
from dosrollos_sim.kernel.choices import NO_OPTION, bot_in, close_choice, has_option, held_by, word_of, words
from dosrollos_sim.kernel.dice import lengthen_turn, rolls_left_in, seat_at, throw_dice
from dosrollos_sim.kernel.hooks import ask, has_house_rules, note, weigh_luck
from dosrollos_sim.kernel.house import USUAL_SWEEP, anyone_has_the_target, sole_leader
from dosrollos_sim.kernel.pile import draw, draw_shuffled, pile_size, put_under_if, shuffle_whole_pile, shuffled_size
from dosrollos_sim.kernel.row import (
    filled_places,
    first_match_and_others,
    lay,
    match_new_throws,
    matched_places,
    matching_throws,
    places_with,
    total_in,
)
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, is_action_due
from dosrollos_sim.kernel.watchers import events

ROLL, THROW, OVER, ACT, WIN = range(5)  # the stages, numbered so that choosing between them is cheap


def play(game: Game, setup: Setup) -> int:
    """Plays to the end and returns the winner's seat, or NOBODY.

    It starts at step 4, so a game can begin at any choice. A new one has an empty row, which step 6 deals.
    """
    stage = settle(game, setup)
    while play_on(game, setup, stage) != OVER:
        stage = act(game, setup)
    return winner_of(game, setup)


def play_on(game: Game, setup: Setup, stage: int) -> int:
    """Plays to the next choice that has an option, and returns ACT; or to the end, and returns OVER."""
    while stage != OVER:
        if stage == ROLL:
            stage = roll(game, setup)
        elif stage == THROW:
            stage = throw(game, setup)
        elif stage == WIN:
            stage = win(game, setup)
        elif has_option(game, setup):
            return ACT
        else:
            stage = act_on(game, setup, NO_OPTION)
    return OVER


def throw(game: Game, setup: Setup) -> int:
    """The throws left in hand all miss. Rolls them, and takes 64 more, or as many as the rules leave."""
    if _is_cleared_by(game, setup, game.rolls + count(game.throws)) and filled_places(game, setup):
        return clear_row(game, setup)
    game.rolls += count(game.throws)
    if unlikely(game.rolls >= _last_roll(game, setup) or is_dead(game, setup)):
        return _skip_to_the_end(game, setup)
    throw_dice(game)
    while unlikely(game.rolls + count(game.throws) > setup.rules.max_rolls):
        game.throws ^= 1 << highest(game.throws)
    match_new_throws(game, setup)
    return either(matching_throws(game), ROLL, THROW)


def roll(game: Game, setup: Setup) -> int:
    """Rolls on until a total matches the row. Then, as a rule, takes steps 1 to 3 for the first card that it matches.

    If it matches another, the game comes back here for that one, and no further throw is rolled.
    """
    hit = only_lowest(matching_throws(game))
    rolled = game.throws & through_lowest(matching_throws(game))
    rolls = game.rolls + count(rolled)
    if _is_cleared_by(game, setup, rolls - 1):
        return clear_row(game, setup)
    if _has_equal_turns(setup) and rolls > game.last_roll:
        return _skip_to_the_end(game, setup)
    game.rolls, game.throws, game.me = rolls, game.throws ^ rolled, seat_at(game, setup, rolls)
    if rolled:
        weigh_luck(game, setup, matched_places(game))
        note(game, setup, events.ROLLED, matched_places(game), 0)
    if unlikely(not _can_go_card_by_card(game, setup, hit)):
        return WIN
    place, others = first_match_and_others(game)
    card, drawn = wide(game.row[place]), draw_shuffled(game)
    _claim(game, setup, setup.steals[card], setup.explosions[card], wide(setup.extra_rolls[card]))  # 1
    _keep_card(game, setup, place, card)  # 2
    _turn_up(game, setup, place, drawn)  # 3
    return _stage_due(game, setup, others | game.matching[place])


def _can_go_card_by_card(game: Game, setup: Setup, hit: int) -> bool:
    """Tells whether taking steps 1 to 3 for one card at a time comes to the same as `win`, which takes each for all.

    It does if nothing sweeps the row, and a shuffled card is left: then the row has no gap, and no card that goes
    under the pile now is drawn. With no action due, step 6 follows at once, so the rules may skip step 3.
    """
    if unlikely(_may_sweep(game, setup, hit)) or unlikely(shuffled_size(game) == 0):
        return False
    if unlikely(not setup.rules.refill_before_actions):
        acting = places_with(game, setup, setup.steals) | places_with(game, setup, setup.explosions)
        return not acting & matched_places(game)
    return True


def _may_sweep(game: Game, setup: Setup, hit: int) -> int:
    if has_house_rules() and setup.has_other_sweeps:
        return matched_places(game) & places_with(game, setup, setup.sweeps)
    return hit & game.throws_of[USUAL_SWEEP]


def win(game: Game, setup: Setup) -> int:
    """Steps 1 to 3. The roller wins each card whose number is the total, or the whole row if one of those sweeps."""
    matched = matched_places(game)
    won = either(matched & places_with(game, setup, setup.sweeps), filled_places(game, setup), matched)  # 1
    acting = either(setup.rules.swept_cards_act, won, matched)
    steals, explosions = total_in(game, acting, setup.steals), total_in(game, acting, setup.explosions)
    _claim(game, setup, steals, explosions, total_in(game, acting, setup.extra_rolls))
    keep(game, setup, won)  # 2
    if setup.rules.refill_before_actions:
        refill(game, setup)  # 3
    return settle(game, setup)


def _claim(game: Game, setup: Setup, steals: int, explosions: int, extra_rolls: int) -> None:
    game.steals_left += steals
    game.explosions_left += explosions
    if has_house_rules():
        game.clear_at = game.rolls + setup.patience
        if unlikely(extra_rolls):
            lengthen_turn(game, setup, game.rolls, extra_rolls)
            note(game, setup, events.EXTRA_ROLLS, extra_rolls, 0)


def _is_cleared_by(game: Game, setup: Setup, roll: int) -> bool:
    """Tells whether misses up to this roll clear the row before the game ends."""
    return has_house_rules() and wide(game.clear_at) <= min(roll, _last_roll(game, setup))


def clear_row(game: Game, setup: Setup) -> int:
    """Under clear_row_after, makes the rolls that miss, and puts the row under the pile."""
    for _ in range(wide(game.clear_at) - game.rolls):
        game.throws = without_lowest(game.throws)
    game.rolls = wide(game.clear_at)
    game.me, game.clear_at = seat_at(game, setup, game.rolls), game.rolls + setup.patience
    weigh_luck(game, setup, 0)
    places = filled_places(game, setup)
    game.gaps |= places
    while places:
        place, places = lowest(places), without_lowest(places)
        game.matching[place] = 0
        put_under_if(game, wide(game.row[place]), 1)
        note(game, setup, events.CLEARED, place, wide(game.row[place]))
    return settle(game, setup)


def _has_equal_turns(setup: Setup) -> bool:
    return has_house_rules() and setup.rules.equal_turns


def _last_roll(game: Game, setup: Setup) -> int:
    return wide(game.last_roll) if _has_equal_turns(setup) else setup.rules.max_rolls


def _skip_to_the_end(game: Game, setup: Setup) -> int:
    """No score changes before the last roll."""
    game.rolls = _last_roll(game, setup)
    weigh_luck(game, setup, 0)
    return OVER


def is_dead(game: Game, setup: Setup) -> bool:
    """Tells whether no score can ever change again: any cards that are left only go under the pile."""
    if shuffled_size(game) or filled_places(game, setup) & ~places_with(game, setup, setup.goes_under):
        return False
    return not filled_places(game, setup) or not setup.cards_under_act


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
    if unlikely(game.gaps) and not is_action_due(game):
        refill(game, setup)  # 6
    return _stage_due(game, setup, matching_throws(game))


def _stage_due(game: Game, setup: Setup, matching: int) -> int:
    """`matching` is `matching_throws`, which a caller may know sooner than it could be read back."""
    is_due, cards_to_take = is_action_due(game), matching & ~game.throws
    if not is_due and not cards_to_take:
        note(game, setup, events.SETTLED, 0, 0)
        if _has_equal_turns(setup):
            _plan_the_end(game, setup)
    next_roll = either(matching, ROLL, THROW)
    once_settled = either(winner_of(game, setup) == NOBODY, next_roll, OVER)  # 7
    return either(cards_to_take, ROLL, either(is_due, ACT, once_settled))


def _plan_the_end(game: Game, setup: Setup) -> None:
    """With equal turns, whoever alone leads with the target wins when the round ends."""
    game.last_roll = setup.rules.max_rolls
    if unlikely(anyone_has_the_target(game, setup)) and sole_leader(game, setup) != NOBODY:
        game.last_roll = min(setup.rules.max_rolls, game.rolls + _rolls_left_in_round(game, setup))


def _rolls_left_in_round(game: Game, setup: Setup) -> int:
    return rolls_left_in(game, wide(setup.players) * setup.rules.rolls_per_turn)


def winner_of(game: Game, setup: Setup) -> int:
    if _has_equal_turns(setup):
        leader = sole_leader(game, setup) if unlikely(anyone_has_the_target(game, setup)) else NOBODY
        return NOBODY if leader == NOBODY or _rolls_left_in_round(game, setup) else leader
    me = game.me & (MAX_PLAYERS - 1)
    return either(game.score[me] >= setup.rules.target, me, NOBODY)


def keep(game: Game, setup: Setup, won: int) -> None:
    """Takes step 2 for these places."""
    game.gaps |= won
    while won:
        place, won = lowest(won), without_lowest(won)
        game.matching[place] = 0
        _keep_card(game, setup, place, wide(game.row[place]))


def refill(game: Game, setup: Setup) -> None:
    """Steps 3 and 6: fills the empty places, left to right, while the pile lasts."""
    while game.gaps and pile_size(game):
        _turn_up(game, setup, lowest(game.gaps), draw(game))
        game.gaps = without_lowest(game.gaps)


def _keep_card(game: Game, setup: Setup, place: int, card: int) -> None:
    """A stack card goes under the pile, and any other to the roller."""
    put_under_if(game, card, wide(setup.goes_under[card]))
    give(game, setup, card)
    note(game, setup, events.WON, place, card)


def _turn_up(game: Game, setup: Setup, place: int, card: int) -> None:
    lay(game, setup, place, card)
    note(game, setup, events.TURNED_UP, place, card)


def give(game: Game, setup: Setup, card: int) -> None:
    """Lays a card before the roller. A stack card adds nothing, which spares the caller a branch."""
    me = game.me & (MAX_PLAYERS - 1)
    game.held[word_of(setup, card) * MAX_PLAYERS + me] |= setup.kept_bit[card]
    game.score[me] += setup.kept_points[card]
    game.owner[card] = me


def take(game: Game, setup: Setup, victim: int, card: int) -> None:
    game.held[word_of(setup, card) * MAX_PLAYERS + victim] &= ~(1 << (card & 63))
    game.score[victim] -= setup.points[card]


def steal(game: Game, setup: Setup, card: int) -> None:
    """Takes step 4 for one steal."""
    game.steals_left -= 1
    if card == NO_OPTION:
        note(game, setup, events.STEAL_LAPSED, 0, 0)
        return
    card &= len(game.pile) - 1  # masks tell the compiler that an index is not negative
    victim = game.owner[card] & (MAX_PLAYERS - 1)
    take(game, setup, victim, card)
    give(game, setup, card)
    remember(game, game.stolen_points, victim, wide(setup.points[card]))
    game.last_robbed_by[victim] = game.me
    game.steals += 1
    note(game, setup, events.STOLE, victim, card)


def explode(game: Game, setup: Setup, victim: int) -> None:
    """Takes step 5 for one explosion."""
    game.explosions_left -= 1
    if victim == NO_OPTION:
        note(game, setup, events.EXPLOSION_LAPSED, 0, 0)
        return
    victim &= MAX_PLAYERS - 1
    shield, before = _first_shield(game, setup, victim) if has_house_rules() else NO_OPTION, game.score[victim]
    for word in range(words(setup)):
        cards = held_by(game, victim, word) & setup.explodable[word]
        if shield != NO_OPTION:
            cards = either(word == shield >> 6, 1 << (shield & 63), 0)
        while cards:
            card = word * 64 + lowest(cards)
            take(game, setup, victim, card)
            put_under_if(game, card, 1)
            remember(game, game.exploded_points, victim, wide(setup.points[card]))
            cards = without_lowest(cards)
    shuffle_whole_pile(game)
    game.last_exploded_by[victim] = game.me
    game.explosions += 1
    note(game, setup, events.EXPLODED, victim, either(shield == NO_OPTION, 0, 1))
    if shield == NO_OPTION:
        note(game, setup, events.BLEW_UP, victim, before - game.score[victim])
    else:
        note(game, setup, events.SHIELDED, victim, shield)


def remember(game: Game, taken: list[int], victim: int, points: int) -> None:
    if len(taken):
        taken[(game.me & (MAX_PLAYERS - 1)) * MAX_PLAYERS + victim] += points


def _first_shield(game: Game, setup: Setup, seat: int) -> int:
    for word in range(words(setup)):
        shields = held_by(game, seat, word) & setup.shielding[word]
        if shields:
            return 64 * word + lowest(shields)
    return NO_OPTION
