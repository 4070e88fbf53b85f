"""result.json and checkpoint.json, as typed records. The field names here are the file format.

A field that format 1 did not always have needs a default.
"""

import hashlib
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct, field

from dosrollos_sim.engine.seating import SCHEDULE_VERSION
from dosrollos_sim.engine.tally import StoredTally
from dosrollos_sim.errors import InputError
from dosrollos_sim.kernel.streams import STREAMS_VERSION
from dosrollos_sim.reading.text_files import parse_json
from dosrollos_sim.report.layout import Section
from dosrollos_sim.version import VERSION

FORMAT_VERSION = 1
# Raise this when a watcher gains a count: a checkpoint's watched games are then played again.
WATCHERS_VERSION = 3
# Raise this when a bot is hashed in a new way; see `releases.same_code`.
HASHING_VERSION = 3

T = TypeVar("T")
Natural = Annotated[int, msgspec.Meta(ge=0)]


class Versions(Struct, omit_defaults=True):
    package: str
    streams: int
    schedule: int
    watchers: int = 1
    reading: int | None = None  # only in files of 0.2 and 0.3


NOW = Versions(VERSION, STREAMS_VERSION, SCHEDULE_VERSION, WATCHERS_VERSION)


class BotRecord(Struct):
    bot: str  # its label
    origin: str | None
    params: dict[str, bool | int | float | str]  # an array as its hash
    changes: dict[str, Any]
    source_hash: str
    code_hash: str
    python: str
    version: str | None = None  # of a shipped or solved bot
    hashing: int = 1
    sides: list["BotRecord"] | None = None  # of a joined bot


class ProgramRecord(Struct):
    """Stands for a user's measure or rulebook."""

    program: str  # its label
    origin: str | None
    of_source: str
    of_bytecode: str
    python: str


class LayoutRecord(Struct):
    title: str
    about: Annotated[list[str], msgspec.Meta(min_length=1)]
    sections: list[Section]
    columns: dict[str, list[str]]
    indexes: dict[str, str | None]
    answer_first: bool = False


class RunRecord(Struct, kw_only=True, omit_defaults=True):
    """Holds what every run stores. A study that stores more declares a subclass."""

    format_version: int
    kind: str
    versions: Versions
    games: Natural
    seed: Natural
    play_seconds: float
    backend: str
    settings: dict[str, Any]  # the arguments of the study's function; see settings.py
    misfits: list[str] = field(default_factory=list)  # about solved bots that played another game than theirs
    doubts: list[str] = field(default_factory=list)  # about bots whose games no seed can repeat
    # Of a checkpoint, or of a study that can be extended.
    tallies: list[StoredTally] | None = None
    checksum: str | None = None  # of the tallies
    # Of a finished study.
    finding: list[str] | None = None
    tables: dict[str, list[dict[str, Any]]] | None = None
    layout: LayoutRecord | None = None


def jsonable(value: Any) -> Any:
    """Returns JSON's own values. What is undefined, such as the mean length of no games, becomes null."""
    if isinstance(value, Struct):
        value = msgspec.to_builtins(value, enc_hook=lambda other: other.tolist())
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [jsonable(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(fields: dict[str, Any], **ready: str) -> str:
    """Writes a top-level key to a line: easy to read, without a line for each count.

    `ready` values are JSON already.
    """
    texts = {key: json.dumps(value, allow_nan=False) for key, value in jsonable(fields).items()} | ready
    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {text}" for key, text in texts.items()) + "\n}\n"


def checksum_of(tallies_json: str) -> str:
    return hashlib.sha256(tallies_json.encode()).hexdigest()[:16]


class Damaged(Exception):
    """What was read cannot be what a run wrote. Whoever knows the file turns this into an InputError."""

    def error(self, path: Path) -> InputError:
        return InputError(f"{path} is damaged or was edited ({self}); restore it from a copy, or run it again.")


def typed(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Damaged(str(error)) from None


def read_record(path: Path, record_of: Callable[[str], type[RunRecord]]) -> RunRecord:
    """`record_of` gives the class of record for a kind of study."""
    try:
        fields = parse_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Name a run's folder or its result.json.") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("format_version"), int) or "kind" not in fields:
        raise InputError(f"{path} is damaged or is not a dosrollos-sim result; name a run's folder or its result.json.")
    if fields["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later dosrollos-sim; upgrade to read it.")
    try:
        record = typed(fields, record_of(str(fields["kind"])))
        if record.checksum and record.checksum != checksum_of(json.dumps(record.tallies)):
            raise Damaged("its tallies do not match their checksum")
        if record.seed != record.settings.get("seed"):
            raise Damaged("its seed is not that of its settings")
    except Damaged as damage:
        raise damage.error(path) from None
    return record


def check_versions(record: RunRecord) -> None:
    then = record.versions
    for differs, what in (
        (then.streams != NOW.streams, "random streams have"),
        (then.schedule > NOW.schedule, "seating schedule has"),
    ):
        if differs:
            raise InputError(f"the {what} changed since this run; to play its games, use dosrollos-sim {then.package}.")
