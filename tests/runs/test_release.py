"""The promises to users of a release: its seeds keep their games, and its programs keep working.

The files in stored/ were written by that release, and are never edited.
"""

import hashlib
import inspect
import json
from functools import reduce

import numpy as np
import pytest
from helpers import ROOT, VERSION_0_1, VERSION_0_2, VERSION_0_3, VERSION_0_4, counts

import dosrollos_sim as dr
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.bots.table import Table
from dosrollos_sim.cli import commands
from dosrollos_sim.kernel.state import Totals


def pinned_in(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


RELEASES = (VERSION_0_1, VERSION_0_2, VERSION_0_3, VERSION_0_4)
MATCHES = [pinned | {"folder": folder} for folder in RELEASES for pinned in pinned_in(folder, "tallies")]
BOTS = pinned_in(VERSION_0_2, "bots") | pinned_in(VERSION_0_3, "bots")
SURFACES = [pinned_in(folder, "surface") for folder in RELEASES]


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize("pinned", MATCHES, ids=lambda pinned: str(pinned["match"]))
def test_a_seed_keeps_its_tallies_and_rows(pinned, monkeypatch):
    monkeypatch.chdir(pinned["folder"])  # where its own bots are
    match = {"games": 2000} | pinned["match"]
    if size := match.pop("size", None):
        cards = dr.read_deck("action-heavy").cards
        match["deck"] = dr.Deck(tuple(cards[n * 7 % len(cards)] for n in range(size)), f"{size} cards")
    if match.get("seating") != "fixed" and "players" in match:  # these releases left extra seats to the first names
        names = match["bots"].split(",")
        match["bots"] = [names[seat % len(names)] for seat in range(match["players"])]
    result = dr.simulate(**match)
    assert counts(result)[0]["wins"][1] == pinned["wins"]
    assert digest(json.dumps(counts(result), sort_keys=True)) == pinned["tallies"]
    assert digest(result.per_game().to_csv(lineterminator="\n")) == pinned["rows"]


@pytest.mark.parametrize("surface", SURFACES, ids=["0.1", "0.2", "0.3", "0.4"])
def test_the_names_remain(surface):
    assert set(surface["names"]) <= set(dr.__all__)
    rules = dr.simulate(games=6).rules
    for released, now in (("table", Table), ("totals", Totals), ("rules", rules)):
        assert list(now._fields[: len(surface[released])]) == surface[released]
    for name, members in surface.get("members", {}).items():
        assert set(members) <= set(dir(getattr(dr, name)))


@pytest.mark.parametrize(("name", "arguments"), [call for surface in SURFACES for call in surface["calls"].items()])
def test_a_call_takes_its_arguments_in_their_order(name, arguments):
    """A star marks those that were passed by keyword alone."""
    signature = inspect.signature(reduce(getattr, name.split("."), dr))
    positional = ["self"] * ("." in name) + [word for word in arguments.split() if not word.startswith("*")]
    keywords = {word[1:]: None for word in arguments.split() if word.startswith("*")}
    bound = signature.bind(*positional, **keywords).arguments
    assert [bound[word] for word in positional] == positional


@pytest.mark.parametrize(("command", "flags"), [flags for surface in SURFACES for flags in surface["flags"].items()])
def test_a_command_keeps_its_flags(command, flags):
    assert set(flags) <= {
        flag
        for option in commands.dosrollos.commands[command].params
        for flag in (*option.opts, *option.secondary_opts)
    }


def test_every_shipped_bot_is_pinned():
    assert {gather([file.stem])[0].version for file in (ROOT / "strategies").glob("[a-z]*.py")} == set(BOTS)


@pytest.mark.parametrize(("version", "pinned"), BOTS.items())
def test_a_version_of_a_shipped_bot_keeps_its_ratings_and_tallies(version, pinned):
    name = version.split()[0]
    assert gather([name])[0].version == version
    for file, ratings in zip(sorted(VERSION_0_2.glob("positions/*.toml")), pinned["ratings"], strict=True):
        assert list(dr.ask(name, file).sort_values("move")["rating"]) == pytest.approx(ratings, rel=1e-6)
    result = dr.simulate([name, "random"], 600, deck="action-heavy", seed=1)
    assert digest(json.dumps(counts(result), sort_keys=True)) == pinned["tallies"]


@pytest.mark.parametrize("pinned", pinned_in(VERSION_0_2, "observations"), ids=lambda pinned: str(pinned["env"]))
def test_the_environment_keeps_its_observations(pinned):
    env, seen = dr.env(**pinned["env"]), []
    for seed in range(12):
        env.reset(seed=seed)
        for agent in env.agent_iter():
            view, reward, over, cut, _ = env.last()
            seen.append([agent, view["observation"].round(6).tolist(), view["action_mask"].tolist(), reward, over, cut])
            env.step(None if over or cut else np.flatnonzero(view["action_mask"])[-1])
    assert (len(seen), digest(json.dumps(seen))) == (pinned["steps"], pinned["seen"])
