"""Each job at the table, end to end in Chromium on a small phone."""

import re
import shutil
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import EDITION, ROOT, serving
from phones import (
    NAMES,
    QUICK_DICE,
    clipped,
    control,
    double_tap,
    needs_chromium,
    open_typed,
    press,
    saved,
    start_game,
    steps,
    tap,
    touch,
    turn_up,
    win,
)
from playwright.sync_api import expect

import dosrollos_sim as dr
from dosrollos_sim.play import server
from dosrollos_sim.play.shelf import Shelf
from dosrollos_sim.threads import in_background

pytestmark = needs_chromium

STEAL_DUE = "Bo holds 2; Cy holds 7; up 8 bolt, 4, 5; Me wins 8 on roll 1; up 9"


def test_following_a_real_game(phone, link):
    page = phone(link)
    start_game(page)
    expect(page.get_by_text("These cards are a stand-in")).to_be_visible()
    turn_up(page, "3 worth 15", "7 worth 5", "8 worth 8 with bolt")
    win(page, NAMES[1], "3 worth 15", "5 worth 10")
    press(page, "5 worth 10", "The row")
    press(page, "Cancel this win")
    press(page, "5 worth 10", "The row")
    tap(page, "Me", "The winner")
    tap(page, "Cancel this win")
    win(page, "Me", "7 worth 5", "9 worth 10")
    expect(page.locator(".seats .chance")).to_contain_text(["%"] * 3)
    win(page, "Ana", "8 worth 8 with bolt", "6 worth 8")
    expect(page.locator(".headline")).to_contain_text("Steal the 3 worth 15 from <img src=x>.")
    expect(page.locator(".advice")).to_contain_text(re.compile(r"About 1 game in \d+ better.*10 more points"))
    touch(page.get_by_text("All moves, with 95% intervals"))
    expect(page.locator(".advice table")).to_contain_text(" to ")
    press(page, "Hints")
    expect(page.locator(".hint, .best")).to_have_count(0)
    tap(page, "Steal the 7 worth 5 from Me")
    assert steps()[-3:] == ["Ana wins 8", "up 6", "Ana steals 7 from Me"]
    assert not page.locator("main img").count()
    tap(page, "Undo")
    page.get_by_role("button", name="Steal the 3 worth 15").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".seats li").first).to_contain_text("23 pts")
    assert steps()[-1] == "Ana steals 3 from seat 2"


def test_joining_takes_a_tap_for_each_card_and_at_most_eight_more(phone, link):
    page = phone(link, "addEventListener('click', () => (window.taps = (window.taps ?? 0) + 1), true)")
    touch(page.get_by_role("link", name="Join a game midway"))
    press(page, "Start")
    turn_up(page, "7 worth 5", "5 worth 10", "9 worth 10", "8 worth 8 with bolt")
    for seat, card in ((2, "3 worth 15"), (3, "6 worth 8"), (4, "4 worth 12")):
        press(page, f"Player {seat}")
        turn_up(page, card)
    press(page, "Player 1 steals")
    expect(page.locator(".headline")).to_contain_text("Steal the")
    assert page.evaluate("taps") <= 7 + 8
    press(page, "Change the table")
    page.reload()
    press(page, "Player 4")
    turn_up(page, "11 worth 15")
    press(page, "Player 3")
    tap(page, "Put back the 6 worth 8")
    held = ["Player 1 holds 8 bolt", "Player 2 holds 3", "Player 4 holds 4", "Player 4 holds 11"]
    assert steps() == [*held, "Player 1 is to steal", "up 7", "up 5", "up 9"]
    press(page, "Player 1 steals")
    expect(page.get_by_role("heading", name="Player 1 has 1 steal to make.")).to_be_visible()
    press(page, "Change the table")
    press(page, "Done")
    expect(page.locator(".headline")).to_contain_text("Steal the")
    assert steps() == [*held, "Player 1 is to steal", "up 7", "up 5", "up 9"]


def test_any_entry_can_be_put_right(phone, link):
    page = open_typed(
        phone, link, "players: Ana, Luis; up 7, 5, 9; Ana wins 7; up 6; Luis wins 6; up 4; Ana wins 9; up 3"
    )

    def correct(entry, how="Correct it"):
        if not control(page, entry).count():
            touch(page.get_by_text("The game so far"))
        press(page, entry)
        press(page, how)

    correct("Ana wins the 7, for 5 points.")
    press(page, "7 worth 5", "The row")
    press(page, "Luis", "The winner")
    expect(page.locator(".seats li").last).to_contain_text("13 pts")
    correct("The 6 worth 8 is turned up.")
    press(page, "8 worth 8", "Cards that are left")
    expect(page.get_by_text("This no longer holds: Luis wins the 6.")).to_be_visible()
    assert steps()[3:6] == ["Luis wins 7", "up 6", "Luis wins 6"]
    press(page, "8 worth 8", "The row")
    tap(page, "Luis", "The winner")
    assert steps()[3:] == ["Luis wins 7", "up 8", "Luis wins 8", "up 4", "Ana wins 9", "up 3"]
    correct("Luis wins the 8, for 8 points.", "Remove it")
    saved(page)
    expect(page.locator(".news")).to_have_text("The correction is saved.")
    assert steps()[3:] == ["Luis wins 7", "up 8", "Ana wins 9", "up 3"]


def test_a_corrected_held_card_goes_to_the_player_of_that_entry(phone, link):
    page = open_typed(phone, link, "players: Ana, Pepe; Ana holds 10; Pepe holds 4; up 7, 5, 9")
    press(page, "Add a held card")
    press(page, "Pepe")
    press(page, "Done")
    touch(page.get_by_text("The game so far"))
    press(page, "Ana holds the 10 worth 12.")
    press(page, "Correct it")
    tap(page, "3 worth 15", "Cards that are left")
    assert steps()[:2] == ["Ana holds 3", "Pepe holds 4"]


def test_a_game_is_renamed_deleted_and_brought_back(phone, link):
    page = open_typed(phone, link, "players: Ana, Luis; up 7, 5, 9")
    press(page, "Rename")
    page.get_by_label("Title").fill("Año <b>nuevo</b> #1")
    page.get_by_label("Name of player 2").fill("Luisa")
    touch(page.get_by_role("dialog").get_by_role("button", name="Rename"))
    expect(page.locator(".seats")).to_contain_text("Luisa")
    press(page, "Delete")
    expect(page.get_by_text("The game is deleted.")).to_be_visible()
    assert not list(Path("data/games").iterdir())
    press(page, "Bring it back")
    saved(page)
    press(page, "Dos Rollos")
    expect(page.get_by_text("Año <b>nuevo</b> #1")).to_be_visible()


def test_a_game_against_bots_from_start_to_end(phone, link):
    """With the default players and rules, and never a Skip. The seed gives both bots and the person a choice."""
    page = phone(link, QUICK_DICE)
    touch(page.get_by_role("link", name="Play against bots"))
    press(page, "Start")
    saved(page)
    (file,) = Path("data/games").iterdir()
    file.write_text(re.sub(r"seed: \d+", "seed: 7", file.read_text("utf-8").partition("\n\n")[0]), "utf-8")
    page.reload()
    press(page, "Hints")
    mine = page.get_by_role("button", name=re.compile("^(Roll the dice|Steal the|Explode|Carry on)"), disabled=False)
    over = control(page, "Review the game")
    while not over.count():
        expect(mine.or_(over).first).to_be_visible()
        if mine.count():
            if re.match("Steal|Explode", mine.first.get_attribute("aria-label") or ""):
                expect(page.get_by_role("heading", name=re.compile("^You have .* to make"))).to_be_visible()
            touch(mine.first)
            saved(page)
    actors = {step.split()[0] for step in steps() if re.search(" (steals|explodes) ", step)}
    assert "You" in actors
    assert len(actors) > 1
    expect(page.get_by_role("heading", name=re.compile(r"wins? with 1\d\d"))).to_be_visible()
    assert dr.review("data/games").luck["won"].sum() == 1


def test_several_people_share_a_device_and_a_game_without_a_choice_points_to_the_puzzles(phone):
    with serving("--rule", "target=5") as (_, link):  # which is over before anyone has a card to lose
        page = phone(link + "#bots")
        press(page, "Remove player 4")
        page.get_by_label("Name of player 1").press("Enter")
        expect(page.get_by_label("Name of player 2")).to_be_focused()
        page.get_by_label("Who plays seat 2").select_option("")
        page.get_by_label("Who plays seat 3").select_option("master")
        press(page, "Start")
        expect(page.get_by_role("heading", name="Next to roll: Player 1")).to_be_visible()
        tap(page, "Skip to my next choice")
        expect(control(page, "Solve a puzzle instead")).to_be_visible()


def test_a_bots_options_are_no_buttons_and_a_past_position_cannot_be_played(phone, link):
    hands = "Me holds 2; Cy holds 7; up 8 bolt, 4, 5; Bo wins 8 on roll 3; up 9"
    page = open_typed(phone, link, f"player: Me; player: Bo; bot: greedy; player: Cy; bot: expert; seed: 1; {hands}")
    press(page, "Pause")
    press(page, "Hints")
    expect(page.get_by_role("button", name="Steal the").or_(page.locator(".best"))).to_have_count(0)
    tap(page, "Skip to my next choice")
    whole = steps()
    press(page, "Review")
    touch(page.locator(".log a").first)
    expect(page.get_by_text("What came next: Bo steals the 2 worth 20")).to_be_visible()
    assert page.locator("main button:enabled").all_inner_texts() == ["Play on as Me, against bots"]
    expect(control(page, "Play on as Me, against bots")).to_be_in_viewport(ratio=1)
    double_tap(page, "Play on as Me, against bots")
    expect(control(page, "Undo")).to_be_visible()
    assert steps(Path("data/games/typed.txt")) == whole
    press(page, "Dos Rollos")
    expect(page.get_by_text("Played on from choice 1")).to_have_count(1)


def test_the_tutor_says_what_a_choice_cost_and_takes_it_back(phone, link):
    page = open_typed(
        phone, link, f"player: Me; player: Bo; bot: greedy; player: Cy; bot: expert; seed: 1; {STEAL_DUE}"
    )
    tap(page, "Steal the 7 worth 5 from Cy")
    warning = page.get_by_role("alertdialog")
    expect(warning).to_contain_text(re.compile(r"That costs about 1 game in \d+.Better: steal the"))
    expect(warning).to_be_focused()
    expect(warning).to_be_in_viewport(ratio=1)
    press(page, "Hints")
    tap(page, "Take it back")
    tap(page, "Steal the 2 worth 20 with ojos from Bo")
    expect(page.locator(".die")).to_have_count(2)
    expect(page.locator(".praise")).to_contain_text("Good move")


def test_the_tutor_speaks_once_about_each_move(phone, link):
    hands = "Bo holds 2, 2, 3, 3, 11; Cy holds 7; Me is to steal; Me is to explode; up 9, 4, 5"
    page = open_typed(phone, link, f"player: Me; player: Bo; bot: greedy; player: Cy; bot: greedy; seed: 1; {hands}")
    tap(page, "Steal the 2 worth 20 with ojos from Bo")
    expect(page.get_by_text("Good move").first).to_be_visible()
    tap(page, "Explode Cy")
    tap(page, "Take it back")
    expect(page.locator(".headline")).to_contain_text("Undid: I explode Cy.")
    expect(page.get_by_text("Good move")).to_have_count(0)


def test_an_edition_at_the_table(phone):
    with serving("--deck", EDITION) as (_, link):
        page = phone(link)
        start_game(page)
        turn_up(page, "3 worth 15 with wild", "7 worth 5", "6 worth 8 with shield")
        press(page, "3 worth 15 with wild", "The row")
        press(page, "7", "The roll")
        tap(page, "Ana", "The winner")
        turn_up(page, "4 worth 12", "4 worth 12")
        expect(page.get_by_text("Ana wins 2 cards with a roll of 7, for 20 points.").first).to_be_visible()
        tap(page, "The row was cleared")
        expect(page.get_by_label("an empty place")).to_have_count(3)
        expect(page.get_by_text("only champion can see shield")).to_be_visible()
        page.goto(link + "#box")
        press(page, "One more 6 worth 8 with shield")
        press(page, "Save 50 cards")
        expect(page.locator(".saving")).to_contain_text("Saved")
    box = Shelf(Path("data"), dr.read_deck(EDITION), None).deck
    assert (box.symbol_counts["shield"], box.edition_rules) == (3, {"clear_row_after": 6})


def test_puzzles_keep_a_score(phone, link):
    page = phone(link + "#puzzles")
    touch(page.get_by_role("button", name=re.compile("^(Steal|Explode)")).last)
    expect(page.locator(".hint")).to_contain_text(
        re.compile(r"You (got|missed) it.*(1 game in \d+|\d+ games in 100) better")
    )
    right = int("You got it" in page.locator(".hint").inner_text())
    for mark in (".best", ".picked", ".hint.right" if right else ".hint.wrong"):
        expect(page.locator(mark)).to_have_count(1)
    press(page, "Next puzzle")
    page.reload()
    expect(page.get_by_text(f"Score: {right} of 1")).to_be_visible()


def test_a_review_is_that_of_the_command_and_leads_back_to_any_choice(phone, link):
    file = shutil.copy(ROOT / "tests/stored/game-1/saved.txt", "data/games")
    page, review = phone(link), dr.review(file)
    press(page, "Review")
    expect(page.locator(".graph polyline")).to_have_count(3)
    assert " ".join(page.locator(".hint p").all_inner_texts()) == review.finding
    for words in [*review.turning_points["what"], *review.choices.query("mistake")["picked"]]:
        expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()
    touch(page.locator(".log a").last)
    picked = review.choices["picked"].iloc[-1]
    expect(page.locator(".advice table")).to_contain_text(picked)
    touch(page.get_by_role("button", name=re.compile("^Play on as .*, against bots")))
    touch(page.get_by_role("button", name=re.compile("^(Steal|Explode)")).first)
    saved(page)
    (branch,) = set(Path("data/games").iterdir()) - {Path(file)}
    assert branch.read_text("utf-8").count("bot: expert") == 2
    assert steps(branch)[:6] == steps(Path(file))[:6]


def test_the_crib_sheet_prints_on_one_page(phone, link):
    page = phone(link + "#crib")
    expect(page.locator(".crib li").first).to_contain_text("can take you to 100, take that card and win.")
    expect(page.locator(".crib li").first.get_by_role("img", name="bolt")).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 1


def test_a_question_and_its_cards_share_one_screen_and_keep_still(phone, link):
    hands = "Bo holds 2, 3, 4, 5, 6, 7, 9; Cy holds 3, 4, 5, 6, 7, 8, 9; Di holds 10, 11, 5, 6, 7, 8, 9"
    page = open_typed(phone, link, f"players: Me, Bo, Cy, Di; {hands}; up 8 bolt, 4, 11; Me wins 8")

    def places(cards):
        return cards.evaluate_all("cards => cards.map((card) => card.getBoundingClientRect().bottom + scrollY)")

    assert 0 < max(places(page.locator(".picker .card"))) <= 640
    turn_up(page, "10 worth 12")
    at_first = places(steals := page.get_by_role("button", name="Steal the"))
    expect(page.locator(".headline")).to_contain_text("Steal the")
    expect(page.locator(".headline")).not_to_contain_text("sharpening")
    assert places(steals) == at_first
    assert max(at_first) <= 640


def test_eight_players_scores_leave_room_for_every_card_to_pick(phone, link):
    page = open_typed(phone, link, "players: A, B, C, D, E, F, G, H; up 7, 4, 11; A wins 7")
    last = page.locator(".picker .card").last.bounding_box()
    assert last["y"] + last["height"] + page.evaluate("scrollY") <= 640


@pytest.mark.parametrize("text_size", [100, 200])
def test_nothing_is_clipped_on_the_smallest_screen(phone, link, text_size):
    names = ", ".join(f"Maximiliana de la {n} Cruz" for n in range(1, 7))
    larger = f"addEventListener('DOMContentLoaded', () => (document.documentElement.style.fontSize = '{text_size}%'))"
    page = open_typed(
        phone, link, f"players: Me, Cy, {names}; seat 3 holds 2; Cy holds 7; up 8 bolt, 4, 5", script=larger, width=320
    )
    assert len(set(page.locator(".seats .name").all_inner_texts())) == 8
    press(page, "8 worth 8 with bolt", "The row")
    assert clipped(page) == []
    game = page.url.rpartition("/")[2]
    for screen, sign in [(f"join/{game}", ".place"), ("", ".entry"), ("bots", "select"), ("box", ".kind")]:
        page.goto(f"{link}#{screen}")
        page.locator(sign).first.wait_for()
        assert clipped(page) == []
    page.goto(f"{link}#game/{game}")
    win(page, "Me", "8 worth 8 with bolt", "9 worth 10")
    touch(page.get_by_text("All moves, with 95% intervals"))
    assert clipped(page) == []
    tap(page, "Steal the 7 worth 5 from Cy")
    press(page, "Review")
    touch(page.get_by_text("As a table"))
    assert clipped(page) == []


def test_blocked_storage_is_said_and_the_table_still_works(phone, link):
    page = phone(link, "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked') } })")
    expect(page.get_by_text("This browser blocks storage")).to_be_visible()
    start_game(page)
    turn_up(page, "7 worth 5")
    assert steps() == ["up 7"]


def test_a_link_from_another_local_page_opens_the_phones_table(phone, monkeypatch):
    listen = socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda address: listen(("127.0.0.1", 0)))
    monkeypatch.setattr(server, "_home_address", lambda: "127.0.0.1")
    table = server.Server(Shelf(Path("data").resolve(), None, None), 0, phone=True)
    in_background(table.run)
    Path("notes.html").write_text(f'<a href="{table.phone_link}">The table</a>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path.cwd())) as notes:
        threading.Thread(target=notes.serve_forever, daemon=True).start()
        page = phone(f"http://127.0.0.1:{notes.server_port}/notes.html")
        press(page, "The table")
        notes.shutdown()
    start_game(page)
    turn_up(page, "7 worth 5")
    assert steps() == ["up 7"]
