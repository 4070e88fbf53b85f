"""Says what each symbol does. The rules, positions and advice ask here; released bots read symbols by name."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from dosrollos_sim.game.cards import Card, Effects, symbols_of
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.words import in_words, plural


def _of_each_symbol(rules: Rules) -> dict[str, Effects]:
    return {
        "bolt": Effects(steals=1),
        "hand": Effects(unstealable=True, unexplodable=rules.hand_blocks_explosion),
        "stack": Effects(goes_under=True),
        "ojos": Effects(sweeps=True),
        "explosiva": Effects(explosions=1),
    }


@lru_cache(maxsize=4096)
def effects_of(card: Card, rules: Rules) -> Effects:
    by_symbol = _of_each_symbol(rules) | dict(card.own_symbols)
    by_effect = zip(Effects(), *(by_symbol[symbol] for symbol in symbols_of(card)), strict=True)
    adding: dict[type, Any] = {bool: any, int: sum, tuple: lambda parts: tuple(sorted(set().union(*parts)))}
    return Effects(*(adding[type(parts[0])](parts) for parts in by_effect))


def totals_of(card: Card) -> list[int]:
    """Returns the dice totals that win the card."""
    return sorted({card.number, *effects_of(card, Rules()).also_on})


def effects_in_words(effects: Effects) -> str:
    words = {
        "steals": f"steals {plural(effects.steals, 'card')}",
        "explosions": f"gives {plural(effects.explosions, 'explosion')}",
        "sweeps": "takes the row",
        "goes_under": "goes under the pile",
        "unstealable": "cannot be stolen",
        "unexplodable": "survives an explosion",
        "shields": "is all that its holder loses in an explosion",
        "extra_rolls": f"gives {plural(effects.extra_rolls, 'more roll')}",
        "also_on": f"is also won on {in_words(effects.also_on or [''], 'or')}",
    }
    return in_words([words[name] for name, value in effects._asdict().items() if value] or ["does nothing"])


def can_be_kept(card: Card) -> bool:
    """Tells whether its winner keeps the card, which no rule changes."""
    return not effects_of(card, Rules()).goes_under


def actions_of(won: Iterable[Card], rules: Rules) -> set[tuple[int, int, int]]:
    """Returns the steals, explosions and extra rolls for winning just these cards, for each total that could."""
    cards, found = [(totals_of(card), effects_of(card, rules)) for card in won], set()
    for total in {total for totals, _ in cards for total in totals} if len(cards) <= rules.row_size else ():
        matched = [effects for totals, effects in cards if total in totals]
        if len(matched) == len(cards) or any(effects.sweeps for effects in matched):
            acting = [effects for _, effects in cards] if rules.swept_cards_act else matched
            steals, explosions = sum(one.steals for one in acting), sum(one.explosions for one in acting)
            found.add((steals, explosions, sum(one.extra_rolls for one in acting)))
    return found


def most_actions(cards: Iterable[Card], rules: Rules) -> int:
    """Returns a bound on the steals, and on the explosions, that one roll can give."""
    effects = [effects_of(card, rules) for card in cards]
    return rules.row_size * max(1, *(one.steals for one in effects), *(one.explosions for one in effects))
