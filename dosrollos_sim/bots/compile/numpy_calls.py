"""Lists the calls of numpy that may be compiled, by the kinds of their arguments. A test tries each against Python.

numba has numpy's functions anew, and for some kinds it differs: `np.clip` of whole numbers cuts a bound of 25.5 to 25.

    b i f    a truth value, a whole number, a fraction
    B I F    an array of those
    N M      a square array of whole numbers, or of fractions
    [i] (i)  a list, or a tuple, of one kind
    d        a dtype
"""

import itertools
from typing import Any

import numpy as np
from numba import types


def _each(*places: str) -> list[str]:
    """Returns every way to take one of the kinds for each argument."""
    return [" ".join(kinds) for kinds in itertools.product(*map(str.split, places))]


_ANY = "i f I F"
_REDUCING = {"all any": _each("B I"), "argmax argmin cumsum mean std var": _each("I F"), "max min": _each("I F N M")}
_SUMS = [*_each("B I F N M"), *_each("N M", "axis=i")]
_DOTS = _each("F M", "F")

_FUNCTIONS = {
    **_REDUCING,
    "cos exp log log1p log2 sin sqrt": _each(_ANY),
    "abs absolute sign square tanh": _each(_ANY),
    "ceil floor isfinite isinf isnan": _each("f F"),
    "maximum minimum": _each(_ANY, _ANY),
    "clip": ["I i i", *_each("F", "i f", "i f")],
    "where": [*_each("B", "i f I F", "i f"), *_each("B", "I F", "I F")],
    "amax amin copy diff median ones_like sort zeros_like": _each("I F"),
    "count_nonzero": _each("B I"),
    "sum": _SUMS,
    "dot": _DOTS,
    "append": _each("I F", "i f"),
    "concatenate": _each("(I) (F) (IF) (FI)"),
    "array asarray": _each("[i] [f] (i) (f)"),
    "arange": ["i", "i i"],
    "empty ones zeros": ["i", "(i)", "i d", "i dtype=d"],
    "full": _each("i", "i f"),
}
_METHODS = {**_REDUCING, "sum": _SUMS, "dot": _DOTS, "copy": _each("B I F N M"), "astype": _each("B I F", "d")}

# By name. A method's first argument is its array.
FUNCTIONS = {name: calls for names, calls in _FUNCTIONS.items() for name in names.split()}
METHODS = {name: calls for names, calls in _METHODS.items() for name in names.split()}
CALLS_OF = {getattr(np, name): calls for name, calls in FUNCTIONS.items()}


def _letters(kind: Any) -> str:
    kind = types.unliteral(kind)
    if isinstance(kind, types.Array):
        number = _letters(kind.dtype)
        return number.upper() if kind.ndim == 1 else {("i", 2): "N", ("f", 2): "M"}.get((number, kind.ndim), "?")
    if isinstance(kind, types.List):
        return f"[{_letters(kind.dtype)}]"
    if isinstance(kind, types.BaseTuple):
        return f"({''.join(dict.fromkeys(map(_letters, kind)))})"
    if isinstance(kind, types.NumberClass) or getattr(kind, "typing_key", None) in (int, float):
        return "d"
    families = {types.Boolean: "b", types.Integer: "i", types.Float: "f"}
    return next((letter for family, letter in families.items() if isinstance(kind, family)), "?")


def spelt(kinds: list[Any], keywords: dict[str, Any]) -> str:
    """Spells the types of a call's arguments as the lists do."""
    return " ".join([*map(_letters, kinds), *(f"{name}={_letters(kind)}" for name, kind in keywords.items())])
