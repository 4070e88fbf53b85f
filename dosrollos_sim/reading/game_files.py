"""Reads and writes a game's file, which docs/play.md describes."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from dosrollos_sim.errors import InputError, shown, suggest
from dosrollos_sim.game.cards import NUMBERS, Card, OwnSymbol
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.rules import MAX_ROLLS, Rules, spell_changes
from dosrollos_sim.game.steps import GameRecord, Step
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import counted_cards, find_card, read_card, read_cards, shortest_text
from dosrollos_sim.reading.deck_files import SHIPPED_DECKS, marked_if_stand_in, read_deck
from dosrollos_sim.reading.own_symbols import declaration, read_own_symbols
from dosrollos_sim.reading.rule_text import read_rule, read_rules
from dosrollos_sim.reading.spelling import plain
from dosrollos_sim.reading.text_files import beside, decode, read_bytes, toml_text

FORMAT_VERSION = 1
MAX_STEPS, MAX_NAME = 3000, 24

_KEYS = "format player players bot deck symbol cards name rule started seed".split()
_HEADING = re.compile(r"([a-z]+) ?: ?(.*)", re.I)
_TIME = re.compile(r"(.*?)(?: ?@ ?(\d{1,5}):([0-5]\d)(?::([0-5]\d))?)?")
_ACT = re.compile(r"(.+?) (hold|roll|win|steal|explode)s? (.+)")
_WIN = re.compile(r"(?:the |an? )?([^,]+?)(?: on roll (\d+))?")
_TITLE = "# A game of Dos Rollos"
_WORDS_OF_STEPS = re.compile(r"\b((hold|roll|win|steal|explode)s?|from|up|row|seat|misses)\b")


@contextmanager
def at_line(where: object, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}, line {line}: {error}") from None


def checked_names(names: Sequence[str]) -> tuple[str, ...]:
    tidy = tuple(" ".join(name.split()) for name in names)
    values.player_count(len(tidy))
    _check_each(tidy)
    return tidy


def _check_each(names: Sequence[str]) -> None:
    tidy = [name.strip() for name in names]
    for n, name in enumerate(tidy):
        if not plain(name) or len(name) > MAX_NAME or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name):
            raise InputError(f"each player needs a name of 1 to {MAX_NAME} letters, unlike {shown(name)}.")
        if plain(name) in map(plain, tidy[:n]):
            raise InputError(f"two players are called {shown(name)}; add an initial to one.")


def read_game(path: Path) -> GameRecord:
    text = decode(read_bytes(path, "a game"))
    if text is None:
        raise InputError(f"{path} is not a text file, as a game's is.")
    return parse_game(text, path)


def parse_game(text: str, path: Path) -> GameRecord:
    """Reads what is written. Whether it could have happened is for `engine.following` to say."""
    header, lines, comments = _Header(path), [], []
    for number, line in enumerate((" ".join(line.split()) for line in text.split("\n")), 1):
        heading = _HEADING.fullmatch(line)
        if heading and heading[1].lower() not in ("up", "row"):
            with at_line(path, number):
                header.read(heading[1].lower(), heading[2])
        elif line:
            step, mark, comment = line.partition("#")
            lines += [(number, step.strip())] if step else []
            comments += [mark + comment] if mark and line != _TITLE else []
    try:
        record = header.record()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    steps: list[Step] = []
    for number, line in lines:
        with at_line(path, number):
            parts = _TIME.fullmatch(line)
            assert parts
            clock = [int(part) for part in parts.groups()[1:] if part]
            seconds = sum(part * 60**n for n, part in enumerate(reversed(clock))) if clock else None
            steps += (step._replace(seconds=seconds, line=number) for step in _steps(parts[1], record))
            if len(steps) > MAX_STEPS:
                raise InputError(f"a game has at most {MAX_STEPS:,} steps; give each game a file of its own.")
    return replace(record, steps=tuple(steps), comments=tuple(comments))


class _Header:
    def __init__(self, path: Path) -> None:
        self._path, self._names, self._bots = path, list[str](), list[str]()
        self._cards, self._card_names, self._rules = list[Card](), dict[Card, str](), dict[str, object]()
        self._own: tuple[OwnSymbol, ...] = ()
        self._deck: str | None = None
        self._started: datetime | None = None
        self._seed: int | None = None

    def read(self, key: str, text: str) -> None:
        match values.one_of(key, "heading", _KEYS):
            case "format":
                if values.whole_number(text, "format", 1, 10**6) > FORMAT_VERSION:
                    raise InputError("a later dosrollos-sim wrote this game; upgrade to read it.")
            case "player" | "players":
                self._names += text.split(",") if key == "players" else [text]
                _check_each(self._names)
                self._bots += [""] * (len(self._names) - len(self._bots))
            case "bot":
                if not self._bots:
                    raise InputError("a bot's line goes under that of its player.")
                self._bots[-1] = text
            case "deck":
                self._deck = text
            case "cards":
                self._cards += read_cards(text, self._own)
            case "symbol":
                try:
                    self._own += read_own_symbols(tomllib.loads(text))
                except (tomllib.TOMLDecodeError, RecursionError):
                    raise InputError("a symbol is declared as in 'symbol: again = { extra_rolls = 1 }'.") from None
            case "name":
                card, _, name = text.partition("=")
                self._card_names[read_card(card, self._own)] = name.strip()
            case "rule":
                name, _, value = (part.strip() for part in text.partition("="))
                self._rules[name] = read_rule(values.one_of(name, "rule", Rules._fields), value)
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
            title = self._deck or "its own deck"
            deck = Deck(tuple(self._cards), title, card_names=self._card_names, own_symbols=self._own)
        else:  # the table's own box lies one folder above its games
            deck = read_deck(self._deck and str(beside(self._path.absolute().parent, beside(self._path, self._deck))))
        names, rules = checked_names(self._names), read_rules(self._rules, deck.edition_rules)
        check_winnable(deck, rules, len(names))
        return GameRecord(names, tuple(self._bots), marked_if_stand_in(deck), rules, self._started, self._seed)


def _steps(line: str, record: GameRecord) -> list[Step]:
    def seat_of(name: str) -> int:
        names = [plain(one) for one in record.names]
        if found := re.fullmatch(r"seat (\d+)", name):
            return values.whole_number(found[1], "a seat", 1, len(names)) - 1
        if name not in names:
            raise InputError(f"{shown(name)} is not a player; {suggest(name, names)}")
        return names.index(name)

    def cards_in(text: str) -> list[Card]:
        return [find_card(part.strip().removeprefix("the "), record.deck) for part in text.split(",")]

    def roll_in(text: str | None) -> int | None:
        return None if text is None else values.whole_number(text, "a roll", 1, MAX_ROLLS)

    words = plain(line).removesuffix(".")
    if found := re.fullmatch(r"(?:up|row)(?: ?: ?| )(.+)", words):
        return [Step("up", card=card) for card in cards_in(found[1])]
    if found := re.fullmatch(r"misses to roll (\d+)|the round ends", words):
        return [Step("misses", roll=roll_in(found[1]))]
    if words == "the row is cleared":
        return [Step("clears")]
    if found := _ACT.fullmatch(words):
        seat, verb, rest = seat_of(found[1]), found[2], found[3]
        if verb == "hold":
            return [Step("holds", seat, card) for card in cards_in(rest)]
        if verb == "roll" and rest == "next":
            return [Step("rolls", seat)]
        if verb == "win" and (found := _WIN.fullmatch(rest)):
            card = None if found[1].isdigit() else cards_in(found[1])[0]
            total = values.whole_number(card.number if card else found[1], "the dice's total", NUMBERS[0], NUMBERS[-1])
            return [Step("wins", seat, card, total=total, roll=roll_in(found[2]))]
        if verb == "steal" and (found := re.fullmatch(r"([^,]+?) from (.+)", rest)):
            return [Step("steals", seat, cards_in(found[1])[0], seat_of(found[2]))]
        if verb == "explode":
            return [Step("explodes", seat, victim=seat_of(rest))]
    raise InputError(
        f"{shown(line)} is no step; write 'up 9', 'Ana wins 7', 'Ana steals 5 from Luis' or 'Ana explodes Luis'."
    )


def game_text(record: GameRecord) -> str:
    deck, lines = record.deck, [_TITLE, *record.comments, f"format: {FORMAT_VERSION}"]
    for name, bot in zip(record.names, record.bots, strict=True):
        lines += [f"player: {name}", *([f"bot: {bot}"] if bot else [])]
    lines.append(f"deck: {deck.name}")
    if deck.source not in SHIPPED_DECKS:
        lines += [f"symbol: {name} = {toml_text(effects)}" for name, effects in declaration(deck.own_symbols).items()]
        lines.append(f"cards: {', '.join(counted_cards(deck))}")
        lines += [f"name: {card} = {name}" for card, name in deck.card_names.items()]
    lines += [f"rule: {change}" for change in spell_changes(record.rules)]
    lines += [f"{key}: {value}" for key in ("started", "seed") if (value := getattr(record, key)) is not None]
    # A name that could be read as part of a step gives way to its seat.
    names = [
        name if re.fullmatch(r"[^\W\d]([\w' -]*\w)?", name) and not _WORDS_OF_STEPS.search(plain(name)) else f"seat {n}"
        for n, name in enumerate(record.names, 1)
    ]
    lines += ["", *(_step_text(step, names, deck) for step in record.steps)]
    return "".join(" ".join(line.split()) + "\n" for line in lines)


def _step_text(step: Step, names: list[str], deck: Deck) -> str:
    who, card = names[step.seat], step.card and shortest_text(step.card, deck)
    words = {
        "holds": f"{who} holds {card}",
        "rolls": f"{who} rolls next",
        "up": f"up {card}",
        "wins": f"{who} wins {step.total}" + (f" on roll {step.roll}" if step.roll else ""),
        "steals": f"{who} steals {card} from {names[step.victim]}",
        "explodes": f"{who} explodes {names[step.victim]}",
        "clears": "the row is cleared",
        "misses": f"misses to roll {step.roll}" if step.roll else "the round ends",
    }[step.kind]
    return words if step.seconds is None else f"{words} @ {step.seconds // 60}:{step.seconds % 60:02}"
