"""A game's log in words, and the taps that change it: each can be undone, and redone."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.steps import SETTING, GameRecord, Step
from dosrollos_sim.play import taps
from dosrollos_sim.play.corrections import Correction, State
from dosrollos_sim.play.journal import Journal, Line, OpenCorrection, Version, lines_of, text_of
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
        "now holds": f"{with_verb(name, 'holds')} {card} from now on.",
        "has won": f"{with_verb(name, 'wins')} the game.",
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
    is_laid = all(step.kind in ("up", *SETTING) for step in game.record.steps)
    lapses = {
        "to steal": " But there is no card to steal." if is_laid and not game.game.steals_left else "",
        "to explode": " But there is nobody to explode." if is_laid and not game.game.explosions_left else "",
    }
    for step in game.record.steps:
        yield told.get(id(step)) or as_entered(step, game.record) + lapses.get(step.kind, "")


def _lines(record: GameRecord) -> list[Line]:
    return lines_of(game_text(record), [step.entry for step in record.steps])


def _record(lines: list[Line], path: Path) -> GameRecord:
    record = parse_game(text_of(lines), path)
    return record.with_steps(
        *(step._replace(entry=line.entry) for step, line in zip(record.steps, lines[1:], strict=True))
    )


def _version_of(state: State) -> Version:
    record, correction = state
    if correction is None:
        return Version(_lines(record))
    done, later = (_lines(record.with_steps(*steps))[1:] for steps in (correction.done, correction.later))
    return Version(_lines(record), OpenCorrection(done, later, correction.asks))


def state_of(record: GameRecord, stored: OpenCorrection | None, path: Path) -> State:
    if stored is None:
        return State(record)
    headings = _lines(record)[0]
    done, later = (_record([headings, *lines], path).steps for lines in (stored.done, stored.later))
    return State(record, Correction(done, later, stored.asks))


def undos(record: GameRecord, journal: Journal) -> int:
    """Returns how often Undo surely works. Beyond the journal, it takes the entries back one by one."""
    return len(journal.undo) or len(taps.entries_to_undo(record))


def apply(tap: taps.Tap, record: GameRecord, journal: Journal, path: Path) -> str:
    """Returns the game's next text, and brings the journal up to date."""
    state = state_of(record, journal.correction, path)
    now = _version_of(state)
    if tap.kind in ("undo", "redo"):
        then = _undone(now, record, journal) if tap.kind == "undo" else _redone(now, journal)
        other = state_of(_record(then.lines, path), then.correction, path)
        if tap.kind == "undo":
            said = f"Undid: {_difference(state, other, tap.sure)}"
        else:
            said = f"Redid: {_difference(other, state, is_sure=True)}"
    elif tap.kind == "cancel" and state.correction:
        then, said = _cancelled(now, journal), "The correction is cancelled, and the game is as it was."
    else:
        then = _version_of(taps.after_tap(state, tap))
        is_finished = not then.correction and (now.correction or tap.kind == "remove")
        said, journal.redo = _left_out(tap, now) + ("The correction is saved." if is_finished else ""), []
        if is_finished:  # so that one Undo takes back all of it
            now = _before_the_correction(now, journal)
        if tap.kind not in get_args(taps.GoingOn):
            journal.undo.append(then.change_to(now))
    journal.entries, journal.correction = [line.entry for line in then.lines[1:]], then.correction
    journal.note(tap.id, said)
    return text_of(then.lines)


def _left_out(tap: taps.Tap, before: Version) -> str:
    if not before.correction or tap.kind not in ("leave out", "leave all out"):
        return ""
    count = len(before.correction.later) if tap.kind == "leave all out" else 1
    return f"Left out {plural(count, 'entry', 'entries')}. "


def _undone(now: Version, record: GameRecord, journal: Journal) -> Version:
    if journal.undo:
        then = now.after(journal.undo.pop())
    elif now.correction:  # of an older journal, which no longer reaches its beginning
        then = Version(now.lines)
    elif places := taps.entries_to_undo(record):
        then = Version(now.lines[: 1 + places[-1]])
    else:
        raise InputError("there is nothing to undo.")
    journal.redo.append(then.change_to(now))
    return then


def _redone(now: Version, journal: Journal) -> Version:
    if not journal.redo:
        raise InputError("there is nothing to redo.")
    then = now.after(journal.redo.pop())
    journal.undo.append(then.change_to(now))
    return then


def _before_the_correction(version: Version, journal: Journal) -> Version:
    """Takes the correction's steps off Undo, and returns the whole game that it began from."""
    while version.correction and journal.undo:
        version = version.after(journal.undo.pop())
    return version


def _cancelled(now: Version, journal: Journal) -> Version:
    """Redo opens it again, as it stood."""
    then = Version(_before_the_correction(now, journal).lines)
    journal.redo = [then.change_to(now)]
    return then


def _difference(after: State, before: State, is_sure: bool) -> str:
    if after.correction or before.correction:
        return "a step of the correction."
    later, earlier = after.record, before.record
    new, old = ([step._replace(line=0, seconds=None, entry="") for step in one.steps] for one in (later, earlier))
    first = next((n for n, (a, b) in enumerate(zip(new, old, strict=False)) if a != b), min(len(new), len(old)))
    if first < len(old) or len(new) == len(old):
        added = [step for step in new if step not in old]
        if len(added) == 1 == len(new) - len(old):  # as with a held card, which goes in before the row
            return as_entered(added[0], later)
        return "a correction." if new != old else "the last change."
    wins = sum(step.kind == "wins" for step in new) - sum(step.kind == "wins" for step in old)
    if wins > _MOST_WINS_UNASKED and not is_sure:
        raise Unsure(f"That goes back {plural(wins, 'win')}, to before this: {as_entered(new[first], later)}")
    return as_entered(new[first], later)
