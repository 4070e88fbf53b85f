"""Bots written as a Python programmer naturally would play compiled exactly as they do uncompiled."""

import itertools
import logging
import math
import pickle
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from helpers import counts, write_bot

import dosrollos_sim as dr
from dosrollos_sim.bots.compile.allowed import Seen
from dosrollos_sim.bots.compile.users_code import users_code

CONSTANTS = """
import math
import numpy as np
WAYS = [0, 0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1.5]
GRID = [[1, 2], [3, 4.5]]
WEIGHTS = {"points": 1, "leader": 0.05, "deep": {"a": 2}}
BONUS = {6: 1, 7: 2.5}
GOOD = {6, 8}
def value(card, score, lean=0.05):
    return card.points + lean * score
def worth(card):
    return card.points
"""
# By the features that they need, so that those without whole lists are known to do without.
EXPRESSIONS = {
    "generators": [
        "any(c.explosiva for c in table.row) + 2 * all(c.points > 5 for c in table.held[victim])",
        "sum(c.bolt for c in table.row) + sum((c.points for c in table.row if c.hand), 0.5)",
        "max(table.score[s] for s in range(table.players) if s != table.me)",
        "min((c.points for c in table.held[table.me]), default=-1)",
        "sum(c.points for hand in table.held for c in hand if any(c.number == r.number for r in table.row))",
        "any(100 / s < 200 for s in (table.score[victim] + 1, 0))",
        "next((c.number for c in table.row if c.bolt), 0)",
        "max(range(table.players), key=lambda s: (table.score[s], -s))",
        "min(table.held[victim], key=worth).number + max(card, table.row[0], key=worth).points",
        "sorted(range(table.players), key=lambda victim: table.score[victim], reverse=True).index(victim)",
    ],
    "constants": [
        "WAYS[card.number] + GRID[card.bolt + 0][victim % 2]",
        "WEIGHTS['points'] * card.points + WEIGHTS['leader'] * table.score[victim] + WEIGHTS['deep']['a']",
        "BONUS.get(card.number, 0) + (BONUS[card.number] if card.number in BONUS else -1)",
        "(card.number in GOOD) + (card.number in {3, 4})",
        "value(card, table.score[victim])",
        "card.points * (1 + 2.0 ** -((victim - table.me) % table.players))",
    ],
    "lists": [
        "sum([c.points for c in table.held[victim][-2:]]) + len(table.pile[::3]) + table.row[::-1][0].number",
        "(card in table.row) + 2 * (card not in table.held[victim][:1]) + 4 * (table.me in table.last_robbed_by)",
        "(table.score - table.protected)[victim] + (table.score - table.biggest).argmax()",
        "table.biggest.max() + (table.protected * 2 + table.biggest).sum() + np.mean(table.last_exploded_by)",
        "max(table.biggest[1:]) + sorted(table.protected)[-2]",
    ],
}


@pytest.mark.parametrize("kind", EXPRESSIONS)
def test_everyday_expressions(kind, caplog):
    body = "\n".join(f"if table.params.n == {n}:\n    return {code}" for n, code in enumerate(EXPRESSIONS[kind]))
    bot = dr.load_bot(write_bot("everyday.py", body + "\nreturn 0", top=CONSTANTS + "PARAMS = {'n': 0}"))
    game = dr.replay(3, bots="random", deck="action-heavy", seed=1)
    positions = [game.position(n) for n in game.choices.query("action == 'steal'")["choice"].unique()[2:7]]
    for (n, code), position in itertools.product(enumerate(EXPRESSIONS[kind]), positions):
        compiled, plain = (dr.ask(bot.with_params(n=n), position, backend=b)["rating"] for b in ("cpu", "python"))
        assert list(compiled) == pytest.approx(list(plain), rel=1e-15), code
    assert len(positions) == 5
    assert "ordinary Python" not in caplog.text


def test_an_error_inside_a_rewritten_expression_is_on_the_users_line():
    bot = write_bot("bad.py", "total = sum(\n    c.pionts\n    for c in table.row\n)\nreturn total")
    with pytest.raises(dr.BotError, match=r"did you mean 'points'\?\n.*bad.py, line 4"):
        dr.simulate([bot, "greedy"], 60)


def test_a_power_can_still_be_an_index_and_own_arrays_can_be_written():
    body = "own = table.score.copy()\nown[table.me] = -1\nreturn own[2 ** (victim % 2) - 1] + card.points"
    bots = [write_bot("mine.py", body), "greedy"]
    assert counts(dr.simulate(bots, 60, seed=1)) == counts(dr.simulate(bots, 60, seed=1, backend="python"))


OPERATIONS = {
    2: [
        *(f"a {sign} b" for sign in "+ - * / // % ** < == >=".split()),
        *("pow(a, b)", "min(a, b)", "max(a, b)", "divmod(a, b)[0]", "a and b", "a or b"),
    ],
    1: [
        "-a",
        "+a",
        "abs(a)",
        "int(a)",
        "float(a)",
        "bool(a)",
        "not a",
        "round(a)",
        "a ** 3",
        "math.floor(a)",
        "math.ceil(a)",
    ],
}
WHOLE_ONLY = ["a << b", "a >> b", "a & b", "a | b", "a ^ b"]
NUMBERS = {
    int: [0, 1, -1, 2, -2, 3, -7, 15, 25, 63, 64, 1000, 2**40, -(2**40)],
    float: [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, 2.675, 0.285, -7.25, 1e15, 1e300, math.inf, -math.inf, math.nan],
    bool: [False, True],
}


@pytest.mark.parametrize(
    "kinds", [(int, int), (int, float), (float, int), (float, float), (bool, bool), (bool, int)], ids=str
)
def test_compiled_arithmetic_gives_pythons_value_or_raises(kinds):
    codes = OPERATIONS[2] + (OPERATIONS[1] if kinds[0] is kinds[1] else []) + (WHOLE_ONLY if float not in kinds else [])
    space = {"math": math}
    exec(
        "def pick(n, a, b):\n"
        + "".join(f"    if n == {n}: return float({code})\n" for n, code in enumerate(codes))
        + "    return 0.0",
        space,
    )
    plain, linked = space["pick"], users_code(space["pick"], Seen("pick"))
    compiled, refused = numba.njit(lambda n, a, b: linked(n, a, b)), 0
    for (n, code), a, b in itertools.product(enumerate(codes), *(NUMBERS[kind] for kind in kinds)):
        if abs(b) > 1000 and kinds[1] is int and any(part in code for part in ("**", "pow", "<<")):
            continue  # Python would take all day
        try:
            expected = plain(n, a, b)
        except (ArithmeticError, ValueError, TypeError):
            with pytest.raises((ArithmeticError, ValueError)):
                compiled(n, a, b)
            continue
        try:
            assert compiled(n, a, b) == pytest.approx(expected, rel=0, abs=0, nan_ok=True), (code, a, b)
        except ArithmeticError:
            if math.isnan(expected):  # compiled code has no NaN, and hands such a bot to Python
                continue
            assert abs(expected) > 2**53 or abs(a) >= 1e15 or (("**" in code or "pow" in code) and b < 0), (code, a, b)
            refused += 1
    assert refused < 0.1 * len(codes) * len(NUMBERS[kinds[0]]) * len(NUMBERS[kinds[1]])


def test_random_numbers_mix_strategies_and_move_nobody_elses_luck():
    def steal(table, victim, card):
        return table.option_random if table.choice_random < table.params.often else card.points

    bot = dr.Bot("moody", steal=steal, explode=lambda table, victim: table.score[victim], params={"often": 0.0})
    assert counts(dr.simulate([bot, "random"], 600, seed=1)) == counts(dr.simulate("greedy,random", 600, seed=1))
    moody = bot.with_params(often=0.1)
    assert counts(dr.simulate([moody, "random"], 60, seed=1)) == counts(
        dr.simulate([moody, "random"], 60, seed=1, backend="python")
    )
    steals = dr.simulate(moody, 5000, seed=1).decisions().query("action == 'steal'")
    drawn = steals[steals["rating"] < 1]
    assert len(drawn) / len(steals) == pytest.approx(0.1, abs=0.01)
    assert drawn["rating"].mean() == pytest.approx(0.5, abs=0.01)
    assert drawn["rating"].is_unique
    position = dr.Position(held=[["8 bolt"], [3, 7]], row=[2, 9, 6], steals=1)
    assert list(dr.ask(moody, position)["chance"]) == pytest.approx([0.95, 0.05], abs=0.03)


def test_a_bot_borrows_anothers_functions_with_their_parameters_and_prepare():
    write_bot(
        "bots/base.py",
        "return table.prepared * card.points",
        top="PARAMS = {'sign': 1}\ndef prepare(table): return table.params.sign",
    )
    Path("bots/mine.py").write_text(
        "import dosrollos_sim as dr\nsteal = dr.load_bot('base.py:sign=-1').steal\n"
        "revenge = dr.load_bot('revenge:grudge=0')\n"
        "def explode(table, victim):\n    return revenge.explode(table, victim)\n"
    )
    same = counts(dr.simulate(["bots/base.py:sign=-1", "random"], 60, seed=1, backend="python"))
    for backend in ("cpu", "python"):
        assert counts(dr.simulate(["bots/mine.py", "random"], 60, seed=1, backend=backend)) == same


def test_parameters_may_be_arrays_and_new_values_compile_nothing(caplog):
    bot = dr.load_bot(
        write_bot(
            "mine.py",
            "return table.params.by[card.number % 2, 1] * card.points",
            top="PARAMS = {'by': [[0, 1.0], [0, 1]]}",
        )
    )
    assert counts(dr.simulate([bot, "random"], 600, seed=1)) == counts(dr.simulate("greedy,random", 600, seed=1))
    other = [bot.with_params(by=np.array([[0, -1], [0, 2]])), bot]
    with caplog.at_level(logging.INFO, "dosrollos_sim"):
        caplog.clear()
        result = dr.simulate(other, 60, seed=1, out="run", plots=False)
    assert not caplog.messages
    assert counts(result) == counts(dr.simulate(other, 60, seed=1, backend="python"))
    assert str(dr.load("run").replay(3)) == str(result.replay(3))
    with pytest.raises(dr.InputError, match=r"shape \(2, 2\)"):
        bot.with_params(by=[1, 2])


def test_bots_and_replays_survive_a_trip_to_another_process():
    bot = dr.load_bot(write_bot("mine.py", "return worth(card)", top="def worth(card): return card.points"))
    game = dr.replay(2, bots=[bot, "random"], seed=1)
    Path("mine.py").unlink()
    code = "import pickle, sys, dosrollos_sim as dr; bot, game = pickle.load(sys.stdin.buffer); "
    code += "print(game, dr.simulate([bot, 'random'], 6, seed=1, backend='python').tallies)"
    output = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps((bot, game))).decode()
    assert output.strip() == f"{game} {dr.simulate('greedy,random', 6, seed=1).tallies}"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_bots_file_may_be_saved_in_any_usual_encoding(encoding):
    name = "se\udcf1or.py" if sys.platform == "linux" else "señor.py"  # there, a name in Windows-1252
    Path(name).write_bytes(Path(write_bot("plain.py", top='"""El señor."""')).read_text("utf-8").encode(encoding))
    result = dr.simulate([name, "random"], 12, seed=1, backend="python", out="run", plots=False)
    assert counts(result) == counts(dr.simulate("greedy,random", 12, seed=1))
    assert dr.load("run").replay(1).winner


@pytest.mark.parametrize(
    "rating",
    [
        "card.points, table.score[victim]",
        "(card.bolt,)",
        "card.points // 10, -0.5 * table.score[victim], card.number > 6",
        "(1, card.points) if victim else (0.5, 0)",
    ],
)
def test_a_tuple_compiles_and_is_picked_and_shown_as_in_python(rating, caplog):
    bots = [write_bot("ties.py", f"return {rating}", "return table.score[victim] // 20, victim % 2"), "greedy"]
    deck = dr.Deck(dr.read_deck("action-heavy").cards * 2, "two words of cards")
    compiled, plain = (dr.simulate(bots, 60, deck=deck, seed=1, backend=name) for name in ("cpu", "python"))
    assert not caplog.messages
    assert counts(compiled) == counts(plain)
    assert compiled.decisions().equals(plain.decisions())
