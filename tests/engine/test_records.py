"""A game's file, following it through the rules, and its review."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import EDITION, ROOT, deck_of, dosrollos

import dosrollos_sim as dr
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import State
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.game.rules import RULINGS, Rules
from dosrollos_sim.game.steps import GameRecord, Step
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.kernel import hooks
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.play import corrections, dealer, taps
from dosrollos_sim.reading.game_files import game_text, parse_game, read_game
from dosrollos_sim.reading.rule_text import read_rules

STORED = ROOT / "tests/stored/game-1"
SMALL = deck_of(*"2:9 ojos,7:5 bolt,7:3,6:4 stack bolt,8:6 hand,12:5 explosiva,5:7,9:2 stack,9:8".split(","))
GAMES = [
    (None, {}),
    ("action-heavy", {name: not getattr(Rules(), name) for name in RULINGS}),
    ("action-heavy", {"row_size": 4, "equal_turns": True, "head_start": "0,9", "rolls_per_turn": 3, "target": 50}),
    (SMALL, {"target": 25, "max_rolls": 150}),
    (SMALL, {"target": 15, "row_size": 2, "equal_turns": True, "max_rolls": 150}),
    (EDITION, {"clear_row_after": 3, "equal_turns": True}),
]
START = "players: Ana, Luis\nup 7, 8 bolt, 4\n"


def steps_of(trace, tracer):
    """Writes down a simulated game as someone at its table would."""
    game, drawn = tracer.begin(trace.game.deal), []
    picks = iter(choice.option for choice in trace.choices)
    note = partial(lambda game, setup, event, place, card: event == events.TURNED_UP and drawn.append(card))
    state, told = State(game, tracer.setup, Linker(swaps={hooks.note: note})), 0
    while not state.is_over:
        state.apply(next(picks))
    for moment in trace.moments:
        yield from [moment.step] if moment.step.kind != "rolls" else []
        yield from (Step("up", card=tracer.match.deck.cards[card]) for card in drawn[told : moment.after.top])
        told = moment.after.top


@pytest.mark.parametrize(("deck", "rules"), GAMES)
def test_a_simulated_game_that_is_written_down_reads_back_the_same(deck, rules):
    match = make_match(gather(["random"] * 3), dr.read_deck(deck), read_rules(rules), 1, "fixed")
    tracer, names = Tracer(match, compiled=False), ("Ana María", "up: #1, @ 2:00", "seat 1")
    for number in range(15):
        trace = tracer.play(number)
        steps = steps_of(trace, tracer)
        text = game_text(GameRecord(names, ("",) * 3, match.deck, match.rules, steps=tuple(steps)))
        game = Follower(parse_game(text, Path("game.txt")))
        if game.due == "wins":
            game.take(Step("misses", roll=trace.game.rolls))
        assert (game.due, game.winner, game.record.names) == ("over", trace.winner, names)
        assert game.game.score == trace.game.score
        assert game.record.deck == match.deck


@pytest.mark.parametrize(("deck", "rules"), GAMES)
def test_a_game_on_the_screen_ends_and_taking_back_buys_no_luck(deck, rules):
    players = [taps.Player("Me"), taps.Player("A", "master"), taps.Player("B", "beginner")]
    start = taps.new_game(taps.NewGame("new", players), dr.read_deck(deck), read_rules(rules))
    start = GameRecord(start.names, start.bots, start.deck, start.rules, None, 7, start.steps)

    def played_out(record):
        game = Follower(record)
        while game.due != "over":
            tap = taps.Tap("tap", "", "go on")
            if dealer.is_a_persons_choice(game):
                move = next(iter(game.moves))
                tap = taps.Tap("tap", "", game.due, seat=move.victim - 1, card=str(move.card))
            record, _ = taps.after_tap(corrections.State(record), tap)
            game = Follower(record)
        return record

    ended = played_out(start)
    for place in taps.entries_to_undo(ended)[-2:]:
        assert game_text(played_out(ended.with_steps(*ended.steps[:place]))) == game_text(ended)
    assert Follower(parse_game(game_text(ended), Path())).due == "over"


def test_comments_are_kept():
    record = parse_game("# Christmas\n" + START + "Ana wins 7 on roll 2 # lucky", Path())
    assert record.steps[-1].roll == 2
    assert parse_game(game_text(record), Path()).comments == ("# Christmas", "# lucky")


def test_the_screens_dice_are_fair():
    record = GameRecord((), (), dr.read_deck(), Rules(), seed=1)
    faces = np.array([dealer.dice(record, roll) for roll in range(18_000)]) - 1
    assert np.bincount(6 * faces[:, 0] + faces[:, 1]) == pytest.approx([500] * 36, abs=80)


def test_a_stored_game_opens_whole():
    record = read_game(STORED / "saved.txt")
    assert game_text(record) == (STORED / "saved.txt").read_text("utf-8").replace("format: 1", "format: 2")
    assert record.deck.card_names == {dr.Card(7, 5): "El Melón"}
    assert record.rules.target == 40
    assert (record.started.year, record.steps[-1].seconds, Follower(record).winner) == (2026, 201, 0)
    assert Follower(read_game(STORED / "typed.txt")).game.score[:3] == [43, 0, 35]
    assert Follower(read_game(STORED / "bots.txt")).game.rolls == 9


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_game_as_people_save_it(encoding):
    clean = (STORED / "typed.txt").read_text("utf-8")
    Path("game.txt").write_bytes(clean.replace(" ", "\xa0 ").replace("\n", " \r\n").encode(encoding))
    assert read_game(Path("game.txt")) == read_game(STORED / "typed.txt")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format: 3", "line 1: a later dosrollos-sim"),
        ("playerz: Ana", "line 1: .*did you mean"),
        ("up 7", "names no players"),
        ("players: Ana, Luis\nrule: targt=5", "line 2: .*'target'"),
        ("players: Ana, Luis\nup 3 bolt, 3 bolt", "line 2: .* not among the cards that are left"),
        ("players: Ana, Luis\nAna holds 5 stack", "line 2: nobody can hold"),
        ("players: Ana, Luis\nrule: target=10\nAna holds 3", "line 3: .*already have won"),
        (START + "Ann wins 7", "line 3: 'ann' is not a player; did you mean"),
        (START + "Ana wins 9", "line 3: the row has no 9"),
        (START + "Ana wins 7 on roll 3", "line 3: roll 3 is not made by Ana"),
        (START + "Ana wins 7 bolt", "line 3: the row has no 7:5 bolt"),
        (START + "Ana wins 7, 4", "line 3: .* is no step"),
        (START + "the row is cleared", "line 3: .*clear_row_after"),
        ("players: Ana, ana", "line 1: two players"),
        (START + "Ana dances", "line 3: .* is no step"),
        (START + "Ana holds 7", "line 3: .*before the row"),
        (START + "up 5", "line 3: the row is full"),
        (START + "Ana wins 7\nLuis wins 4", "line 4: the row has an empty place"),
        (START + "Luis wins 7\nup 5\nAna wins 8\nup 6\nAna wins 4", "line 7: Ana has a steal to make"),
        (START + "Luis wins 7\nup 5\nAna wins 8\nup 6\nAna steals 4 from Luis", "line 7: Ana cannot steal"),
        ("rule: target=5\n" + START + "Ana wins 7\nup 5\nLuis wins 5", "line 6: the game is already over"),
    ],
)
def test_an_impossible_record_is_refused_at_its_line(text, words):
    Path("game.txt").write_text(text)
    with pytest.raises(dr.InputError, match=f"game.txt.*{words}"):
        dr.review("game.txt")


def test_reviewing_one_game_and_many():
    one, many = dr.review(STORED / "saved.txt"), dr.review(STORED, out="run")
    assert one.finding.startswith("Ana won")
    assert "Luis made the worst mistake" in one.finding
    assert many.luck.query("game == 'saved'").reset_index(drop=True).equals(one.luck)
    parts = many.luck[["start", "own_choices", "others_choices", "luck"]].sum(axis=1)
    assert list(parts) == pytest.approx(list(many.luck["result"]))
    assert list(one.luck["result"]) == [1, 0, 0]
    # The two are separate estimates from the same rollouts, so they differ by a small part of the interval.
    assert one.luck["own_choices"][1] == pytest.approx(-one.choices.query("mistake")["cost"].sum(), abs=1e-4)
    assert str(dr.load("run")) == str(many) == dosrollos("review", STORED).stdout.strip()
    assert set(many.tidy("luck")["players"]) == {2, 3}
