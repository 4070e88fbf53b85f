"""One whole game of each kind in WebKit, which is the engine of every browser on an iPhone.

`make test-webkit` runs it.
"""

import random
import re
import shutil
from pathlib import Path

import pytest
from helpers import serving
from phones import MOVABLE_CLOCK, QUICK_DICE
from selenium.common.exceptions import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService
from selenium.webdriver.support.wait import WebDriverWait

import dosrollos_sim as dr

NOTED_ERRORS = """
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
// The page's own listener may come after this one.
addEventListener("unhandledrejection", (event) =>
  setTimeout(() => event.defaultPrevented || errors.push(`${event.reason}`)));
"""
CONTROLS = """
const [pattern, within] = arguments;
if (document.querySelector("main").ariaBusy === "true") return [];
return [...document.querySelectorAll(`${within} :is(button:enabled, a)`)].filter((node) =>
  new RegExp(pattern).test(node.getAttribute("aria-label") ?? node.textContent));
"""


class Phone:
    def __init__(self, browser):
        self.browser, self.luck = browser, random.Random(1)

    def tap(self, pattern, within="main"):
        """Taps any control whose name fits, once there is one, and returns that name."""

        def try_once(browser):
            if controls := browser.execute_script(CONTROLS, pattern, within):
                control = self.luck.choice(controls)
                name = control.get_attribute("aria-label") or control.text
                browser.execute_script("secondsAhead += 1; arguments[0].scrollIntoView({block: 'center'})", control)
                control.click()
                return name
            return None

        redrawn = [StaleElementReferenceException, ElementClickInterceptedException]
        return WebDriverWait(self.browser, 120, 0.05, redrawn).until(try_once)

    def play_out(self):
        moves = "^(Roll the dice|Steal the|Explode|Carry on|Review the game)"
        while self.tap(f"{moves}|^\\d+ worth|^Player \\d$") != "Review the game":
            pass
        self.tap("^Back to the game")


@pytest.fixture
def phone():
    options = WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    with serving() as (_, link), WebKitGTK(options, WebKitGTKService(shutil.which("WebKitWebDriver"))) as browser:
        browser.get(link)
        browser.execute_script(MOVABLE_CLOCK + QUICK_DICE + NOTED_ERRORS)
        yield Phone(browser)
        assert browser.execute_script("return errors") == []
        assert browser.execute_script("return document.querySelector('#notice').hidden")


def assert_one_finished_game(first_step):
    (file,) = Path("data/games").iterdir()
    assert re.match(first_step, file.read_text("utf-8").partition("\n\n")[2])
    assert dr.review(file).luck["won"].sum() == 1


def test_a_game_against_bots(phone):
    phone.tap("Play against bots")
    phone.tap("^Start$")
    phone.play_out()
    assert_one_finished_game("up ")


def test_a_followed_game(phone):
    phone.tap("Follow a real game")
    phone.tap("^Start$")
    phone.play_out()
    assert_one_finished_game("up ")


def test_a_game_that_is_joined_midway(phone):
    phone.tap("Join a game midway")
    phone.tap("^Start$")
    for _ in range(3):
        phone.tap("worth", ".picker")
    phone.tap("^Player 2$", ".holders")
    phone.tap("^3 worth 15$", ".picker")
    phone.tap("^Player 1 steals")
    phone.play_out()
    assert_one_finished_game("Player 2 holds 3")
