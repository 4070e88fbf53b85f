"""A watcher that counts how games flow, for the balance report."""

from typing import Annotated

import numpy as np

from dosrollos_sim.game.rules import MAX_PLAYERS, ROW_PLACES
from dosrollos_sim.kernel import events
from dosrollos_sim.kernel.bits import either
from dosrollos_sim.kernel.state import FACE_BITS, NOBODY, NUMBER_MASK, NUMBER_SHIFT, Byte, Game, Setup
from dosrollos_sim.kernel.tally import OFFSETS, add

HITS, LEAD_CHANGES, COMEBACKS = OFFSETS["hits"], OFFSETS["lead_changes"], OFFSETS["comebacks"]
LAPSED_STEALS, LAPSED_EXPLOSIONS = OFFSETS["lapsed_steals"], OFFSETS["lapsed_explosions"]
HALFWAY_WINS, ROW_ROLLS = OFFSETS["halfway_wins"], OFFSETS["row_rolls"]

Count = Annotated[int, "u4"]


class FlowGame(Game):
    row_rolls: Annotated[list[int], "u4", 16]
    hits: Count
    lapsed_steals: Count
    lapsed_explosions: Count
    lead_changes: Count
    leader: Byte
    led: Byte  # whether anyone has scored yet
    shaken: Byte  # whether someone lost points on this roll
    halfway: Byte  # whether anyone has had half the target
    halfway_leader: Byte
    far_behind: Byte  # the seats that trailed that player by a quarter of the target or more


def _count_row_rolls(game: FlowGame, face: int, rolls: int) -> None:
    """A card's time in the row is the roll at which it leaves less the roll at which it came."""
    game.row_rolls[face >> NUMBER_SHIFT & NUMBER_MASK] += rolls


def _follow_lead(game: FlowGame, setup: Setup) -> None:
    """A leader keeps the lead until someone has more."""
    me, before = game.me & 7, game.leader & 7
    leader = either(game.score[me] > game.score[before], me, before)
    if game.shaken:
        game.shaken = 0
        for seat in range(setup.players):
            leader = either(game.score[seat] > game.score[leader], seat, leader)
    game.lead_changes += game.led & (leader != before)
    game.led |= game.score[me] > 0
    game.leader = leader
    if 2 * game.score[me] >= setup.target and not game.halfway:
        game.halfway, game.halfway_leader = 1, me
        for seat in range(MAX_PLAYERS):
            game.far_behind |= either(4 * (game.score[me] - game.score[seat]) >= setup.target, 1 << seat, 0)


def note_flow(game: FlowGame, setup: Setup, event: np.int64, first: int, second: int) -> None:
    if event == events.TURNED_UP:
        _count_row_rolls(game, setup.face[second], -game.rolls)
    elif event == events.WON:
        _count_row_rolls(game, setup.face[second], game.rolls)
    elif event == events.ROLLED:
        game.hits += 1
    elif event == events.STEAL_LAPSED:
        game.lapsed_steals += 1
    elif event == events.EXPLOSION_LAPSED:
        game.lapsed_explosions += 1
    elif event == events.SETTLED:
        _follow_lead(game, setup)
    else:
        game.shaken = 1


def tally_flow(game: FlowGame, setup: Setup, winner: int, tally: np.ndarray) -> None:
    add(tally, LAPSED_STEALS, game.lapsed_steals)
    add(tally, LAPSED_EXPLOSIONS, game.lapsed_explosions)
    if winner == NOBODY:
        return  # its idle rolls would swamp the figures of all other games
    add(tally, HITS, game.hits)
    add(tally, LEAD_CHANGES, game.lead_changes)
    add(tally, HALFWAY_WINS, winner == game.halfway_leader)
    add(tally, COMEBACKS, game.far_behind >> winner & 1)
    for place in range(ROW_PLACES):
        _count_row_rolls(game, game.row >> place * FACE_BITS, game.rolls)
    for number in range(2, 13):
        add(tally, ROW_ROLLS + number, game.row_rolls[number])
