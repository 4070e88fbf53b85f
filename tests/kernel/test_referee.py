"""The compiled kernel, with every index checked, against the referee."""

import numpy as np
import pytest
from generated import BASELINE, decks, editions, rules_for
from helpers import deck_of
from hypothesis import given, settings
from hypothesis import strategies as st
from referee import Referee

from dosrollos_sim import read_deck
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.dice import each_roll
from dosrollos_sim.kernel.hooks import out_of_line
from dosrollos_sim.kernel.pile import shuffled_size, under_size
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.streams import stream_keys, word_at
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.kernel.watchers.watcher import Watcher, floats_at, new_rows, write_at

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


@pytest.mark.parametrize("house", [False, True], ids=["usual rules", "house rules"])
@settings(max_examples=350)
@given(data=st.data(), deck=decks(), bots=st.lists(st.sampled_from(BASELINE), min_size=2, max_size=8))
def test_generated_games(players, house, data, deck, bots):
    check(players, deck, data.draw(rules_for(deck, house)), bots, data.draw(st.integers(0, 2**64 - 1)), 2)


@settings(max_examples=300)
@given(data=st.data(), deck=editions(), bots=st.lists(st.sampled_from(BASELINE), min_size=2, max_size=5))
def test_generated_editions(players, data, deck, bots):
    check(players, deck, data.draw(rules_for(deck, True)), bots, data.draw(st.integers(0, 2**64 - 1)), 2)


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
