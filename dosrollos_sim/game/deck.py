"""A deck: a checked, sorted collection of cards with a name."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import (
    SYMBOLS,
    Card,
    OwnSymbol,
    can_be_kept,
    card_in_words,
    check_card,
    effects_of,
    make_card,
    symbols_of,
)
from dosrollos_sim.game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, by_seat
from dosrollos_sim.words import in_words, plural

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
    own_symbols: tuple[OwnSymbol, ...] = field(default=(), compare=False)  # an edition's, also those on no card
    edition_rules: Mapping[str, Any] | None = field(default=None, compare=False)  # None unless it is an edition

    def __post_init__(self) -> None:
        if not MIN_CARDS <= len(self.cards) <= MAX_CARDS:
            raise InputError(
                f"{self.name} has {plural(len(self.cards), 'card')}; a deck needs {MIN_CARDS} to {MAX_CARDS}."
            )
        for card in self.cards:
            check_card(card)
        # Sorted, so that the order of a file's rows changes no game. The kernel relies on points coming first.
        plain = (
            make_card(int(card.number), int(card.points), symbols_of(card), card.own_symbols) for card in self.cards
        )
        own = dict.fromkeys([*self.own_symbols, *(symbol for card in self.cards for symbol in card.own_symbols)])
        if len(dict(own.keys())) < len(own):
            raise InputError(f"two symbols of {self.name} have one name; take all its cards from one edition.")
        object.__setattr__(self, "own_symbols", tuple(own))
        object.__setattr__(self, "card_names", {c: name for c, name in self.card_names.items() if c in self.cards})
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

    @property
    def symbol_counts(self) -> dict[str, int]:
        """Returns how many cards bear each symbol that the deck could have."""
        names = [*SYMBOLS, *(symbol.name for symbol in self.own_symbols)]
        return {name: sum(name in symbols_of(card) for card in self.cards) for name in names}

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
    for card in set(deck.cards):
        if (effects := effects_of(card, rules)).shields and effects.unexplodable:
            raise InputError(f"the card '{card}' cannot both shield and survive an explosion; take one symbol off it.")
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
    gone = list(symbols)
    cards = (make_card(c.number, c.points, set(symbols_of(c)) - set(gone), c.own_symbols) for c in deck.cards)
    return Deck(tuple(cards), f"{deck.name} without {', '.join(gone)}", deck.stand_in)


def unseen_by_bots(deck: Deck, rules: Rules, only_champion: bool = False) -> str:
    """Returns a sentence about whatever in this game the shipped bots were not made for."""
    used = {name: effects for name, effects in deck.own_symbols if deck.symbol_counts[name]}
    by_all = [name for name, effects in used.items() if not all(one.learnt for one in effects.declared)]
    by_most = [name for name in used if name not in by_all]
    if rules.clear_row_after:
        by_most.append("clear_row_after")
    sentences = [f"No shipped bot can see {in_words(by_all)}."] if by_all else []
    if by_most and not only_champion:
        sentences.append(
            f"Of the shipped bots, only champion can see {in_words(by_most)}; the others do not plan for that."
        )
    return " ".join(sentences)
