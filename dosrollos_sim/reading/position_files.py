"""A position as people type it, in a call or a TOML file."""

import inspect
import os
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dosrollos_sim.errors import InputError, Problems, shown, suggest
from dosrollos_sim.files import write_new
from dosrollos_sim.game.cards import Card, actions_of, can_be_kept, most_actions
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.position import Tableau, inconsistencies, seat_name
from dosrollos_sim.game.rules import RULES, by_seat, changed
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import CardLike, find_card, read_card_names, read_cards
from dosrollos_sim.reading.deck_files import SHIPPED_DECKS, DeckLike, marked_if_stand_in, read_game_of
from dosrollos_sim.reading.own_symbols import declaration, read_own_symbols
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.spelling import NOTHING, plain
from dosrollos_sim.reading.text_files import beside, read_toml, toml_text

FORMAT_VERSION = 1


class Position(Tableau):
    """Says who holds what, the row, whose roll it is and which actions are due. Seats count from 1.

    A card is written `7`, `"7 bolt"`, `"7 worth 5 with bolt"` or by its name. `players` gives names, which then
    serve wherever a seat does. `won` lists the cards won on this roll, in place of counting `steals` and
    `explosions`. For `odds`, `scores` may stand in for `held`, and the row may be left out.
    """

    def __init__(
        self,
        *,
        held: Sequence[Sequence[CardLike]] | Mapping[str, Sequence[CardLike]] | None = None,
        row: Sequence[CardLike | None] = (),
        roller: int | str = 1,
        steals: int = 0,
        explosions: int = 0,
        won: Sequence[CardLike] = (),
        roll: int = 1,
        round: int = 1,
        under: Sequence[CardLike] = (),
        players: Sequence[str] | None = None,
        scores: Sequence[int] | Mapping[str, int] | None = None,
        last_robbed_by: Sequence[int | str] | None = None,
        last_exploded_by: Sequence[int | str] | None = None,
        stolen: Sequence[Sequence[int]] = (),
        exploded: Sequence[Sequence[int]] = (),
        allies: Sequence[int | str] = (),
        extra_rolls: int = 0,
        misses: int = 0,
        deck: DeckLike = None,
        rules: RulesLike = None,
    ) -> None:
        self.deck, self.rules = read_game_of(deck, rules)
        if (held is None) == (scores is None):
            raise InputError(
                "give either held, with each seat's cards, or scores; `dosrollos advise --help` has an example."
            )
        problems = Problems()
        if held is not None:
            hands = self._for_each_seat(held, players, "held", "[[3, '5 hand'], []]")
            self.held = tuple(
                self._cards(cards, seat_name(self, seat), problems) for seat, cards in enumerate(hands, 1)
            )
            self.unlisted = (0,) * self.players
        else:
            self._read_scores(self._for_each_seat(scores, players, "scores", "[50, 35]"))
        check_winnable(self.deck, self.rules, self.players)
        self.under, just_won = self._cards(under, "under", problems), self._cards(won, "won", problems)
        most = most_actions(self.deck.cards, self.rules)
        has_extra_rolls = any(symbol.effects.extra_rolls for symbol in self.deck.own_symbols)
        readers: dict[str, Callable[[], object]] = {
            "row": lambda: self._row(row, problems),
            "roller": lambda: self._seat(roller, "roller", lowest=1),
            "steals": lambda: values.whole_number(steals, "steals", 0, most),
            "explosions": lambda: values.whole_number(explosions, "explosions", 0, most),
            "roll": lambda: values.whole_number(roll, "roll", 1, self.rules.rolls_per_turn),
            "round": lambda: values.whole_number(round, "round", 1, self.rules.max_rolls),
            "extra_rolls": lambda: values.whole_number(
                extra_rolls, "extra_rolls", 0, (10_000 if has_extra_rolls else 0)
            ),
            "misses": lambda: values.whole_number(misses, "misses", 0, max(0, self.rules.clear_row_after - 1)),
            "last_robbed_by": lambda: self._seats(last_robbed_by, "last_robbed_by"),
            "last_exploded_by": lambda: self._seats(last_exploded_by, "last_exploded_by"),
            "allies": lambda: tuple(self._seat(one, "allies", 1) for one in _list(allies, "allies", "a list of seats")),
            "stolen": lambda: self._taken(stolen, "stolen"),
            "exploded": lambda: self._taken(exploded, "exploded"),
        }
        self.row, self.roller, self.roll, self.round, self.steals, self.explosions = (), 1, 1, 1, 0, 0  # if unreadable
        self.extra_rolls = self.misses = 0
        for name, read in readers.items():
            with problems.noted():
                setattr(self, name, read())
        with problems.noted():
            if just_won and not problems:
                self._count_actions(just_won)
        if scores is not None and self.is_action_due:
            problems.append("a steal or an explosion depends on the cards; give held in place of scores.")
        problems.extend(inconsistencies(self))
        problems.raise_if_any()

    def _for_each_seat(self, given: object, names: object, what: str, example: str) -> list[Any]:
        """Returns a list in seat order, from one or from a table by name. Also reads the names."""
        if isinstance(given, Mapping) and names is None:
            names = list(given)
        self.names = () if names is None else tuple(_list(names, "players", 'a list of names, such as ["Me", "Ana"]'))
        spelt = [plain(name) if isinstance(name, str) else "" for name in self.names]
        if "" in spelt or len(set(spelt)) < len(spelt):
            raise InputError(f"each of the players needs a name of their own, in quotes, unlike {shown(names)}.")
        if isinstance(given, Mapping):
            values.known_keys(given, "player", self.names)
            given = [given[name] for name in self.names if name in given]
        entries = _list(given, what, f"a list with an entry for each seat, such as {example}")
        if self.names and len(entries) != len(self.names):
            raise InputError(f"there are {len(self.names)} players, but {what} has {len(entries)}; give each an entry.")
        values.player_count(len(entries))
        return entries

    def _read_scores(self, scores: list[Any]) -> None:
        self.held = ((),) * len(scores)
        starts = by_seat(self.rules.head_start, len(scores))
        self.unlisted = tuple(
            values.whole_number(
                score, f"the score of {seat_name(self, seat)}", start, start + self.deck.keepable_points
            )
            - start
            for seat, (score, start) in enumerate(zip(scores, starts, strict=True), 1)
        )

    def _cards(self, cards: object, where: str, problems: Problems) -> tuple[Card, ...]:
        found = []
        with problems.noted(where):
            for card in _list(cards, "it"):
                with problems.noted(where):
                    found.append(find_card(card, self.deck))
        return tuple(found)

    def _row(self, row: object, problems: Problems) -> tuple[Card | None, ...]:
        places = [None if card is None or str(card).strip() in NOTHING else card for card in _list(row, "row")]
        if len(places) > self.rules.row_size:
            raise InputError(f"the row has {self.rules.row_size} places, not {len(places)}.")
        places += [None] * (self.rules.row_size - len(places))
        found = iter(self._cards([card for card in places if card is not None], "row", problems))
        return tuple(None if card is None else next(found, None) for card in places)

    def _seat(self, seat: object, what: str, lowest: int) -> int:
        if self.names and isinstance(seat, str):
            spelt = [plain(name) for name in self.names]
            if plain(seat) in spelt:
                return spelt.index(plain(seat)) + 1
            if not seat.strip().isdigit():
                raise InputError(f"{what} names {shown(seat)}, who is not a player; {suggest(seat, self.names)}")
        return values.whole_number(seat, what, lowest, self.players)

    def _seats(self, seats: object, what: str) -> tuple[int, ...]:
        given = [0] * self.players if seats is None else _list(seats, what, "a seat for each seat, 0 for nobody")
        if len(given) != self.players:
            raise InputError(f"{what} needs an entry for each of the {self.players} seats, 0 for nobody.")
        return tuple(self._seat(seat, what, lowest=0) for seat in given)

    def _taken(self, given: object, what: str) -> tuple[tuple[int, ...], ...]:
        form = f"a list for each of the {self.players} seats, with the points that it took from each"
        rows = [_list(row, what, form) for row in _list(given, what, form)]
        if rows and {len(rows), *map(len, rows)} != {self.players}:
            raise InputError(f"{what} must be {form}.")
        points = tuple(tuple(values.whole_number(one, f"each of {what}", 0, 10**9) for one in row) for row in rows)
        return points if any(map(any, points)) else ()

    def _count_actions(self, won: tuple[Card, ...]) -> None:
        possible = actions_of(won, self.rules)
        if not possible:
            raise InputError("one roll wins cards of one number, or a row with an ojos; list only those in won.")
        extras = {(steals, explosions): extra_rolls for steals, explosions, extra_rolls in sorted(possible)}
        actions = (self.steals, self.explosions) if self.is_action_due else max(extras)
        if actions not in extras:
            raise InputError("steals and explosions do not match the cards in won; leave those two keys out.")
        self.steals, self.explosions = actions
        self.extra_rolls, self.misses = max(self.extra_rolls, extras[actions]), 0
        unplaced = Counter(won) - Counter([*self.held[self.roller - 1], *self.under])
        if kept := next((card for card in unplaced if can_be_kept(card)), None):
            raise InputError(f"{seat_name(self, self.roller)} won '{kept}'; list it among that seat's held cards too.")
        # A stack card went under the pile, unless it has come straight back up.
        spare = Counter(self.deck.cards) - Counter([*self.under, *filter(None, self.row)])
        self.under += tuple((unplaced & spare).elements())
        if actions == (0, 0) and self.extra_rolls:
            self.extra_rolls -= 1
        elif actions == (0, 0):  # the roll is over, so the position is that before the next
            turns, roll = divmod(self.roll, self.rules.rolls_per_turn)
            rounds, seat = divmod(self.roller - 1 + turns, self.players)
            self.round, self.roller, self.roll = self.round + rounds, seat + 1, roll + 1

    def to_toml(self) -> str:
        def cards(some: Iterable[Card | None]) -> str:
            return toml_text(["-" if card is None else str(card) for card in some])

        lines = [f"format_version = {FORMAT_VERSION}"]
        if self.deck.source in SHIPPED_DECKS:
            lines.append(f"deck = {toml_text(self.deck.source)}")
        else:
            lines += [f"deck = {toml_text(self.deck.name)}", f"cards = {cards(sorted(self.deck.cards))}"]
            if self.deck.own_symbols:
                lines.append(f"symbols = {toml_text(declaration(self.deck.own_symbols))}")
            if self.deck.card_names:
                lines.append(
                    f"card_names = {toml_text({str(card): name for card, name in self.deck.card_names.items()})}"
                )
        if self.names:
            lines.append(f"players = {toml_text(self.names)}")
        lines += [f"{key} = {getattr(self, key)}" for key in ("roller", "roll", "round", "steals", "explosions")]
        lines += [f"{key} = {getattr(self, key)}" for key in ("extra_rolls", "misses") if getattr(self, key)]
        lines += [f"row = {cards(self.row)}", f"under = {cards(self.under)}"]
        if any(self.unlisted):
            lines.append(f"scores = {self.scores}")
        else:
            lines += ["held = [", *(f"    {cards(held)},  # seat {n}" for n, held in enumerate(self.held, 1)), "]"]
        lines += [f"{key} = {list(getattr(self, key))}" for key in ("last_robbed_by", "last_exploded_by")]
        lines += [
            f"{key} = {toml_text(getattr(self, key))}" for key in ("stolen", "exploded", "allies") if getattr(self, key)
        ]
        if changed(self.rules):
            lines.append(f"rules = {toml_text(changed(self.rules))}")
        return "\n".join(lines) + "\n"

    def save(self, path: str | os.PathLike) -> None:
        write_new(values.path(path, "the file"), self.to_toml())


PositionLike = Position | str | os.PathLike


def _list(value: object, what: str, form: str = "a list of cards, such as [7, '5 bolt']") -> list[Any]:
    if not isinstance(value, list | tuple) or isinstance(value, Card):
        raise InputError(f"{what} must be {form}, not {shown(value)}.")
    return list(value)


def read_position(source: PositionLike, *, deck: DeckLike = None, rules: RulesLike = None) -> Position:
    """Reads a position.

    source: its TOML file, or a `Position`.
    deck: one to use in place of the file's own.
    rules: changes to the file's rules.

    >>> dr.Position(scores=[60, 45]).save("position.toml")
    >>> dr.read_position("position.toml", rules={"target": 80})
    """
    if isinstance(source, Position):
        if deck is None and rules is None:
            return source
        return _position(tomllib.loads(source.to_toml()), deck, rules)
    path = values.path(source, "a position that is not a Position")
    stored = read_toml(path, "a position", FORMAT_VERSION)
    if "deck" in stored and "cards" not in stored:
        stored["deck"] = beside(path, stored["deck"])
    try:
        return _position(stored, deck, rules)
    except InputError as error:
        raise InputError("\n".join(f"{path}: {line}" for line in str(error).split("\n"))) from None


def parse_position(toml: str) -> Position:
    """Does the reverse of `Position.to_toml`."""
    return _position(tomllib.loads(toml), None, None)


def _position(stored: dict[str, Any], deck: DeckLike, rules: RulesLike) -> Position:
    stored.pop("format_version", None)
    cards, names = stored.pop("cards", None), stored.pop("card_names", {})
    own = read_own_symbols(stored.pop("symbols", {}))
    problems = Problems()
    for key in list(stored):
        with problems.noted():
            value = stored.pop(key)
            stored[values.one_of(key, "key", inspect.signature(Position).parameters)] = value
    if deck is not None:
        stored["deck"] = deck
    elif cards is not None:
        own_deck = Deck(read_cards(cards, own), str(stored.get("deck") or "its own deck"), own_symbols=own)
        stored["deck"] = marked_if_stand_in(replace(own_deck, card_names=read_card_names(names, own_deck)))
    if isinstance(rules, Mapping):
        values.known_keys(stored.setdefault("rules", {}), "rule", RULES)
        stored["rules"] |= rules
    elif rules is not None:
        stored["rules"] = rules
    with problems.noted():
        position = Position(**stored)
    problems.raise_if_any()
    return position
