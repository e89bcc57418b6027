"""Lines of source, cut and escaped to fit a terminal."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from dynlint.report.text import printable
from dynlint.source.file import read_lines

LineReader = Callable[[str, int], Sequence[str]]

_LONGEST_LINE = 140
_LEAD = 30
_TAB = "    "
_CUT = "..."


class Excerpt(NamedTuple):
    """A printable line, and where in it the marked part starts and ends."""

    text: str
    start: int
    end: int


def line_reader(overrides: Mapping[str, bytes]) -> LineReader:
    """Reads a file's or cell's lines. It keeps those of the files that were read last."""

    @lru_cache(maxsize=256)
    def read(path: str, cell: int) -> Sequence[str]:
        return read_lines(path, cell, overrides.get(path))

    return read


def excerpt(line: str, start: int, end: int) -> Excerpt:
    """`line` with `line[start:end]` marked. A long one is cut down to where the mark starts."""
    start = min(start, len(line))
    if (
        len(line) <= _LONGEST_LINE
        and line.isascii()
        and "\t" not in line
        and printable(line) == line
    ):
        return Excerpt(line.rstrip(" "), start, max(min(end, len(line)), start))
    first = 0
    if len(line) > _LONGEST_LINE and min(end, start + _LEAD) > _LONGEST_LINE - _LEAD:
        first = min(start - _LEAD, len(line) - _LONGEST_LINE)
    last = first + _LONGEST_LINE
    opening = _CUT if first else ""

    def shown(stop: int) -> str:
        return opening + printable(line[first : min(stop, last)].replace("\t", _TAB))

    offset = len(shown(start))
    text = shown(last) + (_CUT if last < len(line) else "")
    return Excerpt(text.rstrip(" "), offset, max(len(shown(end)), offset))
