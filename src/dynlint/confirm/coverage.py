"""Which functions a rewrite edits, and whether a run went through all the lines that it changes."""

from __future__ import annotations

import ast
from collections.abc import Container

from dynlint.core.fixes import Fix
from dynlint.semantic.syntax import DEFINITIONS, inner_statements
from dynlint.source.file import SourceFile


def edited_functions(source: SourceFile, fix: Fix) -> set[str]:
    """The names of the functions, inner and outer, in which a rewrite replaces code."""
    rows = _changed_rows(source, fix) | {edit.location.start.row for edit in fix.edits}
    return {
        "<lambda>" if isinstance(node, ast.Lambda) else node.name
        for node in ast.walk(source.tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        and not rows.isdisjoint(
            range(node.lineno + (not isinstance(node, ast.Lambda)), _end(node) + 1)
        )
    } - {"__init__"}


def first_row_not_run(source: SourceFile, fix: Fix, ran: Container[int]) -> int | None:
    """The first row of a statement that the rewrite changes, and of which no row ran."""
    changed = _changed_rows(source, fix)
    statements = (each for each in ast.walk(source.tree) if isinstance(each, ast.stmt))
    for statement in sorted(statements, key=lambda each: each.lineno):
        inner = inner_statements(statement)
        last = max(inner[0].lineno - 1, statement.lineno) if inner else _end(statement)
        rows = range(statement.lineno, last + 1)
        is_changed = not changed.isdisjoint(rows) and not isinstance(statement, DEFINITIONS)
        if is_changed and not any(row in ran for row in rows):
            return statement.lineno
    return None


def _changed_rows(source: SourceFile, fix: Fix) -> set[int]:
    """A line that is only moved or indented is not among them, nor is one beside an insertion."""
    written = {line.strip() for edit in fix.edits for line in edit.content.split("\n")}
    return {
        row
        for (_, _, start, end), _ in fix.edits
        if start != end
        for row in range(start.row + (start.column > len(source.lines[start.row - 1])), end.row + 1)
        if (text := source.lines[row - 1].strip()) not in written and not text.startswith("#")
    }


def _end(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno
