"""Small pieces of English that messages and reports share."""

import itertools
import re
from collections.abc import Collection, Sequence

# Text that a spreadsheet would run, after any apostrophes that keep it from doing so.
FORMULA = re.compile(r"'*\s*[=+\-@]")
LONGEST_LABEL = 60  # letters; a plot wraps a label into two lines of 40


def plural(n: int, noun: str, nouns: str = "") -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {nouns or noun + 's'}"


def in_words(names: Sequence[object], last: str = "and") -> str:
    """Returns words such as 'a, b and c'."""
    return f" {last} ".join(filter(None, [", ".join(map(str, names[:-1])), str(names[-1])]))


def a_few(names: Sequence[object], last: str = "and") -> str:
    """Names up to five, and counts the rest."""
    return in_words(names if len(names) <= 5 else [*names[:4], f"{len(names) - 4} others"], last)


def own_label(label: str, taken: Collection[str], longest: int = LONGEST_LABEL) -> str:
    """Returns a label that fits a plot and is none of those taken. The end is where variants differ, so that stays."""
    if len(label) > longest:
        label = f"{label[: longest // 2]}…{label[1 - longest // 2 :]}"
    numbered = (f"{label} #{n}" for n in itertools.count(2))
    return next(one for one in itertools.chain([label], numbered) if one not in taken)


def one_game_in(gap: float) -> str:
    """Returns a gap between two chances to two figures, such as '1 game in 32'."""
    if gap > 0.1:
        return f"{round(100 * gap)} games in 100"
    return f"1 game in {float(f'{1 / gap:.2g}'):,.0f}"


def capitalised(sentence: str) -> str:
    """Unlike `str.capitalize`, it leaves the names in a sentence alone."""
    return sentence[:1].upper() + sentence[1:]


def with_verb(name: str, verb: str) -> str:
    """Takes a verb as it goes with 'she', and suits it to a player who is called Me or You."""
    if name.casefold() not in ("me", "i", "you"):
        return f"{name} {verb}"
    pronoun, to_be = ("You", "are") if name.casefold() == "you" else ("I", "am")
    suited = {"is": to_be, "has": "have"}.get(verb, verb.removesuffix("s"))
    return f"{pronoun} {suited}"
