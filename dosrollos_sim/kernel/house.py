"""What the house rules change. A head start needs nothing here: it is each seat's score when a game begins."""

from functools import lru_cache

from dosrollos_sim.game.cards import effects_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import DEFAULTS, MAX_PLAYERS, MAX_ROW_SIZE, RULES, Rules, Source, changed
from dosrollos_sim.kernel.bits import wide
from dosrollos_sim.kernel.hooks import has_house_rules
from dosrollos_sim.kernel.state import NOBODY, Game, Setup

_USUAL_ROW_SIZE = DEFAULTS["row_size"]
USUAL_SWEEP = 2  # the one total that can sweep the row in the usual build


@lru_cache(maxsize=1024)
def needs_house_build(deck: Deck, rules: Rules) -> bool:
    """Tells whether the game has anything that the kernel reads only behind `has_house_rules`."""
    if rules.book:
        return True
    unusual_sweep = any(effects_of(card, rules).sweeps and card.number != USUAL_SWEEP for card in deck.cards)
    new_effects = any(not one.usual for _, effects in deck.own_symbols for one in effects.declared)
    new_rules = any(RULES[name].source is Source.HOUSE for name in changed(rules).keys() - {"head_start"})
    return new_rules or unusual_sweep or new_effects


def row_size(setup: Setup) -> int:
    return setup.rules.row_size if has_house_rules() else _USUAL_ROW_SIZE


def most_places() -> int:
    """Returns the most places that a row has in this build: a constant, so that a loop over them unrolls."""
    return MAX_ROW_SIZE if has_house_rules() else _USUAL_ROW_SIZE


def anyone_has_the_target(game: Game, setup: Setup) -> bool:
    found = False
    for seat in range(MAX_PLAYERS):  # a fixed count unrolls
        found |= game.score[seat] >= setup.rules.target
    return found


def sole_leader(game: Game, setup: Setup) -> int:
    """Returns the seat that alone has the highest score, if that is at least the target; else NOBODY."""
    leader, top = NOBODY, setup.rules.target - 1
    for seat in range(wide(setup.players)):
        if game.score[seat] >= top:
            leader = seat if game.score[seat] > top else NOBODY
            top = game.score[seat]
    return leader
