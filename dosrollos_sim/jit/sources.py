"""Finds the source of a function, and proves that it is the source."""

import __future__

import ast
import linecache
from functools import lru_cache
from types import CodeType

from dosrollos_sim.jit.link import nested_code
from dosrollos_sim.threads import without_warnings

Definition = ast.FunctionDef | ast.Lambda


def definition_of(code: CodeType) -> Definition | None:
    """Returns the function's syntax tree, or None if its source is gone or has changed. Callers must not alter it."""
    text = "".join(linecache.getlines(code.co_filename))
    for statement in _statements(text):
        candidates = [node for node in ast.walk(statement) if isinstance(node, Definition) and _holds(node, code)]
        if candidates and _compiles_to(code, text, statement):
            return candidates[-1]  # the innermost
    return None


@lru_cache(maxsize=16)
def _statements(text: str) -> list[ast.stmt]:
    try:
        with without_warnings():
            return ast.parse(text).body
    except (SyntaxError, ValueError):
        return []


def _holds(node: Definition, code: CodeType) -> bool:
    """Several lambdas may share a line, so a lambda is told by the columns of its instructions."""
    if isinstance(node, ast.FunctionDef):
        first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        return (first_line, node.name) == (code.co_firstlineno, code.co_name)
    if (node.lineno, "<lambda>") != (code.co_firstlineno, code.co_name):
        return False
    begin, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
    spans = [((line, left), (last, right)) for line, last, left, right in code.co_positions() if right]
    return bool(spans) and all(begin <= first and last <= end for first, last in spans)


def _compiles_to(code: CodeType, text: str, statement: ast.stmt) -> bool:
    """A file is compiled whole, and a notebook's cell one statement at a time. The two can give different code."""
    flags = code.co_flags & __future__.annotations.compiler_flag
    return code in _code_in(text, flags, None) or code in _code_in(text, flags, statement)


@lru_cache(maxsize=16)
def _code_in(text: str, flags: int, statement: ast.stmt | None) -> list[CodeType]:
    module = ast.Module([statement] if statement else _statements(text), [])
    try:
        with without_warnings():
            return list(nested_code(compile(module, "", "exec", flags, dont_inherit=True)))
    except SyntaxError:
        return []
