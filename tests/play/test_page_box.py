"""The box, in Chromium."""

import re
import shutil
from pathlib import Path

import pandas as pd
from helpers import EDITION, serving
from phones import clipped, control, double_tap, needs_chromium, press, start_game, touch
from playwright.sync_api import expect

import dosrollos_sim as dr

pytestmark = needs_chromium


def upload(page, file):
    page.locator("input[type=file]").last.set_input_files(file)


def save(page, cards):
    press(page, f"Save {cards} cards")
    expect(page.locator(".saving")).to_contain_text("Saved")


def test_entering_a_box_by_tapping(phone):
    with serving("--rule", "target=20") as (_, link):
        page = phone(link + "#box")
        for name in ("Start from none", "9", "+5", "bolt", "Add this card", "Save 1 card"):
            press(page, name)
        expect(page.get_by_role("alert")).to_contain_text("a deck needs 3")
        double_tap(page, "One more 9 worth 10 with bolt", times=3)
        page.reload()
        press(page, "Correct the 9 worth 10 with bolt")
        press(page, "+5")
        press(page, "Cancel")
        press(page, "Correct the 9 worth 10 with bolt")
        expect(page.get_by_role("button", name="Save")).to_have_count(0)
        for points in ("", "2.5"):
            page.get_by_label("Points").fill(points)
            press(page, "Change it")
            expect(page.get_by_role("alert")).to_contain_text("a whole number")
        page.get_by_label("Points").fill("12")
        page.get_by_label("The card's name").fill("El Rayo")
        double_tap(page, "Change it")
        expect(page.get_by_text("El Rayo", exact=True)).to_be_visible()
        press(page, "Drop changes")
        press(page, "Undo")
        save(page, 4)
        expect(page.locator(".saving")).to_contain_text("With 3 or more players, these cards can run out")
        expect(page.locator("#conditions")).to_have_text("Rules: the points that win: 20.")
        assert dr.read_deck("data/box.csv").cards == (dr.Card(9, 12, bolt=True),) * 4
        press(page, "Dos Rollos")
        start_game(page)
        expect(page.get_by_role("group", name="Cards that are left").get_by_role("button")).to_have_count(1)


def test_an_old_draft_does_not_replace_a_newer_box_unasked_and_earlier_boxes_come_back(phone, link):
    first, second = phone(link + "#box"), phone(link + "#box")
    press(first, "One more 7 worth 5")
    press(second, "One less 7 worth 5")
    cards = len(dr.read_deck())
    save(second, cards - 1)
    press(first, f"Save {cards + 1} cards")
    press(first, "Not now")
    assert len(dr.read_deck("data/box.csv")) == cards - 1
    press(first, f"Save {cards + 1} cards")
    press(first, "Save mine over it")
    expect(first.locator(".saving")).to_contain_text("Saved")
    assert len(dr.read_deck("data/box.csv")) == cards + 1
    touch(first.get_by_text("Earlier boxes"))
    press(first, "Restore")
    save(first, cards - 1)
    assert len(dr.read_deck("data/box.csv")) == cards - 1


HELD_SAVES = """
const plain = fetch;
const released = new Promise((resolve) => (window.release = resolve));
window.fetch = async (address, how) => {
  if (how.method === "POST") await released;
  return plain(address, how);
};
"""


def test_cards_that_are_added_during_a_save_stay_and_two_tabs_share_one_draft(phone, link):
    page, cards = phone(link + "#box", HELD_SAVES), len(dr.read_deck())
    other_tab = page.context.new_page()
    other_tab.goto(link + "#box")
    press(other_tab, "One more 7 worth 5")
    press(page, f"Save {cards + 1} cards")
    press(page, "One more 7 worth 5")
    page.evaluate("release()")
    expect(page.locator(".saving")).to_contain_text("Your latest changes are not saved yet.")
    save(page, cards + 2)


def test_uploads(phone, link):
    page = phone(link + "#box")
    Path("bad.csv").write_text("number;points\n" + "".join(f"{n};5\n" for n in range(13, 40)))
    upload(page, "bad.csv")
    expect(page.get_by_role("alert")).to_contain_text("Your file")
    assert clipped(page) == []
    with pd.ExcelWriter("two.xlsx") as book:
        for sheet, count in (("Old", 20), ("New", 30)):
            pd.DataFrame({"Número": [6], "points": [9], "count": [count]}).to_excel(book, sheet_name=sheet, index=False)
    upload(page, "two.xlsx")
    press(page, "New", "Sheets")
    save(page, 30)
    shutil.copy(EDITION, "second.toml")
    upload(page, "second.toml")
    save(page, len(edition := dr.read_deck(EDITION)))
    assert dr.read_deck("data/box.toml").edition_rules == edition.edition_rules
    touch(page.get_by_role("button", name="Remove Rule"))
    save(page, len(edition))
    assert dr.read_deck("data/box.toml").edition_rules == {}
    Path("plain.csv").write_text("number,points,count\n6,5,40\n", "cp1252")
    press(page, "Start from none")
    upload(page, "plain.csv")
    save(page, 40)
    assert dr.read_deck("data/box.csv").edition_rules is None


def test_an_edition_with_a_list_of_its_own_and_symbols_that_begin_alike(phone, link):
    symbols = "shield = { shields = true }\nshine = { steals = 2 }"
    Path("mine.toml").write_text(f'title = "Mine"\ncards = "cards.csv"\n[rules]\ntarget = 60\n[symbols]\n{symbols}')
    Path("cards.csv").write_text("number,points,symbols,count\n6,9,shield,10\n7,9,shine,10")
    page = phone(link + "#box")
    upload(page, "mine.toml")
    expect(page.get_by_text("This edition keeps its cards in cards.csv.")).to_be_visible()
    Path("bad.csv").write_text("number,points\n13,5")
    upload(page, "bad.csv")
    expect(page.get_by_role("alert")).to_contain_text("row 2")
    expect(control(page, "Upload that file too")).to_be_visible()
    upload(page, "cards.csv")
    save(page, 20)
    assert page.locator(".kind svg").all_text_contents() == ["sh1", "sh2"]
    assert not page.locator("input[accept]").count()  # with which an iPhone would grey out a .toml file
    Path("cards.csv").write_text("number,points,symbols,count\n6,9,shield,30")
    upload(page, "cards.csv")
    save(page, 30)
    box = dr.read_deck("data/box.toml")
    assert (box.name, box.edition_rules, box.symbol_counts["shield"]) == ("Mine", {"target": 60}, 30)


def test_a_second_tap_on_add_never_drops_the_changes(phone, link):
    page = phone(link + "#box", width=390, height=720)
    add = control(page, "Add this card")
    add.evaluate("button => button.scrollIntoView({block: 'end'})")
    page.mouse.wheel(0, 90)
    before = add.evaluate("button => button.getBoundingClientRect().top + scrollY")
    press(page, "Add this card")
    assert add.evaluate("button => button.getBoundingClientRect().top + scrollY") == before
    assert page.locator(".saving button").all_inner_texts() == [f"Save {len(dr.read_deck()) + 1} cards"]


def test_an_open_screen_follows_the_saved_box_and_a_replaced_draft_comes_back(phone, link):
    page, other_device, cards = phone(link + "#box"), phone(link + "#box"), len(dr.read_deck())
    press(page, "One more 7 worth 5")
    press(page, "Correct the 7 worth 5")
    other_tab = page.context.new_page()
    other_tab.goto(link + "#box")
    Path("plain.csv").write_text("number,points,count\n6,5,40\n")
    upload(other_tab, "plain.csv")
    save(other_tab, 40)
    for screen in (page, other_device):
        expect(screen.get_by_role("heading", name="40 cards", exact=True)).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_role("heading", name=f"{cards + 1} cards, not saved yet")).to_be_visible()


def test_changes_that_were_dropped_are_not_saved_when_the_network_is_back(phone, link):
    page, cards = phone(link + "#box"), len(dr.read_deck())
    press(page, "One more 7 worth 5")
    page.context.set_offline(True)
    press(page, f"Save {cards + 1} cards")
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    press(page, "Drop changes")
    page.context.set_offline(False)
    expect(page.locator("#trouble")).to_be_hidden()
    assert not Path("data/box.csv").exists()


def test_undo_and_redo_reach_through_a_whole_box(phone, link):
    page, cards = phone(link + "#box"), len(dr.read_deck())
    for name, times, wanted in [("One more 7 worth 5", 70, cards + 70), ("Undo", 70, cards), ("Redo", 70, cards + 70)]:
        page.get_by_role("heading", name="Your box").wait_for()
        page.evaluate(
            """([name, times]) => {
                const isIt = (one) => (one.getAttribute("aria-label") ?? one.textContent) === name;
                for (let n = 0; n < times; n++) [...document.querySelectorAll("button")].find(isIt).click();
            }""",
            [name, times],
        )
        page.reload()
        expect(page.get_by_role("heading", name=re.compile(f"^{wanted} cards"))).to_be_visible()


def test_limits_are_told_as_the_card_is_entered_and_alike_cards_keep_both_names(phone, link):
    page = phone(link + "#box")
    Path("full.csv").write_text("number,points,count\n6,5,248\n")
    upload(page, "full.csv")
    expect(page.get_by_role("heading", name="248 cards")).to_be_visible()
    for name in ("El Sol", "La Luna"):
        page.get_by_label("The card's name").fill(name)
        press(page, "Add this card")
    expect(page.get_by_text("El Sol / La Luna", exact=True)).to_be_visible()
    press(page, "Add this card")
    expect(page.get_by_role("alert")).to_have_text("A box holds at most 250 cards.")
    page.get_by_label("The card's name").fill("La Sirena " * 30)
    press(page, "Add this card")
    expect(page.get_by_role("alert")).to_contain_text("shorten this one")
    save(page, 250)
