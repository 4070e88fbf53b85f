"""Every tap counts once, however quick the finger or bad the network."""

import random
import re
from pathlib import Path

from helpers import serving
from phones import (
    BAD_NETWORK,
    SLOW_SAVES,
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
)
from playwright.sync_api import expect

import dosrollos_sim as dr
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.game.cards import symbols_of
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.game.steps import GameRecord, Step
from dosrollos_sim.reading.game_files import game_text

pytestmark = needs_chromium


def label(card):
    return " with ".join(filter(None, [f"{card.number} worth {card.points}", " and ".join(symbols_of(card))]))


def test_a_followed_game_on_a_bad_network_is_the_game_that_was_tapped(phone):
    names, luck = ("Ana", "Luis", "Eva"), random.Random(4)
    game = Follower(GameRecord(names, ("",) * 3, dr.read_deck("action-heavy"), Rules(target=35)))
    with serving("--deck", "action-heavy", "--rule", "target=35") as (_, link):
        page = phone(link, BAD_NETWORK % 7)
        start_game(page, names=names)
        while game.due != "over":
            if game.due == "up":
                step = Step("up", card=luck.choice(list(game.cards_left)))
                press(page, str(step.card.number), "Its number")
                press(page, label(step.card), "Cards that are left")
            elif game.due == "wins":
                card, seat = max(game.row, key=lambda card: card.bolt + luck.random()), luck.randrange(3)
                step = Step("wins", seat, total=card.number)
                press(page, label(card), "The row")
                press(page, names[seat], "The winner")
            else:
                move = luck.choice(list(game.moves))
                step, victim = Step(game.due, game.roller, move.card, move.victim - 1), names[move.victim - 1]
                press(page, f"Steal the {label(move.card)} from {victim}" if move.card else f"Explode {victim}")
            game.take(step)
        expect(control(page, "Review the game")).to_be_visible()
        assert page.evaluate("mishaps") > 10
    Path("clean.txt").write_text(game_text(game.record))
    assert {"steals", "wins"} < {step.kind for step in game.record.steps}
    assert steps() == steps(Path("clean.txt"))


def test_a_game_against_bots_on_a_bad_network_is_that_of_a_clean_run(phone, link):
    played = []
    for script in ("", BAD_NETWORK % 11):
        lines = "player: Me; player: Bo; bot: greedy; deck: action-heavy; rule: target=50; seed: 2"
        page = open_typed(phone, link, lines, script=script)
        press(page, "Hints")
        wanted = page.get_by_role("button", name=re.compile("^(Skip to|Steal the|Explode|Carry on)"), disabled=False)
        over = control(page, "Review the game")
        for _ in range(60):
            expect(wanted.or_(over).first).to_be_visible()
            if over.count():
                break
            if wanted.count():
                touch(wanted.first)
                saved(page)
        played.append(steps())
        page.goto("about:blank")
    assert played[0] == played[1]
    assert any(step.startswith("Me steals") for step in played[0])


def test_quick_taps_all_count_while_saves_are_slow(phone, link):
    page = phone(link, SLOW_SAVES)
    start_game(page, "Join a game midway")
    press(page, "Ana")
    double_tap(page, "5 worth 10", "Cards that are left")
    for card in ("3 worth 15", "4 worth 12", "6 worth 8"):
        press(page, card, "Cards that are left", hurried=True)
    expect(page.get_by_role("group", name="Cards of Ana").locator(".card")).to_have_count(5)
    expect(page.get_by_text(re.compile("not saved yet"))).to_be_visible()
    saved(page)
    assert steps() == [f"Ana holds {number}" for number in (5, 5, 3, 4, 6)]
    double_tap(page, "Undo", times=3)
    saved(page)
    assert steps() == ["Ana holds 5"] * 2


def test_a_slip_of_the_finger_counts_for_nothing(phone, link):
    page = open_typed(phone, link, "players: Ana, Luis; up 7, 5, 9")
    press(page, "7 worth 5", "The row")
    double_tap(page, "Ana", "The winner")  # the cards to turn up then lie under the finger
    saved(page)
    double_tap(page, "6 worth 8", "Cards that are left")  # of which only one is wanted
    saved(page)
    assert steps()[3:] == ["Ana wins 7", "up 6"]
    expect(page.get_by_role("alert")).to_be_hidden()


def test_undo_works_while_the_dice_roll_and_asks_before_it_goes_far_back(phone, link):
    lines = "player: Me; player: Bo; bot: greedy; seed: 1; Bo holds 2; up 8 bolt, 4, 5; Me wins 8 on roll 1; up 9"
    page = open_typed(phone, link, lines, script="localStorage.tutor = false")
    tap(page, "Steal the 2 worth 20 with ojos from Bo")
    press(page, "Undo")
    expect(page.get_by_text("Undid: I steal the 2 worth 20 with ojos from Bo.").first).to_be_visible()
    tap(page, "Redo")
    tap(page, "Skip to my next choice")
    later = steps()
    press(page, "Undo")
    press(page, "Leave it")
    assert steps() == later
    press(page, "Undo")
    tap(page, "Undo it all")
    expect(control(page, "Steal the 2 worth 20 with ojos from Bo")).to_be_visible()
    assert steps()[-1] == "up 9"


def test_unsent_taps_outlast_a_dead_server_and_a_reload(phone):
    with serving() as (_, link):
        page = phone(link)
        start_game(page)
        turn_up(page, "7 worth 5")
    press(page, "5 worth 10", "Cards that are left")
    for words in ("1 tap is not saved yet", "does not answer"):
        expect(page.locator("#trouble")).to_contain_text(words)
    address = page.url
    page.goto("about:blank")
    with serving("--port", link.split(":")[-1].strip("/")):
        page.goto(address)
        turn_up(page, "9 worth 10")
    assert steps() == ["up 7", "up 5", "up 9"]


def test_two_devices_stay_in_step_and_a_tap_on_an_old_table_does_not_count(phone, link):
    first = phone(link)
    start_game(first)
    turn_up(first, "7 worth 5")
    second = phone(first.url)
    turn_up(second, "5 worth 10")
    expect(first.get_by_role("group", name="The row").get_by_label("5 worth 10")).to_be_visible()
    first.route("**/*since=*", lambda route: route.fulfill(json={"same": True}))  # as if it had been asleep
    turn_up(second, "9 worth 10")
    turn_up(first, "9 worth 10")
    expect(first.get_by_role("alert")).to_contain_text("did not count")
    assert steps() == ["up 7", "up 5", "up 9"]
