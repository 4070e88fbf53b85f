"""The promises to users of a release: its seeds keep their games, and its programs keep working.

The files in stored/ were written by that release, and are never edited.
"""

import hashlib
import inspect
import json
from functools import reduce

import pytest
from helpers import ROOT, counts

import dosrollos_sim as dr
from dosrollos_sim.bots.finding import gather
from dosrollos_sim.bots.table import Table
from dosrollos_sim.cli import commands
from dosrollos_sim.kernel.state import Totals

FORMAT_1 = ROOT / "tests/stored/format-1"
MATCHES = json.loads((FORMAT_1 / "tallies.json").read_text())
SURFACE = json.loads((FORMAT_1 / "surface.json").read_text())


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize("pinned", MATCHES, ids=lambda pinned: str(pinned["match"]))
def test_a_seed_keeps_its_tallies_and_rows(pinned):
    match = dict(pinned["match"])
    if size := match.pop("size", None):
        cards = dr.read_deck("action-heavy").cards
        match["deck"] = dr.Deck(tuple(cards[n * 7 % len(cards)] for n in range(size)), f"{size} cards")
    result = dr.simulate(games=2000, **match)
    assert counts(result)[0]["wins"][1] == pinned["wins"]
    assert digest(json.dumps(counts(result), sort_keys=True)) == pinned["tallies"]
    assert digest(result.per_game().to_csv(lineterminator="\n")) == pinned["rows"]


def test_the_names_remain():
    assert set(SURFACE["names"]) <= set(dr.__all__)
    rules = dr.simulate(games=6).rules
    for released, now in (("table", Table), ("totals", Totals), ("rules", rules)):
        assert list(now._fields[: len(SURFACE[released])]) == SURFACE[released]


@pytest.mark.parametrize(("name", "arguments"), SURFACE["calls"].items())
def test_a_call_takes_its_arguments_in_their_order(name, arguments):
    """A star marks those that were passed by keyword alone."""
    signature = inspect.signature(reduce(getattr, name.split("."), dr))
    positional = ["self"] * ("." in name) + [word for word in arguments.split() if not word.startswith("*")]
    keywords = {word[1:]: None for word in arguments.split() if word.startswith("*")}
    bound = signature.bind(*positional, **keywords).arguments
    assert [bound[word] for word in positional] == positional


@pytest.mark.parametrize(("command", "flags"), SURFACE["flags"].items())
def test_a_command_keeps_its_flags(command, flags):
    assert set(flags) <= {flag for option in commands.dosrollos.commands[command].params for flag in option.opts}


def test_the_code_of_a_released_bot_stays_as_it_is():
    assert {name: gather([name])[0].source_hash for name in SURFACE["bots"]} == SURFACE["bots"]
