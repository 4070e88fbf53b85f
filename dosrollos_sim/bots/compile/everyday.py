"""Rewrites everyday Python that numba lacks into Python that it has.

A comprehension, or a generator expression inside `sum`, becomes a loop in a helper. All new code carries the
line of what it replaces, so errors still point at the user's. Only names that are known to be Python's built-ins, or
constants of the bot's, are rewritten. Whatever numba still lacks plays as Python.
"""

import ast
import builtins
import copy
import symtable
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from dosrollos_sim.jit.link import Linker, nested_code
from dosrollos_sim.jit.sources import definition_of

HELPER = "_loop_for_"  # begins the name of each helper, which then ends in that of the built-in

# By built-in: what comes before the loop, in it and after it. ITEM, KEY and OTHER stand for the user's expressions.
_EXTREME = (
    "_found = False",
    "_item = ITEM\n_key = KEY\nif not _found:\n _found, _best, _best_key = True, _item, _key\n"
    "elif _key {} _best_key:\n _best, _best_key = _item, _key",
    "if _found:\n return _best\nreturn OTHER",
)
_LOOPS = {
    "any": ("", "if ITEM:\n return True", "return False"),
    "all": ("", "if not ITEM:\n return False", "return True"),
    "sum": ("_total = OTHER", "_total = _total + ITEM", "return _total"),
    "next": ("", "return ITEM", "return OTHER"),
    "min": tuple(part.format("<") for part in _EXTREME),
    "max": tuple(part.format(">") for part in _EXTREME),
    "sorted": (
        "_items, _keys = [], []",
        "_item = ITEM\n_items.append(_item)\n_keys.append(KEY)",
        "_sorted = []\nfor _n in ORDER(_keys, OTHER):\n _sorted.append(_items[_n])\nreturn _sorted",
    ),
    "list": ("_items = []", "_items.append(ITEM)", "return _items"),
}
_OTHER = {"sum": "start", "next": "default", "min": "default", "max": "default", "sorted": "reverse"}  # the keyword
_WITHOUT_OTHER = {"sum": "0", "sorted": "False"}

_LOOK_UP = """
def _look_up(keys, values, key):
    for n in range(len(keys)):
        if keys[n] == key:
            return values[n]
    return OTHER
"""


def _order_by(keys: list[Any], reverse: bool) -> list[int]:
    """Returns the places of the keys in sorted order, by insertion. As in Python, equal ones keep their order."""
    order = list(range(len(keys)))
    for new in range(len(keys)):
        at = new
        while at and (keys[order[at - 1]] < keys[new] if reverse else keys[new] < keys[order[at - 1]]):
            order[at], at = order[at - 1], at - 1
        order[at] = new
    return order


class ListConstant:
    """Marks a tuple that stands for a list, to which Python would not find it equal."""


@cache
def _list_class(length: int) -> Any:
    return type("List", (namedtuple("List", [f"item_{n}" for n in range(length)]), ListConstant), {})


def constant(value: Any) -> Any:
    """Returns a list from outside a function as compiled code can have it, and anything else as it is."""
    if type(value) is not list:
        return value
    if any(isinstance(item, float) for item in _leaves(value)):
        value = _as_floats(value)  # only a tuple of one type can be indexed by a variable
    return _list_class(len(value))(*value)


def _leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in _leaves(item)] if _is_sequence(value) else [value]


def _is_sequence(value: Any) -> bool:
    return type(value) in (list, tuple) or isinstance(value, ListConstant)


def _as_floats(value: Any) -> Any:
    if _is_sequence(value):
        return getattr(value, "_make", type(value))(map(_as_floats, value))
    return float(value) if type(value) is int and abs(value) <= 2**53 else value


def rewritten(function: FunctionType, compile_helper: Callable[[FunctionType], Any]) -> FunctionType:
    """Rewrites a linker's copy of a function, and may add helpers to its globals."""
    tree = _tree_of(function.__code__)
    if tree is not None:
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        space = function.__globals__ | {name: cell.cell_contents for name, cell in cells}
        before, rewriter = ast.dump(tree), _Rewriter(space, function.__code__, compile_helper)
        tree = rewriter.visit(tree)
        if ast.dump(tree) != before:
            new = rewriter.define(tree)
            new.__defaults__, new.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
            function = new
    return function


def _tree_of(code: CodeType) -> ast.FunctionDef | None:
    """Returns the function's syntax tree, or None if it must be left as it is."""
    definition = definition_of(code)
    if definition is None or any(isinstance(node, ast.Nonlocal) for node in ast.walk(definition)):
        return None
    return _bare(definition)


def _bare(node: ast.FunctionDef | ast.Lambda) -> ast.FunctionDef:
    """Returns the function as a def, without decorators, defaults and annotations, which Python has evaluated."""
    tree = _parse(f"def {getattr(node, 'name', '_lambda')}(): pass", node)[0]
    tree.args = copy.deepcopy(node.args)
    tree.args.defaults, tree.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for argument in ast.walk(tree.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    tree.body = copy.deepcopy(node.body) if isinstance(node.body, list) else _parse("return X", node, X=node.body)
    return tree


def _parse(text: str, place: Any, **parts: ast.AST) -> list[Any]:
    """Statements on the line of `place`, with copies of `parts` where the text has their names."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return copy.deepcopy(parts[node.id]) if node.id in parts else node

    module = ast.parse(text)
    for node in ast.walk(module):
        ast.copy_location(node, place)
    return Filler().visit(module).body


def _expression(text: str, place: Any, **parts: ast.AST) -> ast.expr:
    return _parse(text, place, **parts)[0].value


def _assigns(node: ast.AST) -> bool:
    """In a helper, := would no longer assign the function's own variable."""
    return any(isinstance(part, ast.NamedExpr) for part in ast.walk(node))


class _Rewriter(ast.NodeTransformer):
    def __init__(self, space: dict[str, Any], code: CodeType, compile_helper: Callable[[FunctionType], Any]) -> None:
        self._space, self._file, self._compile_helper = space, code.co_filename, compile_helper
        self._locals = {name for part in nested_code(code) for name in (*part.co_varnames, *part.co_cellvars)}
        space.setdefault("__name__", __name__)

    def define(self, tree: ast.FunctionDef) -> FunctionType:
        made: dict[str, Any] = {}
        exec(compile(ast.fix_missing_locations(ast.Module([tree], [])), self._file, "exec"), self._space, made)
        return made[tree.name]

    def _named(self, value: Any, place: ast.AST) -> ast.expr:
        self._space[name := f"_made_{len(self._space)}"] = value
        return _expression(name, place)

    def _call_helper(self, tree: ast.FunctionDef, place: ast.AST, arguments: list[ast.expr]) -> ast.expr:
        """Defines a helper and calls it, also passing it those of the function's variables that it reads."""
        scopes = symtable.symtable(ast.unparse(ast.fix_missing_locations(tree)), "", "exec").get_children()
        outer: set[str] = set()
        for scope in scopes:
            scopes += scope.get_children()
            outer |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        passed = sorted(outer & self._locals)
        tree.args.args += [ast.arg(name) for name in passed]
        helper = self._named(self._compile_helper(self.define(tree)), place)
        return ast.copy_location(ast.Call(helper, arguments + [_expression(name, place) for name in passed], []), place)

    def _is_builtin(self, node: ast.AST) -> str | None:
        name = getattr(node, "id", None)
        return name if name in vars(builtins) and name not in self._locals and name not in self._space else None

    def _outside(self, node: ast.AST) -> object:
        """Returns the value of a name from outside the function."""
        return self._space.get(node.id) if isinstance(node, ast.Name) and node.id not in self._locals else None

    def _dict_in(self, node: ast.AST) -> dict[Any, Any] | None:
        value = self._outside(node)
        return value if type(value) is dict else None

    def _look_up(self, found: dict[Any, Any], key: ast.expr, default: ast.expr | None, place: ast.AST) -> ast.expr:
        if isinstance(key, ast.Constant) and key.value in found:
            return self._named(constant(found[key.value]), place)
        text = _LOOK_UP if default else _LOOK_UP.replace("return OTHER", "raise KeyError")
        tree = _parse(text.replace("key):", "key, OTHER):") if default else text, place)[0]
        keys, values = (self._named(constant(list(part)), place) for part in (found, found.values()))
        return self._call_helper(tree, place, [keys, values, key, *filter(None, [default])])

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        found = self._dict_in(node.value) if isinstance(node.ctx, ast.Load) else None
        return node if found is None else self._look_up(found, node.slice, None, node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ops[-1], ast.In | ast.NotIn):
            among = node.comparators[-1]
            if isinstance(among, ast.Set):
                node.comparators[-1] = ast.copy_location(ast.Tuple(among.elts, ast.Load()), among)
            elif isinstance(members := self._outside(among), dict | set | frozenset):
                node.comparators[-1] = self._named(tuple(members), among)
        return node

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        """From Python 3.12 on, a comprehension is part of its function's bytecode, in a form that is hard to check."""
        self.generic_visit(node)
        if _assigns(node):
            return node
        generator = ast.copy_location(ast.GeneratorExp(node.elt, node.generators), node)
        return self._loop("list", ast.copy_location(ast.Call(ast.Name("list"), [generator], []), node), None, None)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name, keywords = self._is_builtin(node.func), {word.arg: word.value for word in node.keywords}
        if isinstance(node.func, ast.Attribute) and (found := self._dict_in(node.func.value)) is not None:
            if node.func.attr == "get" and len(node.args) == 2:
                return self._look_up(found, node.args[0], node.args[1], node)
            return node
        if name not in _LOOPS or not node.args or _assigns(node):
            return node
        if name in ("min", "max") and len(node.args) > 1:
            if not keywords:
                return node
            node.args = [ast.copy_location(ast.Tuple(node.args, ast.Load()), node)]
        if isinstance(node.args[0], ast.GeneratorExp) or (name != "next" and (keywords or name in ("any", "all"))):
            return self._loop(name, node, keywords.get("key"), [*node.args[1:], keywords.get(_OTHER.get(name))][0])
        return node

    def _loop(self, name: str, call: ast.Call, key: ast.expr | None, other: ast.expr | None) -> ast.expr:
        source = call.args[0]
        if not isinstance(source, ast.GeneratorExp):
            source = _expression("(_each for _each in X)", call, X=source)
        assert isinstance(source, ast.GeneratorExp)
        before, inside, after = _LOOPS[name]
        if other is None and name in _WITHOUT_OTHER:
            other = _expression(_WITHOUT_OTHER[name], call)
        elif other is None:
            after = after.replace("return OTHER", "raise ValueError('there is nothing to choose from')")
        # What Python evaluates before the loop is passed in, so that the loop's variables cannot hide its names.
        passed = {"_source": source.generators[0].iter} | ({"OTHER": other} if other else {})
        source.generators[0].iter = _expression("_source", call)
        rated = _expression("_item", call)
        if isinstance(key, ast.Lambda):
            tree = _bare(key)
            rated = self._call_helper(tree, key, [rated])
        elif key is not None:
            rated = _expression("X(_item)", call, X=key)
        body = _parse(inside, source.elt, ITEM=source.elt, KEY=rated)
        for clause in reversed(source.generators):
            for condition in reversed(clause.ifs):
                body = [ast.copy_location(ast.If(condition, body, []), condition)]
            body = [ast.copy_location(ast.For(clause.target, clause.iter, body, [], lineno=call.lineno), call)]
        tree = _parse(f"def {HELPER}{name}({', '.join(passed)}): pass", call)[0]
        helpers = {"ORDER": self._named(self._compile_helper(Linker()(_order_by)), call)} if name == "sorted" else {}
        tree.body = [*_parse(before, call), *body, *_parse(after, call, **helpers)]
        return self._call_helper(tree, call, list(passed.values()))
