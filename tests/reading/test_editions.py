"""Editions: their files, their effects, and each place that they can be used in."""

import copy
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from exact_editions import SYMBOLS, TINY_EDITIONS, edition, solve
from helpers import EDITION, counts, dosrollos, write_bot

import dosrollos_sim as dr
from dosrollos_sim.game.rules import Rules


def test_the_reference_figures():
    """They come from a plain model of the game, over 2e5 games."""
    result = dr.simulate("greedy,random,leader-hunter", 4e5, deck=EDITION, seating="fixed", seed=1)
    assert list(result.win_rates["win_rate"]) == pytest.approx([0.3682, 0.2935, 0.3384], abs=0.0035)
    assert result.mean_rolls == pytest.approx(62.29, abs=0.15)
    assert "only champion can see shield" in str(result)


@pytest.mark.parametrize(("cards", "rules"), TINY_EDITIONS)
def test_a_tiny_edition_against_the_exact_solver(cards, rules):
    deck, rules = dr.read_deck(edition(cards)), rules | {"row_size": 2, "max_rolls": 1000}
    wins, rolls = solve(deck.cards, Rules(**rules), 2)
    result = dr.simulate("greedy", 4e5, players=2, deck=deck, rules=rules, seed=1)
    assert list(result.seats["win_rate"]) == pytest.approx(list(wins), abs=0.003)
    assert result.mean_rolls == pytest.approx(rolls, rel=0.004)


def test_every_back_end_plays_the_same_and_a_bot_reads_effects():
    reader = write_bot("reader.py", "return card.points + 9 * table.effects(card).shields + table.rolls_left")
    for bots in (["expert", "random"], [reader, "greedy"]):
        game = {"games": 100, "deck": EDITION, "rules": {"equal_turns": True}, "seed": 1}
        result = dr.simulate(bots, **game)
        assert counts(result) == counts(dr.simulate(bots, backend="python", **game))
    steals = result.decisions().query("bot == 'reader' and action == 'steal'")
    assert (steals["rating"] == steals["points"] + 9 * steals["has_shield"] + steals["rolls_left"]).all()
    assert steals["has_shield"].any()
    assert steals["rolls_left"].max() > 1


def test_a_card_is_still_the_same_tuple():
    plain, shield = dr.Card(6, 8), next(card for card in dr.read_deck(EDITION).cards if "shield" in str(card))
    assert isinstance(shield, dr.Card)
    assert tuple(shield) == plain != shield
    assert sorted([shield, plain])[0] is plain
    assert pickle.loads(pickle.dumps(shield)) == copy.deepcopy(shield) == shield._replace(points=8) == shield


def test_rules_go_over_an_editions_and_a_run_keeps_both():
    Path("mine.toml").write_text(EDITION.read_text())
    result = dr.simulate("greedy,random", 600, deck="mine.toml", rules={"target": 60}, seed=1, out="run", plots=False)
    assert "target=60" in str(result)
    assert "clear_row_after=6" in str(result)
    assert "clear_row" not in str(dr.simulate("random", 6, deck=EDITION, rules={"clear_row_after": 0}))
    Path("mine.toml").write_text(EDITION.read_text().replace("steals = 2", "steals = 3"))
    with pytest.raises(dr.InputError, match="Second edition has changed"):
        dr.resume("run", games=1200)
    Path("mine.toml").unlink()
    assert str(dr.load("run").replay(3)) == str(result.replay(3))
    longer = dr.simulate("greedy,random", 1200, deck=EDITION, rules={"target": 60}, seed=1)
    assert counts(dr.resume("run", games=1200, plots=False)) == counts(longer)


def test_positions_keep_extra_rolls_and_the_replay_tells_whose_roll_it_is():
    deck = edition(
        ["9 x 7:5 again bolt", "6 x 5:9 shield", "4 x 12:3 explosiva wild"],
        SYMBOLS + "[rules]\nclear_row_after = 3\ntarget = 40",
    )
    game = dr.replay(1, bots="greedy,random,greedy", deck=deck, seed=1)
    positions = [game.position(n) for n in game.choices["choice"].unique()]
    assert any(position.extra_rolls for position in positions)
    assert "row goes under the pile" in str(game)
    told = dict(re.findall(r"(\d+)  Seat (\d) rolls", str(game)))
    assert all(told[str(roll)] == str(seat) for roll, seat in game.choices[["roll", "seat"]].to_numpy())
    env = dr.env(3, deck=deck)
    for n, position in enumerate(positions):
        position.save(f"{n}.toml")
        env.reset(options={"position": dr.read_position(f"{n}.toml")})
        assert env.position().to_toml() == position.to_toml()
    typed = {"held": [["7 again bolt"], ["5 shield"]], "row": [5, 5, 5], "deck": deck}
    assert dr.Position(won=["7 again bolt"], **typed).extra_rolls == 2
    soon, late = (dr.odds(dr.Position(misses=n, **typed), bots="greedy", rollouts=50_000, seed=1) for n in (0, 2))
    assert not soon.chances.equals(late.chances)


@pytest.mark.parametrize(
    ("cards", "more", "words"),
    [
        (["9 x 7:50 shild"], SYMBOLS, "did you mean 'shield'"),
        (["9 x 7:50 laser"], SYMBOLS, "choose from bolt.*shield, again, wild"),
        (["9 x 7:50"], "[symbols]\nlaser = { zaps = 1 }", "unknown effect 'zaps'; choose from steals.*also_on"),
        (["9 x 7:50"], "[symbols]\nheist = { steals = 4 }", "steals .* 0 to 3"),
        (["9 x 7:50"], "[symbols]\nwild = { also_on = [13] }", "also_on"),
        (["9 x 7:50"], "[symbols]\nbolt = { steals = 2 }", "already means something"),
        (["9 x 7:50"], "[symbols]\nwall = { shields = true, unexplodable = true }", "cannot both"),
        (["9 x 7:50 shield hand"], SYMBOLS + "[rules]\nhand_blocks_explosion = true", "cannot both"),
        (["9 x 7:50"], "[rules]\nclear_row = 3", "did you mean 'clear_row_after'"),
        (["9 x 11:50 explosiva"], "", "not 11; .*explosions = 1"),
        (["9 x 7:50"], "clear_row_after = 3", r"under \[rules\]"),
        ("missing.csv", "", "no deck file"),
    ],
)
def test_a_faulty_edition(cards, more, words):
    with pytest.raises(dr.InputError, match=words):
        dr.simulate("greedy", 6, deck=edition(cards, more))


@pytest.mark.parametrize(
    "text",
    [
        "Symbols\n7,50,9,Shield + again\n8,5,1,",
        "shield,Again\n7,50,9,x,yes\n8,5,1,,",
        "Power\n7,50,9,shield again\n8,5,1,",
    ],
)
def test_own_symbols_in_a_spreadsheet(text):
    Path("cards.csv").write_text(f"number,points,count,{text}")
    assert dr.read_deck(edition("cards.csv")) == dr.read_deck(edition(["9 x 7:50 shield again", "8:5"]))


def test_a_position_keeps_a_rule_that_undoes_the_editions():
    assert dosrollos("advise", "--deck", EDITION, "--rule", "clear_row_after=0", "--template", "p.toml").returncode == 0
    assert dr.read_position("p.toml").rules == Rules()


def test_a_template_of_an_edition_reads_back():
    assert dosrollos("deck", EDITION, "--rule", "target=70", "--template", "mine.toml").returncode == 0
    assert dr.read_deck("mine.toml") == dr.read_deck(EDITION)
    assert dr.read_deck("mine.toml").edition_rules == {"target": 70, "clear_row_after": 6}


def test_the_verdict_names_what_changed_and_all_else_is_folded():
    study = dr.balance(EDITION, "stand-in", games=8000, players=4, seed=1, out="run")
    assert "clear_row_after goes from 6 to never" in study.finding
    assert "No longer on any card: shield, again" in study.finding
    assert not re.search(r"\d to [-+]?\d", re.sub(r"[Ff]rom [\d.]+ to", "", study.finding))  # no interval
    opening = Path("run/report.html").read_text("utf-8").partition("<details>")[0]
    assert opening.count("<img") == 1
    assert "<table" not in opening
    assert {"shield", "again", "wild", "heist"} < set(study.symbols["without"])
    assert study.symbols.query("without == 'heist'")["steals_high"].item() < 0
    assert (study.cards["outlier"] != "").groupby(study.cards["deck"]).sum().max() <= 4


def test_a_cards_effect_allows_for_extra_rolls():
    """Whoever rolls a 6 wins at once, so its effect is all of the chance that the roller lacked."""
    deck = edition(["6:100", "2 x 7:0 again stack"])
    sixes = dr.balance(deck, games=40_000, players=2, seed=1).cards.query("number == 6").iloc[0]
    random, missed, missed_won = np.random.default_rng(1), 0, 0
    for _ in range(8000):
        me, left, misses = 0, 2, [0, 0]
        while (total := random.integers(1, 7, 2).sum()) != 6:
            misses[me], left = misses[me] + 1, left - 1 + 4 * (total == 7)
            me, left = (me, left) if left else (1 - me, 2)
        missed, missed_won = missed + sum(misses), missed_won + misses[me]
    assert sixes["effect"] == pytest.approx(1 - missed_won / missed, abs=0.015)


def test_design_keeps_the_symbols_the_steps_and_the_locks():
    cards = [
        "2:20 ojos",
        "12:20 explosiva",
        "9 x 4:15",
        "9 x 7:5 bolt",
        "3 x 11:10 shield",
        "9 x 8:10",
        "3 x 3:15 again",
    ]
    goals = {"missed_rolls": (0, 0.77)}
    study = dr.design(
        edition(cards),
        goals,
        lock=[4, "bolt"],
        change="counts,points,clear_row_after",
        games=3000,
        seed=1,
        out="run",
        plots=False,
    )
    before, after = dr.read_deck("edition.toml"), dr.read_deck("run/edition.toml")
    assert after == study.deck == dr.load("run").deck
    assert "meets every goal" in study.finding
    assert all(after.symbol_counts[name] for name, count in before.symbol_counts.items() if count)
    assert all(card.points % 5 == 0 for card in after.cards)
    assert after.cards.count(dr.Card(4, 15)) == after.symbol_counts["bolt"] == 9
    assert "Locked\na 4 worth 15" in str(study)
    assert after.edition_rules.get("clear_row_after", 0) == study.rules.clear_row_after
    assert study.moved.set_index("measure")["noticeable"]["steals"]
    assert "more steals" in study.finding


@pytest.mark.parametrize("cards", ["4 x 9:10 bolt", "9:10 bolt x4", "9:10 bolt × 4", "9:10 bolt (x4)"])
def test_a_count_may_stand_before_a_card_or_after_it(cards):
    Path("mine.toml").write_text(f'cards = ["{cards}", "7:5x2"]', "utf-8")
    assert sorted(map(str, dr.read_deck("mine.toml").cards)) == ["7:5"] * 2 + ["9:10 bolt"] * 4
