"""Fills the kernel's records from a deck and rules. Never compiled."""

from collections.abc import Iterable
from functools import lru_cache

from dosrollos_sim.game.cards import SYMBOLS, Effects, effects_of, totals_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import MAX_PLAYERS, MAX_ROLLS, Rules, by_seat
from dosrollos_sim.kernel.house import USUAL_SWEEP
from dosrollos_sim.kernel.luck import guess
from dosrollos_sim.kernel.records import capacity_for
from dosrollos_sim.kernel.row import whole_row
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, Totals

# The effects that are a count or a switch fit one word, with so many bits each.
PACKED_EFFECTS, EFFECT_BITS = [name for name, usual in Effects._field_defaults.items() if isinstance(usual, int)], 6
assert len(PACKED_EFFECTS) * EFFECT_BITS < 64, "another effect needs a second word"


def card_set(cards: Iterable[int], words: int) -> list[int]:
    mask = sum(1 << card for card in cards)
    return [mask >> 64 * word & (2**64 - 1) for word in range(words)]


@lru_cache(maxsize=64)
def make_setup(deck: Deck, rules: Rules, players: int) -> Setup:
    """The setup is shared between callers, so copy it before changing it."""
    setup = Setup(capacity_for(len(deck)))
    seated = {
        name: by_seat(by_seat(v, players), MAX_PLAYERS) for name, v in rules._asdict().items() if type(v) is tuple
    }
    setup.rules = rules._replace(**seated)  # type: ignore[arg-type]
    setup.players, setup.cards, setup.words = players, len(deck), -(-len(deck) // 64)
    setup.round_step = -(-(2**64) // (players * rules.rolls_per_turn))
    setup.games_per_deal = setup.deals_per_cycle = 1
    effects = [effects_of(card, rules) for card in deck.cards]
    for index, (card, its_effects) in enumerate(zip(deck.cards, effects, strict=True)):
        setup.number[index], setup.points[index] = card.number, card.points
        setup.symbols[index] = sum(getattr(card, symbol) << bit for bit, symbol in enumerate(SYMBOLS))
        for name in vars(setup).keys() & Effects._fields:
            getattr(setup, name)[index] = int(getattr(its_effects, name))
        setup.first_copy[index] = setup.first_copy[index - 1] if index and card == deck.cards[index - 1] else index
        setup.effects[index] = sum(getattr(its_effects, one) << EFFECT_BITS * n for n, one in enumerate(PACKED_EFFECTS))
        setup.other_totals[index] = sum(1 << total for total in its_effects.also_on)
        totals = {card.number, *its_effects.also_on}
        setup.winning_throws[index] = sum(1 << throw for throw in range(36) if 2 + throw // 6 + throw % 6 in totals)
        if not its_effects.goes_under:
            setup.kept_points[index], setup.kept_bit[index] = card.points, 1 << index % 64
    sweeping = (card for card, its_effects in zip(deck.cards, effects, strict=True) if its_effects.sweeps)
    setup.has_other_sweeps = any(totals_of(card) != [USUAL_SWEEP] for card in sweeping)
    going_under = (one for its_effects in effects if its_effects.goes_under for one in its_effects.declared)
    setup.cards_under_act = rules.clear_row_after > 0 or any(one.when == "won" for one in going_under)
    setup.patience, setup.deck_cards = rules.clear_row_after or 2 * MAX_ROLLS, deck.cards
    with_symbol = (sum(getattr(card, symbol) for card in deck.cards) for symbol in SYMBOLS)
    setup.totals = Totals(sum(card.points for card in deck.cards), deck.keepable_points, *with_symbol)
    words = len(setup.in_deck)
    setup.in_deck = card_set(range(len(deck)), words)
    setup.stealable = card_set((index for index, one in enumerate(effects) if not one.unstealable), words)
    setup.explodable = card_set((index for index, one in enumerate(effects) if not one.unexplodable), words)
    setup.shielding = card_set((index for index, one in enumerate(effects) if one.shields), words)
    setup.per_card = max(1, sum(not one.goes_under for one in effects)) / max(1, deck.keepable_points)
    guess.fill_in(setup, deck, effects)
    return setup


def new_game(setup: Setup, record: type[Game] = Game) -> Game:
    game = record(capacity_for(setup.cards))
    game.pile[: setup.cards] = range(setup.cards)
    game.seam = game.bottom = setup.cards
    game.gaps, game.clear_at = whole_row(setup), setup.patience
    game.score[: setup.players] = setup.rules.head_start[: setup.players]
    game.last_robbed_by, game.last_exploded_by = [NOBODY] * MAX_PLAYERS, [NOBODY] * MAX_PLAYERS
    return game
