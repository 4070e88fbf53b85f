"""Hypothesis's strategies for decks, editions and rules."""

import itertools

from hypothesis import strategies as st

from dosrollos_sim import Card, Deck
from dosrollos_sim.game.cards import NUMBERS, SYMBOLS, Effects, OwnSymbol, bearing, make_card
from dosrollos_sim.game.rules import DEFAULTS, RULES, Rules, Source


@st.composite
def cards(draw):
    special_numbers = [symbol.only_on for symbol in SYMBOLS.values() if symbol.only_on]
    number = draw(st.sampled_from([*special_numbers * 2, *NUMBERS]))
    tenths = {name: {None: 3, number: 8}.get(symbol.only_on, 0) for name, symbol in SYMBOLS.items()}
    symbols = [name for name in SYMBOLS if draw(st.integers(0, 9)) < tenths[name]]
    return make_card(number, draw(st.sampled_from([0, 1, 5, 5, 10, 20, 1000])), symbols)


@st.composite
def decks(draw):
    kinds = draw(st.lists(cards(), min_size=2, max_size=20))
    size = draw(st.sampled_from([3, 4, 5, 6, 8, 12, 30, 63, 64, 65, 129, 250]))
    return Deck((Card(7, 9), *itertools.islice(itertools.cycle(kinds), size - 1)), "generated")


@st.composite
def rules_for(draw, deck, house):
    """Every declared rule varies; the house rules only if asked, since they have a kernel of their own."""
    target = max(1, int(deck.keepable_points * draw(st.sampled_from([0.05, 0.3, 0.6, 1]))))
    values = {"target": st.just(target), "max_rolls": st.sampled_from([1, 37, 48, 400, 1500])}
    for name, rule in RULES.items():
        if name in values or (rule.source is Source.HOUSE and not house):
            continue
        if isinstance(DEFAULTS[name], bool):
            values[name] = st.booleans()
        elif isinstance(DEFAULTS[name], int):
            values[name] = st.integers(rule.low, min(rule.high, rule.low + 6)) | st.just(rule.high)
        else:
            shares = st.sampled_from([0, 0, 0.1, 0.5, 0.99])
            values[name] = st.lists(shares.map(lambda share: int(share * target)), min_size=1, max_size=8).map(tuple)
    return Rules(**draw(st.fixed_dictionaries(values)))


@st.composite
def own_symbols(draw):
    """Every declared effect varies."""
    values = {
        bool: st.just(True),
        int: st.integers(1, 3),
        tuple: st.sets(st.sampled_from(NUMBERS), min_size=1).map(sorted).map(tuple),
    }
    effects = {name: draw(values[type(default)]) for name, default in Effects._field_defaults.items()}
    return [OwnSymbol(f"own_{name}", Effects(**{name: value})) for name, value in effects.items()]


@st.composite
def editions(draw):
    deck, own = draw(decks()), draw(own_symbols())

    def invented(card):
        names = draw(st.sets(st.sampled_from(Effects._fields), max_size=3))
        if card.hand or "unexplodable" in names:
            names -= {"shields"}
        return bearing(card, (one for one in own if one.name.removeprefix("own_") in names))

    kinds = {card: invented(card) for card in dict.fromkeys(deck.cards)}
    return Deck((Card(7, 9), *(kinds[card] for card in deck.cards[1:])), "generated")


BASELINE = ["random", "greedy", "leader-hunter", "underdog"]
