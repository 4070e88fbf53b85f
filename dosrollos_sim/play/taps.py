"""Turns what a person taps into a game's next record. Any entry can be replaced, and later ones stay if they hold."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal, cast

from msgspec import Meta, Struct

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules
from dosrollos_sim.game.steps import SETTING, TITLED, GameRecord, Kind, Setting, Step
from dosrollos_sim.play import dealer
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import find_card
from dosrollos_sim.reading.game_files import MAX_STEPS, checked_names
from dosrollos_sim.report.text import printable

MAX_TITLE = 60
Id = Annotated[str, Meta(min_length=1, max_length=64)]  # chosen by the page, so that a request can be sent again
Steps = Sequence[Step]

Entering = Literal[Setting, "up", "wins", "steals", "explodes", "misses", "clears"]
GoingOn = Literal["go on", "skip"]  # the dice and the bots, by one step or up to a person's choice
Correcting = Literal[
    "remove",  # an entry
    "put back",  # a card that was laid
    "cancel",  # all entries from one on
    "on roll",  # which a win was
    "leave out",  # the first of the waiting steps
    "drop",  # all of those
]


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
    kind: Literal[Entering, GoingOn, Correcting, "undo", "redo", "rename"]
    at: int | None = None  # the step that it corrects,
    inserts: bool = False  # or goes before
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


def against_bots(game: Follower) -> GameRecord:
    """Returns the game as one on the screen, with fresh dice, and a bot for everyone but the one who is to move."""
    bots = tuple("" if seat == game.roller else bot or "expert" for seat, bot in enumerate(game.record.bots))
    steps = tuple(step._replace(seconds=None) for step in game.record.steps)
    record = replace(game.record, bots=bots, steps=steps, started=_now(), seed=values.seed_or_fresh(None), comments=())
    return _taking(Follower(record))


def before(record: GameRecord, at: object) -> GameRecord:
    return record.with_steps(*record.steps[: values.whole_number(at, "an entry", 0, len(record.steps) - 1)])


def after_tap(record: GameRecord, waiting: Steps, tap: Tap) -> tuple[GameRecord, Steps]:
    """Returns the next record, and the steps that then wait."""
    if tap.kind == "rename":
        return _renamed(record, tap), waiting
    if record.seed is not None:
        return _on_screen(Follower(record), tap), ()
    if tap.kind in ("go on", "skip"):
        raise InputError("this game is played with real dice, so tell what happened.")
    earlier, old, later = _split(record, tap)
    game = Follower(record.with_steps(*earlier))
    if tap.kind == "cancel":
        later = ()
    elif tap.kind == "drop":
        waiting = ()
    elif tap.kind == "leave out":
        waiting = waiting[1:]
    elif tap.kind == "on roll" and old:
        game.take(old._replace(roll=tap.roll))
    elif tap.kind not in ("remove", "put back", "on roll"):
        _taking(game, _step_of(tap, game), seconds=old and old.seconds)
        if takes_the_place_of(waiting, tap):
            waiting = waiting[1:]
    return _as_far_as_they_hold(game, [*later, *waiting])


def takes_the_place_of(waiting: Steps, tap: Tap) -> bool:
    """Tells whether the tap is entered for the first of the waiting steps."""
    return bool(waiting) and tap.at is None and tap.kind not in SETTING and waiting[0].kind == tap.kind


def _split(record: GameRecord, tap: Tap) -> tuple[Steps, Step | None, Steps]:
    """Returns the steps before the tap's place, the one that it replaces, and those after."""
    steps, at = list(record.steps), tap.at
    if tap.kind == "put back":
        laid = Step("up") if tap.seat is None else Step("holds", tap.seat)
        places = [n for n, step in enumerate(steps) if step[:2] == laid[:2] and str(step.card) == tap.card]
        if not places:
            raise InputError("that card is no longer there.")
        at = places[-1]
    if at is not None and tap.inserts:
        return before(record, at).steps, None, steps[at:]
    if at is not None:
        return before(record, at).steps, steps[at], steps[at + 1 :]
    if tap.kind not in SETTING:
        return steps, None, ()
    # The table is set before the row, in whatever order it is tapped. Only one player's turn can be due.
    hands = [step for step in steps if step.kind == "holds"]
    turn, rest = [step for step in steps if step.kind in SETTING[1:]], [s for s in steps if s.kind not in SETTING]
    if tap.kind == "holds":
        return hands, None, turn + rest
    return hands + [step for step in turn if step.seat == tap.seat and "rolls" not in (step.kind, tap.kind)], None, rest


def _as_far_as_they_hold(game: Follower, steps: Steps) -> tuple[GameRecord, Steps]:
    for n, step in enumerate(steps):
        if refusal_of(game, step):
            return game.record, steps[n:]
    return game.record, ()


def refusal_of(game: Follower, step: Step) -> str:
    """Takes the step, or returns why not. An action passes to whoever won the card that gave it."""
    try:
        game.take(step._replace(seat=game.roller) if step.kind in ("steals", "explodes") else step)
    except InputError as error:
        return str(error)
    return ""


def _step_of(tap: Tap, game: Follower) -> Step:
    seat = values.whole_number(tap.seat or 0, "a seat", 0, len(game.record.names) - 1)
    card = find_card(tap.card, game.record.deck) if tap.kind in ("holds", "up", "steals") else None
    if tap.kind in ("steals", "explodes"):
        return Step(tap.kind, game.roller, card, seat)
    return Step(cast(Kind, tap.kind), seat, card, total=tap.total)


def _on_screen(game: Follower, tap: Tap) -> GameRecord:
    if dealer.is_a_persons_choice(game) and tap.kind == game.due and tap.at is None:
        return _taking(game, _step_of(tap, game))
    if tap.kind not in ("go on", "skip"):
        raise InputError("in this game the program throws the dice and moves for the bots.")
    _taking(game)  # a typed game may have its row still to be dealt
    while game.due != "over" and not dealer.is_a_persons_choice(game):
        _taking(game, dealer.next_step(game))
        if tap.kind == "go on":
            break
    return game.record


def _taking(game: Follower, *steps: Step, seconds: int | None = None) -> GameRecord:
    if seconds is None and (started := game.record.started):  # one that was typed may have no time zone
        now = _now() if started.tzinfo else _now().replace(tzinfo=None)
        seconds = min(max(0, int((now - started).total_seconds())), 99_999 * 60)
    for step in steps:
        game.take(step._replace(seconds=seconds))
    for step in dealer.deal(game) if game.record.seed is not None else ():
        game.take(step)
    if len(game.record.steps) > MAX_STEPS:
        raise InputError(f"this game has reached the limit of {MAX_STEPS:,} steps; start another.")
    return game.record


def _renamed(record: GameRecord, tap: Tap) -> GameRecord:
    if len(tap.names) != len(record.names):
        raise InputError(f"this game has {len(record.names)} players; give each a name.")
    title, others = printable(" ".join(tap.title.split())), [c for c in record.comments if not c.startswith(TITLED)]
    return replace(record, names=checked_names(tap.names), comments=(*([TITLED + title] if title else []), *others))


def without_last_entry(record: GameRecord) -> GameRecord | None:
    """On the screen, where the dice would only fall the same way again, that is a person's last choice."""
    for n, step in reversed(list(enumerate(record.steps))):
        if record.seed is None or (step.kind in ("steals", "explodes") and not record.bots[step.seat]):
            return before(record, n)
    return None
