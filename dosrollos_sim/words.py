"""Small pieces of English that messages and reports share."""

from collections.abc import Sequence


def plural(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def in_words(names: Sequence[object], last: str = "and") -> str:
    """Returns words such as 'a, b and c'."""
    return f" {last} ".join(filter(None, [", ".join(map(str, names[:-1])), str(names[-1])]))


def capitalised(sentence: str) -> str:
    """Unlike `str.capitalize`, it leaves the names in a sentence alone."""
    return sentence[:1].upper() + sentence[1:]
