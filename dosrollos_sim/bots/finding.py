"""From what a user types, such as `greedy`, `mine.py` or `wary:caution=2`, to a bot."""

import ast
import importlib
import linecache
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from dosrollos_sim.bots import weights
from dosrollos_sim.bots.bot import ARGUMENTS, Bot, Origin, known_as, with_parts
from dosrollos_sim.bots.faults import describe_exception
from dosrollos_sim.bots.parameters import Params
from dosrollos_sim.errors import BotError, DosRollosError, InputError, shown, suggest
from dosrollos_sim.reading import values
from dosrollos_sim.reading.text_files import decode

BotLike = Bot | str | os.PathLike
BotsLike = BotLike | Iterable[BotLike]

_import_lock = threading.RLock()
# The files that this thread is reading. There can be several, since a bot may load others.
_being_read: ContextVar[tuple[Path, ...]] = ContextVar("being_read", default=())


def shipped_folder() -> Path:
    spec = find_spec("dosrollos_sim.strategies")
    assert spec
    assert spec.origin
    return Path(spec.origin).parent.resolve()


def is_shipped(path: Path) -> bool:
    """In a clone, ./strategies is the shipped folder itself, and a user's own bot there has no VERSION."""
    return path.resolve().parent == shipped_folder() and b"\nVERSION = " in path.read_bytes()


def _files_in(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.glob("*.py") if not path.name.startswith(("_", ".")))
    return {_name_of(path.stem): path for path in paths}


def _named_files() -> dict[str, Path]:
    return _files_in(shipped_folder()) | _files_in(Path("strategies"))


def available_bots() -> dict[str, tuple[Path, str]]:
    """Returns each bot's name, file and one line about it. Nothing is run, so a broken bot hides no other."""
    found = {}
    for name, path in sorted(_named_files().items()):
        try:
            source = _source(path)
            summary = (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
        except (OSError, SyntaxError, ValueError):
            source, summary = "steal explode", "(this file cannot be read as Python)"
        has_both = all(re.search(rf"\b{role}\b", source) for role in ("steal", "explode"))
        if has_both or re.search(r"^def rate\(options\b", source, re.MULTILINE):  # else it holds helpers
            found[name] = path, summary
    return found


def load_bot(spec: BotLike) -> Bot:
    """Returns a bot, as `--bots` takes it.

    spec: its name, its file or the folder of a `solve`, with any parameters. "A+B" steals as A and explodes as B.

    >>> dr.load_bot("revenge:grudge=5").params
    """
    if isinstance(spec, Bot):
        return spec
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"a bot is a name, a path or Bot('name', steal=f, explode=g), not {shown(spec)}.")
    if os.path.isfile(Path(spec, weights.FILE)) and not _is_a_name(os.fspath(spec)):
        return _read_solved(Path(spec))  # its path may hold a colon
    if isinstance(spec, str) and len(sides := sides_in(spec.strip())) == 2:
        return load_bot(sides[0]) + load_bot(sides[1])
    match = re.fullmatch(r"(.*?\.py|[^:]*)((?::.*)?)", os.fspath(spec).strip(), re.DOTALL)
    assert match
    params: dict[str, str] = {}
    for assignment in match[2].split(":")[1:]:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals or key in params:
            raise InputError(f"in {shown(spec)}, give each parameter once, like {match[1]}:name=1.")
        params[key] = value
    path = _locate(match[1].strip())
    return (_read_solved(path) if path.is_dir() else _read(path)).with_params(**params)


def sides_in(spec: str, folder: Path = Path()) -> list[str]:
    """Parts 'A+B'. A plus in a number is none, nor is one in the path of a file here or in the folder."""

    def is_a_bot(text: str) -> bool:
        name = os.path.expanduser(re.sub(r"(:\w+=([^:+]|(?<=[=eE])\+(?=[\d.]))*)+$", "", text.strip()))
        return bool(name) and (_is_a_name(name) or os.path.exists(name) or os.path.exists(folder / name))

    cuts = [[spec[: plus.start()], spec[plus.end() :]] for plus in re.finditer(r"(?<!=)(?<![\d.][eE])\+", spec)]
    if not cuts or is_a_bot(spec):
        return [spec]
    cuts = [sides for sides in cuts if all(map(is_a_bot, sides))][:1] or cuts
    if len(cuts) > 1:
        count = len(cuts) + 1
        raise InputError(f"{shown(spec)} joins {count} bots; name one that steals and one that explodes, as in A+B.")
    return cuts[0]


def _is_a_name(text: str) -> bool:
    return text.replace("_", "-") in _named_files()


def _locate(name: str) -> Path:
    if not name:
        raise InputError("a bot's name is empty; write them like greedy,leader-hunter.")
    if not _is_a_name(name) and os.path.isdir(folder := os.path.expanduser(name)) and not os.path.isfile(name + ".py"):
        if not os.path.isfile(Path(folder, weights.FILE)):
            raise InputError(
                f"the folder {shown(name)} has no {weights.FILE}; name that of a finished `dosrollos solve`."
            )
        return Path(folder)
    if name.endswith(".py") or "/" in name or os.sep in name:
        beside = [reader.parent / name for reader in _being_read.get()[-1:]]
        for path in (*beside, Path(name).expanduser(), Path("strategies", name), Path(name + ".py")):
            if os.path.isfile(path):
                return path
        raise InputError(f"there is no bot file {shown(name)}; check the path.")
    if found := _named_files().get(name.replace("_", "-")):
        # A file of a shipped bot's name that loads that name means the shipped one.
        is_being_read = found.resolve() in _being_read.get()
        return _files_in(shipped_folder()).get(_name_of(found.stem), found) if is_being_read else found
    hint = f"for the file here, write {name}.py." if os.path.isfile(name + ".py") else suggest(name, available_bots())
    raise InputError(f"unknown bot {shown(name)}; {hint}")


def _name_of(stem: str) -> str:
    """A file's name need not be valid text, but a bot's goes into files."""
    return os.fsencode(stem).decode(errors="replace").replace("_", "-")


def _source(path: Path) -> str:
    source = path.read_text("utf-8") if is_shipped(path) else decode(path.read_bytes())
    if source is None:
        raise ValueError("it is not a text file; save it as UTF-8")
    return source


def _read_solved(folder: Path) -> Bot:
    params, trained_for = weights.read_weights(folder / weights.FILE)
    return solved_bot(_name_of(folder.resolve().name), params, Origin(str(folder.resolve()), trained_for))


def player_by(learnt: Any) -> Bot:
    """Returns the shipped bot that plays by such weights. A solved bot is that one with other weights."""
    return stored_bot("master" if weights.version_of(learnt) == 1 else "champion")


def solved_bot(name: str, params: Params, origin: Origin) -> Bot:
    functions = player_by(params["weights"]).parts.functions
    return with_parts(Bot(name, params=params, **functions._asdict()), origin=origin)


def run_file(path: Path, what: str) -> dict[str, Any]:
    """Runs a user's Python file, and returns all that it defines. `what` names it in messages."""
    module = ModuleType("dosrollos_bot")
    module.__file__ = str(path)
    try:
        with _fresh_neighbours(path, module):
            # Compiled from the text each time: Python's own cache can miss a quick edit.
            source = _source(path)
            linecache.cache[str(path)] = len(source), None, source.splitlines(keepends=True), str(path)
            exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except DosRollosError as error:
        raise BotError(f"{what} cannot be loaded: {error}") from None
    except (Exception, SystemExit) as error:
        where, cause = describe_exception(error)
        raise BotError(f"{what} cannot be loaded: {cause}\n  {where or path}") from None
    return vars(module)


def _read(path: Path) -> Bot:
    name, path = _name_of(path.stem), path.resolve()
    if path in _being_read.get():
        raise BotError(f"bot {name} loads itself; have it load another bot.")
    found = run_file(path, f"bot {name}")
    is_model = "rate" in found and not found.keys() & {"steal", "explode"}
    if not is_model and not found.keys() & {"steal", "explode"}:
        raise BotError(f"bot {name} ({path}) needs a function steal({ARGUMENTS['steal']}).")
    functions = {role: found[role] for role in ARGUMENTS if role in found and (role == "rate") == is_model}
    if is_shipped(path):
        functions = {role: known_as(f"{name} {found['VERSION']}", function) for role, function in functions.items()}
    bot = Bot(name, params=None if is_model else found.get("PARAMS"), **functions)
    return with_parts(bot, origin=Origin(name if is_shipped(path) else str(path)))


@contextmanager
def _fresh_neighbours(path: Path, module: ModuleType) -> Iterator[None]:
    """Lets a bot import the files beside it, and reads them anew, so that an edit to one counts."""
    folder = path.parent

    def take_neighbours() -> dict[str, ModuleType]:
        def is_neighbour(name: str) -> bool:
            top, file = name.partition(".")[0], getattr(sys.modules[name], "__dict__", {}).get("__file__")
            ours = top in ("__main__", "dosrollos_sim")
            return (
                not ours
                and isinstance(file, str)
                and file.startswith((f"{folder / top}.py", f"{folder / top}{os.sep}"))
            )

        tops = {entry.removesuffix(".py") for entry in os.listdir(folder)}
        names = [name for name in list(sys.modules) if name.partition(".")[0] in tops and is_neighbour(name)]
        return {name: sys.modules.pop(name) for name in names}

    with _import_lock:
        hidden, no_bytecode = take_neighbours(), sys.dont_write_bytecode
        sys.path.append(str(folder))  # last, so that strategies/random.py does not hide Python's own
        outer, sys.modules[module.__name__] = sys.modules.get(module.__name__), module
        outer_readers = _being_read.set((*_being_read.get(), path))
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()
        try:
            yield
        finally:
            sys.dont_write_bytecode = no_bytecode
            sys.path.remove(str(folder))
            _being_read.reset(outer_readers)
            sys.modules.pop(module.__name__)
            for neighbour in take_neighbours().values():
                linecache.checkcache(neighbour.__file__)
            sys.modules.update(hidden | ({module.__name__: outer} if outer else {}))


def stored_bot(origin: str) -> Bot:
    """Returns the bot that a stored run names: a shipped one whatever lies in ./strategies, else a file."""
    return load_bot(_files_in(shipped_folder()).get(origin, origin))


def bot_list(bots: BotsLike) -> list[Bot]:
    specs = [bots] if isinstance(bots, Bot | os.PathLike) else values.listed(bots)
    if not specs:
        raise InputError("no bots were named; try greedy,leader-hunter.")
    read: dict[object, Bot] = {}  # a file that is named twice is read once
    for spec in specs:
        if isinstance(spec, str | os.PathLike) and spec not in read:
            read[spec] = load_bot(spec)
    return [read[spec] if isinstance(spec, str | os.PathLike) else load_bot(spec) for spec in specs]
