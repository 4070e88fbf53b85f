"""What holds in every game, whatever its edition and rules. A new effect or rule is covered once it is declared."""

import re
from functools import cache, partial
from unittest import mock

import numpy as np
import pytest
from generated import editions, rules_for
from hypothesis import given, settings
from hypothesis import strategies as st

from dosrollos_sim import Deck, read_deck
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import NEVER_STOP
from dosrollos_sim.engine.backends.tables import play_paused
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import game_of, is_over
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.game.cards import Effects, OwnSymbol, bearing
from dosrollos_sim.game.rules import DEFAULTS, RULES, Rules, by_seat
from dosrollos_sim.kernel import play
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.kernel.watchers.flow import FLOW
from dosrollos_sim.reading.position_files import parse_position
from dosrollos_sim.studies.replay.story import Story

BOTS = gather("random,greedy,underdog")


def check_cards_are_conserved(game, match):
    held = [
        [card for card in range(len(match.deck)) if game.held[card // 64 * 8 + seat] >> card % 64 & 1]
        for seat in range(match.players)
    ]
    row = [card for place, card in enumerate(game.row[: match.rules.row_size]) if not game.gaps >> place & 1]
    pile = [game.pile[n % len(game.pile)] for n in range(game.top, game.bottom)]
    assert sorted([*np.concatenate(held), *row, *pile]) == list(range(len(match.deck)))
    points = [sum(match.deck.cards[card].points for card in cards) for cards in held]
    assert game.score[: match.players] == np.add(points, by_seat(match.rules.head_start, match.players)).tolist()


def check_it_exports_and_reads_back(game, match):
    setup, conditions = match.make_setup(), (match.deck, match.rules)
    text = position_of(game, setup, *conditions).to_toml()
    assert position_of(game_of(parse_position(text), setup), setup, *conditions).to_toml() == text


def scores_told(lines, match):
    """Follows the story as a reader would, and yields the scores that it states."""
    scores = list(by_seat(match.rules.head_start, match.players))
    for line in lines:
        points = sum(map(int, re.findall(r"\[an? \d+ worth (\d+)[^]]*\](?! \(it goes under)", line)))
        if found := re.search(r"Seat (\d) rolls .* and wins", line):
            scores[roller := int(found[1]) - 1] += points
        elif found := re.search(r"Choice \d+: .* steals .* from seat (\d)", line):
            scores[roller] += points
            scores[int(found[1]) - 1] -= points
        elif found := re.search(r"[Ss]eat (\d),? (who )?loses (?:.*?([\d,]+) points?\. Its)?", line):
            scores[int(found[1]) - 1] -= int(found[3].replace(",", "")) if found[2] else points
        elif found := re.search(r"Scores: ([\d ]+)\.", line):
            assert list(map(int, found[1].split())) == scores
            yield scores[:]


def lead_changes(all_scores):
    """A tie keeps the leader. Of two that pass it together, the kernel may name either, so that gives None."""
    leader, changes, led = 0, 0, False
    for scores in all_scores:
        if max(scores) > scores[leader]:
            if scores.count(max(scores)) > 1:
                return None
            leader, changes = scores.index(max(scores)), changes + led
        led |= max(scores) > 0
    return changes


def check_counts_against_the_story(tally, lines, match, is_finished):
    scores = [list(by_seat(match.rules.head_start, match.players)), *scores_told(lines, match)]
    recount = {"steals": "Choice .* steals", "explosions": "Choice .* explodes"}
    recount |= {"lapsed_steals": "no card to steal", "lapsed_explosions": "nobody to explode"}
    if is_finished:
        recount |= {"hits": " and wins ", "clearings": "the row goes under"}
        assert lead_changes(scores) in (None, tally.total("lead_changes"))
    for name, pattern in recount.items():
        assert tally.total(name) == sum(bool(re.search(pattern, line)) for line in lines), name


@settings(max_examples=120)
@given(data=st.data(), deck=editions(), bots=st.lists(st.sampled_from(BOTS), min_size=2, max_size=4))
def test_the_invariants_hold(data, deck, bots):
    # Half the games have the usual rules, so that only their effects can ask for the build with house rules.
    rules = data.draw(rules_for(deck, data.draw(st.booleans())))
    rules = rules._replace(max_rolls=min(rules.max_rolls, 120))
    match = make_match(bots, deck, rules, data.draw(st.integers(0, 2**32)), "fixed", FLOW)
    compiled, plain = (backend_named(name).play(match, 0, 1, True, NEVER_STOP) for name in ("cpu", "python"))
    assert compiled.counts.tolist() == plain.counts.tolist()
    assert compiled.rows.tolist() == plain.rows.tolist()
    trace = Tracer(match, compiled=False).play(0)
    for game in (moment.after for moment in trace.moments):
        check_cards_are_conserved(game, match)
        if game.rolls < rules.max_rolls and not is_over(game, match.make_setup()):
            check_it_exports_and_reads_back(game, match)
    tally, lines = Tally.of(compiled.counts, FLOW.all_sizes), list(Story(match, trace).lines())
    check_counts_against_the_story(tally, lines, match, trace.winner != NOBODY)


def games_on_each_path(deck, rules):
    """Returns how some games ended: by the CPU's lanes, its kernel that pauses, Python, and Python's general `win`."""
    match = make_match(BOTS, deck, rules, 1, "fixed", FLOW)
    chunk = partial(backend_named("python").play, match, 0, 25, True, NEVER_STOP)
    paths = [backend_named("cpu").play(match, 0, 25, True, NEVER_STOP), play_paused(match, (), 0, 25, True, NEVER_STOP)]
    with mock.patch.object(play, "_can_go_card_by_card", lambda game, setup, hit: False):
        paths.append(chunk())
    first, *others = (path.rows.tolist() for path in [*paths, chunk()])
    assert all(other == first for other in others)
    return first


@cache
def usual_games():
    return games_on_each_path(read_deck("action-heavy"), Rules(target=60))


@pytest.mark.parametrize("name", Rules._fields)
def test_each_declared_rule_changes_some_game_on_every_path(name):
    usual = DEFAULTS[name]
    value = (not usual) if isinstance(usual, bool) else (9, 0) if isinstance(usual, tuple) else RULES[name].low + 2
    deck, rules = read_deck("action-heavy"), Rules(target=60)._replace(**{name: value})
    assert games_on_each_path(deck, rules) != usual_games()


@pytest.mark.parametrize("name", Effects._fields)
def test_each_declared_effect_changes_some_game_on_every_path(name):
    value = {bool: True, int: 1, tuple: (7,)}[type(Effects._field_defaults[name])]
    plain = read_deck("action-heavy")

    def deck_with(effects):
        """Both decks have the symbol, so that their cards are in one order and their games part only if it acts."""
        symbol = OwnSymbol("own", effects)
        return Deck(
            tuple(bearing(card, [symbol]) if card.number != 7 and not card.hand else card for card in plain.cards),
            "own",
        )

    idle, acting = (
        games_on_each_path(deck_with(one), Rules(target=60)) for one in (Effects(), Effects(**{name: value}))
    )
    assert idle != acting
