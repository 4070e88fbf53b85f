"""Taps whatever is offered, by a seed. Something can always be done, nothing is refused, and the file is as shown."""

import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from helpers import EDITION, serving
from phones import QUICK_DICE, needs_chromium, open_typed
from playwright.sync_api import expect
from tables import Table

import dosrollos_sim as dr
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.play import game_routes
from dosrollos_sim.play.web import NotReady
from dosrollos_sim.reading.game_files import read_game

PEOPLE, BOTS = "players: Ana, Luis, Eva", "player: Me; player: Bo; bot: greedy; player: Cy; bot: random; seed: {}"
CONDITIONS = [
    "deck: action-heavy; rule: target=60",
    "deck: action-heavy; rule: target=40; rule: equal_turns=true; rule: refill_before_actions=false",
    "deck: second.toml; rule: target=50",
    "cards: 3 x 7:5 bolt, 2 x 8:8 bolt, 2 x 12:0 explosiva, 2 x 2:9 ojos stack, 2 x 5:9 hand; rule: target=25",
]


def in_the_file(file):
    game = Follower(read_game(file))
    return list(game.game.score[: len(game.record.names)]), [card and card.number for card in game.row]


@pytest.mark.parametrize("conditions", CONDITIONS, ids=["many actions", "house rules", "an edition", "few cards"])
@pytest.mark.parametrize("players", [PEOPLE, BOTS], ids=["followed", "against bots"])
def test_the_server_takes_every_tap_that_it_offers(players, conditions, monkeypatch):
    def compiling(*_):
        raise NotReady  # chances take most of a tap's time, and no tap depends on them

    monkeypatch.setattr(game_routes, "coach_for", compiling)
    Path("data/games").mkdir(parents=True)
    shutil.copy(EDITION, "data/games")
    luck, made, view = random.Random(conditions), Counter(), None
    for count in range(320):
        if count % 80 == 0 or (view["due"] == "over" and luck.random() < 0.5):
            table = Table(f"{players.format(count)}; {conditions}", Path(f"data/games/{count}.txt"))
            view = table.get()
        ways_on = [tap for tap in view["open"] if tap["kind"] != "rename"]
        assert ways_on or view["due"] == "over"
        others = [{"kind": kind, "entry": entry["entry"]} for entry in view["log"] for kind in entry["taps"]]
        others += [{"kind": kind, "sure": True} for kind in ("undo", "redo") if view[f"{kind}s"]]
        due = [tap for tap in ways_on if tap["kind"] == view["due"]]
        taps = due if due and luck.random() < 0.7 else ways_on + others
        if not taps:
            continue
        kind = luck.choice(sorted({tap["kind"] for tap in taps}))
        tap, before, was_open = luck.choice([t for t in taps if t["kind"] == kind]), table.steps, view["correction"]
        answer = table.make(tap)
        assert answer.get("outcome") == "counted", (answer, tap, before)
        view, made[kind] = answer["game"], made[kind] + 1
        if view["correction"]:
            assert table.steps == before or not was_open or kind in ("undo", "redo")
        else:
            shown = [player["score"] for player in view["players"]], [card and card["number"] for card in view["row"]]
            assert shown == in_the_file(table.file)
    wanted = {
        "steals",
        "undo",
        *(["go on"] if players == BOTS else ["correct", "remove", "leave out", "cancel"]),
    }
    assert wanted <= set(made)


# Those that leave the screen for good, or open something that is not the page's, are left alone.
CONTROLS = """() => {
  const place = document.querySelector("dialog[open]") ?? document;
  const away = /^(Dos Rollos|Delete|Download|Rename|Pause|Review.*|Play .*|Solve .*|Upload .*|Skip .*)$/;
  window.controls = [...place.querySelectorAll("button:enabled, a, summary")].filter(
    (node) => node.checkVisibility() && !node.closest("#conditions") && !away.test(node.textContent));
  return controls.map((node) => ({
    name: node.getAttribute("aria-label") ?? node.textContent,
    part: node.closest("header, details, .question, .correction, .warning, .felt, .hand, .joining, .saving, .kind")
      ?.className.split(" ")[0] ?? "other",
  }));
}"""
IS_STILL = """() => !/Loading|Saving…|dice are rolling|tutor is thinking/.test(document.querySelector("main").innerText)
  && document.querySelector("main").ariaBusy !== "true" && !window.saves
  && !document.querySelector(".question .main:disabled")"""
COUNTED_SAVES = """
window.saves = 0;
const plain = fetch;
window.fetch = async (address, how) => {
  saves += how.method === "POST";
  return plain(address, how).finally(() => setTimeout(() => (saves -= how.method === "POST"), 400));
};
"""


def wander(page, seed, taps):
    """Yields the screen's controls each time that it has come to rest.

    A part of the screen is picked, then a control.
    """
    luck, refused = random.Random(seed), []
    page.on("response", lambda answer: answer.request.method == "POST" and not answer.ok and refused.append(answer))
    for _ in range(taps):
        page.wait_for_function(IS_STILL)
        controls = page.evaluate(CONTROLS)
        yield controls, refused
        parts = sorted({one["part"] for one in controls})
        weights = [8 if part in ("question", "felt", "hand", "correction") else 1 for part in parts]
        (part,) = luck.choices(parts, weights)
        place = luck.choice([n for n, one in enumerate(controls) if one["part"] == part])
        page.evaluate(
            "(n) => { secondsAhead += 1; controls[n].click(); return new Promise(requestAnimationFrame); }", place
        )


@needs_chromium
@pytest.mark.parametrize("players", [PEOPLE, BOTS], ids=["followed", "against bots"])
def test_random_taps_in_a_game(phone, link, players):
    page = open_typed(phone, link, f"{players.format(4)}; deck: action-heavy", script=QUICK_DICE + COUNTED_SAVES)
    compared, longest = 0, 0
    for controls, refused in wander(page, 1, 150):
        assert not refused, refused[0].json()
        expect(page.locator("#notice")).to_be_hidden(timeout=1)
        if page.locator("dialog[open]").count() or "#then" in page.url:
            continue
        can_go_on = any(
            one["part"] in ("question", "felt", "hand", "correction", "columns", "hint") for one in controls
        )
        assert can_go_on or page.get_by_text("Review the game").count(), page.locator("main").inner_text()
        seats = page.locator(".seats .standing .soft").all_inner_texts()
        if seats and not page.locator(".correction").count():
            scores, row = in_the_file(Path("data/games/typed.txt"))
            assert seats == [f"{score} pts" for score in scores]
            assert page.locator(".felt .number").all_inner_texts() == [str(number) for number in row if number]
            compared, longest = compared + 1, max(longest, sum(scores))
    assert compared > 40
    assert longest > 50


@needs_chromium
def test_random_taps_in_the_box(phone):
    with serving("--deck", EDITION, "--rule", "target=5") as (_, link):
        page, boxes = phone(link + "#box", QUICK_DICE + COUNTED_SAVES), set()
        for controls, refused in wander(page, 2, 130):
            assert controls
            for answer in refused:  # only a whole box can be judged, so that is said as it is saved
                assert re.search("a deck needs|nobody can reach", answer.json()["error"])
            files = list(Path("data").glob("box.*"))
            if files and page.get_by_role("heading", name=re.compile(r"^\d+ cards$")).count():
                counts = map(int, page.locator(".kind > b").all_inner_texts())
                faces = zip(page.locator(".kind .number").all_inner_texts(), counts, strict=True)
                saved = dr.read_deck(files[0]).cards
                assert sorted(int(number) for number, count in faces for _ in range(count)) == sorted(
                    card.number for card in saved
                )
                boxes.add(saved)
    assert len(boxes) > 3
