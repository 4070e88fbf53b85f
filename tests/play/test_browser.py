"""Each job at the table, end to end in Chromium at a phone's width."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import EDITION, ROOT, serving
from playwright.sync_api import expect, sync_playwright

import dosrollos_sim as dr

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium or Chrome on PATH")

PATIENCE = 120_000  # milliseconds, for a first compilation on a busy machine
NAMES = ["Ana", "<img src=x>", "Me"]
expect.set_options(timeout=PATIENCE)


@pytest.fixture
def phone():
    """Opens pages, each on a device of its own. None may have an error, reach elsewhere or be too wide."""
    pages, trouble = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def open_page(link):
            page = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True)
            page.set_default_timeout(PATIENCE)
            page.on("pageerror", lambda error: trouble.append(error))
            page.on("request", lambda request: "//127.0.0.1:" in request.url or trouble.append(request.url))
            page.goto(link)
            pages.append(page)
            return page

        yield open_page
        assert not trouble
        assert all(page.evaluate("document.documentElement.scrollWidth") <= 360 for page in pages)


@pytest.fixture
def link():
    with serving() as (_, link):
        yield link


def press(page, name, within=None):
    place = page.get_by_role("group", name=within) if within else page
    place.get_by_role("button", name=name, exact=True).first.click()


def tap(page, name, within=None):
    """Presses something that changes the game, and waits for the table to show it."""
    with page.expect_response(lambda response: response.request.method == "POST"):
        press(page, name, within)
    page.locator("main[aria-busy=false]").wait_for()


def follow(page):
    page.get_by_role("link", name="Follow a real game").click()
    press(page, "Remove player 4")
    for seat, name in enumerate(NAMES, 1):
        page.get_by_label(f"Name of player {seat}").fill(name)
    press(page, "Start")
    page.get_by_role("group", name="The row").wait_for()


def turn_up(page, *cards):
    for card in cards:
        tap(page, card, "Cards that are left")


def win(page, name, card, new_card):
    press(page, card, "The row")
    tap(page, name, "The winner")
    turn_up(page, new_card)


def steps():
    (file,) = Path("data/games").iterdir()
    return [line.partition(" @")[0] for line in file.read_text("utf-8").partition("\n\n")[2].splitlines()]


def test_following_a_real_game(phone, link):
    page = phone(link)
    follow(page)
    expect(page.get_by_text("These cards are a stand-in")).to_be_visible()
    turn_up(page, "3 worth 15", "7 worth 5", "8 worth 8 with bolt")
    win(page, NAMES[1], "3 worth 15", "5 worth 10")
    win(page, "Me", "7 worth 5", "9 worth 10")
    expect(page.locator(".seats .chance")).to_contain_text(["%"] * 3)
    win(page, "Ana", "8 worth 8 with bolt", "6 worth 8")
    expect(page.locator(".hint")).to_contain_text(
        re.compile(r"Steal the 3 worth 15 from <img src=x>.About 1 game in \d+ better")
    )
    expect(page.locator(".hint")).to_contain_text("10 more points")
    page.get_by_text("All moves, with 95% intervals").click()
    expect(page.locator(".hint table")).to_contain_text(" to ")
    press(page, "Hide hints")
    expect(page.locator(".hint, .best")).to_have_count(0)
    tap(page, "Steal the 7 worth 5 from Me")
    assert steps()[-3:] == ["Ana wins 8", "up 6", "Ana steals 7 from Me"]
    assert not page.locator("main img").count()
    tap(page, "Undo")
    page.get_by_role("button", name="Steal the 3 worth 15").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".seats li").first).to_contain_text("23 pts")
    assert steps()[-1] == "Ana steals 3 from seat 2"


def test_joining_midway_and_surviving_a_kill(phone):
    with serving() as (_, link):
        page = phone(link)
        follow(page)
        press(page, "Join a game midway")
        press(page, "Me", "Whose cards")
        turn_up(page, "3 worth 15", "11 worth 15")
        tap(page, "Me", "Who rolls next")
        press(page, "Done: set the row")
        turn_up(page, "7 worth 5")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    with serving("--port", link.split(":")[-1].strip("/")):
        page.reload()
        expect(page.locator(".seats li").last).to_contain_text("30 pts")
        turn_up(page, "5 worth 10", "9 worth 10")
        expect(page.get_by_text("When a card is won, tap it.")).to_be_visible()
    assert steps() == ["Me holds 3", "Me holds 11", "Me rolls next", "up 7", "up 5", "up 9"]


def test_two_devices_stay_in_step_and_no_tap_counts_twice(phone, link):
    first = phone(link)
    follow(first)
    first.get_by_role("button", name="7 worth 5", exact=True).dblclick(delay=150)
    second = phone(first.url)
    turn_up(second, "5 worth 10")
    expect(first.get_by_role("group", name="The row").get_by_label("5 worth 10")).to_be_visible()
    first.route("**/*since=*", lambda route: route.fulfill(json={"same": True}))  # as if it had been asleep
    turn_up(second, "9 worth 10")
    turn_up(first, "9 worth 10")
    expect(first.get_by_role("alert")).to_contain_text("did not count")
    assert steps() == ["up 7", "up 5", "up 9"]


def test_entering_a_box_by_tapping_and_by_upload(phone):
    with serving("--rule", "target=20") as (_, link):
        page = phone(link + "#box")
        press(page, "Start from none")
        press(page, "9", "Number")
        press(page, "+5")
        press(page, "bolt")
        press(page, "Add this card")
        press(page, "Save 1 card")
        expect(page.get_by_role("alert")).to_contain_text("a deck needs 3")
        for _ in range(3):
            press(page, "One more 9 worth 10 with bolt")
        page.reload()
        press(page, "Correct the 9 worth 10 with bolt")
        page.get_by_label("Points").fill("12")
        press(page, "Change it")
        press(page, "Save 4 cards")
        expect(page.locator("#conditions")).to_have_text("Rules: the points that win: 20.")
        assert dr.read_deck("data/box.csv").cards == (dr.Card(9, 12, bolt=True),) * 4
        for text, words in [("number;points\n13;5", "Your file"), ("Número;points;count\n6;5;9\n", "then save")]:
            Path("mine.csv").write_text(text, "cp1252")
            page.locator("input[type=file]").set_input_files("mine.csv")
            expect(page.get_by_role("alert")).to_contain_text(words)
        press(page, "Save 9 cards")
        expect(page.get_by_role("alert")).to_contain_text("Saved")
        page.get_by_role("link", name="Dos Rollos").click()
        follow(page)
        expect(page.get_by_role("group", name="Cards that are left").get_by_role("button")).to_have_count(1)
        assert len(dr.read_deck("data/box.csv")) == 9
        assert len(dr.read_deck("data/box-before.csv")) == 4


def test_a_game_against_bots_from_start_to_end(phone):
    with serving("--rule", "target=12") as (_, link):
        page = phone(link + "#bots")
        press(page, "Remove player 4")
        page.get_by_label("Who plays seat 2").select_option("")
        page.get_by_label("Who plays seat 3").select_option("master")
        press(page, "Start")
        tap(page, "Roll the dice")
        expect(page.locator(".die")).to_have_count(2)
        wanted = page.get_by_role("button", name=re.compile("^(Roll the|Steal|Explode|Carry on)"))
        over = page.get_by_role("link", name="Review the game")
        while not over.count():
            expect(wanted.or_(over).first).to_be_visible()
            page.evaluate("buttons => buttons[0]?.click()", wanted.element_handles())
            page.wait_for_timeout(450)
        expect(page.get_by_role("heading", name=re.compile(r"wins with \d+"))).to_be_visible()
        assert dr.review("data/games").luck["won"].sum() == 1


def test_the_tutor_says_what_a_choice_cost_and_takes_it_back(phone, link):
    lines = ["player: Me", "player: Bo", "bot: greedy", "player: Cy", "bot: expert", "seed: 1", "Bo holds 2"]
    lines += ["Cy holds 7", "up 8 bolt, 4, 5", "Me wins 8 on roll 1", "up 9"]
    Path("data/games/typed.txt").write_text("\n".join(lines))
    page = phone(link)
    page.get_by_role("link", name="Go on").click()
    tap(page, "Steal the 7 worth 5 from Cy")
    expect(page.locator(".hint")).to_contain_text(re.compile(r"That costs about 1 game in \d+.Better: steal the"))
    tap(page, "Take it back")
    tap(page, "Steal the 2 worth 20 with ojos from Bo")
    expect(page.locator(".hint")).to_contain_text("Good move")
    expect(page.locator(".die")).to_have_count(2)


def test_an_edition_at_the_table(phone):
    with serving("--deck", EDITION) as (_, link):
        page = phone(link)
        follow(page)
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
        expect(page.get_by_role("alert")).to_contain_text("Saved")
    box = dr.read_deck("data/box.toml")
    assert (box.symbol_counts["shield"], box.edition_rules) == (3, {"clear_row_after": 6})


def test_puzzles_keep_a_score(phone, link):
    page = phone(link + "#puzzles")
    page.get_by_role("button", name=re.compile("^(Steal|Explode)")).last.click()
    expect(page.locator(".hint")).to_contain_text(re.compile(r"It was (a|no) trap.*1 game in \d+ better"))
    right = int(page.locator(".hint").inner_text().startswith("You got it"))
    expect(page.locator(".best")).to_have_count(1)
    press(page, "Next puzzle")
    page.reload()
    expect(page.get_by_text(f"Score: {right} of 1")).to_be_visible()


def test_a_review_is_that_of_the_command(phone, link):
    file = shutil.copy(ROOT / "tests/stored/game-1/saved.txt", "data/games")
    page, review = phone(link), dr.review(file)
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".graph polyline")).to_have_count(3)
    assert " ".join(page.locator(".hint p").all_inner_texts()) == review.finding
    for words in [*review.turning_points["what"], *review.choices.query("mistake")["picked"], "Own mistakes"]:
        expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()


def test_the_crib_sheet_prints_on_one_page(phone, link):
    page = phone(link + "#crib")
    expect(page.locator(".crib li").first).to_contain_text("Steal the card that is worth most. It wins about 1 game in")
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 1
