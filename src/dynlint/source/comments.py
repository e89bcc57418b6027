"""The comments and logical lines of a piece of source, found without parsing it."""

from __future__ import annotations

from typing import NamedTuple

from dynlint.source.file import is_notebook
from dynlint.source.syntax.tokens import tokens


class Comment(NamedTuple):
    row: int
    column: int
    """1-based, in characters."""
    text: str
    alone: bool
    """No code stands before it on its row."""


class Statement(NamedTuple):
    """A logical line: a simple statement, or the header of a compound one."""

    first: int
    last: int
    indent: int
    opening: bytes
    """Its first word or sign; for `async def`, that is `def`."""


class Layout(NamedTuple):
    lines: list[str]
    comments: list[Comment]
    statements: list[Statement]
    open_rows: set[int]
    """Rows that end inside a string or in a backslash, where no comment can be added."""


def layouts(path: str, data: bytes) -> dict[int, Layout]:
    """By notebook cell, or under 0 for a Python file. Raises Unreadable."""
    if not is_notebook(path):
        from dynlint.source.decode import decode

        return {0: layout(decode(data).text)}
    from dynlint.source.magics import python_lines
    from dynlint.source.notebook import code_cells

    return {cell: layout("\n".join(python_lines(text))) for cell, text in code_cells(data).items()}


def layout(text: str) -> Layout:
    data = text.encode(errors="replace")
    found = Layout(text.split("\n"), [], [], set())
    row, seen, code_row = 1, 0, 0
    current: Statement | None = None
    for kind, start, end in tokens(data + b"\n"):
        if breaks := data.count(b"\n", seen, start):
            gap = data[seen:start].split(b"\n")[:-1]
            found.open_rows.update(row + n for n, rest in enumerate(gap) if rest.endswith(b"\\"))
            row += breaks
        seen = end
        if kind == "comment":
            comment = data[start:end].decode()
            column = len(found.lines[row - 1]) - len(comment) + 1
            found.comments.append(Comment(row, column, comment, alone=code_row != row))
        elif kind == "newline":
            if current:
                found.statements.append(current._replace(last=row))
            current = None
            row += 1
        else:
            if current is None:
                margin = data[data.rfind(b"\n", 0, start) + 1 : start].rpartition(b"\f")[2]
                current = Statement(row, row, len(margin.expandtabs()), data[start:end])
            elif current.opening == b"async":
                current = current._replace(opening=data[start:end])
            if kind in ("string", "template"):
                inside = range(row, row + data.count(b"\n", start, end))
                found.open_rows.update(inside)
                row += len(inside)
            code_row = row
    return found
