"""The folders that a file puts on `sys.path`, worked out from its syntax tree."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Iterator
from itertools import islice, product

from dynlint.project.root import lies_in
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax.nodes import start_of
from dynlint.source.syntax.parse import parse

_MOST_VALUES = 32
_MOST_STEPS = 2000
_SAME = frozenset(
    {"Path", "PurePath", "PosixPath", "as_posix", "expanduser", "fspath", "normpath", "str"}
)
_JOINING = _SAME | {"join", "joinpath"}
_ABSOLUTE = frozenset({"absolute", "abspath", "realpath", "resolve"})
_CONSTANTS = {"curdir": os.curdir, "pardir": os.pardir, "sep": os.sep}
_MAY_EDIT = re.compile(r"(?m)^(?:sys|site):|\b(?:sys|site) as ")


def may_edit_path(code: bytes, imports: str) -> bool:
    """`imports` is the file's `scan_imports`."""
    if b"addsitedir" in code or _MAY_EDIT.search(imports):
        return True
    return (
        b"sys" in code
        and re.search(rb"sys(?:[\s\\)]|#.*\n)*\.(?:[\s\\]|#.*\n)*path", code) is not None
    )


def path_edits(path: str, code: bytes, root: str) -> tuple[list[str], list[str]]:
    """The folders that go first, and those that go last.

    The file is taken to be run from its own folder, or else from `root`.
    """
    try:
        facts = _Facts(parse(code.decode(errors="replace")))
    except Unreadable:
        return [], []
    first: list[str] = []
    last: list[str] = []
    for node, goes_first in facts.additions():
        own = os.path.dirname(path)
        found = _Evaluator(facts, path, own).folders(node)
        found += [
            each for each in _Evaluator(facts, path, root).folders(node) if lies_in(each, root)
        ]
        first, last = ([*found, *first], last) if goes_first else (first, [*last, *found])
    return list(dict.fromkeys(first)), list(dict.fromkeys(last))


class _Facts:
    """What each name of a file may be given, in whichever scope."""

    def __init__(self, tree: ast.Module) -> None:
        self._nodes = sorted(ast.walk(tree), key=lambda node: start_of(node)[0])
        self._imported: dict[str, str] = {}
        self.given: dict[str, list[tuple[int, ast.expr]]] = {}
        """Each value, with the line from which it holds."""
        functions = {n.name: n.args.args for n in self._nodes if isinstance(n, ast.FunctionDef)}
        for node in self._nodes:
            match node:
                case ast.Import(aliases):
                    self._imported.update({a.asname: a.name for a in aliases if a.asname})
                case ast.ImportFrom(module, aliases):
                    self._imported.update(
                        {a.asname or a.name: f"{module}.{a.name}" for a in aliases}
                    )
                case (
                    ast.Assign([ast.Name(name), *_], value)
                    | ast.AnnAssign(ast.Name(name), _, ast.expr() as value)
                    | ast.NamedExpr(ast.Name(name), value)
                    | ast.For(ast.Name(name), value)
                ):
                    self.given.setdefault(name, []).append((node.lineno, value))
                case ast.Call(ast.Name(name), arguments) if name in functions:
                    for parameter, value in zip(functions[name], arguments, strict=False):
                        self.given.setdefault(parameter.arg, []).append((0, value))

    def name_of(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self.name_of(node.value)}.{node.attr}"
        return self._imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def is_path(self, node: ast.expr) -> bool:
        return self.name_of(node) in ("sys.path", "os.sys.path")

    def additions(self) -> Iterator[tuple[ast.expr, bool]]:
        """Each folder or list of folders, and whether it goes first."""
        for node in self._nodes:
            match node:
                case ast.Call(ast.Attribute(owner, "insert"), [_, value]) if self.is_path(owner):
                    yield value, True
                case ast.Call(ast.Attribute(owner, "append" | "extend"), [value]) | ast.AugAssign(
                    owner, ast.Add(), value
                ) if self.is_path(owner):
                    yield value, False
                case ast.Call(callee, [value]) if self.name_of(callee) == "site.addsitedir":
                    yield value, False
                case ast.Assign([ast.Subscript(owner) | owner], value) if self.is_path(owner):
                    if isinstance(value, ast.BinOp):
                        yield from ((value.left, True), (value.right, False))
                    else:
                        yield value, True


class _Evaluator:
    """Gives every text that an expression may stand for, or that a list may hold."""

    def __init__(self, facts: _Facts, path: str, cwd: str) -> None:
        self._facts = facts
        self._path = path
        self._cwd = cwd
        self._steps = 0

    def folders(self, node: ast.expr) -> list[str]:
        return [self._absolute(each) for each in self._values(node) if "\0" not in each]

    def _values(self, node: ast.expr) -> list[str]:
        self._steps += 1
        return self._evaluate(node)[:_MOST_VALUES] if self._steps < _MOST_STEPS else []

    def _evaluate(self, node: ast.expr) -> list[str]:
        match node:
            case ast.Constant(str(text)):
                return [text]
            case ast.Name("__file__"):
                return [self._path]
            case ast.Name(name):
                return self._named(name, node.lineno)
            case ast.List(items) | ast.Tuple(items):
                return [each for item in items for each in self._values(item)]
            case ast.FormattedValue(inner) | ast.Starred(inner) | ast.NamedExpr(_, inner):
                return self._values(inner)
            case ast.JoinedStr(parts):
                return self._combined(_concatenated, parts)
            case ast.BinOp(left, ast.Add(), right):
                return self._combined(_concatenated, [left, right])
            case ast.BinOp(left, ast.Div(), right):
                return self._combined(os.path.join, [left, right])
            case ast.Attribute(_, name) if name in _CONSTANTS:
                return [_CONSTANTS[name]]
            case ast.Attribute(inner, "parent"):
                return self._above(inner, 1)
            case ast.Subscript(ast.Attribute(inner, "parents"), ast.Constant(int(level))):
                return self._above(inner, min(level + 1, _MOST_VALUES))
            case ast.Subscript(owner, ast.Constant(0)) if self._facts.is_path(owner):
                return [os.path.dirname(self._path)]
            case ast.Subscript(ast.Call(ast.Attribute(_, "split"), [inner]), ast.Constant(0)):
                return self._above(inner, 1)
            case ast.Call(callee, arguments):
                return self._called(callee, arguments)
        return []

    def _named(self, name: str, row: int) -> list[str]:
        """The latest value above the line, and the arguments if it is a parameter."""
        given = self._facts.given.get(name, [])
        earlier = [value for line, value in given if 0 < line < row]
        passed = [value for line, value in given if not line]
        later = [value for line, value in given if line > row]  # A function may run after them.
        values = [*earlier[-1:], *passed] or later
        return [each for value in values for each in self._values(value)]

    def _called(self, callee: ast.expr, arguments: list[ast.expr]) -> list[str]:
        owner, _, name = self._facts.name_of(callee).rpartition(".")
        is_function = owner.partition(".")[0] in ("os", "pathlib") or name == "cwd"
        if isinstance(callee, ast.Attribute) and not is_function:
            if name == "join":  # Of a string.
                return []
            arguments = [callee.value, *arguments]
        if name in ("cwd", "getcwd") or (name in _SAME and not arguments):
            return [self._cwd]
        if not arguments:
            return []
        if name in _JOINING:
            return self._combined(os.path.join, arguments)
        if name in _ABSOLUTE:
            return self.folders(arguments[0])
        if name == "with_name":
            return self._combined(lambda a, *b: os.path.join(os.path.dirname(a), *b), arguments)
        return self._above(arguments[0], 1) if name == "dirname" else []

    def _above(self, node: ast.expr, levels: int) -> list[str]:
        found = self._values(node)
        for _ in range(levels):
            found = [os.path.dirname(each) for each in found]
        return found

    def _combined(self, combine: Callable[..., str], nodes: list[ast.expr]) -> list[str]:
        choices = islice(product(*map(self._values, nodes)), _MOST_VALUES)
        return [text for each in choices if len(text := combine(*each)) < 4096]

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._cwd, path))


def _concatenated(*parts: str) -> str:
    return "".join(parts)
