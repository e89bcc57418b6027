"""Where functions set an attribute or a global, found by reading only the likely lines."""

from __future__ import annotations

import ast
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from dynlint.semantic.syntax import DEFINITIONS, assigned_targets, is_name, scope_statements
from dynlint.source.file import SourceFile
from dynlint.source.syntax.outline import Scope, statements_at

_CONTINUED = r"(?:(?<=[,(\[\\])|(?<![,(\[\\])(?=\s*[,)\]#]))\n"
# The rest of a list of targets, which may go on over lines, up to its `=` or `in`.
_ENDS_A_TARGET = re.compile(
    rf"(?![\w.(\[])(?:[^=#\n]|#.*\n|{_CONTINUED}){{0,4000}}?(?:=(?!=)|\bin\b)"
)
_WORD_ENDS = frozenset(string.ascii_letters + string.digits + "_")

Builders = dict[ast.AST, list[tuple[ast.FunctionDef, ast.Call]]]
"""Each `self.name = call(...)` and its method, by class."""


class Stores(NamedTuple):
    """Whether a module assigns to an attribute anywhere but on `self` in an `__init__`."""

    exist: bool


def attribute_stores(source: SourceFile, name: str) -> Stores:
    return Stores(any(_stores(source, name, on_self=False)))


def attribute_builders(source: SourceFile, name: str) -> Builders:
    built: Builders = {}
    for statement, target, scope, outer in _stores(source, name, on_self=True):
        match statement, scope:
            case ast.Assign([only], ast.Call() as call), ast.FunctionDef() as method:
                if only is target:
                    built.setdefault(outer, []).append((method, call))
    return built


def _stores(
    source: SourceFile, name: str, on_self: bool
) -> Iterator[tuple[ast.stmt, ast.expr, Scope, Scope]]:
    def is_likely(end: int) -> bool:
        dot, text = end - len(name) - 1, source.text
        before = text[max(dot - 4, 0) : dot]
        is_others = before[-1:] in _WORD_ENDS and before != "self" and before.isascii()
        return not (on_self and is_others) and _ENDS_A_TARGET.match(text, end) is not None

    rows = [row for row, end in source.find(f".{name}") if is_likely(end)]
    for statement, scope, outer in _statements_near(source.tree, rows):
        for target in assigned_targets(statement):
            if isinstance(target, ast.Attribute) and target.attr == name:
                is_own = is_name(target.value, "self")
                is_in_init = not isinstance(scope, ast.Module) and scope.name == "__init__"
                if not is_in_init if is_own else not on_self:
                    yield statement, target, scope, outer


def declared_global(source: SourceFile) -> set[str]:
    near = _statements_near(source.tree, [row for row, _ in source.find("global")])
    return {name for each, _, _ in near if isinstance(each, ast.Global) for name in each.names}


def _statements_near(
    scope: Scope, rows: list[int], outer: Scope | None = None
) -> Iterator[tuple[ast.stmt, Scope, Scope]]:
    """At least the statements on `rows`, each with its scope and the scope around that."""
    holders: dict[ast.stmt, list[int]] = {}
    for row in rows:
        for statement in statements_at(scope, row):
            holders.setdefault(statement, []).append(row)
    for holder, held in holders.items():
        for statement, _ in scope_statements([holder]):
            if isinstance(statement, DEFINITIONS):
                yield from _statements_near(statement, held, scope)
            else:
                yield statement, scope, outer or scope
