"""Edits of whole statements, which keep their comments and the file's indentation."""

from __future__ import annotations

import ast
from collections import Counter

from dynlint.core.fixes import Edit
from dynlint.rewrite.site import Site, require
from dynlint.rewrite.tokens import comments_in, reindented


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


def moved(site: Site, text: str, statement: ast.stmt, indent: str) -> str:
    """Text that came from `statement`, with its later lines shifted to go at `indent`."""
    line = site.source.lines[statement.lineno - 1]
    return reindented(text, line[: len(line) - len(line.lstrip())], indent)


def nest(site: Site, first: ast.stmt, last: ast.stmt, header: str) -> Edit:
    """Puts a run of statements under `header`."""
    outer = indent_of(site, first)
    inner = outer + step(site)
    body = reindented(text_of(site, first, last), outer, inner)
    return _edit(site, first, last, f"{header}\n{inner}{body}")


def replace(site: Site, first: ast.stmt, last: ast.stmt, lines: list[str]) -> Edit:
    """`lines` go at the indentation of `first`, below any comments that they would lose."""
    indent = indent_of(site, first)
    old = text_of(site, first, last)
    lost = Counter(comments_in(old)) - Counter(comments_in("\n".join(lines)))
    if first.lineno == last.end_lineno and lost:
        lines = [*lines[:-1], f"{lines[-1]}  {next(iter(lost))}"]
    else:
        lines = [*lost.elements(), *lines]
    return _edit(site, first, last, f"\n{indent}".join(lines))


def _edit(site: Site, first: ast.stmt, last: ast.stmt, content: str) -> Edit:
    row = last.end_lineno or last.lineno
    end = len(site.source.lines[row - 1].encode())
    return Edit(site.source.location(first.lineno, first.col_offset, row, end), content)
