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
from dataclasses import replace
from importlib.util import decode_source, find_spec
from pathlib import Path
from types import ModuleType

from dosrollos_sim import options
from dosrollos_sim.bots.bot import ARGUMENTS, Bot, Player
from dosrollos_sim.bots.faults import describe_exception
from dosrollos_sim.errors import BotError, InputError, shown, suggest

BotLike = Bot | str | os.PathLike
BotsLike = BotLike | Iterable[BotLike]

_import_lock = threading.RLock()


def shipped_folder() -> Path:
    spec = find_spec("dosrollos_sim.strategies")
    assert spec and spec.origin
    return Path(spec.origin).parent.resolve()


def _files_in(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.glob("*.py") if not path.name.startswith(("_", ".")))
    return {path.stem.replace("_", "-"): path for path in paths}


def _named_files() -> dict[str, Path]:
    return _files_in(shipped_folder()) | _files_in(Path("strategies"))


def available_bots() -> dict[str, tuple[Path, str]]:
    """Each bot's name, file and one line about it. Nothing is run, so a broken bot hides no other."""
    found = {}
    for name, path in sorted(_named_files().items()):
        try:
            source = decode_source(path.read_bytes())
            summary = (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
        except (OSError, SyntaxError, ValueError):
            source, summary = "steal explode", "(this file cannot be read as Python)"
        if all(re.search(rf"\b{role}\b", source) for role in ("steal", "explode")):  # else it holds helpers
            found[name] = path, summary
    return found


def load_bot(spec: BotLike) -> Bot:
    """A bot by its name or path, with any parameters, as `--bots` takes it."""
    if isinstance(spec, Bot):
        return spec
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"a bot is a name, a path or Bot('name', steal=f, explode=g), not {shown(spec)}.")
    match = re.fullmatch(r"(.*?\.py|[^:]*)((?::.*)?)", os.fspath(spec).strip(), re.DOTALL)
    assert match
    values: dict[str, str] = {}
    for setting in match[2].split(":")[1:]:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in values:
            raise InputError(f"in {shown(spec)}, give each parameter once, like {match[1]}:name=1.")
        values[key] = value
    return _read(_locate(match[1].strip())).with_params(**values)


def _locate(name: str) -> Path:
    if not name:
        raise InputError("a bot's name is empty; write them like greedy,leader-hunter.")
    if name.endswith(".py") or "/" in name or os.sep in name:
        for path in (Path(name).expanduser(), Path("strategies", name), Path(name + ".py")):
            if os.path.isfile(path):
                return path
        raise InputError(f"there is no bot file {shown(name)}; check the path.")
    if found := _named_files().get(name.replace("_", "-")):
        return found
    hint = f"for the file here, write {name}.py." if os.path.isfile(name + ".py") else suggest(name, available_bots())
    raise InputError(f"unknown bot {shown(name)}; {hint}")


def _read(path: Path) -> Bot:
    name, path = path.stem.replace("_", "-"), path.resolve()
    module = ModuleType("dosrollos_bot")
    module.__file__ = str(path)
    try:
        with _fresh_neighbours(path.parent, module):
            # Compiled from the text each time: Python's own cache can miss a quick edit.
            source = decode_source(path.read_bytes())
            linecache.cache[str(path)] = len(source), None, source.splitlines(keepends=True), str(path)
            exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        where, what = describe_exception(error)
        raise BotError(f"bot {name} cannot be loaded: {what}\n  {where or path}") from None
    found = vars(module)
    for role in ("steal", "explode"):
        if role not in found:
            raise BotError(f"bot {name} ({path}) needs a function {role}({ARGUMENTS[role]}).")
    bot = Bot(
        name, steal=found["steal"], explode=found["explode"], params=found.get("PARAMS"), prepare=found.get("prepare")
    )
    bot._origin = name if path.parent == shipped_folder() else str(path)
    return bot


@contextmanager
def _fresh_neighbours(folder: Path, module: ModuleType) -> Iterator[None]:
    """Lets a bot import the files beside it, and reads them anew, so that an edit to one counts."""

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
        sys.modules[module.__name__] = module
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()
        try:
            yield
        finally:
            sys.dont_write_bytecode = no_bytecode
            sys.path.remove(str(folder))
            sys.modules.pop(module.__name__)
            for neighbour in take_neighbours().values():
                linecache.checkcache(neighbour.__file__)
            sys.modules.update(hidden)


def stored_bot(origin: str) -> Bot:
    """The bot that a stored run names: a shipped one whatever lies in ./strategies, else a file."""
    return load_bot(_files_in(shipped_folder()).get(origin, origin))


def bot_list(bots: BotsLike) -> list[Bot]:
    specs = [bots] if isinstance(bots, Bot | os.PathLike) else options.listed(bots)
    if not specs:
        raise InputError("no bots were named; try greedy,leader-hunter.")
    return [load_bot(spec) for spec in specs]


def gather(bots: BotsLike) -> list[Player]:
    """A player for each bot. Bots with the same code and parameters share one; the others get distinct labels."""
    pooled: dict[object, Player] = {}
    players = []
    for bot in bot_list(bots):
        player = Player.of(bot)
        if player.identity not in pooled:
            taken, label, n = {other.label for other in pooled.values()}, player.label, 1
            while label in taken:
                n += 1
                label = f"{player.label} #{n}"
            pooled[player.identity] = replace(player, label=label)
        players.append(pooled[player.identity])
    return players
