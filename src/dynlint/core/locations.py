"""Places in source files."""

from __future__ import annotations

from typing import NamedTuple


class Position(NamedTuple):
    """Both are 1-based, and columns count characters."""

    row: int
    column: int


class Location(NamedTuple):
    """A span of one file. `end` is just past its last character.

    `path` is absolute. In a notebook, `cell` counts all cells from 1 and rows count from the
    top of that cell; elsewhere it is 0.
    """

    path: str
    cell: int
    start: Position
    end: Position
