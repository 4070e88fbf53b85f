"""Each call that may be compiled gives Python's value, for any mix of whole numbers and fractions."""

import math
import re

import numpy as np
import pytest
from helpers import write_bot
from hypothesis import given, settings
from hypothesis import strategies as st

import dosrollos_sim as dr
from dosrollos_sim.bots.choosers import CompiledChooser, UncompiledChooser
from dosrollos_sim.bots.compile import allowed, numpy_calls
from dosrollos_sim.bots.faults import Fault
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import game_of
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.jit.machine_code import Raised

WHOLE, FRACTION = (
    st.integers(-4, 9),
    st.integers(-16, 36).map(lambda n: n / 4) | st.floats(-9, 9).map(lambda x: round(x, 3)),
)


def arrays(numbers, *shape):
    return st.lists(numbers, min_size=math.prod(shape), max_size=math.prod(shape)).map(lambda xs: np.reshape(xs, shape))


KINDS = {"b": st.booleans(), "i": WHOLE, "f": FRACTION}
KINDS |= {"B": arrays(st.booleans(), 4), "I": arrays(WHOLE, 4), "F": arrays(FRACTION, 4)}
KINDS |= {"N": arrays(WHOLE, 4, 4), "M": arrays(FRACTION, 4, 4)}
VALUES = st.fixed_dictionaries({f"{kind}{n}": values for kind, values in KINDS.items() for n in range(3)})
DEFAULTS = {"b": True, "i": 2, "f": 1.5, "B": np.ones(4, bool), "I": np.ones(4, int), "F": np.ones(4)}
DEFAULTS |= {"N": np.ones((4, 4), int), "M": np.ones((4, 4))}
DEFAULTS = {f"{kind}{n}": value for kind, value in DEFAULTS.items() for n in range(3)}

TOP = f"""
import math
import numpy as np
from numpy import array
PARAMS = {DEFAULTS | {"n": 0}}
def one(r):
    "Returns a number that tells the array's items, length and whether it can hold a fraction."
    probe, total = r.copy(), 1000.0 * len(r)
    probe[0] = 0.5
    for n in range(len(r)):
        total += float(r[n]) * (n + 1.5)
    return total + 100 * float(probe[0])
def filled(r):
    r[:] = 2.5
    return r
def changed(xs, x):
    xs.append(x); xs.extend([x, xs[0]]); xs.insert(1, x); xs.reverse(); xs.remove(x)
    last, ys = xs.pop(), xs.copy()
    ys.sort(); xs.clear()
    return last + 3 * ys[0] + 7 * ys[-1] + 11 * ys.index(x) + 13 * ys.count(x) + len(xs)
"""


def argument(kind, n):
    name, equals, kind = kind.rpartition("=")
    if kind == "d":
        return f"{name}{equals}np.int64"
    if name == "axis":
        return "axis=1"
    if kind[0] in "[(":
        items = [f"{letter}{n}" for n, letter in enumerate((kind[1:-1] * 2)[:2])]
        return f"{kind[0]}{', '.join(items)}{kind[-1]}"
    return f"{kind}{n}"


def as_a_number(call):
    call = f"filled({call})" if call.startswith("np.empty") else call
    with np.errstate(all="ignore"):
        space = DEFAULTS | {"np": np, "filled": lambda r: r}
        depth = np.ndim(eval(call, space))
    return ["{}", "one({})", "one({}[-1])"][depth].format(call)


def numpys_calls():
    for name, calls in numpy_calls.FUNCTIONS.items():
        for call in calls:
            yield as_a_number(f"np.{name}({', '.join(map(argument, call.split(), range(3)))})")
    for name, calls in numpy_calls.METHODS.items():
        for call in calls:
            array, *rest = map(argument, call.split(), range(3))
            yield as_a_number(f"{array}.{name}({', '.join(rest)})")


def mixed(template, letters="if"):
    """Returns the expression with each mix of kinds for its x and y."""
    pairs = [(a, b) for a in letters for b in letters]
    return sorted({re.sub(r"\by\b", f"{b}1", re.sub(r"\bx\b", f"{a}0", template)) for a, b in pairs})


OF_ONE = "atan cos erf exp expm1 fabs log log10 log1p log2 sin sqrt tanh floor ceil trunc isfinite isinf isnan".split()
PYTHONS_CALLS = [
    *(one for name in OF_ONE for one in mixed(f"math.{name}(x)")),
    *(one for name in "abs bool float int round".split() for one in mixed(f"{name}(x)", "bif")),
    *(one for name in ("math.hypot", "math.pow", "max", "min") for one in mixed(f"{name}(x, y)")),
    *mixed("divmod(x, y)[0] + 100 * divmod(x, y)[1]"),
    *(one for name in "all any len max min sum".split() for one in mixed(f"{name}([x, y, 1])")),
    *(one for name in "max min sum".split() for one in mixed(f"{name}((x, y))")),
    *mixed("max(x, y, 2) + 100 * min(x, 1.5, y)"),
    *mixed("sum([x, x], y)"),
    *mixed("sorted([x, y, 2])[1] + 100 * sorted([x, y])[0]"),
    *mixed("sum([n * a for n, a in enumerate([x, y], i2)])"),
    *mixed("sum([a - 2 * b for a, b in zip([x, 1], [y, y, y])])"),
    *mixed("list([x, y, 3])[slice(1, None)][0]"),
    *mixed("changed([x, 2.5 * y], y)"),
    "changed([i0, i2], i1) + sum(range(i0, i1, 2)) + (i0, i1).index(i1)",
    "len(I0) + sum(I0) + 10 * max(I0) + 100 * min(I1) + sorted(I2)[1] + sum(F0) + any(B0) + 2 * all(B1)",
    "M0.T[0, 1] + N0.ndim + 10 * N0.size + 100 * F0.shape[0]",
]
CALLS = [*numpys_calls(), *PYTHONS_CALLS]
GROUPS = [CALLS[first : first + 24] for first in range(0, len(CALLS), 24)]


def test_all_that_is_allowed_is_tried():
    words = set(re.findall(r"\w+", " ".join([*PYTHONS_CALLS, TOP])))
    names = {function.__name__ for function in allowed.FUNCTIONS}
    names |= {name for some in allowed.ATTRIBUTES.values() for name in some} - set(numpy_calls.METHODS)
    assert names - words == set()


def rating(chooser, game):
    """Returns None where the code stops."""
    try:
        if isinstance(chooser, CompiledChooser):
            chooser.ask_machine_code(game, 0)
        else:
            with np.errstate(all="ignore"):
                chooser(game, chooser._setup, 0)
    except (Fault, Raised):
        return None
    return next(iter(chooser.ratings.values()))


@pytest.mark.parametrize("calls", GROUPS, ids=lambda calls: calls[0])
def test_a_compiled_call_gives_pythons_value_or_hands_the_choice_to_python(calls):
    cases = (re.sub(r"\b([bifBIFNM]\d)\b", r"p.\1", call) for call in calls)
    body = "".join(f"if p.n == {n}:\n    return float({case})\n" for n, case in enumerate(cases))
    bot = dr.load_bot(write_bot("calls.py", f"p = table.params\n{body}return 0.0", top=TOP))
    (frozen,), position, agreed = gather(bot), dr.Position(held=[[], [3]], steals=1), set()

    @settings(max_examples=25)
    @given(VALUES)
    def holds(values):
        for n, call in enumerate(calls):
            one = frozen.with_values(bot.with_params(n=n, **values).params)
            match = make_match([one] * 2, position.deck, Rules(), 0, "fixed")
            game = game_of(position, setup := match.make_setup())
            compiled, python = (
                kind(one, setup, match.deck, match.rules) for kind in (CompiledChooser, UncompiledChooser)
            )
            assert not compiled._code.refusal
            if (value := rating(compiled, game)) is not None:
                assert value == pytest.approx(rating(python, game), rel=1e-12, abs=1e-12), call
                agreed.add(call)

    holds()
    assert agreed == set(calls)


def test_a_call_that_is_not_listed_plays_as_python(caplog):
    body = "if table.rolls > 5000:\n    return np.clip(table.score, 10, 25.5)[victim]\nreturn card.points"
    position = dr.Position(held=[[], [3, 11]], steals=1, round=1500)
    assert set(dr.ask(write_bot("clip.py", body, top="import numpy as np"), position)["rating"]) == {25.5}
    assert "this call of clip() might not mean the same compiled" in caplog.text
