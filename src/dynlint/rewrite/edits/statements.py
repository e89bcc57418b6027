"""Edits of whole statements, which keep their comments and the file's indentation."""

from __future__ import annotations

import ast
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from dynlint.core.fixes import Edit
from dynlint.rewrite.edits import layout
from dynlint.rewrite.kit.body import Body, Definition
from dynlint.rewrite.kit.code import comments_in
from dynlint.rewrite.kit.refusal import require
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import first_line, is_docstring
from dynlint.source.syntax.outline import statements_at


class Line(NamedTuple):
    """A new statement, a run of old ones, or the header of a block."""

    text: str
    origin: ast.stmt | None = None
    """The statement whose indentation its later lines were written for."""
    depth: int = 0


def indent_of(body: Body, statement: ast.stmt) -> str:
    """Refuses a statement that shares its first line with something before it."""
    before = body.source.lines[statement.lineno - 1].encode()[: statement.col_offset].decode()
    require(not before.strip())
    return before


def step(body: Body) -> str:
    """One level of indentation, as the function has it."""
    function = body.function
    if isinstance(function, ast.Lambda):
        return "    "
    outer, inner = (_margin(body, each.lineno) for each in (function, function.body[0]))
    return inner.removeprefix(outer) or "    "


def is_elif(body: Body, statement: ast.stmt) -> bool:
    match body.scope.parents.get(statement):
        case ast.If(orelse=[only], col_offset=column):
            return only is statement and column == statement.col_offset
    return False


def text_of(body: Body, first: ast.stmt, last: ast.stmt) -> str:
    """From the start of one statement to the end of another's line."""
    rows = body.source.lines[first.lineno - 1 : last.end_lineno]
    after = rows[-1].encode()[last.end_col_offset :].strip()
    require(not after or after.startswith(b"#"))
    return "\n".join(rows)[len(indent_of(body, first)) :]


def under(header: str, lines: list[Line]) -> list[Line]:
    """`lines` as the block of `header`; or as they are, if that is empty."""
    if not header:
        return lines
    return [Line(header), *(line._replace(depth=line.depth + 1) for line in lines)]


def nest(body: Body, first: ast.stmt, last: ast.stmt, header: str) -> Edit:
    """Puts a run of statements under `header`."""
    return rewrite(body, first, last, under(header, [Line(text_of(body, first, last), first)]))


def rewrite(body: Body, first: ast.stmt, last: ast.stmt, lines: list[Line]) -> Edit:
    """Puts `lines` in the place of a run of statements, below any comments that they would lose."""
    indent, old = indent_of(body, first), text_of(body, first, last)
    texts = [_laid_out(body, lines, indent)]
    lost = Counter(comments_in(old)) - Counter(comments_in("\n".join(texts)))
    if first.lineno == last.end_lineno and lost:
        texts[-1] += f"  {next(iter(lost))}"
    else:
        texts[:0] = [indent + comment for comment in lost.elements()]
    row = last.end_lineno or last.lineno
    span = body.source.location(first.lineno, first.col_offset, row, _width(body, row))
    return Edit(span, "\n".join(texts)[len(indent) :])


def remove(body: Body, statement: ast.stmt) -> Edit:
    """Takes out a statement that has its lines to itself, but not its comments."""
    indent = indent_of(body, statement)
    kept = "".join(f"\n{indent}{each}" for each in comments_in(text_of(body, statement, statement)))
    require(len(body.scope.block_of(statement)) > 1)
    above, row = statement.lineno - 1, statement.end_lineno or statement.lineno
    is_spaced = not body.source.lines[above - 1].strip() or body.scope.index_of(statement) == 0
    if is_spaced and statement is not body.scope.block_of(statement)[-1]:
        row += not body.source.lines[row].strip()
    return Edit(body.source.location(above, _width(body, above), row, _width(body, row)), kept)


def before(body: Body, statement: ast.stmt, lines: list[Line], blank_lines: int = 0) -> Edit:
    require(not is_elif(body, statement))
    text = _laid_out(body, lines, indent_of(body, statement)) + "\n" * (1 + blank_lines)
    row = first_line(statement)
    return Edit(body.source.location(row, 0, row, 0), text)


def after(body: Body, statement: ast.stmt, lines: list[Line], blank_lines: int = 0) -> Edit:
    text_of(body, statement, statement)
    text = "\n" * (1 + blank_lines) + _laid_out(body, lines, indent_of(body, statement))
    row = statement.end_lineno or statement.lineno
    return Edit(body.source.location(row, _width(body, row), row, _width(body, row)), text)


def above(body: Body, definition: Definition, *groups: list[Line]) -> Edit:
    """Puts groups of lines at the top level, above a definition and the comments that head it."""
    source, row = body.source, first_line(definition)
    require(source.lines[row - 1].startswith(("@", "class", "def", "async")))
    cell = source.cell_row(row)[0]
    while (
        row > 2  # The first line may name the interpreter or the encoding.
        and source.lines[row - 2].startswith("#")
        and source.cell_row(row - 1)[0] == cell
        and not any(
            (each.end_lineno or 0) >= row - 1 for each in statements_at(source.tree, row - 1)
        )
    ):
        row -= 1
    text = "".join(_laid_out(body, lines, "") + "\n\n\n" for lines in groups)
    return Edit(source.location(row, 0, row, 0), text)


def _laid_out(body: Body, lines: list[Line], indent: str) -> str:
    pieces = (
        layout.Piece(text, _margin(body, origin.lineno) if origin else indent, depth)
        for text, origin, depth in lines
    )
    return layout.laid_out(tuple(pieces), indent, step(body))


def _width(body: Body, row: int) -> int:
    return len(body.source.lines[row - 1].encode())


def _margin(body: Body, row: int) -> str:
    line = body.source.lines[row - 1]
    return line[: len(line) - len(line.lstrip())]


def new_import(module: Module, package: str) -> Edit:
    """The same edit for every fix in a file, so that it is made once."""
    source = module.source
    header = list(takewhile(_may_open_a_file, source.tree.body))
    if all(isinstance(each, ast.Expr) for each in header):
        row = first_line(source.tree.body[len(header)])
        return Edit(source.location(row, 0, row, 0), f"import {package}\n")
    old = list(source.lines[: header[-1].end_lineno])
    new = layout.with_import("\n".join(old) + "\n", package).split("\n")[:-1]
    at = next((n for n, line in enumerate(old) if line != new[n]), len(old))
    added = "\n".join(new[at : at + len(new) - len(old)])
    if at < len(old):
        return Edit(source.location(at + 1, 0, at + 1, 0), f"{added}\n")
    end = len(old[-1].encode())
    return Edit(source.location(at, end, at, end), f"\n{added}")


def _may_open_a_file(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom) or is_docstring(statement)
