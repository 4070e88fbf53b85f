"""A watcher that puts choices to two bots, the match's first and its last, and measures what each different pick gains.

The first bot plays on. Wherever the second would pick otherwise, the game is put aside, and that pick is played to the
end on the same dice, with the second bot in the seat:

    the first bot's game ────┬──────────┬────── wins c         gain 1 = b - a
                             │          └────── wins b         gain 2 = c - b
                             └───────────────── wins a

After the first bot's own pick, the second would play alike up to the next fork. So the next fork's result is also
the worth of that pick, and a game's gains add up to exactly c - a: the first bot's result less the second's.
This is the performance difference lemma.

If the two are the match's only bots, both have seats, and only how often they agree is counted.
"""

from typing import Annotated

import numpy as np

from dosrollos_sim.game.rules import LATE
from dosrollos_sim.kernel import hooks
from dosrollos_sim.kernel.bits import either, lowest, wide, without_lowest
from dosrollos_sim.kernel.choices import NO_OPTION, biggest_points, bot_in, options_in, with_bot_in, words
from dosrollos_sim.kernel.counts import offsets
from dosrollos_sim.kernel.forks import copy_game
from dosrollos_sim.kernel.hooks import DONE, add, luck_of
from dosrollos_sim.kernel.luck.ledger import FINE_UNIT
from dosrollos_sim.kernel.play import ACT, act_on, winner_of
from dosrollos_sim.kernel.records import SCRATCH
from dosrollos_sim.kernel.row import places_with
from dosrollos_sim.kernel.state import Setup
from dosrollos_sim.kernel.watchers.options_log import RATING, WIDTH, RatedGame, write_option, write_table
from dosrollos_sim.kernel.watchers.watcher import Watcher, floats_at, new_rows, write_at

# A choice is in one group of each kind. A set of groups has a bit for each, in this order.
GROUPS = {
    "all": ("all",),
    "action": ("steal", "explode"),
    "phase": ("early", "middle", "late"),
    "standing": ("leading", "in between", "last"),
    "winning_move": ("at hand", "none"),
    "bolt_in_row": ("yes", "no"),
    "explosiva_in_row": ("yes", "no"),
    "points_given_up": ("equal cards", "a few", "many", "takes more", "an explosion"),
}
FIRST_GROUPS = offsets({by: len(groups) for by, groups in GROUPS.items()}, 0)
_ALL, _ACTION, _PHASE, _STANDING, _WINNING_MOVE, _BOLT, _EXPLOSIVA, _GIVEN_UP = FIRST_GROUPS
_GROUP_COUNT = sum(map(len, GROUPS.values()))
A_FEW = 0.05  # of the target: the most points that count as a few
MIDDLE = 0.5  # of the target: the highest score at which that phase begins

# Deals are counted in so many clusters, by their remainder, and intervals come from the spread between those.
# Agreement is counted for steals and then explosions: choices with several moves, that differ, and that clash.
CLUSTERS = 1024
_OPEN, _DIFFERING, _CLASHING, _FIGURES = range(4)
_AGREEMENTS = 2 * _FIGURES
SIZES = {"agreement": CLUSTERS * _AGREEMENTS, "gains": CLUSTERS * _GROUP_COUNT, "differences": _GROUP_COUNT}
_AGREEMENT, _GAINS, _DIFFERENCES = offsets(SIZES)

# A row of the log is one of options_log.py for the first bot's pick, and then these.
SECOND_VICTIM, SECOND_CARD, ITS_GROUPS, GAIN = range(WIDTH, WIDTH + 4)
LOG_WIDTH = GAIN + 1

_PLAYING, _ASKING_THE_OTHER, _FORKED = range(3)
Kept = Annotated[int, "i8", SCRATCH]  # stays as it is when the game that was put aside comes back


class ComparedGame(RatedGame):
    doing: Kept
    chooser: Kept  # the seat, and the bot that really holds it
    chooser_bot: Kept
    own_pick: Kept
    own_rating: Annotated[float, "f8", SCRATCH]
    own_best: Annotated[list[int], "i8", "words", SCRATCH]  # the options that were rated as highly
    # Of the latest fork, whose gain is known once the next result is.
    open_groups: Kept
    open_row: Kept  # its address in the log, or 0
    open_result: Kept
    next_groups: Kept  # the same, for a fork that is being played
    next_row: Kept
    agreement: Annotated[list[int], "i8", _AGREEMENTS, SCRATCH]
    gains: Annotated[list[int], "i8", _GROUP_COUNT, SCRATCH]  # in FINE_UNIT
    differences: Annotated[list[int], "i8", _GROUP_COUNT, SCRATCH]


def _seat(game: ComparedGame, bot: int) -> None:
    game.seating = with_bot_in(game.seating, game.chooser, bot)


def _take_pick(game: ComparedGame, aside: ComparedGame, setup: Setup, option: int) -> int:
    """Fills `hooks.take_pick`. To ask the other bot, it seats that one and leaves the choice due."""
    bot = bot_in(game.seating, game.me)
    if game.doing == _PLAYING and (bot == 0 or bot == setup.last_bot):
        game.doing, game.chooser, game.chooser_bot = _ASKING_THE_OTHER, game.me, bot
        game.own_pick, game.own_rating = option, game.ratings[option]
        for word in range(words(setup)):
            game.own_best[word] = _rated_like(game, setup, option, word)
        _seat(game, wide(setup.last_bot) - bot)
        return ACT
    if game.doing == _ASKING_THE_OTHER:
        _count_agreement(game, setup, option)
        if option != game.own_pick and setup.last_bot > 1:
            game.doing, game.is_common, game.next_groups = _FORKED, 0, _groups_of(game, setup, option)
            game.next_row = _log(game, setup, option) if setup.log_room else 0
            copy_game(aside, game)
        else:
            game.doing, option = _PLAYING, game.own_pick
            _seat(game, game.chooser_bot)
    return act_on(game, setup, option)


def _take_result(game: ComparedGame, aside: ComparedGame, setup: Setup) -> int:
    """Fills `hooks.take_result`. After a fork, the game that was put aside goes on with the first bot's pick."""
    result = FINE_UNIT * (winner_of(game, setup) == game.chooser) - luck_of(game, setup, game.chooser)
    gain, groups = result - game.open_result, game.open_groups
    while groups:
        game.gains[lowest(groups)] += gain
        game.differences[lowest(groups)] += 1
        groups = without_lowest(groups)
    if game.open_row:
        floats_at(game.open_row, LOG_WIDTH)[GAIN] = gain / FINE_UNIT
    game.open_groups, game.open_row, game.open_result = game.next_groups, game.next_row, result
    game.next_groups = game.next_row = 0
    if game.doing != _FORKED:
        return DONE
    copy_game(game, aside)
    game.doing = _PLAYING
    _seat(game, game.chooser_bot)
    return act_on(game, setup, game.own_pick)


def _rated_like(game: ComparedGame, setup: Setup, pick: int, word: int) -> int:
    options, alike = options_in(game, setup, word), 0
    while options:
        alike |= either(game.ratings[64 * word + lowest(options)] == game.ratings[pick], 1 << lowest(options), 0)
        options = without_lowest(options)
    return alike


def _count_agreement(game: ComparedGame, setup: Setup, pick: int) -> None:
    """Compares the two bots' sets of best moves. Copies of one card lie next to each other in the deck."""
    kinds = victims = differ = shared = 0
    latest, ours, theirs = NO_OPTION, 0, 0  # a kind of card, and the victims from whom each bot would take it
    for word in range(words(setup)):
        options = options_in(game, setup, word)
        while options:
            bit, options = lowest(options), without_lowest(options)
            kind, victim = 0, bit
            if game.steals_left:
                kind, victim = wide(setup.first_copy[64 * word + bit]), wide(game.owner[64 * word + bit])
            if kind != latest:
                kinds, differ = kinds + 1, differ | (ours ^ theirs)
                latest, ours, theirs = kind, 0, 0
            ours |= either(game.own_best[word] >> bit & 1, 1 << victim, 0)
            theirs |= either(game.ratings[64 * word + bit] == game.ratings[pick], 1 << victim, 0)
            victims, shared = victims | (1 << victim), shared | (ours & theirs)
    first = 0 if game.steals_left else _FIGURES
    game.agreement[first + _OPEN] += kinds > 1 or without_lowest(victims) != 0
    game.agreement[first + _DIFFERING] += differ != 0 or ours != theirs
    game.agreement[first + _CLASHING] += shared == 0


def _points_given_up(game: ComparedGame, setup: Setup, second_pick: int) -> int:
    """Returns the place of the choice's group among those of its kind."""
    if not game.steals_left:
        return 4
    given_up = wide(setup.points[second_pick]) - wide(setup.points[game.own_pick])
    if given_up <= 0:
        return 3 if given_up else 0
    return 1 if given_up <= A_FEW * setup.rules.target else 2


def _groups_of(game: ComparedGame, setup: Setup, second_pick: int) -> int:
    own, target = game.score[game.chooser], setup.rules.target
    top, bottom, loot = own, own, 0
    for seat in range(wide(setup.players)):
        top, bottom = max(top, game.score[seat]), min(bottom, game.score[seat])
        loot = max(loot, either(seat == game.chooser, 0, biggest_points(game, setup, seat)))
    is_stealing = game.steals_left > 0
    groups = (
        _ALL,
        _ACTION + (0 if is_stealing else 1),
        _PHASE + (2 if top >= LATE * target else 1 if top >= MIDDLE * target else 0),
        _STANDING + (0 if own == top else 2 if own == bottom else 1),
        _WINNING_MOVE + (0 if is_stealing and own + loot >= target else 1),
        _BOLT + (0 if places_with(game, setup, setup.steals) else 1),
        _EXPLOSIVA + (0 if places_with(game, setup, setup.explosions) else 1),
        _GIVEN_UP + _points_given_up(game, setup, second_pick),
    )
    members = 0
    for group in groups:
        members |= 1 << group
    return members


def _log(game: ComparedGame, setup: Setup, second_pick: int) -> int:
    address = new_rows(setup, 1, LOG_WIDTH)
    row = floats_at(address, LOG_WIDTH)
    victim, card = (wide(game.owner[second_pick]), second_pick) if game.steals_left else (second_pick, NO_OPTION)
    write_at(row, SECOND_VICTIM, (victim, card, game.next_groups))
    _seat(game, game.chooser_bot)
    write_table(game, setup, row)
    write_option(game, row, 0, game.own_pick)
    write_at(row, RATING, (game.own_rating, 1))
    _seat(game, wide(setup.last_bot))
    return address


def _tally(game: ComparedGame, setup: Setup, winner: int, tally: np.ndarray) -> None:
    cluster = game.deal % CLUSTERS
    for n in range(_AGREEMENTS):
        add(tally, _AGREEMENT + cluster * _AGREEMENTS + n, game.agreement[n])
        game.agreement[n] = 0
    for group in range(_GROUP_COUNT):
        add(tally, _GAINS + cluster * _GROUP_COUNT + group, game.gains[group])
        add(tally, _DIFFERENCES + group, game.differences[group])
        game.gains[group] = game.differences[group] = 0


DIFFERENCES = Watcher(
    "comparison of two bots",
    ComparedGame,
    tally=_tally,
    sizes=SIZES,
    wants_ratings=True,
    remembers=True,
    detours={hooks.take_pick: _take_pick, hooks.take_result: _take_result},
)
