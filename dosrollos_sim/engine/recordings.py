"""Reads and follows the games in some files and folders, and finds all that is wrong with them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.errors import InputError, Problems
from dosrollos_sim.reading import values
from dosrollos_sim.reading.game_files import game_files_in, parse_games, read_game_text

Files = str | os.PathLike | Iterable[str | os.PathLike]
_DOCUMENTS = (".doc", ".docx", ".odt", ".rtf")  # which a folder's owner may well have meant as games


class Recordings(NamedTuple):
    games: dict[str, Follower]  # by a name made from the file's
    left_out: list[str]  # a sentence about each bad file


def games_in(path: Path) -> list[Follower]:
    problems, games = Problems(), []
    for record in parse_games(read_game_text(path), path, problems):
        with problems.noted():
            games.append(Follower(record, path))
    problems.sort(key=lambda problem: int(found[1]) if (found := re.search(r", line (\d+): ", problem)) else 0)
    problems.raise_if_any()
    return games


def read_recordings(files: Files) -> Recordings:
    """A bad file is named and left out, unless no file is good."""
    given = [files] if isinstance(files, str | bytes) else values.listed(files)
    paths: list[Path] = []
    for place in (values.path(one, "a game") for one in given):
        paths += game_files_in(place, _DOCUMENTS) if os.path.isdir(place) else [place]
    if not paths:
        raise InputError("there is no game to read; name a game's file, or a folder of .txt files.")
    stems, found, problems = [path.stem for path in dict.fromkeys(paths)], Recordings({}, []), Problems()
    for path in dict.fromkeys(paths):
        name = path.stem if stems.count(path.stem) == 1 else str(path)
        try:
            games = games_in(path)
        except InputError as error:
            problems += str(error).split("\n")
            found.left_out.append(f"Left out: {' '.join(str(error).splitlines())}")
        else:
            found.games.update({f"{name}, game {n}" if len(games) > 1 else name: one for n, one in enumerate(games, 1)})
    if not found.games:
        problems.raise_if_any()
    return found
