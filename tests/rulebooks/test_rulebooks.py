"""A rulebook plays what it says, compiled or not, and gets the whole harness."""

from pathlib import Path
from unittest import mock

import pytest
from generated import decks, rules_for
from helpers import EDITION, ROOT, counts, dosrollos, write_bot
from hypothesis import given, settings
from hypothesis import strategies as st

import dosrollos_sim as dr
from dosrollos_sim import sheet
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.backends.chunks import NEVER_STOP
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.runner import Engine
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.game.rules import with_book
from dosrollos_sim.kernel.watchers.flow import FLOW
from dosrollos_sim.kernel.watchers.stays import STAYS
from dosrollos_sim.kernel.watchers.watcher import UNWATCHED
from dosrollos_sim.rulebooks import values, verbs
from dosrollos_sim.rulebooks.books import STEPS, read_book

BOOKS, SHEET = ROOT / "experiments/rulebooks", {"book": "sheet"}
BOTS = gather("random,greedy,leader-hunter")
DOUBLES = {"book": BOOKS / "doubles.py"}


def book(source, name="family.py"):
    Path(name).write_text(source)
    return {"book": name}


def in_python(rules, bots="greedy,random", games=12, **more):
    return dr.simulate(bots, games, rules=rules, seed=1, backend="python", **more)


@settings(max_examples=60)
@given(data=st.data(), deck=decks(), bots=st.lists(st.sampled_from(BOTS), min_size=2, max_size=5))
def test_the_sheet_gives_the_kernels_tallies(data, deck, bots):
    rules = data.draw(rules_for(deck, house=True))._replace(equal_turns=False, clear_row_after=0)
    seed, watcher = data.draw(st.integers(0, 2**32)), UNWATCHED if len(deck) > 64 else FLOW
    kernel, by_the_book = (
        backend_named("cpu").play(make_match(bots, deck, one, seed, "balanced", watcher), 0, 5, True, NEVER_STOP)
        for one in (rules, with_book(rules, read_book("sheet")))
    )
    assert by_the_book.rows.tolist() == kernel.rows.tolist()
    assert by_the_book.counts.tolist() == kernel.counts.tolist()


def test_the_sheets_events_decisions_and_stories_are_the_kernels():
    game = {"deck": "action-heavy", "players": 3, "seed": 1}
    kernel, by_the_book = (
        dr.simulate("greedy,random", 18, **game),
        in_python(SHEET, games=18, deck="action-heavy", players=3),
    )
    ordered = ["game", "roll", "event", "number", "points"]  # the kernel refills after each card, where it can
    ours, theirs = (
        run.events(misses=True).sort_values(ordered).filter(regex="^(?!score)") for run in (kernel, by_the_book)
    )
    assert ours.reset_index(drop=True).equals(theirs.reset_index(drop=True))
    assert by_the_book.decisions().equals(kernel.decisions())
    told, expected = (str(run.replay(3)).splitlines()[2:] for run in (by_the_book, kernel))
    assert [line for line in told if "No" not in line] == [line for line in expected if "There is no" not in line]


@pytest.mark.parametrize(
    ("name", "by_seat", "rolls", "steals", "explosions"),
    [
        ("doubles", [25.63, 25.12, 25.00, 24.25], 107.3, 4.055, 1.153),
        ("exact", [25.44, 24.65, 25.38, 24.52], 379, 14.63, 4.845),
        ("half", [25.65, 25.09, 24.99, 24.27], 107.4, 4.050, 1.175),
        ("swap", [26.11, 24.95, 25.06, 23.87], 119.6, 4.585, 1.326),
        ("optional", [25.55, 25.07, 25.03, 24.36], 109.95, 4.191, 1.180),
    ],
)
def test_a_shipped_rulebook_compiles_and_has_the_figures_of_a_program_in_c(
    name, by_seat, rolls, steals, explosions, caplog
):
    """Those are from edits of benchmarks/plain.c, with 2 million games each."""
    run = dr.simulate(games=4e5, seating="fixed", seed=1, rules={"book": BOOKS / f"{name}.py"})
    assert "ordinary Python" not in caplog.text
    assert f"The rulebook {name} replaces the sheet's step" in str(run)
    assert list(100 * run.seats["win_rate"]) == pytest.approx(by_seat, abs=0.25)
    assert [run.mean_rolls, run.mean_steals, run.mean_explosions] == pytest.approx(
        [rolls, steals, explosions], rel=0.006
    )


def test_a_bot_declines_by_rating_every_option_below_0():
    shy = write_bot("shy.py", "return card.points - 14", "return -1")
    run = dr.simulate(shy, 300, seed=1, rules={"book": BOOKS / "optional.py"})
    assert counts(run) == counts(in_python({"book": BOOKS / "optional.py"}, shy, 300))
    events = run.events()
    assert (run.mean_explosions, events.query("event == 'steal'")["points"].min()) == (0, 15)
    assert "shy declines." in str(run.replay(events.query("event == 'explosion_lapses' and roll > 40")["game"].iloc[0]))
    assert in_python(SHEET, shy).mean_explosions > 0


def test_bots_and_watchers_see_the_rolls_that_are_really_left():
    def turn(game):
        while game.can_roll():
            first, second = game.roll()
            if first == second:
                game.add_rolls(2)
            game.win(first + second)
            if first + second == 7:
                return

    run = in_python({"book": turn}, games=30, deck="action-heavy", seating="fixed")
    rolls, left = run.events(misses=True).query("roll > 0").drop_duplicates(["game", "roll"]), {}
    for game, own in rolls.groupby("game"):
        remaining, seat = 0, 0
        for roll in own.itertuples():
            remaining, seat = (remaining, seat) if remaining else (2, seat % 4 + 1)
            left[game, roll.roll] = remaining = remaining - 1 + 2 * (roll.die_1 == roll.die_2)
            remaining = 0 if roll.die_1 + roll.die_2 == 7 else remaining
            assert roll.seat == seat
    options = run.decisions()
    assert list(options["rolls_left"]) == [left[key] for key in zip(options["game"], options["roll"], strict=True)]
    assert options["rolls_left"].max() > 2
    # Each of the winner's rolls is a chance at three cards.
    match = make_match([run._match.bots[n] for n in run._match.seats], run.deck, run._match.rules, 1, "fixed", STAYS)
    counted = backend_named("python").play(match, 0, 5, False, NEVER_STOP).counts
    chances = Tally.of(counted, STAYS.all_sizes).total("winners_chances")
    assert chances == 3 * len(rolls.query("game <= 5 and seat == winner_seat"))


def test_a_bot_that_is_asked_before_the_turns_first_roll_sees_all_its_rolls():
    def turn(game):
        game.pick_seat(game.opponents)
        first, second = game.roll()
        game.add_rolls(first % 2)  # which may be left unused
        game.roll()
        game.win(first + second)

    options = in_python({"book": turn}, seating="fixed").decisions().query("action == 'explode'")
    before_the_turn = options[options["roll"] % 2 == 0].drop_duplicates(["game", "roll"], keep="last")
    assert len(before_the_turn) > 500
    assert set(before_the_turn.query("roll < 20")["rolls_left"]) == {2}


EVERY_VERB = """
from dosrollos_sim import sheet

def turn(game):
    if game.memory[game.me]:
        game.memory[game.me] = 0
        return
    while game.can_roll():
        first, second = game.roll()
        if first + second == 7 and game.random() < 0.2:
            game.add_points(game.me, -1)
        if first == second == 3:
            for card in game.row:
                game.put_under(card)
            sheet.refill(game)
        if first == second == 4:
            seat = game.pick_seat(game.opponents)
            game.memory[seat] = 1
            own = game.held(game.me)
            if own and game.pile_size > 2 and own[0] not in game.row:
                game.give(game.pick_card(own), seat)
        if first == second == 5 and game.held(game.me):
            game.put_under(game.held(game.me)[-1])
            game.shuffle()
            game.act(steals=1)
        game.win(first + second)

def winner(game):
    if game.rolls >= 60 and game.rolls_left == 0:
        return max(range(game.players), key=lambda seat: game.score[seat])
    return sheet.winner(game)
"""


def test_every_verb_means_the_same_compiled_and_is_told_in_the_story(caplog):
    rules = book(EVERY_VERB)
    compiled, plain = dr.simulate("greedy,random", 60, rules=rules, seed=1), in_python(rules, games=60)
    assert "ordinary Python" not in caplog.text
    events = compiled.events(misses=True)
    assert events.equals(plain.events(misses=True))
    assert events["roll"].max() < 63
    for kind, words in {
        "give": " gets [",
        "lose": " loses [",
        "points": "loses 1 point.",
        "shuffle": "is shuffled",
        "clear": "the row goes under",
    }.items():
        assert words in str(compiled.replay(events[events["event"] == kind]["game"].iloc[0]))


def test_a_card_that_is_discarded_is_not_won_and_a_skipped_turn_is_told():
    def win(game, total):
        for card in game.row:
            game.put_under(card)
        sheet.refill(game)

    def turn(game):
        if game.me != 1:
            sheet.turn(game)

    rules = {"book": {"win": win, "turn": turn, "winner": lambda game: 0 if game.rolls >= 30 else None}}
    run = in_python(rules)
    assert set(run.events(misses=True)["event"]) == {"up", "clear", "miss"}
    assert "Seat 2 makes no roll." in str(run.replay(1))
    assert "Seat 3 makes no roll." not in str(run.replay(1))
    plan = {"measures": ["missed_rolls"], "grid": {"bots": ["greedy"], "rules": [rules]}}
    assert dr.experiment(plan, 16, backend="python").results.query("measure == 'missed_rolls'")["value"].item() == 1


def test_what_does_not_compile_plays_as_python_and_says_why(caplog):
    rules = book("from dosrollos_sim import sheet\ndef steal(game):\n    print(end='')\n    sheet.steal(game)")
    assert counts(dr.simulate(games=12, seed=1, rules=rules)) == counts(dr.simulate(games=12, seed=1))
    assert "family plays as ordinary Python, which is far slower, since print() does not compile" in caplog.text
    slow = write_bot("slow.py", "return card.points, 'text'")
    assert counts(dr.simulate([slow, "random"], 12, seed=1, rules=SHEET)) == counts(
        dr.simulate("greedy,random", 12, seed=1)
    )


def test_compiled_code_that_played_otherwise_would_be_noticed(caplog):
    rules = book((BOOKS / "doubles.py").read_text(), "again.py")
    with mock.patch.object(
        values, "_cards_of", lambda setup, plain=values._cards_of: [c._replace(steals=0) for c in plain(setup)]
    ):
        dr.simulate(games=6, rules=rules)
    assert "since compiled code plays a game otherwise" in caplog.text


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            "def take(game, card):\n    game.put_under(card)\n    game.give(card, 0)",
            r"in game 1: that card is in the pile.*\n.*line 3",
        ),
        ("def steal(game):\n    1 / (game.rolls < 100)", r"in game \d+: ZeroDivisionError.*\n.*line 2.*\n.*book': '/"),
        ("def turn(game):\n    for _ in range(3):\n        game.roll()", "no roll left.*add_rolls"),
        (
            "def turn(game):\n    while game.rolls_left:\n        game.win(sum(game.roll()))",
            "has ended within this turn",
        ),
        ("def steal(game):\n    game.memory[0] += 0.5", "game.memory holds whole numbers"),
        ("def turn(game):\n    pass", "never ends, as nobody has rolled"),
        ("def steal(game):\n    while game.me < 9:\n        game.turn_up()", "never ends.*100,000 moves"),
        ("def win(game, total):\n    game.win(total)", r"never ends.*sheet\.win"),
        ("def steal(game):\n    game.scores", "the game has no 'scores'; did you mean 'score'"),
        ("def steal(game):\n    game.count = 1", "keep numbers in game.memory"),
        (
            "def winner(game):\n    return game.score[game.me] > 50",
            "a seat or a whole number is wanted here, not False",
        ),
        ("def steal(game):\n    game.held(game.me + 4)", "no such seat"),
        (
            "SEEN = []\ndef steal(game):\n    SEEN.append(1)\n    game.add_points(0, len(SEEN))",
            "keeps state between games",
        ),
        ("import random\ndef steal(game):\n    game.add_points(0, random.randrange(99))", "own random numbers"),
    ],
)
def test_a_mistake_gets_its_cause_its_line_and_its_game(source, words):
    with pytest.raises(dr.BotError, match=f"rulebook family failed.*{words}"):
        in_python(book(source))


def test_a_mistake_in_compiled_code_gets_the_same():
    with pytest.raises(dr.BotError, match=r"in game [\d,]+: that card is in the pile.*\n.*line 5"):
        source = (
            "from dosrollos_sim import sheet\ndef take(game, card):\n    sheet.take(game, "
            "card)\n    if game.rolls > 330:\n        game.give(card, 0)"
        )
        dr.simulate(games=1e5, seed=1, rules=book(source))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def explosion(game): pass", "explosion of family.py, line 1, replaces no step.*did you mean 'explode'"),
        ("def steal(table, victim, card): pass", r"must be a function steal\(game\)"),
        ("def points(): points()\ndef steal(game):\n    points = 1\n    return points", "points of family.py, line 1"),
        ("TARGET = 50", "replaces no step; define any of turn"),
    ],
)
def test_a_file_that_would_not_do_what_it_seems_to_is_refused(source, words):
    with pytest.raises(dr.InputError, match=words):
        in_python(book(source))


def test_a_switch_or_an_effect_that_it_does_not_play_is_refused_by_name():
    for rule in ("equal_turns", "clear_row_after"):
        with pytest.raises(dr.InputError, match=f"does not play the rule {rule}"):
            in_python(SHEET | {rule: 1})
    with pytest.raises(dr.InputError, match=r"does not play the effect (shields|also_on|extra_rolls)"):
        in_python(SHEET | {"clear_row_after": 0}, deck=EDITION)


def test_nothing_plays_the_sheet_in_its_place():
    run, position = in_python(DOUBLES), {"held": [["8 bolt"], [3]], "row": [4, 6, 9], "steals": 1}
    Path("edition.toml").write_text('cards = ["40 x 7:9"]\n[rules]\nbook = "sheet"')
    Path("game.txt").write_text("players: Ana, Luis\nrule: book=sheet\nup 7, 5, 9")
    refused = [
        lambda: dr.regret("greedy", rules=DOUBLES),
        lambda: dr.compare("greedy", "random", against="greedy", rules=DOUBLES),
        lambda: dr.solve(rules=DOUBLES),
        lambda: dr.design(goals={"mean_rolls": (1, 99)}, rules=DOUBLES),
        lambda: dr.Position(**position, rules=run.rules),
        lambda: dr.env(rules=DOUBLES),
        lambda: dr.vector_env(2, rules=DOUBLES),
        lambda: dr.read_deck("edition.toml"),
        lambda: dr.review("game.txt"),
        lambda: run.events(chances=True),
        lambda: run.replay(1).review,
        lambda: run.position(1, 1),
    ]
    for call in refused:
        with pytest.raises(dr.InputError, match="rulebook"):
            call()
    served = dosrollos("play", "--no-browser", "--data", "data", "--port", 0, "--rule", "book=sheet")
    assert (served.returncode, served.stderr.count("\n")) == (2, 1)
    with pytest.raises(dr.InputError, match="no rulebook"):
        Engine.prepare(mock.Mock(backend="cuda"), [run._match])


def test_a_stored_run_opens_without_running_it_and_plays_on_unless_it_was_edited():
    source = "open('ran', 'w').close()\n" + (BOOKS / "doubles.py").read_text()
    whole = dr.simulate(games=1200, seed=1, rules=book(source, "doubles.py"), cancel_luck=True)
    dr.simulate(games=600, seed=1, rules={"book": "doubles.py"}, out="run", plots=False)
    Path("ran").unlink()
    assert dr.load("run").tidy()["rules"].iloc[0] == "book=doubles"
    assert not Path("ran").exists()
    assert not whole.cancel_luck
    assert counts(dr.resume("run", games=1200, plots=False, scheduler="local")) == counts(whole)
    assert "The turn gets 1 more roll." in dosrollos("replay", "run", 1).stdout
    Path("doubles.py").write_text(source.replace("add_rolls(1)", "add_rolls(2)"))
    for use in (lambda: dr.resume("run", games=1800), lambda: dr.load("run").replay(1)):
        with pytest.raises(dr.InputError, match="the code of doubles has changed"):
            use()


def test_the_studies_play_it():
    plan = {"measures": ["mean_rolls"], "grid": {"bots": ["greedy"], "rules": {"book": [None, DOUBLES["book"]]}}}
    study = dr.experiment(plan, 20_000, seed=1, out="run", plots=False)
    lengths = dr.load("run").tidy().query("measure == 'mean_rolls'")
    assert list(lengths["rules"]) == ["default", "book=doubles"]
    assert lengths["change_high"].iloc[1] < -1
    balance = dr.balance(other_rules=DOUBLES, players=4, games=3000, seed=1)
    assert "The rulebook: doubles in place of the sheet." in balance.finding
    assert balance.differences.set_index("measure")["difference_high"]["empty_turns"] < 0
    tournament = dr.tournament("greedy,random,planner", 3000, players=3, seed=1, rules=DOUBLES)
    assert tournament.ranking["bot"].iloc[-1] == "random"
    assert "The bot planner plans by the sheet's rules" in str(tournament)
    assert "The bot greedy plans" not in str(tournament)
    for other in (
        study,
        dr.tune("planner", games=200, generations=1, rules=DOUBLES),
        dr.robustness(games=60, decks=30, rules=DOUBLES),
    ):
        assert "The rulebook doubles replaces the sheet's step turn" in str(other)
        assert "Luck is cancelled" not in str(other)


def test_the_page_explains_every_step_and_verb():
    page = (ROOT / "docs/rulebooks.md").read_text("utf-8")
    assert [name for name in verbs.MEMBERS if f"`game.{name}" not in page] == []
    assert [name for name in STEPS if f"`{name}(game" not in page] == []
