"""Reads the steps of a recorded game as people type them, by a table of words and a small grammar."""

import re
from collections.abc import Sequence
from contextlib import suppress

from dosrollos_sim.errors import InputError, shown, suggest
from dosrollos_sim.game.cards import NUMBERS, Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import MAX_ROLLS
from dosrollos_sim.game.steps import Kind, Step
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import find_card
from dosrollos_sim.reading.spelling import plain

_WORDS = {
    "up": "up, row, turn up, turns up, turned up, flip, flips, flipped, new card, dealt",
    "holds": "hold, holds, held, has, have, had",
    "rolls": "roll next, rolls next, rolled next, goes next, is next",
    "wins": "win, wins, won, take, takes, took, get, gets, got",
    "steals": "steal, steals, stole, rob, robs, robbed, take, takes, took",
    "explodes": "explode, explodes, exploded, blow up, blows up, blew up, bomb, bombs, bombed",
    "misses": "miss, misses, missed",
}
# The first pattern that fits is taken. A name in braces stands for its words, or for a player's name.
_GRAMMAR: tuple[tuple[Kind, str], ...] = (
    ("has won", "{who} {wins} the game"),
    ("misses", r"misses to roll (?P<roll>\d+)|the round (ends|ended)"),
    ("clears", "(the )?row (is |was )?cleared"),
    ("to steal", r"{who} (is to|has to|must) steal( on roll (?P<roll>\d+))?"),
    ("to explode", r"{who} (is to|has to|must) explode( on roll (?P<roll>\d+))?"),
    ("now holds", "{who} now (holds|has) (?P<cards>.+)"),
    ("holds", "{who} {holds} (?P<cards>.+)"),
    ("rolls", "{who} {rolls}"),
    ("steals", "{who} {steals} (?P<cards>[^,]+?) (from|off) {victim}"),
    ("steals", "{who} {steals} {victim}('s?| of) (?P<cards>[^,]+)"),
    (
        "wins",
        r"{who} {wins} ((the |an? |both |two )*(?P<total>\d+)'?s?|(?P<cards>[^,]+?))( on roll (?P<roll>\d+))?",
    ),
    ("explodes", "{who} {explodes} {victim}"),
    ("one miss", "{who} {misses}(?P<twice> twice| both( rolls)?)?"),
    ("up", "{up}( ?: ?| )(?P<cards>.+)"),
)
_TIME = re.compile(r" ?@ ?(\d{1,5}):([0-5]\d)(?::([0-5]\d))?$")
_BEFORE_A_HAND = "('s (hand|cards)( is| are| was| were)?| rolls| rolled| (starts|started|begins) with)?"
_LONGEST_LINE = 4000  # a hand of all 250 cards fits


def _any_of(words: Sequence[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


_VERBS = {kind: _any_of(words.split(", ")) for kind, words in _WORDS.items()}
_A_VERB = "|".join(_VERBS[kind] for kind in _VERBS if kind != "up")


def _patterns(name: str) -> list[tuple[Kind, re.Pattern[str]]]:
    parts = _VERBS | {"who": f"(?P<who>{name}):?", "victim": f"(?P<victim>{name})"}
    return [(kind, re.compile(pattern.format(**parts))) for kind, pattern in _GRAMMAR]


_WORDS_OF_STEPS = {*re.findall(r"\w+", " ".join(_WORDS.values())), *"from off of seat now must to then game".split()}
_WITH_ANY_NAME = _patterns(".{1,40}?")


class StepReader:
    def __init__(self, names: Sequence[str], deck: Deck) -> None:
        self._names, self._deck = [plain(name) for name in names], deck
        name = rf"(?:seat \d+|{_any_of(self._names)})"
        self._patterns = _patterns(name)
        self._between_clauses = re.compile(rf"(?:[,;.]| and| then)+ (?=(?:{name} )?(?:{_A_VERB}|{_VERBS['up']})\b)")

    def read(self, line: str) -> list[Step]:
        """A line may have several clauses, as in 'Ana won 8 and stole 7 from Luis, up 5'."""
        if len(line) > _LONGEST_LINE:
            raise InputError("this line is far too long; give each step a line of its own.")
        time = _TIME.search(line)
        clock = [int(part) for part in time.groups() if part] if time else []
        seconds = sum(part * 60**n for n, part in enumerate(reversed(clock))) if clock else None
        words = plain(_TIME.sub("", line)).rstrip(".!,; ")
        return [step._replace(seconds=seconds) for step in self._clauses(words)]

    def is_meant_as_a_step(self, line: str) -> bool:
        """Takes a line where a title may stand. 'Ana wins again' is a title, but 'Ana holds 7' is none."""
        words = plain(_TIME.sub("", line))[:_LONGEST_LINE].rstrip(".!,; ")
        with suppress(InputError):
            return bool(self._clauses(words))
        is_a_hand = re.match(rf"{_any_of(self._names)}{_BEFORE_A_HAND}:? (an? )?\d\d?\b", words)
        found = (pattern.fullmatch(words) for _, pattern in _WITH_ANY_NAME)
        cards = (one.groupdict().get("cards") or one.groupdict().get("total") or "" for one in found if one)
        return bool(is_a_hand) or any(re.match(r"(an? |the )?\d\d?\b", text) for text in cards)

    def _clauses(self, words: str) -> list[Step]:
        with suppress(InputError):  # whole first, since a card's name may hold any word
            return self._clause(words)
        steps, subject = list[Step](), ""
        for clause in self._between_clauses.split(words):
            has_subject = any(pattern.fullmatch(clause) for _, pattern in self._patterns)
            steps += self._clause(subject + clause if re.match(_A_VERB, clause) and not has_subject else clause)
            subject = f"seat {steps[-1].seat + 1} " if steps and steps[-1].kind != "up" else subject
        return steps

    def _clause(self, words: str) -> list[Step]:
        # With any name, a pattern can only lead to the error that says whose name is unknown.
        for kind, pattern in (*self._patterns, *_WITH_ANY_NAME):
            if found := pattern.fullmatch(words):
                return self._steps(kind, found.groupdict())
        raise InputError(
            f"{shown(words)} is no step; write 'up 9', 'Ana wins 7', 'Ana steals 5 from Luis' or 'Ana explodes Luis', "
            "or begin a note with #."
        )

    def _steps(self, kind: Kind, parts: dict[str, str]) -> list[Step]:
        seat, victim = (self._seat(parts[role]) if parts.get(role) else 0 for role in ("who", "victim"))
        roll = values.whole_number(parts["roll"], "a roll", 1, MAX_ROLLS) if parts.get("roll") else None
        step = Step(kind, seat, victim=victim, roll=roll)
        if kind in ("holds", "now holds", "up"):
            return [step._replace(card=card) for part in parts["cards"].split(",") for card in self._cards(part)]
        card = self._card(parts["cards"]) if parts.get("cards") else None
        if kind == "wins":
            total = values.whole_number(
                card.number if card else parts["total"], "the dice's total", NUMBERS[0], NUMBERS[-1]
            )
            step = step._replace(total=total)
        return [step._replace(card=card)] * (2 if parts.get("twice") else 1)

    def _seat(self, name: str) -> int:
        if found := re.fullmatch(r"seat (\d+)", name):
            return values.whole_number(found[1], "a seat", 1, len(self._names)) - 1
        if name not in self._names:
            raise InputError(f"{shown(name)} is not a player; {suggest(name, self._names)}")
        return self._names.index(name)

    def _card(self, text: str) -> Card:
        with suppress(InputError):  # a card's name may begin with 'the'
            return find_card(text, self._deck)
        return find_card(text.strip().removeprefix("the "), self._deck)

    def _cards(self, text: str) -> list[Card]:
        """'and' may part two cards, or join one card's symbols."""
        text = text.strip().removeprefix("and ")
        with suppress(InputError):
            return [self._card(text)]
        between = r" (?:and|&) (?=(?:an? |the )?\d)|(?<=\d) (?=\d)" if re.search(r"\d", text) else " and "
        return [self._card(part) for part in re.split(between, text)]


def could_be_part_of_a_step(name: str) -> bool:
    """A line with such a name in it could be read in two ways."""
    words = set(re.findall(r"\w+", plain(name)))
    return not words.isdisjoint(_WORDS_OF_STEPS)


def could_be_a_step(line: str, names: Sequence[str]) -> bool:
    """Tells a title from a step, even from one with a slip in it."""
    words = plain(line)[:_LONGEST_LINE]
    fits = any(pattern.fullmatch(words) for _, pattern in _WITH_ANY_NAME)
    return fits or any(words.startswith(f"{plain(name)} ") for name in names)
