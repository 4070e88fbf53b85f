"""All that is public at one moment of a game, and whether a game could have come to it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import Card, actions_of, can_be_kept, effects_of
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules, by_seat
from dosrollos_sim.words import capitalised, in_words, plural, with_verb


@dataclass(eq=False, repr=False)
class Tableau:
    """Seats count from 1. With an action due, `roll` was just made; with none, it comes next."""

    deck: Deck
    rules: Rules
    names: tuple[str, ...]  # of the players; empty if they go by their seats
    held: tuple[tuple[Card, ...], ...]
    unlisted: tuple[int, ...]  # each seat's points in cards that were not given
    row: tuple[Card | None, ...]
    under: tuple[Card, ...]
    roller: int
    roll: int
    round: int
    steals: int
    explosions: int
    last_robbed_by: tuple[int, ...]
    last_exploded_by: tuple[int, ...]
    allies: tuple[int, ...]  # of the roller
    stolen: tuple[tuple[int, ...], ...]  # points, by taker and victim; empty if none were
    exploded: tuple[tuple[int, ...], ...]
    extra_rolls: int  # that the roller's turn has yet to come, beyond the usual ones
    misses: int  # since a card was won or the row was cleared, under clear_row_after

    @property
    def players(self) -> int:
        return len(self.held)

    @property
    def is_action_due(self) -> bool:
        return bool(self.steals or self.explosions)

    @property
    def scores(self) -> list[int]:
        parts = zip(self.held, self.unlisted, by_seat(self.rules.head_start, self.players), strict=True)
        return [sum(card.points for card in cards) + unlisted + start for cards, unlisted, start in parts]

    def __str__(self) -> str:
        def cards(some: Iterable[Card | None]) -> str:
            return ", ".join("empty" if card is None else self.deck.describe(card) for card in some) or "nothing"

        due = [plural(n, action) for n, action in ((self.steals, "steal"), (self.explosions, "explosion")) if n]
        if due:
            lines = [
                f"{subject(self, self.roller, 'has', True)} {in_words(due)} to make, on roll {self.roll} of the turn."
            ]
        else:
            lines = [f"{subject(self, self.roller, 'is', True)} about to make roll {self.roll} of the turn."]
        for seat, (held, unlisted, score) in enumerate(zip(self.held, self.unlisted, self.scores, strict=True), 1):
            holding = "cards not given" if unlisted else cards(held)
            lines.append(f"  {subject(self, seat, 'has', True)} {score:>3}: {holding}")
        lines.append(f"  Row: {cards(self.row) if any(self.row) or due else 'not given'}")
        if self.extra_rolls:
            lines.append(f"  The turn has {plural(self.extra_rolls, 'extra roll')}.")
        if self.misses:
            lines.append(f"  Misses so far: {self.misses} of {self.rules.clear_row_after}.")
        if self.under:
            lines.append(f"  Under the pile: {cards(self.under)}")
        return "\n".join(lines)

    __repr__ = __str__


class Move(NamedTuple):
    """A move is a steal, or with no card an explosion. The victim's seat counts from 1."""

    victim: int
    card: Card | None = None

    def __str__(self) -> str:
        """Returns the short form, which tables hold."""
        return f"steal {self.card} from seat {self.victim}" if self.card else f"explode seat {self.victim}"

    def in_words(self, deck: Deck, names: tuple[str, ...] = ()) -> str:
        victim = names[self.victim - 1] if names else f"seat {self.victim}"
        return f"steal {deck.describe(self.card)} from {victim}" if self.card else f"explode {victim}"


def seat_name(position: Tableau, seat: int, first: bool = False) -> str:
    """Returns the seat's name; with `first`, as the first word of a sentence."""
    if position.names:
        return position.names[seat - 1]
    return capitalised(f"seat {seat}") if first else f"seat {seat}"


def subject(position: Tableau, seat: int, verb: str, first: bool = False) -> str:
    """Returns words such as 'Ana has' or, for a player called Me, 'I have'."""
    return with_verb(seat_name(position, seat, first), verb)


def cards_out(position: Tableau) -> list[Card]:
    """Returns the cards that are not in the shuffled part of the pile."""
    return [*(card for cards in position.held for card in cards), *filter(None, position.row), *position.under]


def rolls_made(position: Tableau) -> int:
    turns = (position.round - 1) * position.players + position.roller - 1
    earlier = turns * position.rules.rolls_per_turn + position.roll - 1
    return earlier + 1 if position.is_action_due else earlier


def inconsistencies(position: Tableau) -> Iterator[str]:
    copies, rules = Counter(position.deck.cards), position.rules
    for card, count in Counter(cards_out(position)).items():
        if count > copies[card]:
            yield f"the position has {count} of the card '{card}', but the deck has only {copies[card]}."
    for seat, (cards, score) in enumerate(zip(position.held, position.scores, strict=True), 1):
        for gone in (card for card in cards if not can_be_kept(card)):
            yield f"{subject(position, seat, 'cannot')} hold '{gone}': that card goes under the pile. List it in under."
        still_acting = seat == position.roller and position.is_action_due
        if score >= rules.target and not rules.equal_turns and not still_acting:
            yield f"{subject(position, seat, 'has')} {score} points and would already have won; check the cards."
    if not rules.clear_row_after:
        for kept in filter(can_be_kept, position.under):
            yield f"'{kept}' cannot be known to lie under the pile: whoever wins it keeps it."
    if rolls_made(position) > rules.max_rolls:
        yield f"round {position.round} is past the rule max_rolls; lower it."


def check_choice_is_due(position: Tableau) -> None:
    if not position.is_action_due:
        raise InputError(
            "no steal or explosion is due, so there is nothing to choose; list the cards just won in won, "
            "or ask `odds` who is likely to win."
        )


def check_reachable(position: Tableau) -> None:
    """Refuses a position that no roll could have led to. A bot can be asked about such a one; advice would mislead."""
    rules, row = position.rules, [card for card in position.row if card]
    pile = len(position.deck) - len(cards_out(position)) + len(position.under)
    if not position.is_action_due:
        if 0 < len(row) < rules.row_size and pile:
            raise InputError(f"the row is refilled after every roll; list its {rules.row_size} cards, or leave it out.")
        leaders = [score for score in position.scores if score >= max(rules.target, *position.scores)]
        if len(leaders) == 1 and (position.roller, position.roll) == (1, 1):
            raise InputError(
                f"the round has ended with {leaders[0]} points in the lead, so the game is already won; "
                "if it has not, say whose roll it is with roller, in a position's file."
            )
        return
    # After one explosion of two, stack cards are out of sight, and the pile has cards again while the row waits.
    if position.steals or position.roller not in position.last_exploded_by:
        _check_actions_were_won(position, [*position.under, *(card for card in row if not can_be_kept(card))])
        if rules.refill_before_actions and len(row) < rules.row_size and pile:
            count = {2: "two", 3: "three", 4: "four"}[rules.row_size]
            raise InputError(f"the row is refilled before any steal or explosion; list its {count} cards.")
    if not rules.refill_before_actions and len(row) == rules.row_size:
        raise InputError("with refill_before_actions off, the won card's place is still empty; write '-' for it.")


def _check_actions_were_won(position: Tableau, gone_under: list[Card]) -> None:
    roller_has, rules = subject(position, position.roller, "has"), position.rules
    candidates = [*position.held[position.roller - 1], *gone_under]
    for action, due in (("steal", position.steals), ("explosion", position.explosions)):
        if (found := sum(getattr(effects_of(card, rules), f"{action}s") for card in candidates)) < due:
            raise InputError(
                f"{plural(due, action)} {'are' if due > 1 else 'is'} due, but {roller_has} won cards that give {found}"
                "; list each such card with that seat's cards, or in under if it went under the pile."
            )
    kinds = Counter(card._replace(points=0) for card in candidates if any(effects_of(card, rules)))
    sizes = range(1, rules.row_size + 1)
    rolls = (won for n in sizes for won in itertools.combinations_with_replacement(kinds, n) if Counter(won) <= kinds)
    possible = {actions for won in rolls for actions in actions_of(won, rules)}
    enough = [
        explosions
        for steals, explosions, _ in possible
        if steals >= position.steals and explosions >= position.explosions
    ]
    if not enough:
        raise InputError("no one roll could have won all the cards whose actions are due; check steals and explosions.")
    # Explosions come after all steals, so while a steal is due, none has been made.
    if position.steals and min(enough) > position.explosions:
        raise InputError(
            f"{roller_has} a steal only for a card that also explodes, so an explosion must be due too; "
            f"set explosions = {min(enough)}."
        )


def move_columns(move: Move | None, prefix: str = "") -> dict[str, Any]:
    """The card's columns are empty for an explosion, and all are for no move."""
    card = move and move.card
    columns = {
        "action": move and ("steal" if card else "explode"),
        "victim": move and move.victim,
        "card": card and str(card),
        "number": card and card.number,
        "points": card and card.points,
    }
    return {prefix + name: value for name, value in columns.items()}
