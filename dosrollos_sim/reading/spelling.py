"""The everyday words for a deck's columns and symbols."""

import re
import unicodedata
from collections.abc import Iterable

from dosrollos_sim.errors import InputError, shown
from dosrollos_sim.game.cards import SYMBOLS, OwnSymbol

_COLUMN_WORDS = {
    "number": ["numbers", "num", "no", "nr", "#", "card number", "roll", "dice", "dice total", "numero"],
    "points": ["point", "pts", "pt", "score", "value", "point value", "puntos"],
    "symbols": ["symbol", "icon", "icons", "action", "actions", "effect", "effects", "simbolo", "simbolos"],
    "count": [
        "counts",
        "qty",
        "quantity",
        "copies",
        "amount",
        "cards",
        "how many",
        "cantidad",
        "copias",
        "number of cards",
        "number of copies",
        "no of cards",
        "no of copies",
        "# of cards",
        "# of copies",
        "card count",
    ],
    "name": ["names", "card name", "title", "card title", "nombre"],
}
_TITLES = {title: name for name, symbol in SYMBOLS.items() for title in symbol.titles.split(", ") if title}
_SYMBOL_OF = _TITLES | {
    word: name for name, symbol in SYMBOLS.items() for word in [name, *symbol.words.split(", "), *symbol.pictures]
}
_COLUMN_OF = {word: name for name, words in _COLUMN_WORDS.items() for word in [name, *words]} | _SYMBOL_OF
_PICTURES = "".join(symbol.pictures for symbol in SYMBOLS.values())
_PHRASE = re.compile("|".join(rf"\b{word}\b" for word in sorted(_SYMBOL_OF, key=len, reverse=True) if " " in word))

NOTHING = {"", "-", "--", "\u2013", "\u2014", "none", "plain", "no symbol", "no symbols", "n/a", "ninguno"}
YES = {"yes", "y", "true", "t", "x", "1", "1.0", "1,0", "si", "\u2713", "\u2714", "\u2705", "\u2611"}
NO = NOTHING | {"no", "n", "false", "f", "0", "0.0", "0,0", "\u2610"}


_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'''")


def plain(text: str) -> str:
    """Returns the text in lower case, without accents, invisible marks, emoji's skin tones or stray spaces."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(re.sub("[\U0001f3fb-\U0001f3ff]", "", "".join(letters)).translate(_APOSTROPHES).casefold().split())


def heading(text: str) -> str:
    return plain(re.sub(r"\(.*?\)|[_.:?*\-]", " ", text))


def column_of(word: str) -> str | None:
    """Returns what a heading stands for: a column of a deck file, or a symbol whose column holds ticks."""
    if word in _COLUMN_OF:
        return _COLUMN_OF[word]
    if _COLUMN_OF.get(re.sub(r"^(first|second|third|1st|2nd|3rd|other|extra) | ?\d$", "", word)) == "symbols":
        return "symbols"
    return _SYMBOL_OF.get(re.sub(r"^(has|is|with) (an? )?| (symbol|icon|a card)$", "", word))


def misspelt_heading(word: str, present: Iterable[str]) -> str | None:
    """Returns the heading of a missing column, if this one is a slip for it."""
    return _slip_for(word, (known for known, column in _COLUMN_OF.items() if column not in present))


def _slip_for(word: str, known: Iterable[str]) -> str | None:
    """Only a dropped, doubled or swapped letter counts: a word that is merely alike may mean something else."""
    for right in known:
        places = range(len(right) if len(right) > 3 else 0)
        dropped = {right[:n] + right[n + 1 :] for n in places[1:-1]}
        doubled = {right[: n + 1] + right[n:] for n in places}
        swapped = {right[:n] + right[n + 1] + right[n] + right[n + 2 :] for n in places[:-1]}
        if word in dropped | doubled | swapped:
            return right
    return None


def read_symbols(text: str, own: Iterable[OwnSymbol] = ()) -> list[str]:
    words, names = plain(text), [symbol.name for symbol in own]
    known = _SYMBOL_OF | {name: name for name in names}
    if words in NOTHING:
        return []
    if words.startswith("#"):
        raise InputError(f"{shown(text)} is a spreadsheet's error and no symbol; mend the cell's formula.")
    symbols: list[str] = []
    words = _PHRASE.sub(lambda match: _SYMBOL_OF[match[0]], words)
    for word in re.findall(rf"[{_PICTURES}]|[^\s+,/;&|{_PICTURES}]+", words):
        if word == "and":
            continue
        if word not in known:
            choices = ", ".join([*(f"{name} ({symbol.effect})" for name, symbol in SYMBOLS.items()), *names])
            allowed = f"choose from {choices}, or declare it in an edition."
            hint = f"did you mean {near!r}?" if (near := _slip_for(word, known)) else allowed
            raise InputError(f"unknown symbol {shown(word)}; {hint}")
        if known[word] in symbols:
            raise InputError(f"{shown(text)} names {known[word]} twice; a card bears each symbol once.")
        symbols.append(known[word])
    return symbols


def symbols_if_any(text: str, own: Iterable[OwnSymbol] = ()) -> set[str]:
    """Returns the symbols in a cell that need not hold any, if it holds nothing else."""
    try:
        return set(read_symbols(text, own))
    except InputError:
        return set()


def symbols_in_title(name: str, number: int) -> set[str]:
    """The special cards are known by their names, such as La Carta Explosiva."""
    titled = (symbol for title, symbol in _TITLES.items() if re.search(rf"\b{title}\b", plain(name)))
    return {symbol for symbol in titled if SYMBOLS[symbol].only_on == number}


def symbols_mentioned(text: str) -> set[str]:
    """Returns the symbols whose words occur in a sentence or in a picture's name, such as 'icons/bolt.svg'."""
    words = re.findall(rf"[{_PICTURES}]|[a-z]+", _PHRASE.sub(lambda match: _SYMBOL_OF[match[0]], plain(text)))
    return {_SYMBOL_OF[word] for word in words if word in _SYMBOL_OF} | ({"hand"} if "stolen" in words else set())
