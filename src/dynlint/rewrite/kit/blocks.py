"""Edits of whole statements, which keep their comments and the file's indentation."""

from __future__ import annotations

import ast
from collections import Counter
from typing import NamedTuple

from dynlint.core.fixes import Edit
from dynlint.rewrite.kit.site import Site, require
from dynlint.rewrite.kit.tokens import comments_in, reindented

# Without these, no line of a statement is inside a string, and each can simply be shifted.
_LAYOUT_MARKS = ('"""', "'''", "\\\n", "#")


class Line(NamedTuple):
    """A new statement, or the header of one."""

    text: str
    origin: ast.stmt | None = None
    """The statement whose indentation its continuation lines were written for."""
    depth: int = 0


def indent_of(site: Site, statement: ast.stmt) -> str:
    """Refuses a statement that shares its first line with something before it."""
    before = site.source.lines[statement.lineno - 1].encode()[: statement.col_offset].decode()
    require(not before.strip())
    return before


def step(site: Site) -> str:
    """One level of indentation, as the function has it."""
    function = site.function.node
    assert not isinstance(function, ast.Lambda)
    return indent_of(site, function.body[0]).removeprefix(indent_of(site, function)) or "    "


def is_elif(site: Site, statement: ast.stmt) -> bool:
    line = site.source.lines[statement.lineno - 1]
    return isinstance(statement, ast.If) and line.lstrip().startswith("elif")


def text_of(site: Site, first: ast.stmt, last: ast.stmt) -> str:
    """From the start of one statement to the end of another's line."""
    rows = site.source.lines[first.lineno - 1 : last.end_lineno]
    after = rows[-1].encode()[last.end_col_offset :].strip()
    require(not after or after.startswith(b"#"))
    return "\n".join(rows)[len(indent_of(site, first)) :]


def nest(site: Site, first: ast.stmt, last: ast.stmt, header: str) -> Edit:
    """Puts a run of statements under `header`."""
    outer = indent_of(site, first)
    inner = outer + step(site)
    text = text_of(site, first, last)
    if "\n" in text and any(mark in text for mark in _LAYOUT_MARKS):
        from dynlint.rewrite.kit.nesting import indented  # libcst takes 0.2 s to import

        body = indented(text, outer, inner)
    else:
        body = text.replace(f"\n{outer}", f"\n{inner}")
    return _edit(site, first, last, f"{header}\n{inner}{body}")


def under(site: Site, header: str, lines: list[Line]) -> list[Line]:
    """`lines` as the block of `header`; or as they are, if that is empty."""
    if not header:
        return lines
    return [Line(header), *(line._replace(depth=line.depth + 1) for line in lines)]


def rewrite(site: Site, first: ast.stmt, last: ast.stmt, lines: list[Line]) -> Edit:
    """Puts `lines` in the place of a run of statements, below any comments that they would lose."""
    indent, texts = indent_of(site, first), []
    for text, origin, depth in lines:
        extra = step(site) * depth
        row = site.source.lines[(origin or first).lineno - 1]
        texts.append(extra + reindented(text, row[: len(row) - len(row.lstrip())], indent + extra))
    lost = Counter(comments_in(text_of(site, first, last))) - Counter(comments_in("\n".join(texts)))
    if first.lineno == last.end_lineno and lost:
        texts[-1] += f"  {next(iter(lost))}"
    else:
        texts[:0] = lost.elements()
    return _edit(site, first, last, f"\n{indent}".join(texts))


def _edit(site: Site, first: ast.stmt, last: ast.stmt, content: str) -> Edit:
    row = last.end_lineno or last.lineno
    end = len(site.source.lines[row - 1].encode())
    return Edit(site.source.location(first.lineno, first.col_offset, row, end), content)
