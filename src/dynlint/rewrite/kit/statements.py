"""Edits of whole statements, which keep their comments and the file's indentation."""

from __future__ import annotations

import ast
from collections import Counter
from typing import NamedTuple

from dynlint.core.fixes import Edit
from dynlint.rewrite.kit.body import Body, Definition
from dynlint.rewrite.kit.code import comments_in
from dynlint.rewrite.kit.moving import moved
from dynlint.rewrite.kit.refusal import require
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import first_line
from dynlint.source.syntax.outline import statements_at


class Line(NamedTuple):
    """A new statement, a run of old ones, or the header of a block."""

    text: str
    origin: ast.stmt | None = None
    """The statement whose indentation its later lines were written for."""
    depth: int = 0


def indent_of(body: Body | Module, statement: ast.stmt) -> str:
    """Refuses a statement that shares its first line with something before it."""
    before = body.source.lines[statement.lineno - 1].encode()[: statement.col_offset].decode()
    require(not before.strip())
    return before


def step(body: Body) -> str:
    """One level of indentation, as the function has it."""
    function = body.function
    require(not isinstance(function, ast.Lambda))
    assert not isinstance(function, ast.Lambda)
    return indent_of(body, function.body[0]).removeprefix(indent_of(body, function)) or "    "


def is_elif(body: Body, statement: ast.stmt) -> bool:
    outer = body.scope.parents.get(statement)
    is_only = isinstance(outer, ast.If) and outer.orelse == [statement]
    return is_only and getattr(outer, "col_offset", -1) == statement.col_offset


def text_of(body: Body | Module, first: ast.stmt, last: ast.stmt) -> str:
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
    texts = _laid_out(body, lines, indent)
    lost = Counter(comments_in(old)) - Counter(comments_in("\n".join(texts)))
    if first.lineno == last.end_lineno and lost:
        texts[-1] += f"  {next(iter(lost))}"
    else:
        texts[:0] = [indent + comment for comment in lost.elements()]
    row = last.end_lineno or last.lineno
    span = body.source.location(first.lineno, first.col_offset, row, _width(body, row))
    return Edit(span, "\n".join(texts)[len(indent) :])


def remove(body: Body, statement: ast.stmt) -> Edit:
    """Takes out a statement that has its lines to itself, and is not alone in its block."""
    text_of(body, statement, statement)
    require(len(body.scope.block_of(statement)) > 1)
    row = statement.end_lineno or statement.lineno
    above = statement.lineno - 1
    return Edit(body.source.location(above, _width(body, above), row, _width(body, row)), "")


def before(body: Body, statement: ast.stmt, lines: list[Line]) -> Edit:
    require(not is_elif(body, statement))
    texts = _laid_out(body, lines, indent_of(body, statement))
    row = first_line(statement)
    return Edit(body.source.location(row, 0, row, 0), "".join(f"{text}\n" for text in texts))


def after(body: Body | Module, statement: ast.stmt, lines: list[Line]) -> Edit:
    text_of(body, statement, statement)
    texts = _laid_out(body, lines, indent_of(body, statement))
    row = statement.end_lineno or statement.lineno
    end = _width(body, row)
    return Edit(body.source.location(row, end, row, end), "".join(f"\n{text}" for text in texts))


def above(body: Body, definition: Definition, lines: list[Line]) -> Edit:
    """Puts `lines` at the top level, above a definition and the comments that head it."""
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
    return Edit(source.location(row, 0, row, 0), "\n".join(_laid_out(body, lines, "")) + "\n\n\n")


def _laid_out(body: Body | Module, lines: list[Line], indent: str) -> list[str]:
    texts = []
    for text, origin, depth in lines:
        new = indent + step(body) * depth if depth and isinstance(body, Body) else indent
        row = body.source.lines[origin.lineno - 1] if origin else new
        old = row[: len(row) - len(row.lstrip())]
        if "\n" in text and old != new:
            text = moved(text, old, new)
        texts.append(new + text if text else "")
    return texts


def _width(body: Body | Module, row: int) -> int:
    return len(body.source.lines[row - 1].encode())
