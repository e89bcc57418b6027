"""Edits by row and column, turned into replacements by offset."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dynlint.core.fixes import Edit
from dynlint.core.locations import Position
from dynlint.fix.change import CannotEdit

LINE_END = re.compile(r"\r\n|\r|\n")


class Splice(NamedTuple):
    start: int
    end: int
    content: str


def splices_for(text: str, edits: Iterable[Edit]) -> list[Splice]:
    """Edits as splices, in order and without repeats. `text` has its line ends as stored.

    New lines end like the line that they go into. Insertions at one place keep their order.
    """
    breaks = list(LINE_END.finditer(text))
    starts = [0, *(each.end() for each in breaks)]
    ends = [*(each.start() for each in breaks), len(text)]
    past_last_line = Position(len(starts) + 1, 1)

    def offset(position: Position) -> int:
        row, column = position
        if position == past_last_line:
            return len(text)
        if not (1 <= row <= len(starts) and 1 <= column <= ends[row - 1] - starts[row - 1] + 1):
            raise CannotEdit(f"there is no column {column} on line {row}")
        return starts[row - 1] + column - 1

    splices: list[Splice] = []
    unterminated = starts[-1] < len(text)
    for location, content in sorted(dict.fromkeys(edits), key=lambda edit: edit.location):
        start, end = offset(location.start), offset(location.end)
        if end < start or (splices and start < splices[-1].end):
            raise CannotEdit(f"edits overlap on line {location.start.row}")
        if location.start == past_last_line and unterminated:
            content, unterminated = f"\n{content}", False
        line_end = breaks[min(location.start.row, len(breaks)) - 1][0] if breaks else "\n"
        splices.append(Splice(start, end, content.replace("\n", line_end)))
    return splices


def spliced(text: str, splices: Sequence[Splice]) -> str:
    parts = []
    kept = 0
    for start, end, content in splices:
        parts += [text[kept:start], content]
        kept = end
    return "".join([*parts, text[kept:]])
