"""Turns what a person taps into a game's next record."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck, check_winnable
from dosrollos_sim.game.rules import MAX_PLAYERS, Rules
from dosrollos_sim.game.steps import GameRecord, Step
from dosrollos_sim.play import dealer
from dosrollos_sim.reading import values
from dosrollos_sim.reading.card_text import find_card
from dosrollos_sim.reading.game_files import MAX_STEPS, checked_names


class Player(Struct, forbid_unknown_fields=True):
    name: str
    strength: str = ""  # of a bot


class NewGame(Struct, forbid_unknown_fields=True):
    players: Annotated[list[Player], Meta(max_length=MAX_PLAYERS)]
    on_screen: bool = False  # whether the program throws the dice


class Tap(Struct, forbid_unknown_fields=True):
    revision: str  # of the game as the page showed it
    kind: Literal["holds", "rolls", "up", "wins", "steals", "explodes", "misses", "clears", "undo", "go on"]
    seat: int = 0  # who holds, rolls or wins, or the victim
    card: str = ""
    total: int = 0  # of the dice that won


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


def after_tap(game: Follower, tap: Tap) -> GameRecord:
    """Uses up `game`."""
    record = game.record
    if tap.kind == "undo":
        if (kept := steps_kept_by_undo(record)) is None:
            raise InputError("there is nothing to undo.")
        return record.with_steps(*record.steps[:kept])
    if record.seed is not None and not (dealer.is_a_persons_choice(game) and tap.kind == game.due):
        if tap.kind != "go on":
            raise InputError("in this game the program throws the dice and moves for the bots.")
        return _taking(game, dealer.next_step(game))
    if tap.kind == "go on":
        raise InputError("this game is played with real dice, so tell what happened.")
    seat = values.whole_number(tap.seat, "a seat", 0, len(record.names) - 1)
    card = find_card(tap.card, record.deck) if tap.kind in ("holds", "up", "steals") else None
    if tap.kind in ("steals", "explodes"):
        return _taking(game, Step(tap.kind, game.roller, card, seat))
    return _taking(game, Step(tap.kind, seat, card, total=tap.total))


def _taking(game: Follower, *steps: Step) -> GameRecord:
    seconds = None
    if started := game.record.started:  # one that was typed may have no time zone
        now = _now() if started.tzinfo else _now().replace(tzinfo=None)
        seconds = min(max(0, int((now - started).total_seconds())), 99_999 * 60)
    for step in steps:
        game.take(step._replace(seconds=seconds))
    for step in dealer.deal(game) if game.record.seed is not None else ():
        game.take(step)
    if len(game.record.steps) > MAX_STEPS:
        raise InputError(f"this game has reached the limit of {MAX_STEPS:,} steps; start another.")
    return game.record


def steps_kept_by_undo(record: GameRecord) -> int | None:
    """On the screen, where the dice would only fall the same way again, it takes back a person's last choice."""
    for n, step in reversed(list(enumerate(record.steps))):
        if record.seed is None or (step.kind in ("steals", "explodes") and not record.bots[step.seat]):
            return n
    return None
