"""A recorded game is the game that was played, however it was typed."""

from pathlib import Path

import pytest
from helpers import EDITION

import dosrollos_sim as dr
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.engine.moments import timed
from dosrollos_sim.engine.recordings import games_in
from dosrollos_sim.errors import Problems
from dosrollos_sim.game.steps import GameRecord
from dosrollos_sim.kernel.dice import rolls_left_in
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.play import dealer, taps
from dosrollos_sim.play.corrections import State
from dosrollos_sim.reading.deck_files import read_game_of
from dosrollos_sim.reading.game_files import game_text, parse_game, parse_games

CLEAN = (
    "players: Ana, O'Neil, Mai Win\nup 7, 8 bolt, 4\nO'Neil wins 7\nup 5\nAna wins 8\nup 11\nAna steals 7 from O'Neil\n"
)
SHORT = "players: Ana, Luis\nrule: target=25\nup 3, 9, 4\nAna wins 3\nup 6\nLuis wins 9\nup 5\nAna wins 4\n"


def followed(text):
    return Follower(parse_game(text, Path("game.txt")))


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace(", Mai", " and Mai"),
        CLEAN.replace(", Mai", ", and Mai").replace("Ana,", "Ana &"),
        CLEAN.replace("\n", " # a note, and more\n"),
        "Christmas game\n=====\nDate: 24/12/2026\n" + CLEAN + "Note: O'Neil was cross",
        "\n".join(f"{n}. {line}" for n, line in enumerate(CLEAN.splitlines(), 1)),
        CLEAN.replace("\n", ".\n\u2022 ").replace("Win.", "Win").removesuffix("\u2022 "),
        CLEAN.replace("wins", "won").replace("steals 7 from O'Neil", "stole O\u2019Neil\u2019s 7"),
        CLEAN.replace("7, 8 bolt, 4", "7, 8 (bolt) and 4").replace("wins 7\n", "took the 7, "),
        CLEAN.replace("O'Neil wins", "Ana missed twice\nO'Neil: wins"),
        CLEAN.replace("up 11\nAna steals 7 from O'Neil", "Ana robbed O'Neil of the 7\nup 11"),
        CLEAN.replace("\nup 11\nAna steals 7 from O'Neil", " and took 7 from O'Neil; up 11"),
    ],
)
def test_a_game_as_people_type_it(typed):
    game, clean = followed(typed), followed(CLEAN)
    assert (game.game.score, game.row, game.due) == ([13, 0, 0, 0, 0, 0, 0, 0], clean.row, "wins")
    assert game.record.names == clean.record.names
    assert followed(game_text(game.record)).game.score == game.game.score


@pytest.mark.parametrize(
    ("text", "score"),
    [
        (SHORT, 27),
        (SHORT + "up 8", 27),
        (SHORT.replace("9, 4", "9, 4 bolt"), 27),
        (SHORT.replace("9, 4", "9, 4 bolt") + "up 8\nAna steals 9 from Luis", 37),
        (SHORT.replace("9, 4", "9, 8 bolt").replace("wins 4", "wins 8") + "Ana steals 9 from Luis", 33),
        (SHORT.replace("9, 4", "9, 8 bolt").replace("wins 4", "wins 8"), 23),  # any steal would win
    ],
)
def test_a_game_ends_once_its_winner_is_certain(text, score):
    game = followed(text)
    assert (game.winner, game.game.score[0]) == (0, score)


def test_it_goes_on_while_an_action_or_a_last_round_can_change_the_winner():
    assert followed(SHORT.replace("25", "25\nrule: equal_turns=true")).due == "up"
    steal = "players: A, B\nrule: target=30\nA holds 9\nB holds 7, 3\nup 8 bolt, 4, 5\nA wins 8\nup 6"
    Path("game.txt").write_text(steal)
    assert dr.review("game.txt").finding.startswith("The game is not over")


def test_the_rolls_of_a_turn_weigh_as_the_row_is_missed():
    game = followed("players: A, B\nup 8, 5, 7\nA wins 8\nup 9")
    assert [one.weight for one in game.timings] == pytest.approx([36 / 57, 21 / 57])
    assert [one.weight for one in followed("players: A, B\nup 8, 5, 7\nA wins 8 on roll 2\nup 9").timings] == [1]


@pytest.mark.parametrize(("deck", "rules"), [(None, {"rolls_per_turn": 3}), (EDITION, {"clear_row_after": 0})])
def test_the_weights_foretell_the_rolls_of_games_that_were_really_played(deck, rules):
    foretold = happened = 0
    for seed in range(25):
        record = GameRecord(("A", "B"), ("random",) * 2, *read_game_of(deck, rules), seed=seed)
        real, told = Follower(record), Follower(record)
        while real.due != "over":
            real.take(step := next(dealer.deal(real)) if real.due == "up" else dealer.next_step(real))
            told.take(step._replace(roll=None))
            if step.kind == "wins" and real.winner == NOBODY:
                turn = record.rules.rolls_per_turn
                left = {rolls_left_in(timed(told.game, one), turn): one.weight for one in told.timings}
                assert rolls_left_in(real.game, turn) in left
                foretold, happened = foretold + left.get(0, 0), happened + (rolls_left_in(real.game, turn) == 0)
    assert foretold == pytest.approx(happened, abs=2 * happened**0.5)


LATE = """players: Ana, Luis, Marta
Ana holds 6:8 hand, 3:15, 11:15 bolt, 12:20 explosiva
Luis holds 9:10 bolt, 10:12 hand, 12:20 explosiva, 7:5, 4:12 hand, 9:10, 7:5, 7:5 hand
Marta holds 3:15 bolt, 4:12, 2:20 ojos, 10:12, 11:15, 3:15, 7:5
up 8:8 bolt, 5:10, 7:5 bolt
Ana wins 8{}
up 9:10
Ana steals {}"""


def test_a_move_is_a_mistake_only_if_it_is_one_for_each_roll_and_chances_weigh_both():
    def reviewed(roll, steal="2:20 from Marta"):
        Path("game.txt").write_text(LATE.format(roll, steal))
        study = dr.review("game.txt")
        return study.choices["mistake"].item(), study.luck["result"][0]

    (wrong_first, first), (wrong_second, second), (wrong, chance) = map(reviewed, (" on roll 1", " on roll 2", ""))
    assert (wrong_first, wrong_second, wrong) == (True, False, False)
    assert chance == pytest.approx((36 * first + 21 * second) / 57, abs=0.008)
    assert first - second > 0.04
    assert reviewed("", "7:5 from Marta")[0]


def test_several_games_in_a_file_and_one_row_for_each_person():
    Path("games").mkdir()
    Path("games/a.txt").write_text(SHORT + "\nThe return match\n" + SHORT.replace("Luis", "Luís").replace("Ana", "ana"))
    Path("games/b.TXT").write_text("Game 1\n" + SHORT + "Game 2:\n" + SHORT.partition("25\n")[2])
    assert dr.review("games").players[["player", "games", "wins"]].to_numpy().tolist() == [
        ["Ana", 4, 4],
        ["Luis", 4, 0],
    ]


def test_a_slip_in_a_games_last_step_is_not_taken_for_the_next_ones_title():
    Path("game.txt").write_text(SHORT.replace("wins 4", "wnis 4") + SHORT)
    with pytest.raises(dr.InputError, match="line 8: 'ana wnis 4' is no step"):
        dr.review("game.txt")


def test_all_of_a_files_problems_come_at_once():
    Path("game.txt").write_text(
        SHORT.replace("wins 3", "wins 5").replace("up 5", "up 13").replace("Ana wins 4", "Eve wins 4")
    )
    with pytest.raises(dr.InputError, match=r"line 4: the row has no 5.*\n.*line 7: .*'13'.*\n.*line 8: 'eve' is not"):
        dr.review("game.txt")


def test_a_folders_bad_files_are_named_and_the_rest_reviewed():
    for name, text in {"1.txt": SHORT, "2.txt": SHORT.replace("wins 9", "wins 10"), "3.rtf": r"{\rtf1 players"}.items():
        Path(name).write_text(text)
    finding = dr.review(".").finding
    assert finding.startswith("Ana won with 27")
    assert "2.txt, line 6" in finding
    assert "3.rtf is a Word, RTF or other formatted file; save it as plain text" in finding


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"players: A, B\nup 7, 8, 4\nA wins {'9' * 3000}", "line 3"),
        (f"players: A, B\nseed: {'9' * 5000}", "line 2: seed must be"),
        ("players: " + ", ".join(f"P{n}" for n in range(3000)), "players must be a whole number from 2 to 8"),
        ("Target: 50\n" + SHORT, "line 1: unknown heading 'target'"),
    ],
    ids=["a huge total", "a huge seed", "3,000 names", "a rule that looks like a title"],
)
def test_odd_files_get_a_short_error(text, words):
    Path("game.txt").write_text(text)
    with pytest.raises(dr.InputError, match=words):
        dr.review("game.txt")


@pytest.mark.parametrize(
    "files", [7, None, b"game.txt", [10**5000], "x" * 5000], ids=lambda files: type(files).__name__
)
def test_an_argument_that_is_no_path_is_refused(files):
    with pytest.raises(dr.InputError):
        dr.review(files)


@pytest.mark.parametrize("started", ["0001-01-01 00:00", "9999-12-31 23:59-12:00"])
def test_a_game_of_any_date_takes_taps(started):
    game = followed(f"players: A, B\nstarted: {started}")
    record, _ = taps.after_tap(State(game.record), taps.Tap("tap", "", "up", card="7"))
    assert len(record.steps) == 1


def games_in_text(text):
    Path("typed.txt").write_text(text)
    return games_in(Path("typed.txt"))


@pytest.mark.parametrize(
    "opening",
    [
        "Players: Ana AND Luis And Marta",
        "Players: Ana, Luis, Marta.",
        "Players: Ana, Luis, Marta\n24 December 2026",
        "Game 2: the rematch\nPlayers: Ana, Luis, Marta",
        "Ana has a birthday\nPlayers: Ana, Luis, Marta",
    ],
)
def test_more_ways_to_open_a_file(opening):
    (game,) = games_in_text(f"{opening}\nup 7, 4, 5\nMarta wins 7")
    assert (game.record.names, game.game.score[:3]) == (("Ana", "Luis", "Marta"), [0, 0, 5])


@pytest.mark.parametrize(
    ("ending", "words"),
    [("Lusi wns 5\n\nPlayers: A, B\nup 7", "line 3: .* is no step"), ("Luis won the game", "line 3: .* has not won")],
)
def test_a_slip_at_the_end_of_a_game_is_not_passed_over(ending, words):
    with pytest.raises(dr.InputError, match=words):
        games_in_text(f"Players: Ana, Luis\nup 7, 4, 5\n{ending}")


STEPS = "up 7, 8, 4\nLuis wins 7\nup 5\n"


def records(text):
    found = parse_games(text, Path("games.txt"), problems := Problems())
    problems.raise_if_any()
    return found


def test_a_game_keeps_each_rule_and_the_deck_that_it_does_not_name():
    first = f"players: Ana, Luis\ndeck: face-value\nrule: target=30\nrule: rolls_per_turn=3\n{STEPS}"
    games = records(f"{first}Game 2\nrule: target=50\n{STEPS}Game 3\ndeck: action-heavy\n{STEPS}")
    assert [(game.deck.name, game.rules.target, game.rules.rolls_per_turn) for game in games] == [
        ("face-value", 30, 3),
        ("face-value", 50, 3),
        ("action-heavy", 50, 3),
    ]


def test_saved_games_in_one_file_each_say_all_their_rules():
    short, usual = (game_text(*records(f"players: Ana, Luis\n{rule}{STEPS}")) for rule in ("rule: target=30\n", ""))
    assert [game.rules.target for game in records(short + usual)] == [30, 100]


def test_a_house_rule_and_a_hand_above_the_players_are_read():
    (game,) = records(f"house rule: target=50\nAna holds 9, 10\nplayers: Ana, Luis\n{STEPS}")
    assert game.rules.target == 50
    assert [step.card.number for step in game.steps if step.kind == "holds"] == [9, 10]


@pytest.mark.parametrize(
    "line",
    [
        "deck face-value",
        "target=50",
        "Target 50",
        "Playing to 50",
        "With box.csv",
        "Anna holds 9",
        "Ana 9, 10",
        "Game 1: target=50",
    ],
)
def test_a_line_that_reads_as_a_rule_a_deck_or_a_hand_is_no_title(line):
    with pytest.raises(dr.InputError, match="line 1"):
        records(f"{line}\nplayers: Ana, Luis\n{STEPS}")


@pytest.mark.parametrize(
    "line", ["Ana wins again", "Christmas has come", "Family rules!", "Game 1: on target", "Cards at Mum's"]
)
def test_a_title_is_still_passed_over(line):
    assert len(records(f"{line}\nplayers: Ana, Luis\n{STEPS}")[0].steps) == 5
