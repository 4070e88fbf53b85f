"""A watcher that counts how games flow, for the measures of a deck."""

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS
from dosrollos_sim.kernel.bits import either, highest, lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import cards_offered, seats_offered, words
from dosrollos_sim.kernel.counts import offsets
from dosrollos_sim.kernel.dice import clock
from dosrollos_sim.kernel.hooks import add, has_house_rules
from dosrollos_sim.kernel.records import Byte, Count
from dosrollos_sim.kernel.state import NOBODY, Game, Setup
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher

# The first two are of all games. The rest are of finished ones, as an unfinished game's idle rolls would swamp them.
_NAMES = "lapsed_steals lapsed_explosions hits turns lucky_turns real_choices lead_changes comebacks halfway_wins"
SIZES = dict.fromkeys([*_NAMES.split(), "finished_steals", "finished_explosions", "clearings"], 1)
LAPSED_STEALS, LAPSED_EXPLOSIONS, HITS, TURNS, LUCKY_TURNS, REAL_CHOICES = offsets(SIZES)[:6]
LEAD_CHANGES, COMEBACKS, HALFWAY_WINS, FINISHED_STEALS, FINISHED_EXPLOSIONS, CLEARINGS = offsets(SIZES)[6:]


class FlowGame(Game):
    hits: Count
    lucky_turns: Count  # those in which a card was won
    latest_lucky_turn: Count
    real_choices: Count
    lapsed_steals: Count
    lapsed_explosions: Count
    lead_changes: Count
    clearings: Count
    latest_clearing: Count  # its roll
    leader: Byte
    led: Byte  # whether anyone has scored yet
    shaken: Byte  # whether someone may have lost points on this roll
    halfway: Byte  # whether anyone has had half the target
    halfway_leader: Byte
    far_behind: Byte  # the seats that trailed that player by a quarter of the target or more


def _turns(game: FlowGame, setup: Setup) -> int:
    return (clock(game, game.rolls) + setup.rules.rolls_per_turn - 1) // setup.rules.rolls_per_turn


def _follow_lead(game: FlowGame, setup: Setup) -> None:
    """A leader keeps the lead until someone has more."""
    me, before, target = game.me & 7, game.leader & 7, setup.rules.target
    leader = either(game.score[me] > game.score[before], me, before)
    if game.shaken or setup.has_rulebook or not game.rolls:  # a head start can give the lead before the first roll
        game.shaken = 0
        for seat in range(setup.players):
            leader = either(game.score[seat] > game.score[leader], seat, leader)
    game.lead_changes += game.led & (leader != before)
    game.led |= game.score[leader] > 0
    game.leader = leader
    if 2 * game.score[leader] >= target and not game.halfway:
        game.halfway, game.halfway_leader = 1, leader
        for seat in range(MAX_PLAYERS):
            game.far_behind |= either(4 * (game.score[leader] - game.score[seat]) >= target, 1 << seat, 0)


def _options_differ(game: FlowGame, setup: Setup) -> bool:
    """Tells whether the cards differ in their points, or the victims of an explosion in their scores."""
    least, most = 1 << 62, -(1 << 62)
    if game.steals_left:
        for word in range(words(setup)):
            cards = cards_offered(game, setup, word)
            if cards:  # a deck is sorted by points
                least = min(least, wide(setup.points[64 * word + lowest(cards)]))
                most = wide(setup.points[64 * word + highest(cards)])
    else:
        seats = seats_offered(game, setup)
        while seats:
            least, most = min(least, game.score[lowest(seats)]), max(most, game.score[lowest(seats)])
            seats = without_lowest(seats)
    return least < most


def _note(game: FlowGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
    if event == events.ROLLED:
        game.hits += 1
        game.shaken |= has_house_rules()  # whatever effects an edition has
        game.lucky_turns += _turns(game, setup) > game.latest_lucky_turn
        game.latest_lucky_turn = _turns(game, setup)
    elif event == events.CHOSE:
        game.real_choices += _options_differ(game, setup)
        game.shaken = 1
    elif event == events.STEAL_LAPSED:
        game.lapsed_steals += 1
    elif event == events.EXPLOSION_LAPSED:
        game.lapsed_explosions += 1
    elif event == events.CLEARED:  # which is told of each card
        game.clearings += game.rolls > game.latest_clearing
        game.latest_clearing = game.rolls
    elif event == events.SETTLED:
        _follow_lead(game, setup)


def _tally(game: FlowGame, setup: Setup, winner: int, tally: np.ndarray) -> None:
    add(tally, LAPSED_STEALS, game.lapsed_steals)
    add(tally, LAPSED_EXPLOSIONS, game.lapsed_explosions)
    if winner != NOBODY:
        add(tally, HITS, game.hits)
        add(tally, FINISHED_STEALS, game.steals)
        add(tally, FINISHED_EXPLOSIONS, game.explosions)
        add(tally, CLEARINGS, game.clearings)
        add(tally, TURNS, _turns(game, setup))
        add(tally, LUCKY_TURNS, game.lucky_turns)
        add(tally, REAL_CHOICES, game.real_choices)
        add(tally, LEAD_CHANGES, game.lead_changes)
        add(tally, HALFWAY_WINS, winner == game.halfway_leader)
        add(tally, COMEBACKS, game.far_behind >> winner & 1)


FLOW = Watcher("flow of games", FlowGame, _note, _tally, SIZES)
