"""Reads the short text by which people name a card."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from dosrollos_sim.errors import InputError, Problems, shown
from dosrollos_sim.game.cards import SYMBOLS, Card, OwnSymbol, make_card, symbols_of
from dosrollos_sim.game.deck import MAX_CARDS, Deck
from dosrollos_sim.reading import values
from dosrollos_sim.reading.spelling import plain, read_symbols

CardLike = Card | str | int

_CARD = re.compile(r"(?:an? )?(\d{1,4})\s*(?:(?::|worth )\s*(\d{1,9}))?(?:[\s+,]+(?:with (?:an? )?)?(\D*))?", re.ASCII)
_COUNT_FIRST = re.compile(r"(?P<count>[\d.]+) ?[x×*] ?(?P<card>\d.*)")
_COUNT_LAST = re.compile(r"(?P<card>.+?)((?<=\d)| )\(?[x×*] ?(?P<count>\d+)\)?")
_TOLD_BY_NUMBER = {name for name, symbol in SYMBOLS.items() if symbol.only_on}


def _parts(text: object, own: Sequence[OwnSymbol]) -> tuple[int, int | None, set[str]]:
    """Reads '7:5 bolt' or 'a 7 worth 5 with bolt'. The points may be left out."""
    match = _CARD.fullmatch(plain(re.sub("[()]", " ", str(text))))
    if not match:
        raise InputError(f"{shown(text)} is not a card; write one like 7, '7 bolt' or '7 worth 5 with bolt'.")
    return int(match[1]), int(match[2]) if match[2] else None, set(read_symbols(match[3] or "", own))


def read_card(text: object, own: Sequence[OwnSymbol] = ()) -> Card:
    """Reads a card where there is no deck to look it up in."""
    number, points, symbols = _parts(text, own)
    if points is None:
        raise InputError(f"{shown(text)} needs its points, like '7:5 bolt'.")
    return make_card(number, points, symbols, own)


def read_cards(texts: object, own: Sequence[OwnSymbol] = ()) -> tuple[Card, ...]:
    """Reads a list such as '3 x 7:5, 8:8 bolt x2'."""
    cards = []
    for text in values.listed(texts):
        words = plain(str(text))
        counted = _COUNT_FIRST.fullmatch(words) or _COUNT_LAST.fullmatch(words)
        card, count = (counted["card"], counted["count"]) if counted else (words, 1)
        cards += [read_card(card, own)] * values.whole_number(count, "a count", 0, MAX_CARDS)
    return tuple(cards)


def read_card_names(names: object, deck: Deck) -> dict[Card, str]:
    if not isinstance(names, Mapping):
        raise InputError('card_names must be a table, such as { "7:5" = "El Melón" }.')
    problems, found = Problems(), {}
    for card, name in names.items():
        with problems.noted(f"the name {shown(name)}"):
            found[find_card(card, deck)] = str(name)
    problems.raise_if_any()
    return found


def counted_cards(deck: Deck) -> list[str]:
    return [f"{count} x {card}" for card, count in Counter(sorted(deck.cards)).items()]


def find_card(text: CardLike, deck: Deck) -> Card:
    """Finds a card by its name, or by as much of its number, points and symbols as tells it from the deck's others."""
    kinds = fitting = _named(text, deck)
    if not fitting:
        number, points, symbols = _parts(text, deck.own_symbols)
        kinds = [card for card in dict.fromkeys(deck.cards) if card.number == number]
        priced = [card for card in kinds if points in (None, card.points)]
        fitting = [card for card in priced if set(symbols_of(card)) == symbols]
        if not fitting:
            fitting = [card for card in priced if set(symbols_of(card)) - _TOLD_BY_NUMBER == symbols]
        if not fitting and not symbols and len(priced) == 1:
            fitting = priced
    if len(fitting) == 1:
        return fitting[0]
    choices = ", ".join(f"'{card}'" for card in fitting or kinds)
    if fitting:
        raise InputError(f"{shown(str(text))} could be {choices}; write the one you mean.")
    others = f"; its {kinds[0].number}s are {choices}" if kinds else ""
    raise InputError(f"{deck.name} has no card {shown(str(text))}{others}.")


def _named(text: CardLike, deck: Deck) -> list[Card]:
    if not isinstance(text, str) or _CARD.fullmatch(plain(text)):
        return []
    return [card for card, names in deck.card_names.items() if plain(text) in map(plain, [names, *names.split(" / ")])]


def shortest_text(card: Card, deck: Deck) -> str | int:
    """Returns the least that a person need type for `find_card` to find this card."""
    symbols = [symbol for symbol in symbols_of(card) if symbol not in _TOLD_BY_NUMBER]
    short = " ".join([str(card.number), *symbols]) if symbols else card.number
    with suppress(InputError):
        if find_card(short, deck) == card:
            return short
    return str(card)
