"""A parsed file and the names that it binds, found without evaluating anything."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from dynlint.source.file import SourceFile

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCK_FIELDS = ("body", "handlers", "orelse", "finalbody", "cases")
_SIMPLE = frozenset({ast.Assign, ast.Expr, ast.Return, ast.AugAssign, ast.AnnAssign, ast.Raise})


class Binding(NamedTuple):
    statement: ast.stmt
    conditional: bool


def last_word(node: ast.expr) -> str:
    """The `c` of `a.b.c` or of `c`; empty for any other expression."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def bound_name(alias: ast.alias) -> str:
    """The name that one item of an import statement binds."""
    return alias.asname or alias.name.partition(".")[0]


def first_line(node: ast.stmt | ast.expr) -> int:
    """Where a node starts, its decorators included."""
    return min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])


def inner_statements(statement: ast.AST) -> list[ast.stmt]:
    """The statements directly inside a compound statement, in source order."""
    found: list[ast.stmt] = []
    for field in _BLOCK_FIELDS:
        for child in getattr(statement, field, ()):
            found += [child] if isinstance(child, ast.stmt) else child.body
    return found


def scope_statements(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, bool]]:
    """Every statement of one scope, and whether it is nested in another."""
    pending = [(statement, False) for statement in reversed(body)]
    while pending:
        statement, nested = pending.pop()
        yield statement, nested
        if type(statement) not in _SIMPLE and not isinstance(statement, DEFINITIONS):
            pending += [(child, True) for child in reversed(inner_statements(statement))]


def _flatten(targets: Iterable[ast.expr]) -> Iterator[ast.expr]:
    for target in targets:
        if isinstance(target, ast.Tuple | ast.List):
            yield from _flatten(target.elts)
        else:
            yield target


def assigned_targets(statement: ast.stmt) -> Iterable[ast.expr]:
    if isinstance(statement, ast.Assign):
        return _flatten(statement.targets)
    if isinstance(statement, ast.AnnAssign | ast.AugAssign | ast.For):
        return _flatten([statement.target])
    return ()


def bindings_of(body: list[ast.stmt]) -> dict[str, list[Binding]]:
    """The statements that bind each name of a module or class. Star imports are under "*"."""
    found: dict[str, list[Binding]] = {}
    for statement, nested in scope_statements(body):
        if isinstance(statement, DEFINITIONS):
            names = [statement.name]
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            names = [bound_name(alias) for alias in statement.names]
        else:
            names = [t.id for t in assigned_targets(statement) if isinstance(t, ast.Name)]
        for name in names:
            found.setdefault(name, []).append(Binding(statement, nested))
    return found


class Module:
    """Holds syntax only, so that one parse can serve many analyses."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.path = source.path
        self.bindings = bindings_of(source.tree.body)
        self._class_bindings: dict[ast.ClassDef, dict[str, list[Binding]]] = {}
        self.facts: dict[tuple[str, ast.AST], object] = {}
        """Answers about its nodes that were costly to work out."""

    def class_bindings(self, node: ast.ClassDef) -> dict[str, list[Binding]]:
        if node not in self._class_bindings:
            self._class_bindings[node] = bindings_of(node.body)
        return self._class_bindings[node]

    def exports(self, name: str) -> bool:
        """Whether a star import may bring `name`: so unless one literal `__all__` leaves it out."""
        match self.bindings.get("__all__"):
            case [Binding(ast.Assign(value=ast.List(elts=listed) | ast.Tuple(elts=listed)), False)]:
                names = [each.value if isinstance(each, ast.Constant) else name for each in listed]
                return name in names or "__all__." in self.source.text
        return True

    def text_of(self, node: ast.stmt | ast.expr) -> str:
        """The whole lines of a node, its decorators included."""
        return "\n".join(self.source.lines[first_line(node) - 1 : node.end_lineno])

    def reassigns(self, name: str) -> bool:
        """Whether functions rebind this global, or set the attribute ".name" after construction."""
        hint = name if name.startswith(".") else "global "
        return self._mentions(hint) and name in self._stores.reassigned

    def builders_of(self, cls: ast.AST, name: str) -> list[tuple[ast.FunctionDef, ast.Call]]:
        """Each `self.name = call(...)` of a class, outside `__init__`."""
        return self._stores.built.get((cls, name), []) if self._mentions(f".{name}") else []

    def _mentions(self, text: str) -> bool:
        key = (text, self.source.tree)
        if key not in self.facts:
            self.facts[key] = text in self.source.text
        return self.facts[key] is True

    @cached_property
    def _stores(self) -> _Stores:
        stores = _Stores(set(), {})
        pending: list[tuple[list[ast.stmt], ast.AST, ast.AST]] = [
            (self.source.tree.body, self.source.tree, self.source.tree)
        ]
        while pending:
            body, scope, outer = pending.pop()
            for statement, _ in scope_statements(body):
                if isinstance(statement, DEFINITIONS):
                    pending.append((statement.body, statement, scope))
                elif isinstance(statement, ast.Global):
                    stores.reassigned.update(statement.names)
                for target in assigned_targets(statement):
                    if isinstance(target, ast.Attribute):
                        stores.note(statement, target, scope, outer)
        return stores


class _Stores(NamedTuple):
    reassigned: set[str]
    built: dict[tuple[ast.AST, str], list[tuple[ast.FunctionDef, ast.Call]]]

    def note(
        self, statement: ast.stmt, target: ast.Attribute, scope: ast.AST, cls: ast.AST
    ) -> None:
        on_self = getattr(target.value, "id", "") == "self"
        if on_self and getattr(scope, "name", "") == "__init__":
            return
        self.reassigned.add(f".{target.attr}")
        match statement, scope:
            case ast.Assign(targets=[only], value=ast.Call() as call), ast.FunctionDef() as method:
                if on_self and only is target:
                    self.built.setdefault((cls, target.attr), []).append((method, call))
