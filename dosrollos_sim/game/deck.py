"""A deck: a checked, sorted collection of cards with a name."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import Card, card_in_words, check_card, make_card, symbols_of
from dosrollos_sim.game.effects import can_be_kept
from dosrollos_sim.game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, by_seat

if TYPE_CHECKING:
    import pandas as pd

MIN_CARDS, MAX_CARDS = 3, 250


@dataclass(frozen=True)
class Deck:
    """Two decks are equal when they hold the same cards, whatever their names or order."""

    cards: tuple[Card, ...]
    name: str = field(compare=False)
    stand_in: bool = field(default=False, compare=False)
    source: str | None = field(default=None, compare=False)  # the shipped name or the path that it was read from
    card_names: Mapping[Card, str] = field(default_factory=dict, compare=False)
    ignored_columns: tuple[str, ...] = field(default=(), compare=False)  # of its file

    def __post_init__(self) -> None:
        if not MIN_CARDS <= len(self.cards) <= MAX_CARDS:
            raise InputError(f"{self.name} has {len(self.cards)} cards; a deck needs {MIN_CARDS} to {MAX_CARDS}.")
        for card in self.cards:
            check_card(card)
        # Sorted, so that the order of a file's rows changes no game. The kernel relies on points coming first.
        plain = (make_card(int(card.number), int(card.points), symbols_of(card)) for card in self.cards)
        object.__setattr__(self, "cards", tuple(sorted(plain, key=lambda card: (card.points, card))))

    def __len__(self) -> int:
        return len(self.cards)

    def __repr__(self) -> str:
        return f"<Deck {self.label}: {len(self)} cards, {self.keepable_points} points that can be kept>"

    @property
    def label(self) -> str:
        return f"{self.name} (a stand-in, not the published cards)" if self.stand_in else self.name

    @property
    def keepable_points(self) -> int:
        return sum(card.points for card in self.cards if can_be_kept(card))

    def describe(self, card: Card) -> str:
        """Returns the card in words, with its name if it has one."""
        words = card_in_words(card)
        return f"{self.card_names[card]} ({words})" if card in self.card_names else words

    def to_frame(self) -> "pd.DataFrame":
        """Returns one row per kind of card, with the columns of a deck file."""
        import pandas as pd

        return pd.DataFrame(deck_rows(self))


def deck_rows(deck: Deck) -> list[dict[str, Any]]:
    rows = []
    for card, count in Counter(sorted(deck.cards)).items():
        row = {"number": card.number, "points": card.points, "symbols": "+".join(symbols_of(card)), "count": count}
        if deck.card_names:
            row["name"] = deck.card_names.get(card, "")
        rows.append(row)
    return rows


def check_winnable(deck: Deck, rules: Rules, players: int = MAX_PLAYERS) -> None:
    if deck.keepable_points + max(by_seat(rules.head_start, players)) < rules.target:
        raise InputError(
            f"nobody can reach {rules.target:,} with {deck.name}: its cards that can be kept add up to "
            f"{deck.keepable_points:,} points. Add cards or lower the rule target."
        )


def can_run_out(deck: Deck, rules: Rules) -> list[int]:
    """Returns the player counts whose players have room, all still short of the target, for every point."""
    sizes = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    return [n for n in sizes if deck.keepable_points + sum(by_seat(rules.head_start, n)) <= n * (rules.target - 1)]


def without_symbols(deck: Deck, symbols: Iterable[str]) -> Deck:
    """Returns the same cards with these symbols rubbed off."""
    blank: dict[str, Any] = dict.fromkeys(symbols, False)
    cards = tuple(card._replace(**blank) for card in deck.cards)
    return Deck(cards, f"{deck.name} without {', '.join(blank)}", deck.stand_in)
