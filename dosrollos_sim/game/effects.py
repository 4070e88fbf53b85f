"""Says what each symbol does. The rules, positions and advice ask here; released bots read symbols by name."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from dosrollos_sim.game.cards import Card, symbols_of
from dosrollos_sim.game.rules import Rules


class Effects(NamedTuple):
    """A card has the effects of all its symbols, and their counts add. docs/rules.md describes each."""

    steals: int = 0
    explosions: int = 0
    sweeps: bool = False
    goes_under: bool = False
    unstealable: bool = False
    unexplodable: bool = False

    @property
    def acts(self) -> bool:
        return bool(self.steals or self.explosions)

    @property
    def while_held(self) -> "Effects":
        """Leaves out those that happen only as the card is won from the row."""
        return self._replace(steals=0, explosions=0, sweeps=False, goes_under=False)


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
    by_symbol = _of_each_symbol(rules)
    by_effect = zip(Effects(), *(by_symbol[symbol] for symbol in symbols_of(card)), strict=True)
    totals: list[Any] = [any(parts) if isinstance(parts[0], bool) else sum(parts) for parts in by_effect]
    return Effects(*totals)


def can_be_kept(card: Card) -> bool:
    """Tells whether its winner keeps the card, which no rule changes."""
    return not effects_of(card, Rules()).goes_under


def actions_of(won: Iterable[Card], rules: Rules) -> set[tuple[int, int]]:
    """Returns the steals and explosions for winning just these cards, for each total that could win them all."""
    cards, found = [(card.number, effects_of(card, rules)) for card in won], set()
    for total in {number for number, _ in cards} if len(cards) <= rules.row_size else ():
        matched = [effects for number, effects in cards if number == total]
        if len(matched) == len(cards) or any(effects.sweeps for effects in matched):
            acting = [effects for _, effects in cards] if rules.swept_cards_act else matched
            found.add((sum(effects.steals for effects in acting), sum(effects.explosions for effects in acting)))
    return found


def most_actions(cards: Iterable[Card], rules: Rules) -> int:
    """Returns a bound on the steals, and on the explosions, that one roll can give."""
    effects = [effects_of(card, rules) for card in cards]
    return rules.row_size * max(1, *(one.steals for one in effects), *(one.explosions for one in effects))
