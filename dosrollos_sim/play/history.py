"""A game's log in words, and the taps that change it: each can be undone, and redone."""

from collections.abc import Iterator
from pathlib import Path

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.steps import GameRecord, Step
from dosrollos_sim.play import taps
from dosrollos_sim.play.journal import Journal, Version
from dosrollos_sim.reading.game_files import game_text, parse_game
from dosrollos_sim.studies.positions.table_talk import the_card, the_move, the_step
from dosrollos_sim.words import capitalised, plural, with_verb

_MOST_WINS_UNASKED = 2  # that one Undo takes back


class Unsure(Exception):
    """The person must first agree to what this says."""


def as_entered(step: Step, record: GameRecord) -> str:
    """Returns a sentence that needs no more than the step."""
    name, card = record.names[step.seat], the_card(step.card) if step.card else ""
    if step.kind in ("steals", "explodes"):
        rest = the_move(Move(step.victim + 1, step.card), record.names).partition(" ")[2]
        return f"{with_verb(name, step.kind)} {rest}."
    return {
        "holds": f"{with_verb(name, 'holds')} {card}.",
        "rolls": f"{with_verb(name, 'rolls')} next.",
        "to steal": f"{with_verb(name, 'is')} to steal.",
        "to explode": f"{with_verb(name, 'is')} to explode someone.",
        "up": f"{capitalised(card)} is turned up.",
        "wins": f"{with_verb(name, 'wins')} the {step.total}.",
        "one miss": f"A miss by {name}.",
        "misses": "No card is won.",
        "clears": "The row is cleared.",
    }[step.kind]


def log_of(game: Follower) -> Iterator[str]:
    """Yields a sentence for each step."""
    told = {id(moment.step): the_step(moment, game.record) for moment in game.moments}
    return (told.get(id(step)) or as_entered(step, game.record) for step in game.record.steps)


def waiting_in(journal: Journal, path: Path) -> taps.Steps:
    return parse_game(journal.waiting, path).steps if journal.waiting else ()


def can_undo(record: GameRecord, journal: Journal) -> bool:
    return bool(journal.undo or taps.without_last_entry(record))


def apply(tap: taps.Tap, record: GameRecord, journal: Journal, path: Path) -> str:
    """Returns the game's next text, and brings the journal up to date."""
    now, said = Version(game_text(record), journal.waiting), ""
    if tap.kind == "undo":
        then = _undone(record, journal)
        said = f"Undid: {_difference(record, parse_game(then.game, path), tap.sure)}"
        journal.redo.append(now)
    elif tap.kind == "redo":
        if not journal.redo:
            raise InputError("there is nothing to redo.")
        then = journal.redo.pop()
        said = f"Redid: {_difference(parse_game(then.game, path), record, True)}"
        journal.undo.append(now)
    else:
        waiting = waiting_in(journal, path)
        if waiting and (tap.kind in ("leave out", "drop") or taps.takes_the_place_of(waiting, tap)):
            said = f"Left out{', with all after it' if tap.kind == 'drop' else ''}: {as_entered(waiting[0], record)}"
        record, waiting = taps.after_tap(record, waiting, tap)
        then, journal.redo = Version(game_text(record), game_text(record.with_steps(*waiting)) if waiting else ""), []
        if tap.kind not in ("go on", "skip"):
            journal.undo.append(now)
    journal.waiting = then.waiting
    journal.note(tap.id, said)
    return then.game


def _undone(record: GameRecord, journal: Journal) -> Version:
    if journal.undo:
        return journal.undo.pop()
    if (shorter := taps.without_last_entry(record)) is None:
        raise InputError("there is nothing to undo.")
    return Version(game_text(shorter))


def _difference(later: GameRecord, earlier: GameRecord, is_sure: bool) -> str:
    new, old = ([step._replace(line=0, seconds=None) for step in one.steps] for one in (later, earlier))
    first = next((n for n, (a, b) in enumerate(zip(new, old, strict=False)) if a != b), min(len(new), len(old)))
    if len(new) <= len(old):
        return "a correction." if new != old else "the last change."
    wins = sum(step.kind == "wins" for step in new) - sum(step.kind == "wins" for step in old)
    if wins > _MOST_WINS_UNASKED and not is_sure:
        raise Unsure(f"That goes back {plural(wins, 'win')}, to before this: {as_entered(new[first], later)}")
    return as_entered(new[first], later)
