"""The compiled kernel, with every index checked, against the referee."""

import inspect
import itertools

import numpy as np
import pytest
from helpers import deck_of
from hypothesis import given, settings
from hypothesis import strategies as st
from referee import Referee

from dosrollos_sim import Card, Deck, read_deck
from dosrollos_sim.bots.finding import gather
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.game.cards import NUMBERS, SYMBOLS, Effects, OwnSymbol, bearing, make_card
from dosrollos_sim.game.rules import DEFAULTS, RULES, Rules, Source
from dosrollos_sim.kernel.dice import each_roll
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.pile import shuffled_size, under_size
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.streams import stream_keys, word_at
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.logs import floats_at, new_rows, write_at
from dosrollos_sim.kernel.watchers.watcher import Watcher

BASELINE = ["random", "greedy", "leader-hunter", "underdog"]
WIDTH = 15


def log_event(game, setup, event, first, second):
    row = floats_at(new_rows(setup, 1, WIDTH), WIDTH)
    write_at(row, 0, (event, game.rolls, game.me, first, second, shuffled_size(game), under_size(game)))
    for seat in range(8):
        row[7 + seat] = game.score[seat]


LOGGED = Watcher("logged game", note=out_of_line(log_event), log_width=WIDTH, shares_openings=False, checked=True)


@pytest.fixture(scope="module")
def players():
    return dict(zip(BASELINE, gather(BASELINE), strict=True))


def kernel_game(match, deal):
    chunk = backend_named("cpu").play(match, deal, 1, True, np.zeros(1, np.int64))
    account = []
    for kind, rolls, me, first, second, shuffled, under, *scores in chunk.log.astype(int).tolist():
        what = {
            events.TURNED_UP: ("turned up", first, second),
            events.WON: ("won", first, second),
            events.CLEARED: ("cleared", first, second),
            events.STOLE: ("stole", first, second),
            events.STEAL_LAPSED: ("no steal",),
            events.EXPLODED: ("exploded", first),
            events.EXPLOSION_LAPSED: ("no explosion",),
            events.SETTLED: ("settled", *scores[: match.players], shuffled, under),
        }
        if kind in what:
            account.append((rolls, me, *what[kind]))
    # The kernel may refill a place as soon as it is won; the rules tell all wins first.
    return sorted(account, key=lambda event: (event[0], event[2] != "won")), chunk.rows[0]


def check(players, deck, rules, bots, seed, deals):
    match = make_match([players[name] for name in bots], deck, rules, seed, "fixed", LOGGED)
    seen = set()
    for deal in range(deals):
        account, row = kernel_game(match, deal)
        draws = [event[-1] for event in account if event[2] == "turned up"]
        picks = [event[-1] for event in account if event[2] in ("stole", "exploded")]
        referee = Referee(deck.cards, rules, bots, each_roll(word_at(stream_keys(seed)[0], deal)), draws, picks)
        winner = referee.play()
        assert account == referee.account[: len(account)]
        # The kernel may leave a game early, but only one in which nothing more is kept, stolen or exploded.
        for _, _, kind, *what in referee.account[len(account) :]:
            assert winner is None or rules.equal_turns
            assert kind == "settled" or (kind in ("won", "turned up") and referee.effect(what[1], "goes_under"))
        kinds = [event[2] for event in account]
        ending = [NOBODY if winner is None else winner, referee.roll, kinds.count("stole"), kinds.count("exploded")]
        assert row[: 4 + len(bots)].tolist() == ending + [referee.score(seat) for seat in range(len(bots))]
        seen |= {*kinds, "unfinished" if winner is None else "finished"}
    return seen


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


@pytest.mark.parametrize("house", [False, True], ids=["usual rules", "house rules"])
@settings(max_examples=350)
@given(data=st.data(), deck=decks(), bots=st.lists(st.sampled_from(BASELINE), min_size=2, max_size=8))
def test_generated_games(players, house, data, deck, bots):
    check(players, deck, data.draw(rules_for(deck, house)), bots, data.draw(st.integers(0, 2**64 - 1)), 2)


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


@settings(max_examples=300)
@given(data=st.data(), deck=editions(), bots=st.lists(st.sampled_from(BASELINE), min_size=2, max_size=5))
def test_generated_editions(players, data, deck, bots):
    check(players, deck, data.draw(rules_for(deck, True)), bots, data.draw(st.integers(0, 2**64 - 1)), 2)


def test_the_referee_knows_every_symbol_and_rule():
    """The generated games would show that too, but this says why they fail."""
    source = inspect.getsource(Referee)
    assert [name for name in [*SYMBOLS, *RULES] if f".{name}" not in source] == []
    assert [name for name in Effects._fields if name not in source] == []


@pytest.mark.parametrize("name", ["stand-in", "action-heavy"])
def test_shipped_decks(players, name):
    assert check(players, read_deck(name), Rules(max_rolls=1000), BASELINE, 1, 60) >= {"stole", "exploded", "finished"}


def test_a_tiny_deck_meets_every_kind_of_event(players):
    deck = deck_of(
        "2:3 ojos", "12:3 explosiva bolt", "12:0 explosiva stack", "7:2 bolt stack", "6:3 hand", "8:4", "5:1 bolt"
    )
    seen = check(players, deck, Rules(target=11, max_rolls=60), ["random"] * 3, 2, 150)
    assert seen == {
        "turned up",
        "won",
        "stole",
        "no steal",
        "exploded",
        "no explosion",
        "settled",
        "finished",
        "unfinished",
    }
