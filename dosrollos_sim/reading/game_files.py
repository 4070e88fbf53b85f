"""Reads and writes a game's file, which docs/play.md describes."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, cast

from dosrollos_sim.errors import InputError, Problems, shown
from dosrollos_sim.game.cards import Card, OwnSymbol
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules, spell_changes
from dosrollos_sim.game.steps import GameRecord, Step
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import counted_cards, read_card_names, read_cards, shortest_text
from dosrollos_sim.reading.deck_files import SHIPPED_DECKS, marked_if_stand_in, read_deck
from dosrollos_sim.reading.game_steps import StepReader, could_be_a_step, could_be_part_of_a_step
from dosrollos_sim.reading.own_symbols import declaration, read_own_symbols
from dosrollos_sim.reading.rule_text import read_rule, read_rules, rule_named
from dosrollos_sim.reading.spelling import plain
from dosrollos_sim.reading.text_files import beside, decode, read_bytes, toml_text

FORMAT_VERSION = 2  # which has comments on headings, and so quotes any name that holds a #
MAX_STEPS, MAX_NAME = 3000, 24
_OF_PLAYERS = ("player", "players", "bot")
_OF_THE_DECK = ("deck", "symbol", "cards", "name")
_OF_RULES = ("rule", "rules")
_KEYS = ("format", *_OF_PLAYERS, *_OF_THE_DECK, *_OF_RULES, "started", "seed")
_UNKEYED_TITLE = "a title"  # the key of a line above the players that is no heading
_NOTES = "note notes comment title date time when where place winner result score scores".split()
_HEADING = re.compile(r"(?:house (?=rule))?([a-z]+) ?: ?(.*)", re.I)
_BULLET = re.compile(r"^([-*\u2022\u2013\u2014\u00b7>]+ ?|\(?\d{1,4}[.)] )")
_NEXT_GAME = re.compile(r"\W*game (no\.? ?)?\d+(\W*|\s*[-:,(\u2013\u2014].*)", re.I)
_GAMES_NUMBER = re.compile(r"^\D*\d+\W*")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|(\w+day,? )?(\d\d?\w* {_MONTH}|{_MONTH} \d\d?\w*)(,? \d{{4}})?"
_DECORATION = re.compile(rf"[\W_]*|{_DATE}", re.I)  # such as a rule across the page
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_BEFORE_A_COMMENT = re.compile(rf"(?:{_QUOTED}|\.(?:xlsx|xlsm|ods)#|[^#])*", re.I)
_MOST_PROBLEMS = 100
_TITLE = "# A game of Dos Rollos"
_A_RULE = "|".join(name.replace("_", "[_ -]") for name in Rules._fields)
_A_DECK = "|".join(name.replace("-", "[_ -]?") for name in SHIPPED_DECKS)
# What a title must not be mistaken for, and how to write that.
_NO_TITLES = (
    (
        "a rule",
        re.compile(rf"\b({_A_RULE})\b ?([=:]|(is |of )?(\d|true|false|on\b|off\b))|\brules?\b.*=|\b[a-z]+_[a-z_]+ ?="),
        "rule: target=50",
    ),
    (
        "a rule",
        re.compile(r"\b(equal[_ -]turns|(play|playing|played|first|game) to \d|\d+ points to win)|^to \d"),
        "rule: target=50",
    ),
    (
        "a deck",
        re.compile(rf"^(the )?(deck|edition)\b|\b({_A_DECK})\b|\.(csv|tsv|xlsx|ods|toml)\b"),
        "deck: face-value",
    ),
    ("a deck", re.compile(r"^cards\b.*\d"), "cards: 3 x 7:5, 8:8 bolt"),
)


def checked_names(names: Sequence[str]) -> tuple[str, ...]:
    tidy = tuple(" ".join(name.split()) for name in names)
    values.player_count(len(tidy))
    _check_each(tidy)
    return tidy


def _check_each(names: Sequence[str]) -> None:
    values.player_count(max(2, len(names)))
    tidy = [name.strip() for name in names]
    for n, name in enumerate(tidy):
        if not plain(name) or len(name) > MAX_NAME or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name):
            raise InputError(f"each player needs a name of 1 to {MAX_NAME} letters, unlike {shown(name)}.")
        if plain(name) in map(plain, tidy[:n]):
            raise InputError(f"two players are called {shown(name)}; add an initial to one.")


def game_files_in(folder: Path, other_endings: Sequence[str] = ()) -> list[Path]:
    endings = (".txt", *other_endings)
    return sorted(path for path in folder.glob("[!.~]*") if path.suffix.lower() in endings and os.path.isfile(path))


def read_game_text(path: Path) -> str:
    data = read_bytes(path, "a game")
    if data.startswith((b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a Word, RTF or other formatted file; save it as plain text (.txt).")
    if (text := decode(data)) is None:
        raise InputError(f"{path} is not a text file, as a game's is.")
    return text


def read_game(path: Path) -> GameRecord:
    return parse_game(read_game_text(path), path)


def parse_game(text: str, path: Path) -> GameRecord:
    records = parse_games(text, path, problems := Problems())
    problems.raise_if_any()
    if len(records) > 1:
        raise InputError(f"{path} holds {len(records)} games; give each a file of its own, or use `review`.")
    return records[0]


class _Line(NamedTuple):
    number: int
    key: str  # of a heading; nothing for a step or a title
    text: str
    comment: str


def _lines(text: str) -> Iterator[_Line]:
    in_format_1 = re.search(r"^format: 1$", text, re.MULTILINE)
    for number, spaced in enumerate(text.split("\n"), 1):
        line = _BULLET.sub("", " ".join(spaced.split()))
        heading = _HEADING.fullmatch(line)
        key = heading[1].lower() if heading else ""
        if key not in (*_KEYS, *_NOTES) and key and could_be_a_step(line, ()):  # such as 'up: 7' or 'Ana: wins 7'
            key = ""
        rest = heading[2] if heading and key else line
        if in_format_1 and key in ("player", "deck", "name"):  # which was written with no quotes and no comments
            card, equals, name = rest.partition("=") if key == "name" else ("", "", rest)
            yield _Line(number, key, f"{card}{equals}{_quoted(name.strip())}", "")
            continue
        kept = cast(re.Match[str], _BEFORE_A_COMMENT.match(rest))[0]
        if key in _NOTES or (not key and _DECORATION.fullmatch(kept)):
            yield _Line(number, "note", "", line if line.startswith("#") or not line else f"# {line}")
        else:
            yield _Line(number, key or ("game" if _NEXT_GAME.fullmatch(kept) else ""), kept.strip(), rest[len(kept) :])


def _names_in(line: _Line) -> list[str]:
    if line.key == "player":
        return [_unquoted(line.text)]
    with_commas = re.sub(rf"(?i)({_QUOTED})|\s(?:and|&)\s|(?<=\w\w)\.$", lambda found: found[1] or ",", line.text)
    return [_unquoted(part) for part in re.findall(rf"{_QUOTED}|[^,;\s][^,;]*", with_commas)]


def _first_step(opening: list[_Line]) -> int:
    """All that stands above the first players is a title, unless the steps have begun with the row."""
    has_row = any(not line.key and re.match(r"(?i)(up|row):? \d", line.text) for line in opening)
    return _end_of_steps(opening, []) if has_row else 0


def _end_of_steps(game: list[_Line], names: list[str]) -> int:
    """Returns where the next game's title and headings begin. A line right under a step is a step, however typed."""
    end = len(game)
    while end and (game[end - 1].key or not could_be_a_step(game[end - 1].text, names)):
        end -= 1
    while 0 < end < len(game) and not game[end].key:
        end += 1
    return end


def _split(lines: Iterable[_Line]) -> Iterator[list[_Line]]:
    """Parts a file into games. One begins with its players, or as 'Game 2', and takes the title and headings above."""
    game: list[_Line] = []
    names, has_steps = list[str](), False
    for line in lines:
        if line.key in ("player", "players", "game") and (has_steps or not names):
            above = _end_of_steps(game, names) if names else _first_step(game)
            opening = [one if one.key else one._replace(key=_UNKEYED_TITLE) for one in game[above:]]
            if has_steps and names:
                yield game[:above]
            game, has_steps = ([] if has_steps and names else game[:above]) + opening, False
        if line.key in ("player", "players"):
            names = _names_in(line) + names[:MAX_PLAYERS]
        game.append(line)
        has_steps |= bool(names and not line.key)
    yield game


def parse_games(text: str, path: Path, problems: Problems) -> list[GameRecord]:
    """Reads what is written, up to each game's first problem. Whether it could have happened is not checked here.

    A game keeps the players, the deck and each rule of the game before, unless it names its own.
    """
    records, before = [], list[_Line]()
    for lines in _split(_lines(text)):
        lines = before = _kept_from(before, {line.key for line in lines}) + lines
        if record := _heading_of(lines, path, problems):
            records.append(_with_steps(record, lines, path, problems))
    return records


def _kept_from(before: list[_Line], named: set[str]) -> list[_Line]:
    if "format" in named and "deck" in named:  # a saved game says all: a rule that it leaves out is at its default
        return []
    kept = [*_OF_RULES]  # a later line for the same rule replaces an earlier
    if named.isdisjoint(_OF_PLAYERS):
        kept += _OF_PLAYERS
    if named.isdisjoint(("deck", "cards")):
        kept += _OF_THE_DECK
    return [line for line in before if line.key in kept]


def _heading_of(lines: list[_Line], path: Path, problems: Problems) -> GameRecord | None:
    header, known = _Header(path), len(problems)
    for line in lines:
        with problems.noted(f"{path}, line {line.number}"):
            if line.key in (_UNKEYED_TITLE, "game"):
                _check_is_a_title(line.text)
            elif line.key not in ("", "note"):
                header.read(line)
    if len(problems) == known:
        with problems.noted(str(path)):
            return header.record()
    return None


def _check_is_a_title(text: str) -> None:
    words = plain(text)
    for what, pattern, example in _NO_TITLES:
        if pattern.search(words):
            raise InputError(f"{shown(text)} reads as {what}; write it like '{example}', or begin a note with #.")


def _with_steps(record: GameRecord, lines: list[_Line], path: Path, problems: Problems) -> GameRecord:
    reader, steps, known = StepReader(record.names, record.deck), list[Step](), len(problems)
    lines = [_step_or_note(line, reader) if line.key == _UNKEYED_TITLE else line for line in lines]
    for line in lines:
        if line.key == "game" and reader.is_meant_as_a_step(_GAMES_NUMBER.sub("", line.text)):
            problems.append(f"{path}, line {line.number}: give the step after the game's number a line of its own.")
        if not line.key and len(problems) < _MOST_PROBLEMS:
            with problems.noted(f"{path}, line {line.number}"):
                found = [step._replace(line=line.number) for step in reader.read(line.text)]
                steps += found if len(problems) == known else []
        if len(steps) > MAX_STEPS:
            raise InputError(f"{path}, line {line.number}: a game has at most {MAX_STEPS:,} steps; is it two games?")
    comments = tuple(line.comment for line in lines if line.comment not in ("", _TITLE))
    return replace(record, steps=tuple(steps), comments=comments)


def _step_or_note(title: _Line, reader: StepReader) -> _Line:
    return (
        title._replace(key="")
        if reader.is_meant_as_a_step(title.text)
        else _Line(title.number, "note", "", f"# {title.text}")
    )


def _quoted(name: str) -> str:
    return toml_text(name) if re.search('[#"]', name) else name


def _unquoted(text: str) -> str:
    with suppress(ValueError):
        return json.loads(text) if re.fullmatch(_QUOTED, text.strip()) else text.strip()
    return text.strip()


class _Header:
    def __init__(self, path: Path) -> None:
        self._path, self._names, self._bots = path, list[str](), list[str]()
        self._cards, self._card_names, self._rules = list[Card](), dict[str, str](), dict[str, object]()
        self._own: tuple[OwnSymbol, ...] = ()
        self._deck: str | None = None
        self._started: datetime | None = None
        self._seed: int | None = None

    def read(self, line: _Line) -> None:
        text = line.text
        match values.one_of(line.key, "heading", (*_KEYS, "note")):
            case "format":
                if values.whole_number(text, "format", 1, 10**6) > FORMAT_VERSION:
                    raise InputError("a later dosrollos-sim wrote this game; upgrade to read it.")
            case "player" | "players":
                self._names += _names_in(line)
                _check_each(self._names)
                self._bots += [""] * (len(self._names) - len(self._bots))
            case "bot":
                if not self._bots:
                    raise InputError("a bot's line goes under that of its player.")
                self._bots[-1] = text
            case "deck":
                self._deck = _unquoted(text)
            case "cards":
                self._cards += read_cards(text, self._own)
            case "symbol":
                try:
                    self._own += read_own_symbols(tomllib.loads(text))
                except (tomllib.TOMLDecodeError, RecursionError):
                    raise InputError("a symbol is declared as in 'symbol: again = { extra_rolls = 1 }'.") from None
            case "name":
                card, _, name = text.partition("=")
                self._card_names[card.strip()] = _unquoted(name)
            case "rule" | "rules":
                name, _, value = (part.strip() for part in text.partition("="))
                self._rules[name] = read_rule(rule_named(name), value)
            case "started":
                try:
                    self._started = datetime.fromisoformat(text)
                except ValueError:
                    raise InputError(f"{shown(text)} is no time; write one like 2026-12-24 19:30.") from None
            case "seed":
                self._seed = values.seed_or_fresh(text)

    def record(self) -> GameRecord:
        if not self._names:
            raise InputError("it names no players; begin it with a line such as 'players: Ana, Luis'.")
        if self._cards:
            deck = Deck(tuple(self._cards), self._deck or "its own deck", own_symbols=self._own)
        else:  # the table's own box lies one folder above its games
            deck = read_deck(self._deck and str(beside(self._path.absolute().parent, beside(self._path, self._deck))))
        deck = replace(deck, card_names={**deck.card_names, **read_card_names(self._card_names, deck)})
        names, rules = checked_names(self._names), read_rules(self._rules, deck.edition_rules)
        check_winnable(deck, rules, len(names))
        return GameRecord(names, tuple(self._bots), marked_if_stand_in(deck), rules, self._started, self._seed)


def game_text(record: GameRecord) -> str:
    deck, lines = record.deck, [_TITLE, *record.comments, f"format: {FORMAT_VERSION}"]
    for name, bot in zip(record.names, record.bots, strict=True):
        lines += [f"player: {_quoted(name)}", *([f"bot: {bot}"] if bot else [])]
    lines.append(f"deck: {_quoted(deck.name)}")
    if deck.source not in SHIPPED_DECKS:
        lines += [f"symbol: {name} = {toml_text(effects)}" for name, effects in declaration(deck.own_symbols).items()]
        lines.append(f"cards: {', '.join(counted_cards(deck))}")
        lines += [f"name: {card} = {_quoted(name)}" for card, name in deck.card_names.items()]
    lines += [f"rule: {change}" for change in spell_changes(record.rules)]
    lines += [f"{key}: {value}" for key in ("started", "seed") if (value := getattr(record, key)) is not None]
    # A name that could be read as part of a step gives way to its seat.
    names = [
        name if re.fullmatch(r"[^\W\d]([\w' -]*\w)?", name) and not could_be_part_of_a_step(name) else f"seat {n}"
        for n, name in enumerate(record.names, 1)
    ]
    lines += ["", *(_step_text(step, names, deck) for step in record.steps)]
    return "".join(" ".join(line.split()) + "\n" for line in lines)


def _step_text(step: Step, names: list[str], deck: Deck) -> str:
    who, card = names[step.seat], step.card and shortest_text(step.card, deck)
    on_roll = f" on roll {step.roll}" if step.roll else ""
    words = {
        "holds": f"{who} holds {card}",
        "now holds": f"{who} now holds {card}",
        "has won": f"{who} wins the game",
        "rolls": f"{who} rolls next",
        "to steal": f"{who} is to steal{on_roll}",
        "to explode": f"{who} is to explode{on_roll}",
        "up": f"up {card}",
        "wins": f"{who} wins {step.total}{on_roll}",
        "steals": f"{who} steals {card} from {names[step.victim]}",
        "explodes": f"{who} explodes {names[step.victim]}",
        "one miss": f"{who} misses",
        "clears": "the row is cleared",
        "misses": f"misses to roll {step.roll}" if step.roll else "the round ends",
    }[step.kind]
    return words if step.seconds is None else f"{words} @ {step.seconds // 60}:{step.seconds % 60:02}"
