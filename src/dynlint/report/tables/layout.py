"""Tables, for a terminal or for Markdown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from dynlint.core.errors import UsageError
from dynlint.report.colour import Paint
from dynlint.report.markup import escape
from dynlint.report.text import printable, width

Row = Sequence[str | int]
Layout = Literal["text", "markdown", "json"]

_LAYOUTS: dict[str, Layout] = {
    "full": "text",
    "concise": "text",
    "github": "text",
    "markdown": "markdown",
    "json": "json",
}


def layout_for(output_format: str, table: str, *others: str) -> Layout:
    """`others` are the formats that show this table in a way of their own."""
    if output_format not in _LAYOUTS:
        formats = ", ".join([*_LAYOUTS, *others])
        raise UsageError(f"{table} cannot be written as {output_format}; use one of {formats}")
    return _LAYOUTS[output_format]


def text_table(header: Sequence[str], rows: Sequence[Row], paint: Paint) -> str:
    if not rows:
        return ""
    grid = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(width, column)) for column in zip(*grid, strict=True)]
    numeric = [isinstance(cell, int) for cell in rows[0]]

    def line(cells: Sequence[str]) -> str:
        padded = []
        for cell, room, right in zip(cells, widths, numeric, strict=True):
            gap = " " * (room - width(cell))
            padded.append(gap + cell if right else cell + gap)
        return "  ".join(padded).rstrip(" ")

    return "\n".join([paint("strong", line(grid[0])), *map(line, grid[1:])]) + "\n"


def markdown_table(header: Sequence[str], rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    rule = ["--:" if isinstance(cell, int) else "---" for cell in rows[0]]
    body = [[escape(str(cell)) for cell in row] for row in rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, rule, *body))
