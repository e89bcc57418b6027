"""Where a module's code names one of a few words.

The text only chooses which statements to look at, and it can't leave one out: whatever names a
word spells it, or spells an alias that an import gave it.
"""

from __future__ import annotations

import ast
from collections.abc import Collection

from dynlint.semantic.module import Module
from dynlint.semantic.spelling import true_name
from dynlint.semantic.syntax import first_line
from dynlint.source.syntax.nodes import children, walk
from dynlint.source.syntax.outline import Outlined


def rows_naming(module: Module, words: Collection[str]) -> list[int]:
    """At least the rows on which one of `words` is named."""
    source = module.source
    rows = {row for word in words for row, _ in source.find(word)}
    if rows:
        aliases = [alias for alias, word in _aliases(module, sorted(rows)) if word in words]
        rows.update(row for alias in aliases for row, _ in source.find(alias))
    return sorted(rows)


def _aliases(module: Module, rows: list[int]) -> list[tuple[str, str]]:
    return [
        (node.asname, node.name.rpartition(".")[2])
        for _, node in nodes_on(module, rows)
        if type(node) is ast.alias and node.asname
    ]


def nodes_on(module: Module, rows: list[int]) -> list[tuple[ast.stmt, ast.AST]]:
    """At least the nodes on `rows`, each with the top-level statement that holds it."""
    tree = module.source.tree
    return [(top, node) for top in _near(tree, rows) for node in _within(top, rows)]


def _near(scope: ast.Module | ast.ClassDef, rows: list[int]) -> list[ast.stmt]:
    if not isinstance(scope, Outlined):
        return scope.body
    return list(dict.fromkeys(each for row in rows for each in scope.outline.at(row)))


def _within(statement: ast.AST, rows: list[int]) -> list[ast.AST]:
    if isinstance(statement, Outlined):
        assert isinstance(statement, ast.ClassDef)
        inner = [*statement.decorator_list, *_near(statement, rows)]
    elif isinstance(statement, (ast.stmt, ast.expr)):
        first, last = first_line(statement), statement.end_lineno or 0
        rows = [row for row in rows if first <= row <= last]
        if not rows or isinstance(statement, ast.expr):
            return walk(statement) if rows else []
        inner = children(statement)
    else:
        inner = children(statement)
    return [statement, *(node for child in inner for node in _within(child, rows))]


def calls_naming(module: Module, words: Collection[str]) -> list[tuple[ast.stmt, ast.Call]]:
    """The calls of something whose own name is one of `words`."""
    return [
        (top, node)
        for top, node in nodes_on(module, rows_naming(module, words))
        if type(node) is ast.Call and true_name(module, node.func) in words
    ]
