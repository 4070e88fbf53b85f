"""Fills the kernel's records from a deck and rules. Never compiled."""

from collections.abc import Iterable
from functools import lru_cache

from dosrollos_sim.game.cards import SYMBOLS, Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules, by_seat
from dosrollos_sim.kernel.records import capacity_for
from dosrollos_sim.kernel.row import whole_row
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, Totals


def card_set(cards: Iterable[int], words: int) -> list[int]:
    mask = sum(1 << card for card in cards)
    return [mask >> 64 * word & (2**64 - 1) for word in range(words)]


@lru_cache(maxsize=64)
def make_setup(deck: Deck, rules: Rules, players: int) -> Setup:
    """Shared between callers: copy it before changing it."""
    setup = Setup(capacity_for(len(deck)))
    seated = {
        name: by_seat(by_seat(v, players), MAX_PLAYERS) for name, v in rules._asdict().items() if type(v) is tuple
    }
    setup.rules = rules._replace(**seated)  # type: ignore[arg-type]
    setup.players, setup.cards, setup.words = players, len(deck), -(-len(deck) // 64)
    setup.round_step = -(-(2**64) // (players * rules.rolls_per_turn))
    setup.games_per_deal = setup.deals_per_cycle = 1
    for field in vars(setup).keys() & Card._fields:  # a table by card, for each field that Setup declares
        getattr(setup, field)[: len(deck)] = (int(getattr(card, field)) for card in deck.cards)
    for index, card in enumerate(deck.cards):
        setup.symbols[index] = sum(getattr(card, symbol) << bit for bit, symbol in enumerate(SYMBOLS))
        if not card.stack:
            setup.kept_points[index], setup.kept_bit[index] = card.points, 1 << index % 64
    setup.stack_cards_act = any(card.stack and (card.bolt or card.explosiva) for card in deck.cards)
    with_symbol = (sum(getattr(card, symbol) for card in deck.cards) for symbol in SYMBOLS)
    setup.totals = Totals(sum(card.points for card in deck.cards), deck.keepable_points, *with_symbol)
    words = len(setup.in_deck)
    setup.in_deck = card_set(range(len(deck)), words)
    setup.stealable = card_set((index for index, card in enumerate(deck.cards) if not card.hand), words)
    setup.explodable = setup.stealable if rules.hand_blocks_explosion else setup.in_deck
    return setup


def new_game(setup: Setup, record: type[Game] = Game) -> Game:
    game = record(capacity_for(setup.cards))
    game.pile[: setup.cards] = range(setup.cards)
    game.seam = game.bottom = setup.cards
    game.gaps = whole_row(setup)
    game.score[: setup.players] = setup.rules.head_start[: setup.players]
    game.last_robbed_by, game.last_exploded_by = [NOBODY] * MAX_PLAYERS, [NOBODY] * MAX_PLAYERS
    return game
