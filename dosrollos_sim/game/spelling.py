"""The everyday words for a deck's columns and symbols."""

import re
import unicodedata

from dosrollos_sim.errors import InputError, shown, suggest
from dosrollos_sim.game.cards import SYMBOLS

_SYMBOL_WORDS = {
    "bolt": ["bolts", "lightning bolt", "lightning", "rayo"],
    "hand": ["hands", "mano"],
    "stack": ["stacks"],
    "ojos": ["ojos de serpiente", "snake eyes"],
    "explosiva": ["la carta explosiva", "carta explosiva"],
}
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
}
SYMBOL_OF = {word: name for name, words in _SYMBOL_WORDS.items() for word in [name, *words]}
COLUMN_OF = {word: name for name, words in _COLUMN_WORDS.items() for word in [name, *words]} | SYMBOL_OF

NOTHING = {"", "-", "--", "\u2013", "\u2014", "none", "plain", "no symbol", "no symbols", "n/a", "ninguno"}
YES = {"yes", "y", "true", "t", "x", "1", "1.0", "1,0", "si", "\u2713", "\u2714"}
NO = NOTHING | {"no", "n", "false", "f", "0", "0.0", "0,0"}

_PHRASE = re.compile("|".join(rf"\b{word}\b" for word in sorted(SYMBOL_OF, key=len, reverse=True) if " " in word))


def plain(text: str) -> str:
    """Lower case, without accents, invisible marks or stray spaces."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join("".join(letters).casefold().split())


def heading(text: str) -> str:
    return plain(re.sub(r"\(.*?\)|[_.:?*\-]", " ", text))


def read_symbols(text: str) -> list[str]:
    words = plain(text)
    if words in NOTHING:
        return []
    symbols: list[str] = []
    for word in re.findall(r"[^\s+,/;&|]+", _PHRASE.sub(lambda match: SYMBOL_OF[match[0]], words)):
        if word == "and":
            continue
        if word not in SYMBOL_OF:
            raise InputError(f"unknown symbol {shown(word)}; {suggest(word, SYMBOLS)}")
        if SYMBOL_OF[word] in symbols:
            raise InputError(f"{shown(text)} names {SYMBOL_OF[word]} twice; a card bears each symbol once.")
        symbols.append(SYMBOL_OF[word])
    return symbols
