"""Where a module's code names one of a few words.

The text only chooses which statements to look at, and it can't leave one out: whatever names a
word spells it, or spells an alias that an import gave it.
"""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from typing import cast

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
    found: list[tuple[ast.stmt, ast.AST]] = []
    in_order = sorted(rows)
    for top in _near(module.source.tree, rows) if rows else ():
        nodes: list[ast.AST] = []
        _add_within(nodes, top, in_order)
        found += [(top, node) for node in nodes]
    return found


def _near(scope: ast.Module | ast.ClassDef, rows: list[int]) -> list[ast.stmt]:
    if not isinstance(scope, Outlined):
        return scope.body
    return list(dict.fromkeys(each for row in rows for each in scope.outline.at(row)))


def _add_within(found: list[ast.AST], node: ast.AST, rows: list[int]) -> None:
    if isinstance(node, Outlined):
        assert isinstance(node, ast.ClassDef)
        inner = [*node.decorator_list, *_near(node, rows)]
    elif isinstance(node, (ast.stmt, ast.expr)):
        rows = rows[bisect_left(rows, first_line(node)) : bisect_right(rows, node.end_lineno or 0)]
        if not rows or isinstance(node, ast.expr):
            found += walk(node) if rows else ()
            return
        inner = children(node)
    else:
        inner = children(node)
    found.append(node)
    for child in inner:
        _add_within(found, child, rows)


def calls_naming(module: Module, words: Collection[str]) -> list[tuple[ast.stmt, ast.Call]]:
    """The calls of something whose own name is one of `words`."""
    key = (f"calls of {' '.join(words)}", module.source.tree)
    if key not in module.facts:
        module.facts[key] = [
            (top, node)
            for top, node in nodes_on(module, rows_naming(module, words))
            if type(node) is ast.Call and true_name(module, node.func) in words
        ]
    return list(cast("list[tuple[ast.stmt, ast.Call]]", module.facts[key]))
