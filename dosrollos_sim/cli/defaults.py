"""Shows each flag's default in the help, as the library's function declares it.

The function's source is read and not imported, so that `--help` does not wait for numpy and pandas.
"""

import ast
import re
from pathlib import Path
from typing import Any

import click

_PACKAGE = Path(__file__).parent.parent


def _found(file: Path, name: str) -> tuple[Path, Any]:
    """Returns the definition of a function or a constant, and its file, following any import."""
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.ImportFrom) and name in (alias.name for alias in node.names):
            module = str(node.module).removeprefix("dosrollos_sim.")
            return _found(_PACKAGE / f"{module.replace('.', '/')}.py", name)
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return file, node
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return file, node.value
    raise LookupError(name)


def _spelt(file: Path, node: ast.expr) -> str:
    value = ast.literal_eval(_found(file, node.id)[1] if isinstance(node, ast.Name) else node)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    return ",".join(map(str, value)) if isinstance(value, tuple) else value or ""


class Calling(click.Command):
    """This command calls the library's function of its own name, or else `function`.

    A flag's help may also name a constant of that function's module, in braces.
    """

    def __init__(self, *arguments: Any, function: str = "", **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._function = function or str(self.name)

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        file, function = _found(_PACKAGE / "__init__.pyi", self._function)
        given = function.args
        pairs = [
            *zip(given.args[::-1], given.defaults[::-1], strict=False),
            *zip(given.kwonlyargs, given.kw_defaults, strict=True),
        ]
        defaults = {argument.arg: default for argument, default in pairs if default}
        rows = []
        for flag in self.get_params(context):
            if row := flag.get_help_record(context):
                text = re.sub(r"\{(\w+)\}", lambda match: _spelt(file, ast.Name(match[1])), row[1])
                default = _spelt(file, defaults[flag.name]) if flag.name in defaults else ""
                rows.append((row[0], f"{text}  [default: {default}]".strip() if default else text))
        with formatter.section("Options"):
            formatter.write_dl(rows)
