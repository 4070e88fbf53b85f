"""A compiled bot means what its Python means, also in cases that no sample of choices would meet."""

import random
import textwrap
from pathlib import Path

import pytest
from helpers import counts, write_bot

import dosrollos_sim as dr
from dosrollos_sim.engine import vetting

TOP = "import math, numpy as np\nPAIRS, W, BYTES = [[1, 2], [3, 4]], np.array([1.0, 2.0]), np.array([100], np.int8)"
TWINS = """cards = ["8 x 7:5", "6 x 8:8 bolt", "6 x 6:9", "6 x 6:9 shield", "3 x 6:9 again", "3 x 12:9 explosiva"]
rules = { target = 60 }
symbols = { shield = { shields = true }, again = { extra_rolls = 2 } }"""


@pytest.fixture
def without_the_sample(monkeypatch):
    monkeypatch.setattr(vetting, "_first_difference", lambda *_: "")


def outcome(bot, backend, **game):
    try:
        return counts(dr.simulate([bot, "random"], 30, seed=1, backend=backend, **game))
    except dr.BotError as error:
        return str(error).split("\n")[1]  # the line at which it stopped


DIFFERENCES = {
    "is": "return sum(c.points for c in table.held[victim] if c is not card)",
    "unassigned": "if table.rolls < 40:\n    lean = 1\nreturn lean * card.points",
    "a loop that is never entered": "for c in table.held[table.me][3:]:\n    last = c.points\nreturn last",
    "a large whole number meets a float": "return 2**53 + card.points % 2 > 2.0**53",
    "a float that is a whole number": "x = 3 if victim < 9 else 0.5\nreturn x ** (35 + card.number) % 7",
    "log of 0": "return math.log(card.points % 5)",
    "exp too large": "return min(math.exp(100.0 * card.points), card.points)",
    "NaN": "return max(card.points, math.inf - math.inf, 7.5) == card.points",
    "an unstable sort": "return np.argsort(np.arange(40) % 2 * table.players)[card.number + victim]",
    "a fraction in a list": "xs = [0, 0]\nxs[0] += card.points / 50\nreturn xs[0]",
    "a fraction looked for": "return card.points / 2 in [2, 7]",
    "numpy's truths": "return (W[0] * card.points > 6) + (W[1] * card.points > 20)",
    "narrow integers": "return (BYTES * (card.points % 3))[0] + BYTES[0] * 2",
    "a list is no tuple": "return card.points * ((1, 2 + victim // 9) in PAIRS)",
    "the table's lists are tuples": "return card.points * (table.held[victim][:1] == [table.held[victim][0]])",
    "and cannot be changed": "cards = table.held[victim][:]\ncards.append(card)\nreturn len(cards)",
    "a card has seven fields": "return card.points * (len(card) == 7)",
    "a caught overflow": "try:\n    return 7**30 % card.points\nexcept Exception:\n    return 0",
}


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("name", DIFFERENCES)
def test_what_could_differ_does_not(name, without_the_sample):
    bot = write_bot("mine.py", DIFFERENCES[name], top=TOP)
    assert outcome(bot, "cpu") == outcome(bot, "python")


def test_invented_symbols_tell_cards_apart_and_their_effects_compile(without_the_sample, caplog):
    Path("twins.toml").write_text(TWINS)
    steal = "e = table.effects(card)\n"
    steal += "return 9 * (card in table.row) + 4 * e.shields + e.extra_rolls + (card > table.row[0])"
    bot = write_bot("mine.py", steal)
    assert outcome(bot, "cpu", deck="twins.toml") == outcome(bot, "python", deck="twins.toml")
    assert "ordinary Python" not in caplog.text


def test_a_variable_that_is_always_assigned_in_fact_stays_compiled(caplog):
    bot = write_bot("mine.py", "for c in table.held[victim]:\n    top = c.points\nreturn card.points - top / 9")
    assert outcome(bot, "cpu") == outcome(bot, "python")
    assert "ordinary Python" not in caplog.text


def test_rounding_in_float32_is_no_difference(caplog):
    top = "import numpy as np\nW = np.random.default_rng(0).normal(size=3).astype(np.float32)"
    dr.simulate([write_bot("net.py", "return max(0.0, W[0] * (card.points / 7) + W[1] / 3)", top=top), "greedy"], 6)
    assert "ordinary Python" not in caplog.text


def test_the_sample_is_taken_for_every_deck_and_set_of_rules(monkeypatch):
    tried = set()
    monkeypatch.setattr(vetting, "_first_difference", lambda _, m, n: tried.add((m.deck.name, m.rules.target)) or "")
    grid = {"bots": write_bot("mine.py", "return 41"), "deck": ["stand-in", "face-value"], "rules": {"target": [9, 19]}}
    dr.experiment({"grid": grid}, 16)
    assert len(tried) == 4


def expression(picks, depth, names):
    if not depth:
        return picks.choice(
            [
                *("card.points", "card.bolt", "victim", "table.me", "table.rolls", "table.score[victim]", "2", "-3"),
                *(
                    "0.5",
                    "table.biggest[victim]",
                    "len(table.held[victim])",
                    "table.last_robbed_by[victim]",
                    *names * 3,
                ),
            ]
        )
    shape = picks.choice(
        [
            *(f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "<", "==", "and", "or")),
            *(f"({{}} {sign} (abs({{}}) + 1))" for sign in ("/", "//", "%")),
            *("min({}, {})", "max({}, {})", "round({})", "int({})", "-({})", "(not {})", "({}) ** 2"),
            *("({} if {} else {})", "sum(c.points > {} for c in table.row)", "sorted([1.0 * {}, 1.0 * {}])[0]"),
        ]
    )
    return shape.format(*(expression(picks, depth - 1, names) for _ in range(3)))


def statements(picks, depth, in_loop=False):
    """`y` has no value until some statement gives it one."""

    def value():
        return expression(picks, 1, ["x", "x", "y"] if picks.random() < 0.15 else ["x"])

    def block(loop=in_loop):
        return textwrap.indent(statements(picks, depth - 1, loop), "    ")

    simple = [lambda: f"x = {value()}", lambda: f"y = {value()}", lambda: f"x += {value()}"]
    simple += [lambda: f"if {value()}:\n    {picks.choice(['break', 'continue'])}"] * in_loop
    nested = [
        lambda: f"if {value()}:\n{block()}",
        lambda: f"if {value()}:\n{block()}\nelse:\n{block()}",
        lambda: f"for held in table.held[table.me]:\n    x += held.points\n{block(True)}",
        lambda: f"n{depth} = victim\nwhile n{depth}:\n    n{depth} -= 1\n{block(True)}\nelse:\n{block()}",
    ]
    return "\n".join(picks.choice(nested if depth and n == 0 else simple)() for n in range(2))


def ratings(bot, seed, backend):
    try:
        return list(dr.simulate(bot, 3, seed=seed, backend=backend).decisions()["rating"])
    except dr.BotError as error:
        return str(error).split("\n")[1]


def as_one_bot(bodies):
    cases = "".join(f"if table.params.n == {n}:\n{textwrap.indent(body, '    ')}\n" for n, body in enumerate(bodies))
    return dr.load_bot(write_bot("generated.py", cases + "return 0.0", top="PARAMS = {'n': 0}"))


def test_generated_expressions_mean_the_same_compiled(caplog):
    picks = random.Random(1)
    bodies = [f"return float({expression(picks, 3, [])})" for _ in range(30)]
    bot = as_one_bot(bodies)
    for n, body in enumerate(bodies):
        compiled, plain = (ratings(bot.with_params(n=n), n, backend) for backend in ("cpu", "python"))
        assert compiled == pytest.approx(plain, rel=1e-12), body
    assert "ordinary Python" not in caplog.text


def test_generated_branches_and_loops_mean_the_same_compiled(without_the_sample, caplog):
    picks, stopped = random.Random(2), 0
    bodies = [f"x = 1\n{statements(picks, 2)}\nreturn float(x + {picks.choice('xxy')})" for _ in range(12)]
    bot = as_one_bot(bodies)
    for n, body in enumerate(bodies):
        compiled, plain = (ratings(bot.with_params(n=n), n, backend) for backend in ("cpu", "python"))
        assert compiled == (plain if isinstance(plain, str) else pytest.approx(plain, rel=1e-12)), body
        stopped += isinstance(plain, str)
    assert 0 < stopped < len(bodies)
    assert "ordinary Python" not in caplog.text


def test_arrays_that_may_overlap_play_as_python(caplog):
    body = "a = np.ones(4)\nif table.rolls > 900:\n    a[1:] += a[:-1]\nreturn a[3]"
    dr.simulate([write_bot("overlap.py", body, top="import numpy as np"), "greedy"], 6)
    assert "these arrays might overlap" in caplog.text
