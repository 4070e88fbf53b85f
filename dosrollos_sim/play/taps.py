"""Turns what a person taps into the next state of a game."""

import itertools
import secrets
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal, cast, get_args

from msgspec import Meta, Struct

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules
from dosrollos_sim.game.steps import SETTING, TITLED, GameRecord, Kind, Setting, Step
from dosrollos_sim.play import corrections, dealer
from dosrollos_sim.play.corrections import Correction, State
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import find_card
from dosrollos_sim.reading.game_files import MAX_STEPS, checked_names
from dosrollos_sim.report.text import printable

MAX_TITLE = 60
Id = Annotated[str, Meta(min_length=1, max_length=64)]  # chosen by the page, so that a request can be sent again

Entering = Literal[Setting, "now holds", "up", "wins", "steals", "explodes", "misses", "clears"]
GoingOn = Literal["go on", "skip"]  # the dice and the bots, by one step or up to a person's choice
OnAnEntry = Literal[
    "correct",  # begins a correction that asks for another step in its place
    "insert",  # or for a win before it
    "remove",
    "put back",  # removes a card that was laid
    "cancel win",  # with the cards that were turned up for it
    "on roll",  # says which roll a win was
]
InACorrection = Literal["leave out", "leave all out", "cancel"]


class Player(Struct, forbid_unknown_fields=True):
    name: str
    strength: str = ""  # of a bot


class NewGame(Struct, forbid_unknown_fields=True):
    id: Id
    players: Annotated[list[Player], Meta(max_length=MAX_PLAYERS)]
    on_screen: bool = False  # whether the program throws the dice


class Tap(Struct, forbid_unknown_fields=True):
    id: Id
    revision: str  # of the game as the page knew it
    kind: Literal[Entering, GoingOn, OnAnEntry, InACorrection, "undo", "redo", "rename"]
    entry: str = ""  # the id of the one that it is about
    more: bool = False  # whether an action is due besides those that are, or in their place
    seat: int | None = None  # who holds, rolls or wins, or the victim; none for the row
    card: str = ""
    total: int = 0  # of the dice that won
    roll: int | None = None
    sure: bool = False  # whether a long undo has been agreed to
    title: Annotated[str, Meta(max_length=MAX_TITLE)] = ""
    names: Annotated[list[str], Meta(max_length=MAX_PLAYERS)] = []


def _now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def new_game(asked: NewGame, deck: Deck, rules: Rules) -> GameRecord:
    names = checked_names([player.name for player in asked.players])
    check_winnable(deck, rules, len(names))
    strengths = [one.strength and values.one_of(one.strength, "strength", dealer.STRENGTHS) for one in asked.players]
    bots = tuple(dealer.STRENGTHS.get(strength, "") for strength in strengths)
    if all(bots):
        raise InputError("every seat has a bot; leave one for yourself.")
    seed = values.seed_or_fresh(None) if asked.on_screen or any(bots) else None
    return _taking(Follower(GameRecord(names, bots, deck, rules, _now(), seed)))


def bots_to_play_on_with(game: Follower) -> tuple[str, ...]:
    """In a game against bots everyone keeps their part. In any other, the person plays whoever is to move."""
    if any(game.record.bots):
        return game.record.bots
    return tuple("" if seat == game.roller else "expert" for seat in range(len(game.record.names)))


def against_bots(game: Follower) -> GameRecord:
    """Returns the game as one on the screen, with fresh dice, and a title that tells it from its original."""
    steps = tuple(step._replace(seconds=None) for step in game.record.steps)
    choices = 1 + sum(step.kind in ("steals", "explodes") for step in steps)
    title = f"{TITLED}Played on from choice {choices}"
    record = replace(game.record, steps=steps, started=_now(), seed=values.seed_or_fresh(None), comments=(title,))
    return _taking(Follower(replace(record, bots=bots_to_play_on_with(game))))


def place_of(entry: str, record: GameRecord) -> int:
    for place, step in enumerate(record.steps):
        if step.entry == entry:
            return place
    raise InputError("that entry is no longer in the game.")


def before(record: GameRecord, place: int) -> GameRecord:
    return record.with_steps(*record.steps[:place])


def after_tap(state: State, tap: Tap) -> State:
    record, correction = state
    if correction:
        return _in_a_correction(record, correction, tap)
    if tap.kind == "rename":
        return State(_renamed(record, tap))
    if record.seed is not None:
        return State(_on_screen(Follower(record), tap))
    if tap.kind in get_args(GoingOn):
        raise InputError("this game is played with real dice, so tell what happened.")
    if tap.kind in get_args(InACorrection):
        raise InputError("no correction is open.")
    if tap.kind in get_args(OnAnEntry):
        return _on_an_entry(record, tap)
    if tap.kind in SETTING:
        return _setting_the_table(record, tap)
    game = Follower(record)
    return State(_taking(game, _step_of(tap, game)))


def _in_a_correction(record: GameRecord, correction: Correction, tap: Tap) -> State:
    game = Follower(record.with_steps(*correction.done))
    if tap.kind == "leave out":
        return corrections.go_through(record, game, correction.later[1:])
    if tap.kind == "leave all out":
        return State(game.record)
    return corrections.enter(record, correction, game, _step_of(tap, game)._replace(entry=_new_id()))


def _on_an_entry(record: GameRecord, tap: Tap) -> State:
    place = place_of(tap.entry, record)
    if tap.kind in ("correct", "insert"):
        return corrections.begin(record, place, "replacement" if tap.kind == "correct" else "insertion")
    game, (entry, *later) = Follower(before(record, place)), record.steps[place:]
    if entry.kind == "wins" and tap.kind in ("remove", "cancel win"):  # the cards that replaced its own go too
        later = list(itertools.dropwhile(lambda step: step.kind == "up", later))
    elif tap.kind == "on roll":
        game.take(entry._replace(roll=tap.roll))
    return corrections.go_through(record, game, later)


def _setting_the_table(record: GameRecord, tap: Tap) -> State:
    """The file has the hands, then whose turn it is, then the row, in whatever order they are tapped."""
    hands = [step for step in record.steps if step.kind == "holds"]
    turn = [step for step in record.steps if step.kind in SETTING and step.kind != "holds"]
    row = [step for step in record.steps if step.kind not in SETTING]
    if any(step.kind != "up" for step in row):
        raise InputError("the game has begun, so its table can no longer be laid; correct an entry instead.")
    game = Follower(record.with_steps(*hands, *(turn if tap.more else ())))
    _taking(game, _step_of(tap, game))
    return corrections.go_through(record, game, turn + row if tap.kind == "holds" else row)


def _step_of(tap: Tap, game: Follower) -> Step:
    seat = values.whole_number(tap.seat or 0, "a seat", 0, len(game.record.names) - 1)
    card = find_card(tap.card, game.record.deck) if tap.kind in ("holds", "now holds", "up", "steals") else None
    if tap.kind in ("steals", "explodes"):
        return Step(tap.kind, game.roller, card, seat)
    return Step(cast(Kind, tap.kind), seat, card, total=tap.total)


def _new_id() -> str:
    return secrets.token_hex(6)


def _on_screen(game: Follower, tap: Tap) -> GameRecord:
    if dealer.is_a_persons_choice(game) and tap.kind == game.due:
        return _taking(game, _step_of(tap, game))
    if tap.kind not in get_args(GoingOn):
        raise InputError("in this game the program throws the dice and moves for the bots.")
    _taking(game)  # a typed game may have its row still to be dealt
    while game.due != "over" and not dealer.is_a_persons_choice(game):
        _taking(game, dealer.next_step(game))
        if tap.kind == "go on":
            break
    return game.record


def _taking(game: Follower, *steps: Step) -> GameRecord:
    seconds = None
    if started := game.record.started:  # one that was typed may have no time zone
        now = _now() if started.tzinfo else _now().replace(tzinfo=None)
        seconds = min(max(0, int((now - started).total_seconds())), 99_999 * 60)
    for step in steps:
        game.take(step._replace(seconds=seconds, entry=_new_id()))
    if game.record.seed is not None:
        for step in dealer.deal(game):
            game.take(step._replace(entry=_new_id()))
    if len(game.record.steps) > MAX_STEPS:
        raise InputError(f"this game has reached the limit of {MAX_STEPS:,} steps; start another.")
    return game.record


def _renamed(record: GameRecord, tap: Tap) -> GameRecord:
    if len(tap.names) != len(record.names):
        raise InputError(f"this game has {len(record.names)} players; give each a name.")
    title, others = printable(" ".join(tap.title.split())), [c for c in record.comments if not c.startswith(TITLED)]
    return replace(record, names=checked_names(tap.names), comments=(*([TITLED + title] if title else []), *others))


def entries_to_undo(record: GameRecord) -> list[int]:
    """Returns their places.

    On the screen, where the dice would only fall the same way again, they are people's choices.
    """
    return [
        place
        for place, step in enumerate(record.steps)
        if record.seed is None or (step.kind in ("steals", "explodes") and not record.bots[step.seat])
    ]
