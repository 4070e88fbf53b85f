"""Real Chromium as a small phone with touch, and the taps that the tests of the page share."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium or Chrome on PATH")
PATIENCE = 90_000  # milliseconds, for a first compilation on a busy machine
NAMES = ["Ana", "<img src=x>", "Me"]
expect.set_options(timeout=PATIENCE)

# Delays, drops and doubles the page's requests, by a seed. A request may be dropped on its way there or back.
BAD_NETWORK = """
let state = %d;
const luck = () => (state = (state * 48271) %% 2147483647) / 2147483647;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const plain = fetch;
window.mishaps = 0;
window.fetch = async (address, how) => {
  const [fate, there, back] = [luck(), 300 * luck(), 300 * luck()];
  window.mishaps += fate < 0.5;
  await pause(there);
  if (fate < 0.15) throw new TypeError("dropped");
  if (fate > 0.3 && fate < 0.5) pause(3 * back).then(() => plain(address, { ...how, signal: null })).catch(() => {});
  const response = await plain(address, how);
  await pause(back);
  if (fate < 0.3) throw new TypeError("dropped");
  return response;
};
"""
SLOW_SAVES = """
const plain = fetch;
window.fetch = async (address, how) => {
  if (how.method === "POST") await new Promise((resolve) => setTimeout(resolve, 400));
  return plain(address, how);
};
"""
# The page tells a slip from a meant tap by the time between them, so a test moves that clock and does not wait.
MOVABLE_CLOCK = """
window.secondsAhead = 0;
const realTime = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
Object.defineProperty(Event.prototype, "timeStamp", { get() { return realTime.call(this) + 1000 * secondsAhead; } });
"""
# The dice and the bots keep their pace in proportion. Longer timers are the patience with a request.
QUICK_DICE = """
const wait = setTimeout;
window.setTimeout = (then, milliseconds) => wait(then, milliseconds > 1500 ? milliseconds : milliseconds / 20);
"""


def pause(page):
    """Lets a second pass, as a person does before tapping what has just come under the finger."""
    page.evaluate("secondsAhead += 1")


def touch(control, hurried=False):
    expect(control).to_be_enabled()
    if not hurried:
        pause(control.page)
    control.tap()


def control(page, name, within=None):
    place = page.get_by_role("group", name=within, exact=True) if within else page
    return (
        place.get_by_role("button", name=name, exact=True).or_(place.get_by_role("link", name=name, exact=True)).first
    )


def press(page, name, within=None, hurried=False):
    touch(control(page, name, within), hurried)


def double_tap(page, name, within=None, times=2):
    """Taps one spot quickly, whatever comes to lie there."""
    target = control(page, name, within)
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    pause(page)
    for _ in range(times):
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def saved(page):
    page.locator("main[aria-busy=false] .columns").wait_for()


def tap(page, name, within=None):
    """Presses something that changes the game, and waits for the table to show it."""
    press(page, name, within)
    saved(page)


def start_game(page, job="Follow a real game", names=NAMES):
    touch(page.get_by_role("link", name=job))
    press(page, "Remove player 4")
    for seat, name in enumerate(names, 1):
        page.get_by_label(f"Name of player {seat}").fill(name)
    press(page, "Start")
    page.get_by_role("group", name="Cards that are left").wait_for()


def turn_up(page, *cards):
    for card in cards:
        tap(page, card, "Cards that are left")


def win(page, name, card, new_card):
    press(page, card, "The row")
    tap(page, name, "The winner")
    turn_up(page, new_card)


def steps(file=None):
    (file,) = [file] if file else Path("data/games").iterdir()
    return [line.partition(" @")[0] for line in file.read_text("utf-8").partition("\n\n")[2].splitlines()]


def open_typed(phone, link, lines, **how):
    Path("data/games/typed.txt").write_text(lines.replace("; ", "\n"), "utf-8")
    page = phone(link, **how)
    press(page, "Go on")
    saved(page)
    return page


def clipped(page):
    """Returns the text of whatever reaches past the screen's side, or past a box that hides the rest."""
    return page.evaluate("""() => [...document.querySelectorAll("header *, main *")].filter((node) => {
        const box = node.getBoundingClientRect(), hides = getComputedStyle(node).overflowX !== "visible";
        if (node.closest(".unseen, svg") || node.matches("input, select") || !node.checkVisibility()) return false;
        return box.right > innerWidth + 1 || box.left < -1 || (hides && node.scrollWidth > node.clientWidth + 1);
    }).map((node) => node.textContent)""")
